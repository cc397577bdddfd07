package intent_test

import (
	"fmt"
	"strings"
	"testing"

	rbacv1 "k8s.io/api/rbac/v1"

	configv1alpha1 "github.com/netkubelet/netkubelet/api/config/v1alpha1"
	policyv1alpha1 "github.com/netkubelet/netkubelet/api/policy/v1alpha1"
	"github.com/netkubelet/netkubelet/api/v1alpha1"
	"github.com/netkubelet/netkubelet/test/internal/labtest"
	"github.com/netkubelet/netkubelet/test/sim"
)

const oneVLAN = "vlan: {vlans: [{id: 10, name: users}]}"

func confirming(seconds int32) func(*spec) {
	return func(s *spec) { s.ConfirmTimeoutSeconds = seconds }
}

func TestAChangeThatCutsManagementIsUndone(t *testing.T) {
	e := newEnv(t)
	d := e.device(sim.Options{}, over("netconf"))
	config := e.config("filter", d, "vlan access_list_standard interface_ethernet", oneVLAN, confirming(60))
	e.AwaitReady(config)
	e.expect(len(d.Requests("commit")) == 2, "the commits are %v", d.Requests("commit"))

	e.Update(config, func() {
		config.Spec.ConfirmTimeoutSeconds = 4
		config.Spec.Source = e.inline(`{vlan: {vlans: [{id: 10, name: users}]},
  access_lists: {standard: [{name: NONE, entries: [{sequence: 10, action: deny, any: true}]}]},
  interfaces: {ethernets: [{type: GigabitEthernet, id: 0/0, ipv4: {access_group_in: NONE}}]}}`)
	})
	message := e.AwaitNotReady(config, configv1alpha1.IntentReasonChangeUndone)
	e.expect(!strings.Contains(message, "127.0.0.1"), "the message is a raw error: %s", message)
	e.Eventually("the device to undo the change", func() bool { return !has(d, "NONE") })
	reads := len(d.Requests("get-config"))
	e.Eventually("a check after the change was undone", func() bool { return len(d.Requests("get-config")) > reads })

	// A pass of another object comes after that check, and shows that the change was not sent again.
	e.AwaitReady(e.config("other", d, "cdp", "cdp: {run: true}"))
	e.AwaitNotReady(config, configv1alpha1.IntentReasonChangeUndone)
	e.expect(len(d.Requests("commit")) == 3, "the commits are %v", d.Requests("commit"))
	e.setSource(config, oneVLAN)
	e.AwaitReady(config)
}

func TestAWorkerThatDiesBeforeConfirmingConfirmsOnItsReturn(t *testing.T) {
	e := newEnv(t)
	d := e.device(sim.Options{}, over("netconf"))
	pod := e.WorkerPod(d, v1alpha1.PlaneNetwork)
	d.Inject(sim.Fault{Kind: sim.Hang, Operation: "commit", Skip: 1, Count: 1})
	config := e.config("vlans", d, "vlan", oneVLAN, confirming(300))
	e.Eventually("the confirmation to be sent", func() bool { return len(d.Requests("commit")) == 2 })
	e.Kill(pod)
	e.AwaitReady(config)
	commits := d.Requests("commit")
	e.expect(len(d.Requests("edit-config")) == 1 && len(commits) == 3 && strings.Contains(commits[2].Body, "persist-id"), "the writes are %v", d.Writes())
}

func TestWhatATransportCannotDoIsRefusedBeforeWriting(t *testing.T) {
	e := newEnv(t)
	for advice, c := range map[string]struct {
		d    *labtest.Device
		edit func(*spec)
	}{
		"netconf":             {e.device(sim.Options{}, over("gnmi")), confirming(30)},
		"candidate-datastore": {e.device(sim.Options{Quirks: sim.Quirks{NoCandidateDatastore: true}}, over("netconf")), confirming(30)},
		"YANG-Patch":          {e.device(sim.Options{Quirks: sim.Quirks{NoYANGPatch: true}}), func(s *spec) { s.Transactional = true }},
	} {
		e.Mentions(e.AwaitNotReady(e.config(c.d.Name(), c.d, "vlan", oneVLAN, c.edit), configv1alpha1.IntentReasonTransportUnsupported), advice)
		e.expect(len(c.d.Writes()) == 0, "%s got %v", c.d.Name(), c.d.Writes())
	}
}

func TestFaults(t *testing.T) {
	e := newEnv(t)
	lost, ignoring, offline := e.device(sim.Options{}), e.device(sim.Options{}), e.device(sim.Options{})
	lost.Inject(sim.Fault{Kind: sim.LostReply, Count: 1})
	ignoring.Inject(sim.Fault{Kind: sim.IgnoredConfig})
	offline.Inject(sim.Fault{Kind: sim.Offline})

	waiting := e.config("offline", offline, "vlan", oneVLAN)
	message := e.AwaitNotReady(waiting, v1alpha1.ReasonUnreachable)
	e.expect(!strings.Contains(message, "127.0.0.1") && strings.Contains(message, offline.Name()), "the message is %q", message)

	e.AwaitReady(e.config("lost", lost, "vlan", oneVLAN))
	e.expect(len(lost.Writes()) == 1, "a write whose reply was lost was repeated: %v", lost.Writes())

	stuck := e.config("stuck", ignoring, "vlan", oneVLAN)
	e.AwaitNotReady(stuck, configv1alpha1.IntentReasonValueNotKept)
	e.Update(stuck, func() { stuck.Spec.DriftDetectInterval = "1m" })
	e.AwaitNotReady(stuck, configv1alpha1.IntentReasonValueNotKept)
	e.expect(len(ignoring.Writes()) == 1, "a value that does not stick was written again: %v", ignoring.Writes())
	ignoring.ClearFaults()
	e.resync(stuck)
	e.AwaitReady(stuck)

	offline.ClearFaults()
	e.annotate(waiting, v1alpha1.AnnotationResync, "now")
	e.AwaitReady(waiting)
}

func TestAFreezeHoldsWritesBackAndDriftIsStillReported(t *testing.T) {
	e := newEnv(t)
	d := e.device(sim.Options{}, func(device *v1alpha1.CiscoDevice) { device.Labels = map[string]string{"site": "a"} })
	e.AwaitReady(d.Object)
	e.Apply("---\n" + `{apiVersion: policy.cisco.vk/v1alpha1, kind: Lock, metadata: {name: holidays}, spec: {operations: [Configure], matcher: {site: a}, reason: holidays}}`)
	config := e.config("vlans", d, "vlan", oneVLAN)
	e.Mentions(e.AwaitNotReady(config, policyv1alpha1.ReasonFrozen), "holidays")
	e.expect(config.Status.DriftCount > 0 && len(d.Writes()) == 0, "the drift is %v, and the writes %v", config.Status.Drift, d.Writes())
	e.Kubectl("delete", "lock", "holidays")
	e.AwaitReady(config)

	e.annotate(d.Object, v1alpha1.AnnotationConfiguredBy, "SD-WAN Manager")
	e.Mentions(e.AwaitNotReady(config, configv1alpha1.IntentReasonConfiguredElsewhere), "SD-WAN Manager")
}

// A reboot whose request is lost holds the fence while the device still answers.
func TestIntentWaitsForTheFence(t *testing.T) {
	e := newEnv(t)
	d := e.device(sim.Options{})
	d.Inject(sim.Fault{Kind: sim.LostRequest, Count: 1})
	e.Apply(fmt.Sprintf("---\n{apiVersion: ops.cisco.vk/v1alpha1, kind: IOSXEOperationalAction, metadata: {name: reboot}, "+
		"spec: {deviceRef: {name: %s}, confirm: %[1]s, action: {kind: Reboot, reboot: {}}}}", d.Name()))
	e.Eventually("the reboot to be sent", func() bool { return len(d.Writes()) == 1 })

	config := e.config("vlans", d, "vlan", oneVLAN)
	e.Mentions(e.AwaitNotReady(config, configv1alpha1.IntentReasonDeviceBusy), "IOSXEOperationalAction/reboot")
	e.lacks(d, "vlan 10")
	d.PowerCycle()
	e.AwaitReady(config)
}

func TestRefusedAtAdmission(t *testing.T) {
	e := newEnv(t)
	const base = `deviceRef: {name: sw}, managedFamilies: [vlan], source: {inline: {}}`
	const template = `template: {managedFamilies: [vlan], source: {inline: {}}}`
	manifest := func(kind, spec string) string {
		return "---\n" + `{apiVersion: config.cisco.vk/v1alpha1, kind: ` + kind + `, metadata: {name: x}, spec: {` + spec + `}}`
	}
	for _, c := range [][3]string{
		{"IOSXEConfig", base + `, atomicReplace: true`, "pruneOnRelinquish"},
		{"IOSXEConfig", base + `, driftDetectInterval: 10s`, "at least 30s"},
		{"IOSXEConfig", base + `, driftDetectInterval: 1d`, "at least 30s"},
		{"IOSXEConfig", base + `, revisionRef: {name: r}`, "rollbackTo"},
		{"IOSXEConfig", base + `, modelSource: {format: netascode-nxos}`, "netascode-iosxe"},
		{"IOSXEConfig", `deviceRef: {name: sw}, managedFamilies: [vlan], source: {}`, "exactly one"},
		{"NXOSConfig", base + `, confirmTimeoutSeconds: 30`, "no confirmed commit"},
		{"NXOSConfig", base + `, transactional: true`, "no transactions"},
		{"IOSXETemplate", `type: cli, configuration: {cli: hostname x}`, "native"},
		{"IOSXEDeviceGroupConfig", `configuration: {}`, "deviceSelector"},
		{"IOSXEConfigApplyLog", `deviceRef: {name: sw}, retainBody: true`, "rollbackTo"},
		{"IOSXEConfigBundle", `selector: {}, ` + template, "deviceSelector"},
		{"IOSXEConfigBundle", `deviceSelector: {}, maxUnavailable: 0, ` + template, "at least 1"},
	} {
		err := e.TryApply(manifest(c[0], c[1]))
		e.expect(err != nil && strings.Contains(err.Error(), c[2]), "%s {%s}: %v", c[0], c[1], err)
	}
	e.Apply(manifest("IOSXEConfig", base+`, driftDetectInterval: 1m30s, atomicReplace: false, targetYangVersion: "17.12"`))
	err := e.TryApply(manifest("IOSXEConfig", strings.Replace(base, "sw", "other", 1)))
	e.expect(err != nil && strings.Contains(err.Error(), "cannot change"), "changing the device: %v", err)
	_, err = e.TryKubectl("", "annotate", "iosxeconfig", "x", "config.cisco.vk/replay-from-log=log:1")
	e.expect(err != nil && strings.Contains(err.Error(), "rollbackTo"), "replaying: %v", err)

	// Even with every right to the kinds, an author cannot write history or ownership.
	e.Create(&rbacv1.Role{ObjectMeta: e.Meta("author"), Rules: []rbacv1.PolicyRule{{APIGroups: []string{"config.cisco.vk"}, Resources: []string{"*"}, Verbs: []string{"*"}}}},
		&rbacv1.RoleBinding{ObjectMeta: e.Meta("author"), RoleRef: rbacv1.RoleRef{Kind: "Role", Name: "author"}, Subjects: []rbacv1.Subject{{Kind: "User", Name: "author"}}})
	author, config := e.AsUser("author"), &configv1alpha1.IOSXEConfig{ObjectMeta: e.Meta("x")}
	e.Await(config, "a status write to be refused", func() bool {
		config.Status.Inventory = []byte("x")
		err := author.Status().Update(e.Ctx, config)
		e.expect(err != nil, "an author wrote a status")
		return strings.Contains(err.Error(), "only netkubelet")
	})
	err = author.Create(e.Ctx, &configv1alpha1.IOSXEConfigRevision{ObjectMeta: e.Meta("x"), Spec: configv1alpha1.IOSXEConfigRevisionSpec{DeviceRef: config.Spec.DeviceRef}})
	e.expect(err != nil && strings.Contains(err.Error(), "only netkubelet"), "creating a revision: %v", err)
}
