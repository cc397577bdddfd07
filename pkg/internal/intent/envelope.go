package intent

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/netkubelet/netkubelet/pkg/internal/intent/internal/input"
	"github.com/netkubelet/netkubelet/pkg/internal/spelling"
)

// envelopeKeys are the keys of each part of a Network as Code envelope.
var envelopeKeys = map[string][]string{
	"":                 {"global", "device_groups", "devices", "interface_groups", "templates"},
	"global":           {"configuration", "variables", "templates"},
	"device_groups":    {"name", "devices", "configuration", "variables", "templates"},
	"devices":          {"name", "host", "url", "managed", "device_groups", "configuration", "variables", "templates"},
	"interface_groups": {"name", "configuration"},
	"templates":        {"name", "type", "configuration"},
}

// envelope holds the parts of a whole Network as Code model, by key, from all its documents.
type envelope map[string][]*input.Value

// unwrap replaces the documents that are envelopes by the configurations that they give the device, weakest first.
func (r *resolver) unwrap(documents []*input.Value) ([]*input.Value, error) {
	e := envelope{}
	var plain []*input.Value
	for _, document := range documents {
		wrapped := document.Get(r.platform.Name)
		switch {
		case document.Get("defaults") != nil:
			return nil, document.Get("defaults").Errorf("defaults is not supported; put the values in %s.global.configuration", r.platform.Name)
		case wrapped == nil:
			plain = append(plain, document)
		case len(document.Keys) > 1:
			return nil, wrapped.Errorf("a document with the key %s cannot have others beside it", r.platform.Name)
		default:
			if err := e.add(r.platform.Name, wrapped); err != nil {
				return nil, err
			}
		}
	}
	if len(plain) == len(documents) {
		return documents, nil
	}
	configurations, err := e.configurations(r.Device)
	return append(configurations, plain...), err
}

func (e envelope) add(root string, wrapped *input.Value) error {
	if err := checkEnvelopeKeys(root, wrapped, envelopeKeys[""]); err != nil {
		return err
	}
	for i, part := range wrapped.Keys {
		for _, item := range wrapped.Items[i].Elements() {
			if kind := item.Get("type"); part == "templates" && kind != nil && kind.Text != "model" {
				return kind.Errorf("%s.templates: only the type model is supported; the family native reaches what has no key", root)
			}
			if err := checkEnvelopeKeys(root+"."+part, item, envelopeKeys[part]); err != nil {
				return err
			}
			e[part] = append(e[part], item)
		}
	}
	return nil
}

func checkEnvelopeKeys(path string, v *input.Value, known []string) error {
	if v.Kind != input.Map {
		return v.Errorf("%s must be a map, not %s", path, v.Shape())
	}
	for i, key := range v.Keys {
		if !slices.Contains(known, key) {
			return v.Items[i].Errorf("%s.%.80s is not a known key; the nearest is %q", path, key, spelling.Nearest(key, known))
		}
	}
	return nil
}

func (e envelope) named(part, name string) []*input.Value {
	return slices.DeleteFunc(slices.Clone(e[part]), func(item *input.Value) bool { return item.Get("name").String() != name })
}

// referenced returns the configurations of the items of a part that a list of names refers to.
func (e envelope) referenced(part string, names *input.Value) ([]*input.Value, error) {
	var configurations []*input.Value
	for _, name := range names.Elements() {
		items := e.named(part, name.Text)
		if len(items) == 0 {
			return nil, name.Errorf("%s has no item named %q", part, name.Text)
		}
		for _, item := range items {
			configurations = append(configurations, item.Get("configuration").Elements()...)
		}
	}
	return configurations, nil
}

func lists(names *input.Value, name string) bool {
	return slices.ContainsFunc(names.Elements(), func(element *input.Value) bool { return element.Text == name })
}

// scopes returns global, the device's groups and the device.
func (e envelope) scopes(device string) ([]*input.Value, error) {
	entries := e.named("devices", device)
	if len(entries) == 0 && len(e["devices"]) > 0 && device != "" {
		return nil, fmt.Errorf("devices has no item named %q; the name must be the CiscoDevice's", device)
	}
	for _, entry := range entries {
		if managed := entry.Get("managed"); managed != nil && managed.Text != "true" {
			return nil, managed.Errorf("device %s is not marked managed: true; remove the key, and use driftPolicy to hold writes back", device)
		}
		if _, err := e.referenced("device_groups", entry.Get("device_groups")); err != nil {
			return nil, err
		}
	}
	scopes := slices.Clone(e["global"])
	for _, group := range e["device_groups"] {
		joins := func(entry *input.Value) bool { return lists(entry.Get("device_groups"), group.Get("name").String()) }
		if lists(group.Get("devices"), device) || slices.ContainsFunc(entries, joins) {
			scopes = append(scopes, group)
		}
	}
	return append(scopes, entries...), nil
}

func (e envelope) configurations(device string) ([]*input.Value, error) {
	scopes, err := e.scopes(device)
	if err != nil {
		return nil, err
	}
	var own []*input.Value
	variables := map[string]*input.Value{}
	for _, scope := range scopes {
		templates, err := e.referenced("templates", scope.Get("templates"))
		if err != nil {
			return nil, err
		}
		own = append(append(own, templates...), scope.Get("configuration").Elements()...)
		if declared := scope.Get("variables"); declared != nil {
			for i, name := range declared.Keys {
				variables[name] = declared.Items[i]
			}
		}
	}
	// The weakest layers are the interface groups, which each interface's own values beat.
	var grouped []*input.Value
	for _, configuration := range own {
		more, err := e.interfaceGroups(configuration)
		if err != nil {
			return nil, err
		}
		grouped = append(grouped, more...)
	}
	budget := maxEnvelopeValues
	all, err := (&input.Value{Kind: input.List, Items: append(grouped, own...)}).Rewrite(func(v *input.Value) (*input.Value, error) {
		return substitute(v, variables, &budget)
	})
	if err != nil {
		return nil, err
	}
	return all.Items, nil
}

// interfaceGroups takes interface_groups off each interface, and returns a document for each use of one.
func (e envelope) interfaceGroups(configuration *input.Value) ([]*input.Value, error) {
	interfaces := configuration.Get("interfaces")
	if interfaces == nil {
		return nil, nil
	}
	var documents []*input.Value
	for i, list := range interfaces.Keys {
		for _, item := range interfaces.Items[i].Elements() {
			at := slices.Index(item.Keys, "interface_groups")
			if at < 0 {
				continue
			}
			groups, err := e.referenced("interface_groups", item.Items[at])
			if err != nil {
				return nil, err
			}
			item.Keys, item.Items = slices.Delete(item.Keys, at, at+1), slices.Delete(item.Items, at, at+1)
			for _, group := range groups {
				settings := merge(nil, group, &input.Value{Kind: input.Map})
				for _, key := range []string{"type", "id"} {
					if value := item.Get(key); value != nil {
						settings.Set(key, value)
					}
				}
				documents = append(documents, input.Wrap(&input.Value{Kind: input.List, Items: []*input.Value{settings}}, "interfaces", list))
			}
		}
	}
	return documents, nil
}

// maxEnvelopeValues bounds what templates and variables, used many times over, can add up to.
const maxEnvelopeValues = 500_000

var variable = regexp.MustCompile(`\$\{\s*([^}]*?)\s*\}`)

func substitute(v *input.Value, variables map[string]*input.Value, budget *int) (*input.Value, error) {
	var err error
	out := *v
	*budget--
	if strings.Contains(v.Text, "${") {
		out.Text = variable.ReplaceAllStringFunc(v.Text, func(use string) string {
			name := variable.FindStringSubmatch(use)[1]
			value := variables[name]
			if value == nil || value.Kind != input.Scalar {
				err = v.Errorf("${%.60s} is not a variable with a single value; expressions are not supported", name)
				return ""
			}
			if *budget -= len(value.Text) / 8; *budget < 0 {
				return ""
			}
			if use == v.Text {
				out.Form = value.Form
			}
			return value.Text
		})
	}
	if *budget < 0 {
		return nil, v.Errorf("the templates and variables expand too far")
	}
	return &out, err
}
