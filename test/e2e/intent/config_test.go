package intent_test

import (
	"bytes"
	"compress/gzip"
	"io"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	configv1alpha1 "github.com/netkubelet/netkubelet/api/config/v1alpha1"
	"github.com/netkubelet/netkubelet/api/v1alpha1"
	"github.com/netkubelet/netkubelet/test/internal/labtest"
	"github.com/netkubelet/netkubelet/test/sim"
)

type spec = configv1alpha1.IOSXEConfigSpec

func TestReportThenApplyThenRevertThenPrune(t *testing.T) {
	e := newEnv(t)
	for _, transport := range []string{"restconf", "netconf", "gnmi"} {
		d := e.device(sim.Options{}, over(transport))
		byHand(d, "vlan 10", "name users", "vlan 99", "name theirs")
		e.Apply(e.Example("intent.yaml", "sw1", d.Name()))
		config := &configv1alpha1.IOSXEConfig{ObjectMeta: e.Meta("access")}
		e.AwaitNotReady(config, configv1alpha1.IntentReasonDrifted)
		wanted := configv1alpha1.IntentDrift{Family: "vlan", Path: "vlan/vlan-list[id=20]/name", Desired: "phones", Observed: "(absent)"}
		e.expect(slices.Contains(config.Status.Drift, wanted) && len(d.Writes()) == 0, "the plan is %+v, after the writes %v", config.Status.Drift, d.Writes())

		e.Update(config, func() { config.Spec.DriftPolicy, config.Spec.WriteStartup = configv1alpha1.DriftRevert, true })
		e.AwaitReady(config)
		e.shows(d, "vlan 20\n name phones", "switchport access vlan 10")
		e.expect(!d.Unsaved(), "writeStartup did not save")

		writes := len(d.Writes())
		e.resync(config)
		e.expect(len(d.Writes()) == writes, "an unchanged device was written to: %v", d.Writes()[writes:])
		byHand(d, "vlan 10", "name changed")
		e.resync(config)
		e.shows(d, "vlan 10\n name users")
		e.AwaitEvent(config, "DriftReverted")

		e.Update(config, func() { config.Spec.DriftPolicy = configv1alpha1.DriftPause })
		e.AwaitPhase(config, configv1alpha1.IntentPaused)
		e.Update(config, func() { config.Spec.DriftPolicy = configv1alpha1.DriftRevert })
		e.Delete(config)
		e.AwaitGone(config)
		e.lacks(d, "vlan 10", "vlan 20", "desk 1")
		e.shows(d, "vlan 99\n name theirs")
	}
}

func TestAPruneThatWasNotSavedIsRepeatedAfterAPowerCut(t *testing.T) {
	e := newEnv(t)
	d := e.device(sim.Options{})
	config := e.config("saved", d, "vlan", "vlan: {vlans: [{id: 10}, {id: 11}]}", func(s *spec) { s.WriteStartup, s.PruneOnRelinquish = true, true })
	e.AwaitReady(config)
	d.Inject(sim.Fault{Kind: sim.LostRequest, Operation: "save-config"})
	e.setSource(config, "vlan: {vlans: [{id: 10}]}")
	e.AwaitNotReady(config, configv1alpha1.IntentReasonNotSaved)
	e.lacks(d, "vlan 11")
	d.PowerCycle()
	d.ClearFaults()
	e.AwaitReady(config)
	e.lacks(d, "vlan 11")
	e.expect(!strings.Contains(e.inventory(config), "id=11"), "the inventory is %s", e.inventory(config))
}

func TestTeamsShareAFamily(t *testing.T) {
	e := newEnv(t)
	d := e.device(sim.Options{})
	const families = "vlan interface_ethernet"
	first := e.config("first", d, families, `{vlan: {vlans: [{id: 10, name: a}]}, interfaces: {ethernets: [{type: GigabitEthernet, id: 1/0/1, description: a}]}}`,
		func(s *spec) { s.PruneOnRelinquish = false })
	second := e.config("second", d, families, `{vlan: {vlans: [{id: 20}]}, interfaces: {ethernets: [{type: GigabitEthernet, id: 1/0/1, mtu: 9000}]}}`)
	bad := e.config("bad", d, "vlan", `vlan: {vlans: [{id: 30, nane: x}]}`)
	unmanaged := e.config("unmanaged", d, "ntp", `vlan: {vlans: [{id: 40}]}`)
	e.Mentions(e.AwaitCondition(unmanaged, "Ready", metav1.ConditionTrue, "").Message, "neither checked nor written: vlan")
	e.AwaitReady(first)
	e.AwaitReady(second)
	e.Mentions(e.AwaitNotReady(bad, configv1alpha1.IntentReasonInvalidIntent), "vlan.vlans[0].nane", `"name"`)

	e.setSource(second, `vlan: {vlans: [{id: 10, name: b}, {id: 21}]}`)
	e.Mentions(e.AwaitNotReady(second, configv1alpha1.IntentReasonOwnedByAnother), "vlan-list[id=10]", "IOSXEConfig first")
	e.expect(second.Status.Phase == configv1alpha1.IntentLeaseBlocked, "the phase is %s", second.Status.Phase)
	e.lacks(d, "name b", "vlan 21")

	e.Delete(first)
	e.AwaitReady(second)
	e.shows(d, "vlan 10\n name b", "description a")
	e.lacks(d, "vlan 20", "mtu 9000")
}

func TestLayers(t *testing.T) {
	e := newEnv(t)
	d := e.device(sim.Options{})
	e.Apply(e.Example("intent-layers.yaml", "sw1", d.Name()))
	config := &configv1alpha1.IOSXEConfig{ObjectMeta: e.Meta("base")}
	e.AwaitReady(config)
	e.shows(d, "lldp timer 10\nlldp holdtime 80\nlldp run", "ntp server 192.0.2.123 prefer", "interface Loopback0\n ip address 10.255.0.1",
		"1/0/1\n description desk\n spanning-tree portfast", "1/0/2\n description printer\n spanning-tree portfast", "description uplink\n!")

	defaults := &configv1alpha1.IOSXEConfigDefaults{ObjectMeta: metav1.ObjectMeta{Name: "discovery"}}
	group, desks := &configv1alpha1.IOSXEDeviceGroupConfig{ObjectMeta: e.Meta("campus")}, &configv1alpha1.IOSXEInterfaceGroupConfig{ObjectMeta: e.Meta("desks")}
	template := &configv1alpha1.IOSXETemplate{ObjectMeta: e.Meta("router-id")}
	e.Await(defaults, "its count", func() bool { return defaults.Status.AffectedDevices == 1 })
	e.Await(group, "its count", func() bool { return group.Status.MemberDevices == 1 })
	e.Await(desks, "its count", func() bool { return desks.Status.MemberInterfaces == 2 })
	e.Await(template, "its count", func() bool { return template.Status.Referencers == 1 })

	// An edit to a family that the object does not manage makes no revision, even if it is wrong.
	revision, inputs := config.Status.CurrentRevision, config.Status.InputsHash
	e.Update(group, func() {
		group.Spec.Configuration = *e.inline(`{lldp: {timer: 10}, ntp: {servers: [{ip: 192.0.2.123, prefer: true}]}, cdp: {rnu: false}}`).Inline
	})
	e.Mentions(e.AwaitNotReady(group, configv1alpha1.LayerInvalid), "cdp.rnu")
	e.Await(config, "the edit to be seen", func() bool { return config.Status.InputsHash != inputs })
	e.AwaitReady(config)
	e.expect(config.Status.CurrentRevision == revision && len(e.revisions()) == 1, "the revisions are %v", e.revisions())

	ports := &corev1.ConfigMap{ObjectMeta: e.Meta("ports")}
	e.Update(ports, func() {
		ports.Data["ports.yaml"] = "\ufeff" + strings.ReplaceAll(ports.Data["ports.yaml"]+"---\nlldp: {run: no}\n", "\n", "\r\n")
	})
	e.Eventually("the ConfigMap's edit", func() bool { return !has(d, "lldp run") })
	e.Delete(defaults)
}

func (e env) revisions() (names []string) {
	var list configv1alpha1.IOSXEConfigRevisionList
	e.Must(e.Client.List(e.Ctx, &list, client.InNamespace(e.Namespace)))
	for _, revision := range list.Items {
		e.Must(labtest.CheckStatus(&revision))
		names = append(names, revision.Name)
	}
	return names
}

func TestHistoryAndRollback(t *testing.T) {
	e := newEnv(t)
	d := e.device(sim.Options{})
	log := &configv1alpha1.IOSXEConfigApplyLog{ObjectMeta: e.Meta("log")}
	log.Spec.DeviceRef.Name, log.Spec.MaxEntries = d.Name(), 3
	e.Create(log)
	config := e.config("vlans", d, "vlan", `vlan: {vlans: [{id: 11}]}`, func(s *spec) { s.RevisionHistoryLimit = ptr.To[int32](2) })
	for _, id := range []string{"12", "13"} {
		e.AwaitReady(config)
		e.setSource(config, `vlan: {vlans: [{id: `+id+`}]}`)
	}
	e.AwaitReady(config)
	kept := e.revisions()
	e.expect(len(kept) == 2 && kept[1] == config.Status.CurrentRevision, "the revisions are %v", kept)

	e.Update(config, func() { config.Spec.RollbackTo = "vlans-0" })
	e.Mentions(e.AwaitNotReady(config, configv1alpha1.IntentReasonInputMissing), "vlans-0")
	e.Update(config, func() { config.Spec.RollbackTo = kept[0] })
	e.AwaitReady(config)
	e.shows(d, "vlan 12")
	e.lacks(d, "vlan 11", "vlan 13")

	e.AwaitReady(log)
	entries := log.Status.Entries
	e.expect(len(entries) == 3 && entries[2].Hash == entries[0].Hash && entries[2].SourceCR == "vlans" && entries[2].Phase == configv1alpha1.IntentInSync, "the log is %+v", entries)
}

func TestSecretsAppearNowhere(t *testing.T) {
	e := newEnv(t)
	secrets := []string{"first-Word", "second-Word", "public-Word", "named-Word"}
	e.SetSecret("words", map[string]string{
		"users": "usernames: [{name: ops, secret: first-Word}]",
		"snmp":  "snmp_server: {snmp_communities: [{name: public-Word}]}",
		"vlan":  "vlans: [{id: 10, name: named-Word}, {id: 11, name: named-Word}]",
		"wrong": "usernames: [{name: ops, second-Word: x}]",
	})
	d := e.device(sim.Options{}, over("netconf"), allowing("words", "device-credentials"))
	e.Create(&configv1alpha1.IOSXEConfigApplyLog{ObjectMeta: e.Meta("log"), Spec: configv1alpha1.IOSXEConfigApplyLogSpec{DeviceRef: v1alpha1.DeviceRef{Name: d.Name()}}})
	using := func(refs ...configv1alpha1.FamilySecretRef) func(*spec) { return func(s *spec) { s.SecretRefs = refs } }
	ref := func(family, name, key string) configv1alpha1.FamilySecretRef {
		return configv1alpha1.FamilySecretRef{Family: family, Name: name, Key: key}
	}
	const source = `aaa: {usernames: [{name: ops, privilege: 15}]}`
	both := using(ref("username", "words", "users"), ref("snmp_server", "words", "snmp"))
	e.AwaitNotReady(e.config("plan", d, "username snmp_server", source, both, func(s *spec) { s.DriftPolicy = configv1alpha1.DriftReport }), "")
	config := e.config("logins", d, "username snmp_server", source, both)
	e.AwaitReady(config)
	e.shows(d, "username ops privilege 15 secret 9 ", "snmp-server community public-Word")

	// The device's refusal repeats the value.
	e.Mentions(e.AwaitNotReady(e.config("refused", d, "vlan", "{}", using(ref("vlan", "words", "vlan"))), configv1alpha1.IntentReasonRejected), "identical name: (secret)")
	e.AwaitNotReady(e.config("wrong", d, "username", "{}", using(ref("username", "words", "wrong"))), configv1alpha1.IntentReasonInvalidIntent)
	credentials := d.Object.Spec.CredentialSecretRef.Name
	e.Mentions(e.AwaitNotReady(e.config("own", d, "username", "{}", using(ref("username", credentials, "password"))), configv1alpha1.IntentReasonInputMissing), "holds the credentials")
	e.Mentions(e.AwaitNotReady(e.config("unlisted", d, "username", "{}", using(ref("username", "other", "users"))), configv1alpha1.IntentReasonInputMissing), "allowedSecrets")

	before := d.CLI("show running-config | include username ops")
	secret := &corev1.Secret{ObjectMeta: e.Meta("words")}
	e.Update(secret, func() { secret.Data["users"] = []byte("usernames: [{name: ops, secret: second-Word}]") })
	e.Eventually("the new secret to be written", func() bool { return d.CLI("show running-config | include username ops") != before })
	e.resync(config)
	everything := e.Kubectl("get", "iosxeconfigs,iosxeconfigrevisions,iosxeconfigapplylogs,events", "--output", "yaml") + e.Logs(e.WorkerPod(d, v1alpha1.PlaneNetwork)) + e.inventory(config)
	for _, secret := range secrets {
		e.expect(!strings.Contains(everything, secret), "%s is shown", secret)
	}
	e.Delete(config)
	e.AwaitGone(config)
	e.lacks(d, "username ops", "public-Word")
}

func (e env) inventory(config *configv1alpha1.IOSXEConfig) string {
	reader, err := gzip.NewReader(bytes.NewReader(config.Status.Inventory))
	e.Must(err)
	text, err := io.ReadAll(reader)
	e.Must(err)
	return string(text)
}

func TestNXOS(t *testing.T) {
	e := newEnv(t)
	d := e.device(sim.Options{Platform: sim.N9K})
	e.AwaitReady(d.Object)
	e.expect(d.Object.Status.Facts.Model == "N9K-C9300v" && d.Object.Status.Facts.Serials[0] == d.Serials()[0], "the facts are %+v", d.Object.Status.Facts)
	e.Apply(e.Example("intent-nxos.yaml", "sw1", d.Name()))
	config := &configv1alpha1.NXOSConfig{ObjectMeta: e.Meta("leaf")}
	e.AwaitReady(config)
	e.shows(d, "hostname leaf-1", "feature lacp", "vlan 10\n  name servers", "description spine 1\n  mtu 9216")
	e.expect(!d.Unsaved(), "writeStartup did not save")

	d.Inject(sim.Fault{Kind: sim.ExpiredTokens})
	byHand(d, "no vlan 10")
	e.resync(config)
	e.shows(d, "vlan 10")
	e.AwaitNotReady(e.config("wrong-kind", d, "vlan", "{}"), configv1alpha1.IntentReasonWrongDriver)
}
