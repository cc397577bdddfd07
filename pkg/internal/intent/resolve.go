package intent

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"github.com/netkubelet/netkubelet/pkg/internal/intent/internal/input"
	"github.com/netkubelet/netkubelet/pkg/internal/intent/internal/schema"
	"github.com/netkubelet/netkubelet/pkg/internal/spelling"
)

// Resolve reads, checks and merges the layers. Its errors hold no value from a Secret.
func Resolve(request Request) (*Intent, error) {
	r, err := newResolver(request)
	if err != nil {
		return nil, err
	}
	public, secret, err := r.readLayers()
	if err != nil {
		return nil, err
	}
	intent := &Intent{platform: r.platform, families: r.managed, interfaces: map[string]int{}}
	if intent.document, err = r.mergeLayers(public, intent.interfaces); err != nil {
		return nil, err
	}
	var body bytes.Buffer
	encode(&body, intent.document)
	intent.body = body.Bytes()
	for _, layer := range secret {
		intent.document = merge(r.platform.Root, intent.document, layer.document)
	}
	if err := r.complete(r.platform.Root, intent.document, ""); err != nil {
		return nil, err
	}
	intent.secrets = r.secrets
	intent.skipped = r.inOrder(func(family string) bool { return r.seen[family] && !slices.Contains(r.managed, family) })
	return intent, nil
}

// Check reads one layer by itself, and returns the families that it holds.
// Keys that another layer could supply may be missing.
func Check(platform Platform, device string, layer Layer) ([]string, error) {
	r, err := newResolver(Request{Platform: platform, Device: device, Families: platform.Families(), Layers: []Layer{layer}})
	if err != nil {
		return nil, err
	}
	if _, _, err := r.readLayers(); err != nil {
		return nil, err
	}
	return r.inOrder(func(family string) bool { return r.seen[family] }), nil
}

type resolver struct {
	Request
	platform *schema.Platform
	managed  []string
	// seen holds the families that the layers have keys of.
	seen    map[string]bool
	secrets []string
}

// readLayer is a layer after checking.
type readLayer struct {
	Layer
	document *input.Value
}

func newResolver(request Request) (*resolver, error) {
	r := &resolver{Request: request, platform: request.Platform.schema, seen: map[string]bool{}}
	for _, family := range request.Families {
		if slices.Contains(r.platform.Families, family) {
			continue
		}
		err := fmt.Errorf("managedFamilies: there is no family %q; the nearest is %q", family, spelling.Nearest(family, r.platform.Families))
		if r.platform.Root.Field(schema.Native) != nil {
			err = fmt.Errorf("%w, and the family native reaches whatever has no family of its own", err)
		}
		return nil, err
	}
	r.managed = r.inOrder(func(family string) bool { return slices.Contains(request.Families, family) })
	return r, nil
}

func (r *resolver) inOrder(keep func(family string) bool) []string {
	return slices.DeleteFunc(slices.Clone(r.platform.Families), func(family string) bool { return !keep(family) })
}

func (r *resolver) readLayers() (public, secret []readLayer, err error) {
	for _, layer := range r.Layers {
		document, err := r.read(layer)
		switch {
		case err != nil:
			return nil, nil, fmt.Errorf("%s: %w", layer.Name, err)
		case layer.SecretFamily != "":
			secret = append(secret, readLayer{layer, document})
		default:
			public = append(public, readLayer{layer, document})
		}
	}
	return public, secret, nil
}

func (r *resolver) read(layer Layer) (*input.Value, error) {
	documents, err := input.Parse(layer.Text, input.Options{Inline: layer.Inline, Secret: layer.SecretFamily != ""})
	if err != nil {
		return nil, err
	}
	// With pruning on, a source that was emptied by accident would remove everything.
	if len(documents) == 0 {
		return nil, errors.New("it is empty; write {} if no configuration is meant")
	}
	if layer.Template != nil {
		if documents, err = layer.Template.expand(documents); err != nil {
			return nil, err
		}
	}
	switch {
	case layer.Interfaces != nil:
		return r.readInterfaceGroup(layer.Interfaces, documents[0])
	case layer.SecretFamily != "":
		return r.readSecret(layer.SecretFamily, documents)
	}
	if documents, err = r.unwrap(documents); err != nil {
		return nil, err
	}
	return r.decodeAll(documents, r.managed)
}

func (r *resolver) decodeAll(documents []*input.Value, managed []string) (*input.Value, error) {
	merged := &input.Value{Kind: input.Map}
	for _, document := range documents {
		decoded, err := r.decode(r.platform.Root, document, location{managed: managed})
		if err != nil {
			return nil, err
		}
		merged = merge(r.platform.Root, merged, decoded)
	}
	return merged, nil
}

// readSecret takes a fragment that starts at the top of the intent, or inside its family's key.
func (r *resolver) readSecret(family string, documents []*input.Value) (*input.Value, error) {
	if !slices.Contains(r.managed, family) {
		return nil, fmt.Errorf("its family %q is not in managedFamilies", family)
	}
	only := []string{family}
	for i, document := range documents {
		if document.Kind != input.Map || len(document.Keys) == 0 {
			return nil, errors.New("the key must hold a YAML fragment of the family, not a bare value")
		}
		if keys, found := pathTo(r.platform.Root, document.Keys[0], only); found {
			documents[i] = input.Wrap(document, keys...)
		}
	}
	merged, err := r.decodeAll(documents, only)
	if err == nil && len(merged.Keys) == 0 {
		err = fmt.Errorf("it holds nothing of the family %s", family)
	}
	return merged, err
}

// pathTo finds the groups that lead to a key of the families.
func pathTo(f *schema.Field, key string, families []string) ([]string, bool) {
	if member := f.Field(key); member != nil && member.Holds(families) {
		return nil, true
	}
	for _, member := range f.Fields {
		if member.Kind != schema.Group {
			continue
		}
		if rest, found := pathTo(member, key, families); found {
			return append([]string{member.Key}, rest...), true
		}
	}
	return nil, false
}
