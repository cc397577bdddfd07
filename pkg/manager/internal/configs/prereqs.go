package configs

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
	"sigs.k8s.io/controller-runtime/pkg/handler"

	configv1alpha1 "github.com/netkubelet/netkubelet/api/config/v1alpha1"
	"github.com/netkubelet/netkubelet/api/v1alpha1"
	"github.com/netkubelet/netkubelet/pkg/internal/intent"
	"github.com/netkubelet/netkubelet/pkg/internal/reconcile"
	"github.com/netkubelet/netkubelet/pkg/manager/internal/owned"
)

const (
	finalizerPrereqs = "config.cisco.vk/prereqs"
	// Nothing announces that a name has come free, or that a namespace has begun to terminate.
	prereqsPoll = 5 * time.Second
)

type devicePass = reconcile.Pass[*v1alpha1.CiscoDevice]

// addPrereqs keeps a config for each device that has configPrereqs. It sets one condition, and leaves the phase alone.
func (c *controllers) addPrereqs() error {
	loop := newLoop(c, &v1alpha1.CiscoDevice{}, c.syncPrereqs)
	loop.Finalizer, loop.Finalize = finalizerPrereqs, c.finalizePrereqs
	loop.Handles = func(device *v1alpha1.CiscoDevice) bool {
		return device.Spec.ConfigPrereqs != nil || controllerutil.ContainsFinalizer(device, finalizerPrereqs)
	}
	deviceOf := handler.EnqueueRequestsFromMapFunc(func(_ context.Context, config client.Object) []reconcile.Request {
		return []reconcile.Request{{NamespacedName: client.ObjectKey{Namespace: config.GetNamespace(), Name: config.(configv1alpha1.DeviceConfig).DeviceName()}}}
	})
	return builder.ControllerManagedBy(c.manager).Named("prereqs").For(&v1alpha1.CiscoDevice{}).
		Watches(&configv1alpha1.IOSXEConfig{}, deviceOf).Watches(&configv1alpha1.NXOSConfig{}, deviceOf).
		Complete(loop)
}

// prereqsConfig returns the device's config without its intent.
func prereqsConfig(device *v1alpha1.CiscoDevice) (configv1alpha1.DeviceConfig, intent.Platform) {
	object := owned.Meta(device.Namespace, strings.TrimRight(fmt.Sprintf("%.240s", device.Name), ".")+"-prereqs", nil)
	object.Annotations = device.Markers()
	object.OwnerReferences = []metav1.OwnerReference{{APIVersion: v1alpha1.GroupVersion.String(), Kind: "CiscoDevice", Name: device.Name, UID: device.UID}}
	ref := v1alpha1.DeviceRef{Name: device.Name}
	if device.Spec.Driver == v1alpha1.DriverNXOS {
		return &configv1alpha1.NXOSConfig{ObjectMeta: object, Spec: configv1alpha1.NXOSConfigSpec{DeviceRef: ref}}, intent.NXOS
	}
	return &configv1alpha1.IOSXEConfig{ObjectMeta: object, Spec: configv1alpha1.IOSXEConfigSpec{DeviceRef: ref}}, intent.IOSXE
}

func (c *controllers) syncPrereqs(ctx context.Context, p *devicePass) (reconcile.Outcome, error) {
	device := p.Object
	unmet := func(reason, format string, args ...any) reconcile.Outcome {
		p.Condition(configv1alpha1.ConditionConfigPrereqsReady, false, reason, format+"; the Node takes no new Pods meanwhile", args...)
		return reconcile.Outcome{}
	}
	prereqs := device.Spec.ConfigPrereqs
	if prereqs == nil {
		p.RemoveCondition(configv1alpha1.ConditionConfigPrereqsReady)
		return c.removePrereqs(ctx, p, false), nil
	}
	if c.settings.NetworkManagement.AccessMode != v1alpha1.AccessReadWrite {
		return unmet(configv1alpha1.IntentReasonReadOnly, "configPrereqs needs the Helm value %s to be readWrite; set that, or remove configPrereqs", accessModeValue), nil
	}
	wanted, platform := prereqsConfig(device)
	families, problem := intent.Check(platform, device.Name, intent.InlineLayer("configPrereqs.configuration", prereqs.Configuration))
	if len(prereqs.ManagedFamilies) > 0 {
		families = prereqs.ManagedFamilies
	} else if problem != nil {
		return unmet(configv1alpha1.IntentReasonInvalidIntent, "%v", problem), nil
	} else if len(families) == 0 {
		return unmet(configv1alpha1.IntentReasonInvalidIntent, "configPrereqs.configuration is empty; fill it, or remove configPrereqs"), nil
	}
	shape := func(config configv1alpha1.DeviceConfig) {
		spec := config.CommonIntent()
		spec.ManagedFamilies, spec.DriftPolicy, spec.PruneOnRelinquish = slices.Clone(families), configv1alpha1.DriftRevert, true
		spec.Source = configv1alpha1.IntentSource{Inline: prereqs.Configuration.DeepCopy()}
		if resync := device.Annotations[v1alpha1.AnnotationResync]; resync != "" {
			config.GetAnnotations()[v1alpha1.AnnotationResync] = resync
		}
	}
	shape(wanted)
	config, err := owned.Ensure(ctx, c.api, wanted, shape)
	if err != nil {
		return unmet(v1alpha1.ReasonRetrying, "%v", err).After(prereqsPoll), nil
	}
	ready := meta.FindStatusCondition(config.CommonStatus().Conditions, v1alpha1.ConditionReady)
	switch {
	case ready == nil || ready.ObservedGeneration != config.GetGeneration():
		return unmet(configv1alpha1.IntentPending, "waiting for the network worker to apply %s", config.GetName()), nil
	case ready.Status != metav1.ConditionTrue:
		return unmet(ready.Reason, "%s: %s", config.GetName(), ready.Message), nil
	}
	p.Condition(configv1alpha1.ConditionConfigPrereqsReady, true, ready.Reason, "the device has its configPrereqs")
	return reconcile.Outcome{}, nil
}

func (c *controllers) finalizePrereqs(ctx context.Context, p *devicePass) (reconcile.Outcome, error) {
	device := p.Object
	orphan := device.Annotations[v1alpha1.AnnotationDeletionPolicy] == v1alpha1.DeletionPolicyOrphan ||
		device.Annotations[configv1alpha1.AnnotationForcePrereqsSkip] == "true" ||
		device.Status.Workers.NetworkManagement == "" || c.api.IsTerminating(ctx, device.Namespace)
	// The apps go first, since they use this configuration.
	if ready := meta.FindStatusCondition(device.Status.Conditions, v1alpha1.ConditionReady); !orphan && (ready == nil || ready.Reason != v1alpha1.ReasonRemovingConfig) {
		return reconcile.Outcome{}.After(prereqsPoll), nil
	}
	return c.removePrereqs(ctx, p, orphan), nil
}

// removePrereqs returns the zero outcome once the config is gone.
func (c *controllers) removePrereqs(ctx context.Context, p *devicePass, orphan bool) reconcile.Outcome {
	wanted, _ := prereqsConfig(p.Object)
	config := wanted.DeepCopyObject().(configv1alpha1.DeviceConfig)
	err := c.api.Live.Get(ctx, client.ObjectKeyFromObject(wanted), config)
	if apierrors.IsNotFound(err) || err == nil && !owned.Matches(config, wanted) {
		return reconcile.Outcome{}
	}
	if err == nil && orphan {
		err = owned.Orphan(ctx, c.api, config)
	}
	if err == nil {
		err = owned.Delete(ctx, c.api, config)
	}
	if err != nil {
		p.Condition(configv1alpha1.ConditionConfigPrereqsReady, false, v1alpha1.ReasonRetrying, "removing %s: %v", config.GetName(), err)
	}
	return reconcile.Outcome{}.After(prereqsPoll)
}
