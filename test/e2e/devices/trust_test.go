package devices

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"net"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/netkubelet/netkubelet/api/v1alpha1"
	"github.com/netkubelet/netkubelet/test/internal/labtest"
	"github.com/netkubelet/netkubelet/test/lab"
	"github.com/netkubelet/netkubelet/test/sim"
)

// certificateWithAddress is its own authority.
func certificateWithAddress(e *labtest.Env) (certificate *tls.Certificate, authority map[string]string) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	e.Must(err)
	template := &x509.Certificate{IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}, NotAfter: time.Now().Add(time.Hour), IsCA: true, BasicConstraintsValid: true}
	der, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	e.Must(err)
	return &tls.Certificate{Certificate: [][]byte{der}, PrivateKey: key},
		map[string]string{"ca.crt": string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der}))}
}

func resync(e *labtest.Env, device *labtest.Device) {
	annotate(e, device.Object, v1alpha1.AnnotationResync, time.Now().String())
}

func refusals(device *labtest.Device) int {
	return len(slices.DeleteFunc(device.Journal(), func(entry sim.Entry) bool { return !entry.LoginRefused }))
}

func TestNoPasswordIsSentBeforeTheCertificatePasses(t *testing.T) {
	e := labtest.Parallel(t)
	device := e.AddDevice(sim.Options{}, func(d *v1alpha1.CiscoDevice) { d.Spec.TLS = nil })
	for _, wrong := range []*v1alpha1.DeviceTLS{nil, {Fingerprints: []string{strings.Repeat("0", 64)}}} {
		e.Update(device.Object, func() { device.Object.Spec.TLS = wrong })
		if message := e.AwaitNotReady(device.Object, v1alpha1.ReasonUntrusted); !strings.Contains(message, device.Fingerprint()) {
			t.Errorf("the message lacks the fingerprint: %s", message)
		}
	}
	if journal := device.Journal(); len(journal) != 0 {
		t.Errorf("an untrusted device received %v", journal)
	}
	for _, right := range []*v1alpha1.DeviceTLS{{Fingerprints: []string{"SHA256:" + strings.ToUpper(device.Fingerprint())}}, {InsecureSkipVerify: true}} {
		e.Update(device.Object, func() { device.Object.Spec.TLS = right })
		e.AwaitReady(device.Object)
	}
}

func TestAPasswordAndACARotateWithoutARestart(t *testing.T) {
	e := labtest.Parallel(t)
	first, firstCA := certificateWithAddress(e)
	device := e.AddDevice(sim.Options{Certificate: first}, func(d *v1alpha1.CiscoDevice) {
		d.Spec.TLS = &v1alpha1.DeviceTLS{CASecretRef: &v1alpha1.SecretRef{Name: "ca"}}
	})
	e.AwaitNotReady(device.Object, v1alpha1.ReasonCredentialsMissing)
	e.SetSecret("ca", firstCA)
	e.AwaitReady(device.Object)
	worker := e.WorkerPod(device, v1alpha1.PlaneAppHosting)
	pid := e.PID(worker)

	second, secondCA := certificateWithAddress(e)
	device.SetCertificate(second)
	device.SetPassword(sim.DefaultUsername, "rotated-s3cret")
	resync(e, device)
	e.AwaitNotReady(device.Object, v1alpha1.ReasonUntrusted)
	e.SetSecret("ca", secondCA)
	e.AwaitNotReady(device.Object, v1alpha1.ReasonLoginRefused)
	e.SetSecret(lab.CredentialsSecret, map[string]string{"password": "rotated-s3cret\n"})
	e.AwaitReady(device.Object)

	if e.PID(worker) != pid {
		t.Error("the worker restarted")
	}
	visible := e.Logs(worker) + e.Logs(e.ManagerPod()) + e.Kubectl("get", "ciscodevices,events,deployments,pods,leases", "-o", "yaml")
	if strings.Contains(visible, "rotated-s3cret") || strings.Contains(visible, sim.DefaultPassword) {
		t.Error("a password is in a log or object")
	}
}

func TestNextPasswordLeavesNoGap(t *testing.T) {
	e := labtest.Parallel(t)
	e.SetSecret(lab.CredentialsSecret, map[string]string{"password": sim.DefaultPassword, "nextPassword": "next"})
	device := e.ReadyDevice(sim.Options{})
	device.SetPassword(sim.DefaultUsername, "next")
	e.RunPod(device, "hello")
	if refusals(device) == 0 || slices.ContainsFunc(e.Events(device.Object), func(event corev1.Event) bool { return event.Reason == v1alpha1.ReasonLoginRefused }) {
		t.Errorf("after %d refusals the events are %v", refusals(device), e.Events(device.Object))
	}
}

func TestAPoolWithAWrongPasswordDoesNotLockTheAccount(t *testing.T) {
	e := labtest.Parallel(t)
	var devices []*labtest.Device
	for range 12 {
		devices = append(devices, e.AddDevice(sim.Options{Password: "other"}, labtest.InPool("a")))
	}
	total := 0
	for _, device := range devices {
		e.AwaitNotReady(device.Object, v1alpha1.ReasonLoginRefused)
		total += refusals(device)
	}
	// Each of the two workers may try twice, and on a slow machine again after its first back-off.
	if total > 8 {
		t.Errorf("twelve devices caused %d refusals", total)
	}
}
