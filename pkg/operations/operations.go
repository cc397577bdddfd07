// Package operations runs queries, actions and upgrades in the network worker.
//
// An action or upgrade is a table of steps, and its status says which it is in. Whatever cannot be
// repeated is recorded there before it is sent, and settled afterwards by looking at the device.
package operations

import (
	"context"
	"sync"
	"time"

	"github.com/spf13/pflag"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"

	configv1alpha1 "github.com/netkubelet/netkubelet/api/config/v1alpha1"
	opsv1alpha1 "github.com/netkubelet/netkubelet/api/ops/v1alpha1"
	"github.com/netkubelet/netkubelet/pkg/device"
	"github.com/netkubelet/netkubelet/pkg/internal/kube"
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

// watch completes the loop, and runs it for the objects whose device this worker serves.
func watch[T any, P reconcile.OnDevice[T]](w *worker.Worker, name string, list client.ObjectList, loop *reconcile.Loop[P]) error {
	loop.Client, loop.Recorder = w.Manager.GetClient(), w.Manager.GetEventRecorder("netkubelet")
	loop.New = func() P { return new(T) }
	wanted := loop.Handles
	loop.Handles = func(object P) bool {
		_, served := w.Device(object.DeviceName())
		return served && (wanted == nil || wanted(object))
	}
	watches := builder.ControllerManagedBy(w.Manager).Named(name).For(loop.New()).
		WatchesRawSource(w.DeviceChanges(func(ctx context.Context, deviceName string) []reconcile.Request {
			return kube.Requests(ctx, loop.Client, list, func(object client.Object) bool { return object.(P).DeviceName() == deviceName })
		}))
	return worker.Concurrently(watches, loop, maxRetry)
}

func timeText(t time.Time) string { return t.UTC().Format(time.RFC3339) }
