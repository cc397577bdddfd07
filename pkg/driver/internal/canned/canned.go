// Package canned is for the drivers' tests: a device on loopback that answers as it is told.
package canned

import (
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"

	"github.com/netkubelet/netkubelet/api/v1alpha1"
	"github.com/netkubelet/netkubelet/pkg/device"
)

// Device speaks plain HTTP.
type Device struct {
	Access *device.Access
	answer atomic.Pointer[http.HandlerFunc]
}

// Start serves until the test ends.
func Start(t testing.TB) *Device {
	d := &Device{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { (*d.answer.Load())(w, r) }))
	t.Cleanup(server.Close)
	address := server.Listener.Addr().(*net.TCPAddr)
	port := v1alpha1.Port(address.Port)
	d.Access = &device.Access{Login: device.Credentials{}, Spec: &v1alpha1.CiscoDeviceSpec{
		Address: address.IP.String(), Port: port, TLS: &v1alpha1.DeviceTLS{Enabled: new(false)},
		SSH: &v1alpha1.DeviceSSH{Port: port}, NETCONF: &v1alpha1.ProtocolPort{Port: port}, GNMI: &v1alpha1.ProtocolPort{Port: port}, GNOI: &v1alpha1.DeviceGNOI{Port: port},
	}}
	return d
}

// Answer sets how all requests are answered from now on.
func (d *Device) Answer(answer http.HandlerFunc) { d.answer.Store(&answer) }

// Reply answers every request alike.
func Reply(status int, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}
}

// BrokenOff is a Reply whose body ends before the length that it announced.
func BrokenOff(status int, beginning string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Length", "1000")
		Reply(status, beginning)(w, r)
	}
}

// Check fails the test on an error without a class, which would leave its caller guessing. It reports whether there was no error.
func Check(t testing.TB, what string, err error) bool {
	t.Helper()
	if err != nil && device.ClassOf(err) == device.Unclassified {
		t.Errorf("%s gave an error without a class: %v", what, err)
	}
	return err == nil
}

// CheckInventory fails the test on an app without a state, and on a negative amount, which the API server would refuse in a Node's status.
func CheckInventory(t testing.TB, inventory device.AppInventory) {
	t.Helper()
	least := func(r device.AppResources) int64 { return min(r.CPUUnits, r.MemoryMB, r.DiskMB) }
	if least(inventory.Quota) < 0 {
		t.Errorf("the quota is %+v", inventory.Quota)
	}
	for id, app := range inventory.Apps {
		if app.State == "" || min(least(app.Reserved), app.Usage.CPUUnits, app.Usage.MemoryBytes) < 0 {
			t.Errorf("the app %q is %+v", id, app)
		}
	}
}
