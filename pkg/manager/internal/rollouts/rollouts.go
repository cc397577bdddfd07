// Package rollouts upgrades a fleet through IOSXESoftwareUpgrades: canaries first, then wave by wave, within budgets.
package rollouts

import (
	"context"
	"maps"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	ops "github.com/netkubelet/netkubelet/api/ops/v1alpha1"
	"github.com/netkubelet/netkubelet/pkg/internal/kube"
	"github.com/netkubelet/netkubelet/pkg/internal/reconcile"
	"github.com/netkubelet/netkubelet/pkg/manager/internal/enforcement"
	"github.com/netkubelet/netkubelet/pkg/manager/internal/install"
	"github.com/netkubelet/netkubelet/pkg/manager/internal/owned"
)

const finalizer = "ops.cisco.vk/upgrades"

type pass = reconcile.Pass[*ops.IOSXESoftwareRollout]

// reconciler takes one rollout at a time, because rollouts share budgets.
type reconciler struct {
	api      owned.API
	settings *install.Settings
	lapse    func(namespace string) *enforcement.Lapse
	// latest holds each rollout's slots as last computed, which the cache may not show yet.
	latest map[types.UID]slots
}

// Add starts the controller.
func Add(controllers manager.Manager, settings *install.Settings, monitor *enforcement.Monitor) error {
	if err := controllers.GetFieldIndexer().IndexField(context.Background(), &ops.IOSXESoftwareUpgrade{}, deviceIndex, deviceOf); err != nil {
		return err
	}
	loop := newLoop(owned.From(controllers), settings, monitor.Lapse)
	loop.Recorder = controllers.GetEventRecorder(install.EventSource)
	return builder.ControllerManagedBy(controllers).
		For(&ops.IOSXESoftwareRollout{}).
		Watches(&ops.IOSXESoftwareUpgrade{}, handler.EnqueueRequestsFromMapFunc(kube.NamedBy(annotationRolloutNamespace, annotationRolloutName))).
		Complete(loop)
}

func newLoop(api owned.API, settings *install.Settings, lapse func(string) *enforcement.Lapse) *reconcile.Loop[*ops.IOSXESoftwareRollout] {
	c := &reconciler{api: api, settings: settings, lapse: lapse, latest: map[types.UID]slots{}}
	return &reconcile.Loop[*ops.IOSXESoftwareRollout]{
		Client: api.Client, Sync: c.sync, Finalizer: finalizer, Finalize: c.finalize,
		New: func() *ops.IOSXESoftwareRollout { return &ops.IOSXESoftwareRollout{} },
	}
}

func (c *reconciler) sync(ctx context.Context, p *pass) (reconcile.Outcome, error) {
	rollout := p.Object
	if rollout.Status.CompletionTime != nil {
		delete(c.latest, rollout.UID)
		// A late edit of the controls changes nothing, but it has been seen.
		rollout.Status.ObservedGeneration = rollout.Generation
		for i := range rollout.Status.Conditions {
			rollout.Status.Conditions[i].ObservedGeneration = rollout.Generation
		}
		return reconcile.Outcome{}, nil
	}
	r, err := c.newRun(ctx, rollout)
	if err != nil {
		return reconcile.Outcome{}, err
	}
	outcome, err := r.step(ctx)
	r.record()
	c.latest[rollout.UID] = slotsOf(rollout)
	if r.again && rollout.Status.CompletionTime == nil {
		outcome = outcome.After(0)
	}
	return outcome, err
}

func (c *reconciler) finalize(ctx context.Context, p *pass) (reconcile.Outcome, error) {
	if outcome, err := c.sync(ctx, p); err != nil || p.Object.Status.CompletionTime == nil {
		return outcome, err
	}
	var children ops.IOSXESoftwareUpgradeList
	if err := c.api.Live.List(ctx, &children, client.InNamespace(p.Object.DeviceNamespace()), client.MatchingLabels{labelRolloutUID: string(p.Object.UID)}); err != nil {
		return reconcile.Outcome{}, err
	}
	for i := range children.Items {
		if err := owned.Delete(ctx, c.api, &children.Items[i]); err != nil {
			return reconcile.Outcome{}, err
		}
	}
	delete(c.latest, p.Object.UID)
	return reconcile.Outcome{}, nil
}

// slotsEverywhere returns the slots of every rollout in the cluster, the current one's as they are in this pass.
func (c *reconciler) slotsEverywhere(ctx context.Context, current *ops.IOSXESoftwareRollout) ([]slots, error) {
	var list ops.IOSXESoftwareRolloutList
	err := c.api.List(ctx, &list, client.UnsafeDisableDeepCopy)
	all := []slots{slotsOf(current)}
	for i := range list.Items {
		if other := &list.Items[i]; other.UID != current.UID {
			// A pass whose status was not stored may have given up a slot that still stands, so both count.
			held := slotsOf(other)
			maps.Copy(held, c.latest[other.UID])
			all = append(all, held)
		}
	}
	return all, err
}
