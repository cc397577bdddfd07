package operations

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/controller-runtime/pkg/client"

	configv1alpha1 "github.com/netkubelet/netkubelet/api/config/v1alpha1"
	opsv1alpha1 "github.com/netkubelet/netkubelet/api/ops/v1alpha1"
	"github.com/netkubelet/netkubelet/api/v1alpha1"
	"github.com/netkubelet/netkubelet/pkg/device"
	"github.com/netkubelet/netkubelet/pkg/internal/datatree"
	"github.com/netkubelet/netkubelet/pkg/internal/intent"
	"github.com/netkubelet/netkubelet/pkg/internal/kube"
	"github.com/netkubelet/netkubelet/pkg/internal/layers"
	"github.com/netkubelet/netkubelet/pkg/operations/internal/output"
	"github.com/netkubelet/netkubelet/pkg/worker"
)

// targetOf is the one that the device's configs use, so that their sealed secrets compare.
func targetOf(served *worker.Device, version string) intent.Target {
	facts := served.Health().Facts
	return intent.Target{Version: cmp.Or(version, facts.Version), Model: facts.Model, Salt: string(served.Object().UID)}
}

// inventories returns what each of the device's configs owns, by name.
func (i *inspector) inventories(ctx context.Context, served *worker.Device) (map[string]intent.Inventory, error) {
	var list client.ObjectList = &configv1alpha1.IOSXEConfigList{}
	if served.Object().Spec.Driver == v1alpha1.DriverNXOS {
		list = &configv1alpha1.NXOSConfigList{}
	}
	configs, err := kube.List(ctx, i.worker.Manager.GetAPIReader(), []client.ObjectList{list}, client.InNamespace(i.worker.Namespace), client.MatchingFields{"spec.deviceRef.name": served.Name})
	if err != nil {
		return nil, device.Errorf(device.Busy, "cannot read what the device's configs own: %w", err)
	}
	owned := map[string]intent.Inventory{}
	for _, config := range configs {
		// An inventory that cannot be read is reported on its own object.
		owned[config.GetName()], _ = intent.DecodeInventory(config.(configv1alpha1.DeviceConfig).IntentStatus().Inventory)
	}
	return owned, nil
}

func (i *inspector) readConfig(ctx context.Context, served *worker.Device, paths []datatree.Path) (config device.Config, err error) {
	err = askIn(ctx, i.configs, served, func(ctx context.Context, session device.ConfigInspector) (err error) {
		config, err = session.ReadConfig(ctx, paths)
		return err
	})
	return config, err
}

// readOffered reads the paths less those that the device refuses, as a router does those of a switch.
func (i *inspector) readOffered(ctx context.Context, served *worker.Device, paths []datatree.Path) (device.Config, error) {
	config, err := i.readConfig(ctx, served, paths)
	if device.ClassOf(err) != device.Rejected {
		return config, err
	}
	var refused []string
	offered := slices.DeleteFunc(slices.Clone(paths), func(path datatree.Path) bool {
		_, err := i.readConfig(ctx, served, []datatree.Path{path})
		if device.ClassOf(err) == device.Rejected {
			refused = append(refused, "the device would not show "+path.String())
		}
		return device.ClassOf(err) == device.Rejected
	})
	if len(offered) == 0 {
		return config, err
	}
	config, err = i.readConfig(ctx, served, offered)
	config.Warnings = append(config.Warnings, refused...)
	return config, err
}

func (i *inspector) export(ctx context.Context, served *worker.Device, query *opsv1alpha1.ExportQuery, status *opsv1alpha1.OperationStatus) error {
	exporter, err := intent.NewExporter(intent.PlatformOf(served.Object().Spec.Driver), cmp.Or(query, &opsv1alpha1.ExportQuery{}).Families, targetOf(served, ""))
	if err != nil {
		return layers.Invalid(err)
	}
	config, err := i.readOffered(ctx, served, exporter.Reads())
	if err != nil {
		return err
	}
	export, err := exporter.Export(config.Root)
	if err == nil && len(export.Body) > output.MaxBytes {
		err = fmt.Errorf("the intent has %d KiB and a result holds %d; ask for a few families at a time", len(export.Body)>>10, output.MaxBytes>>10)
	}
	if err != nil {
		return layers.Invalid(err)
	}
	status.Export = &opsv1alpha1.Export{Families: export.Families, Configuration: string(export.Body), Secrets: notes(export.Secrets), Inexpressible: notes(export.Inexpressible)}
	status.Warnings = notes(config.Warnings)
	return nil
}

func (i *inspector) resolve(ctx context.Context, served *worker.Device, query *opsv1alpha1.PlanQuery) (*intent.Intent, error) {
	request := intent.Request{Platform: intent.PlatformOf(served.Object().Spec.Driver), Device: served.Name, Families: query.ManagedFamilies}
	if query.WithDefaults && request.Platform == intent.IOSXE {
		defaults, err := layers.Finder{Shared: i.worker.Manager.GetClient()}.Defaults(ctx)
		if err != nil {
			return nil, device.Errorf(device.Busy, "cannot read the IOSXEConfigDefaults: %w", err)
		}
		request.Layers = defaults.Layers
	}
	secrets, err := layers.Secrets(query.SecretRefs, served.Secret)
	if err != nil {
		return nil, err
	}
	request.Layers = slices.Concat(request.Layers, []intent.Layer{{Name: "the configuration", Text: []byte(query.Configuration)}}, secrets)
	resolved, err := intent.Resolve(request)
	if err != nil {
		return nil, layers.Invalid(err)
	}
	return resolved, nil
}

func (i *inspector) plan(ctx context.Context, served *worker.Device, query *opsv1alpha1.PlanQuery, status *opsv1alpha1.OperationStatus) error {
	resolved, err := i.resolve(ctx, served, query)
	if err != nil {
		return err
	}
	owned, err := i.inventories(ctx, served)
	if err != nil {
		return err
	}
	options := intent.Options{Inventory: owned[query.ConfigName].Without(query.PartialFamilies), Prune: query.Prune, Others: owned}
	delete(owned, query.ConfigName)
	desired := resolved.Translate(targetOf(served, query.TargetYangVersion))
	config, err := i.readConfig(ctx, served, desired.Reads(options.Inventory))
	if err != nil {
		return device.Errorf(device.ClassOf(err), "%s", resolved.Redact(err.Error()))
	}
	plan := desired.Plan(config.Root, options)
	status.Warnings, status.Plan = notes(config.Warnings), &opsv1alpha1.Plan{ChangeCount: int32(len(plan.Changes))}
	for _, conflict := range plan.Conflicts {
		status.Plan.Conflicts = append(status.Plan.Conflicts, resolved.Redact(conflict.Path)+" is owned by the config "+conflict.Owner)
	}
	status.Plan.Conflicts = notes(status.Plan.Conflicts)

	const overhead, maxValue = 64, 4 << 10
	room := output.MaxBytes
	shown := func(text string) string { return output.Cut(resolved.Redact(text), maxValue) }
	for _, change := range plan.Changes {
		drift := configv1alpha1.IntentDrift{Family: change.Family, Path: shown(change.Path), Desired: shown(change.Desired), Observed: shown(redactNative(change))}
		if room -= overhead + len(drift.Path) + len(drift.Desired) + len(drift.Observed); room < 0 {
			break
		}
		status.Plan.Changes = append(status.Plan.Changes, drift)
	}
	return nil
}

var listKeys = regexp.MustCompile(`\[[^]]*]`)

// redactNative holds what the family native can read, which is anything, to the rules for a show command's output.
// A path's last steps read much as the command does, as in ip/nhrp/authentication.
func redactNative(change intent.Change) string {
	if change.Family != "native" || change.Observed == intent.Absent || change.Observed == intent.Present {
		return change.Observed
	}
	line := change.Observed
	for _, step := range slices.Backward(strings.Split(listKeys.ReplaceAllString(change.Path, ""), "/")) {
		if line = step + " " + line; output.Redact(line) != line {
			return intent.Hidden
		}
	}
	return change.Observed
}
