package security

import (
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	authenticationv1 "k8s.io/api/authentication/v1"
	autoscalingv1 "k8s.io/api/autoscaling/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/kubernetes"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/netkubelet/netkubelet/api/v1alpha1"
	"github.com/netkubelet/netkubelet/test/internal/labtest"
	"github.com/netkubelet/netkubelet/test/lab"
	"github.com/netkubelet/netkubelet/test/sim"
)

var marker = map[string]string{v1alpha1.LabelManagedBy: v1alpha1.ManagedBy}

// powerfulUser has every right that admission must take back.
func powerfulUser(e *labtest.Env) (labtest.Actor, string) {
	const write = "get,create,update,patch,delete "
	e.Grant(e.Namespace, e.Namespace, write+"pods", write+"secrets", write+"serviceaccounts", write+"deployments.apps", write+"replicasets.apps",
		write+"leases.coordination.k8s.io", write+"ciscodevices.cisco.vk/status", write+"deployments.apps/scale", write+"serviceaccounts/token", write+"pods/status",
		write+"pods/exec", write+"pods/attach", write+"pods/portforward", write+"pods/proxy", write+"pods/ephemeralcontainers")
	e.Grant(e.Namespace, "", write+"nodes", write+"nodes/status")
	return e.DryRuns(e.AsUser(e.Namespace)), e.Namespace
}

func plainPod(e *labtest.Env, name, account string) *corev1.Pod {
	return &corev1.Pod{ObjectMeta: e.Meta(name), Spec: corev1.PodSpec{
		ServiceAccountName: account, NodeSelector: map[string]string{"no": "node"}, Containers: []corev1.Container{{Name: "c", Image: "other"}},
	}}
}

func plainDeployment(e *labtest.Env, name, account string) *appsv1.Deployment {
	labels := map[string]string{"app": "plain"}
	return &appsv1.Deployment{ObjectMeta: e.Meta(name), Spec: appsv1.DeploymentSpec{
		Selector: &metav1.LabelSelector{MatchLabels: labels},
		Template: corev1.PodTemplateSpec{ObjectMeta: metav1.ObjectMeta{Labels: labels}, Spec: plainPod(e, "", account).Spec},
	}}
}

func TestTheWorkerAccountsAreReserved(t *testing.T) {
	e := labtest.Parallel(t)
	user, _ := powerfulUser(e)
	account := func(name string) *corev1.ServiceAccount { return &corev1.ServiceAccount{ObjectMeta: e.Meta(name)} }
	e.Allowed("an account", user.Create(account("mine")))
	e.Refused("a reserved account, in a namespace without devices", user.Create(account(appAccount)), by("worker-accounts"))

	device := e.ReadyDevice(sim.Options{})
	worker := e.WorkerPod(device, v1alpha1.PlaneNetwork)
	e.Refused("changing the account", user.Patch(account(networkAccount), `{"automountServiceAccountToken":true}`), "ValidatingAdmissionPolicy")

	token := func(a labtest.Actor, name string, bound *authenticationv1.BoundObjectReference) error {
		return a.API.SubResource("token").Create(e.Ctx, account(name), &authenticationv1.TokenRequest{Spec: authenticationv1.TokenRequestSpec{BoundObjectRef: bound}})
	}
	e.Allowed("a token", token(user, "default", nil))
	e.Refused("a worker's token", token(user, networkAccount, nil), by("worker-accounts"))
	e.Refused("a worker's token, bound, for an administrator", token(e.DryRuns(e.Client), networkAccount,
		&authenticationv1.BoundObjectReference{Kind: "Pod", APIVersion: "v1", Name: worker.Name}), "only from a kubelet")

	legacy := func(name string) *corev1.Secret {
		secret := &corev1.Secret{ObjectMeta: e.Meta("token"), Type: corev1.SecretTypeServiceAccountToken}
		secret.Annotations = map[string]string{corev1.ServiceAccountNameKey: name}
		return secret
	}
	e.Allowed("a token Secret", user.Create(legacy("default")))
	e.Refused("a worker's token Secret", user.Create(legacy(appAccount)), "no token Secret")

	e.Allowed("a Pod", user.Create(plainPod(e, "mine", "default")))
	e.Allowed("a Deployment", user.Create(plainDeployment(e, "netkubelet-dashboard", "default")))
	e.Refused("a Pod under the account", user.Create(plainPod(e, "mine", appAccount)), "only the workers")
	e.Refused("a Pod with a worker's name too", user.Create(plainPod(e, worker.Name+"x", networkAccount)), by("worker-pods"))
	e.Refused("a Deployment under the account", user.Create(plainDeployment(e, "mine", appAccount)), "only the workers")
	e.Refused("a Deployment with a reserved name", user.Create(plainDeployment(e, "netkubelet-app-mine", "default")), "reserved")
	e.Refused("another image in a worker", user.Patch(worker, `{"spec":{"containers":[{"name":"netkubelet","image":"other"}]}}`), by("worker-pods"))
}

func TestNobodyEntersOrScalesAWorker(t *testing.T) {
	e := labtest.Parallel(t)
	user, name := powerfulUser(e)
	device := e.ReadyDevice(sim.Options{})
	worker, plain := e.WorkerPod(device, v1alpha1.PlaneAppHosting), plainPod(e, "plain", "default")
	e.Create(plain, plainDeployment(e, "plain", "default"))
	core := kubernetes.NewForConfigOrDie(e.UserConfig(name)).CoreV1().RESTClient()
	connect := func(pod, subresource string) error {
		request := core.Post().Namespace(e.Namespace).Resource("pods").Name(pod).SubResource(subresource)
		return request.Param("stdout", "true").Do(e.Ctx).Error()
	}
	for _, subresource := range []string{"exec", "attach", "portforward", "proxy"} {
		e.Refused(subresource, connect(worker.Name, subresource), by("worker-entry"))
		// The plain Pod has no Node, so its request gets past admission and no further.
		if err := connect(plain.Name, subresource); apierrors.IsForbidden(err) {
			t.Errorf("%s on another Pod: %v", subresource, err)
		}
	}
	e.Refused("proxy with scheme and port", connect("http:"+worker.Name+":8080", "proxy"), by("worker-entry"))

	debug := func(pod *corev1.Pod) error {
		body := `{"spec":{"ephemeralContainers":[{"name":"debug","image":"other"}]}}`
		return user.API.SubResource("ephemeralcontainers").Patch(e.Ctx, pod.DeepCopy(), client.RawPatch(types.StrategicMergePatchType, []byte(body)))
	}
	e.Allowed("debugging a Pod", debug(plain))
	e.Refused("debugging a worker", debug(worker), by("worker-entry"))

	scale := func(name string) error {
		body := &autoscalingv1.Scale{ObjectMeta: e.Meta(name), Spec: autoscalingv1.ScaleSpec{Replicas: 2}}
		return user.API.SubResource("scale").Update(e.Ctx, &appsv1.Deployment{ObjectMeta: e.Meta(name)}, client.WithSubResourceBody(body))
	}
	deployment := &appsv1.Deployment{ObjectMeta: e.Meta(device.Object.Status.Workers.AppHosting)}
	e.Allowed("scaling a Deployment", scale("plain"))
	e.Refused("scaling a worker", scale(deployment.Name), "one replica")
	e.Refused("scaling a worker by its spec", user.Patch(deployment, `{"spec":{"replicas":2}}`), "ValidatingAdmissionPolicy")
	e.Allowed("an administrator's restart", e.DryRuns(e.Client).Patch(deployment, `{"spec":{"template":{"metadata":{"annotations":{"restarted":"now"}}}}}`))
}

func TestMarkersCannotBeForged(t *testing.T) {
	e := labtest.Parallel(t)
	user, _ := powerfulUser(e)
	device := e.ReadyDevice(sim.Options{})
	node, pod := e.AwaitNode(device), e.RunPod(device, "hello")
	real := &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: lab.NodeName}}
	const addMarker = `{"metadata":{"labels":{"cisco.vk/managed-by":"netkubelet"}}}`

	e.Refused("a marked Node", user.Create(&corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: "forged", Labels: marker}}), by("markers"))
	e.Refused("marking a Node", user.Patch(real, addMarker), by("markers"))
	e.Refused("marking a Node through status", user.MergeStatus(real, addMarker), by("markers"))
	e.Refused("unmarking a Node", user.Patch(node, `{"metadata":{"labels":{"cisco.vk/managed-by":null}}}`), by("markers"))
	e.Refused("giving a Node to another device", user.Patch(node, `{"metadata":{"annotations":{"cisco.vk/device-uid":"x"}}}`), by("markers"))
	e.Allowed("cordoning and labelling", user.Patch(node, `{"metadata":{"labels":{"rack":"4"}},"spec":{"unschedulable":true}}`))
	e.Allowed("an administrator's repair", e.DryRuns(e.Client).Patch(node, `{"metadata":{"annotations":{"cisco.vk/device-uid":"x"}}}`))

	lease := &coordinationv1.Lease{ObjectMeta: e.Meta(device.Object.Status.Workers.AppHosting)}
	e.Refused("taking a worker's Lease", user.Patch(lease, `{"spec":{"holderIdentity":"me"}}`), by("markers"))
	e.Refused("deleting a worker's Lease", user.Delete(lease), by("markers"))
	e.Refused("reassigning a device", user.MergeStatus(device.Object, `{"status":{"workers":{"appHosting":"x"}}}`), by("device-status"))

	routed := plainPod(e, "routed", "default")
	routed.Labels = map[string]string{v1alpha1.LabelRoutedTo: "x"}
	e.Refused("a routed Pod", user.Create(routed), by("routing-label"))
	e.Refused("rerouting a Pod", user.Patch(pod, `{"metadata":{"labels":{"cisco.vk/routed-to":null}}}`), by("routing-label"))
	e.Refused("rerouting through status", user.MergeStatus(pod, `{"metadata":{"labels":{"cisco.vk/routed-to":"x"}}}`), by("routing-label"))
	e.Allowed("labelling a Pod", user.Patch(pod, `{"metadata":{"labels":{"tier":"edge"}}}`))
}

func TestNamingOrRedirectingASecretNeedsTheRightToIt(t *testing.T) {
	e := labtest.Parallel(t)
	e.Grant(e.Namespace, e.Namespace, "get,create,patch ciscodevices.cisco.vk")
	user, device := e.DryRuns(e.AsUser(e.Namespace)), e.Simulate(sim.Options{}).Object
	e.Refused("naming a Secret", user.Create(device.DeepCopy()), by("device-secrets"), lab.CredentialsSecret)
	revoke := e.Grant(e.Namespace, e.Namespace, "use secrets "+lab.CredentialsSecret)
	e.Allowed("with use", user.Create(device.DeepCopy()))
	e.Create(device)
	e.Allowed("redirecting with use", user.Merge(device, `{"spec":{"address":"localhost"}}`))
	e.Refused("a second Secret", user.Merge(device, `{"spec":{"allowedSecrets":[{"name":"snmp"}]}}`), "Secret snmp")
	revoke()

	e.Grant(e.Namespace, e.Namespace, "get secrets snmp")
	e.Allowed("a second Secret with get", user.Merge(device, `{"spec":{"allowedSecrets":[{"name":"snmp"}]}}`))
	e.Allowed("an unrelated edit", user.Merge(device, `{"spec":{"maxPods":3}}`))
	for _, redirect := range []string{`"address":"localhost"`, `"port":1`, `"tls":null`, `"ssh":{"port":1}`, `"username":"other"`} {
		e.Refused(redirect, user.Merge(device, `{"spec":{`+redirect+`}}`), by("device-secrets"))
	}
	full := `{"spec":{"address":"localhost","tls":{"fingerprints":null,"caSecretRef":{"name":"ca"}},"allowedSecrets":[{"name":"a"},{"name":"b"},{"name":"c"},{"name":"d"},{"name":"e"},{"name":"f"},{"name":"g"},{"name":"h"}]}}`
	e.Grant(e.Namespace, e.Namespace, "use secrets ca a b c d e f g "+lab.CredentialsSecret)
	e.Refused("the last of a full list", user.Merge(device, full), "Secret h")
	e.Grant(e.Namespace, e.Namespace, "use secrets h")
	e.Allowed("a full list", user.Merge(device, full))

	const orphan = `{"metadata":{"annotations":{"cisco.vk/deletion-policy":"orphan"}}}`
	e.Refused("orphaning", user.Merge(device, orphan), by("steering-annotations"))
	e.Refused("adopting", user.Merge(device, `{"metadata":{"annotations":{"cisco.vk/adopt-existing":"true"}}}`), by("steering-annotations"))
	e.Refused("handing it to an adapter", user.Merge(device, `{"metadata":{"labels":{"cisco.vk/network-controller-uid":"x"}}}`), by("steering-annotations"))
	e.Refused("marking it as missing", user.Merge(device, `{"metadata":{"annotations":{"cisco.vk/nd-missing-since":"x"}}}`), by("steering-annotations"))
	e.Grant(e.Namespace, e.Namespace, "administer ciscodevices.cisco.vk")
	e.Allowed("orphaning as an administrator", user.Merge(device, orphan))
	e.Refused("a misspelt policy", user.Merge(device, `{"metadata":{"annotations":{"cisco.vk/deletion-policy":"Orphan"}}}`), "the only value")
}
