package intent

import (
	"slices"
	"strings"

	"github.com/netkubelet/netkubelet/pkg/internal/datatree"
)

// edits writes the due settings of one family: removals, then one merge for each root, then replacements.
func (c *comparison) edits(family string, due []*setting) []datatree.Edit {
	var removals, merges, replacements []datatree.Edit
	root := datatree.NewRoot()
	for _, s := range due {
		path := s.path()
		switch {
		case s.family != family:
		case s.absent:
			_, at := c.find(s)
			removals = append(removals, datatree.Edit{Operation: datatree.Remove, Path: at.path})
		case s.role == whole || s.role == value && s.places[0].kind.Encode != nil:
			own := datatree.NewRoot()
			for _, part := range append([]*setting{s}, s.parts...) {
				part.addTo(own)
			}
			replacements = append(replacements, datatree.Edit{Operation: datatree.Replace, Path: path, Node: own.Find(path)})
		default:
			if s.role == values {
				removals = append(removals, c.clearValues(s)...)
			}
			s.addTo(root)
		}
	}
	for _, top := range root.Children {
		merges = append(merges, datatree.Edit{Operation: datatree.Merge, Path: datatree.Path{top.Step()}, Node: top})
	}
	return slices.Concat(removals, merges, replacements)
}

// clearValues empties a leaf-list before it is written, unless adding to it gives what is desired.
func (c *comparison) clearValues(s *setting) []datatree.Edit {
	nodes, at := c.find(s)
	desired, observed := c.sides(s)
	if strings.HasPrefix(desired, observed+" ") || at.kind.Single && len(s.values) > 0 {
		return nil
	}
	if at.kind.Single {
		return []datatree.Edit{{Operation: datatree.Remove, Path: at.path}}
	}
	return removeValues(at.path, nodes)
}

func removeValues(path datatree.Path, nodes []*datatree.Node) []datatree.Edit {
	edits := make([]datatree.Edit, len(nodes))
	for i, node := range nodes {
		edits[i] = datatree.Edit{Operation: datatree.Remove, Path: path.Join()}
		edits[i].Path[len(path)-1].Keys = []datatree.Key{{Name: datatree.Self, Value: node.Value}}
	}
	return edits
}

func (s *setting) addTo(root *datatree.Node) {
	path, kind := s.path(), s.places[0].kind
	switch {
	case s.absent, s.role == values && len(s.values) == 0:
	case s.role != value && s.role != values, kind.Wire == datatree.Container:
		root.Ensure(path)
	case kind.Encode != nil:
		kind.Encode(root.Ensure(path), s.values[0])
	default:
		parent, last := root.Ensure(path[:len(path)-1]), path.Last()
		for _, text := range s.values {
			if kind.Wire == datatree.Empty {
				text = ""
			}
			parent.Add(&datatree.Node{Module: last.Module, Name: last.Name, Type: kind.Wire, Value: text, Repeated: s.role == values && !kind.Single})
		}
	}
}
