package devices

import (
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/netkubelet/netkubelet/api/v1alpha1"
	"github.com/netkubelet/netkubelet/test/internal/labtest"
	"github.com/netkubelet/netkubelet/test/lab"
	"github.com/netkubelet/netkubelet/test/sim"
)

func claimOf(serial string) *v1alpha1.ChassisClaim {
	return &v1alpha1.ChassisClaim{ObjectMeta: metav1.ObjectMeta{Namespace: lab.SystemNamespace, Name: v1alpha1.ClaimName(serial)}}
}

func TestAChassisHasOneOwnerAndCanBeHandedOver(t *testing.T) {
	e := labtest.Parallel(t)
	other := labtest.New(t)
	owner := e.ReadyDevice(sim.Options{})
	rival := &labtest.Device{Device: owner.Device, Object: &v1alpha1.CiscoDevice{ObjectMeta: other.Meta(owner.Name() + "-again"), Spec: owner.Object.Spec}}
	other.Create(rival.Object)
	pod := other.HelloPod(rival, "hello")
	other.Create(pod)
	if message := other.AwaitNotReady(rival.Object, v1alpha1.ReasonChassisClaimed); !strings.Contains(message, e.Namespace+"/"+owner.Name()) {
		t.Errorf("the message does not name the owner: %s", message)
	}
	claim := claimOf(owner.Serials()[0])
	e.Refused("editing a claim", e.TryUpdate(claim, func() { claim.Spec.Owner.UID = rival.Object.UID }), "cannot change")
	if writes := owner.Writes(); len(writes) != 0 {
		t.Errorf("the rival wrote %v", writes)
	}

	e.Delete(owner.Object)
	other.AwaitReady(rival.Object)
	other.Await(pod, "the new owner's Pod to run", func() bool { return pod.Status.Phase == corev1.PodRunning })
}

func TestAReplacementGetsNoWriteUntilItIsNamed(t *testing.T) {
	e := labtest.Parallel(t)
	device := e.ReadyDevice(sim.Options{})
	e.AwaitNode(device)
	old := device.Serials()[0]
	device.SetSerials("NEW0001X")
	resync(e, device)
	if message := e.AwaitNotReady(device.Object, v1alpha1.ReasonIdentityMismatch); !strings.Contains(message, "spec.physicalIdentity to NEW0001X") {
		t.Errorf("the message gives no way out: %s", message)
	}
	pod := e.HelloPod(device, "hello")
	e.Create(pod)
	e.Await(pod, "the Pod to be routed", func() bool { return pod.Labels[v1alpha1.LabelRoutedTo] != "" })
	e.Update(device.Object, func() { device.Object.Spec.PhysicalIdentity = "WRONG" })
	e.AwaitNotReady(device.Object, v1alpha1.ReasonIdentityMismatch)
	if writes := device.Writes(); len(writes) != 0 {
		t.Errorf("the stranger received %v", writes)
	}

	e.Update(device.Object, func() { device.Object.Spec.PhysicalIdentity = "new0001x" })
	e.Await(pod, "the Pod to run", func() bool { return pod.Status.Phase == corev1.PodRunning })
	e.AwaitGone(claimOf(old))
}

func TestAStackStaysItselfAsMembersComeAndGo(t *testing.T) {
	e := labtest.Parallel(t)
	device := e.ReadyDevice(sim.Options{Serials: []string{"STACK01A", "STACK01B"}}, func(d *v1alpha1.CiscoDevice) { d.Spec.PhysicalIdentity = "STACK01A" })
	device.SetSerials("STACK01B", "STACK01C")
	resync(e, device)
	e.Await(device.Object, "the new members", func() bool { return strings.Join(device.Object.Status.Facts.Serials, " ") == "STACK01B STACK01C" })
	e.AwaitReady(device.Object)
	for _, serial := range []string{"STACK01A", "STACK01B", "STACK01C"} {
		e.Get(claimOf(serial))
	}
}
