// Package drivers is the conformance suite of the app-hosting drivers. It runs on every simulated
// platform, or with -device on one real device:
//
//	DEVICE_PASSWORD=… go test ./test/drivers -v -timeout 30m -args -device "$PWD/switch.yaml" -package flash:/busybox.tar
package drivers

import (
	"crypto/rand"
	"flag"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"
	"time"

	"sigs.k8s.io/yaml"

	"github.com/netkubelet/netkubelet/api/v1alpha1"
	"github.com/netkubelet/netkubelet/pkg/device"
	"github.com/netkubelet/netkubelet/pkg/driver/iosxe"
	"github.com/netkubelet/netkubelet/pkg/driver/nxos"
	"github.com/netkubelet/netkubelet/test/lab"
	"github.com/netkubelet/netkubelet/test/sim"
)

var (
	manifest    = flag.String("device", "", "a CiscoDevice manifest with pins or insecureSkipVerify; its password is in $DEVICE_PASSWORD")
	packagePath = flag.String("package", "flash:/hello.tar", "a package on the device that keeps running, and has /bin/sh")
	packageURL  = flag.String("url", "", "a file that the device can download; without it that step is skipped")
)

// subject is one device under test.
type subject struct {
	*testing.T
	spec     v1alpha1.CiscoDeviceSpec
	access   *device.Access
	host     device.AppHost
	url      string
	id       string
	patience time.Duration
	poll     time.Duration
}

func (s *subject) must(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func TestAppHosting(t *testing.T) {
	if *manifest != "" {
		s, object := &subject{T: t, url: *packageURL, patience: 10 * time.Minute, poll: 2 * time.Second}, &v1alpha1.CiscoDevice{}
		text, err := os.ReadFile(*manifest)
		s.must(err)
		s.must(yaml.UnmarshalStrict(text, object))
		s.qualify(object.Spec, os.Getenv("DEVICE_PASSWORD"))
		return
	}
	for _, platform := range []sim.Platform{sim.C9300, sim.C9300Stack, sim.C8000V, sim.IR1101, sim.IE3400, sim.N9K} {
		t.Run(string(platform), func(t *testing.T) {
			t.Parallel()
			files := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(sim.Package("web")) }))
			t.Cleanup(files.Close)
			s := &subject{T: t, url: files.URL + "/web.tar", patience: time.Minute, poll: 20 * time.Millisecond}
			simulated, err := sim.Start(sim.Options{Platform: platform})
			s.must(err)
			t.Cleanup(simulated.Close)
			simulated.AddForeignApp("guestshell", sim.Resources{CPUUnits: 200, MemoryMB: 128})
			s.qualify(lab.CiscoDevice(simulated, "").Spec, sim.DefaultPassword)
		})
	}
}

// qualify takes one small app through its whole life, and removes it also on failure.
func (s *subject) qualify(spec v1alpha1.CiscoDeviceSpec, password string) {
	s.spec, s.id = spec, "nk_conformance_"+rand.Text()[:8]
	s.access = &device.Access{Spec: &spec, Login: device.Credentials{Username: spec.Username, Password: password}}
	open := map[v1alpha1.Driver]device.Opener[device.AppHost]{v1alpha1.DriverXE: iosxe.OpenAppHost, v1alpha1.DriverNXOS: nxos.OpenAppHost}[spec.Driver]
	if open == nil {
		s.Fatalf("there is no driver %q", spec.Driver)
	}
	var err error
	s.host, err = open(s.access)
	s.must(err)
	defer s.host.Close()
	before := s.apps()
	if !before.Enabled || before.Quota.CPUUnits == 0 || before.Quota.MemoryMB == 0 || before.Quota.DiskMB == 0 {
		s.Fatalf("app hosting is off, or its quota cannot be read: %+v", before)
	}
	defer s.cleanUp()
	s.files()
	s.startApp()
	if spec.Driver == v1alpha1.DriverXE {
		s.shell()
	}
	s.removeApp()
	for id, app := range s.apps().Apps {
		if app.State != before.Apps[id].State {
			s.Errorf("somebody else's app %s went from %s to %s", id, before.Apps[id].State, app.State)
		}
	}
}

func (s *subject) apps() device.AppInventory {
	s.Helper()
	inventory, err := s.host.Apps(s.Context())
	s.must(err)
	return inventory
}

func (s *subject) await(what string, done func(device.App) bool) {
	s.Helper()
	for deadline := time.Now().Add(s.patience); !done(s.apps().Apps[s.id]); time.Sleep(s.poll) {
		if time.Now().After(deadline) {
			s.Fatalf("waiting for %s: %+v", what, s.apps())
		}
	}
	s.Log("passed:", what)
}

func (s *subject) move(verb device.AppVerb, to ...device.AppState) {
	s.Helper()
	s.must(s.host.MoveApp(s.Context(), s.id, verb))
	s.await(string(verb), func(app device.App) bool { return app.State == to[0] || app.State == to[len(to)-1] })
}

func (s *subject) record() (device.AppRecord, bool) {
	records, err := s.host.AppConfigs(s.Context())
	s.must(err)
	record, found := records[s.id]
	return record, found
}

func (s *subject) files() {
	ctx, path := s.Context(), "flash:/"+s.id+".tar"
	if free, err := s.host.FreeBytes(ctx, path); err != nil || free == 0 {
		s.Errorf("free space: %d, %v", free, err)
	}
	if s.url != "" {
		s.must(s.host.Download(ctx, s.url, path))
		if file, err := s.host.StatFile(ctx, path); err != nil || file.Size == 0 {
			s.Errorf("the downloaded file: %+v, %v", file, err)
		}
		s.must(s.host.RemoveFile(ctx, path))
	}
	if _, err := s.host.StatFile(ctx, path); device.ClassOf(err) != device.NotFound {
		s.Errorf("an absent file gives %v, want NotFound", err)
	}
	s.must(s.host.RemoveFile(ctx, path))
}

// network takes the attachment from the manifest, always with DHCP.
func (s *subject) network() device.AppNetwork {
	if s.spec.XE == nil || s.spec.XE.Networking == nil {
		return device.AppNetwork{Attachment: device.AttachManagement}
	}
	switch attachment := s.spec.XE.Networking.Interface; {
	case attachment.VirtualPortGroup != nil:
		return device.AppNetwork{Attachment: device.AttachPortGroup, PortGroup: attachment.VirtualPortGroup.Interface}
	case attachment.AppGigabitEthernet != nil && attachment.AppGigabitEthernet.VLANIf != nil:
		return device.AppNetwork{Attachment: device.AttachTrunk, VLAN: int(attachment.AppGigabitEthernet.VLANIf.VLAN)}
	case attachment.AppGigabitEthernet != nil:
		return device.AppNetwork{Attachment: device.AttachAccess}
	}
	return device.AppNetwork{Attachment: device.AttachManagement}
}

func (s *subject) startApp() {
	ctx := s.Context()
	config := device.AppConfig{
		ID: s.id, Hostname: "conformance", Labels: map[string]string{"owner": "conformance"}, Env: []device.EnvVar{{Name: "GREETING", Value: "two words"}},
		Resources: device.AppResources{CPUUnits: 100, MemoryMB: 64, DiskMB: 16}, Network: s.network(),
	}
	s.must(s.host.ProbeApps(ctx))
	if err := s.host.MoveApp(ctx, s.id, device.AppStop); device.ClassOf(err) != device.Rejected {
		s.Errorf("stopping an app that does not exist gives %v, want Rejected", err)
	}
	s.must(s.host.ConfigureApp(ctx, config))
	s.must(s.host.InstallApp(ctx, s.id, *packagePath))
	s.await("install", func(app device.App) bool { return app.State == device.AppDeployed })
	if _, configured := s.record(); !configured {
		s.must(s.host.ConfigureApp(ctx, config))
	}
	if record, _ := s.record(); record.Labels["owner"] != "conformance" {
		s.Errorf("the labels read back as %v", record.Labels)
	}
	s.move(device.AppActivate, device.AppActivated, device.AppStopped)
	s.move(device.AppStart, device.AppRunning)
	s.await("the reservation and usage", func(app device.App) bool {
		return app.Reserved.CPUUnits == 100 && app.Reserved.MemoryMB == 64 && app.Usage.MemoryBytes > 0
	})
	s.await("the package's path", func(app device.App) bool {
		return strings.HasSuffix(app.Package, (*packagePath)[strings.LastIndexAny(*packagePath, ":/")+1:])
	})
	s.await("an address", func(app device.App) bool {
		table, _ := s.host.ARPTable(ctx)
		return app.Address.IsValid() || table[app.MAC].IsValid()
	})
}

func (s *subject) shell() {
	shell, err := iosxe.OpenAppShell(s.access)
	s.must(err)
	defer shell.Close()
	awkward := "it's \"$HOME\" `id` \\ ?\t\x03\x1eé\r\nreload\n" + strings.Repeat("long'", 600)
	for _, c := range []struct {
		argv          []string
		input, output string
		status        int
	}{
		{[]string{"sh", "-c", `echo "$GREETING"; exit 7`}, "", "two words\n", 7},
		{[]string{"printf", "%s", awkward}, "", awkward, 0},
		{[]string{"cat"}, "one\ntwo", "one\ntwo", 0},
		{[]string{"cat"}, "", "", 0},
		{[]string{"exit", "3"}, "", "", 3},
	} {
		var output strings.Builder
		var input io.Reader
		if c.input != "" {
			input = strings.NewReader(c.input)
		}
		status, err := shell.Exec(s.Context(), s.id, device.AppCommand{Argv: c.argv, Stdin: input, Stdout: &output})
		if err != nil || status != c.status || output.String() != c.output {
			s.Errorf("%.40s: status %d, %v, output %.200q", fmt.Sprint(c.argv), status, err, output.String())
		}
	}
	s.Log("checked: exec")
}

func (s *subject) removeApp() {
	s.move(device.AppStop, device.AppStopped)
	s.move(device.AppDeactivate, device.AppDeployed)
	s.move(device.AppUninstall, device.AppAbsent)
	s.must(s.host.UnconfigureApp(s.Context(), s.id))
	if _, configured := s.record(); configured {
		s.Error("the app is still configured")
	}
}

// cleanUp tries every step, since any of them may be the one that is needed.
func (s *subject) cleanUp() {
	if !s.Failed() {
		return
	}
	for _, verb := range []device.AppVerb{device.AppStop, device.AppDeactivate, device.AppUninstall} {
		_ = s.host.MoveApp(s.Context(), s.id, verb)
	}
	s.Log("removing app", s.id, "and its file:", s.host.UnconfigureApp(s.Context(), s.id), s.host.RemoveFile(s.Context(), "flash:/"+s.id+".tar"))
}
