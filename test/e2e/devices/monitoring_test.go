package devices

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	config "github.com/netkubelet/netkubelet/api/config/v1alpha1"
	"github.com/netkubelet/netkubelet/api/v1alpha1"
	"github.com/netkubelet/netkubelet/test/internal/labtest"
	"github.com/netkubelet/netkubelet/test/lab"
	"github.com/netkubelet/netkubelet/test/sim"
	"github.com/netkubelet/netkubelet/test/sim/controllers"
)

func render(e *labtest.Env, values string, templates ...string) (string, error) {
	args := []string{"template", lab.Release, labtest.Cluster().Dir.Chart(), "--set", values}
	for _, template := range templates {
		args = append(args, "--show-only", "templates/"+template)
	}
	return e.TryHelm(args...)
}

// monitored reports whether one of the chart's PodMonitors selects the Pod.
func monitored(e *labtest.Env, manifests string, pod *corev1.Pod) bool {
	return slices.ContainsFunc(strings.Split(manifests, "\n---\n"), func(manifest string) bool {
		var monitor struct {
			Kind string
			Spec struct{ Selector metav1.LabelSelector }
		}
		e.Must(yaml.Unmarshal([]byte(manifest), &monitor))
		selector, err := metav1.LabelSelectorAsSelector(&monitor.Spec.Selector)
		e.Must(err)
		return monitor.Kind == "PodMonitor" && selector.Matches(labels.Set(pod.Labels))
	})
}

func TestEveryProcessIsMonitoredAndTraced(t *testing.T) {
	e := labtest.Parallel(t)
	controller := e.AddController(e.Dashboard(controllers.DashboardOptions{}, controllers.Switch{Serial: "SN1", Hostname: "leaf", Address: "127.0.0.1", Fabric: "f"}).Server, "nexus-dashboard", "nd")
	device := e.ReadyDevice(sim.Options{})
	e.Apply("---\n{apiVersion: config.cisco.vk/v1alpha1, kind: IOSXEConfig, metadata: {name: vlans}, spec: {deviceRef: {name: " + device.Name() +
		"}, driftPolicy: report, managedFamilies: [vlan], source: {inline: {vlan: {vlans: [{id: 30, name: cameras}]}}}}}")
	manager, network, adapter := e.ManagerPod(), e.WorkerPod(device, v1alpha1.PlaneNetwork), e.AdapterPod(controller)
	here := `_namespace="` + e.Namespace + `"`

	e.AwaitPhase(&config.IOSXEConfig{ObjectMeta: e.Meta("vlans")}, config.IntentDrifted)
	e.Eventually("drift to show", func() bool {
		return !strings.HasSuffix(e.AwaitMetric(manager, "netkubelet_config_drift{", here), " 0\n")
	})
	e.AwaitMetric(manager, "netkubelet_object_not_ready{", here, `kind="IOSXEConfig"`, `reason="Drifted"`)
	e.AwaitMetric(manager, "netkubelet_objects{", here, `kind="CiscoDevice"`, "} 1\n")
	e.AwaitMetric(network, "netkubelet_device_request_duration_seconds_bucket{", `protocol="restconf"`)
	e.AwaitMetric(network, "netkubelet_telemetry_export_errors_total")
	e.AwaitMetric(adapter, "netkubelet_adapter_up{", here, "} 1\n")
	e.AwaitMetric(adapter, "netkubelet_adapter_last_sync_timestamp_seconds{", here)
	e.AwaitMetric(adapter, "netkubelet_adapter_inventory_devices{", `reachable="true"`, "} 1\n")
	e.AwaitMetric(adapter, "netkubelet_adapter_request_duration_seconds_count{", `result="2xx"`)

	monitors, err := render(e, "serviceMonitor.enabled=true", "monitoring.yaml")
	e.Must(err)
	for _, pod := range []*corev1.Pod{manager, network, adapter, e.WorkerPod(device, v1alpha1.PlaneAppHosting)} {
		e.AwaitMetric(pod, "netkubelet_build_info{", "version=")
		if !monitored(e, monitors, pod) {
			t.Errorf("no PodMonitor selects %s", pod.Name)
		}
		// A process that starts before its CRDs are served exits with a plain line first.
		e.Eventually("a JSON log line from "+pod.Name, func() bool {
			return slices.ContainsFunc(strings.Split(e.Logs(pod), "\n"), func(line string) bool { return json.Valid([]byte(line)) && strings.Contains(line, `"level":`) })
		})
	}

	awaitRecord(e, "the manager's pass", func(r labtest.Record) bool {
		return r.Name == "reconcile CiscoDevice" && r.Attributes["k8s.pod.name"] == manager.Name
	})
	for pass, request := range map[string]string{"IOSXEConfig": "restconf", "CiscoDevice": "restconf", "NetworkController": "https"} {
		e.Eventually("a request within a pass over a "+pass, func() bool {
			names := map[string]string{}
			records := collector.Records(e.Namespace)
			for _, span := range records {
				names[span.ID] = span.Name
			}
			return slices.ContainsFunc(records, func(r labtest.Record) bool { return r.Name == request && names[r.Parent] == "reconcile "+pass })
		})
	}
	if spans := fmt.Sprint(collector.Records(e.Namespace)); strings.Contains(spans, "cameras") || strings.Contains(spans, sim.DefaultPassword) {
		t.Errorf("spans hold configuration or the password: %s", spans)
	}

	e.Delete(&config.IOSXEConfig{ObjectMeta: e.Meta("vlans")})
	e.Eventually("the config's series to go", func() bool { return e.Metric(manager, "netkubelet_", here, "IOSXEConfig") == "" })
}

func TestTheChartsMonitoringObjects(t *testing.T) {
	e := labtest.Parallel(t)
	const isolated = "networkPolicy.enabled=true,networkPolicy.apiServerCIDRs={127.0.0.1/32},"
	all, err := render(e, isolated+"podDisruptionBudget.enabled=true,monitoring.alerts.enabled=true,monitoring.alerts.omit={NetkubeletConfigDrift},monitoring.dashboard.enabled=true,"+
		"monitoring.labels.release=metrics,telemetry.otlp.endpoint=127.0.0.1:4317,networkPolicy.otlp[0].ipBlock.cidr=127.0.0.1/32",
		"monitoring.yaml", "disruption-budget.yaml", "networkpolicy.yaml")
	e.Must(err)
	for _, want := range []string{"NetkubeletDeviceDown", "release: metrics", "grafana_dashboard", "port: 4317", "kind: PodDisruptionBudget"} {
		if !strings.Contains(all, want) || strings.Contains(all, "NetkubeletConfigDrift") {
			t.Fatalf("want %s, and no omitted alert, in:\n%s", want, all)
		}
	}
	for manifest := range strings.SplitSeq(all, "\n---\n") {
		object := &unstructured.Unstructured{}
		// The lab has no Prometheus Operator to judge the rules.
		if e.Must(yaml.Unmarshal([]byte(manifest), object)); object.GetKind() != "PrometheusRule" {
			e.Allowed(object.GetKind(), e.Client.Create(e.Ctx, object, client.DryRunAll))
		}
	}
	for values, want := range map[string]string{
		"telemetry.traces.enabled=true":                     "needs telemetry.otlp.endpoint",
		"telemetry.otlp.headersSecret=token":                "let it add the headers",
		"collector.enabled=true":                            "its own chart",
		isolated + "telemetry.otlp.endpoint=127.0.0.1:4317": "networkPolicy.otlp",
		isolated + "monitoring.podMonitors.enabled=true":    "networkPolicy.monitoring",
	} {
		_, err := render(e, values)
		e.Refused(values, err, want)
	}
}
