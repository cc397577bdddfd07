package intent_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	configv1alpha1 "github.com/netkubelet/netkubelet/api/config/v1alpha1"
	"github.com/netkubelet/netkubelet/api/v1alpha1"
	"github.com/netkubelet/netkubelet/test/internal/labtest"
	"github.com/netkubelet/netkubelet/test/sim"
)

// modes returns the Helm values for the two planes.
func modes(network, appHosting string) []string {
	const accounts = "topology.workerAccounts."
	return []string{
		accounts + "networkManagement.accessMode=" + network, accounts + "appHosting.accessMode=" + appHosting,
		fmt.Sprint("gnoi.enableWriteClass=", network == "readWrite"),
	}
}

// Only configPrereqs needs apps, and without them each test has half the processes.
var usualModes = modes("readWrite", "disabled")

func TestMain(m *testing.M) { labtest.Main(m, usualModes...) }

type env struct{ *labtest.Env }

func newEnv(t *testing.T) env {
	return env{labtest.Parallel(t)}
}

func (e env) inline(source string) configv1alpha1.IntentSource {
	e.T.Helper()
	raw, err := yaml.YAMLToJSON([]byte(source))
	e.Must(err)
	return configv1alpha1.IntentSource{Inline: &runtime.RawExtension{Raw: raw}}
}

// config creates an IOSXEConfig that prunes. families are separated by spaces.
func (e env) config(name string, d *labtest.Device, families, source string, edits ...func(*configv1alpha1.IOSXEConfigSpec)) *configv1alpha1.IOSXEConfig {
	e.T.Helper()
	config := &configv1alpha1.IOSXEConfig{ObjectMeta: e.Meta(name)}
	config.Spec.DeviceRef.Name = d.Object.Name
	config.Spec.Intent = configv1alpha1.Intent{ManagedFamilies: strings.Fields(families), Source: e.inline(source), PruneOnRelinquish: true}
	for _, edit := range edits {
		edit(&config.Spec)
	}
	e.Create(config)
	return config
}

func (e env) setSource(config *configv1alpha1.IOSXEConfig, source string) {
	e.T.Helper()
	e.Update(config, func() { config.Spec.Source = e.inline(source) })
}

func (e env) annotate(object client.Object, key, value string) {
	e.T.Helper()
	e.Must(e.Client.Patch(e.Ctx, object, client.RawPatch("application/merge-patch+json", fmt.Appendf(nil, `{"metadata":{"annotations":{%q:%q}}}`, key, value))))
}

// resync asks for a check, and waits until it is over.
func (e env) resync(config configv1alpha1.DeviceConfig) {
	e.T.Helper()
	value := fmt.Sprint(time.Now().UnixNano())
	e.annotate(config, v1alpha1.AnnotationResync, value)
	e.Await(config, "the resync", func() bool {
		return config.IntentStatus().LastHandledResync == value && config.IntentStatus().Phase != configv1alpha1.IntentApplying
	})
}

func has(d *labtest.Device, text string) bool {
	return strings.Contains(d.CLI("show running-config"), text)
}

func (e env) expect(holds bool, format string, args ...any) {
	e.T.Helper()
	if !holds {
		e.T.Fatalf(format, args...)
	}
}

func (e env) shows(d *labtest.Device, texts ...string) {
	e.T.Helper()
	for _, text := range texts {
		e.expect(has(d, text), "%s lacks %q:\n%s", d.Name(), text, d.CLI("show running-config"))
	}
}

func (e env) lacks(d *labtest.Device, texts ...string) {
	e.T.Helper()
	for _, text := range texts {
		e.expect(!has(d, text), "%s has %q", d.Name(), text)
	}
}

func byHand(d *labtest.Device, lines ...string) {
	d.CLI(append([]string{"configure terminal"}, lines...)...)
}

func over(transport string) func(*v1alpha1.CiscoDevice) {
	return func(device *v1alpha1.CiscoDevice) { device.Spec.Transport = transport }
}

func allowing(secrets ...string) func(*v1alpha1.CiscoDevice) {
	return func(device *v1alpha1.CiscoDevice) {
		for _, name := range secrets {
			device.Spec.AllowedSecrets = append(device.Spec.AllowedSecrets, v1alpha1.SecretRef{Name: name})
		}
	}
}

// device adds a device to the test's one pool, which saves processes.
func (e env) device(options sim.Options, edits ...func(*v1alpha1.CiscoDevice)) *labtest.Device {
	e.T.Helper()
	return e.AddDevice(options, append(edits, labtest.InPool("all"))...)
}
