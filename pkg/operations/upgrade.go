package operations

import (
	"cmp"
	"context"
	"slices"
	"time"

	opsv1alpha1 "github.com/netkubelet/netkubelet/api/ops/v1alpha1"
	"github.com/netkubelet/netkubelet/pkg/device"
	"github.com/netkubelet/netkubelet/pkg/internal/units"
	"github.com/netkubelet/netkubelet/pkg/internal/version"
	"github.com/netkubelet/netkubelet/pkg/internal/window"
)

const (
	stepPreflight         = "Preflight"
	stepTransferring      = "Transferring"
	stepStaging           = "Staging"
	stepInterrupted       = "Interrupted"
	stepValidating        = "Validating"
	stepAwaitingWindow    = "AwaitingWindow"
	stepActivating        = "Activating"
	stepVerifying         = "Verifying"
	stepRollingBack       = "RollingBack"
	stepAwaitingRollback  = "AwaitingRollback"
	stepVerifyingRollback = "VerifyingRollback"
)

// upgradeRun is a run of an IOSXESoftwareUpgrade.
type upgradeRun struct {
	*run
	spec   *opsv1alpha1.UpgradeSpec
	state  *opsv1alpha1.UpgradeStatus
	target string
}

func upgradeMachine(r *run, upgrade *opsv1alpha1.IOSXESoftwareUpgrade) machine {
	u := &upgradeRun{run: r, spec: &upgrade.Spec, state: &upgrade.Status, target: string(upgrade.Spec.TargetVersion)}
	return machine{notAfter: u.spec.NotAfter, expired: opsv1alpha1.PhaseCancelled, refused: opsv1alpha1.UpgradePreflightFailed, steps: map[string]step{
		stepQueued:            {opsv1alpha1.PhasePending, "waiting for its turn", u.queued},
		stepPreflight:         {opsv1alpha1.UpgradeResolving, "inspecting the device", u.preflight},
		stepTransferring:      {opsv1alpha1.UpgradeTransferring, "streaming the image to the device", u.transferring},
		stepStaging:           {opsv1alpha1.UpgradeStaging, "checking the digest of the file on the device", u.staging},
		stepInterrupted:       {opsv1alpha1.UpgradeTransferInterrupted, "the transfer was interrupted", u.interrupted},
		stepValidating:        {opsv1alpha1.UpgradeValidating, "waiting for the device to install the image", u.validating},
		stepAwaitingWindow:    {opsv1alpha1.UpgradeAwaitingWindow, "the image is installed", u.awaitingWindow},
		stepQuiescing:         {opsv1alpha1.UpgradeActivating, "putting the device in maintenance", u.quiescing},
		stepActivating:        {opsv1alpha1.UpgradeActivating, "activating the image", u.activating},
		stepAwaitingReturn:    {opsv1alpha1.UpgradeAwaitingReachability, "waiting for the device to return", u.awaiting(opsv1alpha1.CallActivate, stepVerifying)},
		stepVerifying:         {opsv1alpha1.UpgradeVerifying, "checking the version of every member", u.verifying},
		stepRollingBack:       {opsv1alpha1.UpgradeRollingBack, "activating the previous version", u.rollingBack},
		stepAwaitingRollback:  {opsv1alpha1.UpgradeRollingBack, "waiting for the device to return", u.awaiting(opsv1alpha1.CallRollBack, stepVerifyingRollback)},
		stepVerifyingRollback: {opsv1alpha1.UpgradeRollingBack, "checking the version of every member", u.verifyingRollback},
	}}
}

func (u *upgradeRun) reloads() bool { return u.spec.Strategy != opsv1alpha1.StrategyPrepareOnly }

func (u *upgradeRun) queued(ctx context.Context) (outcome, error) {
	if held, err := u.takeFence(ctx); err != nil || !held.IsZero() {
		return held, err
	}
	return u.goTo(stepPreflight), nil
}

func (u *upgradeRun) refuse(reason, format string, args ...any) (outcome, error) {
	return u.fail(opsv1alpha1.UpgradePreflightFailed, reason, format, args...), nil
}

// preflight runs each time the fence is taken, and again after an install that got in before the activation.
func (u *upgradeRun) preflight(ctx context.Context) (outcome, error) {
	interrupted := u.status.Fence == opsv1alpha1.FenceDisrupting
	if !interrupted {
		// Anything may have happened while the fence was not held.
		u.state.Members, u.state.NetworkBefore = nil, nil
	}
	overdue := u.inStep() > units.Seconds(u.spec.InstallTimeoutSeconds)
	software, err := read(ctx, u.run, device.Operator.Software)
	switch class := device.ClassOf(err); {
	case class == device.Unsupported || class == device.NotFound:
		u.status.Via = opsv1alpha1.ViaNone
		return u.refuse(reasonUnsupported, "the device does not report its installed software: %v", err)
	case err != nil && interrupted && overdue:
		return u.refuse(reasonDeviceBusy, "the device has not returned within installTimeoutSeconds of another install: %v", err)
	case err != nil:
		return outcome{}, err
	case !software.InstallMode:
		return u.refuse("BundleMode", "the device boots in bundle mode; convert it to install mode first")
	case software.Busy && overdue:
		return u.refuse(reasonDeviceBusy, "another install has been under way on the device for longer than installTimeoutSeconds")
	case software.Busy:
		return u.waitForInstall(), nil
	}
	u.note(software)
	if missing := u.missingMember(); interrupted && missing != "" {
		if overdue {
			return u.refuse(reasonDeviceBusy, "%s has not returned within installTimeoutSeconds of another install; see `show switch`", missing)
		}
		return u.wait(reasonDeviceBusy, "waiting for %s to return after another install", missing), nil
	}
	running := software.Members[0].Running
	uncommitted := slices.IndexFunc(software.Members, func(member device.SoftwareMember) bool { return !member.Committed })
	later := slices.IndexFunc(software.Members, func(member device.SoftwareMember) bool { return version.Compare(member.Running, u.target) > 0 })
	switch {
	case uncommitted >= 0:
		return u.refuse("Uncommitted", "%s runs an activation that is not committed; commit or abort it on the device first", software.Members[uncommitted].Name)
	case allRun(software, u.target):
		return u.succeed(opsv1alpha1.PhaseSucceeded, opsv1alpha1.ReasonAlreadyAtTarget, "the device already runs %s, so it was left alone", running), nil
	case later >= 0 && !u.spec.AllowDowngrade:
		return u.refuse(opsv1alpha1.ReasonDowngradeNotAllowed, "the device runs %s, which is later than %s; to go back, set allowDowngrade: true", software.Members[later].Running, u.target)
	}
	u.state.PreviousVersion = running
	if held, err := u.checkActivation(ctx); err != nil || !held.IsZero() {
		return held, err
	}

	switch source := u.spec.ImageSource; {
	case source.Preinstalled == nil && u.state.InstalledVersion == "" && source.DeviceFile != nil:
		return u.goTo(stepStaging), nil
	case source.Preinstalled == nil && u.state.InstalledVersion == "":
		return u.goTo(stepTransferring), nil
	case !u.findInstalled(software):
		return u.refuse("NotInstalled", "%s is not installed on every member, which `show install summary` shows; give a url or deviceFile", u.target)
	}
	return u.installed(), nil
}

// checkActivation fails before the transfer if the activation could not follow it.
func (u *upgradeRun) checkActivation(ctx context.Context) (blocked outcome, err error) {
	if !u.reloads() {
		return outcome{}, nil
	}
	opens, err := u.windowOpens()
	if err != nil {
		return u.refuse("NoWindow", "%v", err)
	}
	if opens.After(time.Now()) {
		return outcome{}, nil
	}
	err = u.use(ctx, func(ctx context.Context, operator device.Operator) error {
		blocked, err = u.settleConfig(ctx, operator, u.configChoice(opsv1alpha1.UpgradePreflightFailed), false)
		return err
	})
	return blocked, err
}

func (u *upgradeRun) configChoice(blockedPhase string) configChoice {
	return configChoice{save: u.spec.SaveConfig, force: u.spec.Force, blockedPhase: blockedPhase}
}

func (u *upgradeRun) windowOpens() (time.Time, error) {
	return window.Next(u.spec.MaintenanceWindow, time.Now(), units.Seconds(u.spec.RebootTimeoutSeconds))
}

func (u *upgradeRun) windowIsOpen() bool {
	opens, err := u.windowOpens()
	return err == nil && !opens.After(time.Now())
}

// installed is the way on once every member holds the image.
func (u *upgradeRun) installed() outcome {
	switch {
	case !u.reloads():
		return u.succeed(opsv1alpha1.UpgradePrepared, "Prepared", "%s is installed and not active; activate it with imageSource.preinstalled", u.state.InstalledVersion)
	case u.windowIsOpen():
		return u.goTo(stepQuiescing)
	}
	return u.goTo(stepAwaitingWindow)
}

// awaitingWindow leaves the fence to others, since the window may be days away.
func (u *upgradeRun) awaitingWindow(ctx context.Context) (outcome, error) {
	if err := u.giveUpFence(ctx); err != nil {
		return outcome{}, err
	}
	opens, err := u.windowOpens()
	switch {
	case err != nil:
		return u.fail(opsv1alpha1.PhaseFailed, "WindowMissed", "%v; the image stays installed, for a new request with imageSource.preinstalled", err), nil
	case opens.After(time.Now()):
		return u.sleep(opens, stepAwaitingWindow, "%s is installed; its activation waits for the window at %s", u.state.InstalledVersion, timeText(opens)), nil
	}
	return u.goTo(stepQueued), nil
}

// note shows what each member runs. One that was there before and is not now stays listed, without a version.
func (u *upgradeRun) note(software device.Software) {
	for i := range u.state.Members {
		u.state.Members[i].Version = ""
	}
	for _, member := range software.Members {
		seen := opsv1alpha1.Member{Name: member.Name, Version: member.Running}
		if i := slices.IndexFunc(u.state.Members, func(known opsv1alpha1.Member) bool { return known.Name == member.Name }); i >= 0 {
			u.state.Members[i] = seen
		} else {
			u.state.Members = append(u.state.Members, seen)
		}
	}
	if len(software.Members) > 0 {
		u.state.RunningVersion = software.Members[0].Running
	}
}

// missingMember names a member that note has seen and now lacks, if there is one.
func (u *upgradeRun) missingMember() string {
	for _, member := range u.state.Members {
		if member.Version == "" {
			return member.Name
		}
	}
	return ""
}

func allRun(software device.Software, wanted string) bool {
	return !slices.ContainsFunc(software.Members, func(member device.SoftwareMember) bool { return !version.Matches(member.Running, wanted) })
}

// findInstalled sets InstalledVersion to the latest match for the target that every member holds.
func (u *upgradeRun) findInstalled(software device.Software) bool {
	if len(software.Members) == 0 {
		return false
	}
	wanted := cmp.Or(u.state.InstalledVersion, u.target)
	candidates := slices.DeleteFunc(slices.Clone(software.Members[0].Installed), func(name string) bool {
		lacks := func(member device.SoftwareMember) bool { return !slices.Contains(member.Installed, name) }
		return !version.Matches(name, u.target) || version.Compare(name, wanted) != 0 || slices.ContainsFunc(software.Members, lacks)
	})
	if len(candidates) > 0 {
		u.state.InstalledVersion = cmp.Or(u.state.InstalledVersion, slices.MaxFunc(candidates, version.Compare))
	}
	return len(candidates) > 0
}
