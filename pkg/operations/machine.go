package operations

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	opsv1alpha1 "github.com/netkubelet/netkubelet/api/ops/v1alpha1"
	"github.com/netkubelet/netkubelet/api/v1alpha1"
	"github.com/netkubelet/netkubelet/pkg/device"
	"github.com/netkubelet/netkubelet/pkg/fence"
	"github.com/netkubelet/netkubelet/pkg/internal/reconcile"
	"github.com/netkubelet/netkubelet/pkg/worker"
)

type outcome = reconcile.Outcome

// The steps that actions and upgrades share.
const (
	stepQueued         = "Queued"
	stepQuiescing      = "Quiescing"
	stepAwaitingReturn = "AwaitingReturn"
)

// The reasons that actions and upgrades share.
const (
	reasonExpired        = "Expired"
	reasonUnsupported    = "Unsupported"
	reasonDeviceBusy     = "DeviceBusy"
	reasonDeviceRefused  = "DeviceRefused"
	reasonOutcomeUnknown = "OutcomeUnknown"
)

// step is one row of a state table. Its handler returns the zero outcome after goTo, and otherwise why it stays.
type step struct {
	phase, doing string
	handle       func(context.Context) (outcome, error)
}

// machine is what a kind supplies.
type machine struct {
	steps    map[string]step
	notAfter *metav1.Time
	// These are the final phases of an operation whose notAfter has passed, and of one that could never run.
	expired, refused string
}

// run is one pass over one operation.
type run struct {
	*engine
	machine
	object opsv1alpha1.Fenced
	status *opsv1alpha1.FencedStatus
	served *worker.Device
	fence  fence.Fence
	holder fence.Holder
	save   func(context.Context, outcome) error
}

func fencedLoop[T opsv1alpha1.Fenced](e *engine, build func(*run, T) machine) *reconcile.Loop[T] {
	drive := func(ctx context.Context, pass *reconcile.Pass[T]) (outcome, error) {
		served, ok := e.worker.Device(pass.Object.DeviceName())
		if !ok {
			return outcome{}.After(time.Second), nil
		}
		key := fence.Key(e.worker.LeaseNamespace, client.ObjectKeyFromObject(served.Object()))
		r := &run{
			engine: e, object: pass.Object, status: pass.Object.FencedStatus(), served: served, save: pass.Save,
			fence: fence.Fence{Client: e.worker.Manager.GetClient(), Key: key}, holder: fence.HolderOf(pass.Object),
		}
		r.machine = build(r, pass.Object)
		return r.drive(ctx)
	}
	return &reconcile.Loop[T]{
		Sync: drive, Finalize: drive, Finalizer: opsv1alpha1.FinalizerOutcome,
		// A finished operation has no finalizer, so that deleting it needs no worker.
		Handles: func(object T) bool {
			return !object.FencedStatus().Finished() || controllerutil.ContainsFinalizer(object, opsv1alpha1.FinalizerOutcome)
		},
	}
}

func (r *run) drive(ctx context.Context) (outcome, error) {
	r.recall()
	if r.status.Step == "" {
		r.goTo(stepQueued)
	}
	for !r.status.Finished() {
		result, err := r.guard(), error(nil)
		if result.IsZero() {
			result, err = r.steps[r.status.Step].handle(ctx)
		}
		switch {
		case errors.Is(err, fence.ErrNotHeld):
			result = r.fail(opsv1alpha1.PhaseFailed, "FenceLost", "nothing more was sent, because %v", err)
		case err != nil:
			return outcome{}, err
		case result.IsZero():
			result = r.progress()
		case !r.status.Finished():
			return result, nil
		}
		if err := r.save(ctx, result); err != nil {
			return r.unsaved(result, err)
		}
	}
	return r.conclude(ctx)
}

// unsaved hands a final outcome to the frame to store, which would otherwise store "Retrying" as the last word.
func (r *run) unsaved(result outcome, err error) (outcome, error) {
	if r.status.Finished() && !apierrors.IsConflict(err) {
		return result.After(time.Second), nil
	}
	return outcome{}, err
}

// guard ends an operation that has sent nothing and is no longer wanted, or never could run.
func (r *run) guard() outcome {
	switch driver := r.served.Object().Spec.Driver; {
	case len(r.status.Calls) > 0:
	case driver != v1alpha1.DriverXE:
		r.status.Via = opsv1alpha1.ViaNone
		return r.fail(r.refused, reasonUnsupported, "CiscoDevice %s has the driver %s, and this needs XE", r.served.Name, driver)
	case r.object.GetDeletionTimestamp() != nil:
		return r.cancel("Deleted", "it was deleted before the device was changed")
	case r.notAfter != nil && time.Now().After(r.notAfter.Time):
		return r.fail(r.expired, reasonExpired, "notAfter passed at %s, so nothing more is sent; if this is still wanted, create a new request", timeText(r.notAfter.Time))
	}
	return outcome{}
}

// conclude brings the fence in line with the stored outcome, and then lets the object go.
func (r *run) conclude(ctx context.Context) (outcome, error) {
	var err error
	switch r.status.Fence {
	case opsv1alpha1.FenceQuarantining:
		if err = r.fence.Quarantine(ctx, r.holder, r.quarantineReason()); err == nil {
			r.status.Fence = opsv1alpha1.FenceQuarantined
		}
	case opsv1alpha1.FenceReleasing:
		if err = r.fence.Release(ctx, r.holder); err == nil {
			r.status.Fence = opsv1alpha1.FenceReleased
		}
	}
	if err == nil {
		err = r.save(ctx, outcome{})
	}
	if err == nil && r.object.GetDeletionTimestamp() == nil {
		patch := client.MergeFromWithOptions(r.object, client.MergeFromWithOptimisticLock{})
		released := r.object.DeepCopyObject().(client.Object)
		controllerutil.RemoveFinalizer(released, opsv1alpha1.FinalizerOutcome)
		err = client.IgnoreNotFound(r.worker.Manager.GetClient().Patch(ctx, released, patch))
	}
	if err != nil {
		// An error would replace the outcome that the Ready condition shows.
		return outcome{}.After(time.Second), nil //nolint:nilerr // The next pass tries again.
	}
	r.forgetReplies()
	return outcome{}, nil
}

func (r *run) quarantineReason() string {
	return cmp.Or(r.status.FailureReason, "the device is not expected back")
}

// goTo makes every transition.
func (r *run) goTo(name string) outcome {
	r.status.Step, r.status.StepTime = name, new(metav1.Now().Rfc3339Copy())
	return outcome{}
}

func (r *run) inStep() time.Duration { return time.Since(r.status.StepTime.Time) }

func (r *run) progress() outcome {
	current := r.steps[r.status.Step]
	return reconcile.Progressing(current.phase, r.status.Step, "%s", current.doing)
}

// wait stays in the step. It looks again quickly at first, since most waits are short.
func (r *run) wait(reason, format string, args ...any) outcome {
	delay := min(max(r.inStep()/20, time.Second), 5*time.Second)
	return reconcile.Progressing(r.steps[r.status.Step].phase, reason, format, args...).After(delay)
}

// sleep stays in the step until a known time.
func (r *run) sleep(until time.Time, reason, format string, args ...any) outcome {
	if r.notAfter != nil && r.notAfter.Time.Before(until) {
		until = r.notAfter.Time
	}
	return r.wait(reason, format, args...).After(min(time.Until(until), time.Minute))
}

func (r *run) finish(result outcome, succeeded bool) outcome {
	r.status.CompletionTime = new(metav1.Now().Rfc3339Copy())
	if !succeeded {
		r.status.FailureReason = result.Reason()
	}
	// An operation that is merely waiting may have taken the fence just before a crash.
	if r.status.QueueTime != nil {
		r.status.Fence = opsv1alpha1.FenceReleasing
	}
	r.served.Recheck()
	return result
}

func (r *run) succeed(phase, reason, format string, args ...any) outcome {
	return r.finish(reconcile.Ready(phase, reason, format, args...), true)
}

func (r *run) cancel(reason, format string, args ...any) outcome {
	return r.finish(reconcile.Idle(opsv1alpha1.PhaseCancelled, reason, format, args...), false)
}

// fail is for a definitive outcome, which releases the fence.
func (r *run) fail(phase, reason, format string, args ...any) outcome {
	return r.finish(reconcile.Stalled(phase, reason, format, args...), false)
}

// quarantine is for a failure that leaves the device in a state that nobody has checked.
func (r *run) quarantine(phase, reason, format string, args ...any) outcome {
	return r.keepFence(r.fail(phase, reason, "%s. The device is quarantined: check it, then create a DeviceQuarantineLift", fmt.Sprintf(format, args...)))
}

func (r *run) keepFence(result outcome) outcome {
	r.status.Fence = opsv1alpha1.FenceQuarantining
	return result
}

// use gives a session for reading.
func (r *run) use(ctx context.Context, call func(context.Context, device.Operator) error) error {
	return r.sessions.Use(ctx, r.served, call)
}

// change gives a session for a write that can be repeated, once the fence is confirmed.
func (r *run) change(ctx context.Context, call func(context.Context, device.Operator) error) error {
	return r.served.Write(ctx, r.holder.String(), func(ctx context.Context) error {
		if err := r.fence.Confirm(ctx, r.holder); err != nil {
			return err
		}
		return r.use(ctx, call)
	})
}

// read calls a method of the session, given as a method expression.
func read[T any](ctx context.Context, r *run, method func(device.Operator, context.Context) (T, error)) (value T, err error) {
	err = r.use(ctx, func(ctx context.Context, operator device.Operator) error {
		value, err = method(operator, ctx)
		return err
	})
	return value, err
}
