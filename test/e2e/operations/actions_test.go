package operations

import (
	"bytes"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/sha256"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"fmt"
	"net"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	opsv1alpha1 "github.com/netkubelet/netkubelet/api/ops/v1alpha1"
	"github.com/netkubelet/netkubelet/api/v1alpha1"
	"github.com/netkubelet/netkubelet/test/internal/labtest"
	"github.com/netkubelet/netkubelet/test/sim"
	"github.com/netkubelet/netkubelet/test/sim/yangtest"
)

const (
	reboot       = "kind: Reboot, reboot: {}"
	forcedReboot = "kind: Reboot, reboot: {force: true}"
	cancelReboot = "kind: CancelReboot, cancelReboot: {}"
	putFile      = "kind: FilePut, filePut: {path: 'flash:/put.bin', configMapName: file}"
	removeFile   = "kind: FileRemove, fileRemove: {path: 'flash:/hello.tar'}"
	killProcess  = "kind: KillProcess, killProcess: {name: pubd}"
	factoryReset = "kind: FactoryReset, factoryReset: {}"
)

func TestARebootWithAPod(t *testing.T) {
	e := newEnv(t)
	d := e.add(sim.Options{KeepReplies: true, Timings: sim.Timings{Boot: 4 * time.Second}})
	pod := e.pod("app", d)
	e.awaitRunning(pod, 0)
	e.ends(e.act("unsaved", d, reboot), "Rejected UnsavedConfig Released")
	e.ends(e.act("stale", d, forcedReboot, "notAfter: "+after(-time.Minute)), "Rejected Expired")
	e.received(d, reloadRPC, 0)

	// A forced reboot loses the app's configuration.
	action := e.act("forced", d, forcedReboot)
	e.awaitTaint(d, true)
	late := e.pod("late", d)
	e.ends(action, "Succeeded Rebooted Released")
	if apps := action.Status.Acknowledgement.Apps; action.Status.Via != opsv1alpha1.ViaRESTCONF || !slices.ContainsFunc(apps, func(app opsv1alpha1.AcknowledgedApp) bool {
		return app.Pod == e.Namespace+"/app" && app.State == sim.Running
	}) {
		t.Errorf("via %s, with the apps %+v", action.Status.Via, apps)
	}
	sent := d.Requests(reloadRPC)[0].Time
	if slices.ContainsFunc(d.Writes(), func(entry sim.Entry) bool {
		return entry.Time.After(sent) && entry.Time.Before(action.Status.CompletionTime.Time)
	}) {
		t.Errorf("a write did not wait: %+v", d.Writes())
	}
	e.awaitTaint(d, false)
	e.awaitRunning(pod, 1)
	e.awaitRunning(late, 0)

	e.Apply(e.Example("reboot.yaml", "sw1", d.Name()))
	e.ends(&opsv1alpha1.IOSXEOperationalAction{ObjectMeta: e.Meta("reboot")}, "Succeeded Rebooted Released")
	e.received(d, "save-config", 1)
	e.received(d, reloadRPC, 2)
	t.Run("payloads", func(t *testing.T) { yangtest.CheckJournal(t, d.Journal()) })
}

func TestTheQueueAndCancelling(t *testing.T) {
	e := newEnv(t)
	d := e.add(sim.Options{Platform: sim.C9300FullGNOI})
	delayed := e.act("delayed", d, "kind: Reboot, reboot: {delaySeconds: 3600}")
	e.AwaitNotReady(delayed, "Delaying")
	var queue []*opsv1alpha1.IOSXEOperationalAction
	for _, name := range []string{"z", "deleted", "a", "m"} {
		queue = append(queue, e.act(name, d, "kind: Reboot, reboot: {message: "+name+"}"))
		if message := e.AwaitNotReady(queue[len(queue)-1], "WaitingForFence"); !strings.Contains(message, "IOSXEOperationalAction/delayed") {
			t.Error(message)
		}
	}
	e.Delete(queue[1])
	e.AwaitGone(queue[1])
	e.Kill(e.WorkerPod(d, v1alpha1.PlaneNetwork))
	e.ends(e.act("cancel", d, cancelReboot), "Succeeded Cancelled")
	e.ends(delayed, "Cancelled CancelledByRequest Released")

	e.ends(queue[3], "Succeeded Rebooted Released")
	reboots := d.Requests("System/Reboot")
	reboots = slices.DeleteFunc(reboots, func(entry sim.Entry) bool { return !entry.Mutating })
	for i, name := range []string{"z", "a", "m"} {
		if len(reboots) != 3 || !strings.Contains(reboots[i].Body, `"`+name+`"`) {
			t.Fatalf("reboots: %+v", reboots)
		}
	}
	e.received(d, "CancelReboot", 0)
}

// provisioning creates a provisioning Secret, and returns the device's setting and the action's fields.
func (e env) provisioning() (edit func(*v1alpha1.CiscoDevice), fields string) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	e.Must(err)
	authority := &x509.Certificate{Subject: pkix.Name{CommonName: "CA"}, NotAfter: time.Now().Add(time.Hour), IsCA: true, BasicConstraintsValid: true}
	issue := func(template *x509.Certificate) string {
		der, err := x509.CreateCertificate(rand.Reader, template, authority, key.Public(), key)
		e.Must(err)
		return string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der}))
	}
	one := []string{"XX"}
	leaf, root := issue(&x509.Certificate{
		Subject:  pkix.Name{CommonName: "switch", Country: one, Province: one, Organization: one, OrganizationalUnit: one},
		NotAfter: authority.NotAfter, IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)},
	}), issue(authority)
	private, err := x509.MarshalPKCS8PrivateKey(key)
	e.Must(err)
	e.SetSecret("gnxi", map[string]string{"tls.crt": leaf, "ca.crt": root, "ca.key": string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: private}))})
	return func(device *v1alpha1.CiscoDevice) {
		device.Spec.XE.GNOI = &v1alpha1.XEGNOI{CertificateProvisioning: &v1alpha1.CertificateProvisioning{
			CertificateID: "gnxi", SecretRef: v1alpha1.SecretRef{Name: "gnxi"}, ReplaceTargetCABundle: true,
		}}
	}, fmt.Sprintf("kind: ProvisionCertificate, provisionCertificate: {certificateID: gnxi, publicMaterialSHA256: '%x'}", sha256.Sum256([]byte(leaf+root)))
}

func (e env) createFile() {
	e.Create(&corev1.ConfigMap{ObjectMeta: e.Meta("file"), BinaryData: map[string][]byte{"content": bytes.Repeat([]byte{0, 1, 2}, 50_000)}})
}

func TestEachActionUsesWhatTheDeviceHas(t *testing.T) {
	e := newEnv(t)
	e.createFile()
	provisioned, provision := e.provisioning()
	plain, full, bare := sim.Options{}, sim.Options{Platform: sim.C9300FullGNOI}, sim.Options{Quirks: sim.Quirks{NoGNOI: true, NoSCP: true, ReloadNeverAnswers: true}}
	cases := []struct {
		options            sim.Options
		fields, want, call string
		via                opsv1alpha1.Via
	}{
		{bare, reboot, "Succeeded Rebooted Released", reloadRPC, "RESTCONF"},
		{plain, "kind: Reboot, reboot: {method: WARM}", "Rejected Unsupported Released", "", "None"},
		{full, "kind: Reboot, reboot: {method: HALT}", "Succeeded Accepted Quarantined", "System/Reboot", "gNOI"},
		{plain, cancelReboot, "Succeeded Confirmed", "reload cancel", "CLI"},
		{full, cancelReboot, "Succeeded Confirmed", "System/CancelReboot", "gNOI"},
		{plain, killProcess, "Rejected Unsupported Released", "", "None"},
		{full, killProcess, "Succeeded Confirmed Released", "KillProcess", "gNOI"},
		{full, "kind: KillProcess, killProcess: {pid: 7}", "Rejected DeviceRefused Released", "KillProcess", "gNOI"},
		{plain, putFile, "Succeeded Confirmed Released", "scp -t", "SCP"},
		{full, putFile, "Succeeded Confirmed Released", "File/Put", "gNOI"},
		{bare, putFile, "Rejected DeviceRefused Released", "scp -t", "SCP"},
		{plain, removeFile, "Succeeded Confirmed Released", "rpc:delete", "RESTCONF"},
		{full, removeFile, "Succeeded Confirmed Released", "File/Remove", "gNOI"},
		{plain, "kind: FileRemove, fileRemove: {path: 'flash:/absent'}", "Succeeded AlreadyAbsent Released", "", ""},
		{plain, factoryReset, "Succeeded Accepted Quarantined", "FactoryReset/Start", "gNOI"},
		{bare, factoryReset, "Rejected Unsupported Released", "", "None"},
		{bare, "kind: FactoryReset, factoryReset: {factoryOS: true, retainCerts: false}", "Succeeded Accepted Quarantined", "rpc:factory-reset", "RESTCONF"},
		{sim.Options{Quirks: sim.Quirks{Unprovisioned: true}}, provision, "Succeeded Confirmed Released", "CertificateManagement/Install", "gNOI"},
		{sim.Options{Quirks: sim.Quirks{Unprovisioned: true}}, provision[:len(provision)-66] + strings.Repeat("a", 64) + "'}", "Rejected CannotBeSent Released", "", ""},
		{sim.Options{Platform: sim.N9K}, reboot, "Rejected Unsupported", "", "None"},
	}
	devices, actions := make([]*labtest.Device, len(cases)), make([]*opsv1alpha1.IOSXEOperationalAction, len(cases))
	for i, c := range cases {
		// A wiped device refuses the login, which must not hold the others back.
		c.options.Username = fmt.Sprint("user", i)
		var edits []func(*v1alpha1.CiscoDevice)
		if c.options.Quirks.Unprovisioned {
			edits = append(edits, provisioned)
		}
		if devices[i] = e.add(c.options, edits...); c.fields == cancelReboot {
			devices[i].CLI("reload in 30", "y")
		}
	}
	for i, c := range cases {
		actions[i] = e.act(devices[i].Name(), devices[i], c.fields, "notAfter: "+after(time.Hour))
	}
	for i, c := range cases {
		e.ends(actions[i], c.want)
		writes := devices[i].Writes()
		if c.call == "" && len(writes) > 0 || c.call != "" && (len(writes) != 1 || !writes[0].Matches(c.call)) || actions[i].Status.Via != c.via {
			t.Errorf("%s: via %q, and the writes %+v", c.fields, actions[i].Status.Via, writes)
		}
		if c.fields == cancelReboot && !strings.HasPrefix(devices[i].CLI("show reload"), "No reload") {
			t.Error("the reload is still scheduled")
		}
	}
}

func TestAWorkerThatWasAwayLooksMoreThanOnce(t *testing.T) {
	e := newEnv(t)
	d := e.add(sim.Options{Timings: sim.Timings{Boot: 5 * time.Second}})
	action := e.act("reboot", d, "kind: Reboot, reboot: {timeoutSeconds: 10}")
	worker := e.WorkerPod(d, v1alpha1.PlaneNetwork)
	pid := e.PID(worker)
	e.Eventually("the reload", func() bool { return d.Reloads() > 0 })
	e.Freeze(worker)
	e.Eventually("the time to run out", func() bool {
		return time.Since(d.Requests(reloadRPC)[0].Time) > 10*time.Second && time.Since(d.BootTime()) < time.Hour
	})
	d.Inject(sim.Fault{Kind: sim.MalformedReply, Operation: "device-hardware", Count: 3})
	_ = syscall.Kill(pid, syscall.SIGKILL) // The manager may have ended it, since its Lease has lapsed.
	e.ends(action, "Succeeded Rebooted Released")
}

func TestQuarantineAndItsLift(t *testing.T) {
	e := newEnv(t)
	d := e.add(sim.Options{})
	d.Inject(sim.Fault{Kind: sim.LostRequest, Operation: reloadRPC, Count: 1})
	d.Inject(sim.Fault{Kind: sim.MalformedReply, Operation: "install-oper", Count: 1})
	e.ends(e.act("reboot", d, "kind: Reboot, reboot: {timeoutSeconds: 10}"), "Failed OutcomeUnknown Quarantined")
	e.AwaitMetric(e.ManagerPod(), "netkubelet_device_fence{", `device="`+d.Name()+`"`, `state="Quarantined"`)
	if reads := len(d.Requests("install-oper")); reads < 3 {
		t.Errorf("%d checks for an install, want one that cannot be read, its repeat, and one just before the call", reads)
	}
	if shown := e.AwaitCondition(d.Object, v1alpha1.ConditionMaintenance, metav1.ConditionTrue, v1alpha1.ReasonQuarantined); !strings.Contains(shown.Message, "/reboot") {
		t.Error(shown.Message)
	}
	e.awaitTaint(d, true)
	next := e.act("next", d, reboot)
	e.AwaitNotReady(next, v1alpha1.ReasonQuarantined)
	e.ends(e.act("stop", d, cancelReboot), "Succeeded Cancelled")
	e.ends(next, "Cancelled CancelledByRequest Released")
	e.ends(e.act("cancel", d, cancelReboot), "Succeeded Confirmed")
	next = e.act("later", d, reboot)
	e.AwaitNotReady(next, v1alpha1.ReasonQuarantined)

	lease := fenceLease(d)
	e.Refused("clearing the fence's holder", e.TryUpdate(lease, func() { lease.Spec.HolderIdentity = nil }), "not edited by hand")
	e.Refused("deleting the fence", e.Client.Delete(e.Ctx, lease), "not edited by hand")
	e.Get(lease)
	lease.Spec.HolderIdentity = nil
	e.Refused("a worker clears the fence's holder", e.AsPod(e.WorkerPod(d, v1alpha1.PlaneNetwork)).Update(e.Ctx, lease), "not edited by hand")

	me := e.Kubectl("auth", "whoami", "-o", "jsonpath={.status.userInfo.username}")
	e.Refused("a lift in another's name", e.TryApply(e.Example("quarantine-lift.yaml", "sw1", d.Name())), "must be your own user name, "+me)
	e.Apply(e.Example("quarantine-lift.yaml", "sw1", d.Name(), "your-user-name", me, "after-reboot", "old", "operation: reboot", "operation: earlier"))
	e.AwaitNotReady(&opsv1alpha1.DeviceQuarantineLift{ObjectMeta: e.Meta("old")}, "AnotherQuarantine")
	e.received(d, reloadRPC, 1)

	e.Apply(e.Example("quarantine-lift.yaml", "sw1", d.Name(), "your-user-name", me))
	if message := e.AwaitEvent(d.Object, "QuarantineLifted"); !strings.Contains(message, me) || !strings.Contains(message, "console") {
		t.Error(message)
	}
	e.ends(next, "Succeeded Rebooted Released")
	e.awaitTaint(d, false)
}

func TestDeletionsWaitForTheOutcome(t *testing.T) {
	e := newEnv(t)
	d, forced := e.add(sim.Options{Timings: sim.Timings{Boot: 5 * time.Second}}), e.add(sim.Options{})
	action := e.act("reboot", d, reboot)
	e.AwaitNotReady(action, "AwaitingReturn")
	e.Delete(action)
	e.Delete(d.Object)
	e.AwaitGone(action)
	if time.Since(d.BootTime()) > time.Hour {
		t.Error("the action went before the device was back")
	}
	e.AwaitGone(d.Object)
	e.AwaitGone(fenceLease(d))

	// Removing the finalizer by hand does not free the device.
	forced.Inject(sim.Fault{Kind: sim.LostRequest})
	action = e.act("forced", forced, reboot)
	e.AwaitNotReady(action, "AwaitingReturn")
	e.Delete(action)
	e.Update(action, func() { action.Finalizers = nil })
	e.AwaitCondition(forced.Object, v1alpha1.ConditionMaintenance, metav1.ConditionTrue, v1alpha1.ReasonQuarantined)
}
