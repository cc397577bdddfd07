package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	ops "github.com/netkubelet/netkubelet/api/ops/v1alpha1"
	policyv1alpha1 "github.com/netkubelet/netkubelet/api/policy/v1alpha1"
	"github.com/netkubelet/netkubelet/api/v1alpha1"
	"github.com/netkubelet/netkubelet/pkg/cli/internal/cluster"
	"github.com/netkubelet/netkubelet/pkg/cli/internal/ui"
	"github.com/netkubelet/netkubelet/pkg/internal/freeze"
)

// disruption holds the flags that reboot and upgrade share.
type disruption struct {
	unsaved
	yes          *bool
	dryRun, wait bool
	startWithin  time.Duration
	timeout      *time.Duration
}

// unsaved says what happens to a running configuration that is not saved.
type unsaved struct{ save, force bool }

func (u *unsaved) addFlags(command *cobra.Command) {
	command.Flags().BoolVar(&u.save, "save-config", false, "save an unsaved running configuration first")
	command.Flags().BoolVar(&u.force, "force", false, "go ahead despite an unsaved running configuration, which is lost")
	command.MarkFlagsMutuallyExclusive("save-config", "force")
}

func (u unsaved) String() string {
	switch {
	case u.save:
		return "is saved first"
	case u.force:
		return "IS LOST"
	}
	return "stops it; see --save-config and --force"
}

func (a *app) disruptionFlags(command *cobra.Command, startWithin time.Duration) *disruption {
	d := &disruption{yes: yesFlag(command), timeout: timeoutFlag(command, 0, "the outcome")}
	d.addFlags(command)
	command.Flags().BoolVar(&d.dryRun, "dry-run", false, "show the preview and print the manifest, and do nothing")
	command.Flags().BoolVar(&d.wait, "wait", true, "follow it to its end")
	command.Flags().DurationVar(&d.startWithin, "start-within", startWithin, "give up if the device has not been disrupted by then, as when it waits for a Lock")
	a.outputFlag(command)
	return d
}

func (d *disruption) notAfter(delay time.Duration) *metav1.Time {
	return new(metav1.NewTime(time.Now().Add(delay + d.startWithin)).Rfc3339Copy())
}

func disruptable(ctx context.Context, c *cluster.Client, name string) (*v1alpha1.CiscoDevice, error) {
	device, err := c.Device(ctx, name)
	if err == nil && device.Spec.Driver != v1alpha1.DriverXE {
		err = fmt.Errorf("%s has driver %s, and only IOS-XE devices can be rebooted or upgraded", name, device.Spec.Driver)
	}
	return device, err
}

func (a *app) preview(ctx context.Context, c *cluster.Client, device *v1alpha1.CiscoDevice, d *disruption, plan [][]string) {
	facts := cmp.Or(device.Status.Facts, &v1alpha1.DeviceFacts{})
	rows := [][]string{
		{"Device:", fmt.Sprintf("%s/%s at %s", device.Namespace, device.Name, device.Spec.Address)},
		{"Hardware:", cmp.Or(strings.TrimSpace(facts.Model+" "+strings.Join(facts.Serials, ", ")), "not known yet")},
		{"Running:", fmt.Sprintf("%s, and %s for Pods", cmp.Or(facts.Version, "a version not known yet"), ui.Count(int(cmp.Or(device.Status.AppHosting, &v1alpha1.WorkerReport{}).Apps), "app"))},
	}
	rows = append(append(rows, plan...), []string{"Any unsaved configuration:", fmt.Sprint(d.unsaved)})
	if !cluster.IsReady(device) {
		rows = append(rows, []string{"Waits, since it is not Ready:", cluster.Ready(device).Message})
	}
	if held := meta.FindStatusCondition(device.Status.Conditions, v1alpha1.ConditionMaintenance); held != nil {
		rows = append(rows, []string{"Waits its turn:", held.Message})
	}
	// The worker looks for itself, so a user who may not list Locks is only told less.
	if lock, _ := freeze.Check(ctx, c, device, policyv1alpha1.OperationDisrupt); lock != "" {
		rows = append(rows, []string{"Waits for a Lock:", lock})
	}
	if trouble := managerTrouble(ctx, c); trouble != nil {
		rows = append(rows, []string{"Waits for the manager:", trouble.Message})
	}
	// Whoever repeats an interrupted command would otherwise disrupt the device twice. A user who may not list them is told nothing.
	fences, _ := fencesOf(ctx, c, client.InNamespace(device.Namespace), []v1alpha1.CiscoDevice{*device})
	for _, row := range fences {
		for _, waiting := range row.Waiting {
			rows = append(rows, []string{"Also waiting, and will run too:", waiting})
		}
	}
	a.Notef("%s", strings.TrimSuffix(ui.Table(rows), "\n"))
}

// disrupt asks, creates the operation and follows it. build is called again after the question, so that a deadline counts from the answer.
func (a *app) disrupt(ctx context.Context, c *cluster.Client, d *disruption, question string, build func() ops.Fenced) error {
	if d.startWithin <= 0 {
		return errors.New("--start-within must be a time such as 30m")
	}
	// Nobody should be asked about what the API server will refuse.
	if err := c.Create(ctx, build(), client.DryRunAll); err != nil {
		return err
	}
	operation := build()
	if d.dryRun {
		return a.printManifests(operation)
	}
	if err := a.Confirm(ctx, *d.yes, question); err != nil {
		return err
	}
	operation = build()
	if err := c.Create(ctx, operation); err != nil {
		return err
	}
	name := referenceTo(operation)
	if a.Notef("created %s", name); !d.wait {
		return a.printObject(operation, func() { a.Printf("%s\n", name) })
	}
	live := a.Live()
	err := c.Await(ctx, operation, *d.timeout, func() bool {
		live.Show(progressOf(operation))
		return operation.FencedStatus().Finished()
	})
	if err != nil {
		return fmt.Errorf("%w, but %s goes on; deleting it cancels what has not been sent: kubectl -n %s delete %[2]s", err, name, c.Namespace)
	}
	live.Clear()
	outcome := fmt.Sprintf("%s %s: %s", name, operation.CommonStatus().Phase, findingOf(operation, cluster.Ready(operation)).hinted())
	if cluster.IsReady(operation) {
		return a.printObject(operation, func() { a.Printf("%s\n", outcome) })
	}
	if fence := operation.FencedStatus().Fence; fence == ops.FenceQuarantined || fence == ops.FenceQuarantining {
		outcome += fmt.Sprintf("\nThe device is quarantined. Check it, then see: kubectl nk fence release %s -n %s", operation.DeviceName(), c.Namespace)
	}
	return errors.Join(a.printObject(operation, func() {}), errors.New(outcome))
}

func progressOf(operation ops.Fenced) string {
	phase := cmp.Or(operation.CommonStatus().Phase, ops.PhasePending)
	view := phase
	if operation.CommonStatus().Phase != "" {
		view += ": " + cluster.Ready(operation).Message
	}
	upgrade, ok := operation.(*ops.IOSXESoftwareUpgrade)
	if !ok || upgrade.Status.TransferProgress == nil {
		return view
	}
	const mebibyte = 1 << 20
	sent := upgrade.Status.TransferProgress
	if sent.TotalBytes == 0 {
		return fmt.Sprintf("Image: %.1f MiB\n%s", float64(sent.Bytes)/mebibyte, view)
	}
	return fmt.Sprintf("Image: %s %.1f of %.1f MiB\n%s", ui.Bar(sent.Bytes, sent.TotalBytes), float64(sent.Bytes)/mebibyte, float64(sent.TotalBytes)/mebibyte, view)
}
