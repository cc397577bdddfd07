package intent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	configv1alpha1 "github.com/netkubelet/netkubelet/api/config/v1alpha1"
	policyv1alpha1 "github.com/netkubelet/netkubelet/api/policy/v1alpha1"
	"github.com/netkubelet/netkubelet/api/v1alpha1"
	"github.com/netkubelet/netkubelet/pkg/device"
	"github.com/netkubelet/netkubelet/pkg/fence"
	"github.com/netkubelet/netkubelet/pkg/internal/datatree"
	"github.com/netkubelet/netkubelet/pkg/internal/freeze"
	"github.com/netkubelet/netkubelet/pkg/internal/intent"
	"github.com/netkubelet/netkubelet/pkg/internal/layers"
	"github.com/netkubelet/netkubelet/pkg/internal/reconcile"
)

// attempt is one comparison with the device, and the change that follows from it.
type attempt[T configv1alpha1.DeviceConfig] struct {
	*pass[T]
	desired *intent.Desired
	options intent.Options
}

// enforce reads the device, plans, and writes if it may.
func (p *pass[T]) enforce(ctx context.Context) (reconcile.Outcome, error) {
	inventory, err := intent.DecodeInventory(p.status.Inventory)
	if err != nil {
		return reconcile.Outcome{}, layers.Invalid(fmt.Errorf("%w; a cluster administrator can remove status.inventory to start afresh", err))
	}
	if outcome := p.settleConfirmation(ctx); !outcome.IsZero() {
		return outcome, nil
	}
	health := p.served.Health()
	if health.Reason() != v1alpha1.ReasonConnected {
		return p.deviceFailure(health.Err), nil
	}

	target := intent.Target{Version: cmp.Or(p.spec.TargetYangVersion, health.Facts.Version), Model: health.Facts.Model, Salt: string(p.served.Object().UID)}
	a := &attempt[T]{pass: p, desired: intent.Nothing(p.platform, target), options: intent.Options{Inventory: inventory, Prune: p.spec.PruneOnRelinquish}}
	if p.intent.Intent != nil {
		a.desired = p.intent.Translate(target)
	}
	if a.options.Others, err = p.others(ctx); err != nil {
		return reconcile.Outcome{}, err
	}
	observed, err := a.read(ctx)
	if err != nil {
		return p.deviceFailure(err), nil
	}
	a.plan = a.desired.Plan(observed, a.options)
	a.pruned = a.plan.Pruned()
	return a.act(ctx)
}

// others reads the device's other configs live, since a cache could miss a claim that was just made.
func (p *pass[T]) others(ctx context.Context) (map[string]intent.Inventory, error) {
	configs, err := p.list(ctx, p.live, client.MatchingFields{deviceField: p.served.Name})
	others := map[string]intent.Inventory{}
	for _, config := range configs {
		// An inventory that cannot be read is reported on its own object.
		if inventory, err := intent.DecodeInventory(config.IntentStatus().Inventory); err == nil && config.GetUID() != p.Object.GetUID() {
			others[config.GetName()] = inventory
		}
	}
	return others, err
}

func (p *pass[T]) use(ctx context.Context, call func(context.Context, device.Configurator) error) error {
	return p.sessions.Use(ctx, p.served, call)
}

func (a *attempt[T]) read(ctx context.Context) (root *datatree.Node, err error) {
	err = a.use(ctx, func(ctx context.Context, session device.Configurator) error {
		config, err := session.ReadConfig(ctx, a.desired.Reads(a.options.Inventory))
		root = config.Root
		a.warn(config.Warnings...)
		return err
	})
	return root, err
}

func (a *attempt[T]) act(ctx context.Context) (reconcile.Outcome, error) {
	plan := a.plan
	switch {
	case !a.writes():
		return a.report(), nil
	case len(plan.Conflicts) > 0:
		a.describe(plan, plan.Held(), configv1alpha1.IntentPending)
		return a.stalled(configv1alpha1.IntentLeaseBlocked, configv1alpha1.IntentReasonOwnedByAnother,
			"%s; nothing is written until one of the two stops naming it", a.describeConflicts()), nil
	case len(plan.Edits) == 0:
		return a.conclude(ctx, plan, plan.Claimed())
	case a.status.Confirmation != nil && a.status.Confirmation.Token == a.token():
		inventory := plan.Held()
		if !a.status.Confirmation.Undone {
			inventory, a.status.Confirmation.Undone = plan.Unclaimed(), true
		}
		a.describe(plan, inventory, configv1alpha1.FamilyApplyError)
		return a.undone(), nil
	}
	a.status.Confirmation = nil
	// Until it may write, the object owns only what already matches.
	a.describe(plan, plan.Matched(), configv1alpha1.IntentDrifted)
	return a.whenAllowed(ctx, "applying "+a.name+" "+a.Object.GetName(), a.write)
}

// whenAllowed runs a change in the device's turn, unless the mode, a Lock or the fence holds it back.
func (a *attempt[T]) whenAllowed(ctx context.Context, what string, change func(context.Context) (reconcile.Outcome, error)) (reconcile.Outcome, error) {
	if !a.worker.ReadWrite() {
		return a.stalled(configv1alpha1.IntentDrifted, configv1alpha1.IntentReasonReadOnly,
			"%s differs, and the network plane is read-only; set the Helm value topology.workerAccounts.networkManagement.accessMode to readWrite, or driftPolicy to report%s",
			a.served.Name, a.deletionHint()), nil
	}
	var outcome reconcile.Outcome
	var failure error
	err := a.served.Write(ctx, what, func(ctx context.Context) error {
		object := a.served.Object()
		frozen, err := freeze.Check(ctx, a.live, object, policyv1alpha1.OperationConfigure)
		if err != nil || frozen != "" {
			outcome, failure = reconcile.Progressing(configv1alpha1.IntentDrifted, policyv1alpha1.ReasonFrozen, "%s", frozen).After(freeze.RecheckInterval), err
			return nil //nolint:nilerr // It is the API server's error, not the device's, and is passed on as failure.
		}
		if err := fence.MayWrite(ctx, a.live, fence.Key(a.worker.LeaseNamespace, client.ObjectKeyFromObject(object))); err != nil {
			return err
		}
		outcome, failure = change(ctx)
		return nil
	})
	if err != nil {
		return a.deviceFailure(err), nil
	}
	if outcome.IsZero() && failure == nil {
		return a.conclude(ctx, a.plan, a.options.Inventory)
	}
	return outcome, failure
}

// write stores the intention, sends the change and reads it back. The zero outcome means that the device took it.
func (a *attempt[T]) write(ctx context.Context) (reconcile.Outcome, error) {
	plan, wasUnsaved := a.plan, a.status.Unsaved
	options := device.WriteOptions{Transactional: a.spec.Transactional, ConfirmWithin: time.Duration(a.spec.ConfirmTimeoutSeconds) * time.Second, Token: a.token()}
	if options.ConfirmWithin > 0 {
		a.status.Confirmation = &configv1alpha1.Confirmation{Token: options.Token, Deadline: deadline(options.ConfirmWithin)}
	}
	a.status.Unsaved = a.spec.WriteStartup
	a.own(plan.Claimed())
	intention := reconcile.Progressing(configv1alpha1.IntentApplying, configv1alpha1.IntentReasonApplying, "writing %s to %s", summarise(plan.Changes), a.served.Name)
	if a.status.FailedHash == a.intent.hash && a.intent.hash != "" {
		// A retry stays Failed until it has succeeded.
		intention = reconcile.Outcome{}
	}
	if err := a.Save(ctx, intention); err != nil {
		return reconcile.Outcome{}, err
	}

	err := a.use(ctx, func(ctx context.Context, session device.Configurator) error {
		return session.WriteConfig(ctx, plan.Edits, options)
	})
	switch class := device.ClassOf(err); {
	case errors.Is(err, device.ErrNotConfirmed):
		// The driver gave up with a fifth of the time left.
		a.status.Confirmation.Undone, a.status.Confirmation.Deadline, a.status.Unsaved = true, deadline(options.ConfirmWithin/5), wasUnsaved
		a.describe(plan, plan.Matched(), configv1alpha1.FamilyApplyError)
		return a.logged(ctx, plan, configv1alpha1.IntentFailed, a.undone()), nil
	case class == device.OutcomeUnknown, ctx.Err() != nil:
		if a.status.Confirmation != nil {
			// The device's timer began only when the locks were had.
			a.status.Confirmation.Deadline = deadline(options.ConfirmWithin)
		}
		return a.logged(ctx, plan, configv1alpha1.IntentVerifying, a.deviceFailure(cmp.Or(err, ctx.Err()))), nil
	case err != nil:
		a.status.Confirmation, a.status.Unsaved = nil, wasUnsaved
		return a.refused(ctx, err), nil
	}
	a.status.Confirmation, a.status.LastAppliedTime = nil, &metav1.Time{Time: time.Now()}
	observed, err := a.read(ctx)
	if err != nil {
		return a.logged(ctx, plan, configv1alpha1.IntentVerifying, a.deviceFailure(err)), nil
	}
	reverted := a.intent.hash == a.status.AppliedHash
	if a.plan, a.options.Inventory = plan.Verify(observed, reverted); len(a.plan.Changes) > 0 {
		a.logged(ctx, plan, configv1alpha1.IntentDrifted, a.notKept(a.plan))
		return reconcile.Outcome{}, nil
	}
	if reverted {
		a.Event("DriftReverted", "reverted %s on %s", summarise(plan.Changes), a.served.Name)
	}
	a.logged(ctx, plan, configv1alpha1.IntentInSync, intention)
	return reconcile.Outcome{}, nil
}

// refused reads again, since without a transaction the edits before the refused one have taken effect.
func (a *attempt[T]) refused(ctx context.Context, err error) reconcile.Outcome {
	plan, outcome := a.plan, a.deviceFailure(err)
	switch device.ClassOf(err) {
	case device.Unsupported:
		a.describe(plan, plan.Matched(), configv1alpha1.FamilyUnsupported)
		return outcome
	case device.Rejected, device.NotFound:
		if observed, err := a.read(ctx); err == nil {
			a.plan = a.desired.Plan(observed, a.options)
		}
		a.describe(a.plan, a.plan.Matched(), configv1alpha1.FamilyApplyError)
		return a.logged(ctx, plan, configv1alpha1.IntentFailed, outcome)
	}
	// A locked or unreachable device keeps its own values, which pruning must not take for ours.
	a.describe(plan, plan.Matched(), configv1alpha1.IntentDrifted)
	return outcome
}

// conclude ends a pass that has nothing more to write.
func (a *attempt[T]) conclude(ctx context.Context, plan *intent.Plan, inventory intent.Inventory) (reconcile.Outcome, error) {
	a.status.Confirmation, a.plan, a.options.Inventory = nil, plan, inventory
	a.describe(plan, inventory, configv1alpha1.IntentDrifted)
	if len(plan.Changes) > 0 {
		return a.notKept(plan), nil
	}
	if a.status.Unsaved = a.status.Unsaved && a.spec.WriteStartup; a.status.Unsaved {
		return a.whenAllowed(ctx, "saving the configuration", a.save)
	}
	if a.intent.Intent != nil {
		if err := a.recordRevision(ctx); err != nil {
			return reconcile.Outcome{}, err
		}
		a.status.AppliedHash, a.status.FailedHash = a.intent.hash, ""
	}
	return a.inSync(), nil
}

func (a *attempt[T]) save(ctx context.Context) (reconcile.Outcome, error) {
	err := a.use(ctx, func(ctx context.Context, session device.Configurator) error { return session.SaveConfig(ctx) })
	if a.status.Unsaved = err != nil; a.status.Unsaved {
		const retryDelay = 30 * time.Second
		return reconcile.Progressing(configv1alpha1.IntentApplying, configv1alpha1.IntentReasonNotSaved,
			"%s has the change, but saving it failed and is tried again: %s", a.served.Name, a.redact(err.Error())).After(retryDelay), nil
	}
	return reconcile.Outcome{}, nil
}
