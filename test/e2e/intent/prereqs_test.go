package intent_test

import (
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	configv1alpha1 "github.com/netkubelet/netkubelet/api/config/v1alpha1"
	"github.com/netkubelet/netkubelet/api/v1alpha1"
	"github.com/netkubelet/netkubelet/test/internal/labtest"
	"github.com/netkubelet/netkubelet/test/sim"
)

// This test changes the release, so it runs alone.
func TestReadOnlyModeThenPrereqs(t *testing.T) {
	e := env{labtest.New(t)}
	e.SetValues(modes("readOnly", "readWrite")...)
	defer e.SetValues(usualModes...)
	d := e.device(sim.Options{Platform: sim.C8000V}, func(device *v1alpha1.CiscoDevice) {
		device.Spec.ConfigPrereqs = &v1alpha1.ConfigPrereqs{Configuration: *e.inline(`
interfaces: {virtual_port_groups: [{id: 0, ipv4: {address: 10.35.0.1, address_mask: 255.255.255.0}}]}
dhcp_pools: [{name: APPS, network_number: 10.35.0.0, network_mask: 255.255.255.0}]`).Inline}
	})
	node := &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: d.Name()}}
	takesPods := func() bool {
		return !slices.ContainsFunc(node.Spec.Taints, func(taint corev1.Taint) bool { return taint.Key == v1alpha1.TaintNoNewPods })
	}

	report := e.config("report", d, "cdp", "cdp: {timer: 30}", func(s *spec) { s.DriftPolicy = configv1alpha1.DriftReport })
	revert := e.config("revert", d, "cdp", "cdp: {timer: 30}")
	e.AwaitNotReady(report, configv1alpha1.IntentReasonDrifted)
	e.Mentions(e.AwaitNotReady(revert, configv1alpha1.IntentReasonReadOnly), "readWrite")
	e.Mentions(e.AwaitCondition(d.Object, configv1alpha1.ConditionConfigPrereqsReady, metav1.ConditionFalse, configv1alpha1.IntentReasonReadOnly).Message, "readWrite")
	e.Get(node)
	e.expect(len(report.Status.Drift) == 1 && len(d.Writes()) == 0 && !takesPods(), "the plan is %v, the writes %v, and the taints %v", report.Status.Drift, d.Writes(), node.Spec.Taints)

	e.SetValues(modes("readWrite", "readWrite")...)
	e.AwaitCondition(d.Object, configv1alpha1.ConditionConfigPrereqsReady, metav1.ConditionTrue, "")
	e.shows(d, "interface VirtualPortGroup0", "ip dhcp pool APPS")
	e.Await(node, "the Node to take Pods", takesPods)
	e.AwaitReady(revert)

	// The prerequisites go with the device, and what other objects wrote stays.
	e.Delete(d.Object)
	e.AwaitGone(d.Object)
	e.lacks(d, "VirtualPortGroup0", "APPS")
	e.AwaitNotReady(revert, configv1alpha1.IntentReasonDeviceNotFound)
	e.Delete(revert)
	e.AwaitGone(revert)
	e.shows(d, "cdp timer 30")
}
