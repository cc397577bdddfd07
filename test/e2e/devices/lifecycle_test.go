package devices

import (
	"slices"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/netkubelet/netkubelet/api/v1alpha1"
	"github.com/netkubelet/netkubelet/test/internal/labtest"
	"github.com/netkubelet/netkubelet/test/sim"
)

var collector *labtest.Collector

func TestMain(m *testing.M) {
	collector = labtest.StartCollector()
	labtest.Main(m, "telemetry.otlp.endpoint="+collector.Address, "telemetry.otlp.insecure=true", "telemetry.otlp.intervalSeconds=2", "telemetry.traces.enabled=true")
}

func annotate(e *labtest.Env, object client.Object, key, value string) {
	e.Update(object, func() { object.SetAnnotations(map[string]string{key: value}) })
}

func clusterBindingsOf(e *labtest.Env) int {
	var bindings rbacv1.ClusterRoleBindingList
	e.Must(e.Client.List(e.Ctx, &bindings, client.MatchingLabels{"cisco.vk/account-namespace": e.Namespace}))
	return len(bindings.Items)
}

func TestADeviceGetsANodeAndWorkersAndLeavesNothingBehind(t *testing.T) {
	e := labtest.Parallel(t)
	device := e.ReadyDevice(sim.Options{}, func(d *v1alpha1.CiscoDevice) {
		d.Spec.NodeName, d.Spec.Region, d.Spec.Zone, d.Spec.MaxPods, d.Spec.LogLevel = d.Name+"-node", "north", "floor-1", 4, "debug"
		d.Spec.Labels = map[string]string{"site": "main"}
		d.Spec.Taints = []corev1.Taint{{Key: "dedicated", Effect: corev1.TaintEffectPreferNoSchedule}}
		d.Spec.Worker = &v1alpha1.WorkerSettings{Resources: &v1alpha1.WorkerResources{Requests: corev1.ResourceList{"memory": resource.MustParse("48Mi")}}}
	})
	node := e.AwaitNode(device)
	for key, want := range map[string]string{
		"site": "main", corev1.LabelTopologyRegion: "north", corev1.LabelTopologyZone: "floor-1", corev1.LabelArchStable: "amd64",
		v1alpha1.LabelSerial: device.Serials()[0], "node.kubernetes.io/exclude-disruption": "true",
	} {
		if node.Labels[key] != want {
			t.Errorf("Node label %s is %q, want %q", key, node.Labels[key], want)
		}
	}
	if !slices.ContainsFunc(node.Spec.Taints, func(taint corev1.Taint) bool { return taint.Key == "dedicated" }) || node.Status.Capacity.Pods().Value() != 4 {
		t.Errorf("the Node has taints %v and room for %v Pods", node.Spec.Taints, node.Status.Capacity.Pods())
	}
	worker := e.WorkerPod(device, v1alpha1.PlaneAppHosting)
	if container := worker.Spec.Containers[0]; container.Resources.Requests.Memory().String() != "48Mi" || !slices.Contains(container.Args, "--log-level=debug") {
		t.Errorf("the worker has %v and %v", container.Resources, container.Args)
	}
	if page := e.Fetch(worker, 8080, "/metrics"); !strings.Contains(page, `netkubelet_device_up{device="`+device.Name()+`",device_namespace="`+e.Namespace+`"} 1`) {
		t.Error("the worker's metrics do not show the device as up")
	}

	device.AddForeignApp("guestshell", sim.Resources{})
	pod := e.RunPod(device, "hello")
	for _, toleration := range pod.Spec.Tolerations {
		if toleration.TolerationSeconds != nil {
			t.Errorf("the Pod would be evicted by %s", toleration.Key)
		}
	}
	e.Delete(device.Object)
	e.AwaitGone(device.Object)
	if apps := device.Apps(); len(apps) != 1 || apps[0].Name != "guestshell" {
		t.Errorf("the device is left with %+v", apps)
	}
	for _, object := range []client.Object{
		node, worker, &corev1.ServiceAccount{ObjectMeta: e.Meta(worker.Spec.ServiceAccountName)},
		&coordinationv1.Lease{ObjectMeta: metav1.ObjectMeta{Namespace: corev1.NamespaceNodeLease, Name: node.Name}},
	} {
		if e.TryGet(object) == nil {
			t.Errorf("%T %s outlived the device", object, object.GetName())
		}
	}
	if left := clusterBindingsOf(e); left != 0 {
		t.Errorf("%d cluster bindings outlived the device", left)
	}
}

func TestDeletionWaitsForAnUnreachableDeviceUntilOrphaned(t *testing.T) {
	e := labtest.Parallel(t)
	device := e.ReadyDevice(sim.Options{})
	e.RunPod(device, "hello")
	device.Inject(sim.Fault{Kind: sim.Offline})
	e.Delete(device.Object)
	e.AwaitPhase(device.Object, v1alpha1.DeviceDeleting)
	if message := e.AwaitNotReady(device.Object, v1alpha1.ReasonUnreachable); !strings.Contains(message, "cisco.vk/deletion-policy=orphan") {
		t.Errorf("the message gives no way out: %s", message)
	}
	annotate(e, device.Object, v1alpha1.AnnotationDeletionPolicy, v1alpha1.DeletionPolicyOrphan)
	e.AwaitGone(device.Object)
	e.StartedOnce(device, 1)
}

func TestDeletingTheNamespaceOrphans(t *testing.T) {
	e := labtest.Parallel(t)
	device := e.ReadyDevice(sim.Options{})
	node := e.AwaitNode(device)
	namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: e.Namespace}}
	e.Delete(namespace)
	e.AwaitGone(namespace)
	e.AwaitEvent(node, v1alpha1.ReasonOrphaned)
	if e.TryGet(node) == nil || clusterBindingsOf(e) != 0 || len(device.Writes()) != 0 {
		t.Errorf("left the Node or %d cluster bindings, or wrote %v", clusterBindingsOf(e), device.Writes())
	}
}

func TestAForeignNodeIsLeftAlone(t *testing.T) {
	e := labtest.Parallel(t)
	device := e.Simulate(sim.Options{})
	foreign := &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: device.Name()}}
	e.Create(foreign, device.Object)
	e.AwaitNotReady(device.Object, v1alpha1.ReasonNameCollision)
	e.Delete(device.Object)
	e.AwaitGone(device.Object)
	if e.Get(foreign); len(foreign.Labels) != 0 || len(device.Journal()) != 0 {
		t.Errorf("the Node got the labels %v, and the device %d requests", foreign.Labels, len(device.Journal()))
	}
	e.Delete(foreign)
}

func TestAForeignDeploymentIsLeftAlone(t *testing.T) {
	e := labtest.Parallel(t)
	device := e.ReadyDevice(sim.Options{})
	name, again := device.Object.Status.Workers.AppHosting, &v1alpha1.CiscoDevice{ObjectMeta: e.Meta(device.Name()), Spec: device.Object.Spec}
	e.Delete(device.Object)
	e.AwaitGone(device.Object)
	e.Kubectl("create", "deployment", name, "--image=other", "--replicas=0")
	e.Create(again)
	e.AwaitNotReady(again, v1alpha1.ReasonNameCollision)
	annotate(e, again, v1alpha1.AnnotationDeletionPolicy, v1alpha1.DeletionPolicyOrphan)
	e.Delete(again)
	e.AwaitGone(again)
	foreign := &appsv1.Deployment{ObjectMeta: e.Meta(name)}
	if e.Get(foreign); foreign.Generation != 1 {
		t.Errorf("the Deployment is at generation %d", foreign.Generation)
	}
}

func TestMovingBetweenPoolsRestartsNoAppAndNoPool(t *testing.T) {
	e := labtest.Parallel(t)
	resident, mover := e.AddDevice(sim.Options{}, labtest.InPool("a")), e.ReadyDevice(sim.Options{})
	pod, pool, own := e.RunPod(mover, "hello"), e.WorkerPod(resident, v1alpha1.PlaneAppHosting), e.WorkerPod(mover, v1alpha1.PlaneAppHosting)
	e.Update(mover.Object, func() { labtest.InPool("a")(mover.Object) })
	e.AwaitGone(own)
	e.AwaitReady(mover.Object)
	e.RunPod(mover, "second")
	if now := e.WorkerPod(mover, v1alpha1.PlaneAppHosting); now.UID != pool.UID {
		t.Errorf("the device is served by %s, want the pool's first Pod %s", now.Name, pool.Name)
	}
	if e.Get(pod); pod.Labels[v1alpha1.LabelRoutedTo] != pool.Labels[v1alpha1.LabelWorker] {
		t.Errorf("the Pod is routed to %s", pod.Labels[v1alpha1.LabelRoutedTo])
	}
	e.StartedOnce(mover, 2)
}

func TestBadSpecsAreRefusedWithTheWayOut(t *testing.T) {
	e := labtest.Parallel(t)
	apply := func(replacements ...string) error {
		_, err := e.TryKubectl(e.Example("device.yaml", replacements...), "apply", "--dry-run=server", "-f", "-")
		return err
	}
	e.Allowed("the example", apply())
	e.Allowed("static addresses", apply("  driver:", "  podCIDR: 192.0.2.0/28\n  podGateway: 192.0.2.1\n  driver:"))
	for _, test := range []struct{ old, new, want string }{
		{"  driver:", "  password: x\n  driver:", "credentialSecretRef"},
		{"  credentialSecretRef: {name: device-credentials}\n", "", "credentialSecretRef"},
		{"driver: XE", "driver: FAKE", "netkubelet-lab"},
		{"192.0.2.10", "https://192.0.2.10", "no scheme"},
		{"192.0.2.10", "192.0.2.010", "leading zeros"},
		{"  tls:\n", "  tls:\n    caFile: /ca.pem\n", "caSecretRef"},
		{"  tls:\n", "  tls:\n    insecureSkipVerify: true\n", "only one of"},
		{"sha256:00", "sha256:", "64 hex digits"},
		{"  driver:", "  podCIDR: 192.0.2.0/28\n  driver:", "podGateway"},
		{"  driver:", "  podCIDR: 192.0.2.0/28\n  podGateway: 192.0.3.1\n  driver:", "inside podCIDR"},
		{"type: AppGigabitEthernet", "type: Management", "exactly the block"},
		{"  driver:", "  transport: nxapi\n  driver:", "driver XE takes"},
		{"  driver:", "  otel: {enabled: true}\n  driver:", "remove the otel block"},
	} {
		e.Refused(test.new, apply(test.old, test.new), test.want)
	}
}
