package iosxe

import (
	"context"
	"sync"

	opsv1alpha1 "github.com/netkubelet/netkubelet/api/ops/v1alpha1"
	"github.com/netkubelet/netkubelet/api/v1alpha1"
	"github.com/netkubelet/netkubelet/pkg/device"
	"github.com/netkubelet/netkubelet/pkg/driver/internal/transport/gnoi"
	"github.com/netkubelet/netkubelet/pkg/driver/internal/transport/sshcli"
)

// inspector answers questions over RESTCONF, gNOI and SSH.
type inspector struct {
	*observer
	access *device.Access
	gnoi   gnoi.Client
	// vty keeps the session to one of the device's few terminal lines.
	vty sync.Mutex
}

// OpenInspector is a device.Opener.
func OpenInspector(access *device.Access) (device.Inspector, error) {
	session, err := newInspector(access)
	if err != nil {
		return nil, err
	}
	return session, nil
}

func newInspector(access *device.Access) (*inspector, error) {
	if access.Spec.Driver != v1alpha1.DriverXE {
		return nil, device.Errorf(device.Unsupported, "operations need driver XE, and this device has %s", access.Spec.Driver)
	}
	reader, err := newObserver(access)
	return &inspector{observer: reader, access: access, gnoi: gnoi.Client{Access: access}}, err
}

// System reads the clock, the boot time and whether the configuration is saved.
func (i *inspector) System(ctx context.Context) (device.System, error) {
	found, err := i.hardware(ctx)
	if err == nil && found.System.BootTime.IsZero() {
		err = device.Errorf(device.BadReply, "the device reports no boot time; it may still be starting")
	}
	return device.System{Now: found.System.CurrentTime, BootTime: found.System.BootTime, UnsavedConfig: found.System.UnsavedConfig}, err
}

// Run runs commands in one login, and logs in again after one that ends it.
func (i *inspector) Run(ctx context.Context, commands []string) ([]v1alpha1.CommandOutput, error) {
	var outputs []v1alpha1.CommandOutput
	for len(outputs) < len(commands) {
		err := i.withShell(ctx, func(shell *sshcli.Shell) error {
			for _, command := range commands[len(outputs):] {
				printed, err := shell.Run(ctx, command)
				outputs = append(outputs, v1alpha1.CommandOutput{Command: command, Output: printed, Err: sshcli.Refusal(printed)})
				if err != nil {
					outputs[len(outputs)-1].Err = err.Error()
					break
				}
			}
			return nil
		})
		if err != nil && len(outputs) == 0 {
			return nil, err
		}
		for err != nil && len(outputs) < len(commands) {
			outputs = append(outputs, v1alpha1.CommandOutput{Command: commands[len(outputs)], Err: "not run: " + err.Error()})
		}
	}
	return outputs, nil
}

func (i *inspector) withShell(ctx context.Context, use func(*sshcli.Shell) error) error {
	i.vty.Lock()
	defer i.vty.Unlock()
	shell, err := sshcli.Open(ctx, i.access)
	if err != nil {
		return err
	}
	defer shell.Close()
	return use(shell)
}

func (i *inspector) command(ctx context.Context, command string) (device.Answer, error) {
	answer := device.Answer{Via: opsv1alpha1.ViaCLI}
	err := i.withShell(ctx, func(shell *sshcli.Shell) (err error) {
		answer.Text, err = shell.Run(ctx, command)
		return err
	})
	if refusal := sshcli.Refusal(answer.Text); refusal != "" {
		return answer, device.Errorf(device.Rejected, "the device answered %q with: %s", command, refusal)
	}
	return answer, err
}
