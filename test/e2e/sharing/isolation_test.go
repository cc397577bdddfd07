package sharing

import (
	"fmt"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/netkubelet/netkubelet/api/v1alpha1"
	"github.com/netkubelet/netkubelet/test/internal/labtest"
	"github.com/netkubelet/netkubelet/test/lab"
	"github.com/netkubelet/netkubelet/test/sim"
)

func TestMain(m *testing.M) {
	labtest.Main(m,
		"topology.workerAccounts.networkManagement.accessMode=readWrite", "gnoi.enableWriteClass=true", "gnoi.enableSoftwareUpgrade=true",
		"topology.policy.workloadDrain.enabled=true", "locks.extraResources[0].group=,locks.extraResources[0].resource=services",
		"addresses.allowedCIDRs={127.0.0.0/8,169.254.0.0/16,192.0.2.0/24}", "networkPolicy.enabled=true", "networkPolicy.apiServerCIDRs={127.0.0.1/32}")
}

// The addresses off loopback are only ever in dry runs, so nothing dials them.
func TestAddressesAreBoundedAtAdmissionAndWhenDialled(t *testing.T) {
	e := labtest.Parallel(t)
	admin, device := e.NewUser("admin", "create ciscodevices.cisco.vk", "use secrets"), e.Simulate(sim.Options{})
	at := func(address string) error {
		object := device.Object.DeepCopy()
		object.Spec.Address = address
		return admin.Create(object)
	}
	e.Allowed("inside the list", at("192.0.2.1"))
	e.Refused("outside the list", at("198.51.100.1"), "addresses.allowedCIDRs")
	e.Refused("link-local, though listed", at("169.254.1.1"), "link-local")

	e.Kubectl("annotate", "namespace", e.Namespace, v1alpha1.AnnotationAllowedCIDRs+"=127.0.0.2/32, 192.0.2.0/25")
	e.Eventually("the namespace's list to apply", func() bool { return at("192.0.2.200") != nil })
	e.Refused("outside the namespace's list", at("192.0.2.200"), v1alpha1.AnnotationAllowedCIDRs)
	e.Allowed("inside both", at("192.0.2.1"))

	device.Object.Spec.Address = "localhost"
	e.Create(device.Object)
	if e.AwaitNotReady(device.Object, v1alpha1.ReasonAddressRefused); len(device.Journal()) != 0 {
		t.Errorf("a name that resolves out of bounds received %v", device.Journal())
	}
	e.Kubectl("annotate", "namespace", e.Namespace, "--overwrite", v1alpha1.AnnotationAllowedCIDRs+"=127.0.0.1/32")
	e.AwaitReady(device.Object)
}

func TestAWorkersNetworkPolicyNamesOnlyItsDevices(t *testing.T) {
	e := labtest.Parallel(t)
	device := e.ReadyDevice(sim.Options{})
	isolation := &networkingv1.NetworkPolicy{ObjectMeta: e.Meta(device.Object.Status.Workers.AppHosting)}
	e.Get(isolation)
	var egress []string
	for _, rule := range isolation.Spec.Egress {
		text := "dns"
		if block := rule.To[0].IPBlock; block != nil {
			text = block.CIDR
		}
		for _, port := range rule.Ports {
			text += " " + port.Port.String()
		}
		egress = append(egress, text)
	}
	ports := device.Ports()
	want := fmt.Sprintf("127.0.0.1/32 443 6443; dns 53 53; 127.0.0.1/32 %d %d", min(ports.HTTP, ports.SSH), max(ports.HTTP, ports.SSH))
	if got := strings.Join(egress, "; "); got != want || len(isolation.Spec.Ingress) != 1 || isolation.Spec.PodSelector.MatchLabels[v1alpha1.LabelWorker] != isolation.Name {
		t.Errorf("egress is %q, want %q; ingress %v", got, want, isolation.Spec.Ingress)
	}
	e.Get(&networkingv1.NetworkPolicy{ObjectMeta: metav1.ObjectMeta{Namespace: lab.SystemNamespace, Name: "netkubelet-manager"}})
	e.Delete(device.Object)
	e.AwaitGone(isolation)
}

func TestPodsForSwitchesMayNotUseTheHost(t *testing.T) {
	e := labtest.Parallel(t)
	developer, device := e.NewUser("developer", "create pods"), e.ReadyDevice(sim.Options{})
	aims := map[string]func(*corev1.PodSpec){
		"bound":    func(s *corev1.PodSpec) { s.NodeName = device.Name() },
		"hostname": func(s *corev1.PodSpec) { s.NodeSelector = map[string]string{corev1.LabelHostname: device.Name()} },
		"selector": func(s *corev1.PodSpec) { s.NodeSelector = map[string]string{"type": "virtual-kubelet"} },
		"affinity": func(s *corev1.PodSpec) {
			s.Affinity = &corev1.Affinity{NodeAffinity: &corev1.NodeAffinity{RequiredDuringSchedulingIgnoredDuringExecution: &corev1.NodeSelector{
				NodeSelectorTerms: []corev1.NodeSelectorTerm{{MatchExpressions: []corev1.NodeSelectorRequirement{{Key: v1alpha1.LabelModel, Operator: "In", Values: []string{"x"}}}}},
			}}}
		},
		"toleration": func(s *corev1.PodSpec) {
			s.Tolerations = []corev1.Toleration{{Key: v1alpha1.TaintProvider, Value: "cisco"}}
		},
	}
	elsewhere := map[string]func(*corev1.PodSpec){
		"a real Node":           func(s *corev1.PodSpec) { s.NodeName = lab.NodeName },
		"tolerating everything": func(s *corev1.PodSpec) { s.Tolerations = []corev1.Toleration{{Operator: corev1.TolerationOpExists}} },
	}
	uses := map[string]func(*corev1.PodSpec){
		"host network": func(s *corev1.PodSpec) { s.HostNetwork = true },
		"host path": func(s *corev1.PodSpec) {
			s.Volumes = []corev1.Volume{{Name: "v", VolumeSource: corev1.VolumeSource{HostPath: &corev1.HostPathVolumeSource{Path: "/"}}}}
		},
		"privileged": func(s *corev1.PodSpec) {
			s.Containers[0].SecurityContext = &corev1.SecurityContext{Privileged: new(true)}
		},
	}
	create := func(edits ...func(*corev1.PodSpec)) error {
		pod := &corev1.Pod{ObjectMeta: e.Meta("pod"), Spec: corev1.PodSpec{Containers: []corev1.Container{{Name: "c", Image: "flash:/x.tar"}}}}
		for _, edit := range edits {
			edit(&pod.Spec)
		}
		return developer.Create(pod)
	}
	for what, use := range uses {
		for how, aim := range aims {
			e.Allowed(how, create(aim))
			e.Refused(what+" by "+how, create(aim, use), "a Pod for a switch cannot")
		}
		for where, aim := range elsewhere {
			e.Allowed(what+" for "+where, create(aim, use))
		}
	}
}

// It changes the Helm values, so it runs alone.
func TestOnlyListedNamespacesRunPodsOnSwitches(t *testing.T) {
	e, outsider := labtest.New(t), labtest.New(t)
	device := e.AddDevice(sim.Options{})
	e.SetValues("nodes.podNamespaces={" + e.Namespace + "}")
	defer e.SetValues("nodes.podNamespaces=null")
	e.RunPod(device, "hello")
	stranger, pod := outsider.NewUser("stranger", "create pods"), outsider.HelloPod(device, "hello")
	e.Refused("a bound Pod", stranger.Create(pod), "nodes.podNamespaces")

	// Only the scheduler's binding shows where this one is headed.
	pod.Spec.NodeName, pod.Spec.NodeSelector = "", map[string]string{corev1.LabelTopologyZone: "cisco-iosxe"}
	outsider.Create(pod)
	outsider.Await(pod, "the binding to be refused", func() bool {
		return len(pod.Status.Conditions) > 0 && strings.Contains(pod.Status.Conditions[0].Message, "nodes.podNamespaces")
	})
}
