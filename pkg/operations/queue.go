package operations

import (
	"cmp"
	"context"
	"log/slog"
	"slices"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	opsv1alpha1 "github.com/netkubelet/netkubelet/api/ops/v1alpha1"
	policyv1alpha1 "github.com/netkubelet/netkubelet/api/policy/v1alpha1"
	"github.com/netkubelet/netkubelet/api/v1alpha1"
	"github.com/netkubelet/netkubelet/pkg/fence"
	"github.com/netkubelet/netkubelet/pkg/internal/freeze"
	"github.com/netkubelet/netkubelet/pkg/internal/kube"
)

const reasonWaitingForFence = "WaitingForFence"

// takeFence returns the zero outcome once this operation holds the fence.
func (r *run) takeFence(ctx context.Context) (outcome, error) {
	// Storing this first means that whoever finds the fence in this name knows to release it.
	if r.status.Fence != opsv1alpha1.FenceWaiting {
		r.status.Fence, r.status.QueueTime = opsv1alpha1.FenceWaiting, cmp.Or(r.status.QueueTime, new(metav1.NewMicroTime(time.Now().Truncate(time.Microsecond))))
		if err := r.save(ctx, r.progress()); err != nil {
			return outcome{}, err
		}
	}
	state, err := fence.Read(ctx, r.fence.Client, r.fence.Key)
	if err != nil {
		return outcome{}, err
	}
	ahead := r.ahead(ctx)
	if !state.Held() {
		if held, err := r.obstacle(ctx, ahead); err != nil || !held.IsZero() {
			return held, err
		}
		if state, err = r.fence.Acquire(ctx, r.holder); apierrors.IsNotFound(err) {
			return r.wait(reasonWaitingForFence, "waiting for the manager to create the device's fence"), nil
		} else if err != nil {
			return outcome{}, err
		}
	}
	switch {
	case state.Quarantined():
		return r.wait(v1alpha1.ReasonQuarantined, "the device is %s", state), nil
	case state.Holder != r.holder && len(ahead) > 0:
		return r.wait(reasonWaitingForFence, "waiting for %s, which holds the device's fence, and then for %s", state.Holder, fence.HolderOf(ahead[len(ahead)-1])), nil
	case state.Holder != r.holder:
		return r.wait(reasonWaitingForFence, "waiting for %s, which holds the device's fence", state.Holder), nil
	}
	r.status.Fence, r.status.StartTime = opsv1alpha1.FenceHeld, cmp.Or(r.status.StartTime, new(metav1.Now().Rfc3339Copy()))
	return outcome{}, nil
}

// obstacle says why a free fence is not to be taken.
func (r *run) obstacle(ctx context.Context, ahead []opsv1alpha1.Fenced) (outcome, error) {
	switch health := r.served.Health(); {
	case r.served.Object().DeletionTimestamp != nil:
		return r.cancel("DeviceDeleted", "the CiscoDevice is being deleted"), nil
	case health.Reason() != v1alpha1.ReasonConnected:
		return r.wait(opsv1alpha1.ReasonDeviceNotReady, "waiting for CiscoDevice %s, which is not Ready: %s", r.served.Name, health.Reason()), nil
	}
	if held, err := r.frozen(ctx); err != nil || !held.IsZero() || len(ahead) == 0 {
		return held, err
	}
	return r.wait(reasonWaitingForFence, "waiting for %s, which is ahead in the queue for the device's fence", fence.HolderOf(ahead[0])), nil
}

func (r *run) frozen(ctx context.Context) (outcome, error) {
	lock, err := freeze.Check(ctx, r.worker.Manager.GetAPIReader(), r.served.Object(), policyv1alpha1.OperationDisrupt)
	if err != nil || lock == "" {
		return outcome{}, err
	}
	return r.wait(policyv1alpha1.ReasonFrozen, "%s", lock).After(freeze.RecheckInterval), nil
}

// siblings lists the device's other operations of the kinds that this worker runs. They are the cache's own: do not change them.
func (r *run) siblings(ctx context.Context) (found []opsv1alpha1.Fenced) {
	var kinds []client.ObjectList
	if r.options.EnableWriteClass {
		kinds = append(kinds, &opsv1alpha1.IOSXEOperationalActionList{})
	}
	if r.options.EnableSoftwareUpgrade {
		kinds = append(kinds, &opsv1alpha1.IOSXESoftwareUpgradeList{})
	}
	objects, err := kube.List(ctx, r.worker.Manager.GetClient(), kinds, client.UnsafeDisableDeepCopy)
	if err != nil && ctx.Err() == nil {
		slog.Error("Cannot list a device's operations", "device", r.served.Name, "error", err)
	}
	for _, object := range objects {
		if other := object.(opsv1alpha1.Fenced); other.DeviceName() == r.served.Name && other.GetUID() != r.holder.UID {
			found = append(found, other)
		}
	}
	return found
}

// ahead lists those whose turn comes first, in order. One that has not been looked at yet counts as waiting.
func (r *run) ahead(ctx context.Context) []opsv1alpha1.Fenced {
	waiting := slices.DeleteFunc(r.siblings(ctx), func(other opsv1alpha1.Fenced) bool {
		status := other.FencedStatus()
		queued := status.Step == "" && other.GetDeletionTimestamp() == nil || status.Fence == opsv1alpha1.FenceWaiting
		return !queued || queueOrder(other, r.object) > 0
	})
	slices.SortFunc(waiting, queueOrder)
	return waiting
}

func queueOrder(a, b opsv1alpha1.Fenced) int {
	queued := func(operation opsv1alpha1.Fenced) time.Time {
		if at := operation.FencedStatus().QueueTime; at != nil {
			return at.Time
		}
		// The newcomer's place is not known yet, so it is given the benefit of the doubt.
		return time.Time{}
	}
	return cmp.Or(a.GetCreationTimestamp().Compare(b.GetCreationTimestamp().Time), queued(a).Compare(queued(b)), cmp.Compare(a.GetUID(), b.GetUID()))
}

// giveUpFence is for an operation that will queue again later.
func (r *run) giveUpFence(ctx context.Context) error {
	if r.status.Fence == opsv1alpha1.FenceReleased {
		return nil
	}
	if err := r.fence.Release(ctx, r.holder); err != nil {
		return err
	}
	r.status.Fence, r.status.Maintenance, r.status.Acknowledgement = opsv1alpha1.FenceReleased, nil, nil
	return nil
}

// quiesce returns the zero outcome while the Node is tainted and the app worker is at rest.
// Call it again just before the disruption.
func (r *run) quiesce(ctx context.Context) (outcome, error) {
	if err := r.fence.Disrupt(ctx, r.holder); err != nil {
		return outcome{}, err
	}
	r.status.Fence = opsv1alpha1.FenceDisrupting
	maintenance, given := r.status.Maintenance, r.status.Acknowledgement
	if maintenance == nil {
		return r.wait("WaitingForTaint", "waiting for the manager to put the device in maintenance"), nil
	}
	if maintenance.AppWorker == "" {
		return outcome{}, nil
	}
	var lease coordinationv1.Lease
	if err := r.fence.Client.Get(ctx, client.ObjectKey{Namespace: r.worker.Namespace, Name: maintenance.AppWorker}, &lease); client.IgnoreNotFound(err) != nil {
		return outcome{}, err
	}
	if given == nil || given.Incarnation != fence.Incarnation(&lease) {
		return r.wait("WaitingForApps", "waiting for worker %s to acknowledge that the device's apps are at rest", maintenance.AppWorker), nil
	}
	return outcome{}, nil
}
