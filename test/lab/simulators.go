package lab

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/subtle"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net"
	"net/http"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/netkubelet/netkubelet/api/v1alpha1"
	"github.com/netkubelet/netkubelet/test/lab/internal/process"
	"github.com/netkubelet/netkubelet/test/sim"
	"github.com/netkubelet/netkubelet/test/sim/controllers"
)

const simulatorName = "simulator"

// NewDevice asks for a simulated device.
type NewDevice struct {
	Name     string
	Platform sim.Platform
	// FirstPort is that of HTTP; SSH, NETCONF and gRPC follow it. Zero means any free ports.
	FirstPort        int
	Address          string
	Realistic        bool
	PlainHTTP        bool
	VerifySignatures bool
	DownloadAnywhere bool
}

// simulators hosts devices, and lets the lab's commands reach them.
type simulators struct {
	mu      sync.Mutex
	devices map[string]*sim.Device

	controllers         map[string]*controllers.Server
	controllerManifests []Controller
}

// controlEndpoint is how commands reach the simulators. Only the lab's owner can read it.
type controlEndpoint struct{ Address, Token string }

func (d Dir) controlFile() string { return d.path("state", "simulator.json") }

// RunSimulators serves the devices that AddDevice asks for, until ctx ends.
func (d Dir) RunSimulators(ctx context.Context) error {
	s := &simulators{devices: map[string]*sim.Device{}}
	listener, err := net.Listen("tcp", process.Loopback(0))
	if err != nil {
		return err
	}
	defer listener.Close()
	endpoint := controlEndpoint{listener.Addr().String(), rand.Text()}
	routes := s.routes()
	stopExamples, err := d.serveExamples()
	defer stopExamples()
	if err != nil {
		return err
	}
	server := &http.Server{ReadHeaderTimeout: time.Minute, Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if subtle.ConstantTimeCompare([]byte(r.Header.Get("Authorization")), []byte(endpoint.Token)) != 1 {
			http.Error(w, "this port belongs to another lab", http.StatusUnauthorized)
			return
		}
		routes.ServeHTTP(w, r)
	})}
	text, _ := json.Marshal(endpoint)
	if err := errors.Join(os.WriteFile(d.controlFile()+".new", text, 0o600), os.Rename(d.controlFile()+".new", d.controlFile())); err != nil {
		return err
	}
	context.AfterFunc(ctx, func() { _ = server.Close() })
	if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

func (s *simulators) routes() *http.ServeMux {
	routes := http.NewServeMux()
	routes.HandleFunc("POST /add", handle(func(_ *http.Request, request NewDevice) (*v1alpha1.CiscoDevice, error) { return s.add(request) }))
	routes.HandleFunc("POST /devices/{name}/cli", onNamed(s.find, func(d *sim.Device, lines []string) (string, error) { return d.CLI(lines...), nil }))
	routes.HandleFunc("POST /devices/{name}/journal", onNamed(s.find, func(d *sim.Device, _ struct{}) ([]sim.Entry, error) { return d.Journal(), nil }))
	routes.HandleFunc("POST /devices/{name}/fault", onNamed(s.find, func(d *sim.Device, fault sim.Fault) (struct{}, error) {
		err := fault.Validate()
		if err == nil {
			d.Inject(fault)
		}
		return struct{}{}, err
	}))
	routes.HandleFunc("POST /add-controllers", handle(func(_ *http.Request, host string) ([]Controller, error) { return s.addControllers(host) }))
	routes.HandleFunc("POST /controllers/{name}/journal", onNamed(s.findController, func(c *controllers.Server, _ struct{}) ([]sim.Entry, error) {
		return c.Requests(""), nil
	}))
	routes.HandleFunc("POST /controllers/{name}/fault", onNamed(s.findController, func(c *controllers.Server, fault sim.Fault) (struct{}, error) {
		return struct{}{}, c.Inject(fault)
	}))
	return routes
}

func handle[In, Out any](serve func(*http.Request, In) (Out, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var in In
		var out Out
		err := json.NewDecoder(r.Body).Decode(&in)
		if err == nil {
			out, err = serve(r, in)
		}
		if err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		_ = json.NewEncoder(w).Encode(out)
	}
}

func onNamed[T, In, Out any](find func(string) (T, error), serve func(T, In) (Out, error)) http.HandlerFunc {
	return handle(func(r *http.Request, in In) (out Out, err error) {
		found, err := find(r.PathValue("name"))
		if err != nil {
			return out, err
		}
		return serve(found, in)
	})
}

func (s *simulators) find(name string) (*sim.Device, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if device := s.devices[name]; device != nil {
		return device, nil
	}
	names := slices.Sorted(maps.Keys(s.devices))
	if len(names) > 10 {
		names = append(names[:10], "…")
	}
	return nil, fmt.Errorf("no simulated device is named %q; the lab has: %s", name, cmp.Or(strings.Join(names, ", "), "none"))
}

// add returns the device's manifest, and starts the device unless it runs already.
func (s *simulators) add(request NewDevice) (*v1alpha1.CiscoDevice, error) {
	if problems := validation.IsDNS1123Label(request.Name); len(problems) > 0 {
		return nil, fmt.Errorf("%q cannot name a device: %s", request.Name, problems[0])
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	device := s.devices[request.Name]
	if device == nil {
		options := sim.Options{
			Name: request.Name, Platform: request.Platform, Host: request.Address, Realistic: request.Realistic,
			PlainHTTP: request.PlainHTTP, VerifySignatures: request.VerifySignatures, DownloadAnywhere: request.DownloadAnywhere,
		}
		if port := request.FirstPort; port != 0 {
			options.Ports = sim.Ports{HTTP: port, SSH: port + 1, NETCONF: port + 2, GRPC: port + 3}
		}
		var err error
		if device, err = sim.Start(options); err != nil {
			return nil, err
		}
		s.devices[request.Name] = device
	}
	if platform := device.Options().Platform; request.Platform != "" && request.Platform != platform {
		return nil, fmt.Errorf("%s is already a %s: choose another name, or begin again with \"netkubelet-lab down\"", request.Name, platform)
	}
	return CiscoDevice(device, Namespace), nil
}
