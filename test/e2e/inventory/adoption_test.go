package inventory

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/netkubelet/netkubelet/api/v1alpha1"
	"github.com/netkubelet/netkubelet/test/internal/labtest"
	"github.com/netkubelet/netkubelet/test/lab"
	"github.com/netkubelet/netkubelet/test/sim"
	"github.com/netkubelet/netkubelet/test/sim/controllers"
)

const missingSince = "cisco.vk/nd-missing-since"

func switches(count, fabrics int) (all []controllers.Switch) {
	for i := range count {
		all = append(all, controllers.Switch{
			Serial: fmt.Sprintf("SN%04d", i), Hostname: fmt.Sprint("leaf", i), Address: fmt.Sprint("192.0.2.", i%250+1), Fabric: fmt.Sprint("fabric", i%fabrics),
		})
	}
	return all
}

func pruning(spec *v1alpha1.NetworkControllerSpec) {
	labtest.Adopting(spec)
	spec.DeviceAdoption.Removal = &v1alpha1.AdoptionRemoval{Policy: v1alpha1.RemovalPrune}
}

// backdate makes devices look as if they had been missing for longer than the grace period.
func backdate(e *labtest.Env, names ...string) {
	for _, name := range names {
		device := &v1alpha1.CiscoDevice{ObjectMeta: e.Meta(name)}
		e.Update(device, func() { device.Annotations[missingSince] = time.Now().Add(-25 * time.Hour).Format(time.RFC3339) })
	}
}

func TestDefaultsOverridesAndFilters(t *testing.T) {
	t.Parallel()
	for name, options := range map[string]controllers.DashboardOptions{"manage": {}, "legacy": {Legacy: true}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			e := labtest.New(t)
			inventory := []controllers.Switch{
				{Serial: "A1", Hostname: "leaf-a", Address: "192.0.2.1", Fabric: "east"},
				{Serial: "B1", Hostname: "Gateway_B", Address: "192.0.2.2", Fabric: "west side", Role: "borderGateway"},
				{Serial: "SPINE", Address: "192.0.2.3", Fabric: "east", Role: "spine"},
				{Serial: "ELSEWHERE", Address: "192.0.2.4", Fabric: "north"},
				{Serial: "DOWN", Address: "192.0.2.5", Fabric: "east", Unreachable: true},
				{Serial: "ACI", Address: "192.0.2.6", Fabric: "east", ACI: true},
			}
			dashboard := e.Dashboard(options, inventory...)
			controller := e.AddController(dashboard.Server, "nexus-dashboard", "nd", labtest.Adopting, func(spec *v1alpha1.NetworkControllerSpec) {
				adoption := spec.DeviceAdoption
				adoption.Defaults.Labels = map[string]v1alpha1.LabelValue{"team": "dc", "tier": "one"}
				adoption.Defaults.TLS, adoption.Defaults.Worker = &v1alpha1.DeviceTLS{InsecureSkipVerify: true}, &v1alpha1.WorkerSettings{Pool: "dc"}
				adoption.ScopeOverrides = []v1alpha1.ScopeOverride{{Scope: "west side", AdoptedSettings: v1alpha1.AdoptedSettings{
					Username: "west", Labels: map[string]v1alpha1.LabelValue{"tier": "two"},
				}}}
				adoption.Filter = &v1alpha1.AdoptionFilter{Scopes: []string{"east", "west side"}, Roles: []string{"leaf", "border gateway"}}
			})
			e.AwaitReady(controller)
			adopted := e.Adopted(controller)
			a, b := adopted["nd-a1"], adopted["nd-b1"]
			if len(adopted) != 2 || a == nil || b == nil || controller.Status.Adapter.API != name {
				t.Fatalf("adopted %v through %s", slices.Sorted(maps.Keys(adopted)), controller.Status.Adapter.API)
			}
			if a.Spec.NodeName != "leaf-a" || a.Spec.PhysicalIdentity != "A1" || a.Spec.Driver != v1alpha1.DriverNXOS || a.Spec.Worker.Pool != "dc" || len(a.OwnerReferences) > 0 {
				t.Errorf("nd-a1: %+v", a)
			}
			want := map[string]string{"team": "dc", "tier": "two", "nd.cisco.vk/fabric": "west-side", "nd.cisco.vk/role": "borderGateway", "nd.cisco.vk/model": "N9K-C9300v"}
			if diff := cmp.Diff(want, b.Spec.Labels); diff != "" || b.Spec.Username != "west" || b.Spec.NodeName != "" {
				t.Errorf("nd-b1: %+v\n%s", b.Spec, diff)
			}

			e.Update(a, func() { a.Labels["mine"], a.Spec.LogLevel = "yes", "debug" })
			inventory = slices.Clone(inventory)
			inventory[0].Address = "192.0.2.99"
			dashboard.SetSwitches(inventory...)
			e.Update(controller, func() {
				controller.Spec.DeviceAdoption.Defaults.TLS, controller.Spec.DeviceAdoption.Defaults.Labels = nil, nil
			})
			e.AwaitReady(controller)
			a = e.Adopted(controller)["nd-a1"]
			if a.Spec.Address != "192.0.2.99" || a.Spec.TLS != nil || a.Labels["team"] != "" || a.Labels["mine"] != "yes" || a.Spec.LogLevel != "debug" {
				t.Errorf("after a change of the defaults: %v %+v", a.Labels, a.Spec)
			}
		})
	}
}

func TestRemoval(t *testing.T) {
	t.Parallel()
	e, all := labtest.New(t), switches(8, 2)
	dashboard := e.Dashboard(controllers.DashboardOptions{}, all...)
	controller := e.AddController(dashboard.Server, "nexus-dashboard", "nd", labtest.Adopting)
	e.AwaitReady(controller)
	expect := func(when, reason string, adopted int) {
		t.Helper()
		if report := e.Refresh(controller); report.Reason != reason || len(e.Adopted(controller)) != adopted {
			t.Fatalf("%s: %d devices, %s: %s", when, len(e.Adopted(controller)), report.Reason, report.Message)
		}
	}

	dashboard.SetSwitches(all[3:]...)
	expect("three have left", v1alpha1.ReasonConnected, 8)
	backdate(e, "nd-sn0000", "nd-sn0001")
	expect("the policy is Retain", v1alpha1.ReasonConnected, 8)
	e.Update(controller, func() { pruning(&controller.Spec) })
	expect("more than a quarter is missing", v1alpha1.ReasonPruneBlocked, 8)

	dashboard.SetSwitches(append(slices.Clone(all[2:]), all[0])...)
	detached := e.Adopted(controller)["nd-sn0001"]
	e.Update(detached, func() { detached.Labels[v1alpha1.LabelControllerUID] = "another" })
	expect("two are back and one is another's", v1alpha1.ReasonConnected, 7)
	if e.Get(detached); detached.DeletionTimestamp != nil || e.Adopted(controller)["nd-sn0000"].Annotations[missingSince] != "" {
		t.Fatal("another's device was deleted, or one that returned is still marked")
	}

	dashboard.SetSwitches(all[2:]...)
	expect("within the grace period", v1alpha1.ReasonConnected, 7)
	backdate(e, "nd-sn0000")
	expect("after the grace period", v1alpha1.ReasonConnected, 6)
	e.AwaitEvent(controller, "Pruned")
}

func TestBrokenInventoryDeletesNothing(t *testing.T) {
	t.Parallel()
	e, all := labtest.New(t), switches(120, 2)
	dashboard := e.Dashboard(controllers.DashboardOptions{}, all...)
	controller := e.AddController(dashboard.Server, "nexus-dashboard", "nd", pruning, func(spec *v1alpha1.NetworkControllerSpec) {
		spec.DeviceAdoption.Removal.MaxPrunePercent = 100
	})
	e.AwaitReady(controller)
	for name, c := range map[string]struct {
		faults []sim.Fault
		reason string
	}{
		"failed fabric":   {[]sim.Fault{{Kind: controllers.ServerError, Operation: "fabric1"}}, v1alpha1.ReasonIncompleteInventory},
		"truncated page":  {[]sim.Fault{{Kind: controllers.TruncatedPage, Operation: "fabric1", Skip: 1}}, v1alpha1.ReasonIncompleteInventory},
		"web page":        {[]sim.Fault{{Kind: controllers.WebPage, Operation: "switches"}}, v1alpha1.ReasonIncompleteInventory},
		"empty inventory": {[]sim.Fault{{Kind: controllers.EmptyList}}, v1alpha1.ReasonIncompleteInventory},
		"token expires":   {[]sim.Fault{{Kind: controllers.ExpireSession, Operation: "fabric1", Skip: 1, Count: 1}}, v1alpha1.ReasonConnected},
		"token expires for good": {
			[]sim.Fault{{Kind: controllers.ExpireSession, Operation: "fabric1", Skip: 1, Count: 1}, {Kind: sim.RefusedLogin}}, v1alpha1.ReasonLoginRefused,
		},
	} {
		// The last switch of fabric1 is due the moment that an inventory without it is believed.
		backdate(e, "nd-sn0119")
		for _, fault := range c.faults {
			e.Must(dashboard.Inject(fault))
		}
		if report := e.Refresh(controller); report.Reason != c.reason {
			t.Errorf("%s: %s: %s", name, report.Reason, report.Message)
		}
		adopted := e.Adopted(controller)
		if len(adopted) != len(all) || adopted["nd-sn0001"].Annotations[missingSince] != "" {
			t.Fatalf("%s: %d devices are left, or one was marked missing", name, len(adopted))
		}
		e.Must(dashboard.Inject(sim.Fault{Kind: sim.Clear}))
		e.Refresh(controller)
	}
}

// adapterWrites counts the requests other than GET that an adapter has sent to the API server.
func adapterWrites(metrics string) (count int) {
	for line := range strings.Lines(metrics) {
		if strings.HasPrefix(line, "rest_client_requests_total") && !strings.Contains(line, `method="GET"`) {
			var n int
			_, _ = fmt.Sscan(line[strings.LastIndex(line, " "):], &n)
			count += n
		}
	}
	return count
}

func TestTwoThousandSwitches(t *testing.T) {
	e := labtest.Parallel(t)
	dashboard := e.Dashboard(controllers.DashboardOptions{}, switches(2000, 20)...)
	controller := e.AddController(dashboard.Server, "nexus-dashboard", "nd", labtest.Adopting)
	began := time.Now()
	// Adoption is slow on a loaded machine, so each quarter of it gets a wait of its own.
	for _, name := range []string{"nd-sn0500", "nd-sn1000", "nd-sn1500"} {
		e.Await(&v1alpha1.CiscoDevice{ObjectMeta: e.Meta(name)}, name, func() bool { return true })
	}
	e.AwaitReady(controller)
	t.Logf("adopted in %s", time.Since(began).Round(time.Second))

	pod := e.AdapterPod(controller)
	before, requests := adapterWrites(e.Fetch(pod, 8080, "/metrics")), len(dashboard.Requests(""))
	began = time.Now()
	report := e.Refresh(controller)
	t.Logf("refreshed in %s with %d requests", time.Since(began).Round(100*time.Millisecond), len(dashboard.Requests(""))-requests)
	if report.Adoption.Adopted != 2000 || report.Inventory.Scopes != 20 || before < 2000 {
		t.Fatalf("after %d writes: %+v %+v", before, report.Inventory, report.Adoption)
	}
	if writes := adapterWrites(e.Fetch(pod, 8080, "/metrics")) - before; writes > 1 {
		t.Errorf("an unchanged refresh made %d writes beside acknowledging the request", writes-1)
	}
}

func TestDocumentedController(t *testing.T) {
	e := labtest.Parallel(t)
	dashboard := e.Dashboard(controllers.DashboardOptions{}, switches(2, 2)...)
	simulated := lab.NetworkController(dashboard.Server, "nexus-dashboard", e.Namespace, "dashboard")
	e.Create(lab.ControllerCredentials(e.Namespace), simulated.CA)
	e.Apply(e.Example("nexus-dashboard.yaml", "https://nd.example.com", dashboard.URL()))
	e.AwaitReady(simulated.Object)
	if device := e.Adopted(simulated.Object)["nd-sn0001"]; device == nil || device.Spec.CredentialSecretRef.Name != "fabric1-credentials" {
		t.Errorf("the switch of fabric1: %+v", device)
	}
}
