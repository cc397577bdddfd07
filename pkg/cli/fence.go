package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	ops "github.com/netkubelet/netkubelet/api/ops/v1alpha1"
	"github.com/netkubelet/netkubelet/api/v1alpha1"
	"github.com/netkubelet/netkubelet/pkg/cli/internal/cluster"
	"github.com/netkubelet/netkubelet/pkg/cli/internal/ui"
	"github.com/netkubelet/netkubelet/pkg/fence"
)

// fenceRow comes from the CiscoDevice and the operations, since the people's roles cannot read a Lease.
type fenceRow struct {
	Namespace string `json:"namespace"`
	Device    string `json:"device"`
	// State is Free, Held or Quarantined.
	State   string `json:"state"`
	Holder  string `json:"holder,omitempty"`
	Message string `json:"message,omitempty"`
	// Calls are what the holder has sent.
	Calls   []ops.Call `json:"calls,omitempty"`
	Waiting []string   `json:"waiting,omitempty"`
}

func (a *app) fence() *cobra.Command {
	return group("fence", "See who holds a device, and end a quarantine", a.fenceStatus(), a.fenceRelease())
}

func fencesOf(ctx context.Context, c *cluster.Client, scope client.InNamespace, devices []v1alpha1.CiscoDevice) ([]fenceRow, error) {
	operations := map[client.ObjectKey][]ops.Fenced{}
	for _, list := range []client.ObjectList{&ops.IOSXEOperationalActionList{}, &ops.IOSXESoftwareUpgradeList{}} {
		if err := c.List(ctx, list, scope); err != nil {
			return nil, err
		}
		_ = meta.EachListItem(list, func(item runtime.Object) error { // It is a list, and nothing here fails.
			operation := item.(ops.Fenced)
			key := client.ObjectKey{Namespace: operation.GetNamespace(), Name: operation.DeviceName()}
			operations[key] = append(operations[key], operation)
			return nil
		})
	}
	rows := make([]fenceRow, len(devices))
	for i := range devices {
		rows[i] = fenceOf(&devices[i], operations[client.ObjectKeyFromObject(&devices[i])])
	}
	return rows, nil
}

func fenceOf(device *v1alpha1.CiscoDevice, operations []ops.Fenced) fenceRow {
	row := fenceRow{Namespace: device.Namespace, Device: device.Name, State: "Free"}
	if held := meta.FindStatusCondition(device.Status.Conditions, v1alpha1.ConditionMaintenance); held != nil {
		row.State, row.Holder, row.Message = string(ops.FenceHeld), fence.HolderIn(held.Message), held.Message
		if held.Reason == v1alpha1.ReasonQuarantined {
			row.State = string(ops.FenceQuarantined)
		}
	}
	slices.SortStableFunc(operations, func(a, b ops.Fenced) int { return a.GetCreationTimestamp().Compare(b.GetCreationTimestamp().Time) })
	for _, operation := range operations {
		switch name, status := fence.HolderOf(operation).String(), operation.FencedStatus(); {
		case name == row.Holder && !status.Finished():
			row.Calls, row.Message = status.Calls, cluster.Ready(operation).Message
		case name == row.Holder:
			row.Calls = status.Calls
		case !status.Finished():
			row.Waiting = append(row.Waiting, name)
		}
	}
	return row
}

func (a *app) fenceStatus() *cobra.Command {
	var selection cluster.Selection
	command := &cobra.Command{
		Use:     "status [DEVICE...]",
		Short:   "Show which operation holds each device, and which wait",
		Example: "  kubectl nk fence status -A", ValidArgsFunction: a.names(deviceList),
		RunE: a.connected(func(ctx context.Context, c *cluster.Client, names []string) error {
			devices, err := c.Pick(ctx, names, selection)
			if err != nil {
				return err
			}
			fences, err := fencesOf(ctx, c, c.Scope(selection), devices)
			if err != nil {
				return err
			}
			// Backwards, the alphabet has the states in the order of their urgency.
			slices.SortStableFunc(fences, func(a, b fenceRow) int { return strings.Compare(b.State, a.State) })
			return a.Print(map[string][]fenceRow{"fences": fences}, func() {
				rows := [][]string{{"NAMESPACE", "DEVICE", "FENCE", "HOLDER", "WAITING", "DETAIL"}}
				for _, row := range fences {
					row.Message = finding{Namespace: row.Namespace, Device: row.Device, Reason: row.State, Message: row.Message}.hinted()
					rows = append(rows, []string{row.Namespace, row.Device, row.State, cmp.Or(row.Holder, "-"), cmp.Or(strings.Join(row.Waiting, ","), "-"), row.Message})
				}
				a.Printf("%s", ui.Table(rows))
			})
		}),
	}
	selection.Add(command.Flags())
	a.outputFlag(command)
	return command
}

func (a *app) fenceRelease() *cobra.Command {
	var reason string
	command := &cobra.Command{
		Use:   "release DEVICE --reason TEXT",
		Short: "End a device's quarantine",
		Long: `Show why a device is quarantined and what waits for it, ask, and end the quarantine. Check the device first.

It creates a DeviceQuarantineLift in your name, which stays as the record, and needs the verb lift-quarantine on the device.
A fence that a running operation holds cannot be released.`,
		Example: "  kubectl nk fence release sw1 --reason 'checked by console: runs 17.18.3, no install pending'",
		Args:    takes(1, 1), ValidArgsFunction: a.firstName(deviceList),
	}
	command.Flags().StringVar(&reason, "reason", "", "what you checked")
	yes, timeout := yesFlag(command), timeoutFlag(command, time.Minute, "the manager")
	a.outputFlag(command)
	command.RunE = a.connected(func(ctx context.Context, c *cluster.Client, args []string) error {
		row, err := quarantineOf(ctx, c, args[0])
		if err != nil {
			return err
		}
		a.previewRelease(row)
		if strings.TrimSpace(reason) == "" {
			return errors.New("check the device, then say with --reason why it is safe again")
		}
		user, err := c.User(ctx)
		if err != nil {
			return err
		}
		lift := &ops.DeviceQuarantineLift{
			ObjectMeta: cluster.Generated(&v1alpha1.CiscoDevice{ObjectMeta: c.Meta(row.Device)}, "lift"),
			Spec:       ops.LiftSpec{DeviceRef: v1alpha1.DeviceRef{Name: row.Device}, Operation: row.Holder, Reason: reason, RequestedBy: user},
		}
		if err := c.Create(ctx, lift.DeepCopy(), client.DryRunAll); err != nil {
			return err
		}
		if err := a.Confirm(ctx, *yes, "End the quarantine of "+row.Device+"?"); err != nil {
			return err
		}
		if err := c.Create(ctx, lift); err != nil {
			return err
		}
		if err := c.Await(ctx, lift, *timeout, func() bool { return cluster.IsReady(lift) || cluster.IsStalled(lift) }); err != nil {
			return fmt.Errorf("%w: the manager has not yet acted on %s", err, referenceTo(lift))
		}
		if !cluster.IsReady(lift) {
			return errors.New(cluster.Ready(lift).Message)
		}
		return a.printObject(lift, func() { a.Printf("%s\n", cluster.Ready(lift).Message) })
	})
	return command
}

func quarantineOf(ctx context.Context, c *cluster.Client, name string) (fenceRow, error) {
	device, err := c.Device(ctx, name)
	if err != nil {
		return fenceRow{}, err
	}
	rows, err := fencesOf(ctx, c, client.InNamespace(c.Namespace), []v1alpha1.CiscoDevice{*device})
	switch {
	case err != nil:
		return fenceRow{}, err
	case rows[0].State == string(ops.FenceHeld):
		return fenceRow{}, fmt.Errorf("%s is not quarantined: %s is under way, and lets go when it has an outcome; deleting it cancels what has not been sent", name, rows[0].Holder)
	case rows[0].State != string(ops.FenceQuarantined):
		return fenceRow{}, fmt.Errorf("the fence of %s is free, so there is nothing to release", name)
	}
	return rows[0], nil
}

func (a *app) previewRelease(row fenceRow) {
	rows := [][]string{{"Device:", row.Namespace + "/" + row.Device}, {"Quarantine:", row.Message}}
	for _, call := range row.Calls {
		reply := string(call.Reply)
		if call.Message != "" {
			reply += " (" + call.Message + ")"
		}
		rows = append(rows, []string{"Was sent:", fmt.Sprintf("%s by %s at %s; reply: %s", call.Name, call.Via, call.Time.UTC().Format(time.RFC3339), reply)})
	}
	rows = append(rows, []string{"Check first:", "show version, show install summary, show reload, show switch"})
	for _, waiting := range row.Waiting {
		rows = append(rows, []string{"Runs once it is free:", waiting})
	}
	a.Notef("%s", strings.TrimSuffix(ui.Table(rows), "\n"))
}
