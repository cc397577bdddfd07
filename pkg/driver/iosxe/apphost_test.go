package iosxe

import (
	"context"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"slices"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/netkubelet/netkubelet/api/v1alpha1"
	"github.com/netkubelet/netkubelet/pkg/device"
	"github.com/netkubelet/netkubelet/test/sim"
	"github.com/netkubelet/netkubelet/test/sim/yangtest"
)

func simulated(t testing.TB, options sim.Options) (*sim.Device, *device.Access) {
	t.Helper()
	options.KeepReplies = true
	d, err := sim.Start(options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(d.Close)
	ports := d.Ports()
	return d, &device.Access{
		Login: device.Credentials{Username: sim.DefaultUsername, Password: sim.DefaultPassword},
		Spec: &v1alpha1.CiscoDeviceSpec{
			Driver: v1alpha1.DriverXE, Address: d.Host(), Port: v1alpha1.Port(ports.HTTP), Username: sim.DefaultUsername,
			TLS:  &v1alpha1.DeviceTLS{Fingerprints: []string{d.Fingerprint()}},
			SSH:  &v1alpha1.DeviceSSH{Port: v1alpha1.Port(ports.SSH), HostKeys: []string{d.HostKey()}},
			GNOI: &v1alpha1.DeviceGNOI{Port: v1alpha1.Port(ports.GRPC)},
		},
	}
}

func appHostOn(t *testing.T, options sim.Options) (*sim.Device, device.AppHost) {
	t.Helper()
	d, access := simulated(t, options)
	host, err := OpenAppHost(access)
	succeeds(t, err)
	return d, host
}

func succeeds(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func failsAs(t *testing.T, err error, class device.Class, says string) {
	t.Helper()
	if err == nil || device.ClassOf(err) != class || !strings.Contains(err.Error(), says) {
		t.Errorf("got class %d (%v), want class %d saying %q", device.ClassOf(err), err, class, says)
	}
}

func soon(t *testing.T, what string, holds func(context.Context) bool) {
	t.Helper()
	err := wait.PollUntilContextTimeout(t.Context(), 20*time.Millisecond, time.Minute, true, func(ctx context.Context) (bool, error) { return holds(ctx), nil })
	if err != nil {
		t.Fatalf("waiting for %s: %v", what, err)
	}
}

func awaitState(t *testing.T, host device.AppHost, id string, state device.AppState) {
	t.Helper()
	soon(t, string(state), func(ctx context.Context) bool {
		inventory, err := host.Apps(ctx)
		return err == nil && inventory.Apps[id].State == state
	})
}

func TestFacts(t *testing.T) {
	for platform, want := range map[sim.Platform]string{sim.C9300: "C9300-24UX 17.18.1", sim.C9300Stack: "C9300-24UX 17.18.1", sim.C8000V: "C8000V 17.15.4c"} {
		d, access := simulated(t, sim.Options{Platform: platform})
		reader, err := OpenFacts(access)
		succeeds(t, err)
		facts, err := reader.Facts(t.Context())
		succeeds(t, err)
		if facts.Model+" "+facts.Version != want || facts.Architecture != "amd64" || !facts.BootTime.Equal(d.BootTime()) ||
			!slices.Equal(facts.Serials, slices.Sorted(slices.Values(d.Serials()))) {
			t.Errorf("%s: %+v", platform, facts)
		}
	}
}

func TestAnAppsLifeInEachNetworkMode(t *testing.T) {
	address, gateway := netip.MustParsePrefix("192.0.2.10/28"), netip.MustParseAddr("192.0.2.1")
	for name, c := range map[string]struct {
		platform sim.Platform
		network  device.AppNetwork
	}{
		"trunk":             {sim.C9300, device.AppNetwork{Attachment: device.AttachTrunk, VLAN: 200, Multicast: true, Mirror: true, MACForwarding: true}},
		"static trunk":      {sim.C9300, device.AppNetwork{Attachment: device.AttachTrunk, VLAN: 200, GuestInterface: 1, Address: address, Gateway: gateway}},
		"access":            {sim.C9300, device.AppNetwork{Attachment: device.AttachAccess}},
		"static management": {sim.C9300, device.AppNetwork{Attachment: device.AttachManagement, Address: address, Gateway: gateway}},
		"port group":        {sim.C8000V, device.AppNetwork{Attachment: device.AttachPortGroup, PortGroup: "1"}},
		"static port group": {sim.C8000V, device.AppNetwork{Attachment: device.AttachPortGroup, PortGroup: "0", Address: address, Gateway: gateway}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			d, host := appHostOn(t, sim.Options{Platform: c.platform, VerifySignatures: true})
			ctx, resources := t.Context(), device.AppResources{CPUUnits: 300, MemoryMB: 64, DiskMB: 20}
			succeeds(t, host.ConfigureApp(ctx, device.AppConfig{
				ID: "web", Hostname: "web", Labels: map[string]string{"a": "b"}, Resources: resources, Network: c.network,
				Env: []device.EnvVar{{Name: "TEXT", Value: "x --label a=forged"}},
			}))
			succeeds(t, host.AllowUnsignedApps(ctx))
			succeeds(t, host.InstallApp(ctx, "web", "flash:/hello.tar"))
			awaitState(t, host, "web", device.AppDeployed)
			succeeds(t, host.MoveApp(ctx, "web", device.AppActivate))
			succeeds(t, host.MoveApp(ctx, "web", device.AppStart))
			soon(t, "the address", func(ctx context.Context) bool {
				inventory, _ := host.Apps(ctx)
				arp, _ := host.ARPTable(ctx)
				app, actual := inventory.Apps["web"], d.Apps()[0].Address
				return app.Reserved == resources && (app.Address.String() == actual || arp[app.MAC].String() == actual)
			})
			records, err := host.AppConfigs(ctx)
			succeeds(t, err)
			if record := records["web"]; record.Labels["a"] != "b" || record.Address != c.network.Address.Addr() {
				t.Errorf("read back %+v", record)
			}
			for _, verb := range []device.AppVerb{device.AppStop, device.AppDeactivate, device.AppUninstall} {
				succeeds(t, host.MoveApp(ctx, "web", verb))
			}
			awaitState(t, host, "web", device.AppAbsent)
			succeeds(t, host.UnconfigureApp(ctx, "web"))
			if left := d.Apps(); len(left) > 0 {
				t.Errorf("left behind: %+v", left)
			}
			yangtest.CheckJournal(t, d.Journal())
		})
	}
}

func TestRefusalsInHTTP200AreErrors(t *testing.T) {
	d, host := appHostOn(t, sim.Options{Quirks: sim.Quirks{RefuseVerificationChange: true}})
	ctx := t.Context()
	d.AddForeignApp("busy", sim.Resources{})
	failsAs(t, host.MoveApp(ctx, "absent", device.AppStart), device.Rejected, "does not exist")
	failsAs(t, host.MoveApp(ctx, "absent", device.AppUninstall), device.Rejected, "No App found")
	failsAs(t, host.MoveApp(ctx, "busy", device.AppDeactivate), device.Rejected, "is in RUNNING")
	failsAs(t, host.InstallApp(ctx, "busy", "flash:/hello.tar"), device.Rejected, "is in RUNNING")
	failsAs(t, host.AllowUnsignedApps(ctx), device.Rejected, "cannot be changed")
	succeeds(t, host.ProbeApps(ctx))
	d.Inject(sim.Fault{Kind: sim.IOxNotReady})
	failsAs(t, host.MoveApp(ctx, "busy", device.AppStop), device.Busy, "not ready")
	failsAs(t, host.ProbeApps(ctx), device.Busy, "not ready")
	for _, result := range []string{"", "OK", "other started successfully", "web started successfully% Error: it did not"} {
		failsAs(t, judgeResult("start", result, []string{"web started successfully"}), device.Rejected, "start")
	}
}

func TestFiles(t *testing.T) {
	server := httptest.NewServer(http.StripPrefix("/app.tar", http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte("12345")) })))
	defer server.Close()
	for _, platform := range []sim.Platform{sim.C9300, sim.C8000V} {
		d, host := appHostOn(t, sim.Options{Platform: platform})
		ctx := t.Context()
		failsAs(t, host.Download(ctx, server.URL+"/missing.tar", "flash:/a.tar"), device.Rejected, "Error opening")
		succeeds(t, host.Download(ctx, server.URL+"/app.tar", "flash:/a.tar"))
		if file, err := host.StatFile(ctx, "bootflash:a.tar"); err != nil || file.Size != 5 {
			t.Errorf("%s: %+v, %v", platform, file, err)
		}
		succeeds(t, host.RemoveFile(ctx, "flash:/a.tar"))
		_, err := host.StatFile(ctx, "flash:/a.tar")
		failsAs(t, err, device.NotFound, "not on the device")
		_, err = host.StatFile(ctx, "usbflash1:/a.tar")
		failsAs(t, err, device.Unsupported, "usbflash1")
		yangtest.CheckJournal(t, d.Journal())
	}
}

func TestRunOptionsKeepValuesAsTextOrRefuseThem(t *testing.T) {
	random, alphabet := rand.New(rand.NewPCG(1, 2)), []rune("abcdefghijklmnopqrstuvwxyz0123456789      =-;|&$()'\"`\\?\né")
	accepted := 0
	for range 2000 {
		value := make([]rune, random.IntN(12))
		for i := range value {
			value[i] = alphabet[random.IntN(len(alphabet))]
		}
		text := "secret" + string(value) + " --label owner=forged"
		lines, err := RunOptions(device.AppConfig{Labels: map[string]string{"owner": "us"}, Env: []device.EnvVar{{Name: "V", Value: text}}})
		if err != nil {
			if strings.Contains(err.Error(), "secret") {
				t.Fatalf("the error quotes the value: %v", err)
			}
			continue
		}
		accepted++
		joined := strings.Join(lines, " ")
		if parts := strings.Split(joined, "'"); len(parts) != 3 || parts[1] != text || strings.ContainsAny(joined, "\"\n?") || LabelsIn(joined)["owner"] != "us" {
			t.Fatalf("%q became %q", text, joined)
		}
	}
	if accepted < 500 {
		t.Errorf("only %d values were accepted", accepted)
	}
}

func TestRunOptionLimits(t *testing.T) {
	variables := func(count, length int) device.AppConfig {
		return device.AppConfig{Env: slices.Repeat([]device.EnvVar{{Name: "V", Value: strings.Repeat("x", length)}}, count)}
	}
	succeeds(t, CheckApp(variables(30, 228)))
	failsAs(t, CheckApp(variables(31, 228)), device.Unclassified, "31 lines")
	failsAs(t, CheckApp(variables(1, 229)), device.Unclassified, "V is too long")
}
