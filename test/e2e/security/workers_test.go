package security

import (
	"testing"

	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"

	"github.com/netkubelet/netkubelet/api/v1alpha1"
	"github.com/netkubelet/netkubelet/test/internal/labtest"
	"github.com/netkubelet/netkubelet/test/lab"
	"github.com/netkubelet/netkubelet/test/sim"
)

func TestMain(m *testing.M) { labtest.Main(m, "enforcement.intervalSeconds=3") }

const (
	appAccount     = "netkubelet-app-hosting"
	networkAccount = "netkubelet-network-management"
)

func by(policy string) string { return "ValidatingAdmissionPolicy 'netkubelet-" + policy + "'" }

// updatePodStatus sends no resource version, so that it cannot conflict with the real worker.
func updatePodStatus(a labtest.Actor, pod *corev1.Pod, edit func(*corev1.Pod)) error {
	a.Env.Get(pod)
	sent := pod.DeepCopy()
	sent.ResourceVersion = ""
	edit(sent)
	return a.API.Status().Update(a.Env.Ctx, sent)
}

func updateLease(a labtest.Actor, namespace, name string) (err error) {
	a.Env.Eventually("a version of the Lease that lasts", func() bool {
		lease := &coordinationv1.Lease{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name}}
		a.Env.Get(lease)
		err = a.API.Update(a.Env.Ctx, lease)
		return !apierrors.IsConflict(err)
	})
	return err
}

func TestAWorkerWritesOnlyForItsOwnDevices(t *testing.T) {
	e := labtest.Parallel(t)
	mine, theirs := e.AddDevice(sim.Options{}), e.AddDevice(sim.Options{})
	myPod, theirPod := e.RunPod(mine, "mine"), e.RunPod(theirs, "theirs")
	myNode, theirNode := e.AwaitNode(mine), e.AwaitNode(theirs)
	e.AwaitReady(mine.Object)
	e.AwaitReady(theirs.Object)
	app, network := e.DryRuns(e.AsPod(e.WorkerPod(mine, v1alpha1.PlaneAppHosting))), e.DryRuns(e.AsPod(e.WorkerPod(mine, v1alpha1.PlaneNetwork)))
	notBound := []string{by("worker-writes"), "only for the devices that the manager bound"}

	const nodeStatus = `{"status":{"phase":"Running"}}`
	e.Allowed("its Node", app.MergeStatus(myNode, nodeStatus))
	e.Refused("another's Node", app.MergeStatus(theirNode, nodeStatus), notBound...)
	e.Refused("a real Node", app.MergeStatus(&corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: lab.NodeName}}, nodeStatus), notBound...)
	e.Refused("labels through status", app.MergeStatus(myNode, `{"metadata":{"labels":{"gpu":"yes"}}}`), "not its metadata")

	message := func(pod *corev1.Pod) { pod.Status.Message = "hello" }
	e.Allowed("its Pod", updatePodStatus(app, myPod, message))
	e.Refused("another's Pod", updatePodStatus(app, theirPod, message), notBound...)
	e.Refused("Pod labels through status", updatePodStatus(app, myPod, func(pod *corev1.Pod) { pod.Labels["app"] = "web" }), "not its metadata")
	e.Refused("deleting a running Pod", app.Delete(myPod), "already terminating")
	// With their devices away, the Pods stay terminating.
	mine.Inject(sim.Fault{Kind: sim.Offline})
	theirs.Inject(sim.Fault{Kind: sim.Offline})
	e.Delete(myPod)
	e.Delete(theirPod)
	e.Allowed("deleting its terminating Pod", app.Delete(myPod))
	e.Refused("deleting another's terminating Pod", app.Delete(theirPod), notBound...)

	e.Allowed("its Node's Lease", updateLease(app, corev1.NamespaceNodeLease, myNode.Name))
	e.Refused("another Node's Lease", updateLease(app, corev1.NamespaceNodeLease, theirNode.Name), notBound...)
	e.Refused("the manager's Lease", updateLease(app, lab.SystemNamespace, "netkubelet-manager"), notBound...)
	e.Allowed("its own Lease", updateLease(network, e.Namespace, mine.Object.Status.Workers.NetworkManagement))
	e.Refused("another worker's Lease", updateLease(network, e.Namespace, theirs.Object.Status.Workers.NetworkManagement), notBound...)
	e.Refused("the other plane's Lease", updateLease(app, e.Namespace, mine.Object.Status.Workers.NetworkManagement), notBound...)

	const report = `{"status":{"networkManagement":{"message":"hello"}}}`
	e.Allowed("its report", network.MergeStatus(mine.Object, report))
	e.Refused("another device's report", network.MergeStatus(theirs.Object, report), notBound...)
	e.Refused("the other plane's report", app.MergeStatus(mine.Object, report), "only its own report")
	e.Refused("its assignment", app.MergeStatus(mine.Object, `{"status":{"workers":{"appHosting":"x"}}}`), "only its own report")

	unbound := rest.CopyConfig(e.Config)
	unbound.Impersonate.UserName = "system:serviceaccount:" + e.Namespace + ":" + appAccount
	api, err := lab.NewClient(unbound)
	e.Must(err)
	e.Refused("the shared user name alone", e.DryRuns(api).MergeStatus(myNode, nodeStatus), "bound to a worker's Pod")
}
