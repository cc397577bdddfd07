package workload

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/netkubelet/netkubelet/api/v1alpha1"
	"github.com/netkubelet/netkubelet/pkg/manager/internal/owned"
)

// lostMachineSeconds replaces Kubernetes' five minutes. A lost machine looks Ready for most
// of a minute, so the scheduler may put a worker's replacement on that same machine.
const lostMachineSeconds = 10

func offVirtualNodes() *corev1.Affinity {
	return &corev1.Affinity{NodeAffinity: &corev1.NodeAffinity{
		RequiredDuringSchedulingIgnoredDuringExecution: &corev1.NodeSelector{NodeSelectorTerms: []corev1.NodeSelectorTerm{{
			MatchExpressions: []corev1.NodeSelectorRequirement{{
				Key: v1alpha1.LabelNodeType, Operator: corev1.NodeSelectorOpNotIn, Values: []string{v1alpha1.NodeTypeVirtual},
			}},
		}}},
	}}
}

// overMachines spreads the namespace's workloads with these labels. It is a preference, so one machine is enough.
func overMachines(labels map[string]string) []corev1.TopologySpreadConstraint {
	return []corev1.TopologySpreadConstraint{{
		MaxSkew: 1, TopologyKey: corev1.LabelHostname, WhenUnsatisfiable: corev1.ScheduleAnyway,
		LabelSelector: &metav1.LabelSelector{MatchLabels: owned.Labels(labels)},
	}}
}

// withQuickEviction leaves alone what the administrator's own tolerations cover.
func withQuickEviction(given []corev1.Toleration) []corev1.Toleration {
	all := slices.Clone(given)
	for _, key := range []string{corev1.TaintNodeNotReady, corev1.TaintNodeUnreachable} {
		covers := func(t corev1.Toleration) bool {
			return (t.Key == key || t.Key == "") && (t.Effect == corev1.TaintEffectNoExecute || t.Effect == "")
		}
		if !slices.ContainsFunc(given, covers) {
			all = append(all, corev1.Toleration{Key: key, Operator: corev1.TolerationOpExists, Effect: corev1.TaintEffectNoExecute, TolerationSeconds: new(int64(lostMachineSeconds))})
		}
	}
	return all
}
