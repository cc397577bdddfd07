package nxapi

import (
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/netkubelet/netkubelet/pkg/device"
	"github.com/netkubelet/netkubelet/pkg/driver/internal/canned"
	"github.com/netkubelet/netkubelet/pkg/driver/internal/transport"
)

func TestFailuresAreClassifiedAndWritesAreNotRepeated(t *testing.T) {
	const done = `{"ins_api": {"outputs": {"output": {"code": "200", "body": ""}}}}`
	for name, c := range map[string]struct {
		handler     http.HandlerFunc
		read, write device.Class
	}{
		"login":      {canned.Reply(401, ""), device.Unauthorized, device.Unauthorized},
		"gateway":    {canned.Reply(502, "<html>"), device.Unreachable, device.OutcomeUnknown},
		"not JSON":   {canned.Reply(200, "<html>"), device.BadReply, device.OutcomeUnknown},
		"no output":  {canned.Reply(200, "{}"), device.BadReply, device.OutcomeUnknown},
		"oversized":  {canned.Reply(200, done+strings.Repeat(" ", transport.MaxReplyBytes)), device.BadReply, device.OutcomeUnknown},
		"broken off": {canned.BrokenOff(200, done[:20]), device.Unreachable, device.OutcomeUnknown},
		"cut login":  {canned.BrokenOff(401, done[:20]), device.Unauthorized, device.Unauthorized},
		"lost reply": {func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }, device.Unreachable, device.OutcomeUnknown},
	} {
		d := canned.Start(t)
		var requests atomic.Int32
		d.Answer(func(w http.ResponseWriter, r *http.Request) {
			requests.Add(1)
			c.handler(w, r)
		})
		client, err := New(d.Access)
		if err != nil {
			t.Fatal(err)
		}
		_, readErr := client.Show(t.Context(), "show version")
		_, writeErr := client.Configure(t.Context(), time.Minute, "feature lldp")
		if device.ClassOf(readErr) != c.read || device.ClassOf(writeErr) != c.write || requests.Load() != 2 {
			t.Errorf("%s: after %d requests the read is %s (%v) and the write %s (%v)", name, requests.Load(), device.ClassOf(readErr), readErr, device.ClassOf(writeErr), writeErr)
		}
	}
}
