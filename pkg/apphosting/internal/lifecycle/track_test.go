package lifecycle

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/netkubelet/netkubelet/pkg/device"
)

var epoch = time.Unix(1000, 0)

func in(state device.AppState) View { return View{State: state, Configured: true} }

func TestAStepIsJudgedByWhatTheDeviceShows(t *testing.T) {
	lost, refused := device.Errorf(device.OutcomeUnknown, "lost"), device.Errorf(device.Rejected, "refused")
	failed := View{Configured: true, Failure: device.AppFailure{ID: "app", Message: "unsigned", Stamp: "now"}}
	for name, c := range map[string]struct {
		step          Step
		before, after View
		reply         error
		later         time.Duration
		want          string
	}{
		"lost reply, took effect":   {Activate, in(device.AppDeployed), in(device.AppActivated), lost, 0, "worked"},
		"lost reply, may yet":       {Start, in(device.AppActivated), in(device.AppActivated), lost, time.Second, "unsettled"},
		"lost request":              {Start, in(device.AppActivated), in(device.AppActivated), lost, settleTime, "lost"},
		"lost reply, already ended": {Start, in(device.AppActivated), in(device.AppStopped), lost, 0, "worked"},
		"started, already ended":    {Start, in(device.AppStopped), in(device.AppStopped), nil, 0, "worked"},
		"refused":                   {Stop, in(device.AppRunning), in(device.AppRunning), refused, 0, "refused"},
		"accepted, no effect":       {Uninstall, in(device.AppDeployed), in(device.AppDeployed), nil, settleTime, "nothing came of it"},
		"installing for long":       {Install, in(""), in(device.AppInstalling), nil, time.Hour, "unsettled"},
		"install failed":            {Install, in(""), failed, nil, 0, "unsigned"},
		"an older failure":          {Install, failed, failed, nil, 0, "unsettled"},
		"configuration ignored":     {Configure, View{}, View{}, nil, 0, "does not show it"},
		"files not removed":         {Forget, View{HasFiles: true}, View{HasFiles: true}, refused, 0, "refused"},
	} {
		var track Track
		track.Begin(c.step, c.before)
		track.Finish(c.reply, epoch)
		got := "unsettled"
		if track.Settle(c.after, epoch.Add(c.later)) == c.step {
			got = "worked"
		} else if track.Failure != nil {
			got = track.Failure.Err.Error()
		}
		if !strings.Contains(got, c.want) || track.Unsettled() != (c.want == "unsettled") {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestOnlyAStartThatNeverReachedTheAppMayBeSentAgain(t *testing.T) {
	for reply, unsent := range map[error]bool{
		device.Errorf(device.Unreachable, "a"): true, device.Errorf(device.Busy, "b"): true,
		device.Errorf(device.OutcomeUnknown, "c"): false, device.Errorf(device.Rejected, "d"): false, errors.New("e"): false,
	} {
		var track Track
		track.Begin(Start, in(device.AppActivated))
		track.Finish(reply, epoch)
		if track.Settle(in(device.AppActivated), epoch.Add(settleTime)); track.StartUnsent != unsent {
			t.Errorf("%v: StartUnsent is %v", reply, track.StartUnsent)
		}
	}
}

func TestRestartsBackOffAsAKubeletsDo(t *testing.T) {
	var track Track
	for _, seconds := range []time.Duration{0, 10, 20, 40, 80, 160, 300, 300} {
		track.Exited(time.Second, epoch)
		due := epoch.Add(seconds * time.Second)
		if track.Up(in(device.AppStopped), false, due.Add(-1)) != Wait || track.Up(in(device.AppStopped), false, due) != Start {
			t.Errorf("the restart is not due after %d s", seconds)
		}
	}
	if track.Down(in(device.AppStopped), epoch) != Deactivate {
		t.Error("the back-off delays a removal")
	}
	if track.Exited(stableRun, epoch); track.RestartDelay() != 0 {
		t.Error("a long run does not reset the back-off")
	}
}
