package operations

import (
	"context"
	"errors"
	"time"

	opsv1alpha1 "github.com/netkubelet/netkubelet/api/ops/v1alpha1"
	"github.com/netkubelet/netkubelet/pkg/device"
	"github.com/netkubelet/netkubelet/pkg/worker"
)

// awaitInstall gives the zero outcome if the device is installing no software.
func (r *run) awaitInstall(ctx context.Context) (outcome, error) {
	// A device in bundle mode, or without the model, installs nothing. A reply that cannot be read may hide an install.
	software, err := read(ctx, r, device.Operator.Software)
	if err != nil && device.ClassOf(err) != device.NotFound && !errors.Is(err, device.ErrNoSoftware) {
		return outcome{}, err
	}
	if software.Busy {
		return r.waitForInstall(), nil
	}
	return outcome{}, nil
}

func (r *run) waitForInstall() outcome {
	return r.wait(reasonDeviceBusy, "waiting for the install that is under way on the device")
}

// settleConfig deals with a running configuration that a reload would lose. With save false it only looks.
func (r *run) settleConfig(ctx context.Context, operator device.Operator, choice configChoice, save bool) (outcome, error) {
	state, err := operator.System(ctx)
	switch {
	case err != nil || !state.UnsavedConfig:
		return outcome{}, err
	case choice.save && save:
		if err := r.fence.Confirm(ctx, r.holder); err != nil {
			return outcome{}, err
		}
		return outcome{}, operator.SaveConfig(ctx)
	case choice.save || choice.force:
		return outcome{}, nil
	}
	return r.fail(choice.blockedPhase, opsv1alpha1.ReasonUnsavedConfig,
		"the running configuration, which includes the apps of any Pods, is unsaved and would be lost; create a new request with saveConfig: true, or force: true to discard it"), nil
}

// configChoice is what a request says about unsaved configuration.
type configChoice struct {
	save, force  bool
	blockedPhase string
}

// vigil is since when a device has been awaited without a break in the worker's hold on it.
type vigil struct {
	served *worker.Device
	since  time.Time
}

func (r *run) watchedFor() time.Duration {
	if known, ok := r.vigils.Load(r.holder.UID); ok && known.(vigil).served == r.served {
		return time.Since(known.(vigil).since)
	}
	r.vigils.Store(r.holder.UID, vigil{r.served, time.Now()})
	return 0
}

// awaitBoot returns the zero outcome once the device has booted since the call.
func (r *run) awaitBoot(ctx context.Context, call *opsv1alpha1.Call, limit time.Duration, timeoutPhase string) outcome {
	now, err := read(ctx, r, device.Operator.System)
	if health := r.served.Health().Err; device.ClassOf(health) == device.WrongDevice {
		err = health
	}
	// A boot time is derived from the uptime and can wobble, so it must also be no earlier than the call.
	if err == nil && now.BootTime.Truncate(time.Second).After(call.BootTime.Time) && !now.BootTime.Before(call.DeviceTime.Add(-time.Second)) {
		return outcome{}
	}
	// A worker that was itself away when the time ran out must not judge by one failed read.
	tooSoon := r.watchedFor() < min(limit, confirmPatience) && err != nil
	switch {
	case time.Since(call.Time.Time) <= limit || tooSoon || device.ClassOf(err) == device.Busy || r.served.Context().Err() != nil:
		return r.wait(r.status.Step, "waiting until %s for the device to return with a later boot time", timeText(call.Time.Add(limit)))
	case err != nil:
		return r.quarantine(timeoutPhase, "RebootTimeout", "the device did not return within %s: %v", limit, err)
	}
	return r.quarantine(timeoutPhase, reasonOutcomeUnknown, "outcome unknown: the device has not restarted within %s of the call, which is not sent again", limit)
}
