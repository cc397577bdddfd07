package apphosting

import (
	"context"
	"fmt"
	"maps"
	"net/netip"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/netkubelet/netkubelet/pkg/apphosting/internal/podspec"
	"github.com/netkubelet/netkubelet/pkg/apphosting/internal/podstatus"
	"github.com/netkubelet/netkubelet/pkg/device"
)

// addressPatience is how long a running app is not Ready for want of an address. It may never get one that we can see.
const addressPatience = 30 * time.Second

// address sets the Pod's IP from its first container, and reports whether the wait for one is over.
func (l *loop) address(ctx context.Context, plan *podPlan, pod *corev1.Pod, index int, id string, previous corev1.ContainerStatus) bool {
	if index > 0 {
		return true
	}
	fresh := previous.State.Running == nil || time.Since(previous.State.Running.StartedAt.Time) < addressPatience
	plan.summary.PodIP = l.addressOf(ctx, id, !previous.Ready || pod.Status.PodIP == "")
	app := l.inventory.Apps[id]
	if app.State != device.AppRunning || app.MAC == "" || plan.summary.PodIP.IsValid() || previous.Ready || !fresh {
		return true
	}
	l.passWithin(quickPoll)
	return false
}

// addressOf finds an app's address: in the operational data, in its configuration, or else by ARP.
func (l *loop) addressOf(ctx context.Context, id string, mayAsk bool) netip.Addr {
	app := l.inventory.Apps[id]
	if app.Address.IsValid() {
		return app.Address
	}
	if static := l.configs[id].Address; static.IsValid() || app.MAC == "" || app.State != device.AppRunning {
		return static
	}
	if l.arp == nil && mayAsk {
		l.arp = map[string]netip.Addr{}
		err := l.sessions.Use(ctx, l.served, func(ctx context.Context, apps device.AppHost) error {
			table, err := apps.ARPTable(ctx)
			maps.Copy(l.arp, table)
			return err
		})
		if err != nil {
			l.log.Warn("Cannot read the ARP table", "error", err)
		}
	}
	return l.arp[app.MAC]
}

// takenAddresses lists the addresses that a new app of the Pod must not get.
func (l *loop) takenAddresses(id string, pod *corev1.Pod) map[netip.Addr]bool {
	taken := map[netip.Addr]bool{}
	for other, app := range l.inventory.Apps {
		taken[app.Address] = taken[app.Address] || other != id
	}
	for other, record := range l.configs {
		taken[record.Address] = taken[record.Address] || other != id
	}
	// A Pod keeps its address while its app is replaced, or lost in a reload.
	_, index, _ := l.claimOf(id)
	for _, other := range l.routedPods() {
		if address, err := netip.ParseAddr(other.Status.PodIP); err == nil && !podstatus.Finished(other) && (other.UID != pod.UID || index > 0) {
			taken[address] = true
		}
	}
	if management, err := netip.ParseAddr(l.served.Object().Spec.Address); err == nil {
		taken[management] = true
	}
	return taken
}

// assignAddress completes the network of an app that is about to be configured.
func (l *loop) assignAddress(network device.AppNetwork, pod *corev1.Pod, index int, id string) (device.AppNetwork, *podspec.Problem) {
	preferred, _ := netip.ParseAddr(pod.Status.PodIP)
	fixed, taken := podspec.FixedAddress(pod), l.takenAddresses(id, pod)
	if index == 0 && fixed.IsValid() {
		if preferred = fixed; taken[fixed] {
			return network, &podspec.Problem{Reason: "NoAddress", Message: fmt.Sprintf("%s is in use on the device; the Pod starts when it is free", fixed)}
		}
	}
	taken[fixed] = index > 0
	network, err := podspec.Assign(network, preferred, taken)
	if err != nil {
		return network, &podspec.Problem{Reason: "NoAddress", Message: err.Error()}
	}
	return network, nil
}
