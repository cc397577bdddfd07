package controllers

import (
	"context"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/netkubelet/netkubelet/api/v1alpha1"
	"github.com/netkubelet/netkubelet/pkg/adapter"
	"github.com/netkubelet/netkubelet/pkg/internal/kube"
	"github.com/netkubelet/netkubelet/pkg/internal/reconcile"
	"github.com/netkubelet/netkubelet/pkg/manager/internal/isolation"
	"github.com/netkubelet/netkubelet/pkg/manager/internal/owned"
	"github.com/netkubelet/netkubelet/pkg/manager/internal/workload"
)

// ensureWorker returns the Deployment, or an outcome that says why there is none.
func (c *reconciler) ensureWorker(ctx context.Context, p *pass, descriptor adapter.Descriptor) (*appsv1.Deployment, reconcile.Outcome, error) {
	w := worker{c.settings, p.Object, workerName(client.ObjectKeyFromObject(p.Object))}
	projections, skipped := projectIntentSecrets(p.Object.Spec.IntentSecretSources)
	showSkipped(p, skipped)
	if lapse := c.monitor.Lapse(p.Object.Namespace); lapse != nil && p.Object.Status.Worker == "" {
		if lapse.Pending {
			return nil, reconcile.Progressing(v1alpha1.ControllerPending, lapse.Reason, "%s", lapse.Message), nil
		}
		return nil, reconcile.Stalled(v1alpha1.ControllerError, lapse.Reason, "no adapter is started: %s", lapse.Message), nil
	}
	// Rivals go by this field, so it is stored before anything runs.
	if p.Object.Status.Worker == "" {
		p.Object.Status.Worker = w.name
		if err := p.Save(ctx, reconcile.Progressing(v1alpha1.ControllerConnecting, v1alpha1.ReasonWorkerStarting, "the adapter is starting")); err != nil {
			return nil, reconcile.Outcome{}, err
		}
	}
	var deployment *appsv1.Deployment
	err := c.ensureAccess(ctx, w, descriptor.Role)
	var bounds []string
	if err == nil {
		bounds, err = isolation.Ensure(ctx, c.api, c.settings, client.ObjectKey{Namespace: p.Object.Namespace, Name: w.name}, w.destinations())
	}
	if err == nil {
		deployment, err = workload.Ensure(ctx, c.api, c.settings, w.deployment(projections, bounds))
	}
	if owned.IsCollision(err) {
		outcome := reconcile.Stalled(v1alpha1.ControllerError, v1alpha1.ReasonWorkerObjectCollision, "%v; delete it, or give this NetworkController another name", err)
		p.Condition(v1alpha1.ConditionWorkerAvailable, false, outcome.Reason(), "%s", outcome.Message())
		return nil, outcome.After(collisionPoll), nil
	}
	return deployment, reconcile.Outcome{}, err
}

func showSkipped(p *pass, skipped []string) {
	if len(skipped) == 0 {
		p.RemoveCondition(v1alpha1.ConditionIntentSecretsReady)
		return
	}
	message := "intentSecretSources that are skipped: " + strings.Join(skipped, "; ")
	if shown := meta.FindStatusCondition(p.Object.Status.Conditions, v1alpha1.ConditionIntentSecretsReady); shown == nil || shown.ObservedGeneration != p.Object.Generation {
		p.Warning(v1alpha1.ReasonProjectionSkipped, "%s", message)
	}
	p.Condition(v1alpha1.ConditionIntentSecretsReady, false, v1alpha1.ReasonProjectionSkipped, "%s", message)
}

// ensureAccess begins with the account, so that a foreign one is granted nothing.
func (c *reconciler) ensureAccess(ctx context.Context, w worker, role adapter.Role) error {
	if _, err := owned.Ensure(ctx, c.api, &corev1.ServiceAccount{ObjectMeta: w.meta(w.name), AutomountServiceAccountToken: new(false)}, nil); err != nil {
		return err
	}
	assignment := w.assignment()
	if _, err := owned.Ensure(ctx, c.api, assignment, func(existing *rbacv1.Role) { existing.Rules = assignment.Rules }); err != nil {
		return err
	}
	wanted := map[string]bool{}
	for _, binding := range w.bindings(role) {
		wanted[binding.Name] = true
		if _, err := owned.Ensure(ctx, c.api, binding, func(existing *rbacv1.RoleBinding) { existing.Subjects = binding.Subjects }); err != nil {
			return err
		}
	}
	found, err := c.objectsOf(ctx, client.ObjectKeyFromObject(w.controller))
	for _, object := range found {
		if err == nil && !wanted[object.GetName()] {
			err = owned.Delete(ctx, c.api, object)
		}
	}
	return err
}

// objectsOf lists what the manager has made for a controller of that name.
func (c *reconciler) objectsOf(ctx context.Context, controller client.ObjectKey) ([]client.Object, error) {
	kinds := []client.ObjectList{&appsv1.DeploymentList{}, &rbacv1.RoleBindingList{}, &rbacv1.RoleList{}, &corev1.ServiceAccountList{}}
	return kube.List(ctx, c.api, kinds, client.InNamespace(controller.Namespace), client.MatchingLabels{v1alpha1.LabelWorker: workerName(controller)})
}

// removeWorker revokes access last, so that the adapter can release its Leases as it stops.
func (c *reconciler) removeWorker(ctx context.Context, controller client.ObjectKey) (gone bool, err error) {
	if gone, err := workload.Remove(ctx, c.api, client.ObjectKey{Namespace: controller.Namespace, Name: workerName(controller)}); !gone {
		return false, err
	}
	found, err := c.objectsOf(ctx, controller)
	for _, object := range found {
		if err == nil {
			err = owned.Delete(ctx, c.api, object)
		}
	}
	return err == nil && len(found) == 0, err
}
