// Package layers finds what a config's intent is made of. The worker looks in the cluster, and the plugin in files first.
package layers

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	configv1alpha1 "github.com/netkubelet/netkubelet/api/config/v1alpha1"
	"github.com/netkubelet/netkubelet/api/v1alpha1"
	"github.com/netkubelet/netkubelet/pkg/internal/intent"
)

// Error is a fault in what a config names, which a person must mend.
type Error struct {
	// Reason is the config's.
	Reason string
	// Absent names the object that does not exist, if that is the fault.
	Absent string
	error
}

func missing(format string, args ...any) Error {
	return Error{Reason: configv1alpha1.IntentReasonInputMissing, error: fmt.Errorf(format, args...)}
}

// Invalid marks an error as one of the intent.
func Invalid(err error) error {
	return Error{Reason: configv1alpha1.IntentReasonInvalidIntent, error: err}
}

// Found are the layers of one config, weakest first, without those from Secrets.
type Found struct {
	Layers []intent.Layer
	// Seen has all that was read, also the groups that the device is not in, so that it is the same on every device.
	Seen []string
	// NotMember names the groups that were skipped.
	NotMember []string
}

func (f *Found) saw(spec any) {
	encoded, _ := json.Marshal(spec) // API types always encode.
	f.Seen = append(f.Seen, string(encoded))
}

// Finder looks for the layers of one device's configs.
type Finder struct {
	// Shared reads defaults, groups and templates, and Live reads ConfigMaps and revisions.
	Shared, Live client.Reader
	Device       *v1alpha1.CiscoDevice
}

// Find returns a config's layers.
func (f Finder) Find(ctx context.Context, config configv1alpha1.DeviceConfig) (*Found, error) {
	found := &Found{}
	if iosxe, ok := config.(*configv1alpha1.IOSXEConfig); ok {
		if iosxe.Spec.RollbackTo != "" {
			layer, err := f.Revision(ctx, iosxe.Name, iosxe.Spec.RollbackTo)
			return &Found{Layers: []intent.Layer{layer}}, err
		}
		var err error
		if found, err = f.Defaults(ctx); err == nil {
			err = f.addNamed(ctx, found, &iosxe.Spec.IOSXEIntent)
		}
		if err != nil {
			return nil, err
		}
	}
	source, err := f.source(ctx, config.CommonIntent().Source)
	found.Layers, found.Seen = append(found.Layers, source), append(found.Seen, string(source.Text))
	return found, err
}

// Defaults returns the layers that reach every IOSXEConfig.
func (f Finder) Defaults(ctx context.Context) (*Found, error) {
	var defaults configv1alpha1.IOSXEConfigDefaultsList
	if err := f.Shared.List(ctx, &defaults); err != nil {
		return nil, err
	}
	slices.SortFunc(defaults.Items, func(a, b configv1alpha1.IOSXEConfigDefaults) int { return strings.Compare(a.Name, b.Name) })
	found := &Found{}
	for _, layer := range defaults.Items {
		found.saw(layer.Spec)
		found.Layers = append(found.Layers, intent.InlineLayer("IOSXEConfigDefaults "+layer.Name, layer.Spec.Configuration))
	}
	return found, nil
}

// Revision returns what a revision of the named config holds.
func (f Finder) Revision(ctx context.Context, config, name string) (intent.Layer, error) {
	revision := &configv1alpha1.IOSXEConfigRevision{}
	if err := f.get(ctx, f.Live, "IOSXEConfigRevision", name, revision); err != nil {
		return intent.Layer{}, err
	}
	if spec := revision.Spec; spec.SourceRef != config || spec.DeviceRef.Name != f.Device.Name {
		return intent.Layer{}, Invalid(fmt.Errorf("revision %s is of IOSXEConfig %s on %s; rollbackTo must name one of this object's", name, spec.SourceRef, spec.DeviceRef.Name))
	}
	return intent.Layer{Name: "IOSXEConfigRevision " + name, Text: []byte(revision.Spec.Body)}, nil
}

// Secrets returns the fragments that the references name. read gives a Secret's keys.
func Secrets(refs []configv1alpha1.FamilySecretRef, read func(name string) (map[string][]byte, error)) (fragments []intent.Layer, err error) {
	for _, ref := range refs {
		files, err := read(ref.Name)
		if err != nil {
			return nil, missing("%w", err)
		}
		text, ok := files[ref.Key]
		if !ok {
			return nil, missing("Secret %s has no key %s; add it, or correct secretRefs", ref.Name, ref.Key)
		}
		fragments = append(fragments, intent.Layer{Name: fmt.Sprintf("Secret %s, key %s", ref.Name, ref.Key), Text: text, SecretFamily: ref.Family})
	}
	return fragments, nil
}

func (f Finder) get(ctx context.Context, reader client.Reader, kind, name string, into client.Object) error {
	err := reader.Get(ctx, client.ObjectKey{Namespace: f.Device.Namespace, Name: name}, into)
	if apierrors.IsNotFound(err) || strings.ContainsAny(name, "/%") || name == "" {
		absent := fmt.Sprintf("%s %q", kind, name)
		problem := missing("%s does not exist in namespace %s; create it, or correct the name", absent, f.Device.Namespace)
		problem.Absent = absent
		return problem
	}
	return err
}

func (f Finder) source(ctx context.Context, source configv1alpha1.IntentSource) (intent.Layer, error) {
	ref := source.ConfigMapRef
	if ref == nil {
		return intent.InlineLayer("source.inline", *source.Inline), nil
	}
	configMap := &corev1.ConfigMap{}
	if err := f.get(ctx, f.Live, "ConfigMap", ref.Name, configMap); err != nil {
		return intent.Layer{}, err
	}
	layer := intent.Layer{Name: fmt.Sprintf("ConfigMap %s, key %s", ref.Name, ref.Key)}
	// kubectl puts a file that is not UTF-8, such as one that PowerShell wrote, in binaryData.
	if text, ok := configMap.Data[ref.Key]; ok {
		layer.Text = []byte(text)
	} else if layer.Text, ok = configMap.BinaryData[ref.Key]; !ok {
		return layer, missing("ConfigMap %s has no key %s; its keys are %v", ref.Name, ref.Key, slices.Sorted(maps.Keys(configMap.Data)))
	}
	return layer, nil
}

func (f Finder) addNamed(ctx context.Context, found *Found, spec *configv1alpha1.IOSXEIntent) error {
	for _, name := range spec.DeviceGroups {
		group := &configv1alpha1.IOSXEDeviceGroupConfig{}
		if err := f.get(ctx, f.Shared, "IOSXEDeviceGroupConfig", name, group); err != nil {
			return err
		}
		if err := f.join(found, group.Spec, &group.Spec.DeviceSet, intent.InlineLayer("IOSXEDeviceGroupConfig "+name, group.Spec.Configuration)); err != nil {
			return err
		}
	}
	for _, name := range spec.InterfaceGroups {
		group := &configv1alpha1.IOSXEInterfaceGroupConfig{}
		if err := f.get(ctx, f.Shared, "IOSXEInterfaceGroupConfig", name, group); err != nil {
			return err
		}
		if err := f.join(found, group.Spec, &group.Spec.DeviceSet, intent.InterfaceGroupLayer(group)); err != nil {
			return err
		}
	}
	for _, ref := range spec.TemplateRefs {
		template := &configv1alpha1.IOSXETemplate{}
		if err := f.get(ctx, f.Shared, "IOSXETemplate", ref.Name, template); err != nil {
			return err
		}
		found.saw(template.Spec)
		found.Layers = append(found.Layers, intent.TemplateLayer(template, ref.Values))
	}
	return nil
}

// join adds a group's layer if the device is a member.
func (f Finder) join(found *Found, spec any, members *configv1alpha1.DeviceSet, layer intent.Layer) error {
	found.saw(spec)
	member, err := members.Contains(f.Device)
	switch {
	case err != nil:
		return Invalid(fmt.Errorf("%s: %w", layer.Name, err))
	case member:
		found.Layers = append(found.Layers, layer)
	default:
		found.NotMember = append(found.NotMember, layer.Name)
	}
	return nil
}
