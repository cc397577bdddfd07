// Package workload builds the Deployments of workers and adapters, and removes them.
package workload

import (
	"context"
	"fmt"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/netkubelet/netkubelet/api/v1alpha1"
	"github.com/netkubelet/netkubelet/pkg/manager/internal/install"
	"github.com/netkubelet/netkubelet/pkg/manager/internal/isolation"
	"github.com/netkubelet/netkubelet/pkg/manager/internal/owned"
)

// PodIndex finds a workload's Pods, by its name.
const PodIndex = "workload"

// Ensure creates the Deployment, or gives it the wanted template, which restarts its Pod.
func Ensure(ctx context.Context, api owned.API, settings *install.Settings, wanted *appsv1.Deployment) (*appsv1.Deployment, error) {
	cached := &appsv1.Deployment{}
	if err := api.Get(ctx, client.ObjectKeyFromObject(wanted), cached); client.IgnoreNotFound(err) != nil {
		return cached, err
	}
	if wanted.OwnerReferences = cached.OwnerReferences; len(wanted.OwnerReferences) == 0 {
		owner, err := release(ctx, api, settings)
		if err != nil {
			return cached, err
		}
		wanted.OwnerReferences = []metav1.OwnerReference{owner}
	}
	return owned.Ensure(ctx, api, wanted, func(existing *appsv1.Deployment) {
		existing.OwnerReferences = wanted.OwnerReferences
		existing.Spec.Replicas = wanted.Spec.Replicas
		if !IsCurrent(existing, wanted) {
			existing.Spec.Template = wanted.Spec.Template
			for key, value := range wanted.Annotations {
				metav1.SetMetaDataAnnotation(&existing.ObjectMeta, key, value)
			}
		}
	})
}

// release stands for the Helm release: the manager's ClusterRole, which can own objects in any namespace. When it is
// uninstalled, Kubernetes removes the workloads, and the manager has lost the right to bring them back.
func release(ctx context.Context, api owned.API, settings *install.Settings) (metav1.OwnerReference, error) {
	owner := metav1.OwnerReference{APIVersion: rbacv1.SchemeGroupVersion.String(), Kind: "ClusterRole", Name: settings.Role("manager")}
	var roles rbacv1.ClusterRoleList
	if err := api.Live.List(ctx, &roles, client.MatchingFields{"metadata.name": owner.Name}); err != nil {
		return owner, err
	}
	if len(roles.Items) == 0 {
		return owner, fmt.Errorf("the chart's ClusterRole %s is missing; run helm upgrade to restore it", owner.Name)
	}
	owner.UID = roles.Items[0].UID
	return owner, nil
}

// Remove deletes a workload's Deployment, which stays until its ReplicaSet
// and Pods have gone, and reports whether nothing of it is left.
func Remove(ctx context.Context, api owned.API, key client.ObjectKey) (gone bool, err error) {
	deployment := &appsv1.Deployment{}
	if err := api.Get(ctx, key, deployment); client.IgnoreNotFound(err) != nil {
		return false, err
	} else if err == nil {
		return false, owned.Delete(ctx, api, deployment, client.PropagationPolicy(metav1.DeletePropagationForeground))
	}
	var pods corev1.PodList
	if err := api.List(ctx, &pods, client.InNamespace(key.Namespace), client.MatchingFields{PodIndex: key.Name}); err != nil || len(pods.Items) > 0 {
		return false, err
	}
	err = isolation.Remove(ctx, api, key)
	return err == nil, err
}

// InNamespace handles a Namespace's events with a request for each name that its workloads give.
func InNamespace(api owned.API, name func(*appsv1.Deployment) string) handler.EventHandler {
	return handler.EnqueueRequestsFromMapFunc(func(ctx context.Context, namespace client.Object) (requests []reconcile.Request) {
		var list appsv1.DeploymentList
		_ = api.List(ctx, &list, client.InNamespace(namespace.GetName()), client.UnsafeDisableDeepCopy) // A started cache does not fail.
		for i := range list.Items {
			if key := (client.ObjectKey{Namespace: namespace.GetName(), Name: name(&list.Items[i])}); key.Name != "" {
				requests = append(requests, reconcile.Request{NamespacedName: key})
			}
		}
		return requests
	})
}

// IndexPod gives the values of PodIndex.
func IndexPod(pod client.Object) []string {
	if !owned.IsMarked(pod) {
		return nil
	}
	return []string{pod.GetLabels()[v1alpha1.LabelWorker]}
}
