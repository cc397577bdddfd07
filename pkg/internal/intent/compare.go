package intent

import (
	"cmp"
	"slices"
	"strings"

	"github.com/netkubelet/netkubelet/pkg/internal/datatree"
	"github.com/netkubelet/netkubelet/pkg/internal/intent/internal/schema"
)

// How a Change shows a node that has no value of its own.
const (
	Absent  = "(absent)"
	Present = "(present)"
)

// Change is one difference between the intent and the device. It holds no secret.
type Change struct {
	Family, Path, Desired, Observed string
}

// comparison sets settings against what was read from a device.
type comparison struct {
	*Desired
	observed *datatree.Node
	secrets  map[string]string
	// named holds the nodes that the parts of a whole account for.
	named map[*datatree.Node]bool
}

// find returns the setting's node, or the values of its leaf-list, from the first place that has any.
func (c *comparison) find(s *setting) (found []*datatree.Node, at place) {
	at = s.places[0]
	for _, p := range s.places {
		var nodes []*datatree.Node
		if s.role == values {
			nodes = c.observed.Find(p.path[:len(p.path)-1]).All(p.path.Last().Name)
		} else if node := c.observed.Find(p.path); node != nil {
			nodes = []*datatree.Node{node}
		}
		if c.named != nil {
			for _, node := range nodes {
				c.named[node] = true
			}
		}
		if found == nil && nodes != nil {
			found, at = nodes, p
		}
	}
	return found, at
}

// sides returns the desired and the observed value in comparable form.
func (c *comparison) sides(s *setting) (desired, observed string) {
	nodes, at := c.find(s)
	if s.role != value && s.role != values || isFlag(s.places[0].kind) {
		// A flag's older twin may be a boolean, or a container whose children mean something else.
		there := len(nodes) > 0 && nodes[0].Value != "false" && (len(s.places) == 1 || s.role != value || len(nodes[0].Children) == 0)
		return presence(!s.absent), presence(there)
	}
	kind := s.places[0].kind
	var texts []string
	for _, node := range nodes {
		text := node.Value
		if at.kind.Decode != nil {
			text = at.kind.Decode(node)
		} else if isFlag(at.kind) {
			text = "true"
		}
		if text != "" {
			texts = append(texts, text)
		}
	}
	if texts == nil && s.fallback != "" {
		texts = []string{s.fallback}
	}
	spell := func(texts []string) string {
		normal := make([]string, len(texts))
		for i, text := range texts {
			normal[i] = kind.Normalise(text)
		}
		if !s.ordered {
			slices.Sort(normal)
		}
		return cmp.Or(strings.Join(normal, " "), Absent)
	}
	return spell(s.values), spell(texts)
}

func hide(observed string) string {
	if observed == Absent || observed == Present {
		return observed
	}
	return Hidden
}

func presence(there bool) string {
	if there {
		return Present
	}
	return Absent
}

// differences returns how the device differs from a setting, and a text that identifies that state.
func (c *comparison) differences(s *setting) (changes []Change, state string) {
	desired, observed := c.sides(s)
	kind := s.places[0].kind
	switch {
	case s.role == whole && desired == Present && observed == Present:
		return c.differencesWithin(s)
	case desired == observed, kind != nil && s.role == value && kind.Unchecked:
		return nil, ""
	case s.role == value && kind.Hashed && observed != Absent &&
		(c.secrets[c.id(s.path())] == c.seal(desired+"\x00"+observed) || encodes(observed, desired)):
		return nil, ""
	}
	state = desired + "\x00" + observed
	for _, part := range s.parts {
		state += strings.Join(part.values, "\x00")
	}
	if s.secret {
		desired, observed = Hidden, hide(observed)
	}
	return []Change{{Family: s.family, Path: display(s.path()), Desired: desired, Observed: observed}}, state
}

// differencesWithin compares the parts of a whole, and counts whatever else is in it as a difference.
func (c *comparison) differencesWithin(s *setting) (changes []Change, state string) {
	nodes, at := c.find(s)
	within := *c
	within.named = map[*datatree.Node]bool{}
	var states strings.Builder
	for _, part := range s.parts {
		more, partState := within.differences(part)
		changes = append(changes, more...)
		states.WriteString(partState)
	}
	within.unnamed(nodes[0], at.path, func(path datatree.Path, node *datatree.Node) {
		changes = append(changes, Change{Family: s.family, Path: display(path), Desired: Absent, Observed: cmp.Or(node.Value, Present)})
		states.WriteString(path.String() + node.Value)
	})
	return changes, states.String()
}

// unnamed visits the topmost nodes below node that neither are named nor lead to one that is.
func (c *comparison) unnamed(node *datatree.Node, path datatree.Path, visit func(datatree.Path, *datatree.Node)) {
	for _, child := range node.Children {
		step := datatree.Step{Name: child.Name}
		for _, name := range keysOf(child) {
			step.Keys = append(step.Keys, datatree.Key{Name: name, Value: child.Text(name)})
		}
		switch {
		case c.leadsToNamed(child):
			if len(child.Children) > 0 {
				c.unnamed(child, path.Join(step), visit)
			}
		case slices.Contains(c.platform.SelfAdded, child.Name):
		case slices.ContainsFunc(path.Last().Keys, func(key datatree.Key) bool { return key.Name == child.Name }):
		default:
			visit(path.Join(step), child)
		}
	}
}

func (c *comparison) leadsToNamed(node *datatree.Node) bool {
	return c.named[node] || slices.ContainsFunc(node.Children, c.leadsToNamed)
}

// keysOf returns the keys of a node that was read, if it is an entry of a list that a family knows.
func keysOf(node *datatree.Node) []string {
	if len(node.Children) == 0 {
		return nil
	}
	for _, names := range schema.ListKeys()[node.Name] {
		if !slices.ContainsFunc(names, func(name string) bool { return node.Child(name) == nil }) {
			return names
		}
	}
	return nil
}

// display shortens a path for people: no root, no modules and no secrets.
func display(path datatree.Path) string {
	short := make(datatree.Path, len(path))
	for i, step := range path {
		short[i] = datatree.Step{Name: step.Name, Keys: slices.Clone(step.Keys)}
		for k, key := range step.Keys {
			if key.Secret || strings.HasPrefix(key.Value, sealedPrefix) {
				short[i].Keys[k].Value = Hidden
			}
		}
	}
	if len(short) > 1 && (short[0].Name == "native" || short[0].Name == "topSystem") {
		short = short[1:]
	}
	return short.String()[1:]
}
