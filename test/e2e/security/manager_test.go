package security

import (
	"strings"
	"testing"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/netkubelet/netkubelet/api/v1alpha1"
	"github.com/netkubelet/netkubelet/test/internal/labtest"
	"github.com/netkubelet/netkubelet/test/lab"
	"github.com/netkubelet/netkubelet/test/sim"
)

func TestTheManagerIsConfined(t *testing.T) {
	e := labtest.Parallel(t)
	device := e.ReadyDevice(sim.Options{})
	manager, pod := e.DryRuns(e.AsPod(e.ManagerPod())), e.RunPod(device, "hello")

	worker := &appsv1.Deployment{ObjectMeta: e.Meta(device.Object.Status.Workers.AppHosting)}
	template := func(spec string) error { return manager.Patch(worker, `{"spec":{"template":{"spec":{`+spec+`}}}}`) }
	container := func(fields string) string { return `"containers":[{"name":"netkubelet",` + fields + `}]` }
	e.Allowed("new arguments", template(container(`"args":["app-hosting"]`)))
	for _, spec := range []string{
		container(`"image":"other"`), container(`"command":["sh"]`), container(`"securityContext":{"privileged":true,"allowPrivilegeEscalation":true}`),
		`"hostPID":true`, `"volumes":[{"name":"host","hostPath":{"path":"/"}}]`, `"serviceAccountName":"default"`, `"initContainers":[{"name":"i","image":"other"}]`,
	} {
		e.Refused(spec, template(spec), by("manager-workloads"))
	}

	plain := plainDeployment(e, "plain", "default")
	e.Create(plain)
	e.Refused("deleting a user's Deployment", manager.Delete(plain), by("manager-objects"))
	e.Allowed("its Node", manager.Patch(e.AwaitNode(device), `{"spec":{"unschedulable":true}}`))
	e.Refused("a real Node", manager.Patch(&corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: lab.NodeName}}, `{"spec":{"unschedulable":true}}`), by("manager-objects"))
	e.Refused("adopting a real Node", manager.Patch(&corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: lab.NodeName}}, `{"metadata":{"labels":{"cisco.vk/managed-by":"netkubelet"}}}`), by("manager-objects"))
	e.Allowed("a finalizer", manager.Merge(device.Object, `{"metadata":{"finalizers":["cisco.vk/x"]}}`))
	e.Refused("a device's spec", manager.Merge(device.Object, `{"spec":{"maxPods":1}}`), by("manager-objects"))
	e.Allowed("routing a Pod", manager.Patch(pod, `{"metadata":{"labels":{"cisco.vk/routed-to":"x"}}}`))
	e.Refused("a Pod's labels", manager.Patch(pod, `{"metadata":{"labels":{"app":"x"}}}`), by("manager-objects"))
	e.Refused("a Pod's image", manager.Patch(pod, `{"spec":{"containers":[{"name":"hello","image":"other"}]}}`), by("manager-objects"))
	e.Refused("deleting a user's Pod", manager.Delete(pod), by("manager-objects"))

	meta := metav1.ObjectMeta{Namespace: e.Namespace, Name: "grant", Labels: marker}
	subjects := func(account string) []rbacv1.Subject {
		return []rbacv1.Subject{{Kind: rbacv1.ServiceAccountKind, Namespace: e.Namespace, Name: account}}
	}
	bind := func(role, account string) error {
		return manager.Create(&rbacv1.RoleBinding{ObjectMeta: meta, RoleRef: rbacv1.RoleRef{Kind: "ClusterRole", Name: role}, Subjects: subjects(account)})
	}
	e.Allowed("a fixed role", bind("netkubelet-device-read", appAccount))
	e.Refused("another account", bind("netkubelet-device-read", "default"), by("manager-grants"))
	e.Refused("its own role", bind("netkubelet-manager", appAccount), by("manager-grants"))
	e.Refused("the role that reads Secrets", bind("netkubelet-workload-inputs", appAccount), "forbidden")
	e.Refused("a Role with a real verb", manager.Create(&rbacv1.Role{ObjectMeta: meta, Rules: []rbacv1.PolicyRule{labtest.Rule("delete pods")}}), by("manager-grants"))
	e.Refused("the network profile across the cluster", manager.Create(&rbacv1.ClusterRoleBinding{
		ObjectMeta: metav1.ObjectMeta{Name: "grant", Labels: marker}, RoleRef: rbacv1.RoleRef{Kind: "ClusterRole", Name: "netkubelet-network-read-only"}, Subjects: subjects(networkAccount),
	}), by("manager-grants"))
}

// holdsBackNewWorkers shows a lapse from its start to its repair.
func holdsBackNewWorkers(e *labtest.Env, reason, metric string, lapse, repair func()) {
	running := e.ReadyDevice(sim.Options{})
	lapse()
	e.AwaitCondition(running.Object, v1alpha1.ConditionAccessEnforced, metav1.ConditionFalse, reason)
	e.AwaitEvent(running.Object, reason)
	e.Eventually("the metric "+metric, func() bool { return strings.Contains(e.Fetch(e.ManagerPod(), 8080, "/metrics"), metric) })

	held := e.AddDevice(sim.Options{})
	e.AwaitNotReady(held.Object, reason)
	e.RunPod(running, "carries-on")
	if e.TryGet(&appsv1.Deployment{ObjectMeta: e.Meta(held.Object.Status.Workers.AppHosting)}) == nil {
		e.T.Error("a worker was created during the lapse")
	}
	repair()
	e.AwaitReady(held.Object)
}

func TestAForeignGrantHoldsBackItsNamespace(t *testing.T) {
	e := labtest.Parallel(t)
	var revoke func()
	holdsBackNewWorkers(e, v1alpha1.ReasonForeignGrant, `netkubelet_rbac_audit_findings{device_namespace="`+e.Namespace+`",severity="lapse"} 1`,
		func() { revoke = e.Grant("someone", e.Namespace, "impersonate serviceaccounts") }, func() { revoke() })
}

// It disturbs every namespace, so it runs alone.
func TestAMissingPolicyHoldsBackEverything(t *testing.T) {
	e := labtest.New(t)
	binding := &admissionv1.ValidatingAdmissionPolicyBinding{ObjectMeta: metav1.ObjectMeta{Name: "netkubelet-worker-entry"}}
	e.Get(binding)
	holdsBackNewWorkers(e, v1alpha1.ReasonAdmissionLapsed, "netkubelet_admission_enforced 0", func() { e.Delete(binding) }, func() {
		e.Create(&admissionv1.ValidatingAdmissionPolicyBinding{ObjectMeta: metav1.ObjectMeta{Name: binding.Name}, Spec: binding.Spec})
	})

	// A policy that is present but lets everything pass shows only in the dry runs.
	policy := &admissionv1.ValidatingAdmissionPolicy{ObjectMeta: metav1.ObjectMeta{Name: "netkubelet-manager-workloads"}}
	e.Get(policy)
	validations, device := policy.Spec.DeepCopy().Validations, e.ReadyDevice(sim.Options{})
	e.Update(policy, func() { policy.Spec.Validations = []admissionv1.Validation{{Expression: "true"}} })
	lapse := e.AwaitCondition(device.Object, v1alpha1.ConditionAccessEnforced, metav1.ConditionFalse, v1alpha1.ReasonAdmissionLapsed)
	if !strings.Contains(lapse.Message, "another image") {
		t.Errorf("the message is: %s", lapse.Message)
	}
	e.Update(policy, func() { policy.Spec.Validations = validations })
	e.AwaitCondition(device.Object, v1alpha1.ConditionAccessEnforced, metav1.ConditionTrue, "")
}
