package sdwan

import (
	"bytes"
	"context"
	"encoding/json"
	"os"
	"path"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/santhosh-tekuri/jsonschema/v6"
	"sigs.k8s.io/yaml"

	"github.com/netkubelet/netkubelet/adapters/sdwan/internal/model"
	"github.com/netkubelet/netkubelet/pkg/adapter"
	"github.com/netkubelet/netkubelet/test/sim/yangtest"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func sample(t *testing.T, name string) []byte {
	return must(os.ReadFile(yangtest.Shared(t, "reference/controllers/samples/sdwan", name)))
}

func decode(text []byte) map[string]any {
	return must(jsonschema.UnmarshalJSON(bytes.NewReader(must(yaml.YAMLToJSON(text))))).(map[string]any)
}

func TestPayloadsPassTheRequestSchemas(t *testing.T) {
	names := map[string]string{"config": "config", "wan/vpn": "wan-vpn", "data-prefix": "data-ipv4-prefix-list", "color": "color-list"}
	schemas := map[string]*jsonschema.Schema{}
	for _, profile := range must(model.Read(decode(must(os.ReadFile("testdata/every-key.yaml"))), true)).Profiles {
		for _, parcel := range profile.Parcels {
			name := profile.Type + "-" + parcel.Path
			if other, ok := names[parcel.Path]; ok {
				name = profile.Type + "-" + other
			}
			if schemas[name] == nil {
				compiler := jsonschema.NewCompiler()
				compiler.AssertFormat()
				// No schema may reach for another.
				compiler.UseLoader(jsonschema.SchemeURLLoader{})
				if err := compiler.AddResource("schema.json", decode(sample(t, "request-schemas/"+name+".schema.json"))["request"]); err != nil {
					t.Fatal(err)
				}
				schemas[name] = must(compiler.Compile("schema.json"))
			}
			payload := decode(must(json.Marshal(parcelPayload(parcel, remoteParcel{}))))
			if err := schemas[name].Validate(payload); err != nil {
				t.Errorf("%s of %s: %v", name, profile.Name, err)
			}
			if payload["data"].(map[string]any)["unheard-of"] = 1; name == "system-banner" && schemas[name].Validate(payload) == nil {
				t.Error("the schema accepts an unknown key, so it checks nothing")
			}
		}
	}
	if len(schemas) != 10 {
		t.Errorf("%d of the 10 schemas were used", len(schemas))
	}
}

func TestNetworkAsCodeSampleIsRead(t *testing.T) {
	sections := decode(sample(t, "nac/policy-objects.nac.yaml"))["sdwan"].(map[string]any)
	want := 0
	for _, lists := range sections["policy_objects"].(map[string]any) {
		want += len(lists.([]any))
	}
	if got := len(must(model.Read(sections, true)).Lists); got != want {
		t.Errorf("read %d of %d lists", got, want)
	}
}

// captures is a Manager that answers with what a real one did, and a plan that notes what it is given.
type captures struct {
	adapter.Client
	adapter.Plan
	t       *testing.T
	objects map[string]adapter.Object
}

func (c *captures) Get(_ context.Context, url string, out any) error {
	var body []byte
	switch last := path.Base(url); {
	case last == "about":
		body = []byte(`{"data": {"version": "20.12.2"}}`)
	case strings.HasPrefix(url, listsPath):
		body = []byte(`{"data": ` + string(sample(c.t, "captures/20.12-policy-lists-"+last+".data.json")) + `}`)
	case url == groupsPath:
		body = sample(c.t, "captures/20.12-config-group-list.json")
	case url == profilesPath+last:
		body = sample(c.t, "captures/20.12-profile-list-"+last+".json")
	default:
		body = sample(c.t, "captures/20.12-profile-"+path.Base(path.Dir(url))+".json")
	}
	return (&adapter.Response{Request: url, Body: body}).Decode(out)
}

func (c *captures) Ensure(_ context.Context, object adapter.Object, _ func(adapter.Writer) (string, error)) (string, error) {
	c.objects[object.Key] = object
	return object.ID, nil
}

func TestCapturesShowNoFalseDrift(t *testing.T) {
	c := &captures{t: t, objects: map[string]adapter.Object{}}
	err := manager{}.Sync(t.Context(), c, decode([]byte(`
policy_objects:
  application_lists: [{name: new, applications: [ssh]}]
  sla_classes: [{name: Bulk-Data, latency_ms: 300, loss_percentage: 10, jitter_ms: 100}]
feature_profiles:
  system_profiles: [{name: edge_basic_system, banner: {}}]
  cli_profiles: [{name: edge_basic_cli, config: {name: edge_basic_cli, cli_configuration: platform console virtual}}]
  service_profiles: [{name: edge_basic_lan, lan_vpns: [{name: edge_basic_vpn1, vpn_id: 1, vpn_name: VPN 1}]}]
  transport_profiles: [{name: edge_basic_wan}]
configuration_groups:
  - {name: edge_basic, system_profile: edge_basic_system, transport_profile: edge_basic_wan, service_profile: edge_basic_lan, cli_profile: edge_basic_cli}
`)), c)
	if err != nil {
		t.Fatal(err)
	}
	changes := map[string]string{}
	for key, object := range c.objects {
		if object.ID == "" {
			changes[key] = "absent"
		} else if len(object.Differences) > 0 {
			changes[key] = strings.Join(object.Differences, " ")
		}
	}
	want := map[string]string{
		"application list new": "absent", "banner of system profile edge_basic_system": "absent", "config edge_basic_cli of cli profile edge_basic_cli": "config",
	}
	if diff := cmp.Diff(want, changes); diff != "" || len(c.objects) != 10 || c.objects["sla class Bulk-Data"].Fixed == "" {
		t.Errorf("%s\n%+v", diff, c.objects)
	}

	w := &walk{client: c}
	variables := must(w.profileVariables(t.Context(), &profileState{kind: "service", id: "any"}))
	if adapter.Suggest("vpn1_gi3_lan_i", variables) != "did you mean vpn1_gi3_lan_ip?" {
		t.Errorf("the variables of a child parcel are missing from %v", variables)
	}
}

func TestTaskSucceedsOnlyIfEveryDeviceDid(t *testing.T) {
	const done = `"summary": {"status": "done"}, `
	rows := func(second string) string {
		return `"data": [{"uuid": "A", "statusId": "success"}, {"uuid": "B", "statusId": "` + second + `"}]`
	}
	for reply, want := range map[string]string{
		`"data": []`: "running",
		`"summary": {"status": "in_progress"}, ` + rows("success"): "running",
		done + rows("in_progress"):                                 "running",
		done + rows("success_warning"):                             "succeeded",
		done + rows("failure"):                                     "failed",
		done + rows("time_out"):                                    "failed",
		done + rows("skipped"):                                     "failed",
		done + rows("success_scheduled"):                           "failed",
		done + `"data": [{"uuid": "A", "statusId": "success"}]`:    "failed",
		done + `"data": []`:                                        "failed",
		`"validation": {"statusId": "failure"}, "data": []`:        "failed",
	} {
		var status taskStatus
		if err := json.Unmarshal([]byte("{"+reply+"}"), &status); err != nil {
			t.Fatal(err)
		}
		state, got := status.judge([]string{"A", "B"}), "running"
		if state.Failure != "" {
			got = "failed"
		} else if state.Done {
			got = "succeeded"
		}
		if got != want {
			t.Errorf("%s: %s, want %s", reply, got, want)
		}
	}
}
