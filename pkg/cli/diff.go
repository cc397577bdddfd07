package cli

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	configv1alpha1 "github.com/netkubelet/netkubelet/api/config/v1alpha1"
	ops "github.com/netkubelet/netkubelet/api/ops/v1alpha1"
	"github.com/netkubelet/netkubelet/api/v1alpha1"
	"github.com/netkubelet/netkubelet/pkg/cli/internal/cluster"
	"github.com/netkubelet/netkubelet/pkg/cli/internal/manifests"
	"github.com/netkubelet/netkubelet/pkg/cli/internal/ui"
	"github.com/netkubelet/netkubelet/pkg/internal/intent"
	"github.com/netkubelet/netkubelet/pkg/internal/layers"
)

// maxPlanBytes is the bound of PlanQuery.Configuration.
const maxPlanBytes = 512 << 10

type difference struct {
	Namespace string `json:"namespace"`
	Device    string `json:"device"`
	Config    string `json:"config"`
	ops.Plan
	// NotCompared names the secrets that the layers spell out, which are not sent.
	NotCompared []string `json:"notCompared,omitempty"`
	Warnings    []string `json:"warnings,omitempty"`
	Error       string   `json:"error,omitempty"`
}

type diffReport struct {
	Diffs []difference `json:"diffs"`
	// NotCompared is what else in the files could change a device.
	NotCompared []manifests.Problem `json:"notCompared,omitempty"`
}

func (a *app) diff() *cobra.Command {
	var device string
	command := &cobra.Command{
		Use:   "diff -f FILE...",
		Short: "Show what applying intent would change on the devices",
		Long: `Compare devices with the configs and bundles in the files, and with those in the cluster that use a layer or ConfigMap of the files.
Removals by pruning are included. Nothing is written to a device or claimed, and no config is touched.

Secrets that secretRefs names are compared by the worker, as the cluster has them. A secret that the intent spells out, and a Secret
in the files, are not sent. They are named as not compared, and so are a device's configPrereqs and new labels, and a NetworkControllerConfig.
The exit code is 0 if nothing that was compared would change, 1 if something would, and 2 on an error.`,
		Example:     "  kubectl nk diff -f access.yaml\n  kubectl nk diff -f vlans.yaml --device sw1    # a bare source",
		Annotations: givesVerdict,
	}
	files, timeout := filesFlag(command), timeoutFlag(command, 2*time.Minute, "each device")
	command.Flags().StringVar(&device, "device", "", "compare only this device; a bare source needs it")
	_ = command.RegisterFlagCompletionFunc("device", a.names(deviceList)) // The flag exists.
	a.outputFlag(command)
	command.RunE = a.connected(func(ctx context.Context, c *cluster.Client, more []string) error {
		set, err := a.readValid(ctx, c, append(*files, more...))
		if err != nil {
			return err
		}
		planned := manifests.Overlay{Files: set, Cluster: c}
		targets, err := diffTargets(ctx, c, planned, device)
		if err != nil {
			return err
		}
		a.Notef("comparing %s", ui.Count(len(targets), "config"))
		results := make([]difference, len(targets))
		cluster.Each(len(targets), func(i int) {
			results[i] = difference{Namespace: targets[i].GetNamespace(), Device: targets[i].DeviceName(), Config: targets[i].title}
			if err := results[i].compare(ctx, c, planned, targets[i], *timeout); err != nil {
				results[i].Error = cluster.Explain(err).Error()
			}
		})
		return a.reportDiff(diffReport{results, beyondDiff(ctx, c, set, device)})
	})
	return command
}

func (d *difference) compare(ctx context.Context, c *cluster.Client, planned manifests.Overlay, target diffTarget, timeout time.Duration) error {
	device, err := c.DeviceIn(ctx, d.Namespace, d.Device)
	if err != nil {
		return err
	}
	if intent.PlatformOf(device.Spec.Driver) != platformFor(target.DeviceConfig) {
		return fmt.Errorf("the device has driver %s, so its config must be of the kind %s", device.Spec.Driver, kindOf(newConfig(device)))
	}
	if owner := device.Annotations[v1alpha1.AnnotationConfiguredBy]; owner != "" {
		return fmt.Errorf("the device's configuration belongs to %s, so nothing would be applied", owner)
	}
	query, withheld, err := planQuery(ctx, planned, target)
	if err != nil {
		return err
	}
	status, err := c.Ask(ctx, device, ops.Operation{Kind: ops.OperationConfigPlan, Plan: query}, timeout)
	if err != nil {
		return err
	}
	d.Plan, d.NotCompared, d.Warnings = *status.Plan, withheld.Secrets, status.Warnings
	if query.Prune && len(withheld.Families) > 0 {
		d.Warnings = append(d.Warnings, "removals are not shown for "+strings.Join(withheld.Families, ", ")+"; move the secrets to secretRefs to see them")
	}
	if policy := target.CommonIntent().DriftPolicy; d.ChangeCount > 0 && policy != configv1alpha1.DriftRevert {
		d.Warnings = append(d.Warnings, fmt.Sprintf("driftPolicy is %s, so this is written only once it is revert", policy))
	}
	return nil
}

// planQuery merges the layers here, so that the worker reads nothing on behalf of a user who could not.
func planQuery(ctx context.Context, planned manifests.Overlay, target diffTarget) (*ops.PlanQuery, intent.Withheld, error) {
	spec, device := target.CommonIntent(), &v1alpha1.CiscoDevice{}
	if err := planned.Get(ctx, client.ObjectKey{Namespace: target.GetNamespace(), Name: target.DeviceName()}, device); err != nil {
		return nil, intent.Withheld{}, err
	}
	query := &ops.PlanQuery{
		ConfigName: target.GetName(), ManagedFamilies: spec.ManagedFamilies, SecretRefs: spec.SecretRefs,
		Prune: spec.PruneOnRelinquish, TargetYangVersion: spec.TargetYangVersion,
	}
	found := &layers.Found{Layers: target.layers}
	if target.layers == nil {
		var err error
		if found, err = (layers.Finder{Shared: workersDefaults{planned, query}, Live: planned, Device: device}).Find(ctx, target.DeviceConfig); err != nil {
			return nil, intent.Withheld{}, err
		}
	}
	body, withheld, err := intent.Draft(intent.Request{Platform: platformFor(target.DeviceConfig), Device: device.Name, Families: spec.ManagedFamilies, Layers: found.Layers})
	if len(body) > maxPlanBytes {
		err = fmt.Errorf("the intent has %d KiB and a query holds %d; split it over several configs", len(body)>>10, maxPlanBytes>>10)
	}
	query.Configuration, query.PartialFamilies = string(body), withheld.Families
	return query, withheld, err
}

// workersDefaults leaves the cluster's IOSXEConfigDefaults to the worker, for a user whose rights end at a namespace.
type workersDefaults struct {
	manifests.Overlay
	query *ops.PlanQuery
}

func (w workersDefaults) List(ctx context.Context, into client.ObjectList, options ...client.ListOption) error {
	err := w.Overlay.List(ctx, into, options...)
	if w.query.WithDefaults = apierrors.IsForbidden(err); w.query.WithDefaults {
		return manifests.Overlay{Files: w.Files}.List(ctx, into, options...)
	}
	return err
}

func (a *app) reportDiff(report diffReport) error {
	err := a.Print(report, func() {
		for _, result := range report.Diffs {
			a.printDifference(result)
		}
	})
	changes, failed, blocked, partial := 0, 0, false, len(report.NotCompared) > 0
	for _, result := range report.Diffs {
		note := func(text string) { a.Warnf("%s on %s: %s", result.Config, result.Device, text) }
		if changes += int(result.ChangeCount); result.Error != "" {
			failed++
			a.Notef("error: %s on %s: %s", result.Config, result.Device, result.Error)
		}
		for _, conflict := range result.Conflicts {
			blocked = true
			note(conflict + ", so nothing would be written")
		}
		for _, warning := range result.Warnings {
			note(warning)
		}
		if len(result.NotCompared) > 0 {
			partial = true
			note("secrets that the intent spells out are not compared: " + strings.Join(result.NotCompared, ", "))
		}
	}
	for _, gap := range report.NotCompared {
		a.Warnf("%v", gap)
	}
	switch {
	case err != nil:
		return err
	case failed > 0:
		return fmt.Errorf("%d of %s could not be compared", failed, ui.Count(len(report.Diffs), "config"))
	case changes > 0:
		a.Notef("%s", ui.Count(changes, "difference"))
		return errFindings
	}
	summary := "no difference"
	if partial {
		summary += " in what was compared"
	}
	if blocked {
		summary += ", but see the conflicts"
	}
	a.Notef("%s", summary)
	return nil
}

func (a *app) printDifference(d difference) {
	if d.ChangeCount == 0 {
		return
	}
	a.Printf("--- %s/%s\n+++ %s\n", d.Namespace, d.Device, d.Config)
	side := func(sign, path, value string) {
		switch value {
		case intent.Absent:
		case intent.Present:
			a.Printf("%s %s\n", sign, path)
		default:
			a.Printf("%s %s: %s\n", sign, path, strings.ReplaceAll(value, "\n", "\n"+sign+"   "))
		}
	}
	family := ""
	for _, change := range d.Changes {
		if change.Family != family {
			family = change.Family
			a.Printf("@@ %s @@\n", family)
		}
		side("-", change.Path, change.Observed)
		side("+", change.Path, change.Desired)
	}
	if more := int(d.ChangeCount) - len(d.Changes); more > 0 {
		a.Printf("… and %d more, which do not fit into a result\n", more)
	}
}
