package cli

import (
	"context"
	"errors"
	"time"

	"github.com/spf13/cobra"

	ops "github.com/netkubelet/netkubelet/api/ops/v1alpha1"
	"github.com/netkubelet/netkubelet/api/v1alpha1"
	"github.com/netkubelet/netkubelet/pkg/cli/internal/cluster"
)

func (a *app) reboot() *cobra.Command {
	var message string
	var delay time.Duration
	command := &cobra.Command{
		Use:   "reboot DEVICE",
		Short: "Reboot a device, and wait until it is back",
		Long: `Preview a reboot, ask, and follow it until the device is back.

It creates an IOSXEOperationalAction, which stays as the record. Interrupting the command does not stop the reboot.`,
		Example: "  kubectl nk reboot sw1 --save-config --message 'planned maintenance'",
		Args:    takes(1, 1), ValidArgsFunction: a.firstName(deviceList),
	}
	command.Flags().StringVar(&message, "message", "", "a remark for the device's log")
	command.Flags().DurationVar(&delay, "delay", 0, "wait this long first, holding the fence")
	d := a.disruptionFlags(command, time.Hour)
	command.RunE = a.connected(func(ctx context.Context, c *cluster.Client, args []string) error {
		if delay < 0 || delay > 365*24*time.Hour {
			return errors.New("--delay must be a time such as 10m")
		}
		device, err := disruptable(ctx, c, args[0])
		if err != nil {
			return err
		}
		when := "now"
		if delay > 0 {
			when = "in " + delay.String()
		}
		a.preview(ctx, c, device, d, [][]string{{"Reboot:", when + "; its traffic and apps stop until it is back"}})
		return a.disrupt(ctx, c, d, "Reboot "+device.Name+"?", func() ops.Fenced {
			return &ops.IOSXEOperationalAction{ObjectMeta: cluster.Generated(device, "reboot"), Spec: ops.ActionSpec{
				DeviceRef: v1alpha1.DeviceRef{Name: device.Name}, Confirm: device.Name, NotAfter: d.notAfter(delay),
				Action: ops.Action{Kind: ops.ActionReboot, Reboot: &ops.Reboot{
					DelaySeconds: int32(delay.Seconds()), Message: ops.Remark(message), SaveConfig: d.save, Force: d.force,
				}},
			}}
		})
	})
	return command
}
