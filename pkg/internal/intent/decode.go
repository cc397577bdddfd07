package intent

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/netkubelet/netkubelet/pkg/internal/datatree"
	"github.com/netkubelet/netkubelet/pkg/internal/intent/internal/input"
	"github.com/netkubelet/netkubelet/pkg/internal/intent/internal/schema"
	"github.com/netkubelet/netkubelet/pkg/internal/spelling"
)

// location is where in a document decoding has got to.
type location struct {
	managed []string
	// path has the positions in lists, and keys does not.
	path, keys string
}

func (l location) member(key string) location {
	return location{l.managed, join(l.path, key), join(l.keys, key)}
}

func (l location) item(i int) location {
	l.path += "[" + strconv.Itoa(i) + "]"
	return l
}

func join(path, key string) string {
	if path == "" {
		return key
	}
	return path + "." + key
}

func (l location) errorf(v *input.Value, format string, args ...any) error {
	where := l.path
	if where == "" {
		where = "the document"
	}
	return v.Errorf("%s "+format, append([]any{where}, args...)...)
}

// decode checks a value against its field, and returns it with each scalar in its one spelling.
func (r *resolver) decode(f *schema.Field, v *input.Value, at location) (*input.Value, error) {
	switch {
	case f.Type == schema.JSON:
		return v.Rewrite(func(scalar *input.Value) (*input.Value, error) { r.note(scalar, false); return scalar, nil })
	case f.Kind == schema.Leaf:
		return r.decodeScalar(f, v, at)
	case f.Kind == schema.Values:
		return r.decodeValues(f, v, at)
	case f.Kind == schema.List:
		return r.decodeList(f, v, at)
	}
	return r.decodeMap(f, v, at)
}

// note remembers a value that must never be shown.
func (r *resolver) note(v *input.Value, sensitive bool) {
	if (v.Secret || sensitive) && v.Text != "true" && v.Text != "false" {
		r.secrets = append(r.secrets, v.Text)
	}
}

func (r *resolver) decodeScalar(f *schema.Field, v *input.Value, at location) (*input.Value, error) {
	if v.Kind != input.Scalar {
		return nil, at.errorf(v, "must be %s, not %s", f.Type.Doc, v.Shape())
	}
	text, err := f.Type.Parse(v)
	if err != nil {
		if v.Secret || f.Sensitive {
			return nil, at.errorf(v, "%w", err)
		}
		return nil, at.errorf(v, "(%.60q) %w", v.Text, err)
	}
	out := &input.Value{Kind: input.Scalar, Form: input.Plain, Text: text, Secret: v.Secret}
	if f.Type.Wire == datatree.String && f.Type.Words[0] == "" {
		out.Form = input.Quoted
	}
	r.note(out, f.Sensitive)
	return out, nil
}

func (r *resolver) decodeValues(f *schema.Field, v *input.Value, at location) (*input.Value, error) {
	out, seen := &input.Value{Kind: input.List}, map[string]bool{}
	for i, element := range v.Elements() {
		value, err := r.decodeScalar(f, element, at.item(i))
		if err != nil {
			return nil, err
		}
		if !seen[value.Text] {
			seen[value.Text], out.Items = true, append(out.Items, value)
		}
	}
	if f.Max > 0 && len(out.Items) > f.Max {
		return nil, at.errorf(v, "has %d values and the device takes at most %d", len(out.Items), f.Max)
	}
	return out, nil
}

func (r *resolver) decodeList(f *schema.Field, v *input.Value, at location) (*input.Value, error) {
	if v.Kind != input.List {
		return nil, at.errorf(v, "must be a list, not %s; start each item with a dash", v.Shape())
	}
	out := &input.Value{Kind: input.List, Items: make([]*input.Value, len(v.Items))}
	first := make(map[string]int, len(v.Items))
	for i, element := range v.Items {
		item, err := r.decodeMap(f, element, at.item(i))
		if err != nil {
			return nil, err
		}
		for _, key := range f.Identity {
			if f.Field(key).Required && item.Get(key) == nil {
				return nil, at.item(i).errorf(element, "needs the key %s", key)
			}
		}
		id := identity(f, item)
		if j, repeated := first[id]; repeated {
			return nil, at.item(i).errorf(element, "has the same %s as item %d; merge the two", strings.Join(f.Identity, " and "), j)
		}
		first[id], out.Items[i] = i, item
	}
	return out, nil
}

func (r *resolver) decodeMap(f *schema.Field, v *input.Value, at location) (*input.Value, error) {
	if v.Kind != input.Map {
		return nil, at.errorf(v, "must be a map, not %s, with keys such as %s", v.Shape(), f.Fields[0].Key)
	}
	out := &input.Value{Kind: input.Map}
	for i, key := range v.Keys {
		member, value := f.Field(key), v.Items[i]
		if member == nil {
			return nil, r.unknownKey(f, key, value, at)
		}
		if value.Kind == input.Null {
			continue
		}
		identifies := slices.Contains(f.Identity, key)
		if len(member.Families) > 0 && !identifies && (len(member.Routes) > 0 && member.Kind != schema.Group || !member.Holds(at.managed)) {
			r.seen[cmp.Or(member.Family(at.managed), member.Families[0])] = true
		}
		if !identifies && !member.Holds(at.managed) {
			r.markBelow(member, value)
			continue
		}
		decoded, err := r.decode(member, value, at.member(key))
		if err != nil {
			return nil, err
		}
		out.Set(key, decoded)
	}
	return out, nil
}

// markBelow notes the families under a key that is skipped and belongs to none itself.
func (r *resolver) markBelow(f *schema.Field, v *input.Value) {
	for _, key := range v.Keys {
		if member := f.Field(key); len(f.Families) == 0 && member != nil && len(member.Families) > 0 {
			r.seen[member.Families[0]] = true
		}
	}
}

func (r *resolver) unknownKey(f *schema.Field, key string, v *input.Value, at location) error {
	nearest := spelling.Nearest(key, f.Keys())
	if v.Secret {
		return at.errorf(v, "has an unknown key; the nearest known key is %q", nearest)
	}
	here := at.member(fmt.Sprintf("%.80s", key))
	parts := strings.Split(here.keys, ".")
	if len(parts) > 2 {
		parts[1] = "*"
	}
	for _, spelling := range []string{here.keys, strings.Join(parts, ".")} {
		if ours, known := r.platform.Spellings[spelling]; known {
			return here.errorf(v, "is cisco-virtual-kubelet's spelling; write %s", ours)
		}
	}
	if (key == "true" || key == "false") && v.Line == 0 {
		return here.errorf(v, "is not a known key; YAML makes it of a bare yes, no, on or off")
	}
	advice := ""
	if r.platform.Root.Field(schema.Native) != nil {
		advice = " (what has no key can be set through the family native)"
	}
	return here.errorf(v, "is not a known key; the nearest is %q%s", nearest, advice)
}

// complete checks what only the merged intent can show: keys that are missing, or that exclude each other.
func (r *resolver) complete(f *schema.Field, v *input.Value, path string) error {
	if f.Key == schema.Native && v.Kind == input.Map {
		secrets, err := checkNative(v)
		r.secrets = append(r.secrets, secrets...)
		return err
	}
	if v.Kind == input.List {
		for i, item := range v.Items {
			if err := r.complete(f, item, path+describeItem(f, item, i)); err != nil {
				return err
			}
		}
		return nil
	}
	if err := r.checkKeys(f, v); err != nil {
		return fmt.Errorf("%s %w", path, err)
	}
	for i, key := range v.Keys {
		if member := f.Field(key); member.Kind == schema.Group || member.Kind == schema.List {
			if err := r.complete(member, v.Items[i], join(path, key)); err != nil {
				return err
			}
		}
	}
	if f.Type != nil {
		if _, err := f.Type.Fold(v); err != nil {
			return fmt.Errorf("%s %w", path, err)
		}
	}
	return nil
}

func (r *resolver) checkKeys(f *schema.Field, v *input.Value) error {
	given := func(key string) bool {
		member := v.Get(key)
		return member != nil && (member.Kind != input.List || len(member.Items) > 0) && (member.Form == input.Quoted || member.Text != "false")
	}
	for _, member := range f.Fields {
		if member.Required && !given(member.Key) && !given(member.Unless) && member.Holds(r.managed) {
			return fmt.Errorf("needs the key %s", member.Key)
		}
		for _, needed := range member.Needs {
			if given(member.Key) && !given(needed) {
				return fmt.Errorf("has %s, and so needs %s", member.Key, needed)
			}
		}
	}
	if set := slices.DeleteFunc(slices.Clone(f.OneOf), func(key string) bool { return !given(key) }); len(f.OneOf) > 0 && len(set) != 1 {
		return fmt.Errorf("needs exactly one of %s, and has %d", strings.Join(f.OneOf, ", "), len(set))
	}
	return nil
}

func describeItem(f *schema.Field, item *input.Value, position int) string {
	var keys []string
	for _, key := range f.Identity {
		if value := item.Get(key); value != nil && (value.Secret || f.Field(key).Sensitive) {
			return "[" + strconv.Itoa(position) + "]"
		} else if value != nil {
			keys = append(keys, key+"="+value.Text)
		}
	}
	return "[" + strings.Join(keys, ",") + "]"
}
