package controllers

import (
	"slices"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	configv1alpha1 "github.com/netkubelet/netkubelet/api/config/v1alpha1"
	"github.com/netkubelet/netkubelet/api/v1alpha1"
	"github.com/netkubelet/netkubelet/test/internal/labtest"
	"github.com/netkubelet/netkubelet/test/lab"
	"github.com/netkubelet/netkubelet/test/sim"
	"github.com/netkubelet/netkubelet/test/sim/controllers"
)

func TestMain(m *testing.M) { labtest.Main(m) }

const oneList = "policy_objects: {site_lists: [{name: A, site_ids: [1]}]}"

func TestWorkerObjectsAndDeletion(t *testing.T) {
	e := labtest.Parallel(t)
	config := e.SDWANConfig("lists", "sdwan", oneList)
	e.Create(config)
	e.Mentions(e.AwaitNotReady(config, configv1alpha1.ReasonControllerNotReady), "does not exist")

	manager := e.SDWAN(controllers.SDWANOptions{Version: "20.15.1"})
	controller := e.AddController(manager.Server, "sdwan", "sdwan")
	e.AwaitReady(config)
	e.AwaitReady(controller)
	name := e.Meta(controller.Status.Worker)
	binding := &rbacv1.RoleBinding{ObjectMeta: name}
	objects := []client.Object{&appsv1.Deployment{ObjectMeta: name}, &corev1.ServiceAccount{ObjectMeta: name}, binding}
	for _, object := range objects {
		// The release's ClusterRole owns every Deployment, so that helm uninstall stops it.
		ownedByMore := func(owner metav1.OwnerReference) bool { return owner.Kind != "ClusterRole" }
		if e.Get(object); object.GetAnnotations()[v1alpha1.AnnotationControllerUID] != string(controller.UID) || slices.ContainsFunc(object.GetOwnerReferences(), ownedByMore) {
			t.Errorf("%T is tied by %v and %v", object, object.GetAnnotations(), object.GetOwnerReferences())
		}
	}
	if binding.RoleRef.Name != "netkubelet-sdwan-worker" || strings.Contains(e.Kubectl("get", "clusterrolebindings", "-o", "wide"), name.Name) {
		t.Errorf("the adapter is bound to %s, or across the cluster", binding.RoleRef.Name)
	}

	e.Delete(controller)
	e.Mentions(e.AwaitNotReady(controller, v1alpha1.ReasonConfigsRemain), "lists")
	e.Compare(config)
	e.AwaitReady(config)
	e.Delete(config)
	for _, object := range append(objects, controller) {
		e.AwaitGone(object)
	}
	if manager.Sessions() != 0 || len(manager.Writes()) != 1 {
		t.Errorf("%d sessions were left open; writes: %v", manager.Sessions(), manager.Writes())
	}
}

func TestUnknownTypeAndImmutableFields(t *testing.T) {
	e := labtest.Parallel(t)
	dashboard := e.Dashboard(controllers.DashboardOptions{})
	controller := e.AddController(dashboard.Server, "meraki", "unknown")
	e.Mentions(e.AwaitNotReady(controller, v1alpha1.ReasonUnknownType), "nexus-dashboard, sdwan")
	if found := e.Kubectl("get", "deployments,rolebindings", "-o", "name"); found != "" {
		t.Errorf("an unknown type started: %s", found)
	}
	config := e.SDWANConfig("lists", "unknown", oneList)
	e.Create(config)
	e.Await(config, "the cause", func() bool {
		return len(config.Status.Conditions) > 0 && strings.Contains(config.Status.Conditions[0].Message, "meraki")
	})

	for text, edit := range map[string]func(*v1alpha1.NetworkControllerSpec){
		"type cannot change":     func(s *v1alpha1.NetworkControllerSpec) { s.Type = "sdwan" },
		"endpoint cannot change": func(s *v1alpha1.NetworkControllerSpec) { s.Endpoint += "/x" },
		"only one of":            func(s *v1alpha1.NetworkControllerSpec) { s.TLS.InsecureSkipVerify = true },
		"defaults.username":      func(s *v1alpha1.NetworkControllerSpec) { s.DeviceAdoption = &v1alpha1.DeviceAdoption{Enabled: true} },
		"from 30s": func(s *v1alpha1.NetworkControllerSpec) {
			s.Connection.HealthCheckInterval = &metav1.Duration{Duration: 1}
		},
	} {
		edited := &v1alpha1.NetworkController{ObjectMeta: e.Meta("unknown")}
		e.Refused("editing the controller", e.TryUpdate(edited, func() { edit(&edited.Spec) }), text)
	}
	for _, endpoint := range []string{"http://127.0.0.1", "https://user@127.0.0.1", "https://127.0.0.1/?a", "https://127.0.0.1#a", "127.0.0.1", "https://:443"} {
		bad := lab.NetworkController(dashboard.Server, "meraki", e.Namespace, "bad").Object
		bad.Spec.Endpoint = endpoint
		e.Refused("a bad endpoint", e.Client.Create(e.Ctx, bad), "https:// URL")
	}
	for text, edit := range map[string]func(*configv1alpha1.NetworkControllerConfigSpec){
		"controllerRef cannot change": func(s *configv1alpha1.NetworkControllerConfigSpec) { s.ControllerRef.Name = "other" },
		"scope cannot change":         func(s *configv1alpha1.NetworkControllerConfigSpec) { s.Scope = "other" },
		"prunePolicy":                 func(s *configv1alpha1.NetworkControllerConfigSpec) { s.PrunePolicy = "Delete" },
		"only Retain":                 func(s *configv1alpha1.NetworkControllerConfigSpec) { s.DeletionPolicy = "Delete" },
		"must be resolved":            func(s *configv1alpha1.NetworkControllerConfigSpec) { s.ModelSource.Resolved = new(false) },
	} {
		edited := &configv1alpha1.NetworkControllerConfig{ObjectMeta: e.Meta("lists")}
		e.Refused("editing the config", e.TryUpdate(edited, func() { edit(&edited.Spec) }), text)
	}
}

func TestForeignObjectIsLeftAlone(t *testing.T) {
	e := labtest.Parallel(t)
	dashboard := e.Dashboard(controllers.DashboardOptions{})
	first := e.AddController(dashboard.Server, "nexus-dashboard", "nd")
	e.Await(first, "the adapter's name", func() bool { return first.Status.Worker != "" })
	foreign := &rbacv1.RoleBinding{ObjectMeta: e.Meta(first.Status.Worker), RoleRef: rbacv1.RoleRef{Kind: "Role", Name: "theirs"}}
	e.Delete(first)
	e.AwaitGone(first)
	e.AwaitGone(foreign.DeepCopy())
	e.Create(foreign)
	version := foreign.ResourceVersion

	second := lab.NetworkController(dashboard.Server, "nexus-dashboard", e.Namespace, "nd").Object
	e.Create(second)
	e.Mentions(e.AwaitEvent(second, v1alpha1.ReasonWorkerObjectCollision), "RoleBinding")
	e.Delete(second)
	e.AwaitGone(second)
	if e.Get(foreign); foreign.ResourceVersion != version {
		t.Error("the foreign RoleBinding was changed")
	}
}

func TestSquatterCannotHoldAnEndpoint(t *testing.T) {
	t.Parallel()
	older, newer := labtest.New(t), labtest.New(t)
	dashboard := older.Dashboard(controllers.DashboardOptions{})
	older.SetSecret(lab.ControllerSecret, map[string]string{"username": sim.DefaultUsername, "password": "a guess"})
	squatter := older.AddController(dashboard.Server, "nexus-dashboard", "a")
	older.AwaitNotReady(squatter, v1alpha1.ReasonLoginRefused)
	rightful := newer.AddController(dashboard.Server, "nexus-dashboard", "b")
	newer.AwaitReady(rightful)
	pod := newer.AdapterPod(rightful)

	older.SetSecret(lab.ControllerSecret, map[string]string{"username": sim.DefaultUsername, "password": sim.DefaultPassword})
	older.AwaitCondition(squatter, v1alpha1.ConditionEndpointUnique, metav1.ConditionTrue, "")
	if newer.TryGet(pod) == nil {
		t.Error("the winner may act while the loser's adapter exists")
	}
	if message := newer.AwaitNotReady(rightful, v1alpha1.ReasonDuplicateEndpoint); strings.Contains(message, older.Namespace) {
		t.Errorf("the message names another namespace: %s", message)
	}
}

func TestMessagesFitTheController(t *testing.T) {
	e := labtest.Parallel(t)
	dashboard := e.Dashboard(controllers.DashboardOptions{Domain: "radius"})
	controller := e.AddController(dashboard.Server, "nexus-dashboard", "nd")
	e.Mentions(e.AwaitNotReady(controller, v1alpha1.ReasonLoginRefused), "Nexus Dashboard", "domain")
	e.SetSecret(lab.ControllerSecret, map[string]string{"username": sim.DefaultUsername, "password": sim.DefaultPassword, "domain": "radius"})
	e.AwaitReady(controller)

	config := e.SDWANConfig("lists", "nd", oneList)
	e.Create(config)
	e.Mentions(e.AwaitNotReady(config, "InvalidIntent"), "Nexus Dashboard applies no configuration")
	e.Must(dashboard.Inject(sim.Fault{Kind: controllers.Unhealthy}))
	e.Refresh(controller)
	e.AwaitNotReady(controller, v1alpha1.ReasonControllerUnhealthy)
	e.Update(controller, func() { controller.Spec.PreferredAPIVersion = "jwt" })
	e.Mentions(e.AwaitNotReady(controller, v1alpha1.ReasonInvalidSpec), "manage or legacy")

	mistaken := e.AddController(e.Dashboard(controllers.DashboardOptions{}).Server, "sdwan", "mistaken")
	e.Mentions(e.AwaitNotReady(mistaken, v1alpha1.ReasonIncompatibleAPI), "no SD-WAN Manager login")

	old := e.SDWAN(controllers.SDWANOptions{Version: "20.12.2"})
	old.SetPassword("another")
	message := e.AwaitNotReady(e.AddController(old.Server, "sdwan", "old"), v1alpha1.ReasonLoginRefused)
	if e.Mentions(message, "SD-WAN Manager refused", lab.ControllerSecret); strings.Contains(message, "domain") {
		t.Errorf("SD-WAN has no login domain: %s", message)
	}
}

func TestAdoptedDevicesBecomeReady(t *testing.T) {
	e := labtest.Parallel(t)
	start := func(platform sim.Platform, name string) (*sim.Device, func(*v1alpha1.NetworkControllerSpec)) {
		devices, adoption, err := lab.StartAdoptable(platform, "adopted", name)
		e.Must(err)
		t.Cleanup(devices[0].Close)
		return devices[0], func(spec *v1alpha1.NetworkControllerSpec) { spec.DeviceAdoption = adoption }
	}
	leaf, adoptLeaf := start(sim.N9K, "leaf")
	edge, adoptEdge := start(sim.C8000V, "edge")
	dashboard := e.Dashboard(controllers.DashboardOptions{}, controllers.Switch{Serial: leaf.Serials()[0], Address: leaf.Host(), Fabric: "dc", Sparse: true})
	manager := e.SDWAN(controllers.SDWANOptions{},
		controllers.Edge{Chassis: "C8K-1", Hostname: "adopted-edge", SystemIP: edge.Host(), Site: "7"},
		controllers.Edge{Chassis: "VEDGE-1", SystemIP: edge.Host(), Site: "8", Viptela: true})
	for _, controller := range []*v1alpha1.NetworkController{
		e.AddController(dashboard.Server, "nexus-dashboard", "nd", adoptLeaf), e.AddController(manager.Server, "sdwan", "sdwan", adoptEdge),
	} {
		e.AwaitReady(controller)
		adopted := e.Adopted(controller)
		if len(adopted) != 1 {
			t.Fatalf("%s adopted %v", controller.Name, adopted)
		}
		for _, device := range adopted {
			if e.AwaitReady(device); (device.Annotations[v1alpha1.AnnotationConfiguredBy] != "") != (controller.Name == "sdwan") {
				t.Errorf("%s has the annotations %v", device.Name, device.Annotations)
			}
		}
	}
}
