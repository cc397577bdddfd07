package intent_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/openconfig/gnmi/proto/gnmi"
	"google.golang.org/protobuf/encoding/protojson"

	"github.com/netkubelet/netkubelet/pkg/internal/datatree"
	"github.com/netkubelet/netkubelet/pkg/internal/intent/internal/schema"
	"github.com/netkubelet/netkubelet/test/sim"
	"github.com/netkubelet/netkubelet/test/sim/yangtest"
)

// checkPayloads validates all that the device received. The models are those of 17.18, which
// still hold the older releases' paths as deprecated nodes.
func checkPayloads(t *testing.T, writes []sim.Entry) {
	models, dir := yangtest.Models(t), t.TempDir()
	read := func(module string) []byte {
		text, err := os.ReadFile(filepath.Join(models, "Cisco-IOS-XE-"+module+".yang"))
		if err != nil {
			t.Fatal(err)
		}
		return text
	}
	save := func(name string, content []byte) string {
		if err := os.WriteFile(filepath.Join(dir, name), content, 0o600); err != nil {
			t.Fatal(err)
		}
		return filepath.Join(dir, name)
	}
	// yanglint refuses this module for a deprecated node under an obsolete one. It looks in the last folder first.
	save("Cisco-IOS-XE-bgp.yang", bytes.ReplaceAll(read("bgp"), []byte("status deprecated"), []byte("status obsolete")))
	args := []string{"-Q", "-p", models, "-p", dir, "-t", "getconfig", "-Y", save("library.json", libraryOf(read("features")))}

	seen, protocols := map[string]bool{}, map[string]bool{}
	for _, e := range writes {
		for _, document := range documentsOf(t, e) {
			if name := fmt.Sprint(len(seen), map[byte]string{'{': ".json", '<': ".xml"}[document[0]]); !seen[document] {
				args = append(args, save(name, []byte(document)))
			}
			seen[document], protocols[e.Protocol] = true, true
		}
	}
	// The last document is wrong on purpose. yanglint stops at the first error, which must be this one.
	args = append(args, save("control.json", []byte(`{"Cisco-IOS-XE-native:native": {"no-such-leaf": 1}}`)))
	complaint, _ := exec.Command("yanglint", args...).CombinedOutput()
	if first, _, _ := strings.Cut(string(complaint), "\n"); !strings.Contains(first, "no-such-leaf") || len(protocols) != len(transports) {
		t.Fatalf("yanglint, on the payloads of %v:\n%s", protocols, complaint)
	}
	t.Logf("%d distinct payloads are valid", len(seen))
}

// libraryOf lists the models, with every feature on. yanglint compiles a library once, but modules that are
// named as arguments anew after each, which takes three times as long.
func libraryOf(features []byte) []byte {
	var names []string
	for _, match := range regexp.MustCompile(`(?m)^\s*feature\s+"?([\w.-]+)"?\s*[{;]`).FindAllSubmatch(features, -1) {
		names = append(names, fmt.Sprintf("%q", match[1]))
	}
	const entry = `{"name": "Cisco-IOS-XE-%s", "namespace": "http://cisco.com/ns/yang/Cisco-IOS-XE-%[1]s", "feature": [%s]}`
	modules := []string{fmt.Sprintf(entry, "features", strings.Join(names, ","))}
	for module := range strings.FieldsSeq("native vlan switch ethernet spanning-tree acl ospf route-map ntp snmp aaa dhcp cdp lldp nat bgp") {
		modules = append(modules, fmt.Sprintf(entry, module, ""))
	}
	return fmt.Appendf(nil, `{"ietf-yang-library:modules-state": {"module-set-id": "1"},
		"ietf-yang-library:yang-library": {"content-id": "1", "module-set": [{"name": "all", "module": [%s]}]}}`, strings.Join(modules, ","))
}

var (
	netconfConfig = regexp.MustCompile(`(?s)<config>(.*)</config>`)
	// A removal has no value to check, and yanglint has no module for the operation attribute.
	removedLeaf      = regexp.MustCompile(`<[\w-]+[^<>]*"remove"></[\w-]+>`)
	netconfOperation = regexp.MustCompile(` xmlns:nc="[^"]*" nc:operation="\w+"`)
)

// documentsOf returns the whole trees that a write holds.
func documentsOf(t *testing.T, e sim.Entry) (documents []string) {
	must := func(err error) {
		if err != nil {
			t.Fatalf("%s: %v", e.Operation, err)
		}
	}
	var patch struct {
		Patch struct {
			Edit []struct {
				Target string
				Value  json.RawMessage
			}
		} `json:"ietf-yang-patch:yang-patch"`
	}
	switch _, target, _ := strings.Cut(e.Operation, " "); {
	case e.Operation == "edit-config":
		return []string{netconfOperation.ReplaceAllString(removedLeaf.ReplaceAllString(netconfConfig.FindStringSubmatch(e.Body)[1], ""), "")}
	case e.Protocol == "gnmi":
		var set gnmi.SetRequest
		must(protojson.Unmarshal([]byte(e.Body), &set))
		for _, update := range append(set.GetReplace(), set.GetUpdate()...) {
			documents = append(documents, nestGNMI(update))
		}
	case e.Protocol != "restconf" || e.Body == "":
	case strings.Contains(e.Body, "yang-patch"):
		must(json.Unmarshal([]byte(e.Body), &patch))
		for _, edit := range patch.Patch.Edit {
			if edit.Value != nil {
				documents = append(documents, nestRESTCONF(edit.Target, string(edit.Value)))
			}
		}
	default:
		documents = append(documents, nestRESTCONF(target, e.Body))
	}
	return documents
}

// nest puts a JSON object inside a container, or inside a list entry with these keys.
func nest(name string, keys map[string]string, object string) string {
	if len(keys) == 0 {
		return fmt.Sprintf(`{%q:%s}`, name, object)
	}
	for key, value := range keys {
		leaf := &datatree.Node{Type: datatree.Union, Value: value}
		if _, local := datatree.SplitName(name, ""); schema.HasTextKey(local) {
			leaf.Type = datatree.String
		}
		if !strings.HasPrefix(object, fmt.Sprintf(`{%q:`, key)) && !strings.Contains(object, fmt.Sprintf(`%q:%s`, key, leaf.ValueJSON())) {
			object = fmt.Sprintf(`{%q:%s,%s`, key, leaf.ValueJSON(), object[1:])
		}
	}
	return fmt.Sprintf(`{%q:[%s]}`, name, object)
}

func nestGNMI(update *gnmi.Update) string {
	document := string(update.GetVal().GetJsonIetfVal())
	for _, element := range slices.Backward(update.GetPath().GetElem()) {
		document = nest(element.GetName(), element.GetKey(), document)
	}
	return document
}

func nestRESTCONF(target, document string) string {
	steps := strings.Split(strings.Trim(target, "/"), "/")
	for _, step := range slices.Backward(steps[:len(steps)-1]) {
		name, key, keyed := strings.Cut(step, "=")
		keys := map[string]string{}
		if _, local := datatree.SplitName(name, ""); keyed {
			keys[schema.ListKeys()[local][0][0]], _ = url.PathUnescape(key)
		}
		document = nest(name, keys, document)
	}
	return document
}
