package intent_test

import (
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"

	configv1alpha1 "github.com/netkubelet/netkubelet/api/config/v1alpha1"
	"github.com/netkubelet/netkubelet/api/v1alpha1"
	"github.com/netkubelet/netkubelet/test/internal/labtest"
	"github.com/netkubelet/netkubelet/test/sim"
)

func (e env) child(bundle string, d *labtest.Device) *configv1alpha1.IOSXEConfig {
	return &configv1alpha1.IOSXEConfig{ObjectMeta: e.Meta(bundle + "-" + d.Name())}
}

func (e env) awaitAll(bundle *configv1alpha1.IOSXEConfigBundle, devices []*labtest.Device, text string) {
	e.T.Helper()
	e.Eventually("every device to have "+text, func() bool {
		return !slices.ContainsFunc(devices, func(d *labtest.Device) bool { return !has(d, text) })
	})
	e.AwaitReady(bundle)
}

func TestBundleExample(t *testing.T) {
	e := newEnv(t)
	devices := []*labtest.Device{e.device(sim.Options{}), e.device(sim.Options{}), e.device(sim.Options{})}
	e.Apply(e.Example("intent-bundle.yaml", "sw1", devices[2].Name()))
	bundle := &configv1alpha1.IOSXEConfigBundle{ObjectMeta: e.Meta("syslog")}
	e.awaitAll(bundle, devices, "logging host 192.0.2.14")
	e.expect(len(bundle.Status.GeneratedCRs) == 3 && devices[2].Writes()[0].Time.Before(devices[0].Writes()[0].Time), "the canary was not first: %+v", bundle.Status)

	// A change to the template stops at the canary that refuses it.
	devices[2].Inject(sim.Fault{Kind: sim.RefusedConfig})
	e.Update(bundle, func() { bundle.Spec.Template.Source = e.inline("logging: {hosts: [{ip: 192.0.2.15}]}") })
	e.Mentions(e.AwaitNotReady(bundle, configv1alpha1.BundleReasonDeviceFailed), devices[2].Name(), "refused")
	e.expect(len(devices[0].Writes()) == 1 && len(devices[1].Writes()) == 1, "the change went past the canary")
	devices[2].ClearFaults()
	e.annotate(bundle, v1alpha1.AnnotationResync, "again")
	e.awaitAll(bundle, devices, "logging host 192.0.2.15")

	e.Update(bundle, func() {
		bundle.Spec.DeviceSet = configv1alpha1.DeviceSet{DeviceRefs: []v1alpha1.DeviceRef{{Name: devices[2].Name()}}}
	})
	e.AwaitGone(e.child("syslog", devices[0]))
	e.lacks(devices[0], "logging host")
	e.Delete(bundle)
	e.AwaitGone(bundle)
	e.lacks(devices[2], "logging host")
}

func TestSharedInputsReachABundleAtItsPace(t *testing.T) {
	e := newEnv(t)
	e.SetSecret("snmp", map[string]string{"fragment": "snmp_communities: [{name: secret-1}]"})
	source := &corev1.ConfigMap{ObjectMeta: e.Meta("source"), Data: map[string]string{"yaml": "snmp_server: {location: map-1}"}}
	group := &configv1alpha1.IOSXEDeviceGroupConfig{ObjectMeta: e.Meta("group")}
	group.Spec.Configuration = *e.inline("snmp_server: {contact: group-1}").Inline
	var devices []*labtest.Device
	for range 4 {
		devices = append(devices, e.device(sim.Options{}, allowing("snmp")))
		group.Spec.DeviceRefs = append(group.Spec.DeviceRefs, v1alpha1.DeviceRef{Name: devices[len(devices)-1].Name()})
	}
	canary, others := devices[3], devices[:3]
	bundle := &configv1alpha1.IOSXEConfigBundle{ObjectMeta: e.Meta("snmp"), Spec: configv1alpha1.IOSXEConfigBundleSpec{
		DeviceSet: group.Spec.DeviceSet, Canaries: []string{canary.Name()}, MaxUnavailable: ptr.To(intstr.FromInt32(2)),
		Template: configv1alpha1.IOSXEIntent{DeviceGroups: []string{"group"}, Intent: configv1alpha1.Intent{
			ManagedFamilies: []string{"snmp_server"}, PruneOnRelinquish: true,
			Source:     configv1alpha1.IntentSource{ConfigMapRef: &configv1alpha1.IntentConfigMapRef{Name: "source", Key: "yaml"}},
			SecretRefs: []configv1alpha1.FamilySecretRef{{Family: "snmp_server", Name: "snmp", Key: "fragment"}},
		}},
	}}
	e.Create(source, group, bundle)
	e.awaitAll(bundle, devices, "secret-1")

	for text, edit := range map[string]func(){
		"secret-2": func() { e.SetSecret("snmp", map[string]string{"fragment": "snmp_communities: [{name: secret-2}]"}) },
		"map-2":    func() { e.Update(source, func() { source.Data["yaml"] = "snmp_server: {location: map-2}" }) },
		"group-2": func() {
			e.Update(group, func() { group.Spec.Configuration = *e.inline("snmp_server: {contact: group-2}").Inline })
		},
	} {
		canary.Inject(sim.Fault{Kind: sim.RefusedConfig})
		edit()
		e.AwaitNotReady(bundle, configv1alpha1.BundleReasonDeviceFailed)
		for _, d := range others {
			e.AwaitNotReady(e.child("snmp", d), configv1alpha1.IntentReasonAwaitingTurn)
			e.lacks(d, text)
		}
		canary.ClearFaults()
		e.annotate(bundle, v1alpha1.AnnotationResync, text)
		e.awaitAll(bundle, devices, text)
	}

	// While suspended, a device keeps to what it had, and its drift is still reverted.
	e.Update(bundle, func() { bundle.Spec.Suspend = true })
	e.AwaitPhase(bundle, configv1alpha1.BundleSuspended)
	e.Update(source, func() { source.Data["yaml"] = "snmp_server: {location: map-3}" })
	e.AwaitNotReady(e.child("snmp", canary), configv1alpha1.IntentReasonAwaitingTurn)
	byHand(canary, "snmp-server location by-hand")
	e.resync(e.child("snmp", canary))
	e.shows(canary, "location map-2")

	// With every write after the canary's held up, no more than maxUnavailable have begun.
	for _, d := range others {
		e.AwaitNotReady(e.child("snmp", d), configv1alpha1.IntentReasonAwaitingTurn)
		d.Inject(sim.Fault{Kind: sim.Hang, Operation: "PATCH"})
	}
	e.Update(bundle, func() { bundle.Spec.Suspend = false })
	phases := func(phase string) (count int) {
		for _, child := range bundle.Status.GeneratedCRs {
			if child.Phase == phase {
				count++
			}
		}
		return count
	}
	e.Await(bundle, "two devices to be taking the change", func() bool { return phases(configv1alpha1.IntentApplying) >= 2 })
	released := 0
	for _, d := range others {
		child := e.child("snmp", d)
		if e.Get(child); child.Annotations[configv1alpha1.AnnotationReleasedIntent] == child.Status.IntentHash {
			released++
		}
	}
	e.expect(released == 2, "%d devices were released at once", released)
	for _, d := range others {
		d.ClearFaults()
	}
	e.awaitAll(bundle, devices, "map-3")
}
