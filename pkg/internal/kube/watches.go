package kube

import (
	"context"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

// ComesOrGoes passes over all updates.
var ComesOrGoes = predicate.Funcs{UpdateFunc: func(event.UpdateEvent) bool { return false }}

// List returns the objects of each list's kind, in the order of the kinds. It leaves the lists as they are.
func List(ctx context.Context, reader client.Reader, kinds []client.ObjectList, options ...client.ListOption) (objects []client.Object, err error) {
	for _, kind := range kinds {
		list := kind.DeepCopyObject().(client.ObjectList)
		if err := reader.List(ctx, list, options...); err != nil {
			return nil, err
		}
		if err := meta.EachListItem(list, func(item runtime.Object) error {
			objects = append(objects, item.(client.Object))
			return nil
		}); err != nil {
			return nil, err
		}
	}
	return objects, nil
}

// Requests asks for a pass over each cached object of the list's kind that matches. A nil match takes all.
func Requests(ctx context.Context, cache client.Reader, kind client.ObjectList, match func(client.Object) bool, options ...client.ListOption) (requests []reconcile.Request) {
	objects, _ := List(ctx, cache, []client.ObjectList{kind}, append(options, client.UnsafeDisableDeepCopy)...) // A started cache does not fail.
	for _, object := range objects {
		if match == nil || match(object) {
			requests = append(requests, reconcile.Request{NamespacedName: client.ObjectKeyFromObject(object)})
		}
	}
	return requests
}

// NamedBy asks for a pass over the object that two annotations of a changed one name, if they do.
func NamedBy(namespaceAnnotation, nameAnnotation string) handler.MapFunc {
	return func(_ context.Context, changed client.Object) []reconcile.Request {
		markers := changed.GetAnnotations()
		if markers[nameAnnotation] == "" {
			return nil
		}
		return []reconcile.Request{{NamespacedName: client.ObjectKey{Namespace: markers[namespaceAnnotation], Name: markers[nameAnnotation]}}}
	}
}
