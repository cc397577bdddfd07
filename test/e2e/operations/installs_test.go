package operations

import (
	"crypto/tls"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	opsv1alpha1 "github.com/netkubelet/netkubelet/api/ops/v1alpha1"
	"github.com/netkubelet/netkubelet/api/v1alpha1"
	"github.com/netkubelet/netkubelet/test/internal/labtest"
	"github.com/netkubelet/netkubelet/test/sim"
)

func TestAnInstallThatBeginsAtTheLastMomentIsWaitedOut(t *testing.T) {
	e := newEnv(t)
	endless := sim.Timings{ImageActivate: time.Hour}
	rebooted, upgraded := e.add(sim.Options{Timings: endless}), e.add(sim.Options{Timings: endless, Platform: sim.C9300Stack})
	e.ends(e.upgrade("prepare", upgraded, putImage(upgraded), "strategy: PrepareOnly"), "Prepared Prepared Released")
	e.AwaitReady(rebooted.Object)

	// Without the app worker's acknowledgement both stop after their inspection.
	thaw := e.Freeze(e.WorkerPod(upgraded, v1alpha1.PlaneAppHosting))
	action, upgrade := e.act("reboot", rebooted, "kind: Reboot, reboot: {}"), e.upgrade("activate", upgraded, "imageSource: {preinstalled: {}}")
	e.AwaitNotReady(action, "WaitingForApps")
	e.AwaitNotReady(upgrade, "WaitingForApps")
	e.activateByHand(rebooted)
	e.activateByHand(upgraded)
	thaw()

	for _, operation := range []opsv1alpha1.Fenced{action, upgrade} {
		e.Await(operation, "the wait, or a call", func() bool {
			reason, _ := ready(operation)
			return reason == "DeviceBusy" || len(operation.FencedStatus().Calls) > 0
		})
		if calls := operation.FencedStatus().Calls; len(calls) > 0 {
			t.Errorf("%s went ahead during the install: %+v", operation.GetName(), calls)
		}
	}
	e.received(rebooted, reloadRPC, 0)
	e.received(upgraded, activateRPC, 0)
	if upgrade.Status.Step != "Preflight" {
		t.Fatalf("the upgrade is at the step %s, so it will not inspect what the install leaves", upgrade.Status.Step)
	}

	// The stack comes back without its last member and one uplink.
	baseline, serials := upgrade.Status.NetworkBefore.DeepCopy(), upgraded.Serials()
	upgraded.SetSerials(serials[0], serials[1])
	upgraded.Inject(sim.Fault{Kind: sim.LostNeighbor})
	rebooted.PowerCycle()
	upgraded.PowerCycle()
	e.ends(action, "Succeeded Rebooted Released")
	e.received(rebooted, reloadRPC, 1)
	e.Await(upgrade, "the wait for the member, or a call", func() bool {
		_, message := ready(upgrade)
		return strings.Contains(message, "to return after another install") || len(upgrade.Status.Calls) > 0
	})
	e.received(upgraded, activateRPC, 0)
	upgraded.SetSerials(serials[0], serials[1:]...)
	e.Eventually("the activation", func() bool { return len(upgraded.Requests(activateRPC)) == 1 })
	if e.Get(upgrade); len(upgrade.Status.NetworkBefore.Lacks(baseline)) > 0 {
		t.Errorf("a health gate would no longer ask for %v", upgrade.Status.NetworkBefore.Lacks(baseline))
	}
}

func TestAnUpgradeGivesUpOnADeviceThatAnotherInstallTakesAway(t *testing.T) {
	e := newEnv(t)
	d := e.add(sim.Options{Timings: sim.Timings{ImageActivate: time.Hour}})
	e.ends(e.upgrade("prepare", d, putImage(d), "strategy: PrepareOnly"), "Prepared Prepared Released")

	thaw := e.Freeze(e.WorkerPod(d, v1alpha1.PlaneAppHosting))
	upgrade := e.upgrade("activate", d, "imageSource: {preinstalled: {}}", "installTimeoutSeconds: 60")
	e.AwaitNotReady(upgrade, "WaitingForApps")
	e.activateByHand(d)
	thaw()
	e.AwaitNotReady(upgrade, "DeviceBusy")

	d.Inject(sim.Fault{Kind: sim.Offline})
	e.ends(upgrade, "PreflightFailed DeviceBusy Released")
	if _, message := ready(upgrade); !strings.Contains(message, "has not returned") {
		t.Errorf("the message %q does not say that the device is away", message)
	}
	e.received(d, activateRPC, 0)
}

// activateByHand begins an activation as a person would, past the fence.
func (e env) activateByHand(d *labtest.Device) {
	e.T.Helper()
	input := fmt.Sprintf(`{"Cisco-IOS-XE-install-rpc:input": {"uuid": "by-hand", "version": %q}}`, sim.LongVersion(oldVersion))
	request, err := http.NewRequestWithContext(e.Ctx, http.MethodPost, d.URL()+"/restconf/operations/Cisco-IOS-XE-install-rpc:activate", strings.NewReader(input))
	e.Must(err)
	request.SetBasicAuth(sim.DefaultUsername, sim.DefaultPassword)
	request.Header.Set("Content-Type", "application/yang-data+json")
	transport := &http.Transport{TLSClientConfig: &tls.Config{InsecureSkipVerify: true}, DisableKeepAlives: true}
	response, err := transport.RoundTrip(request)
	e.Must(err)
	defer response.Body.Close()
	if response.StatusCode != http.StatusNoContent {
		e.T.Fatalf("%s answered the activation with %s", d.Name(), response.Status)
	}
}
