package rollouts

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"

	ops "github.com/netkubelet/netkubelet/api/ops/v1alpha1"
	"github.com/netkubelet/netkubelet/api/v1alpha1"
	"github.com/netkubelet/netkubelet/pkg/internal/kube"
	"github.com/netkubelet/netkubelet/pkg/manager/internal/delegation"
	"github.com/netkubelet/netkubelet/pkg/manager/internal/owned"
)

func readyDevice(name, labelText string) *v1alpha1.CiscoDevice {
	set, _ := labels.ConvertSelectorToLabelsMap(labelText)
	device := &v1alpha1.CiscoDevice{
		ObjectMeta: metav1.ObjectMeta{Namespace: "lab", Name: name, UID: types.UID(name), Labels: set},
		Spec:       v1alpha1.CiscoDeviceSpec{Driver: v1alpha1.DriverXE},
	}
	device.Status.Conditions = []metav1.Condition{{Type: v1alpha1.ConditionReady, Status: metav1.ConditionTrue}}
	return device
}

func newRollout(canaries ...string) *ops.IOSXESoftwareRollout {
	return &ops.IOSXESoftwareRollout{ObjectMeta: metav1.ObjectMeta{Namespace: "lab", Name: "r", UID: "r"}, Spec: ops.RolloutSpec{Plan: ops.RolloutPlan{
		Targets: ops.RolloutTargets{AllowAll: true, MaxTargets: 1000}, TargetVersion: "17.18.3", Strategy: ops.StrategyReload,
		Image: ops.RolloutImage{Sources: []ops.RolloutSource{
			{Name: "central"},
			{Name: "far", Priority: 2, DeviceSelector: &metav1.LabelSelector{MatchLabels: map[string]string{"site": "b"}}},
			{Name: "near", Priority: 1, DeviceSelector: &metav1.LabelSelector{MatchLabels: map[string]string{"site": "b", "role": "access"}}},
		}},
		Canaries: []ops.Canary{{Name: "first", Devices: canaries}}, PauseAfterCanary: ptr.To(false),
		Waves:     &ops.Waves{Label: "role", Order: []v1alpha1.LabelValue{"access", "distribution"}},
		Budgets:   ops.RolloutBudgets{MaxConcurrentTransfers: 1, MaxUnavailable: 1},
		Workloads: ops.RolloutWorkloads{Policy: ops.WorkloadsTolerate},
		Health:    ops.RolloutHealth{TimeoutSeconds: 600, Network: ops.NetworkGate{Enabled: ptr.To(false)}},
	}}}
}

func smallFleet() []*v1alpha1.CiscoDevice {
	return []*v1alpha1.CiscoDevice{
		readyDevice("a-dist", "role=distribution,site=b"), readyDevice("z-canary", "role=access,site=a"),
		readyDevice("c", "role=access,site=a"), readyDevice("b", "role=access,site=b"),
	}
}

func TestAPlanIsOrderedAndItsHashIsStable(t *testing.T) {
	rollout, devices := newRollout("z-canary"), smallFleet()
	frozen, err := freezePlan(rollout, devices)
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, target := range frozen.Targets {
		got = append(got, fmt.Sprint(target.Device, " ", target.Wave, " ", target.Source))
	}
	if want := []string{"z-canary 0 central", "b 1 near", "c 1 central", "a-dist 2 far"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	// Approvals in Git hold this hash, so no release may change how it is computed.
	if frozen.Hash != "sha256:ba1210fa57158121ec6e4a53d49506b8eddb241b432dac6f84e4f9ff0df8bf7c" {
		t.Errorf("the hash is %s", frozen.Hash)
	}
	slices.Reverse(devices)
	devices[0].UID, rollout.UID = "restored", "restored"
	if again, _ := freezePlan(rollout, devices); again.Hash != frozen.Hash {
		t.Error("the same plan has another hash in another cluster")
	}
	if fewer, _ := freezePlan(rollout, devices[1:]); fewer.Hash == frozen.Hash {
		t.Error("other devices give the same hash")
	}
}

func TestABadPlanNamesItsCause(t *testing.T) {
	for want, edit := range map[string]func(*ops.RolloutPlan, *v1alpha1.CiscoDevice){
		"matches no IOS-XE device": func(p *ops.RolloutPlan, _ *v1alpha1.CiscoDevice) {
			p.Targets.Selector.MatchLabels = map[string]string{"no": "such"}
		},
		"maxTargets is 3":      func(p *ops.RolloutPlan, _ *v1alpha1.CiscoDevice) { p.Targets.MaxTargets = 3 },
		"canary typo is not":   func(p *ops.RolloutPlan, _ *v1alpha1.CiscoDevice) { p.Canaries[0].Devices = []string{"typo"} },
		"cohort stacks":        func(_ *ops.RolloutPlan, d *v1alpha1.CiscoDevice) { d.Labels[ops.LabelCohort] = "stacks" },
		`role is "core"`:       func(_ *ops.RolloutPlan, d *v1alpha1.CiscoDevice) { d.Labels["role"] = "core" },
		`image is for "cat9k"`: func(p *ops.RolloutPlan, _ *v1alpha1.CiscoDevice) { p.Image.ImageFamily = "cat9k" },
		"lacks the label rack": func(p *ops.RolloutPlan, _ *v1alpha1.CiscoDevice) {
			p.Budgets.Domains = []ops.DomainBudget{{TopologyKey: "rack"}}
		},
	} {
		rollout, devices := newRollout("z-canary"), smallFleet()
		edit(&rollout.Spec.Plan, devices[0])
		if _, err := freezePlan(rollout, devices); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestNetworkGate(t *testing.T) {
	core := ops.Neighbor{Protocol: "CDP", Name: "core", Interface: "Gi1"}
	before := &ops.NetworkState{InterfacesUp: []string{"Gi1", "Gi2"}, Neighbors: []ops.Neighbor{core}, Unread: []string{"OSPF"}}
	linkDown, alone := &ops.NetworkState{InterfacesUp: []string{"Gi1"}, Neighbors: before.Neighbors}, &ops.NetworkState{InterfacesUp: before.InterfacesUp}
	for _, test := range []struct {
		gate  ops.NetworkGate
		after *ops.NetworkState
		want  string
	}{
		{ops.NetworkGate{RequiredNeighbors: []string{"core"}}, before, ""},
		{ops.NetworkGate{}, linkDown, "it lacks interface Gi2"},
		{ops.NetworkGate{RequireInterfacesUp: ptr.To(false)}, linkDown, ""},
		{ops.NetworkGate{}, alone, "it lacks CDP neighbour core on Gi1"},
		{ops.NetworkGate{RequireNeighborsFull: ptr.To(false)}, alone, ""},
		{ops.NetworkGate{RequiredInterfaces: []string{"Gi9"}, RequiredNeighbors: []string{"wan"}}, before, "it lacks interface Gi9, neighbour wan"},
		{ops.NetworkGate{RequireCompleteEvidence: true}, before, "it lacks a reading of OSPF"},
	} {
		if got := networkProblem(test.gate, before, test.after); got != test.want {
			t.Errorf("got %q, want %q", got, test.want)
		}
	}
}

func TestTheGateHoldsAfterSomebodyElsesActivation(t *testing.T) {
	rollout := newRollout()
	rollout.Spec.Plan.Health = ops.RolloutHealth{MaxObservationAgeSeconds: 600}
	for want, before := range map[string]*ops.NetworkState{"": nil, "it lacks interface Gi1": {InterfacesUp: []string{"Gi1"}}} {
		soaking := &target{TargetStatus: ops.TargetStatus{Phase: ops.TargetSoaking, Since: metav1.Now(), Upgrade: "u"}, device: readyDevice("sw", "role=access")}
		upgrade := &ops.IOSXESoftwareUpgrade{ObjectMeta: metav1.ObjectMeta{Namespace: "lab", Name: "u",
			Labels: map[string]string{v1alpha1.LabelManagedBy: v1alpha1.ManagedBy, labelRolloutUID: string(rollout.UID)}}}
		upgrade.Status.NetworkBefore, upgrade.Status.NetworkAfter = before, &ops.NetworkState{Time: metav1.Now(), Resync: string(soaking.Phase)}
		api := fake.NewClientBuilder().WithScheme(kube.NewScheme()).WithObjects(upgrade).Build()
		r := &run{reconciler: &reconciler{api: owned.API{Client: api, Live: api}}, rollout: rollout, plan: &rollout.Spec.Plan, actor: delegation.Actor{Namespace: "lab"}}
		if got, err := r.gateProblem(t.Context(), soaking); got != want || err != nil {
			t.Errorf("got %q and %v, want %q", got, err, want)
		}
	}
}

func TestWhatBlocksADrain(t *testing.T) {
	for want, edit := range map[string]func(*corev1.Pod){
		"":                 func(*corev1.Pod) {},
		"drain.namespaces": func(p *corev1.Pod) { p.Namespace = "other" },
		"drain-safe":       func(p *corev1.Pod) { p.Labels = nil },
		"grace period":     func(p *corev1.Pod) { p.Spec.TerminationGracePeriodSeconds = ptr.To[int64](61) },
		"only tolerated": func(p *corev1.Pod) {
			p.OwnerReferences = []metav1.OwnerReference{{Kind: "DaemonSet", Controller: ptr.To(true)}}
		},
	} {
		pod := corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Labels: map[string]string{ops.LabelDrainSafe: "true"}}}
		edit(&pod)
		drain := &ops.Drain{Namespaces: []string{"shop"}, MaxPods: 1, MaxTerminationGraceSeconds: 60}
		if got := blocker(drain, []corev1.Pod{pod}); (got == "") != (want == "") || !strings.Contains(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
		if blocker(nil, []corev1.Pod{pod}) == "" || !strings.Contains(blocker(drain, []corev1.Pod{pod, pod}), "maxPods") {
			t.Error("a Pod does not block without a drain, or two pass maxPods 1")
		}
	}
}
