package lab

import (
	"context"
	"errors"
	"fmt"
	"net"
	"strconv"
	"strings"
	"sync/atomic"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/netkubelet/netkubelet/api/v1alpha1"
	"github.com/netkubelet/netkubelet/test/lab/internal/process"
	"github.com/netkubelet/netkubelet/test/sim"
	"github.com/netkubelet/netkubelet/test/sim/controllers"
)

// ControllerSecret names the Secret that NetworkController refers to.
const ControllerSecret = "controller-credentials"

// ControllerCredentials is the Secret of the simulated controllers.
func ControllerCredentials(namespace string) *corev1.Secret {
	return secret(namespace, ControllerSecret, map[string]string{"username": sim.DefaultUsername, "password": sim.DefaultPassword})
}

// Controller is what a cluster needs to reach a simulated controller.
type Controller struct {
	CA     *corev1.ConfigMap
	Object *v1alpha1.NetworkController
}

// NetworkController describes a simulated controller, with its certificate as the CA.
func NetworkController(server *controllers.Server, kind, namespace, name string) Controller {
	return Controller{
		CA: &corev1.ConfigMap{
			TypeMeta:   metav1.TypeMeta{APIVersion: "v1", Kind: "ConfigMap"},
			ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name + "-ca"}, Data: map[string]string{"ca.crt": server.CA()},
		},
		Object: &v1alpha1.NetworkController{
			TypeMeta:   metav1.TypeMeta{APIVersion: v1alpha1.GroupVersion.String(), Kind: "NetworkController"},
			ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name},
			Spec: v1alpha1.NetworkControllerSpec{
				Type: kind, Endpoint: server.URL(), CredentialSecretRef: v1alpha1.SecretRef{Name: ControllerSecret},
				TLS: &v1alpha1.ControllerTLS{CAConfigMapRef: &v1alpha1.ConfigMapKeyRef{Name: name + "-ca", Key: "ca.crt"}},
			},
		},
	}
}

var fabricsStarted atomic.Int32

// StartAdoptable starts devices that one block of adoption defaults reaches: they share a port and
// a certificate, and each has a loopback address of its own.
func StartAdoptable(platform sim.Platform, pool string, names ...string) ([]*sim.Device, *v1alpha1.DeviceAdoption, error) {
	certificate, certificateErr := sim.SelfSigned()
	port, portErr := process.FreePort()
	if err := errors.Join(certificateErr, portErr); err != nil {
		return nil, nil, err
	}
	var devices []*sim.Device
	subnet := "127.0." + strconv.Itoa(int(fabricsStarted.Add(1))) + "."
	for i, name := range names {
		device, err := sim.Start(sim.Options{Name: name, Platform: platform, Host: subnet + strconv.Itoa(i+1), Ports: sim.Ports{HTTP: port}, Certificate: certificate})
		if _, unassigned := errors.AsType[*net.OpError](err); unassigned {
			return nil, nil, fmt.Errorf("%w (the controllers' devices need all of 127.0.0.0/8 on loopback, as Linux has it)", err)
		} else if err != nil {
			return nil, nil, err
		}
		devices = append(devices, device)
	}
	return devices, &v1alpha1.DeviceAdoption{Enabled: true, Defaults: &v1alpha1.AdoptedSettings{
		Username: sim.DefaultUsername, CredentialSecretRef: &v1alpha1.SecretRef{Name: CredentialsSecret}, Port: v1alpha1.Port(port),
		TLS: &v1alpha1.DeviceTLS{Fingerprints: []string{devices[0].Fingerprint()}}, Worker: &v1alpha1.WorkerSettings{Pool: pool},
	}}, nil
}

// addControllers starts both controllers and their devices, unless they run already.
func (s *simulators) addControllers(host string) ([]Controller, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.controllerManifests != nil {
		return s.controllerManifests, nil
	}
	nexus, nexusAdoption, nexusErr := StartAdoptable(sim.N9K, "fabric", "leaf1", "leaf2", "spine1")
	routers, routerAdoption, routerErr := StartAdoptable(sim.C8000V, "edges", "edge1", "edge2")
	if err := errors.Join(nexusErr, routerErr); err != nil {
		return nil, err
	}
	switches := []controllers.Switch{
		{Serial: "SIMACI00001", Hostname: "aci1", Address: "127.0.0.1", Fabric: "dc2", ACI: true},
		{Serial: "SIMDOWN0001", Hostname: "leaf9", Address: "127.0.0.1", Fabric: "dc2", Unreachable: true},
	}
	// The devices also go by the names of their CiscoDevices.
	for _, d := range nexus {
		s.devices[d.Name()], s.devices["nd-"+strings.ToLower(d.Serials()[0])] = d, d
		switches = append(switches, controllers.Switch{Serial: d.Serials()[0], Hostname: d.Name(), Address: d.Host(), Fabric: "dc1", Role: d.Name()[:len(d.Name())-1]})
	}
	var edges []controllers.Edge
	for i, d := range routers {
		s.devices[d.Name()], s.devices[fmt.Sprint("sdwan-c8k-edge-", i+1)] = d, d
		edges = append(edges, controllers.Edge{Chassis: fmt.Sprint("C8K-EDGE-", i+1), Hostname: d.Name(), SystemIP: d.Host(), Site: strconv.Itoa(101 + i)})
	}
	dashboard, dashboardErr := controllers.StartDashboard(controllers.DashboardOptions{Host: host}, switches...)
	manager, managerErr := controllers.StartSDWAN(controllers.SDWANOptions{Host: host}, edges...)
	if err := errors.Join(dashboardErr, managerErr); err != nil {
		return nil, err
	}
	nd, sdwan := NetworkController(dashboard.Server, "nexus-dashboard", Namespace, "nd"), NetworkController(manager.Server, "sdwan", Namespace, "sdwan")
	nd.Object.Spec.DeviceAdoption, sdwan.Object.Spec.DeviceAdoption = nexusAdoption, routerAdoption
	s.controllers, s.controllerManifests = map[string]*controllers.Server{"nd": dashboard.Server, "sdwan": manager.Server}, []Controller{nd, sdwan}
	return s.controllerManifests, nil
}

func (s *simulators) findController(name string) (*controllers.Server, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if server := s.controllers[name]; server != nil {
		return server, nil
	}
	return nil, fmt.Errorf("no simulated controller is named %q; \"up --controllers\" starts nd and sdwan", name)
}

// addControllers returns the objects that connect a cluster to both simulated controllers.
func (d Dir) addControllers(ctx context.Context, host string) ([]client.Object, error) {
	added, err := control[[]Controller](ctx, d, "/add-controllers", host)
	objects := []client.Object{ControllerCredentials(Namespace)}
	for _, controller := range added {
		objects = append(objects, controller.CA, controller.Object)
	}
	return objects, err
}
