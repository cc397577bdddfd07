package bundles

import (
	"context"
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	configv1alpha1 "github.com/netkubelet/netkubelet/api/config/v1alpha1"
	"github.com/netkubelet/netkubelet/api/v1alpha1"
	"github.com/netkubelet/netkubelet/pkg/internal/intent"
	"github.com/netkubelet/netkubelet/pkg/internal/reconcile"
	"github.com/netkubelet/netkubelet/pkg/manager/internal/delegation"
	"github.com/netkubelet/netkubelet/pkg/manager/internal/owned"
)

const maxNameLength = 253

func (r *rollout) newConfig(device string) *configv1alpha1.IOSXEConfig {
	name := r.bundle.Name + "-" + device
	if r.namespace != r.bundle.Namespace {
		name = r.bundle.Namespace + "-" + name
	}
	if len(name) > maxNameLength {
		name = strings.TrimRight(fmt.Sprintf("%.230s", name), ".") + "-" + intent.Digest(name)
	}
	config := &configv1alpha1.IOSXEConfig{
		ObjectMeta: owned.Meta(r.namespace, name, map[string]string{configv1alpha1.LabelBundleUID: string(r.bundle.UID)}),
		Spec:       configv1alpha1.IOSXEConfigSpec{DeviceRef: v1alpha1.DeviceRef{Name: device}, IOSXEIntent: *r.bundle.Spec.Template.DeepCopy()},
	}
	config.Annotations = map[string]string{configv1alpha1.AnnotationBundleNamespace: r.bundle.Namespace, configv1alpha1.AnnotationBundleName: r.bundle.Name}
	return config
}

// may returns a Denial unless the bundle's grant and account allow this on the config.
func (r *rollout) may(ctx context.Context, verb string, config *configv1alpha1.IOSXEConfig) error {
	if err := r.reach.Check(config.DeviceName()); err != nil {
		return err
	}
	if source := r.bundle.Spec.Template.Source.ConfigMapRef; source != nil && verb != "delete" {
		if err := r.actor.May(ctx, "get", corev1.Resource("configmaps"), client.ObjectKey{Namespace: r.namespace, Name: source.Name}); err != nil {
			return err
		}
	}
	return r.actor.May(ctx, verb, configv1alpha1.GroupVersion.WithResource("iosxeconfigs").GroupResource(), client.ObjectKeyFromObject(config))
}

// giveTurn takes a member one step on: its config is created, brought up to the template, released, or deleted.
func (r *rollout) giveTurn(ctx context.Context, m *member) error {
	switch {
	case m.config == nil:
		config := r.newConfig(m.device)
		if err := r.may(ctx, "create", config); err != nil {
			return err
		}
		err := r.api.Create(ctx, config)
		if apierrors.IsAlreadyExists(err) {
			return &owned.Collision{Kind: "IOSXEConfig", Name: config.Name}
		}
		return owned.IgnoreTerminating(err)
	case m.leaving:
		if err := r.may(ctx, "delete", m.config); err != nil {
			return err
		}
		return owned.Delete(ctx, r.api, m.config)
	case m.outdated:
		m.config.Spec.IOSXEIntent = *r.bundle.Spec.Template.DeepCopy()
	default:
		metav1.SetMetaDataAnnotation(&m.config.ObjectMeta, configv1alpha1.AnnotationReleasedIntent, m.config.Status.IntentHash)
	}
	return r.update(ctx, m.config)
}

func (r *rollout) update(ctx context.Context, config *configv1alpha1.IOSXEConfig) error {
	if err := r.may(ctx, "update", config); err != nil {
		return err
	}
	return r.api.Update(ctx, config)
}

// passOnResync asks every config for a check now. That releases no change.
func (r *rollout) passOnResync(ctx context.Context) error {
	resync := r.bundle.Annotations[v1alpha1.AnnotationResync]
	if resync == r.bundle.Status.LastHandledResync {
		return nil
	}
	for _, m := range r.members {
		if m.config == nil || m.leaving || m.config.Annotations[v1alpha1.AnnotationResync] == resync {
			continue
		}
		metav1.SetMetaDataAnnotation(&m.config.ObjectMeta, v1alpha1.AnnotationResync, resync)
		if err := r.update(ctx, m.config); err != nil {
			return err
		}
	}
	r.bundle.Status.LastHandledResync = resync
	return nil
}

// isAbandoned reports whether a deleted bundle is to leave its devices as they are.
func (r *rollout) isAbandoned(ctx context.Context) bool {
	return r.bundle.Annotations[v1alpha1.AnnotationDeletionPolicy] == v1alpha1.DeletionPolicyOrphan || r.api.IsTerminating(ctx, r.bundle.Namespace)
}

// abandon deletes the configs without pruning. Those that the bundle may no longer touch stay, for their namespace's owner.
func (r *rollout) abandon(ctx context.Context, configs []configv1alpha1.IOSXEConfig) (_ reconcile.Outcome, err error) {
	r.reach, err = r.actor.Reach(ctx, r.namespace)
	for i := 0; i < len(configs) && err == nil; i++ {
		if err = r.may(ctx, "delete", &configs[i]); err == nil {
			err = owned.Orphan(ctx, r.api, &configs[i])
		}
		if err == nil {
			err = owned.Delete(ctx, r.api, &configs[i])
		}
	}
	if delegation.AsDenial(err) != nil {
		err = nil
	}
	return reconcile.Outcome{}, err
}
