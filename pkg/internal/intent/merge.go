package intent

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/netkubelet/netkubelet/pkg/internal/intent/internal/input"
	"github.com/netkubelet/netkubelet/pkg/internal/intent/internal/schema"
)

// mergeLayers merges twice when there are interface groups, since they select among the interfaces of all layers.
func (r *resolver) mergeLayers(layers []readLayer, selected map[string]int) (*input.Value, error) {
	root := r.platform.Root
	named := &input.Value{Kind: input.Map}
	for _, layer := range layers {
		if layer.Interfaces == nil {
			named = merge(root, named, layer.document)
		}
	}
	merged := named
	if slices.ContainsFunc(layers, func(layer readLayer) bool { return layer.Interfaces != nil }) {
		merged = &input.Value{Kind: input.Map}
		for _, layer := range layers {
			document := layer.document
			if layer.Interfaces != nil {
				var err error
				if document, selected[layer.Name], err = r.applyInterfaceGroup(layer, named); err != nil {
					return nil, fmt.Errorf("%s: %w", layer.Name, err)
				}
			}
			merged = merge(root, merged, document)
		}
	}
	if trimmed := r.trim(root, merged); trimmed != nil {
		return trimmed, nil
	}
	return &input.Value{Kind: input.Map}, nil
}

// merge returns over merged into base, and changes neither. Lists of maps merge by their
// identity, and lists of values are replaced.
func merge(f *schema.Field, base, over *input.Value) *input.Value {
	switch {
	case base == nil:
		return over
	case over.Kind == input.Scalar && over.Secret && base.Kind == input.Scalar && base.Text == over.Text:
		// A Secret repeats a key to find its item, which does not make the key secret.
		return base
	case over.Kind == input.List && f != nil && f.Kind == schema.List:
		return mergeItems(f, base, over)
	case over.Kind != input.Map || base.Kind != input.Map:
		return over
	}
	merged := &input.Value{Kind: input.Map, Keys: slices.Clone(base.Keys), Items: slices.Clone(base.Items)}
	for i, key := range over.Keys {
		var member *schema.Field
		if f != nil {
			member = f.Field(key)
		}
		merged.Set(key, merge(member, base.Get(key), over.Items[i]))
	}
	return merged
}

func mergeItems(f *schema.Field, base, over *input.Value) *input.Value {
	merged := &input.Value{Kind: input.List, Items: slices.Clone(base.Items)}
	position := make(map[string]int, len(base.Items))
	for i, item := range base.Items {
		position[identity(f, item)] = i
	}
	for _, item := range over.Items {
		if i, found := position[identity(f, item)]; found {
			merged.Items[i] = merge(f, merged.Items[i], item)
		} else {
			merged.Items = append(merged.Items, item)
		}
	}
	return merged
}

func identity(f *schema.Field, item *input.Value) string {
	var b strings.Builder
	for _, key := range f.Identity {
		b.WriteString(item.Get(key).String() + "\x00")
	}
	return b.String()
}

// trim drops empty maps and lists, and items that only carried keys of unmanaged families,
// so that an edit to such a family leaves the body as it was.
func (r *resolver) trim(f *schema.Field, v *input.Value) *input.Value {
	if f.Kind == schema.Leaf || f.Kind == schema.Values {
		return v
	}
	out, meaningful := &input.Value{Kind: v.Kind}, false
	for i, item := range v.Items {
		if v.Kind == input.List {
			if item = r.trim(f, item); item != nil {
				out.Items, meaningful = append(out.Items, item), true
			}
			continue
		}
		member := f.Field(v.Keys[i])
		if item = r.trim(member, item); item != nil {
			out.Set(member.Key, item)
			meaningful = meaningful || member.Holds(r.managed)
		}
	}
	if !meaningful {
		return nil
	}
	if v.Kind == input.List && !f.KeepOrder {
		// Where an item stands depends on the first layer to name it, for whichever family.
		slices.SortFunc(out.Items, func(a, b *input.Value) int {
			first, second := identity(f, a), identity(f, b)
			return cmp.Or(len(first)-len(second), strings.Compare(first, second))
		})
	}
	return out
}
