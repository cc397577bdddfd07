// Package podspec translates a Pod into the apps that run it. It does no I/O.
package podspec

import (
	"cmp"
	"errors"
	"fmt"
	"net/netip"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/netkubelet/netkubelet/api/v1alpha1"
	"github.com/netkubelet/netkubelet/pkg/apphosting/internal/appid"
	"github.com/netkubelet/netkubelet/pkg/device"
)

// The labels that an app carries on the device.
const (
	LabelPodName      = "io.kubernetes.pod.name"
	LabelPodNamespace = "io.kubernetes.pod.namespace"
	LabelPodUID       = "io.kubernetes.pod.uid"
	LabelContainer    = "io.kubernetes.container.name"
	// LabelDownload is the file that was fetched for the app, so that it can be removed without the Pod.
	LabelDownload = "cisco.vk/download"
	// LabelImage stands for a registry image's reference, and LabelDigest is what that resolved to.
	LabelImage  = "cisco.vk/image"
	LabelDigest = "cisco.vk/digest"
	// LabelData is the Pod's directory in the device's shared storage.
	LabelData = "cisco.vk/data"
)

// The reasons for which a container waits. Those that a kubelet has are spelt as it does.
const (
	ReasonUnsupported  = "UnsupportedPod"
	ReasonInvalidImage = "InvalidImageName"
	ReasonConfig       = "CreateContainerConfigError"
)

// A longer name would not fit a run option. The app's id still leads to the Pod.
const maxLabelledName = 200

// Problem is why a Pod cannot be given to the device.
type Problem struct {
	Reason, Message string
}

// App is one container, ready to be configured but for its address.
type App struct {
	Config device.AppConfig
	Image  Image
	// Build and PullSecrets are for a registry image.
	Build       Build
	PullSecrets []map[string]string
}

// Translator holds what is the same for all the Pods of a device.
type Translator struct {
	Owner  appid.Owner
	Device *v1alpha1.CiscoDeviceSpec
	Traits device.AppTraits
	// Check is the driver's verdict on an app.
	Check func(device.AppConfig) error
}

// Containers lists a Pod's containers in the order of their indexes in app ids, which has the init containers last.
func Containers(pod *corev1.Pod) []corev1.Container {
	return slices.Concat(pod.Spec.Containers, pod.Spec.InitContainers)
}

// Apps returns an app for each of Containers, or the first problem: a Pod runs whole or not at all.
func (t Translator) Apps(pod *corev1.Pod, inputs Inputs) ([]App, *Problem) {
	if found := unsupported(pod); len(found) > 0 {
		return nil, &Problem{ReasonUnsupported, "a Cisco device cannot run this Pod: it uses " + strings.Join(found, ", ") + "; " + remedy(pod)}
	}
	network, err := podNetwork(t.Device, pod)
	if err != nil {
		return nil, &Problem{ReasonConfig, err.Error()}
	}
	var apps []App
	for index, container := range Containers(pod) {
		app := App{Config: device.AppConfig{ID: t.Owner.ID(pod.UID, index, container.Image), Hostname: hostname(pod), Network: network, DNS: dns(pod)}}
		if reason, err := t.complete(&app, pod, &container, inputs); err != nil {
			return nil, &Problem{reason, fmt.Sprintf("container %s: %v", container.Name, err)}
		}
		apps = append(apps, app)
	}
	// Any of the apps may be the last to go, which removes the data.
	if slices.ContainsFunc(apps, func(app App) bool { return len(app.Config.Mounts) > 0 }) {
		for _, app := range apps {
			app.Config.Labels[LabelData] = t.Owner.DataDirectory(pod.UID)
		}
	}
	return apps, nil
}

func (t Translator) complete(app *App, pod *corev1.Pod, container *corev1.Container, inputs Inputs) (reason string, err error) {
	config := &app.Config
	if app.Image, err = ParseImage(pod, container.Image, config.ID); err != nil {
		return ReasonInvalidImage, err
	}
	config.Labels, config.Resources = labels(pod, container, app.Image), Resources(container, t.Device.ResourceLimits)
	if err := checkCeilings(config.Resources, t.Device.ResourceLimits); err != nil {
		return ReasonUnsupported, err
	}
	readsSecret := false
	config.Env, err = t.environment(pod, container, func(kind, name string) (map[string]string, error) {
		readsSecret = readsSecret || kind == KindSecret
		return inputs(kind, name)
	})
	if err != nil {
		return ReasonConfig, err
	}
	left := maxExpanded
	app.Build = Build{Command: expandAll(container.Command, config.Env, &left), Args: expandAll(container.Args, config.Env, &left), WorkingDir: container.WorkingDir}
	if left < 0 {
		return ReasonConfig, errExpandsTooFar
	}
	capture := pod.Annotations[AnnotationCaptureOutput]
	if app.Build.KeepOutput = capture == "false"; !slices.Contains([]string{"", "true", "false"}, capture) {
		return ReasonConfig, errors.New("annotation " + AnnotationCaptureOutput + ` must be "true" or "false"`)
	}
	app.Build.Private = readsSecret && (!slices.Equal(app.Build.Command, container.Command) || !slices.Equal(app.Build.Args, container.Args))
	if err := t.mountVolumes(pod, container, inputs, app); err != nil {
		return ReasonConfig, err
	}
	if app.Image.Reference == "" && !app.Build.IsZero() {
		return ReasonUnsupported, errors.New("command, args, workingDir and most volumes are built into the package, and a file or URL is installed as it is; use a registry image")
	}
	for _, secret := range pod.Spec.ImagePullSecrets {
		if app.Image.Reference != "" {
			// As with a kubelet, one that does not exist is passed over.
			keys, err := read(inputs, KindSecret, secret.Name, new(true))
			if err != nil {
				return ReasonConfig, err
			}
			app.PullSecrets = append(app.PullSecrets, keys)
		}
	}
	return ReasonUnsupported, t.Check(*config)
}

func dns(pod *corev1.Pod) (settings device.AppDNS) {
	if config := pod.Spec.DNSConfig; config != nil {
		settings.Nameserver, _ = netip.ParseAddr(cmp.Or(config.Nameservers...))
		settings.Searches = config.Searches
		for _, option := range config.Options {
			settings.Options = append(settings.Options, strings.TrimSuffix(option.Name+":"+*cmp.Or(option.Value, new("")), ":"))
		}
	}
	for _, alias := range pod.Spec.HostAliases {
		for _, name := range alias.Hostnames {
			settings.Hosts = append(settings.Hosts, name+":"+alias.IP)
		}
	}
	return settings
}

func hostname(pod *corev1.Pod) string {
	name := cmp.Or(pod.Spec.Hostname, pod.Name)
	return strings.TrimRight(name[:min(len(name), 63)], "-.")
}

func labels(pod *corev1.Pod, container *corev1.Container, image Image) map[string]string {
	found := map[string]string{LabelPodNamespace: pod.Namespace, LabelPodUID: string(pod.UID), LabelContainer: container.Name}
	if len(pod.Name) <= maxLabelledName {
		found[LabelPodName] = pod.Name
	}
	if image.URL != "" {
		found[LabelDownload] = image.Path
	}
	if image.Reference != "" {
		found[LabelImage] = appid.ImageKey(image.Reference)
	}
	return found
}
