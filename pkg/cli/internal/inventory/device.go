package inventory

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/netkubelet/netkubelet/api/v1alpha1"
)

// defaultSecret holds the password of a device that names no other.
const defaultSecret = "device-credentials"

// Device is a row's CiscoDevice.
type Device struct {
	*v1alpha1.CiscoDevice
	// given are the row's cells over the defaults.
	given map[string]string
}

// Password is that of the device's Secret, if one was given.
func (d Device) Password() string { return d.given[Password] }

// Device builds a row's CiscoDevice. What the row lacks comes from defaults, and the labels of both add up.
func (r Row) Device(defaults map[string]string) (Device, error) {
	device := &v1alpha1.CiscoDevice{Spec: spec{Driver: v1alpha1.DriverXE, CredentialSecretRef: &v1alpha1.SecretRef{Name: defaultSecret}}}
	device.Labels = map[string]string{}
	cells := maps.Clone(defaults)
	// A row's choice replaces the flags' also where it is another column.
	for _, rivals := range [][]string{{"app-vlan", "app-port-group"}, {"tls-fingerprint", "ca-secret"}} {
		if r.Cells[rivals[0]] != "" || r.Cells[rivals[1]] != "" {
			maps.DeleteFunc(cells, func(name, _ string) bool { return slices.Contains(rivals, name) })
		}
	}
	maps.Copy(cells, r.Cells)
	cells[Labels] = defaults[Labels] + "," + r.Cells[Labels]
	switch {
	case cells[Name] == "":
		return Device{}, errors.New("it has no name")
	case cells[Address] == "":
		return Device{}, errors.New("it has no address; if it is no device but a total or a remark, remove it or begin it with #")
	case cells["username"] == "":
		return Device{}, errors.New("it has no username; give --username, or a column of that name")
	case cells["app-vlan"] != "" && cells["app-port-group"] != "":
		return Device{}, errors.New("apps take either app-vlan or app-port-group")
	}
	for _, field := range Fields {
		if cell := cells[field.Name]; cell != "" {
			if err := field.set(device, cell); err != nil {
				return Device{}, fmt.Errorf("%s %w", field.Name, err)
			}
		}
	}
	if maps.Copy(device.Labels, r.Labels); len(device.Labels) > 0 {
		device.Spec.Labels = maps.Clone(device.Labels)
	}
	for _, key := range slices.Sorted(maps.Keys(device.Labels)) {
		if value := device.Labels[key]; len(validation.IsValidLabelValue(value)) > 0 {
			return Device{}, fmt.Errorf("label %s cannot be %q: a value holds up to 63 letters, digits, dashes, dots and underscores, and begins and ends with a letter or digit", key, value)
		}
	}
	// Rows that bring their own passwords cannot share the usual Secret.
	if r.Cells[Password] != "" && r.Cells[Secret] == "" {
		device.Spec.CredentialSecretRef.Name = device.Name + "-credentials"
	}
	return Device{device, cells}, nil
}

// displaces holds, for a field, the parts of the spec that cannot stay beside it or that its "no" removes.
var displaces = map[string]string{
	"tls-fingerprint":     "tls.caSecretRef tls.insecureSkipVerify",
	"ca-secret":           "tls.fingerprints tls.insecureSkipVerify",
	"app-vlan":            "xe.networking.interface.virtualPortGroup xe.networking.interface.management",
	"app-port-group":      "xe.networking.interface.appGigabitEthernet xe.networking.interface.management",
	"allow-unsigned-apps": "allowUnsignedApps",
}

// MergePatch sets what was given. It leaves out what is only a default, which would undo an earlier choice.
func (d Device) MergePatch() []byte {
	wanted, _ := runtime.DefaultUnstructuredConverter.ToUnstructured(&d.Spec) // API types always convert.
	if d.given["driver"] == "" {
		delete(wanted, "driver")
	}
	if d.given[Secret] == "" && d.given[Password] == "" {
		delete(wanted, "credentialSecretRef")
	}
	for field, paths := range displaces {
		for path := range strings.FieldsSeq(paths) {
			steps := strings.Split(path, ".")
			if _, set, _ := unstructured.NestedFieldNoCopy(wanted, steps...); !set && d.given[field] != "" {
				_ = unstructured.SetNestedField(wanted, nil, steps...) // The steps lead through maps.
			}
		}
	}
	patch := map[string]any{"spec": wanted}
	if len(d.Labels) > 0 {
		patch["metadata"] = map[string]any{"labels": d.Labels}
	}
	encoded, _ := json.Marshal(patch) // It holds only JSON's types.
	return encoded
}
