package nxos

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/netkubelet/netkubelet/pkg/device"
	"github.com/netkubelet/netkubelet/pkg/driver/iosxe"
)

const (
	lifecycleTimeout = 5 * time.Minute
	unavailable      = "is not responding or is otherwise unavailable"
)

var appID = regexp.MustCompile(`^\w{1,39}$`)

type appHost struct{ session }

// OpenAppHost is a device.Opener.
func OpenAppHost(access *device.Access) (device.AppHost, error) {
	return openAs(access, func(s session) device.AppHost { return &appHost{s} })
}

// CheckApp says why NX-OS could not be given this app.
func CheckApp(app device.AppConfig) error {
	_, err := appCommands(app)
	return err
}

func appCommands(app device.AppConfig) ([]string, error) {
	if app.DNS.Nameserver.IsValid() {
		return nil, errors.New("NX-OS apps take no name server; remove dnsConfig.nameservers")
	}
	if !appID.MatchString(app.ID) || app.Network.Attachment != device.AttachManagement || app.Network.Address.IsValid() {
		return nil, errors.New("on NX-OS an app has an id of at most 39 characters, and the management interface with DHCP")
	}
	for _, variable := range app.Env {
		if strings.ContainsAny(variable.Value, ";|") {
			return nil, fmt.Errorf("environment variable %s holds a semicolon or a pipe, which NX-OS would interpret; remove it or encode the value", variable.Name)
		}
	}
	options, err := iosxe.RunOptions(app)
	commands := []string{
		"app-hosting appid " + app.ID,
		"app-resource profile custom", fmt.Sprint("cpu ", app.Resources.CPUUnits), fmt.Sprint("memory ", app.Resources.MemoryMB), "exit",
		"app-resource docker",
	}
	for i, line := range options {
		commands = append(commands, fmt.Sprintf(`run-opts %d "%s"`, i+1, line))
	}
	// The interface comes last, since it is what tells a whole configuration from a broken-off one.
	return append(commands, "exit", fmt.Sprint("app-vnic management guest-interface ", app.Network.GuestInterface)), err
}

func (h *appHost) ConfigureApp(ctx context.Context, app device.AppConfig) error {
	commands, err := appCommands(app)
	if err != nil {
		return device.Errorf(device.Unsupported, "%w", err)
	}
	if _, err = h.api.Configure(ctx, time.Minute, commands...); device.ClassOf(err) == device.Rejected {
		// The device's words may quote a line, and with it a secret.
		return device.Errorf(device.Rejected, "the device refused the configuration of app %s", app.ID)
	}
	return err
}

// onApp runs one command that names an app.
func (h *appHost) onApp(ctx context.Context, format, id string) error {
	if !appID.MatchString(id) {
		return device.Errorf(device.Rejected, "%q is not the id of an app on NX-OS", id)
	}
	printed, err := h.api.Configure(ctx, lifecycleTimeout, fmt.Sprintf(format, id))
	if err == nil && strings.Contains(printed[0], unavailable) {
		return device.Errorf(device.Busy, "app hosting is not ready: %s", strings.TrimSpace(printed[0]))
	}
	return err
}

func (h *appHost) UnconfigureApp(ctx context.Context, id string) error {
	return h.onApp(ctx, "no app-hosting appid %s", id)
}

func (h *appHost) InstallApp(ctx context.Context, id, path string) error {
	path, err := bootflash(path)
	if err != nil {
		return err
	}
	return h.onApp(ctx, "app-hosting install appid %s package "+path, id)
}

func (h *appHost) MoveApp(ctx context.Context, id string, verb device.AppVerb) error {
	return h.onApp(ctx, "app-hosting "+string(verb)+" appid %s", id)
}

func (h *appHost) ProbeApps(ctx context.Context) error {
	printed, err := h.api.Show(ctx, "show app-hosting list")
	if err == nil && strings.Contains(printed[0], unavailable) {
		return device.Errorf(device.Busy, "app hosting is not ready")
	}
	return err
}

func (h *appHost) AllowUnsignedApps(ctx context.Context) error {
	_, err := h.api.Configure(ctx, time.Minute, "app-hosting signed-verification disable")
	return err
}
