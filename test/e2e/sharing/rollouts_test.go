package sharing

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	ops "github.com/netkubelet/netkubelet/api/ops/v1alpha1"
	"github.com/netkubelet/netkubelet/api/v1alpha1"
	"github.com/netkubelet/netkubelet/test/internal/labtest"
	"github.com/netkubelet/netkubelet/test/sim"
)

const (
	newVersion              = "17.18.3"
	activateRPC, installRPC = "/gnoi.os.OS/Activate", "/gnoi.os.OS/Install"
)

// fleet is in two buildings, and its last two devices are distribution switches.
func fleet(e *labtest.Env, size int) (devices []*labtest.Device) {
	for i := range size {
		devices = append(devices, e.AddDevice(sim.Options{Timings: sim.Timings{Boot: time.Second}}, labtest.InPool("all"), func(d *v1alpha1.CiscoDevice) {
			d.Labels = map[string]string{"role": "access", "building": fmt.Sprint("b", i%2)}
			if i > 0 && i >= size-2 {
				d.Labels["role"] = "distribution"
			}
		}))
	}
	for _, device := range devices {
		e.AwaitReady(device.Object)
	}
	return devices
}

// exampleRollout is the manual's example, with a served image and short soaks.
func exampleRollout(e *labtest.Env, canary *labtest.Device) *ops.IOSXESoftwareRollout {
	url, digest := e.ServeImage(newVersion, 1<<20)
	rollout := &ops.IOSXESoftwareRollout{}
	e.Must(yaml.UnmarshalStrict([]byte(e.Example("rollout.yaml", "sw1", canary.Name(), "https://images.example.com/cat9k_iosxe.17.18.03.SPA.bin", url,
		strings.Repeat("0", 64), digest, ": 600", ": 1", ": 300", ": 0")), rollout))
	return rollout
}

func approve(e *labtest.Env, rollout *ops.IOSXESoftwareRollout) {
	e.T.Helper()
	e.AwaitPhase(rollout, ops.RolloutAwaitingApproval)
	e.Update(rollout, func() { rollout.Spec.Approval = &ops.RolloutApproval{PlanHash: rollout.Status.FrozenPlan.Hash} })
}

func steer(e *labtest.Env, rollout *ops.IOSXESoftwareRollout, control ops.RolloutControl) {
	e.T.Helper()
	e.Update(rollout, func() { control.Revision = rollout.Spec.Control.Revision + 1; rollout.Spec.Control = control })
}

func awaitMessage(e *labtest.Env, object labtest.Object, text string) {
	e.T.Helper()
	e.Await(object, "a message with "+text, func() bool {
		return slices.ContainsFunc(object.CommonStatus().Conditions, func(c metav1.Condition) bool { return strings.Contains(c.Message, text) })
	})
}

func untouched(e *labtest.Env, devices ...*labtest.Device) {
	e.T.Helper()
	for _, device := range devices {
		if writes := device.Writes(); len(writes) != 0 {
			e.T.Errorf("%s received %v", device.Name(), writes)
		}
	}
}

func TestTenDevicesStopOnABadCanary(t *testing.T) {
	e := labtest.Parallel(t)
	devices := fleet(e, 10)
	devices[0].Inject(sim.Fault{Kind: sim.WrongVersion})
	rollout := exampleRollout(e, devices[0])
	rollout.Spec.Approval = &ops.RolloutApproval{PlanHash: "sha256:another"}
	e.Create(rollout)
	e.AwaitNotReady(rollout, ops.ReasonHashMismatch)
	untouched(e, devices...)

	approve(e, rollout)
	message := e.AwaitNotReady(rollout, ops.ReasonTargetFailed)
	if !strings.Contains(message, "device "+devices[0].Name()) || !strings.Contains(message, "RolledBack") || devices[0].Version() != "17.18.1" {
		t.Errorf("the canary runs %s, and the rollout says: %s", devices[0].Version(), message)
	}
	e.Await(rollout, "the end", func() bool { return rollout.Status.CompletionTime != nil })
	untouched(e, devices[1:]...)
}

func TestALostNeighbourFailsTheHealthGate(t *testing.T) {
	e := labtest.Parallel(t)
	devices := fleet(e, 2)
	devices[0].Inject(sim.Fault{Kind: sim.LostNeighbor})
	rollout := exampleRollout(e, devices[0])
	rollout.Spec.Plan.Health.TimeoutSeconds = 20
	e.Create(rollout)
	approve(e, rollout)
	awaitMessage(e, rollout, "it lacks interface")
	if message := e.AwaitNotReady(rollout, ops.ReasonTargetFailed); !strings.Contains(message, "health gate") {
		t.Errorf("the rollout says: %s", message)
	}
	untouched(e, devices[1])
}

func TestWavesAndBudgetsToTheEnd(t *testing.T) {
	e := labtest.Parallel(t)
	devices := fleet(e, 6)
	rollout := exampleRollout(e, devices[0])
	e.Create(rollout)
	approve(e, rollout)
	late := e.AddDevice(sim.Options{}, labtest.InPool("all"), func(d *v1alpha1.CiscoDevice) { d.Labels = devices[0].Object.Labels })
	e.AwaitNotReady(rollout, ops.ReasonCanariesDone)
	steer(e, rollout, ops.RolloutControl{Pause: true, Reason: "lunch"})
	awaitMessage(e, rollout, "paused: lunch")
	untouched(e, devices[1:]...)
	steer(e, rollout, ops.RolloutControl{})
	e.AwaitPhase(rollout, ops.PhaseSucceeded)

	for i, device := range devices {
		activations := device.Requests(activateRPC)
		if device.Version() != newVersion || len(activations) != 1 || len(device.Requests(installRPC)) != 1 {
			t.Fatalf("%s runs %s after %d activations and %d transfers", device.Name(), device.Version(), len(activations), len(device.Requests(installRPC)))
		}
		for j, other := range devices[:i] {
			theirs := other.Requests(activateRPC)[0].Time
			overlap := activations[0].Time.Before(other.BootTime()) && theirs.Before(device.BootTime())
			if i%2 == j%2 && overlap || i >= 4 && j < 4 && activations[0].Time.Before(other.BootTime()) {
				t.Errorf("%s went down before %s was back", device.Name(), other.Name())
			}
		}
	}
	untouched(e, late)
	e.Delete(rollout)
	e.AwaitGone(rollout)
	e.Eventually("its upgrades to go", func() bool {
		var upgrades ops.IOSXESoftwareUpgradeList
		return e.Client.List(e.Ctx, &upgrades, client.InNamespace(e.Namespace)) == nil && len(upgrades.Items) == 0
	})
}

func TestPodsBlockAreToleratedOrAreDrained(t *testing.T) {
	e := labtest.Parallel(t)
	device := fleet(e, 1)[0]
	agent, shop := e.HelloPod(device, "agent"), e.HelloPod(device, "shop")
	agent.Labels, shop.Labels = map[string]string{"app": "agent"}, map[string]string{"app": "shop", ops.LabelDrainSafe: "true"}
	budget := &policyv1.PodDisruptionBudget{ObjectMeta: e.Meta("shop"), Spec: policyv1.PodDisruptionBudgetSpec{
		MinAvailable: new(intstr.FromInt32(1)), Selector: &metav1.LabelSelector{MatchLabels: map[string]string{"app": "shop"}},
	}}
	e.Create(agent, shop, budget)
	e.Await(shop, "the Pod to run", func() bool { return shop.Status.Phase == corev1.PodRunning })

	blocked := exampleRollout(e, device)
	e.Create(blocked)
	approve(e, blocked)
	awaitMessage(e, blocked, "it runs Pod "+e.Namespace+"/shop")
	steer(e, blocked, ops.RolloutControl{Cancel: true})
	e.AwaitPhase(blocked, ops.PhaseCancelled)
	e.Refused("undoing a cancel", e.TryUpdate(blocked, func() { blocked.Spec.Control = ops.RolloutControl{Revision: 9} }), "cancel is final")

	draining := exampleRollout(e, device)
	draining.Name, draining.Spec.Plan.Workloads.Policy = "draining", ops.WorkloadsDrain
	draining.Spec.Plan.Workloads.Drain = &ops.Drain{Namespaces: []string{e.Namespace}}
	e.Create(draining)
	approve(e, draining)
	awaitMessage(e, draining, "a PodDisruptionBudget keeps")
	node := &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: device.Name()}}
	closed := func() bool {
		return slices.ContainsFunc(node.Spec.Taints, func(taint corev1.Taint) bool { return taint.Key == "ops.cisco.vk/rollout" })
	}
	if e.Get(node); !closed() || len(device.Requests(activateRPC)) != 0 {
		t.Errorf("during the drain the Node has %v, after %d activations", node.Spec.Taints, len(device.Requests(activateRPC)))
	}
	e.Delete(budget)
	e.AwaitPhase(draining, ops.PhaseSucceeded)
	e.AwaitGone(shop)
	e.Await(agent, "the agent to run again", func() bool { return agent.Status.Phase == corev1.PodRunning })
	e.Await(node, "the Node to open", func() bool { return !closed() })
	if transfers := len(device.Requests(installRPC)); transfers != 1 {
		t.Errorf("a prepared image was sent %d times", transfers)
	}
}

func TestWritingApprovingAndSteeringAreSeparateRights(t *testing.T) {
	e := labtest.Parallel(t)
	const kind = " iosxesoftwarerollouts.ops.cisco.vk"
	author := e.NewUser("author", "create,patch"+kind, "patch"+kind+"/status")
	rollout := exampleRollout(e, e.Simulate(sim.Options{}))
	e.Refused("without the right to upgrade", author.Create(rollout), "create IOSXESoftwareUpgrades yourself")
	e.Grant("author", e.Namespace, "create iosxesoftwareupgrades.ops.cisco.vk")
	e.Allowed("with it", author.Create(rollout))
	with := func(edit func(*ops.RolloutSpec)) error {
		changed := rollout.DeepCopy()
		changed.Name = "changed"
		edit(&changed.Spec)
		return author.Create(changed)
	}
	drain := func(s *ops.RolloutSpec) {
		s.Plan.Workloads = ops.RolloutWorkloads{Policy: ops.WorkloadsDrain, Drain: &ops.Drain{Namespaces: []string{e.Namespace}}}
	}
	e.Refused("a drain", with(drain), "evict Pods in namespace")
	e.Grant("author", e.Namespace, "create pods/eviction")
	e.Allowed("a drain, with the right to evict", with(drain))
	e.Refused("an account", with(func(s *ops.RolloutSpec) { s.ServiceAccountName = "default" }), "verb use on ServiceAccount default")
	e.Refused("another namespace", with(func(s *ops.RolloutSpec) { s.Plan.Targets.Namespace = "other" }), "serviceAccountName")
	e.Refused("another's name", with(func(s *ops.RolloutSpec) { s.Plan.RequestedBy = "other" }), "your own user name")
	e.Refused("approved from the start", with(func(s *ops.RolloutSpec) { s.Approval = &ops.RolloutApproval{PlanHash: "x"} }), "verb approve")
	e.Refused("every device", with(func(s *ops.RolloutSpec) { s.Plan.Targets.Selector = metav1.LabelSelector{} }), "allowAll")

	e.Create(rollout)
	e.AwaitNotReady(rollout, ops.ReasonPlanInvalid)
	const approval, pause = `{"spec":{"approval":{"planHash":"x","approvedBy":"reviewer"}}}`, `{"spec":{"control":{"revision":1,"pause":true}}}`
	e.Refused("approving", author.Merge(rollout, approval), "verb approve")
	e.Refused("pausing", author.Merge(rollout, pause), "verb control")
	e.Refused("editing the plan", author.Merge(rollout, `{"spec":{"plan":{"force":true}}}`), "cannot change")
	e.Refused("editing the status", author.MergeStatus(rollout, `{"status":{"failedDevice":"x"}}`), "only netkubelet's manager")
	reviewer, gitops := e.NewUser("reviewer", "patch,approve,control"+kind), e.NewUser("gitops", "patch,approve"+kind)
	e.Allowed("a reviewer's approval", reviewer.Merge(rollout, approval))
	e.Allowed("a reviewer's pause", reviewer.Merge(rollout, pause))
	e.Refused("a pause without a new revision", reviewer.Merge(rollout, `{"spec":{"control":{"pause":true}}}`), "raise control.revision")
	e.Refused("another's approval from Git", gitops.Merge(rollout, approval), "attest")
	e.Grant("gitops", e.Namespace, "attest"+kind)
	e.Allowed("the same, attested", gitops.Merge(rollout, approval))
}
