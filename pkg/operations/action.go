package operations

import (
	"context"
	"time"

	opsv1alpha1 "github.com/netkubelet/netkubelet/api/ops/v1alpha1"
	"github.com/netkubelet/netkubelet/pkg/device"
)

const (
	stepInspecting = "Inspecting"
	stepDelaying   = "Delaying"
	stepSending    = "Sending"
	stepConfirming = "Confirming"
)

// confirmPatience is how long the effect of a quick call may take to show.
const confirmPatience = 30 * time.Second

// actionRun is a run of an IOSXEOperationalAction.
type actionRun struct {
	*run
	action *opsv1alpha1.IOSXEOperationalAction
	kind   actionKind
}

// actionKind is what differs between actions.
type actionKind struct {
	disruptive bool
	// plan is called twice: on inspection, so that a hopeless request taints nothing, and to send.
	plan func(context.Context, device.Operator) (device.Call, outcome, error)
	// confirm settles a call that was accepted or went unanswered.
	confirm func(context.Context, *opsv1alpha1.Call) (outcome, error)
}

func actionMachine(r *run, action *opsv1alpha1.IOSXEOperationalAction) machine {
	a := &actionRun{run: r, action: action}
	a.kind = map[opsv1alpha1.ActionKind]actionKind{
		opsv1alpha1.ActionReboot:               {true, a.planReboot, a.confirmReboot},
		opsv1alpha1.ActionCancelReboot:         {false, a.planCancel, a.confirmCancel},
		opsv1alpha1.ActionKillProcess:          {true, a.planKill, a.confirmKill},
		opsv1alpha1.ActionFilePut:              {false, a.planPut, a.confirmPut},
		opsv1alpha1.ActionFileRemove:           {false, a.planRemove, a.confirmRemove},
		opsv1alpha1.ActionFactoryReset:         {true, a.planReset, a.confirmReset},
		opsv1alpha1.ActionProvisionCertificate: {false, a.planCertificate, a.confirmCertificate},
	}[action.Spec.Action.Kind]
	const pending, running = opsv1alpha1.PhasePending, opsv1alpha1.PhaseRunning
	return machine{notAfter: action.Spec.NotAfter, expired: opsv1alpha1.ActionRejected, refused: opsv1alpha1.ActionRejected, steps: map[string]step{
		stepQueued:         {pending, "waiting for its turn", a.queued},
		stepInspecting:     {running, "inspecting the device", a.inspecting},
		stepDelaying:       {running, "waiting out the delay", a.delaying},
		stepQuiescing:      {running, "putting the device in maintenance", a.quiescing},
		stepSending:        {running, "sending the call", a.sending},
		stepAwaitingReturn: {running, "waiting for the device to return", a.confirming},
		stepConfirming:     {running, "checking the result", a.confirming},
		stepCancelling:     {running, "asking the reboot to stop", a.cancelling},
	}}
}

func (a *actionRun) spec() *opsv1alpha1.Action { return &a.action.Spec.Action }

func (a *actionRun) queued(ctx context.Context) (outcome, error) {
	if a.spec().CancelReboot != nil {
		return a.chooseCancellation(ctx), nil
	}
	if stop := a.cancelled(ctx); !stop.IsZero() {
		return stop, nil
	}
	if held, err := a.takeFence(ctx); err != nil || !held.IsZero() {
		return held, err
	}
	return a.goTo(stepInspecting), nil
}

// inspecting assumes nothing of what the last holder left, since a quarantine may simply have run out.
func (a *actionRun) inspecting(ctx context.Context) (result outcome, err error) {
	if stop := a.cancelled(ctx); !stop.IsZero() {
		return stop, nil
	}
	if held, err := a.awaitInstall(ctx); err != nil || !held.IsZero() {
		return a.unlessHopeless(held, err)
	}
	err = a.use(ctx, func(ctx context.Context, operator device.Operator) (err error) {
		_, result, err = a.kind.plan(ctx, operator)
		return err
	})
	switch reboot := a.spec().Reboot; {
	case err != nil || !result.IsZero():
		return a.unlessHopeless(result, err)
	case reboot != nil && reboot.DelaySeconds > 0:
		return a.goTo(stepDelaying), nil
	case a.kind.disruptive:
		return a.goTo(stepQuiescing), nil
	}
	return a.goTo(stepSending), nil
}

// unlessHopeless turns an error that trying again cannot cure, from before anything was sent, into a rejection.
func (a *actionRun) unlessHopeless(result outcome, err error) (outcome, error) {
	switch device.ClassOf(err) {
	case device.Unsupported:
		a.status.Via = opsv1alpha1.ViaNone
		return a.fail(opsv1alpha1.ActionRejected, reasonUnsupported, "%v", err), nil
	case device.Rejected, device.NotFound:
		return a.fail(opsv1alpha1.ActionRejected, "CannotBeSent", "%v", err), nil
	}
	return result, err
}

func (a *actionRun) quiescing(ctx context.Context) (outcome, error) {
	if stop := a.cancelled(ctx); !stop.IsZero() {
		return stop, nil
	}
	if held, err := a.quiesce(ctx); err != nil || !held.IsZero() {
		return held, err
	}
	return a.goTo(stepSending), nil
}

func (a *actionRun) sending(ctx context.Context) (outcome, error) {
	name := string(a.spec().Kind)
	held, err := a.once(ctx, name, a.kind.plan, a.lastChecks)
	if err != nil || !held.IsZero() {
		return a.unlessHopeless(held, err)
	}
	switch call := a.status.Call(name); {
	case call.Reply == opsv1alpha1.ReplyDeclined:
		return a.fail(opsv1alpha1.ActionRejected, reasonDeviceRefused, "the device did nothing: %s", call.Message), nil
	case call.Reply == opsv1alpha1.ReplyFailed && a.kind.disruptive:
		return a.quarantine(opsv1alpha1.PhaseFailed, reasonDeviceRefused, "%s", call.Message), nil
	case a.spec().Reboot != nil:
		return a.goTo(stepAwaitingReturn), nil
	}
	return a.goTo(stepConfirming), nil
}

func (a *actionRun) lastChecks(ctx context.Context) (outcome, error) {
	if !a.kind.disruptive {
		return outcome{}, nil
	}
	// A person may have begun an install during the delay, or while the apps were stopped.
	held, err := a.awaitInstall(ctx)
	if stop := a.cancelled(ctx); !stop.IsZero() {
		return stop, nil
	}
	if err != nil || !held.IsZero() {
		return held, err
	}
	return a.quiesce(ctx)
}

func (a *actionRun) confirming(ctx context.Context) (outcome, error) {
	return a.kind.confirm(ctx, a.status.Call(string(a.spec().Kind)))
}

// confirmBy settles a call by a check of whether its effect, which done describes, is on the device.
func (a *actionRun) confirmBy(ctx context.Context, call *opsv1alpha1.Call, done string, check func(context.Context, device.Operator) (bool, error)) (outcome, error) {
	var holds bool
	err := a.use(ctx, func(ctx context.Context, operator device.Operator) (err error) {
		holds, err = check(ctx, operator)
		return err
	})
	giveUp := a.quarantine
	if a.spec().CancelReboot != nil {
		giveUp = a.fail
	}
	switch {
	case err == nil && holds:
		return a.succeed(opsv1alpha1.PhaseSucceeded, "Confirmed", "%s", done), nil
	case err == nil && call.Reply == opsv1alpha1.ReplyFailed:
		return a.fail(opsv1alpha1.PhaseFailed, reasonDeviceRefused, "%s", call.Message), nil
	case a.inStep() < confirmPatience || err != nil && a.inStep() < 10*confirmPatience:
		return a.wait(stepConfirming, "waiting to see that %s", done), nil
	case err != nil:
		return giveUp(opsv1alpha1.PhaseFailed, reasonOutcomeUnknown, "outcome unknown: cannot check that %s: %v", done, err), nil
	}
	return giveUp(opsv1alpha1.PhaseFailed, reasonOutcomeUnknown, "outcome unknown: the device does not show that %s, and the call is not sent again", done), nil
}

func planned(call device.Call, err error) (device.Call, outcome, error) { return call, outcome{}, err }
