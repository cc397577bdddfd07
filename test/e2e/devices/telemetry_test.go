package devices

import (
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	config "github.com/netkubelet/netkubelet/api/config/v1alpha1"
	"github.com/netkubelet/netkubelet/api/v1alpha1"
	"github.com/netkubelet/netkubelet/test/internal/labtest"
	"github.com/netkubelet/netkubelet/test/sim"
)

const (
	interfaces = "/Cisco-IOS-XE-interfaces-oper:interfaces"
	subscribe  = "/gnmi.gNMI/Subscribe"
	secondLink = `interface_name="GigabitEthernet1/0/2"`
	octets     = "iosxe_interface_in_octets_total{"
	operStatus = "iosxe_interface_oper_status_info{"
)

func newTelemetry(e *labtest.Env, name, device, spec string) *config.IOSXETelemetry {
	object := &config.IOSXETelemetry{ObjectMeta: e.Meta(name)}
	e.Must(yaml.UnmarshalStrict([]byte("{deviceRef: {name: "+device+"}, "+spec+"}"), &object.Spec))
	return object
}

func sampling(path string) string {
	return "subscriptions: [{name: a, streamMode: SAMPLE, paths: ['" + path + "']}]"
}

func awaitRecord(e *labtest.Env, what string, matches func(labtest.Record) bool) {
	e.T.Helper()
	e.Eventually(what+" at the collector", func() bool { return slices.ContainsFunc(collector.Records(e.Namespace), matches) })
}

// The lab's network plane is read-only.
func TestTheTelemetryExampleStreamsAndReconnects(t *testing.T) {
	e := labtest.Parallel(t)
	device := e.ReadyDevice(sim.Options{})
	worker, object := e.WorkerPod(device, v1alpha1.PlaneNetwork), &config.IOSXETelemetry{ObjectMeta: e.Meta("interfaces")}
	e.Apply(e.Example("telemetry.yaml", "sw1", device.Name(), "30s", "5s"))
	e.AwaitPhase(object, config.TelemetryStreaming)
	first := e.AwaitMetric(worker, octets, secondLink, `description="to dist2"`, `device="`+device.Name()+`"`, `subscription="counters"`)
	e.AwaitMetric(worker, operStatus, secondLink, `value="if-oper-state-ready"`)
	if line := e.Metric(worker, "iosxe_", "kbps"); line != "" {
		t.Errorf("the filter let through %s", line)
	}

	version := object.ResourceVersion
	device.SetSecondUplink(false)
	e.AwaitMetric(worker, operStatus, secondLink, `value="if-oper-state-lower-layer-down"`)
	if line := e.Metric(worker, operStatus, secondLink, "ready"); line != "" {
		t.Errorf("the old state stayed: %s", line)
	}
	device.CLI("configure terminal", "interface Gi1/0/1", "shutdown", "end")
	e.AwaitMetric(worker, operStatus, `"GigabitEthernet1/0/1"`, `value="if-oper-state-no-pass"`)
	e.Eventually("a second sample", func() bool { return e.AwaitMetric(worker, octets, secondLink) != first })
	if e.Get(object); object.ResourceVersion != version {
		t.Errorf("samples changed the status to %+v", object.Status)
	}
	awaitRecord(e, "the counter", func(r labtest.Record) bool {
		return r.Kind == "sum" && r.Name+"{" == octets && r.Value > 0 && r.Attributes["device"] == device.Name() && r.Attributes["description"] == "to dist2"
	})

	device.Inject(sim.Fault{Kind: sim.Offline})
	e.AwaitNotReady(object, v1alpha1.ReasonUnreachable)
	e.Eventually("stale series to go", func() bool { return e.Metric(worker, "iosxe_") == "" })
	device.ClearFaults()
	e.AwaitMetric(worker, octets, secondLink)
	e.AwaitPhase(object, config.TelemetryStreaming)

	e.Delete(object)
	e.Eventually("the streams and series to go", func() bool { return device.Streams() == 0 && e.Metric(worker, "", `telemetry="interfaces"`) == "" })
	if writes := device.Writes(); len(writes) != 0 {
		t.Errorf("the device was sent %v", writes)
	}
}

func TestTelemetrySaysWhatIsWrong(t *testing.T) {
	e := labtest.Parallel(t)
	refusing := e.AddDevice(sim.Options{}, labtest.InPool("both"))
	device := e.ReadyDevice(sim.Options{}, labtest.InPool("both"))
	e.AwaitReady(refusing.Object)
	worker := e.WorkerPod(device, v1alpha1.PlaneNetwork)
	create := func(name, spec string) *config.IOSXETelemetry {
		object := newTelemetry(e, name, device.Name(), spec)
		e.Create(object)
		return object
	}
	native := create("native", "subscriptions: [{name: a, streamMode: SAMPLE, origin: Cisco-IOS-XE-native, paths: [/native/username]}]")
	if e.AwaitNotReady(native, config.TelemetryReasonInvalidPath); len(device.Requests(subscribe)) != 0 {
		t.Error("configuration was subscribed to")
	}

	foreign := newTelemetry(e, "foreign", "elsewhere", sampling(interfaces))
	e.Create(foreign)
	forged := client.RawPatch(types.MergePatchType, []byte(`{"status": {"phase": "Streaming"}}`))
	e.Refused("the status of another device's telemetry", e.AsPod(worker).Status().Patch(e.Ctx, foreign, forged), "only for the devices")

	device.Inject(sim.Fault{Kind: sim.LostRequest, Operation: subscribe, Count: 1})
	capped := create("capped", sampling(interfaces)+", cardinalityLimits: {maxSeriesPerSubscription: 3}")
	e.AwaitNotReady(capped, config.TelemetryReasonSeriesLimit)
	e.AwaitMetric(worker, "netkubelet_telemetry_series{", `telemetry="capped"`, "} 3\n")
	if line := e.AwaitMetric(worker, "netkubelet_telemetry_dropped_samples_total{", `telemetry="capped"`); strings.HasSuffix(line, " 0\n") {
		t.Errorf("nothing was dropped: %s", line)
	}

	mixed := create("mixed", "subscriptions: [{name: json, streamMode: SAMPLE, encoding: JSON_IETF, paths: ['"+interfaces+"']}, "+
		"{name: cdp, streamMode: ON_CHANGE, paths: ['/Cisco-IOS-XE-cdp-oper:cdp-neighbor-details']}, {name: unused, enabled: false, streamMode: SAMPLE, paths: [/x]}]")
	if message := e.AwaitNotReady(mixed, config.TelemetryReasonRejected); !strings.Contains(message, "subscription cdp") || mixed.Status.Phase != config.TelemetryDegraded {
		t.Errorf("%s: %s", mixed.Status.Phase, message)
	}
	e.AwaitMetric(worker, "iosxe_interfaces_interface_statistics_out_octets_64_total{", secondLink, `subscription="json"`)
	if line := e.Metric(worker, "iosxe_", "to dist"); line != "" {
		t.Errorf("text was exported unasked: %s", line)
	}

	refusing.Inject(sim.Fault{Kind: sim.RefusedLogin, Protocol: "gnmi"})
	var several []string
	for _, name := range []string{"a", "b", "c"} {
		several = append(several, "{name: "+name+", streamMode: SAMPLE, paths: ['"+interfaces+"']}")
	}
	refused := newTelemetry(e, "refused", refusing.Name(), "reconnect: {maxRetries: 1}, subscriptions: ["+strings.Join(several, ",")+"]")
	e.Create(refused)
	e.Await(refused, "all to give up", func() bool { return refused.Status.Phase == config.TelemetryFailed })
	if e.AwaitNotReady(refused, config.TelemetryReasonRetriesExhausted); refusals(refusing) != 1 {
		t.Errorf("six attempts made %d logins", refusals(refusing))
	}

	e.Delete(device.Object)
	e.AwaitNotReady(capped, "DeviceNotFound")
}

func TestTelemetryFieldsThatCannotWorkAreRefused(t *testing.T) {
	e := labtest.Parallel(t)
	with := func(fields string) string {
		return "subscriptions: [{name: a, paths: ['" + interfaces + "'], " + fields + "}]"
	}
	for spec, want := range map[string]string{
		sampling("/Cisco-IOS-XE-native:native/username"):                         "holds secrets",
		with("streamMode: TARGET_DEFINED"):                                       "sends nothing",
		with("streamMode: SAMPLE, mode: ONCE"):                                   "STREAM",
		with("streamMode: SAMPLE, sampleInterval: 1s"):                           "at least 5s",
		with("streamMode: ON_CHANGE, sampleInterval: 10s"):                       "heartbeatInterval",
		with("streamMode: SAMPLE, preservePathPrefix: false"):                    "always kept",
		sampling(interfaces) + ", output: {signal: [metrics, logs]}":             "only metrics",
		sampling(interfaces) + ", mapping: {transitions: [{path: /interfaces}]}": "_info",
		sampling(interfaces) + ", reconnect: {initialBackoff: 1m}":               "must not exceed",
	} {
		e.Refused(spec, e.Client.Create(e.Ctx, newTelemetry(e, "x", "sw", spec), client.DryRunAll), want)
	}
	full := with("mode: STREAM, streamMode: SAMPLE, sampleInterval: 1m, preservePathPrefix: true, suppressRedundant: true, heartbeatInterval: 5m") +
		", output: {signal: [metrics]}, timestamps: {useCollectorTimestamp: false}, reconnect: {initialBackoff: 2s, maxBackoff: 1m}"
	e.Allowed(full, e.Client.Create(e.Ctx, newTelemetry(e, "x", "sw", full), client.DryRunAll))
}
