// Package bundles keeps an IOSXEConfig on each device of a bundle, and paces every change to them.
package bundles

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/util/intstr"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/predicate"

	configv1alpha1 "github.com/netkubelet/netkubelet/api/config/v1alpha1"
	"github.com/netkubelet/netkubelet/api/v1alpha1"
	"github.com/netkubelet/netkubelet/pkg/internal/kube"
	"github.com/netkubelet/netkubelet/pkg/internal/reconcile"
	"github.com/netkubelet/netkubelet/pkg/manager/internal/delegation"
	"github.com/netkubelet/netkubelet/pkg/manager/internal/install"
	"github.com/netkubelet/netkubelet/pkg/manager/internal/owned"
)

// grantRecheck is how soon a bundle that reaches into another namespace notices a change of its grant.
const grantRecheck = 30 * time.Second

type pass = reconcile.Pass[*configv1alpha1.IOSXEConfigBundle]

// Add starts the controller.
func Add(controllers manager.Manager) error {
	api := owned.From(controllers)
	bundleOf := kube.NamedBy(configv1alpha1.AnnotationBundleNamespace, configv1alpha1.AnnotationBundleName)
	bundlesOver := func(ctx context.Context, device client.Object) []reconcile.Request {
		return kube.Requests(ctx, api, &configv1alpha1.IOSXEConfigBundleList{}, func(bundle client.Object) bool {
			return deviceNamespace(bundle.(*configv1alpha1.IOSXEConfigBundle)) == device.GetNamespace()
		})
	}
	step := func(ctx context.Context, p *pass) (reconcile.Outcome, error) {
		return explain(newRollout(api, p).advance(ctx))
	}
	return builder.ControllerManagedBy(controllers).For(&configv1alpha1.IOSXEConfigBundle{}).
		WithOptions(controller.Options{MaxConcurrentReconciles: 4}).
		Watches(&configv1alpha1.IOSXEConfig{}, handler.EnqueueRequestsFromMapFunc(bundleOf)).
		Watches(&v1alpha1.CiscoDevice{}, handler.EnqueueRequestsFromMapFunc(bundlesOver),
			builder.WithPredicates(predicate.Or[client.Object](predicate.LabelChangedPredicate{}, predicate.AnnotationChangedPredicate{}))).
		Complete(&reconcile.Loop[*configv1alpha1.IOSXEConfigBundle]{
			Client: api.Client, Recorder: controllers.GetEventRecorder(install.EventSource),
			New:  func() *configv1alpha1.IOSXEConfigBundle { return &configv1alpha1.IOSXEConfigBundle{} },
			Sync: step, Finalizer: configv1alpha1.FinalizerBundle, Finalize: step,
		})
}

// explain turns the errors that need a person into outcomes.
func explain(outcome reconcile.Outcome, err error) (reconcile.Outcome, error) {
	reason := v1alpha1.ReasonNameCollision
	if denial := delegation.AsDenial(err); denial != nil {
		reason = denial.Reason
	} else if !owned.IsCollision(err) {
		return outcome, err
	}
	return reconcile.Stalled(configv1alpha1.BundleFailed, reason, "%v", err).After(delegation.RecheckInterval), nil
}

func deviceNamespace(bundle *configv1alpha1.IOSXEConfigBundle) string {
	return cmp.Or(bundle.Spec.DeviceNamespace, bundle.Namespace)
}

// rollout is one pass over a bundle. It keeps nothing: the configs say where each device is.
type rollout struct {
	api       owned.API
	bundle    *configv1alpha1.IOSXEConfigBundle
	namespace string
	actor     delegation.Actor
	reach     delegation.Reach
	members   []*member
	// absent are the names in deviceRefs that are not IOS-XE devices.
	absent []string
}

func newRollout(api owned.API, p *pass) *rollout {
	bundle := p.Object
	return &rollout{api: api, bundle: bundle, namespace: deviceNamespace(bundle), actor: delegation.Actor{
		API: api, Kind: configv1alpha1.GroupVersion.WithKind("IOSXEConfigBundle").GroupKind(),
		Namespace: bundle.Namespace, ServiceAccount: bundle.Spec.ServiceAccountName,
	}}
}

func (r *rollout) advance(ctx context.Context) (_ reconcile.Outcome, err error) {
	// A cache could hide a turn that the last pass gave, and let one device too many go.
	var configs configv1alpha1.IOSXEConfigList
	if err := r.api.Live.List(ctx, &configs, client.InNamespace(r.namespace), client.MatchingLabels{
		v1alpha1.LabelManagedBy: v1alpha1.ManagedBy, configv1alpha1.LabelBundleUID: string(r.bundle.UID),
	}); err != nil {
		return reconcile.Outcome{}, err
	}
	deleted := r.bundle.DeletionTimestamp != nil
	if deleted && len(configs.Items) == 0 {
		return reconcile.Outcome{}, nil
	}
	if deleted && r.isAbandoned(ctx) {
		return r.abandon(ctx, configs.Items)
	}
	if r.reach, err = r.actor.Reach(ctx, r.namespace); err != nil {
		return reconcile.Outcome{}, err
	}
	if outcome, err := r.findMembers(ctx, configs.Items); err != nil || !outcome.IsZero() {
		return outcome, err
	}
	r.describe()
	if err := r.passOnResync(ctx); err != nil {
		return reconcile.Outcome{}, err
	}
	if !r.bundle.Spec.Suspend || deleted {
		limit, _ := intstr.GetScaledValueFromIntOrPercent(r.bundle.Spec.MaxUnavailable, len(r.members), false) // The schema has checked it.
		for _, m := range next(r.members, max(limit, 1)) {
			if err := r.giveTurn(ctx, m); err != nil {
				return reconcile.Outcome{}, err
			}
			m.progress = taking
		}
	}
	if r.namespace != r.bundle.Namespace {
		return r.outcome().After(grantRecheck), nil
	}
	return r.outcome(), nil
}

func (r *rollout) findMembers(ctx context.Context, configs []configv1alpha1.IOSXEConfig) (reconcile.Outcome, error) {
	spec, byDevice := &r.bundle.Spec, map[string]*member{}
	for i := range configs {
		name := configs[i].DeviceName()
		byDevice[name] = &member{device: name, config: &configs[i], leaving: true}
	}
	var devices v1alpha1.CiscoDeviceList
	if err := r.api.List(ctx, &devices, client.InNamespace(r.namespace), client.UnsafeDisableDeepCopy); err != nil {
		return reconcile.Outcome{}, err
	}
	if r.bundle.DeletionTimestamp != nil {
		spec = &configv1alpha1.IOSXEConfigBundleSpec{}
	}
	if _, err := spec.Contains(&v1alpha1.CiscoDevice{}); err != nil {
		return reconcile.Stalled(configv1alpha1.BundleFailed, v1alpha1.ReasonInvalidSpec, "%v", err), nil
	}
	for i := range devices.Items {
		device := &devices.Items[i]
		selected, _ := spec.Contains(device)
		managedElsewhere := device.Annotations[v1alpha1.AnnotationConfiguredBy] != "" && !spec.Names(device.Name)
		if !selected || managedElsewhere || device.Spec.Driver != v1alpha1.DriverXE || r.reach.Check(device.Name) != nil {
			continue
		}
		m := cmp.Or(byDevice[device.Name], &member{device: device.Name})
		m.leaving, m.canary, byDevice[device.Name] = false, slices.Contains(spec.Canaries, device.Name), m
	}
	isMember := func(name string) bool { return byDevice[name] != nil && !byDevice[name].leaving }
	for _, ref := range spec.DeviceRefs {
		if err := r.reach.Check(ref.Name); err != nil {
			return reconcile.Outcome{}, err
		}
		if !isMember(ref.Name) {
			r.absent = append(r.absent, ref.Name)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(byDevice)) {
		byDevice[name].assess(&spec.Template)
		r.members = append(r.members, byDevice[name])
	}
	if i := slices.IndexFunc(spec.Canaries, func(name string) bool { return !isMember(name) }); i >= 0 {
		r.describe()
		return reconcile.Stalled(configv1alpha1.BundleFailed, v1alpha1.ReasonInvalidSpec,
			"the canary %s is not one of the bundle's devices, so no change can be proved; correct spec.canaries", spec.Canaries[i]), nil
	}
	return reconcile.Outcome{}, nil
}

func (r *rollout) describe() {
	status := &r.bundle.Status
	status.MemberDevices, status.UpdatedDevices, status.GeneratedCRs = 0, int32(len(having(r.members, done))), nil
	for _, m := range r.members {
		if !m.leaving {
			status.MemberDevices++
		}
		if m.config != nil {
			status.GeneratedCRs = append(status.GeneratedCRs, configv1alpha1.GeneratedConfig{Name: m.config.Name, Device: m.device, Phase: m.config.Status.Phase})
		}
	}
}

func (r *rollout) outcome() reconcile.Outcome {
	status := &r.bundle.Status
	count := fmt.Sprintf("%d of %d devices are up to date", status.UpdatedDevices, status.MemberDevices)
	broken, busy, waiting := having(r.members, failed), having(r.members, taking), having(r.members, due)
	switch {
	case len(broken) > 0:
		return reconcile.Stalled(configv1alpha1.BundleFailed, configv1alpha1.BundleReasonDeviceFailed, "stopped at IOSXEConfig %s: %s (%s)", broken[0].config.Name, broken[0].says(), count)
	case r.bundle.DeletionTimestamp != nil:
		return reconcile.Progressing(configv1alpha1.BundleDeleting, configv1alpha1.BundleDeleting, "%d configs are left to remove", len(r.members))
	case len(busy) > 0:
		return reconcile.Progressing(configv1alpha1.BundleProgressing, configv1alpha1.BundleProgressing, "%s; waiting for %s: %s", count, busy[0].device, busy[0].says())
	case r.bundle.Spec.Suspend:
		return reconcile.Idle(configv1alpha1.BundleSuspended, configv1alpha1.BundleSuspended, "%s; no other gets a change while spec.suspend is set", count)
	case len(waiting) > 0:
		return reconcile.Progressing(configv1alpha1.BundleProgressing, configv1alpha1.BundleProgressing, "%s; waiting for the canaries' workers to see the same inputs as %s", count, waiting[0].device)
	case len(r.absent) > 0:
		return reconcile.Progressing(configv1alpha1.BundleProgressing, configv1alpha1.IntentReasonDeviceNotFound,
			"%s; there is no CiscoDevice with driver XE named %s", count, strings.Join(r.absent, ", "))
	}
	return reconcile.Ready(configv1alpha1.BundleReady, configv1alpha1.BundleReady, "%s", count)
}

// says returns the message of the member's config.
func (m *member) says() string {
	if m.config != nil && m.config.Status.ObservedGeneration == m.config.Generation {
		if ready := meta.FindStatusCondition(m.config.Status.Conditions, v1alpha1.ConditionReady); ready != nil && ready.Reason != configv1alpha1.IntentReasonAwaitingTurn {
			return ready.Message
		}
	}
	return "its worker has yet to act on the change"
}
