// Package operations runs queries, actions and upgrades in the network worker.
//
// An action or upgrade is a table of steps, and its status says which it is in. Whatever cannot be
// repeated is recorded there before it is sent, and settled afterwards by looking at the device.
package operations

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"github.com/spf13/pflag"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"

	configv1alpha1 "github.com/netkubelet/netkubelet/api/config/v1alpha1"
	opsv1alpha1 "github.com/netkubelet/netkubelet/api/ops/v1alpha1"
	"github.com/netkubelet/netkubelet/pkg/device"
	"github.com/netkubelet/netkubelet/pkg/internal/reconcile"
	"github.com/netkubelet/netkubelet/pkg/worker"
)

const maxRetry = 15 * time.Second

// Options are the gates that the chart passes to a network worker.
type Options struct {
	EnableWriteClass, EnableSoftwareUpgrade bool
	MaxImageBytes                           int64
}

// AddFlags declares the gates.
func (o *Options) AddFlags(flags *pflag.FlagSet) {
	flags.BoolVar(&o.EnableWriteClass, "enable-write-class", false, "run IOSXEOperationalActions")
	flags.BoolVar(&o.EnableSoftwareUpgrade, "enable-software-upgrade", false, "run IOSXESoftwareUpgrades")
	flags.Int64Var(&o.MaxImageBytes, "max-image-bytes", 8<<30, "the largest software image that is fetched")
}

// Driver is a platform's operations.
type Driver struct {
	// OpenReporter gives a device.Inspector where the platform has one.
	OpenReporter device.Opener[device.Reporter]
	OpenOperator device.Opener[device.Operator]
	// These two serve every platform.
	OpenExaminer        device.Opener[device.Examiner]
	OpenConfigInspector device.Opener[device.ConfigInspector]
}

// engine runs what takes the fence.
type engine struct {
	worker   *worker.Worker
	options  Options
	sessions *worker.Sessions[device.Operator]
	// replies holds, by callKey, what is known of calls and may not be in a status yet.
	replies sync.Map
	// vigils maps an operation's UID to its vigil.
	vigils sync.Map
}

// Component adds queries to a worker, and what its mode and gates allow of the rest.
func Component(driver Driver, options *Options) worker.Component {
	return func(w *worker.Worker) error {
		reads := &inspector{
			worker: w, sessions: worker.NewSessions(driver.OpenReporter),
			checkups: worker.NewSessions(driver.OpenExaminer), configs: worker.NewSessions(driver.OpenConfigInspector),
		}
		if err := watch(w, "deviceoperation", &opsv1alpha1.DeviceOperationList{}, &reconcile.Loop[*opsv1alpha1.DeviceOperation]{Sync: reads.syncQuery}); err != nil {
			return err
		}
		if err := watch(w, "iosxediagnostic", &configv1alpha1.IOSXEDiagnosticList{}, &reconcile.Loop[*configv1alpha1.IOSXEDiagnostic]{Sync: reads.syncDiagnostic}); err != nil {
			return err
		}
		if !w.ReadWrite() {
			return nil
		}
		e := &engine{worker: w, options: *options, sessions: worker.NewSessions(driver.OpenOperator)}
		if options.EnableWriteClass {
			if err := watch(w, "iosxeoperationalaction", &opsv1alpha1.IOSXEOperationalActionList{}, fencedLoop(e, actionMachine)); err != nil {
				return err
			}
		}
		if !options.EnableSoftwareUpgrade {
			return nil
		}
		if err := watch(w, "iosxesoftwareupgrade", &opsv1alpha1.IOSXESoftwareUpgradeList{}, fencedLoop(e, upgradeMachine)); err != nil {
			return err
		}
		return watch(w, "upgrade-network", &opsv1alpha1.IOSXESoftwareUpgradeList{}, &reconcile.Loop[*opsv1alpha1.IOSXESoftwareUpgrade]{Sync: reads.syncNetworkAfter})
	}
}

// onDevice is a kind that names one device.
type onDevice[T any] interface {
	*T
	reconcile.Object
	DeviceName() string
}

// watch completes the loop, and runs it for the objects whose device this worker serves.
func watch[T any, P onDevice[T]](w *worker.Worker, name string, list client.ObjectList, loop *reconcile.Loop[P]) error {
	loop.Client, loop.Recorder = w.Manager.GetClient(), w.Manager.GetEventRecorder("netkubelet")
	loop.New = func() P { return new(T) }
	wanted := loop.Handles
	loop.Handles = func(object P) bool {
		_, served := w.Device(object.DeviceName())
		return served && (wanted == nil || wanted(object))
	}
	watches := builder.ControllerManagedBy(w.Manager).Named(name).For(loop.New()).
		WatchesRawSource(w.DeviceChanges(func(ctx context.Context, deviceName string) (requests []reconcile.Request) {
			for _, object := range objectsOf(ctx, w, list, deviceName) {
				requests = append(requests, reconcile.Request{NamespacedName: client.ObjectKeyFromObject(object)})
			}
			return requests
		}))
	return worker.Concurrently(watches, loop, maxRetry)
}

// objectsOf lists a device's objects of one kind. They are the cache's own: do not change them.
func objectsOf(ctx context.Context, w *worker.Worker, kind client.ObjectList, deviceName string) (objects []client.Object) {
	list := kind.DeepCopyObject().(client.ObjectList)
	err := w.Manager.GetClient().List(ctx, list, client.UnsafeDisableDeepCopy)
	if err == nil {
		err = meta.EachListItem(list, func(item runtime.Object) error {
			if item.(interface{ DeviceName() string }).DeviceName() == deviceName {
				objects = append(objects, item.(client.Object))
			}
			return nil
		})
	}
	if err != nil && ctx.Err() == nil {
		slog.Error("Cannot list a device's operations", "device", deviceName, "error", err)
	}
	return objects
}

func timeText(t time.Time) string { return t.UTC().Format(time.RFC3339) }
