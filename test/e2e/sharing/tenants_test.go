package sharing

import (
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	config "github.com/netkubelet/netkubelet/api/config/v1alpha1"
	ops "github.com/netkubelet/netkubelet/api/ops/v1alpha1"
	policy "github.com/netkubelet/netkubelet/api/policy/v1alpha1"
	"github.com/netkubelet/netkubelet/api/v1alpha1"
	"github.com/netkubelet/netkubelet/test/internal/labtest"
	"github.com/netkubelet/netkubelet/test/sim"
)

var grantAPI sync.Once

func installGrantAPI(e *labtest.Env) {
	grantAPI.Do(func() {
		module, err := exec.Command("go", "list", "-m", "-f", "{{.Dir}}", "sigs.k8s.io/gateway-api").Output()
		e.Must(err)
		e.Kubectl("create", "-f", filepath.Join(strings.TrimSpace(string(module)), "config/crd/standard/gateway.networking.k8s.io_referencegrants.yaml"))
		e.Kubectl("wait", "--for=condition=Established", "crd/referencegrants.gateway.networking.k8s.io")
	})
}

func hasVLAN(device *labtest.Device, name string) bool {
	return strings.Contains(device.CLI("show vlan brief"), name)
}

// It begins without the Gateway API, so it runs before the parallel tests.
func TestATeamReachesOnlyWhatWasGranted(t *testing.T) {
	campus, voice := labtest.New(t), labtest.New(t)
	granted, other := campus.AddDevice(sim.Options{}, labtest.InPool("a")), campus.AddDevice(sim.Options{}, labtest.InPool("a"))
	example := func(name string) string {
		return voice.Example(name, "amespace: campus", "amespace: "+campus.Namespace, "amespace: voice", "amespace: "+voice.Namespace, "floor1-sw1", granted.Name())
	}
	voice.Apply(example("tenant-team.yaml"))
	member, bundle := voice.AsUser("member", "voice-team"), &config.IOSXEConfigBundle{}
	voice.Must(yaml.UnmarshalStrict([]byte(example("tenant-bundle.yaml")), bundle))
	awaitPass(voice, func() error { return member.Create(voice.Ctx, bundle) })
	if message := voice.AwaitNotReady(bundle, v1alpha1.ReasonGrantMissing); !strings.Contains(message, "CRD is installed") {
		t.Errorf("without the API: %s", message)
	}

	installGrantAPI(campus)
	awaitMessage(voice, bundle, "no ReferenceGrant")
	campus.Apply(example("tenant-grant.yaml"))
	voice.AwaitReady(bundle)
	if !hasVLAN(granted, "phones") || bundle.Status.MemberDevices != 1 {
		t.Fatalf("the bundle has %d members, and the device:\n%s", bundle.Status.MemberDevices, granted.CLI("show vlan brief"))
	}

	rename := func(name string) {
		voice.Update(bundle, func() {
			bundle.Spec.Template.Source.Inline.Raw = []byte(`{"vlan":{"vlans":[{"id":310,"name":"` + name + `"}]}}`)
		})
	}
	writes := len(granted.Writes())
	campus.Delete(&rbacv1.RoleBinding{ObjectMeta: campus.Meta("voice")})
	campus.Eventually("the right to go", func() bool {
		return !campus.Can("system:serviceaccount:"+voice.Namespace+":network-changes", campus.Namespace, "update iosxeconfigs.config.cisco.vk")
	})
	rename("handsets")
	voice.AwaitNotReady(bundle, v1alpha1.ReasonRightsMissing)
	campus.Kubectl("delete", "referencegrant", "voice")
	voice.AwaitNotReady(bundle, v1alpha1.ReasonGrantMissing)
	if later := granted.Writes()[writes:]; len(later) != 0 || !hasVLAN(granted, "phones") {
		t.Errorf("after the withdrawal the device received %v", later)
	}
	campus.Apply(example("tenant-grant.yaml"))
	voice.Eventually("the change to arrive", func() bool { return hasVLAN(granted, "handsets") })
	untouched(campus, other)
}

func TestARolloutAcrossNamespaces(t *testing.T) {
	team := labtest.Parallel(t)
	campus := labtest.New(t)
	installGrantAPI(campus)
	devices := fleet(campus, 2)
	rollout := exampleRollout(team, devices[0])
	rollout.Spec.ServiceAccountName, rollout.Spec.Plan.Targets.Namespace, rollout.Spec.Plan.Strategy = "default", campus.Namespace, ops.StrategyPrepareOnly
	team.Grant("author", team.Namespace, "create iosxesoftwarerollouts.ops.cisco.vk", "use serviceaccounts default")
	team.Must(team.AsUser("author").Create(team.Ctx, rollout))
	grant := func(kind string) {
		campus.Apply(`
apiVersion: gateway.networking.k8s.io/v1beta1
kind: ReferenceGrant
metadata: {name: team}
spec: {from: [{group: ops.cisco.vk, kind: ` + kind + `, namespace: ` + team.Namespace + `}], to: [{group: cisco.vk, kind: CiscoDevice}]}`)
	}
	grant("IOSXESoftwareUpgrade")
	team.AwaitNotReady(rollout, v1alpha1.ReasonGrantMissing)
	grant(ops.KindRollout)
	team.AwaitNotReady(rollout, v1alpha1.ReasonRightsMissing)
	account, right := "system:serviceaccount:"+team.Namespace+":default", "create,patch iosxesoftwareupgrades.ops.cisco.vk"
	revoke := campus.Grant(account, campus.Namespace, right)
	approve(team, rollout)
	team.AwaitNotReady(rollout, ops.ReasonCanariesDone)

	revoke()
	steer(team, rollout, ops.RolloutControl{})
	team.AwaitNotReady(rollout, v1alpha1.ReasonRightsMissing)
	untouched(campus, devices[1])
	campus.Grant(account, campus.Namespace, right)
	team.AwaitPhase(rollout, ops.PhaseSucceeded)
	if transfers, activations := len(devices[1].Requests(installRPC)), len(devices[1].Requests(activateRPC)); transfers != 1 || activations != 0 {
		t.Errorf("PrepareOnly made %d transfers and %d activations", transfers, activations)
	}
}

func TestIntentGivesItsAuthorNoNewRight(t *testing.T) {
	e := labtest.Parallel(t)
	e.Grant("author", e.Namespace, "create iosxeconfigbundles.config.cisco.vk", "create nxosconfigs.config.cisco.vk")
	create := func(kind, spec string) error {
		_, err := e.TryKubectl("apiVersion: config.cisco.vk/v1alpha1\nkind: "+kind+"\nmetadata: {name: x}\nspec: {"+spec+"}", "create", "--as=author", "--dry-run=server", "--validate=false", "-f", "-")
		return err
	}
	const intent = "managedFamilies: [vlan], source: {configMapRef: {name: vlans, key: k}}"
	const bundle, single = "deviceSelector: {}, template: {" + intent + "}", "deviceRef: {name: sw}, " + intent
	e.Refused("a bundle", create("IOSXEConfigBundle", bundle), "create IOSXEConfigs yourself")
	e.Refused("an account", create("IOSXEConfigBundle", "serviceAccountName: default, "+bundle), "verb use")
	e.Grant("author", e.Namespace, "create iosxeconfigs.config.cisco.vk")
	specs := map[string]string{"IOSXEConfigBundle": bundle, "IOSXEConfig": single, "NXOSConfig": single}
	for kind, spec := range specs {
		e.Refused(kind, create(kind, spec), "ConfigMap vlans")
	}
	e.Grant("author", e.Namespace, "get configmaps vlans")
	for kind, spec := range specs {
		e.Allowed(kind, create(kind, spec))
	}
}

func TestAFreezeHoldsBackIntentAndReboots(t *testing.T) {
	e := labtest.Parallel(t)
	device := e.ReadyDevice(sim.Options{}, func(d *v1alpha1.CiscoDevice) { d.Labels = map[string]string{"building": "library"} })
	e.Apply(e.Example("lock.yaml"))
	e.Apply(`
apiVersion: config.cisco.vk/v1alpha1
kind: IOSXEConfig
metadata: {name: vlans}
spec: {deviceRef: {name: ` + device.Name() + `}, managedFamilies: [vlan], writeStartup: true, source: {inline: {vlan: {vlans: [{id: 20, name: guests}]}}}}
---
apiVersion: ops.cisco.vk/v1alpha1
kind: IOSXEOperationalAction
metadata: {name: reboot}
spec: {deviceRef: {name: ` + device.Name() + `}, confirm: ` + device.Name() + `, action: {kind: Reboot, reboot: {saveConfig: true}}}`)
	intent, reboot := &config.IOSXEConfig{ObjectMeta: e.Meta("vlans")}, &ops.IOSXEOperationalAction{ObjectMeta: e.Meta("reboot")}
	for _, object := range []labtest.Object{intent, reboot} {
		if message := e.AwaitNotReady(object, policy.ReasonFrozen); !strings.Contains(message, "Lock exams") || !strings.Contains(message, "exam week") {
			t.Errorf("%s says: %s", object.GetName(), message)
		}
	}
	if untouched(e, device); len(intent.Status.Drift) == 0 {
		t.Error("drift is not reported during the freeze")
	}
	e.Delete(&policy.Lock{ObjectMeta: e.Meta("exams")})
	e.AwaitPhase(reboot, ops.PhaseSucceeded)
	e.Eventually("the VLAN", func() bool { return hasVLAN(device, "guests") })
}

func TestRolesForPeople(t *testing.T) {
	e := labtest.Parallel(t)
	roles := []string{"admin", "operator", "developer", "viewer"}
	for _, role := range roles {
		e.Bind(role, e.Namespace, "netkubelet-"+role)
		e.Eventually("the binding", func() bool { return e.Can(role, e.Namespace, "list ciscodevices.cisco.vk") })
	}
	for rule, holders := range map[string]string{
		"watch iosxeconfigs.config.cisco.vk":                 "admin operator developer viewer",
		"create ciscodevices.cisco.vk":                       "admin",
		"create networkcontrollers.cisco.vk":                 "admin",
		"delete locks.policy.cisco.vk":                       "admin",
		"create referencegrants.gateway.networking.k8s.io":   "admin",
		"lift-quarantine ciscodevices.cisco.vk":              "admin",
		"create iosxetelemetries.config.cisco.vk":            "operator",
		"reboot iosxeoperationalactions.ops.cisco.vk":        "operator",
		"approve iosxesoftwarerollouts.ops.cisco.vk":         "operator",
		"create iosxeconfigbundles.config.cisco.vk":          "developer",
		"factory-reset iosxeoperationalactions.ops.cisco.vk": "",
		"patch ciscodevices.cisco.vk/status":                 "",
		"get secrets":                                        "",
		"use secrets":                                        "",
		"create pods":                                        "",
		"delete pods":                                        "",
		"get pods/log":                                       "",
		"patch deployments.apps":                             "",
		"update leases.coordination.k8s.io":                  "",
	} {
		for _, role := range roles {
			if got := e.Can(role, e.Namespace, rule); got != strings.Contains(holders, role) {
				t.Errorf("%s may %s: %v", role, rule, got)
			}
		}
	}
	e.Refused("reading another namespace", e.AsUser("admin").List(e.Ctx, &v1alpha1.CiscoDeviceList{}, client.InNamespace(corev1.NamespaceDefault)), "forbidden")
}
