// Package routing labels each Pod on a virtual Node with its worker, and keeps an outage of management access from evicting it.
package routing

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/netkubelet/netkubelet/api/v1alpha1"
	"github.com/netkubelet/netkubelet/pkg/internal/kube"
	"github.com/netkubelet/netkubelet/pkg/manager/internal/owned"
)

const (
	// AnnotationEvictWhenUnreachable is on the Node of a device that opted into eviction.
	AnnotationEvictWhenUnreachable = "cisco.vk/evict-when-unreachable"
	// NodeIndex finds Pods by the name of their Node.
	NodeIndex = "spec.nodeName"

	// The API server gives this to Pods that say nothing themselves.
	defaultTolerationSeconds = 300
)

type router struct{ api client.Client }

// Add starts the controller.
func Add(controllers manager.Manager) error {
	err := controllers.GetFieldIndexer().IndexField(context.Background(), &corev1.Pod{}, NodeIndex, func(pod client.Object) []string {
		return []string{pod.(*corev1.Pod).Spec.NodeName}
	})
	if err != nil {
		return err
	}
	r := router{controllers.GetClient()}
	return builder.ControllerManagedBy(controllers).Named("routing").
		For(&corev1.Pod{}).
		WithOptions(controller.Options{MaxConcurrentReconciles: 8}).
		Watches(&corev1.Node{}, handler.EnqueueRequestsFromMapFunc(r.podsOn), builder.WithPredicates(predicate.LabelChangedPredicate{})).
		Complete(r)
}

func (r router) podsOn(ctx context.Context, node client.Object) []reconcile.Request {
	return kube.Requests(ctx, r.api, &corev1.PodList{}, nil, client.MatchingFields{NodeIndex: node.GetName()})
}

func (r router) Reconcile(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
	pod, node := &corev1.Pod{}, &corev1.Node{}
	err := r.api.Get(ctx, request.NamespacedName, pod)
	if err == nil {
		// The cache holds our Nodes only.
		err = r.api.Get(ctx, client.ObjectKey{Name: pod.Spec.NodeName}, node, client.UnsafeDisableDeepCopy)
	}
	if err != nil {
		return reconcile.Result{}, client.IgnoreNotFound(err)
	}
	before := pod.DeepCopy()
	if route(pod, node); equality.Semantic.DeepEqual(before, pod) {
		return reconcile.Result{}, nil
	}
	err = r.api.Patch(ctx, pod, client.MergeFromWithOptions(before, client.MergeFromWithOptimisticLock{}))
	return owned.Retry(client.IgnoreNotFound(err))
}

func route(pod *corev1.Pod, node *corev1.Node) {
	metav1.SetMetaDataLabel(&pod.ObjectMeta, v1alpha1.LabelRoutedTo, node.Labels[v1alpha1.LabelWorker])
	if node.Annotations[AnnotationEvictWhenUnreachable] == "true" {
		return
	}
	for i, toleration := range pod.Spec.Tolerations {
		ofOutage := toleration.Key == corev1.TaintNodeNotReady || toleration.Key == corev1.TaintNodeUnreachable
		if ofOutage && ptr.Deref(toleration.TolerationSeconds, 0) == defaultTolerationSeconds {
			pod.Spec.Tolerations[i].TolerationSeconds = nil
		}
	}
}

// TrimPod is the cache's transform. The manager sees every Pod in the cluster, so it keeps
// only what it reads; above all it keeps no environment, which may hold secrets.
func TrimPod(object any) (any, error) {
	pod, ok := object.(*corev1.Pod)
	if !ok {
		return object, nil
	}
	pod.Annotations, pod.ManagedFields = nil, nil
	pod.Spec = corev1.PodSpec{NodeName: pod.Spec.NodeName, Tolerations: pod.Spec.Tolerations, TerminationGracePeriodSeconds: pod.Spec.TerminationGracePeriodSeconds}
	pod.Status = corev1.PodStatus{Phase: pod.Status.Phase}
	return pod, nil
}
