// Package mapping turns intent into SD-WAN Manager's payloads by declared rules, and compares payloads.
package mapping

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/netkubelet/netkubelet/pkg/adapter"
)

// Object is a JSON object.
type Object = map[string]any

// Problems collects what is wrong with the intent. It never quotes a value, which may be secret.
type Problems []string

// Node is a mapping in the intent. It notes which keys are asked for, so that Close can refuse the rest.
type Node struct {
	Path     string
	values   Object
	asked    []string
	problems *Problems
}

// Open reads a value as a mapping. Nil is an empty one.
func Open(path string, value any, problems *Problems) *Node {
	values, ok := value.(Object)
	n := &Node{Path: path, values: values, problems: problems}
	if !ok && value != nil {
		n.Fail("", "must be a mapping")
	}
	return n
}

func (n *Node) at(key string) string { return strings.Trim(n.Path+"."+key, ".") }

// Fail notes a problem with a key, or with the node itself.
func (n *Node) Fail(key, format string, args ...any) {
	*n.problems = append(*n.problems, n.at(key)+" "+fmt.Sprintf(format, args...))
}

// Raw returns a key's value as it is, or nil.
func (n *Node) Raw(key string) any {
	n.asked = append(n.asked, key)
	return n.values[key]
}

// Keys lists the keys that are present.
func (n *Node) Keys() []string { return slices.Sorted(maps.Keys(n.values)) }

// Get returns a key's value as the type, or nil if it is absent or wrong.
func (n *Node) Get(key string, t Type) any {
	raw := n.Raw(key)
	if raw == nil {
		return nil
	}
	value, ok := t.Convert(raw)
	if !ok {
		n.Fail(key, "must be %s", t.Name)
		return nil
	}
	return value
}

// Need is Get for a key that must be present.
func (n *Node) Need(key string, t Type) any {
	if n.values[key] == nil && n.values != nil {
		n.Fail(key, "is missing")
	}
	return n.Get(key, t)
}

// Child visits the mapping under a key, if the key is present.
func (n *Node) Child(key string, visit func(*Node)) {
	value := n.Raw(key)
	if _, present := n.values[key]; present {
		child := Open(n.at(key), value, n.problems)
		if value == nil {
			child.values = Object{}
		}
		visit(child)
		child.Close()
	}
}

// Each visits the mappings in the list under a key.
func (n *Node) Each(key string, visit func(*Node)) {
	items, ok := n.Raw(key).([]any)
	if !ok && n.values[key] != nil {
		n.Fail(key, "must be a list")
	}
	for i, item := range items {
		child := Open(fmt.Sprintf("%s[%d]", n.at(key), i), item, n.problems)
		if item == nil {
			child.Fail("", "is empty")
		}
		visit(child)
		child.Close()
	}
}

// Close refuses the keys that nothing asked for.
func (n *Node) Close() {
	known := slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(n.asked))), func(key string) bool { return strings.HasSuffix(key, variableSuffix) })
	for _, key := range n.Keys() {
		if !slices.Contains(n.asked, key) {
			// A misspelt key also shows as a missing one, and is the better thing to report first.
			*n.problems = slices.Insert(*n.problems, 0, fmt.Sprintf("%s is unknown or not supported (%s)", n.at(key), adapter.Suggest(key, known)))
		}
	}
}
