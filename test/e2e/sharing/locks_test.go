package sharing

import (
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	policy "github.com/netkubelet/netkubelet/api/policy/v1alpha1"
	"github.com/netkubelet/netkubelet/api/v1alpha1"
	"github.com/netkubelet/netkubelet/test/internal/labtest"
	"github.com/netkubelet/netkubelet/test/sim"
)

var critical = map[string]string{"tier": "critical"}

func lock(e *labtest.Env, name string, operations ...policy.Operation) *policy.Lock {
	return &policy.Lock{ObjectMeta: e.Meta(name), Spec: policy.LockSpec{
		Operations: operations, Matcher: map[string]v1alpha1.LabelValue{"tier": "critical"}, Reason: "exam week",
	}}
}

// awaitRefusal waits for the API server's own cache to see a Lock.
func awaitRefusal(e *labtest.Env, lockName string, attempt func() error) {
	e.T.Helper()
	e.Eventually("Lock "+lockName+" to refuse", func() bool {
		err := attempt()
		return err != nil && strings.Contains(err.Error(), "Lock "+lockName+" refuses this: exam week")
	})
}

func awaitPass(e *labtest.Env, attempt func() error) {
	e.T.Helper()
	labtest.Eventually(e.T, attempt)
}

func TestALockOnOurKinds(t *testing.T) {
	e := labtest.Parallel(t)
	const rights = "patch,delete ciscodevices.cisco.vk"
	anyone, owner := e.NewUser("anyone", rights), e.NewUser("owner", rights)
	held := lock(e, "exams", policy.OperationUpdate, policy.OperationDelete)
	held.Spec.Exclusive = &policy.Exclusive{Name: "owner"}
	e.Create(held)
	// The device comes second, so its finalizer and status are written under the lock.
	device := e.ReadyDevice(sim.Options{}, labtest.InPool("a"), func(d *v1alpha1.CiscoDevice) { d.Labels = critical }).Object
	other := e.AddDevice(sim.Options{}, labtest.InPool("a")).Object
	const edit = `{"spec":{"maxPods":3}}`

	awaitRefusal(e, "exams", func() error { return anyone.Merge(device, edit) })
	e.Refused("deleting", anyone.Delete(device), "Lock exams")
	e.Refused("removing the label", anyone.Merge(device, `{"metadata":{"labels":null}}`), "Lock exams")
	e.Refused("removing the finalizer", anyone.Merge(device, `{"metadata":{"finalizers":null}}`), "Lock exams")
	e.Allowed("applying it unchanged", anyone.Merge(device, `{}`))
	e.Allowed("a device that does not match", anyone.Merge(other, edit))
	e.Allowed("the exclusive user", owner.Merge(device, edit))
	e.Update(held, func() { held.Spec.Exclusive.UID = "somebody-else" })
	awaitRefusal(e, "exams", func() error { return owner.Merge(device, edit) })

	e.Update(held, func() { held.Spec.ExpiresAt = new(metav1.NewTime(time.Now().Add(2 * time.Second))) })
	e.AwaitPhase(held, policy.LockExpired)
	awaitPass(e, func() error { return anyone.Delete(device) })

	for name, operation := range map[string]policy.Operation{"freeze": policy.OperationConfigure, "keep": policy.OperationDelete} {
		e.Create(lock(e, name, operation))
		awaitRefusal(e, name, func() error { return anyone.Merge(device, `{"metadata":{"labels":{"tier":"other"}}}`) })
		e.Allowed("an edit under "+name, anyone.Merge(device, edit))
		e.Delete(lock(e, name))
	}
}

func TestALockOnKubernetesKindsNeedsTheNamespaceToOptIn(t *testing.T) {
	e := labtest.Parallel(t)
	anyone := e.NewUser("anyone", "patch,delete configmaps", "patch,delete services", "delete pods")
	device := e.AddDevice(sim.Options{})
	settings, pod := &corev1.ConfigMap{ObjectMeta: e.Meta("settings")}, e.HelloPod(device, "hello")
	service := &corev1.Service{ObjectMeta: e.Meta("extra"), Spec: corev1.ServiceSpec{ClusterIP: corev1.ClusterIPNone}}
	settings.Labels, pod.Labels, service.Labels = critical, critical, critical
	held := lock(e, "exams", policy.OperationUpdate, policy.OperationDelete)
	e.Create(held, settings, service)
	e.AwaitReady(held)
	e.Allowed("before opting in", anyone.Delete(settings))

	e.Kubectl("label", "namespace", e.Namespace, "policy.cisco.vk/locks=enabled")
	awaitRefusal(e, "exams", func() error { return anyone.Merge(settings, `{"data":{"a":"b"}}`) })
	e.Refused("a kind from the Helm values", anyone.Delete(service), "Lock exams")

	// Routing, status and the final deletion all pass.
	e.Create(pod)
	e.Await(pod, "the locked Pod to run", func() bool { return pod.Status.Phase == corev1.PodRunning })
	e.Refused("deleting the Pod", anyone.Delete(pod), "Lock exams")
	e.Update(held, func() { held.Spec.Exclusive = &policy.Exclusive{Name: "anyone"} })
	awaitPass(e, func() error { return e.AsUser("anyone").Delete(e.Ctx, pod) })
	e.AwaitGone(pod)

	namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: e.Namespace}}
	e.Delete(namespace)
	e.AwaitGone(namespace)
}
