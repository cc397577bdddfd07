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
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/validation"
	"sigs.k8s.io/controller-runtime/pkg/client"

	configv1alpha1 "github.com/netkubelet/netkubelet/api/config/v1alpha1"
	ops "github.com/netkubelet/netkubelet/api/ops/v1alpha1"
	"github.com/netkubelet/netkubelet/pkg/cli/internal/cluster"
	"github.com/netkubelet/netkubelet/pkg/cli/internal/manifests"
	"github.com/netkubelet/netkubelet/pkg/cli/internal/ui"
	"github.com/netkubelet/netkubelet/pkg/internal/intent"
)

// lastAppliedLimit is about what fits into the annotation in which `kubectl apply` keeps a copy of an object.
const lastAppliedLimit = 250 << 10

func (a *app) importIntent() *cobra.Command {
	var families []string
	var name, policy string
	command := &cobra.Command{
		Use:   "import DEVICE",
		Short: "Print a configured device's intent",
		Long: `Print an IOSXEConfig or NXOSConfig that the device already matches, so that applying it changes nothing.

It holds what the families have keys for, less the device's defaults. Secrets are left out and named, and so is
what the keys cannot say exactly, such as an access list with an option that has no key.

The result is then compared with the device as diff does, since the cluster's IOSXEConfigDefaults, or a config of the same name,
may add to it. If it would change the device, --drift-policy revert is refused.`,
		Example: "  kubectl nk import sw1 > sw1.yaml\n  kubectl nk import sw1 --families vlan,ntp",
		Args:    takes(1, 1), ValidArgsFunction: a.firstName(deviceList),
	}
	command.Flags().StringSliceVar(&families, "families", nil, "only these families")
	command.Flags().StringVar(&name, "name", "", "the config's name (default the device's)")
	command.Flags().StringVar(&policy, "drift-policy", string(configv1alpha1.DriftReport), "report, or revert to have later drift undone")
	offer(command, "drift-policy", string(configv1alpha1.DriftReport), string(configv1alpha1.DriftRevert))
	offer(command, "families", slices.Compact(slices.Sorted(slices.Values(slices.Concat(intent.IOSXE.Families(), intent.NXOS.Families()))))...)
	timeout := timeoutFlag(command, 5*time.Minute, "the device")
	a.outputFlag(command)
	command.RunE = a.connected(func(ctx context.Context, c *cluster.Client, args []string) error {
		if policy != string(configv1alpha1.DriftReport) && policy != string(configv1alpha1.DriftRevert) {
			return errors.New("--drift-policy is report or revert")
		}
		if name != "" && len(validation.IsDNS1123Subdomain(name)) > 0 {
			return errors.New("--name may hold only small letters, digits, dashes and dots")
		}
		device, err := c.Device(ctx, args[0])
		if err != nil {
			return err
		}
		a.Notef("reading %s", device.Name)
		status, err := c.Ask(ctx, device, ops.Operation{Kind: ops.OperationConfigExport, Export: &ops.ExportQuery{Families: families}}, *timeout)
		if err != nil {
			return err
		}
		export, omissions := status.Export, omissionsOf(status.Export)
		for _, line := range omissions {
			a.Notef("%s", line)
		}
		for _, warning := range status.Warnings {
			a.Warnf("%s", warning)
		}
		if len(export.Families) == 0 {
			return fmt.Errorf("%s has nothing to import in these families, beyond its defaults and anything that was named as left out", device.Name)
		}
		if len(export.Configuration) > lastAppliedLimit {
			a.Warnf("it is too large for a plain `kubectl apply`; add --server-side")
		}
		config := newConfig(device)
		config.SetName(cmp.Or(name, device.Name))
		*config.CommonIntent() = configv1alpha1.Intent{
			ManagedFamilies: export.Families, DriftPolicy: configv1alpha1.DriftPolicy(policy),
			Source: configv1alpha1.IntentSource{Inline: &runtime.RawExtension{Raw: []byte(export.Configuration)}},
		}
		if err := a.checkImport(ctx, c, config, *timeout); err != nil {
			return err
		}
		for _, line := range omissions {
			if a.Format != "json" {
				a.Printf("# %s\n", strings.Join(strings.Fields(line), " "))
			}
		}
		return a.printManifests(config)
	})
	return command
}

// checkImport looks at what the cluster would add to an imported config, of which the device's own answer knows nothing.
func (a *app) checkImport(ctx context.Context, c *cluster.Client, config configv1alpha1.DeviceConfig, timeout time.Duration) error {
	applied, err := a.asApplied(ctx, c, config)
	if err != nil {
		return err
	}
	found := difference{Namespace: config.GetNamespace(), Device: config.DeviceName()}
	if err = found.compare(ctx, c, manifests.Overlay{Files: &manifests.Set{}, Cluster: c}, diffTarget{DeviceConfig: applied}, timeout); err != nil {
		err = fmt.Errorf("it is not certain that applying this changes nothing: %w", err)
	} else if found.ChangeCount > 0 {
		err = fmt.Errorf("with the cluster's IOSXEConfigDefaults, and any config of this name, it differs from the device in %s, the first being %s",
			ui.Count(int(found.ChangeCount), "place"), found.Changes[0].Path)
	} else if len(found.NotCompared) > 0 {
		err = fmt.Errorf("it is not certain that applying this changes nothing: the cluster's layers spell out secrets, which are not compared: %s", strings.Join(found.NotCompared, ", "))
	}
	if len(found.Conflicts) > 0 {
		a.Warnf("it names what other configs own, and so could write nothing; leave that out, as with --families. The first: %s", found.Conflicts[0])
	}
	switch {
	case err == nil:
	case ctx.Err() != nil:
		return ctx.Err()
	case config.CommonIntent().DriftPolicy == configv1alpha1.DriftRevert:
		return fmt.Errorf("%w; import without --drift-policy revert, and look at the result with `kubectl nk diff`", err)
	default:
		a.Warnf("%v; see `kubectl nk diff` before you set driftPolicy to revert", err)
	}
	return nil
}

// asApplied keeps the other fields of a config that exists, such as pruneOnRelinquish, as `kubectl apply` may.
func (a *app) asApplied(ctx context.Context, c *cluster.Client, config configv1alpha1.DeviceConfig) (configv1alpha1.DeviceConfig, error) {
	existing := config.DeepCopyObject().(configv1alpha1.DeviceConfig)
	switch err := c.Get(ctx, client.ObjectKeyFromObject(config), existing); {
	case apierrors.IsNotFound(err):
		return config, nil
	case err != nil:
		return nil, err
	case existing.DeviceName() != config.DeviceName():
		return nil, fmt.Errorf("%s exists, and is for %s; choose another name with --name", referenceTo(config), existing.DeviceName())
	}
	a.Warnf("%s exists, and applying this replaces its source and families; --name chooses another name", referenceTo(config))
	kept, imported := existing.CommonIntent(), config.CommonIntent()
	kept.ManagedFamilies, kept.Source = imported.ManagedFamilies, imported.Source
	return existing, nil
}

func omissionsOf(export *ops.Export) (lines []string) {
	for _, omitted := range []struct {
		heading string
		paths   []string
	}{
		{"Left out, as secrets; add them with secretRefs to manage them:", export.Secrets},
		{"Left out, since the families' keys cannot say them exactly:", export.Inexpressible},
	} {
		if len(omitted.paths) > 0 {
			lines = append(lines, omitted.heading)
		}
		for _, path := range omitted.paths {
			lines = append(lines, "- "+path)
		}
	}
	return lines
}
