package apphosting

import (
	"context"
	"maps"
	"net/netip"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/netkubelet/netkubelet/api/v1alpha1"
	"github.com/netkubelet/netkubelet/pkg/apphosting/internal/lifecycle"
	"github.com/netkubelet/netkubelet/pkg/apphosting/internal/podspec"
	"github.com/netkubelet/netkubelet/pkg/apphosting/internal/virtualnode"
	"github.com/netkubelet/netkubelet/pkg/device"
	"github.com/netkubelet/netkubelet/pkg/worker"
)

// The reasons of a Node's Ready condition, beyond those of the CiscoDevice.
const (
	reasonReady       = "KubeletReady"
	reasonIOxDisabled = "IOxDisabled"
	reasonIOxStarting = "IOxStarting"
	reasonReadOnly    = "ReadOnly"
	reasonDeleting    = "DeviceDeleting"
)

const (
	outagePoll = 3 * time.Second
	// configAge is how long the configuration is believed while no app changes.
	configAge = 5 * time.Minute
)

// outage is why the device cannot run apps now.
type outage struct{ reason, message string }

var ioxStarting = &outage{reasonIOxStarting, "IOx does not answer yet; it takes some minutes to start, and `show iox` shows its progress"}

// observation is the latest poll.
type observation struct {
	// known is false until there is something to say, and after a single missed poll.
	known     bool
	outage    *outage
	inventory device.AppInventory
	configs   map[string]device.AppRecord
	// arp is read at most once a poll, and only if an app's address is missing.
	arp map[string]netip.Addr

	polledAt, configsAt time.Time
	missed              int
}

// expire makes the next pass read everything again.
func (o *observation) expire() { o.polledAt, o.configsAt = time.Time{}, time.Time{} }

func (l *loop) observe(ctx context.Context) {
	// A burst of Pod events shares one poll.
	if age := time.Since(l.polledAt); age >= quickPoll/2 {
		l.poll(ctx)
	}
	switch {
	case !l.known:
		l.passWithin(quickPoll)
	case l.outage != nil && l.outage.reason != reasonIOxDisabled:
		l.passWithin(outagePoll)
	}
}

func (l *loop) poll(ctx context.Context) {
	err := l.served.Health().Err
	certain := err != nil
	var found *outage
	if err == nil {
		err = l.sessions.Use(ctx, l.served, func(ctx context.Context, apps device.AppHost) (err error) {
			found, err = l.read(ctx, apps)
			return err
		})
	}
	l.polledAt, l.arp, l.known = time.Now(), nil, true
	if err == nil {
		l.missed, l.outage = 0, found
		return
	}
	l.missed++
	l.configsAt = time.Time{}
	if device.ClassOf(err) == device.Busy || !certain && l.missed == 1 {
		l.known = false
		return
	}
	// An outage's wording varies from poll to poll; keeping the first avoids a write each time.
	if reason := (worker.Health{Err: err}).Reason(); l.outage == nil || l.outage.reason != reason {
		l.outage = &outage{reason, err.Error()}
	}
}

// read returns what keeps IOx from running apps. The apps last seen are kept while it cannot list them.
func (l *loop) read(ctx context.Context, apps device.AppHost) (*outage, error) {
	inventory, err := apps.Apps(ctx)
	if err != nil {
		return nil, err
	}
	var found *outage
	switch {
	case !inventory.Enabled:
		found = &outage{reasonIOxDisabled, "IOx is off; configure `iox` on the device, or on NX-OS `feature app-hosting`"}
	case inventory.Quota.MemoryMB == 0:
		found = ioxStarting
	case len(inventory.Apps) == 0 && l.expectsApps():
		if l.inFlight != nil || l.write(ctx, "a check of IOx", apps.ProbeApps) != nil {
			found = ioxStarting
		} else if inventory, err = apps.Apps(ctx); err != nil {
			return nil, err
		}
	}
	if found != nil {
		inventory = l.inventory
	}
	sameState := func(a, b device.App) bool { return a.State == b.State }
	if time.Since(l.configsAt) > configAge || found == nil && l.outage != nil || !maps.EqualFunc(inventory.Apps, l.inventory.Apps, sameState) {
		configs, err := apps.AppConfigs(ctx)
		if err != nil {
			return nil, err
		}
		l.configs, l.configsAt = configs, time.Now()
	}
	if l.inventory = inventory; found == nil {
		l.kubelet.Observe(inventory, time.Now())
	}
	return found, nil
}

// expectsApps reports whether an empty list would mean that apps of ours have vanished.
// After a reload it more likely means that IOx has not started yet.
func (l *loop) expectsApps() bool {
	if !l.worker.ReadWrite() {
		return false
	}
	if l.inventory.Apps == nil {
		return slices.ContainsFunc(l.routedPods(), func(pod *corev1.Pod) bool { return pod.Status.Phase == corev1.PodRunning })
	}
	for id, app := range l.inventory.Apps {
		if l.owns(id) && app.State != device.AppInstalling && !l.track(id).Removing() {
			return true
		}
	}
	return false
}

func (l *loop) view(id string) lifecycle.View {
	_, configured := l.configs[id]
	view := lifecycle.View{State: l.inventory.Apps[id].State, Configured: configured, HasFiles: l.files[id] != appFiles{}}
	if l.inventory.Failure.ID == id {
		view.Failure = l.inventory.Failure
	}
	return view
}

// knownApps lists, in order, everybody's apps that are installed or configured, or have left files.
func (l *loop) knownApps() []string {
	ids := slices.Concat(slices.Collect(maps.Keys(l.inventory.Apps)), slices.Collect(maps.Keys(l.configs)), slices.Collect(maps.Keys(l.files)))
	slices.Sort(ids)
	return slices.Compact(ids)
}

// ownApps lists this installation's apps that are known or on their way.
func (l *loop) ownApps() []string {
	ids := l.knownApps()
	for id, track := range l.tracks {
		if track.Unsettled() {
			ids = append(ids, id)
		}
	}
	slices.Sort(ids)
	return slices.DeleteFunc(slices.Compact(ids), func(id string) bool { return !l.owns(id) })
}

func (l *loop) owns(id string) bool {
	_, _, ours := l.claimOf(id)
	return ours && l.strays[id] != anotherNodes
}

// capacity is the device's quota less what others' apps reserve. The scheduler subtracts our Pods itself.
func (l *loop) capacity() device.AppResources {
	left := l.inventory.Quota
	for id, app := range l.inventory.Apps {
		// Resources are taken at activation.
		if !l.owns(id) && app.State != device.AppDeployed && app.State != device.AppInstalling {
			left = left.Minus(app.Reserved)
		}
	}
	return left
}

func (l *loop) publishNode() {
	spec := &l.served.Object().Spec
	report := virtualnode.Report{Address: spec.Address, Endpoint: l.endpoint, NXOS: spec.Driver == v1alpha1.DriverNXOS, Facts: l.served.Health().Facts, MaxPods: spec.MaxPods}
	if l.outage == nil {
		report.Capacity = podspec.Quantities(l.capacity())
	}
	switch {
	case !l.worker.ReadWrite():
		report.Reason, report.MaxPods = reasonReadOnly, 0
		report.Message = "app hosting is read-only; set topology.workerAccounts.appHosting.accessMode to " + string(v1alpha1.AccessReadWrite) + " to run Pods"
	case l.deleting():
		report.Reason, report.Message, report.MaxPods = reasonDeleting, "the CiscoDevice is being deleted", 0
	case l.outage != nil:
		report.Reason, report.Message = l.outage.reason, l.outage.message
	default:
		report.Ready, report.Reason, report.Message = true, reasonReady, "IOx is running and takes apps"
	}
	l.node.Publish(report)
}
