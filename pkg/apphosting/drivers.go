package apphosting

import (
	"github.com/netkubelet/netkubelet/api/v1alpha1"
	"github.com/netkubelet/netkubelet/pkg/device"
)

// Driver is a platform's app hosting.
type Driver struct {
	Open device.Opener[device.AppHost]
	// Check says why the platform could not be given an app. It does no I/O.
	Check func(device.AppConfig) error
	// OpenShell is nil for a platform without logs and exec.
	OpenShell device.Opener[device.AppShell]
}

// Drivers holds the app hosting of each operating system.
type Drivers map[v1alpha1.Driver]Driver

func (d Drivers) open(access *device.Access) (device.AppHost, error) {
	return d[access.Spec.Driver].Open(access)
}

func (d Drivers) openShell(access *device.Access) (device.AppShell, error) {
	if open := d[access.Spec.Driver].OpenShell; open != nil {
		return open(access)
	}
	return nil, device.Errorf(device.Unsupported, "the driver %s has no way into an app, so logs and exec are not available", access.Spec.Driver)
}
