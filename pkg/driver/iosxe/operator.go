package iosxe

import (
	"bytes"
	"context"
	"regexp"
	"strings"

	"github.com/openconfig/gnoi/factory_reset"
	"github.com/openconfig/gnoi/system"

	opsv1alpha1 "github.com/netkubelet/netkubelet/api/ops/v1alpha1"
	"github.com/netkubelet/netkubelet/pkg/device"
	"github.com/netkubelet/netkubelet/pkg/driver/internal/transport/sshcli"
)

var (
	refusalInResult = regexp.MustCompile(`(?i)^\s*%|\b(error|failed|invalid|aborted|has been modified)\b`)
	scheduledReload = regexp.MustCompile(`(?m)^Reload scheduled`)
)

// operator is a session that can reboot, wipe and upgrade a device.
type operator struct {
	*inspector
}

// OpenOperator is a device.Opener.
func OpenOperator(access *device.Access) (device.Operator, error) {
	session, err := newInspector(access)
	if err != nil {
		return nil, err
	}
	return &operator{session}, nil
}

// SaveConfig copies the running configuration to the startup one, and reads that back.
func (o *operator) SaveConfig(ctx context.Context) error {
	result, err := o.rest.RPC(ctx, "cisco-ia:save-config", nil, 0)
	if err != nil {
		return err
	}
	state, err := o.System(ctx)
	if err == nil && state.UnsavedConfig {
		return device.Errorf(device.Busy, "the configuration is still unsaved; the device answered the save with %q", result)
	}
	return err
}

// rpcCall is a call whose effect is proved by looking at the device, so that any answer but a refusal passes.
func (o *operator) rpcCall(name string, input any) device.Call {
	return device.Call{Via: opsv1alpha1.ViaRESTCONF, Send: func(ctx context.Context) error {
		result, err := o.rest.RPC(ctx, name, input, 0)
		if err == nil && refusalInResult.MatchString(result) {
			return device.Errorf(device.Rejected, "the device answered %q", result)
		}
		return err
	}}
}

// PlanReboot prefers gNOI System, which most IOS-XE devices lack.
func (o *operator) PlanReboot(ctx context.Context, reboot opsv1alpha1.Reboot) (device.Call, error) {
	probed := probe(ctx, o.gnoi.RebootStatus)
	if !lacksGNOI(probed) {
		return gnoiCall(probed, func(ctx context.Context) error {
			method := system.RebootMethod(system.RebootMethod_value[reboot.Method])
			return o.gnoi.Reboot(ctx, &system.RebootRequest{Method: method, Message: string(reboot.Message), Force: reboot.Force})
		})
	}
	if reboot.Method != system.RebootMethod_COLD.String() {
		return device.Call{}, noEquivalent(probed, "method %s", reboot.Method)
	}
	return o.rpcCall(rpcModule+"reload", struct {
		Force  bool   `json:"force"`
		Reason string `json:"reason,omitempty"`
	}{reboot.Force, string(reboot.Message)}), nil
}

// PlanCancelReboot cancels what the device itself has scheduled.
func (o *operator) PlanCancelReboot(ctx context.Context, cancel opsv1alpha1.CancelReboot) (device.Call, error) {
	if probed := probe(ctx, o.gnoi.RebootStatus); !lacksGNOI(probed) {
		return gnoiCall(probed, func(ctx context.Context) error { return o.gnoi.CancelReboot(ctx, string(cancel.Message)) })
	}
	return device.Call{Via: opsv1alpha1.ViaCLI, Send: func(ctx context.Context) error {
		return o.withShell(ctx, func(shell *sshcli.Shell) error {
			_, err := shell.Change(ctx, "reload cancel")
			return err
		})
	}}, nil
}

// RebootScheduled reports whether the device is counting down to a reload.
func (o *operator) RebootScheduled(ctx context.Context) (bool, error) {
	status, err := o.gnoi.RebootStatus(ctx)
	if lacksGNOI(err) {
		answer, err := o.command(ctx, "show reload")
		return scheduledReload.MatchString(answer.Text), err
	}
	return status.GetActive(), err
}

// PlanKillProcess needs gNOI System.
func (o *operator) PlanKillProcess(ctx context.Context, kill opsv1alpha1.KillProcess) (device.Call, error) {
	probed := probe(ctx, o.gnoi.RebootStatus)
	if lacksGNOI(probed) {
		return device.Call{}, noEquivalent(probed, "KillProcess")
	}
	return gnoiCall(probed, func(ctx context.Context) error {
		signal := system.KillProcessRequest_Signal(system.KillProcessRequest_Signal_value["SIGNAL_"+kill.Signal])
		return o.gnoi.KillProcess(ctx, &system.KillProcessRequest{Pid: uint32(kill.PID), Name: kill.Name, Signal: signal, Restart: kill.Restart})
	})
}

// PlanPutFile uses SCP on a device without gNOI File.
func (o *operator) PlanPutFile(ctx context.Context, path string, content []byte, mode uint32) (device.Call, error) {
	if has, err := o.hasFileService(ctx, path); has || err != nil {
		return gnoiCall(err, func(ctx context.Context) error { return o.gnoi.Put(ctx, path, content, mode) })
	}
	return device.Call{Via: opsv1alpha1.ViaSCP, Send: func(ctx context.Context) error {
		ctx, cancel := context.WithTimeout(ctx, lifecycleTimeout)
		defer cancel()
		return sshcli.Put(ctx, o.access, path, bytes.NewReader(content), int64(len(content)), mode)
	}}, nil
}

// PlanRemoveFile uses the delete RPC on a device without gNOI File, and the command line where that RPC does not reach.
func (o *operator) PlanRemoveFile(ctx context.Context, path string) (device.Call, error) {
	if has, err := o.hasFileService(ctx, path); has || err != nil {
		return gnoiCall(err, func(ctx context.Context) error { return o.gnoi.Remove(ctx, path) })
	}
	if !strings.HasPrefix(path, "usbflash") {
		return device.Call{Via: opsv1alpha1.ViaRESTCONF, Send: func(ctx context.Context) error { return fileWriter{o.rest}.RemoveFile(ctx, path) }}, nil
	}
	return device.Call{Via: opsv1alpha1.ViaCLI, Send: func(ctx context.Context) error {
		return o.withShell(ctx, func(shell *sshcli.Shell) error {
			printed, err := shell.Change(ctx, "delete /force "+path)
			if refusal := sshcli.Refusal(printed); refusal != "" {
				return device.Errorf(device.Rejected, "%s", refusal)
			}
			return err
		})
	}}, nil
}

// PlanFactoryReset falls back on the RESTCONF RPC only if the request asks for all that it erases.
func (o *operator) PlanFactoryReset(ctx context.Context, reset opsv1alpha1.FactoryReset) (device.Call, error) {
	retainCerts := reset.RetainCerts == nil || *reset.RetainCerts
	// FactoryReset has no call that only reads; every release that has it has Cert too.
	probed := probe(ctx, o.gnoi.Certificates)
	if !lacksGNOI(probed) {
		return gnoiCall(probed, func(ctx context.Context) error {
			return o.gnoi.FactoryReset(ctx, &factory_reset.StartRequest{FactoryOs: reset.FactoryOS, ZeroFill: reset.ZeroFill, RetainCerts: retainCerts})
		})
	}
	if !reset.FactoryOS || reset.ZeroFill || retainCerts {
		return device.Call{}, noEquivalent(probed, "a reset other than factoryOS: true with retainCerts: false")
	}
	return o.rpcCall(rpcModule+"factory-reset", map[string]struct{}{"all": {}}), nil
}
