package cli

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/spf13/cobra"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	ops "github.com/netkubelet/netkubelet/api/ops/v1alpha1"
	"github.com/netkubelet/netkubelet/api/v1alpha1"
	"github.com/netkubelet/netkubelet/pkg/cli/internal/cluster"
)

func (a *app) doctor() *cobra.Command {
	command := &cobra.Command{
		Use:   "doctor DEVICE",
		Short: "Find out what keeps a device from working, and the lines that mend it",
		Long: `Check a device from its network worker: reachability, trust, the login, IOx, storage and each protocol.
It works on a device that is not Ready, changes nothing, and sends no password to a server that is not trusted.

What the CiscoDevice depends on fails, and what is optional warns. The exit code is 0 if nothing failed,
1 if something did, and 2 on an error.`,
		Example: "  kubectl nk doctor sw1 -n campus",
		Args:    takes(1, 1), ValidArgsFunction: a.firstName(deviceList), Annotations: givesVerdict,
	}
	timeout := timeoutFlag(command, 2*time.Minute, "the worker")
	a.outputFlag(command)
	command.RunE = a.connected(func(ctx context.Context, c *cluster.Client, args []string) error {
		device, err := c.Device(ctx, args[0])
		if err != nil {
			return err
		}
		a.Notef("checking %s at %s", device.Name, device.Spec.Address)
		if trouble := managerTrouble(ctx, c); trouble != nil {
			a.Warnf("%s", trouble.Message)
		}
		found, err := examine(ctx, c, device, *timeout)
		if err != nil {
			return err
		}
		err = a.Print(found, func() {
			a.Printf("%s", found.table())
			a.printRemedies(device, found.Checks)
		})
		if err == nil && found.has(ops.CheckFailed) {
			return errFindings
		}
		return err
	})
	return command
}

// examine has something to say even if no worker answers, since that is a finding.
func examine(ctx context.Context, c *cluster.Client, device *v1alpha1.CiscoDevice, timeout time.Duration) (*checklist, error) {
	const settling = 5 * time.Second
	found := &checklist{}
	status, err := c.Ask(ctx, device, ops.Operation{Kind: ops.OperationCheckup}, timeout)
	// What the API server refuses says nothing of the device.
	if _, refused := errors.AsType[*apierrors.StatusError](err); refused {
		return nil, err
	}
	if found.Checks = status.Checks; err != nil {
		found.add("worker", ops.CheckFailed, "the device could not be checked: "+err.Error())
	}
	// The checkup has the workers look again, so a device that was just mended is about to be Ready.
	_ = c.Await(ctx, device, settling, func() bool { return cluster.IsReady(device) || found.has(ops.CheckFailed) }) // The last status read will do.

	if ready := cluster.Ready(device); cluster.IsReady(device) {
		found.add("status", ops.CheckPassed, "the CiscoDevice is Ready")
	} else {
		found.add("status", ops.CheckFailed, ready.Reason+": "+findingOf(device, ready).hinted())
	}
	for _, trouble := range deviceTroubles(device) {
		found.add("status", ops.CheckWarning, trouble.Reason+": "+findingOf(device, trouble).hinted())
	}
	node := &corev1.Node{}
	if cluster.IsReady(device) && device.Status.NodeUID != "" && c.Get(ctx, client.ObjectKey{Name: device.NodeName()}, node) == nil {
		if trouble := nodeTrouble(node); trouble != nil {
			found.add("node", ops.CheckWarning, "it takes no Pods: "+trouble.Reason+": "+trouble.Message)
		}
	}
	return found, ctx.Err()
}

func (a *app) printRemedies(device *v1alpha1.CiscoDevice, checks []ops.Check) {
	var printed []string
	for _, check := range checks {
		lines := slices.DeleteFunc(slices.Clone(check.Remedy), func(line string) bool { return slices.Contains(printed, line) })
		if len(lines) == 0 {
			continue
		}
		if printed == nil {
			a.Printf("\nIf the device lacks them, configure these on %s. A line that needs your judgement or your own VALUE is a comment.\n", device.Name)
		}
		if printed = append(printed, lines...); check.Result == ops.CheckWarning {
			a.Printf("! %s (optional)\n", check.Name)
		} else {
			a.Printf("! %s\n", check.Name)
		}
		for _, line := range lines {
			a.Printf("%s\n", line)
		}
	}
}
