package controllers

import (
	"fmt"
	"testing"

	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/netkubelet/netkubelet/api/v1alpha1"
	"github.com/netkubelet/netkubelet/test/internal/labtest"
	"github.com/netkubelet/netkubelet/test/lab"
	"github.com/netkubelet/netkubelet/test/sim"
	"github.com/netkubelet/netkubelet/test/sim/controllers"
)

func TestAdaptersAreConfined(t *testing.T) {
	e := labtest.Parallel(t)
	nd := e.AddController(e.Dashboard(controllers.DashboardOptions{}).Server, "nexus-dashboard", "nd", labtest.Adopting)
	sdwan := e.AddController(e.SDWAN(controllers.SDWANOptions{}).Server, "sdwan", "sdwan")
	config := e.SDWANConfig("lists", "sdwan", oneList)
	e.Create(config)
	e.AwaitReady(config)
	e.AwaitReady(nd)
	theirs := e.AddDevice(sim.Options{Platform: sim.N9K}).Object
	asND, asSDWAN := client.NewDryRunClient(e.AsPod(e.AdapterPod(nd))), client.NewDryRunClient(e.AsPod(e.AdapterPod(sdwan)))
	device := func(edit func(*v1alpha1.CiscoDevice)) *v1alpha1.CiscoDevice {
		d := &v1alpha1.CiscoDevice{ObjectMeta: e.Meta("new"), Spec: v1alpha1.CiscoDeviceSpec{
			Driver: v1alpha1.DriverNXOS, Address: "127.0.0.1", Username: "admin", CredentialSecretRef: &v1alpha1.SecretRef{Name: lab.CredentialsSecret},
		}}
		d.Labels = map[string]string{v1alpha1.LabelControllerUID: string(nd.UID)}
		edit(d)
		return d
	}
	report, inNamespace := labtest.MergePatch(`{"status":{"adapter":{"message":"x"}}}`), client.InNamespace(e.Namespace)

	e.Must(asND.Create(e.Ctx, device(func(*v1alpha1.CiscoDevice) {})))
	e.Must(asND.Status().Patch(e.Ctx, nd, report))
	const notItsOwn, noRight = "only for its own NetworkController", "is forbidden: User"
	for _, c := range []struct {
		err  error
		text string
	}{
		{asND.Status().Patch(e.Ctx, sdwan, report), notItsOwn},
		{asND.Status().Patch(e.Ctx, config, labtest.MergePatch(`{"status":{"phase":"x"}}`)), notItsOwn},
		{asND.Status().Patch(e.Ctx, nd, labtest.MergePatch(`{"status":{"phase":"x"}}`)), "only its own report"},
		{asND.Delete(e.Ctx, theirs), notItsOwn},
		{asND.Patch(e.Ctx, theirs, labtest.MergePatch(`{"metadata":{"labels":{"`+v1alpha1.LabelControllerUID+`":"`+string(nd.UID)+`"}}}`)), notItsOwn},
		{asND.Create(e.Ctx, device(func(d *v1alpha1.CiscoDevice) { d.Labels = nil })), notItsOwn},
		{asND.Create(e.Ctx, device(func(d *v1alpha1.CiscoDevice) { d.Spec.CredentialSecretRef.Name = lab.ControllerSecret })), "only the Secrets"},
		{asND.Create(e.Ctx, device(func(d *v1alpha1.CiscoDevice) { d.Spec.AllowedSecrets = []v1alpha1.SecretRef{{Name: "x"}} })), "allowedSecrets"},
		{asSDWAN.Create(e.Ctx, &coordinationv1.Lease{ObjectMeta: e.Meta("fence")}), notItsOwn},
		{asND.Patch(e.Ctx, nd, labtest.MergePatch(`{"spec":{"paused":true}}`)), noRight},
		{asND.DeleteAllOf(e.Ctx, theirs, inNamespace), noRight},
		{asND.Create(e.Ctx, &coordinationv1.Lease{ObjectMeta: e.Meta("any")}), noRight},
		{asSDWAN.List(e.Ctx, &v1alpha1.CiscoDeviceList{}, inNamespace), noRight},
		{asSDWAN.Get(e.Ctx, client.ObjectKey{Namespace: e.Namespace, Name: lab.ControllerSecret}, &corev1.Secret{}), noRight},
		{asSDWAN.List(e.Ctx, &corev1.PodList{}, inNamespace), noRight},
		{asSDWAN.List(e.Ctx, &corev1.NodeList{}), noRight},
		{asSDWAN.List(e.Ctx, &corev1.ConfigMapList{}, client.InNamespace("default")), noRight},
	} {
		e.Refused("an adapter's request", c.err, c.text)
	}
}

func TestAuthorsNeedTheRightToSecrets(t *testing.T) {
	e := labtest.Parallel(t)
	author := e.NewUser("author", "create networkcontrollers.cisco.vk", "patch networkcontrollers.cisco.vk/status", "create ciscodevices.cisco.vk",
		"use secrets "+lab.ControllerSecret+" "+lab.CredentialsSecret)
	server := e.Dashboard(controllers.DashboardOptions{}).Server
	create := func(edit func(*v1alpha1.NetworkControllerSpec)) error {
		controller := lab.NetworkController(server, "nexus-dashboard", e.Namespace, "nd").Object
		labtest.Adopting(&controller.Spec)
		edit(&controller.Spec)
		return author.Create(controller)
	}
	labtest.Eventually(t, func() error { return create(func(*v1alpha1.NetworkControllerSpec) {}) })

	other := &v1alpha1.SecretRef{Name: "other"}
	for _, edit := range []func(*v1alpha1.NetworkControllerSpec){
		func(s *v1alpha1.NetworkControllerSpec) { s.CredentialSecretRef = *other },
		func(s *v1alpha1.NetworkControllerSpec) {
			s.IntentSecretSources = []v1alpha1.IntentSecretSource{{Alias: "a", Name: other.Name, Key: "k"}}
		},
		func(s *v1alpha1.NetworkControllerSpec) {
			s.DeviceAdoption.Defaults.TLS = &v1alpha1.DeviceTLS{CASecretRef: other}
		},
		func(s *v1alpha1.NetworkControllerSpec) {
			s.DeviceAdoption.ScopeOverrides = []v1alpha1.ScopeOverride{{Scope: "a", AdoptedSettings: v1alpha1.AdoptedSettings{CredentialSecretRef: other}}}
		},
	} {
		e.Refused("naming another's Secret", create(edit), "to name Secret other")
	}
	e.Refused("turning on pruning", create(func(s *v1alpha1.NetworkControllerSpec) {
		s.DeviceAdoption.Removal = &v1alpha1.AdoptionRemoval{Policy: v1alpha1.RemovalPrune}
	}), "the right to delete")
	many := func(s *v1alpha1.NetworkControllerSpec) {
		for i := range 128 {
			s.IntentSecretSources = append(s.IntentSecretSources, v1alpha1.IntentSecretSource{Alias: "a", Name: fmt.Sprint("s", i), Key: "k"})
		}
	}
	e.Refused("too many Secrets", create(many), "more than 11 Secrets")
	existing := e.AddController(server, "meraki", "existing", many)
	e.Refused("an author writes the status", author.MergeStatus(existing, `{"status":{"hasLoggedIn":true}}`), "only netkubelet's manager and adapters")
}
