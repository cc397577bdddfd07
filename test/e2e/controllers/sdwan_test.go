package controllers

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	configv1alpha1 "github.com/netkubelet/netkubelet/api/config/v1alpha1"
	"github.com/netkubelet/netkubelet/api/v1alpha1"
	"github.com/netkubelet/netkubelet/test/internal/labtest"
	"github.com/netkubelet/netkubelet/test/sim"
	"github.com/netkubelet/netkubelet/test/sim/controllers"
)

const siteLists = "/template/policy/list/site"

// sdwan is a Manager with the example's two routers, and its NetworkController.
type sdwan struct {
	*labtest.Env
	manager    *controllers.SDWAN
	controller *v1alpha1.NetworkController
}

func newSDWAN(t *testing.T, options controllers.SDWANOptions, edits ...func(*v1alpha1.NetworkControllerSpec)) *sdwan {
	s := &sdwan{Env: labtest.New(t)}
	s.manager = s.SDWAN(options, controllers.Edge{Chassis: "C8K-EDGE-1"}, controllers.Edge{Chassis: "C8K-EDGE-2"})
	s.controller = s.AddController(s.manager.Server, "sdwan", "sdwan", edits...)
	return s
}

// example applies the documented config, after the replacements.
func (s *sdwan) example(replacements ...string) *configv1alpha1.NetworkControllerConfig {
	s.Apply(s.Example("sdwan-branches.yaml", replacements...))
	return &configv1alpha1.NetworkControllerConfig{ObjectMeta: s.Meta("branches")}
}

func (s *sdwan) applyExample(replacements ...string) *configv1alpha1.NetworkControllerConfig {
	return s.example(append(replacements, "mode: report", "mode: apply")...)
}

func (s *sdwan) expectRequests(operation string, want int) {
	s.T.Helper()
	got := 0
	for _, entry := range s.manager.Writes() {
		if entry.Matches(operation) {
			got++
		}
	}
	if got != want {
		s.T.Fatalf("%d writes match %q, want %d: %v", got, operation, want, s.manager.Writes())
	}
}

func (s *sdwan) asOperator(method, path, body string) string {
	s.T.Helper()
	status, reply := s.manager.Do(method, path, body)
	if status != http.StatusOK {
		s.T.Fatalf("%s %s: %d %s", method, path, status, reply)
	}
	return reply
}

func TestReportThenApply(t *testing.T) {
	t.Parallel()
	for _, version := range []string{"20.15.1", "20.18.3.1"} {
		t.Run(version, func(t *testing.T) {
			t.Parallel()
			s := newSDWAN(t, controllers.SDWANOptions{Version: version})
			config := s.example()
			s.AwaitPhase(config, configv1alpha1.ControllerConfigDrifted)
			s.Mentions(strings.Join(config.Status.Changes, "\n"), "create site list BRANCHES", "deploy configuration group branch")
			s.expectRequests("", 0)

			s.AwaitReady(s.applyExample())
			s.expectRequests("deploy", 1)
			if deploy := s.manager.Requests("deploy")[0].Body; !strings.Contains(deploy, "C8K-EDGE-1") || strings.Contains(deploy, "C8K-EDGE-2") {
				t.Errorf("only the first router asks to be deployed: %s", deploy)
			}
			writes := len(s.manager.Writes())
			s.Kill(s.AdapterPod(s.controller))
			s.Compare(config)
			s.AwaitReady(config)
			s.expectRequests("", writes)

			s.asOperator(http.MethodPut, siteLists+"/"+config.Status.Objects[0].ID, `{"name":"BRANCHES","type":"site","entries":[{"siteId":"9"}]}`)
			s.Compare(config)
			s.AwaitReady(config)
			s.expectRequests("", writes+1)
			s.Mentions(s.asOperator(http.MethodGet, siteLists, ""), "200-299")

			s.AwaitReady(s.applyExample("Managed from Git", "Changed"))
			s.expectRequests("", writes+3)
			s.expectRequests("deploy", 2)
		})
	}
}

func TestMistakesAreRefusedInReportModeToo(t *testing.T) {
	t.Parallel()
	s := newSDWAN(t, controllers.SDWANOptions{})
	try := func() {
		for _, c := range []struct{ old, new, message string }{
			{"wan_address: 198.51.100.6", "wan_addrs: 198.51.100.6", "did you mean wan_address?"},
			{"host_name: edge2", "hostname: edge2", "did you mean host_name?"},
			{"system_ip: 10.255.0.2", "system_ip: ten", "system_ip must be an IPv4 address"},
			{"motd:", "motto:", "banner.motto is unknown"},
			{"chassis_id: C8K-EDGE-2", "chassis_id: C8K-EDGE-3", "not among the WAN edges"},
			{"service_profile: branch-lan", "service_profile: lan", "neither in the intent nor on SD-WAN Manager"},
			{"name: BRANCHES", "name: " + strings.Repeat("B", 33), "at most 32 characters"},
			{", sites]", "]", `"sites", which is not in managedSections`},
			{", sites]", ", sites, settings]", "settings, which is not supported"},
			{"1.5.0", "1.4.0", "modelVersion 1.5.0"},
		} {
			s.Mentions(s.AwaitNotReady(s.example(c.old, c.new), "InvalidIntent"), c.message)
		}
	}
	try()
	s.Mentions(s.AwaitNotReady(s.applyExample("wan_address: 198.51.100.6", "wan_addrs: 1"), "InvalidIntent"), "wan_addrs")
	s.expectRequests("", 0)

	s.AwaitReady(s.applyExample())
	try()
	// A config that only has sites finds the variables in profiles that it does not define.
	sites := s.SDWANConfig("sites", "sdwan", `{configuration_groups: [{name: other, transport_profile: branch-wan}],
sites: [{id: 102, routers: [{chassis_id: C8K-EDGE-2, configuration_group: other, device_variables: {wan_gatway: x}}]}]}`)
	sites.Spec.Mode = "report"
	s.Create(sites)
	s.Mentions(s.AwaitNotReady(sites, "InvalidIntent"), "did you mean wan_gateway?")
}

func TestExistingObjectsNeedAdoptionAndHaveOneOwner(t *testing.T) {
	t.Parallel()
	s := newSDWAN(t, controllers.SDWANOptions{})
	s.asOperator(http.MethodPost, siteLists, `{"name":"SHARED","type":"site","entries":[{"siteId":"9"}]}`)
	create := func(name string, site int, annotations map[string]string) *configv1alpha1.NetworkControllerConfig {
		config := s.SDWANConfig(name, "sdwan", fmt.Sprintf("policy_objects: {site_lists: [{name: %s, site_ids: [1]}, {name: SHARED, site_ids: [%d]}]}", name, site))
		config.Spec.Scope, config.Annotations = name, annotations
		s.Create(config)
		return config
	}
	adopt := map[string]string{v1alpha1.AnnotationAdoptExisting: "true"}
	first := create("z-first", 1, nil)
	s.Mentions(s.AwaitNotReady(first, "NotOwned"), "site list SHARED", v1alpha1.AnnotationAdoptExisting)
	s.expectRequests("", 0)
	s.Update(first, func() { first.Annotations = adopt })
	s.AwaitReady(first)

	second := create("a-second", 2, adopt)
	s.Mentions(s.AwaitNotReady(second, "OwnedByAnother"), "z-first")
	s.Compare(first)
	s.Compare(second)
	s.AwaitReady(first)
	s.expectRequests("PUT", 1)

	s.Delete(first)
	s.AwaitReady(second)
	s.expectRequests("PUT", 2)
	s.Mentions(s.asOperator(http.MethodGet, siteLists, ""), "z-first")

	builtIn := s.SDWANConfig("built-in", "sdwan", "policy_objects: {sla_classes: [{name: Default, latency_ms: 1}]}")
	builtIn.Annotations = adopt
	s.Create(builtIn)
	s.Mentions(s.AwaitNotReady(builtIn, "InvalidIntent"), "built into SD-WAN Manager")
}

func TestFailedDeploymentIsNotRepeated(t *testing.T) {
	t.Parallel()
	for fault, message := range map[sim.FaultKind]string{
		controllers.FailedDeploy:     "1 of 2 devices did not succeed: C8K-EDGE-2",
		controllers.FailedValidation: "reached no device: The operation is already in progress",
	} {
		t.Run(string(fault), func(t *testing.T) {
			t.Parallel()
			s := newSDWAN(t, controllers.SDWANOptions{})
			s.Must(s.manager.Inject(sim.Fault{Kind: fault, Count: 1}))
			config := s.applyExample("- chassis_id: C8K-EDGE-2", "- configuration_group_deploy: true\n                chassis_id: C8K-EDGE-2")
			s.Mentions(s.AwaitNotReady(config, "TaskFailed"), message)
			s.Update(config, func() { config.Spec.DriftDetectInterval = &metav1.Duration{Duration: time.Hour} })
			s.AwaitNotReady(config, "TaskFailed")
			s.expectRequests("deploy", 1)

			s.Compare(config)
			s.AwaitReady(config)
			s.expectRequests("deploy", 2)
		})
	}
}

func TestTaskSurvivesARestartAndMayTimeOut(t *testing.T) {
	t.Parallel()
	s := newSDWAN(t, controllers.SDWANOptions{})
	s.Must(s.manager.Inject(sim.Fault{Kind: controllers.StuckTask}))
	config := s.applyExample()
	s.Eventually("the first poll", func() bool { return len(s.manager.Requests("action/status")) > 0 })
	if s.Get(config); config.Status.Task == nil || config.Status.Task.ID == "" {
		t.Fatalf("the task is polled, but its ID is not stored: %+v", config.Status.Task)
	}
	s.Kill(s.AdapterPod(s.controller))
	s.Update(config, func() { config.Spec.TaskTimeout = &metav1.Duration{Duration: time.Second} })
	s.AwaitNotReady(config, "OutcomeUnknown")

	s.Must(s.manager.Inject(sim.Fault{Kind: sim.Clear}))
	s.Compare(config)
	s.AwaitReady(config)
	s.expectRequests("deploy", 1)
}

func TestLostRepliesRepeatNothing(t *testing.T) {
	t.Parallel()
	s := newSDWAN(t, controllers.SDWANOptions{})
	for _, fault := range []sim.Fault{{Kind: sim.LostReply, Operation: "POST /dataservice" + siteLists}, {Kind: sim.LostReply, Operation: "deploy"}, {Kind: sim.Lock, Operation: "ntp"}} {
		fault.Count = 1
		s.Must(s.manager.Inject(fault))
	}
	s.AwaitReady(s.applyExample())
	s.expectRequests(siteLists, 1)
	s.expectRequests("deploy", 1)
	// The list whose reply was lost is still known as ours.
	s.AwaitReady(s.applyExample("[101, 102]", "[101]"))
}

func TestIntentSecrets(t *testing.T) {
	t.Parallel()
	s := newSDWAN(t, controllers.SDWANOptions{}, func(spec *v1alpha1.NetworkControllerSpec) {
		spec.IntentSecretSources = []v1alpha1.IntentSecretSource{{Alias: "../bad", Name: "ntp", Key: "key"}, {Alias: "ntp-key", Name: "ntp", Key: "key"}}
	})
	s.Mentions(s.AwaitEvent(s.controller, v1alpha1.ReasonProjectionSkipped), "../bad")
	s.Create(&corev1.ConfigMap{ObjectMeta: s.Meta("intent"), Data: map[string]string{
		"ntp.yaml": "sdwan:\n  feature_profiles:\n    system_profiles:\n    - name: time\n      ntp: {authentication_keys: [{id: 1}]}\n",
	}})
	config, other := s.SDWANConfig("time", "sdwan", "feature_profiles: {}"), s.SDWANConfig("lists", "sdwan", oneList)
	config.Spec.Source = configv1alpha1.ControllerIntentSource{ConfigMapRef: &v1alpha1.ConfigMapKeyRef{Name: "intent", Key: "ntp.yaml"}}
	config.Spec.SecretRefs = []configv1alpha1.ControllerSecretRef{{Section: "feature_profiles", Path: "/system_profiles/0/ntp/authentication_keys/0/md5_value", Source: "ntp-key"}}
	s.Create(config, other)
	s.AwaitCondition(config, v1alpha1.ConditionIntentSecretsReady, metav1.ConditionFalse, "")
	s.AwaitReady(other)
	s.AwaitReady(s.controller)

	for i, value := range []string{"first-s3cret", "second-s3cret"} {
		s.SetSecret("ntp", map[string]string{"key": value})
		s.Eventually("the key to be sent", func() bool {
			writes := s.manager.Writes()
			return strings.Contains(writes[len(writes)-1].Body, value)
		})
		s.Compare(config)
		s.AwaitReady(config)
		s.expectRequests("ntp", i+1)
	}
	if shown := s.Kubectl("get", "nccfg,netctrl,events", "-o", "yaml") + s.Logs(s.AdapterPod(s.controller)); strings.Contains(shown, "s3cret") || strings.Contains(shown, sim.DefaultPassword) {
		t.Error("a secret shows in a status, an event or the log")
	}
}
