package datatree

import (
	"net/netip"
	"slices"
	"strings"
)

// Type says how a node is encoded in JSON. XML does not show it, so readers must not rely on it.
type Type uint8

// The types of node. A Union is a number when its value is all digits, else a string.
const (
	String Type = iota
	Number
	Union
	Bool
	Empty
	Container
)

// Node is a container, a list entry, a leaf or one value of a leaf-list.
// The entries of a list are siblings that share a name.
type Node struct {
	Module, Name string
	Type         Type
	Value        string
	// Repeated marks a list entry or a value of a leaf-list.
	Repeated bool
	// Keys counts the leading children that are keys, where that is known.
	Keys     int
	Children []*Node

	// index is by the children's name. It keeps lookups in long lists constant in time.
	index map[string]listIndex
}

// listIndex finds the children of one name by the values of some keys.
type listIndex struct {
	keys    []Key
	entries map[string]*Node
}

const indexFrom = 12

// NewRoot returns an empty datastore.
func NewRoot() *Node { return &Node{Type: Container} }

// Add appends a child and returns it.
func (n *Node) Add(child *Node) *Node {
	n.Children = append(n.Children, child)
	n.index = nil
	return child
}

// AddLeaf appends a leaf of n's own module.
func (n *Node) AddLeaf(name string, t Type, value string) *Node {
	return n.Add(&Node{Module: n.Module, Name: name, Type: t, Value: value})
}

// Child returns the first child of that name, or nil. It may be called on nil.
func (n *Node) Child(name string) *Node { return n.step(Step{Name: name}) }

// Text returns the value of the named child, or "".
func (n *Node) Text(name string) string {
	if name == Self && n != nil {
		return n.Value
	}
	if child := n.Child(name); child != nil {
		return child.Value
	}
	return ""
}

// All returns the children of that name. It may be called on nil.
func (n *Node) All(name string) []*Node {
	if n == nil {
		return nil
	}
	var all []*Node
	for _, child := range n.Children {
		if child.Name == name {
			all = append(all, child)
		}
	}
	return all
}

// Find returns the node at path, or nil. Modules are not compared.
func (n *Node) Find(path Path) *Node {
	for _, step := range path {
		n = n.step(step)
	}
	return n
}

// Ensure returns the container or list entry at path, and creates what is missing.
func (n *Node) Ensure(path Path) *Node {
	for _, step := range path {
		child := n.step(step)
		if child == nil {
			child = step.Node()
			n.Children = append(n.Children, child)
			if list, indexed := n.index[step.Name]; indexed {
				list.entries[step.identity()] = child
			}
		}
		n = child
	}
	return n
}

// Node returns the container or list entry that the step names, holding only its keys.
func (s Step) Node() *Node {
	if s.IsValue() {
		return &Node{Module: s.Module, Name: s.Name, Value: s.Keys[0].Value, Repeated: true}
	}
	node := &Node{Module: s.Module, Name: s.Name, Type: Container, Repeated: len(s.Keys) > 0, Keys: len(s.Keys)}
	for _, key := range s.Keys {
		node.AddLeaf(key.Name, key.Type, key.Value)
	}
	return node
}

// Step returns the step that leads to n from its parent.
func (n *Node) Step() Step {
	step := Step{Module: n.Module, Name: n.Name}
	for _, key := range n.Children[:n.Keys] {
		step.Keys = append(step.Keys, Key{Name: key.Name, Value: key.Value, Type: key.Type})
	}
	return step
}

func (n *Node) step(step Step) *Node {
	if n == nil {
		return nil
	}
	if len(n.Children) < indexFrom {
		for _, child := range n.Children {
			if child.Name == step.Name && child.hasKeys(step.Keys) {
				return child
			}
		}
		return nil
	}
	list, indexed := n.index[step.Name]
	if !indexed || !slices.EqualFunc(list.keys, step.Keys, func(a, b Key) bool { return a.Name == b.Name }) {
		list = n.buildIndex(step)
	}
	return list.entries[step.identity()]
}

func (n *Node) hasKeys(keys []Key) bool {
	for _, key := range keys {
		if CanonicalAddress(n.Text(key.Name)) != CanonicalAddress(key.Value) {
			return false
		}
	}
	return true
}

func (n *Node) buildIndex(like Step) listIndex {
	list := listIndex{slices.Clone(like.Keys), map[string]*Node{}}
	for _, child := range n.All(like.Name) {
		for i, key := range list.keys {
			list.keys[i].Value = child.Text(key.Name)
		}
		if id := (Step{Keys: list.keys}).identity(); list.entries[id] == nil {
			list.entries[id] = child
		}
	}
	if n.index == nil {
		n.index = map[string]listIndex{}
	}
	n.index[like.Name] = list
	return list
}

func (s Step) identity() (id string) {
	for _, key := range s.Keys {
		id += "\x00" + CanonicalAddress(key.Value)
	}
	return id
}

// CanonicalAddress gives an IPv6 address or prefix its one spelling, and leaves other text alone.
func CanonicalAddress(text string) string {
	if !strings.Contains(text, ":") {
		return text
	}
	if address, err := netip.ParseAddr(text); err == nil {
		return address.String()
	}
	if prefix, err := netip.ParsePrefix(text); err == nil {
		return prefix.String()
	}
	return text
}

// Operation is what an edit does to its target.
type Operation string

// The operations, as NETCONF and YANG-Patch name them. Removing what is absent succeeds.
const (
	Merge   Operation = "merge"
	Replace Operation = "replace"
	Remove  Operation = "remove"
)

// Edit is one step of a change. Node is the content of the target, and nil for Remove.
type Edit struct {
	Operation Operation
	Path      Path
	Node      *Node
}
