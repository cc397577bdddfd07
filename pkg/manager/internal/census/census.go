// Package census turns the objects in the manager's cache into metrics at each scrape.
package census

import (
	"cmp"
	"context"
	"log/slog"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	coordinationv1 "k8s.io/api/coordination/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	config "github.com/netkubelet/netkubelet/api/config/v1alpha1"
	ops "github.com/netkubelet/netkubelet/api/ops/v1alpha1"
	"github.com/netkubelet/netkubelet/api/v1alpha1"
	"github.com/netkubelet/netkubelet/pkg/fence"
	"github.com/netkubelet/netkubelet/pkg/internal/kube"
	"github.com/netkubelet/netkubelet/pkg/internal/metrics"
	"github.com/netkubelet/netkubelet/pkg/internal/reconcile"
)

// scrapeLimit bounds the wait for a cache that is still filling.
const scrapeLimit = 5 * time.Second

// Add reports from the time that this manager leads, so that a standby doubles no count.
func Add(controllers manager.Manager) error {
	return controllers.Add(manager.RunnableFunc(func(context.Context) error {
		return metrics.Register(collector(controllers.GetClient()))
	}))
}

func collector(cache client.Reader) metrics.Collector {
	return func(samples chan<- prometheus.Metric) {
		ctx, cancel := context.WithTimeout(context.Background(), scrapeLimit)
		defer cancel()
		cached := func(list client.ObjectList, options ...client.ListOption) []client.Object {
			objects, err := kube.List(ctx, cache, []client.ObjectList{list}, append(options, client.UnsafeDisableDeepCopy)...)
			if err != nil {
				slog.Warn("Cannot count objects for the metrics", "error", err)
			}
			return objects
		}
		for kind, list := range map[string]client.ObjectList{
			"CiscoDevice": &v1alpha1.CiscoDeviceList{}, "NetworkController": &v1alpha1.NetworkControllerList{},
			"IOSXEConfig": &config.IOSXEConfigList{}, "NXOSConfig": &config.NXOSConfigList{}, "IOSXEConfigBundle": &config.IOSXEConfigBundleList{},
			"NetworkControllerConfig": &config.NetworkControllerConfigList{}, "IOSXETelemetry": &config.IOSXETelemetryList{},
			"IOSXESoftwareUpgrade": &ops.IOSXESoftwareUpgradeList{}, "IOSXESoftwareRollout": &ops.IOSXESoftwareRolloutList{},
		} {
			counts := map[[2]string]float64{}
			for _, item := range cached(list) {
				object := item.(reconcile.Object)
				counts[[2]string{object.GetNamespace(), phaseOf(object)}]++
				readiness(samples, kind, object)
				particulars(samples, kind, object)
			}
			for key, count := range counts {
				samples <- metrics.Objects.Sample(count, kind, key[0], key[1])
			}
		}
		for _, lease := range cached(&coordinationv1.LeaseList{}, client.HasLabels{fence.LabelFence}) {
			fenceState(samples, lease.(*coordinationv1.Lease))
		}
	}
}

func phaseOf(object reconcile.Object) string { return cmp.Or(object.CommonStatus().Phase, "Pending") }

func readiness(samples chan<- prometheus.Metric, kind string, object reconcile.Object) {
	conditions := object.CommonStatus().Conditions
	ready, state := meta.FindStatusCondition(conditions, v1alpha1.ConditionReady), "Idle"
	switch {
	case ready == nil:
		ready, state = &metav1.Condition{Reason: "Pending"}, v1alpha1.ConditionReconciling
	case ready.Status == metav1.ConditionTrue:
		return
	case meta.IsStatusConditionTrue(conditions, v1alpha1.ConditionStalled):
		state = v1alpha1.ConditionStalled
	case meta.IsStatusConditionTrue(conditions, v1alpha1.ConditionReconciling):
		state = v1alpha1.ConditionReconciling
	}
	samples <- metrics.ObjectNotReady.Sample(1, kind, object.GetNamespace(), object.GetName(), state, ready.Reason)
}

func particulars(samples chan<- prometheus.Metric, kind string, object reconcile.Object) {
	namespace, name := object.GetNamespace(), object.GetName()
	switch object := object.(type) {
	case config.DeviceConfig:
		samples <- metrics.ConfigDrift.Sample(float64(object.IntentStatus().DriftCount), namespace, object.DeviceName(), kind, name)
	case *config.NetworkControllerConfig:
		if pending := object.Status.PendingChanges; pending != nil {
			samples <- metrics.ControllerConfigDrift.Sample(float64(*pending), namespace, object.Spec.ControllerRef.Name, name)
		}
	case *ops.IOSXESoftwareUpgrade:
		if !object.Status.Finished() {
			percent := cmp.Or(object.Status.TransferProgress, &ops.TransferProgress{}).Percent
			samples <- metrics.UpgradeProgress.Sample(float64(percent)/100, namespace, object.DeviceName(), name, phaseOf(object))
		}
	case *ops.IOSXESoftwareRollout:
		counts := map[ops.TargetPhase]float64{}
		for _, target := range object.Status.Targets {
			counts[target.Phase]++
		}
		for phase, count := range counts {
			samples <- metrics.RolloutTargets.Sample(count, namespace, name, string(phase))
		}
	}
}

func fenceState(samples chan<- prometheus.Metric, lease *coordinationv1.Lease) {
	state, shown := fence.StateOf(lease, time.Now()), ops.FenceHeld
	switch {
	case !state.Held():
		return
	case state.Quarantined():
		shown = ops.FenceQuarantined
	case state.Disruptive:
		shown = ops.FenceDisrupting
	}
	samples <- metrics.Fence.Sample(1, lease.Annotations[v1alpha1.AnnotationDeviceNamespace], lease.Annotations[v1alpha1.AnnotationDeviceName], string(shown))
}
