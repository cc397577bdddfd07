package lab

import (
	"context"
	"errors"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/netkubelet/netkubelet/api/v1alpha1"
	"github.com/netkubelet/netkubelet/test/sim"
)

// Fleet describes the devices sw1 to swN.
type Fleet struct {
	Devices int
	// Platforms are given to the devices in turn.
	Platforms []string
	// PoolSize is the number of devices that share a worker; 0 and 1 mean that none do.
	PoolSize int
	// Template holds what all the devices have in common.
	Template NewDevice
	// Controllers adds a Nexus Dashboard and an SD-WAN Manager, with devices of their own.
	Controllers bool
}

// Validate says what is wrong with the fleet, before anything is started.
func (f Fleet) Validate() error {
	if f.Devices < 0 || f.PoolSize < 0 {
		return errors.New("--devices and --pool-size cannot be negative")
	}
	if f.PoolSize > v1alpha1.MaxPoolSize {
		return fmt.Errorf("--pool-size can be at most %d", v1alpha1.MaxPoolSize)
	}
	if port := f.Template.FirstPort; port < 0 || port != 0 && port+portsPerDevice*f.Devices > 65536 {
		return fmt.Errorf("--port %d leaves no room for %d ports for each device", port, portsPerDevice)
	}
	for _, platform := range f.Platforms {
		if !slices.Contains(sim.Platforms(), sim.Platform(platform)) {
			return fmt.Errorf("unknown platform %q: choose one of %v", platform, sim.Platforms())
		}
	}
	return nil
}

const portsPerDevice = 4

// AddFleet starts the fleet's devices, and returns their Secret and CiscoDevices.
func (d Dir) AddFleet(ctx context.Context, fleet Fleet) ([]client.Object, error) {
	objects := []client.Object{
		&corev1.Namespace{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Namespace"}, ObjectMeta: metav1.ObjectMeta{Name: Namespace}},
		Credentials(Namespace),
	}
	for i := range fleet.Devices {
		request := fleet.Template
		request.Name = fmt.Sprint("sw", i+1)
		if len(fleet.Platforms) > 0 {
			request.Platform = sim.Platform(fleet.Platforms[i%len(fleet.Platforms)])
		}
		if request.FirstPort != 0 {
			request.FirstPort += i * portsPerDevice
		}
		device, err := d.AddDevice(ctx, request)
		if err != nil {
			return nil, err
		}
		if fleet.PoolSize > 1 {
			device.Spec.Worker = &v1alpha1.WorkerSettings{Pool: fmt.Sprint("pool-", i/fleet.PoolSize+1)}
		}
		if device.Spec.Driver == v1alpha1.DriverNXOS {
			device.Spec.NXOS = &v1alpha1.NXOSSettings{}
		}
		objects = append(objects, device)
	}
	if !fleet.Controllers {
		return objects, nil
	}
	controllers, err := d.addControllers(ctx, fleet.Template.Address)
	return append(objects, controllers...), err
}
