package plugin

import (
	"fmt"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	configv1alpha1 "github.com/netkubelet/netkubelet/api/config/v1alpha1"
	ops "github.com/netkubelet/netkubelet/api/ops/v1alpha1"
	policyv1alpha1 "github.com/netkubelet/netkubelet/api/policy/v1alpha1"
	"github.com/netkubelet/netkubelet/api/v1alpha1"
	"github.com/netkubelet/netkubelet/test/internal/labtest"
	"github.com/netkubelet/netkubelet/test/sim"
)

var quickBoot = sim.Timings{Boot: time.Second}

// image serves one, and returns the flags that name it.
func (e env) image() string {
	url, digest := e.ServeImage("17.18.3", 1<<20)
	return fmt.Sprintf("--version 17.18.3 --url %s --sha256 %s --save-config", url, strings.ToUpper(digest))
}

func TestImportChangesNothingAndDiffDisturbsNothing(t *testing.T) {
	e := writableEnv(t)
	d := e.ReadyDevice(sim.Options{})
	d.CLI("configure terminal", "vlan 30", "name GUESTS", "vlan 40", "interface Gi1/0/5", "description 007", "switchport mode access", "switchport access vlan 30", "exit",
		"snmp-server community hush-1 ro", "ntp server 192.0.2.123", "end")
	imported := e.nk(0, "import %s --drift-policy revert", d.Name()).prints("ip: 192.0.2.123", "access_vlan: 30").says("snmp_communities[0]").lacks("hush").out
	e.Apply(imported)
	config := &configv1alpha1.IOSXEConfig{ObjectMeta: e.Meta(d.Name())}
	e.AwaitReady(config)
	owned := string(config.Status.Inventory)

	pruning := strings.NewReplacer("  driftPolicy:", "  pruneOnRelinquish: true\n  driftPolicy:", "id: 40", "id: 41").Replace(imported)
	e.try(pruning, "diff -f -").exits(1).prints("+ vlan/vlan-list[id=41]", "- vlan/vlan-list[id=40]")
	e.try("{vlan: {vlans: [{id: 30, name: X}]}, system: {enable_secret: hush-2}}", "diff -f - --device "+d.Name()).exits(1).
		says("is owned by the config "+d.Name(), "not compared: system.enable_secret").lacks("hush")
	if e.Get(config); configWrites(d) > 0 || string(config.Status.Inventory) != owned || config.Generation != 1 {
		t.Errorf("the device got %v, or the config changed", d.Writes())
	}
	e.leftNoQuery()
}

func TestRebootAndUpgrade(t *testing.T) {
	e := writableEnv(t)
	d, operator := e.ReadyDevice(sim.Options{Timings: quickBoot}), e.as("operator")
	e.try("y\n", "reboot "+d.Name()).exits(1).says("Device: "+e.Namespace+"/"+d.Name(), "--yes")
	if actions := e.Kubectl("get", "iosxeoperationalactions", "-o", "name"); actions != "" {
		t.Fatalf("it went ahead unasked: %s", actions)
	}
	lock := &policyv1alpha1.Lock{ObjectMeta: e.Meta("exams"), Spec: policyv1alpha1.LockSpec{
		Reason: "exam week", Matcher: map[string]v1alpha1.LabelValue{"role": "access"}, Operations: []policyv1alpha1.Operation{policyv1alpha1.OperationDisrupt},
	}}
	e.Update(d.Object, func() { d.Object.Labels = map[string]string{"role": "access"} })
	e.Create(lock)
	e.nk(0, "reboot %s --dry-run %s", d.Name(), operator).says("Waits for a Lock: Lock exams", "exam week").lacks("the manager")
	e.Delete(lock)
	d.CLI("configure terminal", "vlan 30", "end")
	e.nk(1, "reboot %s --yes", d.Name()).says("(with the plugin: --save-config or --force)")
	e.nk(0, "reboot %s --yes --save-config %s", d.Name(), operator).prints("Succeeded")
	e.nk(0, "upgrade %s -y %s %s", d.Name(), e.image(), operator).prints("Succeeded").says("####] 100%")
	if reloads := received(d, "rpc:reload"); len(reloads) != 1 || !strings.HasPrefix(d.Version(), "17.18.3") {
		t.Errorf("the device runs %s after %d reloads", d.Version(), len(reloads))
	}
}

func TestFence(t *testing.T) {
	e := writableEnv(t)
	d := e.ReadyDevice(sim.Options{Platform: "c9300-full-gnoi"})
	e.nk(1, "fence release %s --reason checked -y", d.Name()).says("is free")
	e.Create(&ops.IOSXEOperationalAction{ObjectMeta: e.Meta("halt"), Spec: ops.ActionSpec{
		DeviceRef: v1alpha1.DeviceRef{Name: d.Name()}, Confirm: d.Name(), Action: ops.Action{Kind: ops.ActionReboot, Reboot: &ops.Reboot{Method: "HALT", Force: true}},
	}})
	e.AwaitCondition(d.Object, v1alpha1.ConditionMaintenance, metav1.ConditionTrue, v1alpha1.ReasonQuarantined)
	admin := e.as("admin")
	e.nk(0, "fence status %s", admin).prints(d.Name()+" Quarantined IOSXEOperationalAction/halt", "kubectl nk fence release "+d.Name())
	e.nk(1, "fence release %s --reason checked -y %s", d.Name(), e.as("operator")).says("forbidden")
	e.nk(1, "fence release %s --reason checked %s", d.Name(), admin).says("--yes")
	e.nk(0, "fence release %s --reason checked -y %s", d.Name(), admin).prints("-admin lifted the quarantine")
	e.Eventually("the fence to be free", func() bool { return strings.Contains(e.try("", "fence status").out, "Free") })
}

func TestRollout(t *testing.T) {
	e := writableEnv(t)
	canary, other := e.AddDevice(sim.Options{Timings: quickBoot}, labtest.InPool("all")), e.AddDevice(sim.Options{Timings: quickBoot}, labtest.InPool("all"))
	e.AwaitReady(canary.Object)
	e.AwaitReady(other.Object)
	plan := "--all --canary-soak 0s --wave-soak 0s " + e.image() + " " + e.as("operator") + " --canary "
	e.nk(1, "rollout plan campus %s", plan+"absent").says("absent")
	e.nk(0, "rollout plan campus %s", plan+canary.Name()).prints("canary "+canary.Name()+" C9300-24UX 17.18.1", "1 "+other.Name())
	e.nk(1, "rollout approve campus").says("--yes")
	e.nk(1, "rollout approve campus -y --hash other").says("nothing was approved")
	e.nk(0, "rollout pause campus --reason lunch")
	e.nk(0, "rollout approve campus -y").prints("paused: lunch")
	e.nk(0, "rollout resume campus -y --watch").prints("the canaries have passed", "1 of 2", other.Name()+" Waiting")
	if other.Version() == canary.Version() {
		t.Errorf("both run %s", other.Version())
	}
	e.nk(0, "rollout cancel campus -y")
	e.nk(1, "rollout status campus --watch").says("Cancelled")
}
