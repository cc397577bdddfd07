package restconf

import (
	"net/http"
	"net/http/httptest"
	"net/netip"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/netkubelet/netkubelet/api/v1alpha1"
	"github.com/netkubelet/netkubelet/pkg/device"
	"github.com/netkubelet/netkubelet/pkg/driver/internal/canned"
	"github.com/netkubelet/netkubelet/pkg/driver/internal/transport"
)

func serve(t *testing.T, handler http.HandlerFunc) (*Client, *httptest.Server) {
	t.Helper()
	server := httptest.NewTLSServer(handler)
	t.Cleanup(server.Close)
	address := netip.MustParseAddrPort(server.Listener.Addr().String())
	client, err := New(&device.Access{
		Spec: &v1alpha1.CiscoDeviceSpec{
			Address: address.Addr().String(), Port: v1alpha1.Port(address.Port()), Username: "admin",
			TLS: &v1alpha1.DeviceTLS{Fingerprints: []string{device.Fingerprint(server.Certificate())}},
		},
		Login: device.Credentials{Username: "admin", Password: "secret"},
	})
	if err != nil {
		t.Fatal(err)
	}
	return client, server
}

func refusal(tag, message string) string {
	return `{"ietf-restconf:errors":{"error":[{"error-tag":"` + tag + `","error-message":"` + message + `"}]}}`
}

func TestFailuresAreClassifiedAndWritesAreNotRepeated(t *testing.T) {
	for name, c := range map[string]struct {
		handler     http.HandlerFunc
		read, write device.Class
		says        string
	}{
		"absent":     {canned.Reply(404, refusal("invalid-value", "uri keypath not found")), device.NotFound, device.NotFound, "keypath"},
		"login":      {canned.Reply(401, ""), device.Unauthorized, device.Unauthorized, "login of admin"},
		"cut login":  {canned.BrokenOff(401, "{"), device.Unauthorized, device.Unauthorized, "login of admin"},
		"cut 403":    {canned.BrokenOff(403, "{"), device.Unreachable, device.OutcomeUnknown, "answer"},
		"bare root":  {canned.Reply(400, `{"errors":{"error":[{"error-message":"bad\nleaf"}]}}`), device.Rejected, device.Rejected, "bad leaf"},
		"patch edit": {canned.Reply(400, `{"ietf-yang-patch:yang-patch-status":{"edit-status":{"edit":[{"errors":{"error":[{"error-message":"edit 2"}]}}]}}}`), device.Rejected, device.Rejected, "edit 2"},
		"gateway":    {canned.Reply(502, "<html>"), device.Unreachable, device.OutcomeUnknown, "502"},
		"long RPC":   {canned.Reply(400, refusal("operation-failed", "application timeout")), device.Unreachable, device.OutcomeUnknown, "timeout"},
		"redirect":   {canned.Reply(307, ""), device.Misconfigured, device.Misconfigured, "redirect"},
		"not JSON":   {canned.Reply(200, "<html>"), device.BadReply, device.OutcomeUnknown, "cannot be read"},
		"oversized":  {canned.Reply(200, strings.Repeat(" ", transport.MaxReplyBytes+1)), device.BadReply, device.OutcomeUnknown, "16 MiB"},
		"lost reply": {func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }, device.Unreachable, device.OutcomeUnknown, "answer"},
	} {
		t.Run(name, func(t *testing.T) {
			var writes atomic.Int32
			client, _ := serve(t, func(w http.ResponseWriter, r *http.Request) {
				if r.Method == http.MethodPost {
					writes.Add(1)
				}
				c.handler(w, r)
			})
			readErr := client.Get(t.Context(), "m:x", &struct{}{})
			_, writeErr := client.RPC(t.Context(), "m:go", struct{}{}, 0)
			if device.ClassOf(readErr) != c.read || !strings.Contains(readErr.Error(), c.says) {
				t.Errorf("read: class %d, %v", device.ClassOf(readErr), readErr)
			}
			if device.ClassOf(writeErr) != c.write || writes.Load() != 1 {
				t.Errorf("write: class %d after %d requests, %v", device.ClassOf(writeErr), writes.Load(), writeErr)
			}
		})
	}
}

func TestAWriteThatNeverLeftIsNotUnknown(t *testing.T) {
	client, server := serve(t, canned.Reply(204, ""))
	server.Close()
	if err := client.Post(t.Context(), "m:x", 1); device.ClassOf(err) != device.Unreachable {
		t.Errorf("class %d: %v", device.ClassOf(err), err)
	}
}

func TestAWriteWaitsForTheDatastore(t *testing.T) {
	for tag, message := range map[string]string{
		"lock-denied": "locked by session 18", "in-use": "sync in progress",
		"resource-denied": "Sync is in progress", "invalid-value": "Failed to acquire datastore lock",
	} {
		var requests atomic.Int32
		client, _ := serve(t, func(w http.ResponseWriter, r *http.Request) {
			if requests.Add(1) == 1 {
				canned.Reply(409, refusal(tag, message))(w, r)
			}
		})
		if err := client.Patch(t.Context(), "m:x", 1); err != nil || requests.Load() != 2 {
			t.Errorf("%s: %v after %d requests", tag, err, requests.Load())
		}
	}
}

func TestKeysAreEncoded(t *testing.T) {
	if got := Key("1/0/1", "flash:", "a b,c+"); got != "1%2F0%2F1,flash%3A,a%20b%2Cc%2B" {
		t.Error(got)
	}
}
