package operations

import (
	"context"
	"io"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	opsv1alpha1 "github.com/netkubelet/netkubelet/api/ops/v1alpha1"
	"github.com/netkubelet/netkubelet/pkg/device"
	"github.com/netkubelet/netkubelet/pkg/internal/reconcile"
	"github.com/netkubelet/netkubelet/pkg/internal/units"
	"github.com/netkubelet/netkubelet/pkg/worker"
)

const (
	queryTimeout     = 10 * time.Minute
	reasonNotAllowed = "CommandNotAllowed"
)

var errOnlyReports = device.Errorf(device.Unsupported, "this needs driver XE; on this device, use a DeviceOperation of the kind ShowCommand")

// inspector runs what only reads. It holds no session that could change a device.
type inspector struct {
	worker   *worker.Worker
	sessions *worker.Sessions[device.Reporter]
	checkups *worker.Sessions[device.Examiner]
	configs  *worker.Sessions[device.ConfigInspector]
}

func failureReason(err error) string {
	if class := device.ClassOf(err); class == device.Rejected || class == device.NotFound {
		return reasonDeviceRefused
	}
	return worker.Health{Err: err}.Reason()
}

// awaitDevice needs no timer, since a change of health brings another pass.
func awaitDevice(served *worker.Device) outcome {
	if health := served.Health(); health.Err != nil {
		return reconcile.Progressing(opsv1alpha1.PhasePending, opsv1alpha1.ReasonDeviceNotReady, "waiting for CiscoDevice %s, which is not Ready: %s", served.Name, health.Reason())
	}
	return outcome{}
}

func (i *inspector) ask(ctx context.Context, served *worker.Device, question func(context.Context, device.Inspector) error) error {
	return askIn(ctx, i.sessions, served, func(ctx context.Context, reporter device.Reporter) error {
		session, ok := reporter.(device.Inspector)
		if !ok {
			return errOnlyReports
		}
		return question(ctx, session)
	})
}

// askIn returns Busy if it is the worker that had to stop, so that the question is put again.
func askIn[Session io.Closer](ctx context.Context, sessions *worker.Sessions[Session], served *worker.Device, question func(context.Context, Session) error) error {
	ctx, cancel := context.WithTimeout(ctx, queryTimeout)
	defer cancel()
	err := sessions.Use(ctx, served, question)
	if served.Context().Err() != nil {
		return device.Errorf(device.Busy, "the worker stopped serving the device")
	}
	return err
}

// expire deletes a finished object once its time to live has passed.
func (i *inspector) expire(ctx context.Context, object client.Object, finished *metav1.Time, ttlSeconds int32) outcome {
	if ttlSeconds == 0 {
		return outcome{}
	}
	if left := time.Until(finished.Add(units.Seconds(ttlSeconds))); left > 0 {
		return outcome{}.After(left)
	}
	// The precondition spares an object whose time to live has just been raised.
	unchanged := client.Preconditions{UID: new(object.GetUID()), ResourceVersion: new(object.GetResourceVersion())}
	if client.IgnoreNotFound(i.worker.Manager.GetClient().Delete(ctx, object, unchanged)) != nil {
		return outcome{}.After(maxRetry)
	}
	return outcome{}
}
