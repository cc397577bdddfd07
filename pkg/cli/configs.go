package cli

import (
	"cmp"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	configv1alpha1 "github.com/netkubelet/netkubelet/api/config/v1alpha1"
	"github.com/netkubelet/netkubelet/api/v1alpha1"
	"github.com/netkubelet/netkubelet/pkg/internal/intent"
)

// newConfig is an empty config of the kind that a device takes.
func newConfig(device *v1alpha1.CiscoDevice) (config configv1alpha1.DeviceConfig) {
	ref := v1alpha1.DeviceRef{Name: device.Name}
	config = &configv1alpha1.IOSXEConfig{Spec: configv1alpha1.IOSXEConfigSpec{DeviceRef: ref}}
	if device.Spec.Driver == v1alpha1.DriverNXOS {
		config = &configv1alpha1.NXOSConfig{Spec: configv1alpha1.NXOSConfigSpec{DeviceRef: ref}}
	}
	config.SetNamespace(device.Namespace)
	return config
}

// childOf is the config that a bundle keeps on a device, less its name.
func childOf(bundle *configv1alpha1.IOSXEConfigBundle, device string) *configv1alpha1.IOSXEConfig {
	return &configv1alpha1.IOSXEConfig{
		ObjectMeta: metav1.ObjectMeta{Namespace: cmp.Or(bundle.Spec.DeviceNamespace, bundle.Namespace)},
		Spec:       configv1alpha1.IOSXEConfigSpec{DeviceRef: v1alpha1.DeviceRef{Name: device}, IOSXEIntent: *bundle.Spec.Template.DeepCopy()},
	}
}

func platformFor(config configv1alpha1.DeviceConfig) intent.Platform {
	if _, nexus := config.(*configv1alpha1.NXOSConfig); nexus {
		return intent.NXOS
	}
	return intent.IOSXE
}
