package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	configv1alpha1 "github.com/netkubelet/netkubelet/api/config/v1alpha1"
	"github.com/netkubelet/netkubelet/api/v1alpha1"
	"github.com/netkubelet/netkubelet/pkg/cli/internal/inventory"
	"github.com/netkubelet/netkubelet/pkg/cli/internal/manifests"
	"github.com/netkubelet/netkubelet/pkg/cli/internal/ui"
	"github.com/netkubelet/netkubelet/pkg/internal/intent"
	"github.com/netkubelet/netkubelet/pkg/internal/layers"
)

type lintReport struct {
	Checked  int                 `json:"checked"`
	Problems []manifests.Problem `json:"problems"`
	// Unchecked is what the files alone cannot show.
	Unchecked []manifests.Problem `json:"unchecked,omitempty"`
}

type linter struct {
	lintReport
	files manifests.Overlay
}

func (a *app) lint() *cobra.Command {
	var device, driver string
	command := &cobra.Command{
		Use:   "lint -f FILE...",
		Short: "Check manifests and intent, without a cluster",
		Long: `Check netkubelet's objects against the schemas and rules of this version's CRDs, and their intent as the worker would read it,
with the layers and ConfigMaps that the files hold. A file with no apiVersion or kind is read as a bare source of intent;
in a folder, only if it has one of intent's keys at its top.

It needs no cluster, and so knows neither rights nor devices. The exit code is 0 if all is well, 1 if there are problems, and 2 on an error.`,
		Example:     "  kubectl nk lint -f network/\n  kustomize build . | kubectl nk lint -f -",
		Annotations: givesVerdict,
	}
	files := filesFlag(command)
	command.Flags().StringVar(&device, "device", "", "the device to look for in a bare Network as Code model")
	command.Flags().StringVar(&driver, "driver", "", "what bare sources are for: XE (the default) or NXOS")
	offer(command, "driver", string(v1alpha1.DriverXE), string(v1alpha1.DriverNXOS))
	a.outputFlag(command)
	command.RunE = func(command *cobra.Command, more []string) error {
		parsed, err := inventory.ParseDriver(driver)
		if err != nil {
			return fmt.Errorf("--driver %w", err)
		}
		// A shell turns -f *.yaml into one flag and many arguments.
		set, err := manifests.Load(command.Context(), append(*files, more...), a.In, cmp.Or(a.connection.GivenNamespace(), metav1.NamespaceDefault))
		if err != nil {
			return err
		}
		report := lint(command.Context(), set, device, parsed)
		if report.Checked == 0 && len(report.Problems) == 0 {
			return errors.New("the files hold none of netkubelet's objects, and no intent")
		}
		return a.printLint(report, set.Foreign)
	}
	return command
}

func (a *app) printLint(report lintReport, foreign int) error {
	err := a.Print(report, func() {
		for _, problem := range report.Problems {
			a.Printf("%v\n", problem)
		}
	})
	for _, gap := range report.Unchecked {
		a.Notef("note: %v", gap)
	}
	summary := ui.Count(len(report.Problems), "problem")
	if len(report.Problems) == 0 {
		summary = "no problem in " + ui.Count(report.Checked, "document")
	}
	if foreign > 0 {
		summary += fmt.Sprintf("; %d of other kinds not checked", foreign)
	}
	if a.Notef("%s", summary); err == nil && len(report.Problems) > 0 {
		return errFindings
	}
	return err
}

var nexusEnvelope = regexp.MustCompile(`(?m)^[{\s]*"?nxos"?\s*:`)

func lint(ctx context.Context, set *manifests.Set, device string, driver v1alpha1.Driver) lintReport {
	l := &linter{files: manifests.Overlay{Files: set}}
	l.Checked, l.Problems = len(set.Documents)+len(set.Sources), append([]manifests.Problem{}, set.Problems...)
	for _, source := range set.Sources {
		platform := intent.PlatformOf(driver)
		if nexusEnvelope.Match(source.Text) {
			platform = intent.NXOS
		}
		_, err := intent.Check(platform, device, intent.Layer{Name: "as intent", Text: source.Text})
		l.judge(source.Place, err)
	}
	for _, document := range set.Documents {
		l.judge(document.Place, l.check(ctx, document))
	}
	slices.SortStableFunc(l.Problems, func(a, b manifests.Problem) int { return cmp.Or(strings.Compare(a.File, b.File), a.Line-b.Line) })
	return l.lintReport
}

func (l *linter) judge(at manifests.Place, err error) {
	if err != nil {
		l.Problems = append(l.Problems, manifests.Problem{Place: at, Message: err.Error()})
	}
}

func checkLayer(platform intent.Platform, layer intent.Layer) error {
	_, err := intent.Check(platform, "", layer)
	return err
}

func (l *linter) check(ctx context.Context, document manifests.Document) error {
	const field = "spec.configuration"
	switch object := document.Object.(type) {
	case *configv1alpha1.IOSXEConfigDefaults:
		return checkLayer(intent.IOSXE, intent.InlineLayer(field, object.Spec.Configuration))
	case *configv1alpha1.IOSXEDeviceGroupConfig:
		return cmp.Or(checkSelector(&object.Spec.DeviceSet), checkLayer(intent.IOSXE, intent.InlineLayer(field, object.Spec.Configuration)))
	case *configv1alpha1.IOSXEInterfaceGroupConfig:
		layer := intent.InterfaceGroupLayer(object)
		layer.Name = field
		return cmp.Or(checkSelector(&object.Spec.DeviceSet), checkLayer(intent.IOSXE, layer))
	case *configv1alpha1.IOSXETemplate:
		layer := intent.TemplateLayer(object, nil)
		return intent.CheckTemplate(layer.Template.Parameters, layer.Text)
	case *configv1alpha1.IOSXEConfigBundle:
		return cmp.Or(checkSelector(&object.Spec.DeviceSet), l.checkConfig(ctx, document.Place, childOf(object, "")))
	case configv1alpha1.DeviceConfig:
		return l.checkConfig(ctx, document.Place, object)
	case *v1alpha1.CiscoDevice:
		if prereqs := object.Spec.ConfigPrereqs; prereqs != nil {
			return checkLayer(intent.PlatformOf(object.Spec.Driver), intent.InlineLayer("spec.configPrereqs.configuration", prereqs.Configuration))
		}
	}
	return nil
}

func checkSelector(set *configv1alpha1.DeviceSet) error {
	_, err := set.Contains(&v1alpha1.CiscoDevice{})
	return err
}

// checkConfig asks for missing keys only if the files hold every layer that could supply them.
func (l *linter) checkConfig(ctx context.Context, at manifests.Place, config configv1alpha1.DeviceConfig) error {
	device, spec := &v1alpha1.CiscoDevice{}, config.CommonIntent()
	device.Namespace, device.Name = config.GetNamespace(), config.DeviceName()
	known := l.files.Get(ctx, client.ObjectKeyFromObject(device), device) == nil
	if known && intent.PlatformOf(device.Spec.Driver) != platformFor(config) {
		return fmt.Errorf("CiscoDevice %s has driver %s, which takes the other kind of config", device.Name, device.Spec.Driver)
	}
	finder := layers.Finder{Shared: l.files, Live: l.files, Device: device}
	found, err := finder.Find(ctx, config)
	gap := ""
	if problem, _ := errors.AsType[layers.Error](err); problem.Absent != "" {
		gap = problem.Absent + " is not in the files"
		// An NXOSConfig has no layer but its source, which can still be checked.
		if found, err = finder.Find(ctx, &configv1alpha1.NXOSConfig{Spec: configv1alpha1.NXOSConfigSpec{Intent: *spec}}); err != nil {
			found, err = &layers.Found{Layers: []intent.Layer{intent.InlineLayer("", runtime.RawExtension{Raw: []byte("{}")})}}, nil
		}
	}
	switch {
	case err != nil:
		return err
	case gap != "":
	case len(spec.SecretRefs) > 0:
		gap = "its Secrets are not read"
	case len(found.NotMember) > 0 && !known:
		gap = "the labels of its device are not known"
	}
	for _, ref := range spec.SecretRefs {
		if !slices.Contains(spec.ManagedFamilies, ref.Family) {
			return fmt.Errorf("secretRefs: the family %q is not in managedFamilies", ref.Family)
		}
	}
	request := intent.Request{Platform: platformFor(config), Device: device.Name, Families: spec.ManagedFamilies, Layers: found.Layers}
	if gap != "" {
		l.Unchecked = append(l.Unchecked, manifests.Problem{Place: at, Message: gap + ", so it was checked only in part"})
		_, _, err := intent.Draft(request)
		return err
	}
	resolved, err := intent.Resolve(request)
	if err == nil && len(resolved.Skipped()) > 0 {
		l.Unchecked = append(l.Unchecked, manifests.Problem{Place: at, Message: "not in managedFamilies, and so neither checked nor written: " + strings.Join(resolved.Skipped(), ", ")})
	}
	return err
}
