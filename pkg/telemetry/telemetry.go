// Package telemetry keeps the streams that IOSXETelemetry objects ask for, in the network worker, and exports their values.
package telemetry

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	runtimereconcile "sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"

	config "github.com/netkubelet/netkubelet/api/config/v1alpha1"
	"github.com/netkubelet/netkubelet/api/v1alpha1"
	"github.com/netkubelet/netkubelet/pkg/device"
	"github.com/netkubelet/netkubelet/pkg/internal/kube"
	"github.com/netkubelet/netkubelet/pkg/internal/metrics"
	"github.com/netkubelet/netkubelet/pkg/internal/reconcile"
	"github.com/netkubelet/netkubelet/pkg/worker"
)

const (
	// maxWorkerSeries keeps many objects together from taking the memory of a worker that also carries out changes.
	maxWorkerSeries = 250_000
	// settleTime lets the streams of one object change state in one status write.
	settleTime  = 250 * time.Millisecond
	deviceIndex = "device"
)

type pass = reconcile.Pass[*config.IOSXETelemetry]

type collector struct {
	worker   *worker.Worker
	sessions *worker.Sessions[device.Streamer]
	queue    workqueue.TypedRateLimitingInterface[reconcile.Request]
	room     atomic.Int64

	mu sync.Mutex
	// feeds is by the object's name.
	feeds map[string]*feed
}

// Component adds telemetry to a worker, in any mode.
func Component(open device.Opener[device.Streamer]) worker.Component {
	return func(w *worker.Worker) error {
		c := &collector{worker: w, sessions: worker.NewSessions(open), feeds: map[string]*feed{}}
		c.room.Store(maxWorkerSeries)
		if err := cmp.Or(metrics.Register(metrics.Collector(c.collect)), c.addOTLP()); err != nil {
			return err
		}
		return c.addController()
	}
}

func (c *collector) addController() error {
	w, api := c.worker, c.worker.Manager.GetClient()
	err := w.Manager.GetFieldIndexer().IndexField(context.Background(), &config.IOSXETelemetry{}, deviceIndex, func(object client.Object) []string {
		return []string{object.(*config.IOSXETelemetry).DeviceName()}
	})
	if err != nil {
		return err
	}
	loop := &reconcile.Loop[*config.IOSXETelemetry]{
		Client: api, Recorder: w.Manager.GetEventRecorder("netkubelet"), Sync: c.sync,
		New: func() *config.IOSXETelemetry { return &config.IOSXETelemetry{} },
		Handles: func(object *config.IOSXETelemetry) bool {
			_, served := w.Device(object.DeviceName())
			return served
		},
	}
	return builder.ControllerManagedBy(w.Manager).For(loop.New()).
		WatchesRawSource(source.Func(func(_ context.Context, queue workqueue.TypedRateLimitingInterface[reconcile.Request]) error {
			c.queue = queue
			return nil
		})).
		WatchesRawSource(w.DeviceChanges(func(ctx context.Context, deviceName string) []reconcile.Request {
			return kube.Requests(ctx, api, &config.IOSXETelemetryList{}, nil, client.MatchingFields{deviceIndex: deviceName})
		})).
		Complete(runtimereconcile.Func(func(ctx context.Context, request reconcile.Request) (runtimereconcile.Result, error) {
			// Streams end with the process in any case, so no finalizer is needed.
			object := loop.New()
			if err := api.Get(ctx, request.NamespacedName, object); apierrors.IsNotFound(err) || object.DeletionTimestamp != nil || !loop.Handles(object) {
				c.replace(request.Name, nil)
			}
			return loop.Reconcile(ctx, request)
		}))
}

func (c *collector) sync(_ context.Context, p *pass) (reconcile.Outcome, error) {
	object := p.Object
	served, ok := c.worker.Device(object.DeviceName())
	if !ok {
		return reconcile.Outcome{}, nil
	}
	object.Status.Subscriptions = nil
	if hindrance := hindrance(served); !hindrance.IsZero() {
		c.replace(object.Name, nil)
		return hindrance, nil
	}
	current := c.feed(object.Name)
	if current == nil || current.basis != basisOf(object, served) {
		var err error
		if current, err = c.newFeed(object, served); err != nil {
			c.replace(object.Name, nil)
			return reconcile.Stalled(config.TelemetryFailed, config.TelemetryReasonInvalidPath, "%v", err), nil
		}
		c.replace(object.Name, current)
		key := client.ObjectKeyFromObject(object)
		current.start(c.sessions, func() { c.queue.AddAfter(reconcile.Request{NamespacedName: key}, settleTime) })
	}
	for _, s := range current.streams {
		object.Status.Subscriptions = append(object.Status.Subscriptions, s.status())
	}
	return summarise(object.Status.Subscriptions), nil
}

// hindrance keeps streams away from a device that is not known to be the right one, and from one that refuses the login.
func hindrance(served *worker.Device) reconcile.Outcome {
	if driver := served.Object().Spec.Driver; driver != v1alpha1.DriverXE {
		return reconcile.Stalled(config.TelemetryFailed, config.TelemetryReasonWrongDriver, "CiscoDevice %s has the driver %s, and IOSXETelemetry needs XE", served.Name, driver)
	}
	if health := served.Health(); health.Err != nil {
		return reconcile.Progressing(config.TelemetryPending, health.Reason(), "waiting for CiscoDevice %s, whose status has the cause", served.Name)
	}
	return reconcile.Outcome{}
}

// summarise reports the subscription that most needs a person.
func summarise(subscriptions []config.SubscriptionStatus) reconcile.Outcome {
	if len(subscriptions) == 0 {
		return reconcile.Idle(config.TelemetryPending, config.TelemetryReasonNothingEnabled, "no subscription is enabled")
	}
	urgency := []string{
		config.TelemetryReasonRejected, config.TelemetryReasonRetriesExhausted, config.TelemetryReasonSeriesLimit,
		config.TelemetryReasonReconnecting, config.TelemetryReasonSubscribing, config.TelemetryReasonStreaming,
	}
	worst := slices.MinFunc(subscriptions, func(a, b config.SubscriptionStatus) int {
		return slices.Index(urgency, a.Reason) - slices.Index(urgency, b.Reason)
	})
	phase, verdict := worst.Phase, reconcile.Stalled
	switch worst.Reason {
	case config.TelemetryReasonStreaming:
		return reconcile.Ready(phase, worst.Reason, "every enabled subscription is streaming")
	case config.TelemetryReasonSubscribing, config.TelemetryReasonReconnecting:
		verdict = reconcile.Progressing
	}
	if phase == config.TelemetryFailed && slices.ContainsFunc(subscriptions, func(s config.SubscriptionStatus) bool { return s.Phase != phase }) {
		phase = config.TelemetryDegraded
	}
	outcome := verdict(phase, worst.Reason, "subscription %s: %s", worst.Name, worst.Message)
	if worst.Reason == config.TelemetryReasonSeriesLimit {
		// A quiet stream does not say when it has room again.
		return outcome.After(time.Minute)
	}
	return outcome
}

func (c *collector) feed(name string) *feed {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.feeds[name]
}

// replace stops the object's feed, if it has one. next may be nil.
func (c *collector) replace(name string, next *feed) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if previous := c.feeds[name]; previous != nil {
		previous.stop()
	}
	if delete(c.feeds, name); next != nil {
		c.feeds[name] = next
	}
}

func (c *collector) running() []*feed {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.DeleteFunc(slices.Collect(maps.Values(c.feeds)), func(f *feed) bool { return f.ctx.Err() != nil })
}
