package operations

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	opsv1alpha1 "github.com/netkubelet/netkubelet/api/ops/v1alpha1"
	"github.com/netkubelet/netkubelet/pkg/device"
	"github.com/netkubelet/netkubelet/pkg/internal/units"
	"github.com/netkubelet/netkubelet/pkg/internal/version"
)

func (u *upgradeRun) quiescing(ctx context.Context) (outcome, error) {
	if !u.windowIsOpen() {
		return u.goTo(stepAwaitingWindow), nil
	}
	if held, err := u.quiesce(ctx); err != nil || !held.IsZero() {
		return held, err
	}
	return u.goTo(stepActivating), nil
}

func (u *upgradeRun) activating(ctx context.Context) (outcome, error) {
	if u.status.Call(opsv1alpha1.CallActivate) == nil && !u.windowIsOpen() {
		return u.goTo(stepAwaitingWindow), nil
	}
	held, err := u.once(ctx, opsv1alpha1.CallActivate, u.planActivation, u.lastChecks)
	switch class := device.ClassOf(err); {
	case class == device.Rejected || class == device.Unsupported:
		return u.fail(opsv1alpha1.PhaseFailed, reasonDeviceRefused, "the activation was not sent: %v", err), nil
	case err != nil || !held.IsZero():
		return held, err
	}
	switch call := u.status.Call(opsv1alpha1.CallActivate); call.Reply {
	case opsv1alpha1.ReplyDeclined:
		return u.fail(opsv1alpha1.PhaseFailed, reasonDeviceRefused, "the device did nothing: %s", call.Message), nil
	case opsv1alpha1.ReplyFailed:
		return u.quarantine(opsv1alpha1.PhaseFailed, reasonDeviceRefused, "%s", call.Message), nil
	}
	return u.goTo(stepAwaitingReturn), nil
}

func (u *upgradeRun) lastChecks(ctx context.Context) (outcome, error) {
	// An install that runs now may change what preflight found.
	switch held, err := u.awaitInstall(ctx); {
	case err != nil:
		return outcome{}, err
	case !held.IsZero():
		u.goTo(stepPreflight)
		return u.waitForInstall(), nil
	case !u.windowIsOpen():
		return u.wait(stepAwaitingWindow, "the window no longer leaves time for the activation"), nil
	}
	return u.quiesce(ctx)
}

func (u *upgradeRun) planActivation(ctx context.Context, operator device.Operator) (device.Call, outcome, error) {
	call, err := operator.PlanActivate(ctx, u.state.InstalledVersion)
	if err != nil {
		return planned(call, err)
	}
	if held, err := u.settleConfig(ctx, operator, u.configChoice(opsv1alpha1.PhaseFailed), true); err != nil || !held.IsZero() {
		return call, held, err
	}
	// The first reading stands: after somebody else's reload, links may not be back yet.
	if u.state.NetworkBefore == nil {
		u.state.NetworkBefore, err = readNetwork(ctx, operator, u.object)
	}
	return planned(call, err)
}

func (u *upgradeRun) awaiting(callName, next string) func(context.Context) (outcome, error) {
	return func(ctx context.Context) (outcome, error) {
		if waiting := u.awaitBoot(ctx, u.status.Call(callName), units.Seconds(u.spec.RebootTimeoutSeconds), opsv1alpha1.UpgradeRebootTimeout); !waiting.IsZero() {
			return waiting, nil
		}
		return u.goTo(next), nil
	}
}

// settled returns the zero outcome once every member is back and idle, and has committed the wanted version if all run it.
func (u *upgradeRun) settled(ctx context.Context, callName, wanted string) (device.Software, outcome) {
	software, err := read(ctx, u.run, device.Operator.Software)
	if err == nil {
		u.note(software)
	}
	var awaited string
	switch {
	case err != nil:
		awaited = "the device to show its software"
	case u.missingMember() != "":
		awaited = u.missingMember() + " to return"
	case software.Busy:
		awaited = "the device to finish its activation"
	case allRun(software, wanted) && slices.ContainsFunc(software.Members, func(member device.SoftwareMember) bool { return !member.Committed }):
		awaited = "every member to commit " + wanted
		err = u.change(ctx, func(ctx context.Context, operator device.Operator) error { return operator.Commit(ctx) })
	default:
		return software, outcome{}
	}
	// A worker that was itself away for long still gets a moment to look.
	if time.Since(u.status.Call(callName).Time.Time) < units.Seconds(u.spec.RebootTimeoutSeconds) || u.inStep() < confirmPatience {
		return software, u.wait(u.status.Step, "waiting for %s", awaited).After(2 * time.Second)
	}
	if err != nil {
		awaited += " (" + err.Error() + ")"
	}
	return software, u.quarantine(opsv1alpha1.UpgradeRebootTimeout, "RebootTimeout", "rebootTimeoutSeconds passed while waiting for %s", awaited)
}

func (u *upgradeRun) verifying(ctx context.Context) (outcome, error) {
	software, waiting := u.settled(ctx, opsv1alpha1.CallActivate, u.target)
	switch {
	case !waiting.IsZero():
		return waiting, nil
	case allRun(software, u.target):
		// A failed read is made up for afterwards; it is no reason to keep the fence.
		_ = u.use(ctx, func(ctx context.Context, operator device.Operator) (err error) {
			u.state.NetworkAfter, err = readNetwork(ctx, operator, u.object)
			return err
		})
		return u.succeed(opsv1alpha1.PhaseSucceeded, "Upgraded", "every member runs %s", u.state.RunningVersion), nil
	case allRun(software, u.state.PreviousVersion):
		return u.fail(opsv1alpha1.UpgradeRolledBack, "BootFailed", "%s did not boot, and the device returned to %s by itself; see its console log", u.target, u.state.PreviousVersion), nil
	case u.spec.RollbackOnFailure != nil && !*u.spec.RollbackOnFailure:
		return u.quarantine(opsv1alpha1.PhaseFailed, "WrongVersion", "%s, and rollbackOnFailure is off", u.strays(u.target)), nil
	}
	u.state.WrongVersion = u.strays(u.target)
	return u.goTo(stepRollingBack), nil
}

func (u *upgradeRun) strays(wanted string) string {
	var found []string
	for _, member := range u.state.Members {
		if !version.Matches(member.Version, wanted) {
			found = append(found, member.Name+" booted "+member.Version)
		}
	}
	return fmt.Sprintf("%s instead of %s", strings.Join(found, " and "), wanted)
}

// rollingBack heeds neither the window nor a Lock: it ends a disruption that has already begun.
func (u *upgradeRun) rollingBack(ctx context.Context) (outcome, error) {
	held, err := u.once(ctx, opsv1alpha1.CallRollBack, func(ctx context.Context, operator device.Operator) (device.Call, outcome, error) {
		return planned(operator.PlanActivate(ctx, u.state.PreviousVersion))
	}, u.quiesce)
	call := u.status.Call(opsv1alpha1.CallRollBack)
	switch {
	case call == nil && u.inStep() > units.Seconds(u.spec.RebootTimeoutSeconds):
		return u.quarantine(opsv1alpha1.PhaseFailed, "RollbackFailed", "%s, and the rollback could not be sent within rebootTimeoutSeconds", u.state.WrongVersion), nil
	case call == nil:
		return held, err
	case call.Reply == opsv1alpha1.ReplyDeclined || call.Reply == opsv1alpha1.ReplyFailed:
		return u.quarantine(opsv1alpha1.PhaseFailed, "RollbackFailed", "%s, and the rollback was refused: %s", u.state.WrongVersion, call.Message), nil
	}
	return u.goTo(stepAwaitingRollback), nil
}

func (u *upgradeRun) verifyingRollback(ctx context.Context) (outcome, error) {
	previous := u.state.PreviousVersion
	software, waiting := u.settled(ctx, opsv1alpha1.CallRollBack, previous)
	switch {
	case !waiting.IsZero():
		return waiting, nil
	case allRun(software, previous):
		return u.fail(opsv1alpha1.UpgradeRolledBack, "WrongVersion", "%s, so the device was returned to %s", u.state.WrongVersion, previous), nil
	}
	return u.quarantine(opsv1alpha1.PhaseFailed, "RollbackFailed", "after the rollback, %s", u.strays(previous)), nil
}
