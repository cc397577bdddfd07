package main

import (
	"io"

	"github.com/netkubelet/netkubelet/api/v1alpha1"
	"github.com/netkubelet/netkubelet/pkg/apphosting"
	"github.com/netkubelet/netkubelet/pkg/device"
	"github.com/netkubelet/netkubelet/pkg/driver/iosxe"
	"github.com/netkubelet/netkubelet/pkg/driver/nxos"
	"github.com/netkubelet/netkubelet/pkg/operations"
)

var (
	openFacts        = byDriver(iosxe.OpenFacts, nxos.OpenFacts)
	openConfigurator = byDriver(iosxe.OpenConfigurator, nxos.OpenConfigurator)

	appDrivers = apphosting.Drivers{
		v1alpha1.DriverXE:   {Open: iosxe.OpenAppHost, Check: iosxe.CheckApp, OpenShell: iosxe.OpenAppShell},
		v1alpha1.DriverNXOS: {Open: nxos.OpenAppHost, Check: nxos.CheckApp},
	}

	operationsDriver = operations.Driver{
		OpenReporter:        byDriver(func(access *device.Access) (device.Reporter, error) { return iosxe.OpenInspector(access) }, nxos.OpenReporter),
		OpenOperator:        iosxe.OpenOperator,
		OpenExaminer:        byDriver(iosxe.OpenExaminer, nxos.OpenExaminer),
		OpenConfigInspector: func(access *device.Access) (device.ConfigInspector, error) { return openConfigurator(access) },
	}
)

func byDriver[Session io.Closer](xe, nx device.Opener[Session]) device.Opener[Session] {
	return func(access *device.Access) (none Session, _ error) {
		switch access.Spec.Driver {
		case v1alpha1.DriverXE:
			return xe(access)
		case v1alpha1.DriverNXOS:
			return nx(access)
		}
		return none, device.Errorf(device.Unsupported, "this release has no driver %s", access.Spec.Driver)
	}
}
