package cli

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	configv1alpha1 "github.com/netkubelet/netkubelet/api/config/v1alpha1"
	"github.com/netkubelet/netkubelet/api/v1alpha1"
	"github.com/netkubelet/netkubelet/pkg/cli/internal/cluster"
	"github.com/netkubelet/netkubelet/pkg/cli/internal/manifests"
	"github.com/netkubelet/netkubelet/pkg/internal/intent"
)

// diffTarget is one config as it would be. Its name is that of the cluster's config whose place it would take, if there is one.
type diffTarget struct {
	configv1alpha1.DeviceConfig
	title string
	// layers, if set, are all that it is made of.
	layers []intent.Layer
}

func diffTargets(ctx context.Context, c *cluster.Client, planned manifests.Overlay, device string) ([]diffTarget, error) {
	targets, err := bareTargets(ctx, c, planned.Files.Sources, device)
	if err != nil {
		return nil, err
	}
	existing, err := configsNear(ctx, c, planned.Files)
	if err != nil {
		return nil, err
	}
	for _, document := range planned.Files.Documents {
		switch object := document.Object.(type) {
		case configv1alpha1.DeviceConfig:
			targets = append(targets, diffTarget{DeviceConfig: object, title: document.Name})
		case *configv1alpha1.IOSXEConfigBundle:
			members, err := bundleTargets(ctx, planned, object, existing)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", document.Place, err)
			}
			targets = append(targets, members...)
		}
	}
	for _, config := range existing {
		covered := slices.ContainsFunc(targets, func(target diffTarget) bool {
			return client.ObjectKeyFromObject(target) == client.ObjectKeyFromObject(config) && target.DeviceName() == config.DeviceName()
		})
		if !covered && usesFiles(config, planned.Files) {
			targets = append(targets, diffTarget{DeviceConfig: config, title: kindOf(config) + " " + config.GetName()})
		}
	}
	if len(targets) == 0 {
		return nil, errors.New("there is nothing to compare: the files hold no config or bundle for a device, and no layer that a config uses")
	}
	another := targets[0].DeviceName()
	if targets = slices.DeleteFunc(targets, func(target diffTarget) bool { return device != "" && target.DeviceName() != device }); len(targets) == 0 {
		return nil, fmt.Errorf("the files are for other devices than %s, such as %s; correct --device, or leave it out", device, another)
	}
	return targets, nil
}

// beyondDiff names what the files hold that could change a device and is no target. An empty device stands for all.
func beyondDiff(ctx context.Context, c *cluster.Client, files *manifests.Set, device string) (gaps []manifests.Problem) {
	for _, at := range files.Secrets {
		gaps = append(gaps, manifests.Problem{Place: at, Message: "not compared; secretRefs gives the Secret that the cluster has now"})
	}
	for _, document := range files.Documents {
		switch object := document.Object.(type) {
		case *v1alpha1.CiscoDevice:
			if device != "" && device != object.Name {
				continue
			}
			if object.Spec.ConfigPrereqs != nil {
				gaps = append(gaps, manifests.Problem{Place: document.Place, Message: "spec.configPrereqs is not compared"})
			}
			if live, err := c.DeviceIn(ctx, object.Namespace, object.Name); err == nil && !maps.Equal(live.Labels, object.Labels) {
				gaps = append(gaps, manifests.Problem{Place: document.Place,
					Message: "its labels differ from the cluster's; what they change for configs and bundles outside the files is not compared"})
			}
		case *configv1alpha1.NetworkControllerConfig:
			gaps = append(gaps, manifests.Problem{Place: document.Place, Message: "not compared; in report mode its status lists what would change"})
		}
	}
	return gaps
}

// bareTargets merges the files of bare intent in order, for the families that they hold.
func bareTargets(ctx context.Context, c *cluster.Client, sources []manifests.Source, name string) ([]diffTarget, error) {
	if len(sources) == 0 {
		return nil, nil
	}
	if name == "" {
		return nil, fmt.Errorf("%s has no apiVersion or kind; if it is a bare source of intent, say with --device what to compare it with", sources[0].File)
	}
	device, err := c.Device(ctx, name)
	if err != nil {
		return nil, err
	}
	target := diffTarget{DeviceConfig: newConfig(device), title: sources[0].File}
	spec := target.CommonIntent()
	spec.DriftPolicy = configv1alpha1.DriftRevert
	for _, source := range sources {
		layer := intent.Layer{Name: source.File, Text: source.Text}
		families, err := intent.Check(intent.PlatformOf(device.Spec.Driver), name, layer)
		if err != nil {
			return nil, err
		}
		target.layers, spec.ManagedFamilies = append(target.layers, layer), append(spec.ManagedFamilies, families...)
	}
	if spec.ManagedFamilies = slices.Compact(slices.Sorted(slices.Values(spec.ManagedFamilies))); len(spec.ManagedFamilies) == 0 {
		return nil, fmt.Errorf("%s holds no configuration for %s", sources[0].File, name)
	}
	return []diffTarget{target}, nil
}

// configsNear lists the cluster's configs in the namespaces that the files' layers and bundles reach.
func configsNear(ctx context.Context, c *cluster.Client, files *manifests.Set) (configs []configv1alpha1.DeviceConfig, err error) {
	var namespaces []string
	for _, document := range files.Documents {
		switch object := document.Object.(type) {
		case *configv1alpha1.IOSXEConfigBundle:
			namespaces = append(namespaces, childOf(object, "").Namespace)
		case *corev1.ConfigMap, *configv1alpha1.IOSXEConfigDefaults, *configv1alpha1.IOSXEDeviceGroupConfig, *configv1alpha1.IOSXEInterfaceGroupConfig, *configv1alpha1.IOSXETemplate:
			namespaces = append(namespaces, object.GetNamespace())
		}
	}
	// Defaults have no namespace, and reach them all.
	if namespaces = slices.Compact(slices.Sorted(slices.Values(namespaces))); slices.Contains(namespaces, "") {
		namespaces = namespaces[:1]
	}
	for _, namespace := range namespaces {
		for _, list := range []client.ObjectList{&configv1alpha1.IOSXEConfigList{}, &configv1alpha1.NXOSConfigList{}} {
			if err := c.List(ctx, list, client.InNamespace(namespace)); err != nil {
				return nil, fmt.Errorf("looking for the configs that the files affect: %w", err)
			}
			_ = meta.EachListItem(list, func(item runtime.Object) error { // It is a list, and nothing here fails.
				configs = append(configs, item.(configv1alpha1.DeviceConfig))
				return nil
			})
		}
	}
	return configs, nil
}

func usesFiles(config configv1alpha1.DeviceConfig, files *manifests.Set) bool {
	iosxe, _ := config.(*configv1alpha1.IOSXEConfig)
	return slices.ContainsFunc(files.Documents, func(document manifests.Document) bool {
		name, namespace := document.Object.GetName(), document.Object.GetNamespace()
		if namespace != "" && namespace != config.GetNamespace() {
			return false
		}
		switch document.Object.(type) {
		case *corev1.ConfigMap:
			ref := config.CommonIntent().Source.ConfigMapRef
			return ref != nil && ref.Name == name
		case *configv1alpha1.IOSXEConfigDefaults:
			return iosxe != nil
		case *configv1alpha1.IOSXEDeviceGroupConfig:
			return iosxe != nil && slices.Contains(iosxe.Spec.DeviceGroups, name)
		case *configv1alpha1.IOSXEInterfaceGroupConfig:
			return iosxe != nil && slices.Contains(iosxe.Spec.InterfaceGroups, name)
		case *configv1alpha1.IOSXETemplate:
			return iosxe != nil && slices.ContainsFunc(iosxe.Spec.TemplateRefs, func(ref configv1alpha1.TemplateRef) bool { return ref.Name == name })
		}
		return false
	})
}

// bundleTargets gives a config for each member, and an empty one for each device that would leave and be pruned.
func bundleTargets(ctx context.Context, planned manifests.Overlay, bundle *configv1alpha1.IOSXEConfigBundle, existing []configv1alpha1.DeviceConfig) (targets []diffTarget, err error) {
	var devices v1alpha1.CiscoDeviceList
	if err := planned.List(ctx, &devices, client.InNamespace(childOf(bundle, "").Namespace)); err != nil {
		return nil, err
	}
	for _, ref := range bundle.Spec.DeviceRefs {
		if !slices.ContainsFunc(devices.Items, func(device v1alpha1.CiscoDevice) bool { return device.Name == ref.Name }) {
			return nil, fmt.Errorf("deviceRefs names %s, and there is no such device", ref.Name)
		}
	}
	title := "IOSXEConfigBundle " + bundle.Name
	for _, device := range devices.Items {
		member, err := bundle.Spec.Contains(&device)
		if err != nil {
			return nil, err
		}
		child := slices.IndexFunc(existing, func(config configv1alpha1.DeviceConfig) bool {
			marks := config.GetAnnotations()
			return config.GetNamespace() == device.Namespace && config.DeviceName() == device.Name &&
				marks[configv1alpha1.AnnotationBundleName] == bundle.Name && marks[configv1alpha1.AnnotationBundleNamespace] == bundle.Namespace
		})
		switch config := childOf(bundle, device.Name); {
		case member && device.Spec.Driver == v1alpha1.DriverXE:
			if child >= 0 {
				config.Name = existing[child].GetName()
			}
			targets = append(targets, diffTarget{DeviceConfig: config, title: title})
		case child >= 0 && !configv1alpha1.LeavesDeviceAlone(existing[child]):
			leaving := existing[child].DeepCopyObject().(configv1alpha1.DeviceConfig)
			leaving.CommonIntent().SecretRefs = nil
			targets = append(targets, diffTarget{leaving, title + ", which it leaves", []intent.Layer{{Text: []byte("{}")}}})
		}
	}
	return targets, nil
}
