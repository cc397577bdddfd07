package apphosting

import (
	"context"
	"log/slog"
	"net/netip"
	"sync/atomic"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"

	opsv1alpha1 "github.com/netkubelet/netkubelet/api/ops/v1alpha1"
	"github.com/netkubelet/netkubelet/api/v1alpha1"
	"github.com/netkubelet/netkubelet/pkg/apphosting/internal/kubeletapi"
	"github.com/netkubelet/netkubelet/pkg/apphosting/internal/lifecycle"
	"github.com/netkubelet/netkubelet/pkg/apphosting/internal/probe"
	"github.com/netkubelet/netkubelet/pkg/apphosting/internal/virtualnode"
	"github.com/netkubelet/netkubelet/pkg/device"
	"github.com/netkubelet/netkubelet/pkg/internal/otlp"
	"github.com/netkubelet/netkubelet/pkg/worker"
)

const (
	quickPoll = time.Second
	// restPoll leaves room for the probes and the configuration within six requests a minute.
	restPoll = 15 * time.Second
	// apiTimeout keeps a silent API server from holding the loop up.
	apiTimeout = 15 * time.Second
)

// loop drives one device. Only its own goroutine touches its fields; a step runs beside it, so that
// a long download does not stop the other Pods' status.
type loop struct {
	*host
	served   *worker.Device
	nodeName string
	node     *virtualnode.Node
	log      *slog.Logger
	wake     chan struct{}
	check    func(device.AppConfig) error
	// kubelet serves logs, exec and metrics at endpoint.
	kubelet *kubeletapi.Node
	// lastAdopted is for the kubelet API, which runs beside the loop.
	lastAdopted atomic.Pointer[map[string]claim]
	endpoint    netip.AddrPort

	observation
	tracks  map[string]*lifecycle.Track
	memos   map[types.UID]*podMemo
	strays  map[string]ownership
	probers map[string]*probe.Prober
	files   map[string]appFiles
	adoption

	// disruption is the operation for whose sake no step is taken, if any.
	disruption opsv1alpha1.Fenced
	// incarnation is what this process last put in an acknowledgement.
	incarnation string

	// inFlight is the step that is running, and finished gives its result.
	inFlight *job
	finished chan error
	// unsignedAllowed belongs to the step in flight, if there is one.
	unsignedAllowed bool
	// nextPass is when the present pass wants the next.
	nextPass time.Duration
}

func newLoop(h *host, served *worker.Device) *loop {
	name := served.Object().NodeName()
	return &loop{
		host: h, served: served, nodeName: name, check: h.drivers[served.Object().Spec.Driver].Check,
		node:   virtualnode.New(h.api, name, func() types.UID { return served.Object().Status.NodeUID }),
		log:    slog.With("device", served.Name),
		wake:   make(chan struct{}, 1),
		tracks: map[string]*lifecycle.Track{}, memos: map[types.UID]*podMemo{}, strays: map[string]ownership{},
		probers: map[string]*probe.Prober{}, files: map[string]appFiles{},
		finished: make(chan error, 1),
	}
}

func (l *loop) run(ctx context.Context) {
	changes := l.served.Changes()
	for ctx.Err() == nil {
		traced, span := otlp.BeginPass(ctx, l.served.Object())
		l.pass(traced)
		span.End("", l.outage != nil)
		select {
		case err := <-l.finished:
			l.finish(err)
		case <-changes:
			l.expire()
			// A new spec may lift what kept a Pod waiting.
			for _, memo := range l.memos {
				memo.translatedAt = time.Time{}
			}
			for _, track := range l.tracks {
				track.RetryNow()
			}
		case <-l.wake:
		case <-time.After(l.nextPass):
		case <-ctx.Done():
		}
	}
	if l.inFlight != nil {
		<-l.finished
	}
}

func (l *loop) pass(ctx context.Context) {
	l.nextPass = wait.Jitter(restPoll, 0.1)
	l.disruption = l.findDisruption()
	l.observe(ctx)
	if !l.known {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, apiTimeout)
	defer cancel()
	// Adoption and the plans must see the same Pods, or a new one would get an app beside the one it should keep.
	pods := l.routedPods()
	l.adopt(pods)
	if l.worker.ReadWrite() && !l.leaveAlone() {
		l.converge(ctx, pods)
	}
	if l.disruption != nil {
		l.acknowledge(ctx)
	}
	l.publishNode()
	l.report()
}

func (l *loop) converge(ctx context.Context, pods []*corev1.Pod) {
	var jobs []*job
	if l.outage == nil {
		l.recordFiles(pods)
		l.settle(pods)
		jobs = l.sweep(ctx, pods)
	}
	room := l.room(pods)
	for _, pod := range pods {
		jobs = append(jobs, l.syncPod(ctx, pod, room)...)
	}
	l.abandonUnwanted()
	if l.inFlight == nil && len(jobs) > 0 && l.disruption == nil {
		l.launch(jobs[0])
	}
	l.forgetSettled(pods)
	l.stopProbers()
	for _, track := range l.tracks {
		if track.Unsettled() {
			l.passWithin(quickPoll)
		} else if delay := track.RetryIn(time.Now()); delay > 0 {
			l.passWithin(delay)
		}
	}
}

func (l *loop) passWithin(delay time.Duration) { l.nextPass = min(l.nextPass, delay) }

func (l *loop) deleting() bool { return l.served.Object().DeletionTimestamp != nil }

// leaveAlone reports whether the device is being deleted with its apps left in place.
func (l *loop) leaveAlone() bool {
	return l.deleting() && l.served.Object().Annotations[v1alpha1.AnnotationDeletionPolicy] == v1alpha1.DeletionPolicyOrphan
}

func (l *loop) report() {
	// With IOx off the configuration still shows whether anything of ours is there.
	if l.outage != nil && l.outage.reason != reasonIOxDisabled {
		return
	}
	count := len(l.remainingApps())
	released := l.deleting() && count == 0 && l.inFlight == nil
	l.served.Report(func(report *v1alpha1.WorkerReport) {
		report.Apps, report.AdoptableApps, report.Released = int32(count), l.adoptable, released
	})
}
