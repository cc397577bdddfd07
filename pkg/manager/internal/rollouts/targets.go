package rollouts

import (
	"context"
	"fmt"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	ops "github.com/netkubelet/netkubelet/api/ops/v1alpha1"
	"github.com/netkubelet/netkubelet/api/v1alpha1"
	"github.com/netkubelet/netkubelet/pkg/internal/units"
)

// readingInterval is how often a device that has not passed its gate is read again.
const readingInterval = 10 * time.Second

// target is one device of the plan during a pass. Its Phase is empty until it begins.
type target struct {
	ops.TargetStatus
	frozen ops.FrozenTarget
	// device is nil if the CiscoDevice of the frozen plan is gone.
	device *v1alpha1.CiscoDevice
}

func (t *target) enter(phase ops.TargetPhase) { t.Phase, t.Since, t.Message = phase, metav1.Now(), "" }

func (t *target) fail(format string, args ...any) {
	t.enter(ops.TargetFailed)
	t.Message = fmt.Sprintf(format, args...)
}

func (t *target) elapsed() time.Duration { return time.Since(t.Since.Time) }

// follow moves a target on from the phase that it is in. No step here takes a slot; begin does that.
func (r *run) follow(ctx context.Context, t *target) error {
	if t.device == nil && t.Phase != ops.TargetDone && t.Phase != ops.TargetFailed && t.Phase != ops.TargetWithdrawn && r.stopping == "" {
		t.fail("its CiscoDevice was deleted after the plan was frozen")
	}
	switch t.Phase {
	case ops.TargetPreparing, ops.TargetActivating:
		return r.followUpgrade(ctx, t)
	case ops.TargetDraining:
		return r.followDrain(ctx, t)
	case ops.TargetChecking:
		return r.followGate(ctx, t, ops.TargetSoaking)
	case ops.TargetRechecking:
		return r.followGate(ctx, t, ops.TargetDone)
	}
	return nil
}

func (r *run) followUpgrade(ctx context.Context, t *target) error {
	wanted := r.upgradeFor(t)
	upgrade, err := r.find(ctx, wanted.Name)
	switch {
	case err != nil:
		return err
	case upgrade == nil && r.stopping != "":
		t.enter(ops.TargetWithdrawn)
	case upgrade == nil && t.Upgrade == wanted.Name:
		// Creating it again could activate the device twice.
		t.fail("upgrade %s was deleted", wanted.Name)
	case upgrade == nil:
		return r.beginUpgrade(ctx, t, wanted)
	case upgrade.DeletionTimestamp != nil && t.Upgrade != upgrade.Name && upgrade.Status.Call(ops.CallActivate) == nil:
		// One that was withdrawn is still going.
	case upgrade.Status.Finished():
		t.Upgrade = upgrade.Name
		r.conclude(t, upgrade)
	case r.stopping != "" || r.holding() && t.Phase == ops.TargetActivating:
		var withdrawn bool
		if withdrawn, err = r.withdraw(ctx, upgrade); withdrawn && err == nil {
			t.Upgrade = ""
			if t.enter(ops.TargetPrepared); r.stopping != "" {
				t.enter(ops.TargetWithdrawn)
			}
		}
	default:
		t.Upgrade, t.Message = upgrade.Name, ""
		// The other phases' messages change all the time, and the upgrade shows them.
		if upgrade.Status.Phase == ops.PhasePending || upgrade.Status.Phase == ops.UpgradeAwaitingWindow {
			t.Message = explain(upgrade)
		}
	}
	return err
}

// beginUpgrade judges an activation once more, since a drain can outlast what was true when its slot was taken.
func (r *run) beginUpgrade(ctx context.Context, t *target, upgrade *ops.IOSXESoftwareUpgrade) error {
	if t.Phase == ops.TargetActivating {
		budgets, err := r.budgets(ctx)
		if err != nil {
			return err
		}
		budgets[outage].giveBack(t.Device)
		obstacle, err := r.obstacle(ctx, t, budgets, outage)
		if err != nil || t.Phase == ops.TargetFailed {
			return err
		}
		if obstacle != "" || r.holding() {
			t.enter(ops.TargetPrepared)
			return nil
		}
		budgets[outage].take(t.Device, t.device.Labels)
	}
	if r.holding() {
		return nil
	}
	err := r.create(ctx, t, upgrade)
	if err == nil {
		t.Upgrade = upgrade.Name
	}
	return err
}

func (r *run) conclude(t *target, upgrade *ops.IOSXESoftwareUpgrade) {
	switch phase := upgrade.Status.Phase; {
	case phase != ops.PhaseSucceeded && phase != ops.UpgradePrepared:
		t.fail("%s", explain(upgrade))
	case t.Phase == ops.TargetActivating:
		t.enter(ops.TargetChecking)
	case r.plan.Strategy == ops.StrategyPrepareOnly || phase == ops.PhaseSucceeded:
		// Nothing is to reboot, so the device only soaks.
		t.enter(ops.TargetSoaking)
	default:
		t.enter(ops.TargetPrepared)
	}
}

func (r *run) followDrain(ctx context.Context, t *target) error {
	if r.stopping != "" || r.holding() {
		t.enter(ops.TargetPrepared)
		return nil
	}
	pods, err := r.podsInTheWay(ctx, t.device)
	drain := r.plan.Workloads.Drain
	switch {
	case err != nil:
		return err
	case len(pods) == 0:
		t.enter(ops.TargetActivating)
		r.again = true
	case blocker(drain, pods) != "":
		// It arrived after the slot was taken. Give the slot to another device.
		t.enter(ops.TargetPrepared)
	case t.elapsed() > units.Seconds(drain.TimeoutSeconds):
		t.fail("its drain did not finish within drain.timeoutSeconds: %s", t.Message)
	default:
		t.Message, err = r.evict(ctx, pods)
	}
	return err
}

func (r *run) followGate(ctx context.Context, t *target, passed ops.TargetPhase) error {
	if r.stopping != "" {
		t.enter(ops.TargetSoaking)
		t.Message = "upgraded, and not checked because the rollout stopped"
		return nil
	}
	problem, err := r.gateProblem(ctx, t)
	switch {
	case err != nil:
		return err
	case problem == "":
		t.enter(passed)
	case t.elapsed() > units.Seconds(r.plan.Health.TimeoutSeconds):
		t.fail("it did not pass the health gate: %s", problem)
	default:
		t.Message = problem
	}
	return nil
}

func (r *run) gateProblem(ctx context.Context, t *target) (string, error) {
	if problem := deviceProblem(t.device); problem != "" {
		return problem, nil
	}
	health := r.plan.Health
	if !ptr.Deref(health.Network.Enabled, true) {
		return "", nil
	}
	upgrade, err := r.find(ctx, t.Upgrade)
	if err != nil || upgrade == nil {
		return "upgrade " + t.Upgrade + ", which holds its readings, was deleted", err
	}
	// Without a call there is a baseline if somebody else's activation got in first.
	if upgrade.Status.Call(ops.CallActivate) == nil && upgrade.Status.NetworkBefore == nil {
		return "", nil
	}
	// Only a reading that was asked for in this phase counts.
	problem, reading := "its links and neighbours are being read", upgrade.Status.NetworkAfter
	if reading != nil && strings.HasPrefix(reading.Resync, string(t.Phase)) && time.Since(reading.Time.Time) <= units.Seconds(health.MaxObservationAgeSeconds) {
		if problem = networkProblem(health.Network, upgrade.Status.NetworkBefore, reading); problem == "" {
			return "", nil
		}
	}
	return problem, r.requestReading(ctx, upgrade, fmt.Sprintf("%s-%d", t.Phase, t.elapsed()/readingInterval))
}
