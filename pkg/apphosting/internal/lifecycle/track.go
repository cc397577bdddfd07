// Package lifecycle decides the next step for one app, and judges each step by what the device shows
// afterwards. It does no I/O. A Track holds nothing that a restarted worker cannot do without.
package lifecycle

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/netkubelet/netkubelet/pkg/device"
)

// Step is one change to an app. The verbs are spelt as device.AppVerb spells them.
type Step string

// The steps.
const (
	Wait      Step = ""
	Configure Step = "configure"
	Download  Step = "download"
	Install   Step = "install"
	Activate       = Step(device.AppActivate)
	Start          = Step(device.AppStart)
	// Tidy removes the downloaded package of an app that runs.
	Tidy       Step = "tidy"
	Stop            = Step(device.AppStop)
	Deactivate      = Step(device.AppDeactivate)
	Uninstall       = Step(device.AppUninstall)
	// Forget removes what an uninstall leaves: the configuration and the downloaded package.
	Forget Step = "forget"
)

const (
	// settleTime is how long a step whose effect is not visible may still be under way. A start takes about 13 s.
	settleTime = 30 * time.Second
	// These space out steps that never reached the app.
	firstBusyRetry = time.Second
	maxBusyRetry   = 10 * time.Second
	firstRetry     = 5 * time.Second
	maxRemoveRetry = 30 * time.Second
	firstRestart   = 10 * time.Second
	maxBackOff     = 5 * time.Minute
	// stableRun is how long an app must run for its crashes to be forgiven.
	stableRun = 10 * time.Minute
)

// View is what one poll shows of an app.
type View struct {
	State      device.AppState
	Configured bool
	// HasFiles says that files of the app have yet to be removed.
	HasFiles bool
	// Failure is the device's latest failure notification, if it is about this app.
	Failure device.AppFailure
}

// Remains reports whether there is anything that an uninstall would leave.
func (v View) Remains() bool { return v.Configured || v.HasFiles }

// Failure is a step that did not work, or could not be tried.
type Failure struct {
	Step Step
	Err  error
	// Count is how many steps have failed in a row. It is zero if the step never reached the app.
	Count int
}

type attempt struct {
	step       Step
	before     View
	finished   time.Time
	err        error
	installing bool
}

// Track follows one app.
type Track struct {
	// Failure is the latest, until the app gets further.
	Failure *Failure
	// Ran says that a start took effect. The caller clears it once the Pod's status shows that.
	Ran bool
	// StartUnsent says that the start which the Pod's status announces is known not to have been carried out.
	StartUnsent bool
	// PackageSuspect says that a transfer or an install has failed, so that a file on the device is not to be believed.
	PackageSuspect bool

	attempt                      *attempt
	failures, deferrals, crashes int
	retryAt                      time.Time
	removing                     bool
	downloaded, tidied           bool
}

// Unsettled reports whether a step is in flight, or its effect is still awaited.
func (t *Track) Unsettled() bool { return t.attempt != nil }

// Removing reports whether the app was last asked to go down.
func (t *Track) Removing() bool { return t.removing }

// Begin notes that a step is being sent.
func (t *Track) Begin(step Step, view View) { t.attempt = &attempt{step: step, before: view} }

// Finish notes how the call ended. Settle judges it by a later poll.
func (t *Track) Finish(err error, now time.Time) { t.attempt.err, t.attempt.finished = err, now }

// InheritStart takes over a start that an earlier worker announced and may have sent.
func (t *Track) InheritStart(view View, now time.Time) {
	t.Begin(Start, view)
	t.Finish(device.Errorf(device.OutcomeUnknown, "outcome unknown: the worker restarted while it was starting the app"), now)
}

// Settle judges the finished step by a poll that began after it, and returns the step if it worked.
func (t *Track) Settle(view View, now time.Time) Step {
	if view.State == device.AppRunning && !t.removing {
		t.Failure, t.failures = nil, 0
	}
	a := t.attempt
	if a == nil || a.finished.IsZero() {
		return Wait
	}
	settled, err := a.judge(view, now)
	if !settled {
		return Wait
	}
	t.attempt = nil
	if a.step == Start {
		t.Ran, t.StartUnsent = err == nil, neverReached(err)
	}
	switch {
	case err == nil:
		t.succeed(a.step)
		return a.step
	case neverReached(err):
		t.deferrals++
		t.Failure, t.retryAt = &Failure{Step: a.step, Err: err}, now.Add(min(backOff(firstBusyRetry, t.deferrals), maxBusyRetry))
	default:
		t.failures++
		t.Failure, t.retryAt = &Failure{a.step, err, t.failures}, now.Add(backOff(firstRetry, t.failures))
		if t.removing {
			t.retryAt = now.Add(min(backOff(firstRetry, t.failures), maxRemoveRetry))
		}
		// The package itself may be at fault, so fetch it again.
		t.downloaded = t.downloaded && a.step != Install
		t.PackageSuspect = t.PackageSuspect || a.step == Install || a.step == Download
		// A file that cannot be deleted is not worth trying for ever while the app runs.
		t.tidied = t.tidied || a.step == Tidy
	}
	return Wait
}

func (t *Track) succeed(step Step) {
	t.deferrals = 0
	if t.Failure != nil && (t.Failure.Step == step || t.Failure.Count == 0) {
		t.Failure = nil
	}
	switch step {
	case Download:
		t.downloaded, t.tidied, t.PackageSuspect = true, false, false
	case Tidy, Forget:
		t.downloaded, t.tidied = false, true
	}
}

// judge returns a nil error for a step that took effect, whatever its reply was.
func (a *attempt) judge(view View, now time.Time) (settled bool, err error) {
	unknown := device.ClassOf(a.err) == device.OutcomeUnknown
	overdue := now.Sub(a.finished) >= settleTime
	moved := view.State != a.before.State
	switch a.step {
	case Download, Tidy:
		return true, a.err
	case Configure, Forget:
		if a.step == Configure && view.Configured || a.step == Forget && !view.Remains() {
			return true, nil
		}
		return true, cmp.Or(a.err, errors.New("the device accepted the change, but its configuration does not show it"))
	case Install:
		a.installing = a.installing || view.State == device.AppInstalling
		reported := view.Failure.ID != "" && (view.Failure != a.before.Failure || a.installing || overdue)
		switch {
		case moved:
			return view.State != device.AppInstalling, nil
		case reported && (a.err == nil || unknown):
			return true, fmt.Errorf("the install failed: %s", view.Failure.Message)
		case a.installing:
			return true, errors.New("the install failed, and the device gave no reason; see its log")
		}
	case Start:
		// A confirmed start counts even if the app has already stopped again.
		if a.err == nil || moved && (unknown || view.State == device.AppRunning || view.State == device.AppStopped) {
			return true, nil
		}
	default:
		if moved {
			return true, nil
		}
	}
	if a.err != nil && !unknown {
		return true, a.err
	}
	return overdue, cmp.Or(a.err, fmt.Errorf("the device accepted the %s, but nothing came of it", a.step))
}

func neverReached(err error) bool {
	switch device.ClassOf(err) {
	case device.Busy, device.Unreachable, device.Unauthorized, device.Untrusted, device.Misconfigured, device.WrongDevice:
		return true
	}
	return false
}

// Up returns the next step towards a running app.
func (t *Track) Up(view View, fetched bool, now time.Time) Step {
	t.turn(false)
	if t.Unsettled() || now.Before(t.retryAt) {
		return Wait
	}
	switch view.State {
	case device.AppAbsent, device.AppDeployed:
		switch {
		case !view.Configured:
			return Configure
		case view.State == device.AppDeployed:
			return Activate
		case fetched && !t.downloaded:
			return Download
		}
		return Install
	case device.AppActivated, device.AppStopped:
		// A reload can lose the configuration, and the device reads it only on activation.
		if !view.Configured {
			return Deactivate
		}
		return Start
	case device.AppRunning:
		if fetched && !t.tidied {
			return Tidy
		}
	}
	return Wait
}

// Kill returns the step that stops an app whose probe has failed, if that is due.
func (t *Track) Kill(now time.Time) Step {
	if t.Unsettled() || now.Before(t.retryAt) {
		return Wait
	}
	return Stop
}

// Down returns the next step towards leaving nothing of the app.
func (t *Track) Down(view View, now time.Time) Step {
	t.turn(true)
	if t.Unsettled() || now.Before(t.retryAt) {
		return Wait
	}
	switch view.State {
	case device.AppRunning:
		return Stop
	case device.AppDeployed:
		return Uninstall
	case device.AppInstalling:
		return Wait
	case device.AppAbsent:
		if view.Remains() {
			return Forget
		}
		return Wait
	}
	return Deactivate
}

// turn keeps the back-off of one direction from delaying the other.
func (t *Track) turn(removing bool) {
	if t.removing != removing {
		t.removing, t.Failure, t.failures, t.retryAt = removing, nil, 0, time.Time{}
	}
}

// Exited notes that the app stopped after running for so long. As with a kubelet, the first restart is immediate.
func (t *Track) Exited(ranFor time.Duration, now time.Time) {
	if ranFor >= stableRun {
		t.crashes = 0
	}
	t.crashes++
	t.retryAt = now.Add(t.RestartDelay())
}

// RestartDelay is the back-off that the latest exit earned.
func (t *Track) RestartDelay() time.Duration {
	if t.crashes < 2 {
		return 0
	}
	return backOff(firstRestart, t.crashes-1)
}

// RetryNow ends the back-off of a failed step, because its cause may have been corrected.
func (t *Track) RetryNow() {
	if t.Failure != nil {
		t.retryAt = time.Time{}
	}
}

// RetryIn is how long the next step is held back, or zero.
func (t *Track) RetryIn(now time.Time) time.Duration { return max(t.retryAt.Sub(now), 0) }

func backOff(first time.Duration, count int) time.Duration {
	return min(first<<min(count-1, 10), maxBackOff)
}
