// Package apphosting runs Pods as apps on devices.
//
// Each device has one level-triggered loop: it polls, compares what it sees with the Pods routed to
// it, writes their status and takes one step. All that must survive a restart is on the device or in
// the Pods' status.
package apphosting

import (
	"context"
	"os"
	"sync"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/cache"
	"k8s.io/client-go/tools/events"
	runtimecache "sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/netkubelet/netkubelet/api/v1alpha1"
	"github.com/netkubelet/netkubelet/pkg/apphosting/internal/appid"
	"github.com/netkubelet/netkubelet/pkg/apphosting/internal/kubeletapi"
	"github.com/netkubelet/netkubelet/pkg/device"
	"github.com/netkubelet/netkubelet/pkg/worker"
)

const byNode = "node"

// host is what the loops of one worker share.
type host struct {
	worker        *worker.Worker
	api           kubernetes.Interface
	recorder      events.EventRecorder
	sessions      *worker.Sessions[device.AppHost]
	shells        *worker.Sessions[device.AppShell]
	drivers       Drivers
	kubeletServer *kubeletapi.Server
	owner         appid.Owner
	// pods is nil in a read-only worker.
	pods cache.SharedIndexInformer
	// disruptions holds, by UID, the operations that wait for this worker's acknowledgement.
	disruptions sync.Map
	// synced tell when the watches have caught up.
	synced []cache.InformerSynced
	// loops holds the running *loop of each Node name.
	loops sync.Map
}

// Component makes a worker host apps.
func Component(drivers Drivers) worker.Component {
	return func(w *worker.Worker) error {
		api, err := kubernetes.NewForConfigAndClient(w.Manager.GetConfig(), w.Manager.GetHTTPClient())
		if err != nil {
			return err
		}
		h := &host{
			worker: w, api: api, recorder: w.Manager.GetEventRecorder("netkubelet"),
			sessions: worker.NewSessions(drivers.open), shells: worker.NewSessions(drivers.openShell), drivers: drivers,
			owner: appid.OwnerOf(w.Installation),
		}
		if h.kubeletServer, err = kubeletapi.NewServer(api, os.Getenv("POD_IP"), w.ServingCertificates); err != nil {
			return err
		}
		w.ForEachDevice(h.serve)
		if !w.ReadWrite() {
			return nil
		}
		if err := h.watchDisruptions(); err != nil {
			return err
		}
		return h.watchPods()
	}
}

// watchPods starts the worker's one watch, on the label by which the manager routes Pods to it.
func (h *host) watchPods() error {
	routed := cache.NewFilteredListWatchFromClient(h.api.CoreV1().RESTClient(), "pods", metav1.NamespaceAll, func(options *metav1.ListOptions) {
		options.LabelSelector = v1alpha1.LabelRoutedTo + "=" + h.worker.Name
	})
	h.pods = cache.NewSharedIndexInformer(routed, &corev1.Pod{}, 0, cache.Indexers{
		byNode: func(object any) ([]string, error) { return []string{object.(*corev1.Pod).Spec.NodeName}, nil },
	})
	if err := h.pods.SetTransform(runtimecache.TransformStripManagedFields()); err != nil {
		return err
	}
	h.synced = append(h.synced, h.pods.HasSynced)
	wake := func(object any, _ bool) {
		if pod, ok := object.(*corev1.Pod); ok {
			h.wake(pod.Spec.NodeName)
		}
	}
	if _, err := h.pods.AddEventHandler(onAnyChange(wake)); err != nil {
		return err
	}
	return h.worker.Manager.Add(manager.RunnableFunc(func(ctx context.Context) error {
		h.pods.RunWithContext(ctx)
		return nil
	}))
}

func (h *host) wake(nodeName string) {
	if running, ok := h.loops.Load(nodeName); ok {
		select {
		case running.(*loop).wake <- struct{}{}:
		default:
		}
	}
}

func (h *host) serve(ctx context.Context, served *worker.Device) {
	l := newLoop(h, served)
	h.loops.Store(l.nodeName, l)
	defer h.loops.CompareAndDelete(l.nodeName, l)
	l.serveKubelet(ctx)
	var heartbeat sync.WaitGroup
	defer heartbeat.Wait()
	heartbeat.Go(func() { l.node.Run(ctx) })
	if cache.WaitForCacheSync(ctx.Done(), h.synced...) {
		l.run(ctx)
	}
}
