package sim

import (
	"context"

	"github.com/openconfig/gnoi/cert"
	"github.com/openconfig/gnoi/factory_reset"
	gnoifile "github.com/openconfig/gnoi/file"
	gnoios "github.com/openconfig/gnoi/os"
	gnoisystem "github.com/openconfig/gnoi/system"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
)

// C9300FullGNOI is a Catalyst 9300 that also has gNOI System and File. No such hardware is known.
const C9300FullGNOI Platform = "c9300-full-gnoi"

func init() {
	profiles[C9300FullGNOI] = catalyst9300(1)
	extend(iosXE, func(d *Device) {
		certificates := &certificateService{d: d, provisioned: !d.options.Quirks.Unprovisioned}
		d.attach(certificates)
		d.handleGRPC(func(server *grpc.Server) {
			if d.options.Quirks.NoGNOI {
				return
			}
			gnoios.RegisterOSServer(server, &osService{d: d})
			cert.RegisterCertificateManagementServer(server, certificates)
			factory_reset.RegisterFactoryResetServer(server, &resetService{d: d})
			if d.options.Platform == C9300FullGNOI {
				gnoisystem.RegisterSystemServer(server, &systemService{d: d})
				gnoifile.RegisterFileServer(server, &fileService{d: d})
			}
		}, "/gnoi.os.OS/Install", "/gnoi.os.OS/Activate", "/gnoi.factory_reset.FactoryReset/Start", "/gnoi.certificate.CertificateManagement/Install",
			"/gnoi.system.System/Reboot", "/gnoi.system.System/CancelReboot", "/gnoi.system.System/KillProcess", "/gnoi.file.File/Put", "/gnoi.file.File/Remove")
	})
}

// gnoi takes the lock and runs a call, unless the server is in bootstrap mode.
func (d *Device) gnoi(call func() error) (err error) {
	d.locked(func() {
		if err = status.Error(codes.FailedPrecondition, "Device has not been provisioned"); stateOf[*certificateService](d).provisioned {
			err = call()
		}
	})
	return err
}

// stayQuiet lets go of the lock until the client gives up or the device reloads.
func (d *Device) stayQuiet(ctx context.Context) error {
	boot := d.boot
	d.unlocked(func() {
		select {
		case <-ctx.Done():
		case <-boot.Done():
		}
	})
	return status.Error(codes.Unavailable, "")
}
