package podspec

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/netkubelet/netkubelet/pkg/device"
)

// The kinds of object that a Pod's environment can name.
const (
	KindSecret    = "Secret"
	KindConfigMap = "ConfigMap"
	// KindConfigMapFiles is a ConfigMap with its binaryData too.
	KindConfigMapFiles = "ConfigMap volume"
)

// ErrNoInput is what Inputs returns for an object that does not exist.
var ErrNoInput = errors.New("not found")

// allowance is how many more bytes a container's variables, or its command, may come to.
// References can double a value at each step, so a small Pod could otherwise fill the worker's memory.
type allowance int

const maxExpanded allowance = 1 << 20

var errExpandsTooFar = errors.New("the environment, or the command and args, come to more than 1 MiB; pass large values in a volume")

func (a *allowance) take(text string) bool {
	*a -= allowance(len(text))
	return *a >= 0
}

// Inputs returns the keys of a Secret or ConfigMap in the Pod's namespace.
type Inputs func(kind, name string) (map[string]string, error)

var (
	reference = regexp.MustCompile(`\$\$|\$\([^)]*\)`)
	subscript = regexp.MustCompile(`^metadata\.(labels|annotations)\['(.+)'\]$`)
)

// environment resolves a container's variables as a kubelet does: envFrom, then env, the later one winning.
func (t Translator) environment(pod *corev1.Pod, container *corev1.Container, inputs Inputs) ([]device.EnvVar, error) {
	var order []string
	values, left := map[string]string{}, maxExpanded
	set := func(name, value string) {
		if _, known := values[name]; !known {
			order = append(order, name)
		}
		values[name] = value
	}
	for _, source := range container.EnvFrom {
		var data map[string]string
		var err error
		if ref := source.SecretRef; ref != nil {
			data, err = read(inputs, KindSecret, ref.Name, ref.Optional)
		} else if ref := source.ConfigMapRef; ref != nil {
			data, err = read(inputs, KindConfigMap, ref.Name, ref.Optional)
		}
		if err != nil {
			return nil, err
		}
		for _, key := range slices.Sorted(maps.Keys(data)) {
			if !left.take(source.Prefix+key) || !left.take(data[key]) {
				return nil, errExpandsTooFar
			}
			set(source.Prefix+key, data[key])
		}
	}
	for _, variable := range container.Env {
		if variable.ValueFrom == nil {
			if set(variable.Name, expand(variable.Value, values, &left)); left < 0 {
				return nil, errExpandsTooFar
			}
			continue
		}
		value, found, err := t.valueFrom(pod, container, variable.ValueFrom, inputs)
		if err != nil {
			return nil, fmt.Errorf("environment variable %s: %w", variable.Name, err)
		}
		if found {
			set(variable.Name, value)
		}
	}
	variables := make([]device.EnvVar, len(order))
	for i, name := range order {
		variables[i] = device.EnvVar{Name: name, Value: values[name]}
	}
	return variables, nil
}

// expand stops substituting once the allowance is overdrawn, which the caller must check.
func expand(text string, values map[string]string, left *allowance) string {
	return reference.ReplaceAllStringFunc(text, func(match string) string {
		if match == "$$" {
			return "$"
		}
		if value, known := values[strings.TrimSuffix(match[2:], ")")]; known && left.take(value) {
			return value
		}
		return match
	})
}

func expandAll(texts []string, variables []device.EnvVar, left *allowance) (expanded []string) {
	values := map[string]string{}
	for _, variable := range variables {
		values[variable.Name] = variable.Value
	}
	for _, text := range texts {
		expanded = append(expanded, expand(text, values, left))
	}
	return expanded
}

// resourceField gives the request, or else what the device reserves, rounded up as a kubelet does.
func (t Translator) resourceField(pod *corev1.Pod, container *corev1.Container, ref *corev1.ResourceFieldSelector) (string, error) {
	for _, other := range Containers(pod) {
		if other.Name == ref.ContainerName {
			container = &other
		}
	}
	kind, name, _ := strings.Cut(ref.Resource, ".")
	amount, known := Quantities(Resources(container, t.Device.ResourceLimits))[corev1.ResourceName(name)]
	if !known {
		return "", fmt.Errorf("the device has no resource %s", name)
	}
	if given, set := map[string]corev1.ResourceList{"requests": container.Resources.Requests, "limits": container.Resources.Limits}[kind][corev1.ResourceName(name)]; set {
		amount = given
	}
	divisor := cmp.Or(units(&ref.Divisor), 1000)
	return strconv.FormatInt((units(&amount)+divisor-1)/divisor, 10), nil
}

func (t Translator) valueFrom(pod *corev1.Pod, container *corev1.Container, source *corev1.EnvVarSource, inputs Inputs) (value string, found bool, err error) {
	switch {
	case source.SecretKeyRef != nil:
		return readKey(inputs, KindSecret, source.SecretKeyRef.Name, source.SecretKeyRef.Key, source.SecretKeyRef.Optional)
	case source.ConfigMapKeyRef != nil:
		return readKey(inputs, KindConfigMap, source.ConfigMapKeyRef.Name, source.ConfigMapKeyRef.Key, source.ConfigMapKeyRef.Optional)
	case source.FieldRef != nil:
		value, err = t.field(pod, source.FieldRef.FieldPath)
		return value, true, err
	case source.ResourceFieldRef != nil:
		value, err = t.resourceField(pod, container, source.ResourceFieldRef)
		return value, true, err
	}
	return "", false, errors.New("only value, secretKeyRef, configMapKeyRef, fieldRef and resourceFieldRef are supported")
}

func read(inputs Inputs, kind, name string, optional *bool) (map[string]string, error) {
	data, err := inputs(kind, name)
	if errors.Is(err, ErrNoInput) {
		if optional != nil && *optional {
			return nil, nil
		}
		return nil, fmt.Errorf("%s %q not found", kind, name)
	}
	return data, err
}

func readKey(inputs Inputs, kind, name, key string, optional *bool) (string, bool, error) {
	data, err := read(inputs, kind, name, optional)
	value, found := data[key]
	if err == nil && !found && (optional == nil || !*optional) {
		err = fmt.Errorf("%s %q has no key %q", kind, name, key)
	}
	return value, found, err
}

func listed(entries map[string]string) string {
	var lines []string
	for _, key := range slices.Sorted(maps.Keys(entries)) {
		lines = append(lines, fmt.Sprintf("%s=%q", key, entries[key]))
	}
	return strings.Join(lines, "\n")
}

func (t Translator) field(pod *corev1.Pod, path string) (string, error) {
	if address := pod.Annotations[AnnotationAddress]; address != "" && strings.HasPrefix(path, "status.podIP") {
		return strings.TrimSpace(address), nil
	}
	if match := subscript.FindStringSubmatch(path); match != nil {
		if match[1] == "labels" {
			return pod.Labels[match[2]], nil
		}
		return pod.Annotations[match[2]], nil
	}
	// These two can be large, so they are made only when asked for.
	switch path {
	case "metadata.labels":
		return listed(pod.Labels), nil
	case "metadata.annotations":
		return listed(pod.Annotations), nil
	}
	value, known := map[string]string{
		"metadata.name":           pod.Name,
		"metadata.namespace":      pod.Namespace,
		"metadata.uid":            string(pod.UID),
		"status.hostIP":           t.Device.Address,
		"status.hostIPs":          t.Device.Address,
		"spec.nodeName":           pod.Spec.NodeName,
		"spec.serviceAccountName": pod.Spec.ServiceAccountName,
	}[path]
	if !known {
		return "", fmt.Errorf("%s is not known when the app is configured; fix the address with the annotation %s", path, AnnotationAddress)
	}
	return value, nil
}
