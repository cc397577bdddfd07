package plugin

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	configv1alpha1 "github.com/netkubelet/netkubelet/api/config/v1alpha1"
	"github.com/netkubelet/netkubelet/api/v1alpha1"
	"github.com/netkubelet/netkubelet/test/internal/labtest"
	"github.com/netkubelet/netkubelet/test/sim"
)

func TestWithNothingAllowedToWrite(t *testing.T) {
	e := env{labtest.New(t)}
	good, bad := e.Simulate(sim.Options{}), e.Simulate(sim.Options{Quirks: sim.Quirks{NoSCP: true}})
	good.CLI("configure terminal", "vlan 30", "name GUESTS", "end")
	e.enrols(good, bad)
	e.diagnoses(good, bad)
	e.reads(good, bad)
	e.readsANexus(good)
	e.grants()
	e.verifies()
	e.leftNoQuery()
	if count := configWrites(good) + configWrites(bad); count > 0 {
		t.Errorf("the devices got %d writes", count)
	}
}

// enrols leaves the second device with the wrong pin.
func (e env) enrols(good, bad *labtest.Device) {
	sheet := "\ufeffInventory;;\r\n\r\nHostname;IP Address;Port;SSH Port;NETCONF Port;gNOI Port;Fingerprint;Host Key;Label:role\r\n"
	for _, d := range []*labtest.Device{good, bad} {
		ports := d.Ports()
		sheet += fmt.Sprintf("%s;%s;%d;%d;%d;%d;%s;%s;access\r\n;;\r\n", strings.ToUpper(d.Name()), d.Host(), ports.HTTP, ports.SSH, ports.NETCONF, ports.GRPC,
			map[bool]string{true: d.Fingerprint(), false: strings.Repeat("0", 64)}[d == good], d.HostKeyFingerprint())
	}
	file := filepath.Join(e.T.TempDir(), "inventory.csv")
	e.Must(os.WriteFile(file, []byte(sheet), 0o600))
	add := "add -f " + file + " --username admin --pool all --app-vlan 200 --secret own --password-file -"
	e.try(sim.DefaultPassword+"\n", add).exits(1).prints(good.Name()+" created Ready", bad.Name()+" created Untrusted").lacks(sim.DefaultPassword)
	e.try(sim.DefaultPassword, add+" --wait=false").exits(0).prints(good.Name() + " unchanged")
	e.try("another", add).exits(1).says("Secret own exists with another password")
}

func (e env) diagnoses(good, bad *labtest.Device) {
	var status struct {
		Problems []struct{ Name, Reason, Message string }
		Devices  []struct{ Name string }
	}
	viewer := e.as("viewer")
	e.nk(0, "status -o json %s", viewer).decode(&status)
	if len(status.Problems) == 0 || status.Problems[0].Reason != v1alpha1.ReasonUntrusted || status.Devices[0].Name != bad.Name() {
		e.T.Errorf("the problem is not first: %+v", status)
	}
	e.nk(2, "doctor %s %s", good.Name(), viewer).says("roles operator and developer")
	e.nk(0, "doctor %s", good.Name()).prints("trust Passed", "login Passed", "iox Passed", "storage Passed", "ssh Passed", "scp Passed", "netconf Passed", "gnmi Passed", "gnoi Passed")
	e.nk(1, "doctor %s", bad.Name()).prints("reachability Passed", "trust Failed", bad.Fingerprint(), "login Skipped", "! scp (optional) ip scp server enable")
	if requests := bad.Requests("restconf"); len(requests) > 0 {
		e.T.Errorf("a server that is not trusted got %v", requests)
	}
	e.nk(1, "show -l role=access vlan brief").prints(good.Name()+" <==", "GUESTS").says(bad.Name() + ": the device is not Ready (Untrusted")

	mend := fmt.Sprintf("add %s -n %s --update --tls-fingerprint ", bad.Name(), e.Namespace)
	e.nk(0, "status").prints(mend + "DIGEST")
	e.nk(1, "add %s --address %s --username admin --tls-fingerprint %s", bad.Name(), bad.Host(), bad.Fingerprint()).says("add --update")
	bad.Inject(sim.Fault{Kind: sim.IOxOff})
	e.nk(0, "%s", mend+bad.Fingerprint()).prints("updated Ready")
	e.try(sim.DefaultPassword, "add "+bad.Name()+" --update --password-file - --wait=false").exits(0).says("Secret device-credentials instead of own")
	e.nk(0, "add %s --update --secret own", bad.Name()).prints("updated Ready")
	e.nk(1, "doctor %s", bad.Name()).prints("iox Failed", "! iox iox", "ssh Passed")
}

// besideIntent could change a device, and diff cannot tell how.
const besideIntent = `---
{apiVersion: v1, kind: Secret, metadata: {name: snmp}, stringData: {fragment: "snmp_communities: [{name: hush}]"}}
---
apiVersion: cisco.vk/v1alpha1
kind: CiscoDevice
metadata: {name: new}
spec: {driver: XE, address: 192.0.2.1, username: u, credentialSecretRef: {name: own}, configPrereqs: {configuration: {vlan: {vlans: [{id: 5}]}}}}
---
apiVersion: cisco.vk/v1alpha1
kind: CiscoDevice
metadata: {name: %s, labels: {role: %s}}
spec: {driver: XE, address: 192.0.2.2, username: u, credentialSecretRef: {name: own}}
---
apiVersion: config.cisco.vk/v1alpha1
kind: NetworkControllerConfig
metadata: {name: fabric}
spec: {controllerRef: {name: sdwan}, managedSections: [sites], modelSource: {format: netascode-sdwan, modelVersion: 1.5.0}, source: {inline: {sdwan: {}}}}
`

func (e env) reads(good, bad *labtest.Device) {
	developer := e.as("developer")
	e.nk(0, "topology").prints(`n2["dist1"]:::unmanaged`, `n1 ---|"GigabitEthernet1/0/2 – TenGigabitEthernet1/0/1"| n3`).lacks(`"Gi1/0/1`)
	e.nk(0, "topology -o dot").prints(`n2 [label="dist1", style=dashed];`).lacks(":::unmanaged")
	imported := e.nk(0, "import %s %s", good.Name(), developer).prints("name: GUESTS", "# - aaa.usernames[name=admin]").lacks(sim.DefaultPassword, "$9$").out
	e.try(imported, "diff -f - "+developer).exits(0).says("no difference").lacks("compared")
	e.try("system: {enable_secret: hush}", "diff -f - --device "+good.Name()).exits(0).says("not compared: system.enable_secret", "no difference in what was compared").lacks("hush")
	e.try(imported+fmt.Sprintf(besideIntent, good.Name(), "access"), "diff -f - -o json").exits(0).prints(`"object": "Secret snmp"`).lacks("hush", "labels differ").
		says("Secret snmp: not compared", "CiscoDevice new: spec.configPrereqs is not compared", "NetworkControllerConfig fabric: not compared", "no difference in what was compared")
	e.try(imported+fmt.Sprintf(besideIntent, good.Name(), "core"), "diff -f -").exits(0).says("CiscoDevice " + good.Name() + ": its labels differ")
	e.try(strings.Replace(imported, "GUESTS", "VISITORS", 1), "diff -f - "+developer).exits(1).prints("- vlan/vlan-list[id=30]/name: GUESTS + vlan/vlan-list[id=30]/name: VISITORS")
	e.try(strings.Replace(imported, "id: 30", "id: 5000", 1), "diff -f -").exits(2).says("from 1 to 4094")
	e.try(imported, "diff -f - --device "+bad.Name()).exits(2).says("other devices than " + bad.Name())
	e.nk(1, "reboot %s --yes", good.Name()).says("gnoi.enableWriteClass")

	defaults := &configv1alpha1.IOSXEConfigDefaults{ObjectMeta: metav1.ObjectMeta{Name: "everywhere"}}
	defaults.Spec.Configuration.Raw = []byte(`{"vlan": {"vlans": [{"id": 77}]}}`)
	e.Create(defaults)
	if refused := e.nk(1, "import %s --families vlan --drift-policy revert", good.Name()).says("IOSXEConfigDefaults", "id=77"); refused.out != "" {
		e.T.Errorf("it printed intent that would change the device: %s", refused.out)
	}
	e.Update(defaults, func() { defaults.Spec.Configuration.Raw = []byte(`{"system": {"enable_secret": "hush"}}`) })
	e.nk(1, "import %s --families system --drift-policy revert", good.Name()).says("not certain", "system.enable_secret").lacks("hush")
	e.Delete(defaults)

	bad.Inject(sim.Fault{Kind: sim.Offline})
	e.nk(1, "doctor %s", bad.Name()).prints("reachability Failed", "ip http secure-server").lacks("\ncrypto key generate")

	link := filepath.Join(e.T.TempDir(), "kubectl_complete-nk")
	e.Must(os.Symlink(labtest.Binary("kubectl-nk"), link))
	complete := labtest.Cluster().Dir.Command(e.Ctx, "kubectl", "__complete", "nk", "doctor", "-n", e.Namespace, "")
	complete.Env = append(complete.Env, "PATH="+filepath.Dir(link)+":"+filepath.Dir(labtest.Binary("kubectl-nk")))
	if offered, err := complete.Output(); err != nil || !strings.Contains(string(offered), good.Name()+"\n") {
		e.T.Errorf("kubectl completes %q: %v", offered, err)
	}
}

// readsANexus gives the Nexus the host name of the Catalyst's first neighbour, and the Catalyst that of the Nexus's.
func (e env) readsANexus(catalyst *labtest.Device) {
	nexus := e.ReadyDevice(sim.Options{Platform: sim.N9K}, labtest.InPool("all"), func(device *v1alpha1.CiscoDevice) { device.Spec.CredentialSecretRef.Name = "own" })
	nexus.CLI("configure terminal", "hostname dist1", "feature lldp", "interface Ethernet1/3", "description password hush", "end")
	catalyst.CLI("configure terminal", "hostname spine1", "end")

	e.nk(0, "show %s running-config | include description", nexus.Name()).prints("description password <redacted>").lacks("hush", "hostname")
	e.nk(1, "show %s nonsense", nexus.Name()).says("does not know")
	// IOS-XE would take both for a pattern.
	e.nk(1, "show %s version | include a|vsh", nexus.Name()).says("nothing was sent")
	e.nk(1, "show %s version | include a > bootflash:x", nexus.Name()).says("nothing was sent")

	var drawn struct {
		Nodes []struct{ Name string }
		Links []struct{ Protocols []string }
	}
	e.nk(0, "topology %s %s -o json", catalyst.Name(), nexus.Name()).prints(`"dist2"`, `"spine2(`, `"Ethernet1/2"`).lacks("dist1", "spine1").decode(&drawn)
	if len(drawn.Nodes) != 4 || fmt.Sprint(drawn.Links) != "[{[CDP LLDP]} {[CDP LLDP]} {[CDP LLDP]} {[CDP LLDP]}]" {
		e.T.Errorf("it drew %+v", drawn)
	}
	var sent []string
	for _, entry := range nexus.Requests("POST ins") {
		sent = append(sent, entry.Body)
	}
	want := []string{"show running-config | include description", "show nonsense", "show cdp neighbors detail", "show lldp neighbors detail"}
	if !slices.Equal(sent, want) || len(nexus.Writes()) > 0 {
		e.T.Errorf("the Nexus got the commands %q and the writes %v", sent, nexus.Writes())
	}
}

func (e env) grants() {
	shop, worker := labtest.New(e.T).Namespace, "system:serviceaccount:"+e.Namespace+":netkubelet-app-hosting"
	e.nk(1, "grant %s", e.Namespace).says("nothing was granted", "passwords")
	e.nk(0, "grant %s", shop).prints("created")
	e.Eventually("the grant to apply", func() bool { return e.Can(worker, shop, "get secrets") })
	e.nk(0, "grant %s", shop).prints("unchanged")
	e.nk(0, "grant %s --revoke", shop)
	e.Eventually("the grant to end", func() bool { return !e.Can(worker, shop, "get secrets") })
}

func (e env) verifies() {
	e.nk(0, "verify").prints("policies Passed", "refusals Passed", "manager Passed", "workers Passed", "grants Passed").lacks("unnoticed")
	e.nk(2, "verify --as nobody").says("forbidden")

	// No dry run reaches this policy, and no Helm value changes it, which would then conflict with the edit.
	policy := &admissionv1.ValidatingAdmissionPolicy{ObjectMeta: metav1.ObjectMeta{Name: "netkubelet-device-secrets"}}
	e.Get(policy)
	installed := policy.DeepCopy()
	e.Update(policy, func() { policy.Spec.Validations[0].Expression = "true" })
	e.nk(1, "verify").prints("policies Failed admission policy netkubelet-device-secrets has been edited")
	e.Update(policy, func() { policy.Spec, policy.Annotations = installed.Spec, nil })
	e.nk(0, "verify").prints("policies Warning an edit to netkubelet-device-secrets would go unnoticed")
	e.Update(policy, func() { policy.Annotations = installed.Annotations })

	binding := &admissionv1.ValidatingAdmissionPolicyBinding{ObjectMeta: metav1.ObjectMeta{Name: "netkubelet-worker-pods"}}
	enforce := func(action admissionv1.ValidationAction) {
		e.Update(binding, func() { binding.Spec.ValidationActions = []admissionv1.ValidationAction{action} })
	}
	enforce(admissionv1.Audit)
	defer enforce(admissionv1.Deny)
	defer e.Grant("system:serviceaccount:"+e.Namespace+":netkubelet-network-management", e.Namespace, "list secrets")()
	defer e.Grant("system:serviceaccount:netkubelet-system:netkubelet-manager", "default", "get secrets")()
	var found result
	e.Eventually("the API server to drop the policy", func() bool {
		found = e.try("", "verify")
		return strings.Contains(found.out, "admission lets you create a workload")
	})
	found.exits(1).prints("netkubelet-worker-pods no longer denies", "netkubelet-network-management may list secrets", "grants Failed",
		"in namespace default, the account netkubelet-system/netkubelet-manager may get secrets")
}
