// Package nodelist keeps the names of the virtual Nodes in a Role, which is the one place where admission can look them up.
package nodelist

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/netkubelet/netkubelet/pkg/internal/kube"
	"github.com/netkubelet/netkubelet/pkg/manager/internal/install"
	"github.com/netkubelet/netkubelet/pkg/manager/internal/owned"
)

// Add starts the controller.
func Add(controllers manager.Manager, settings *install.Settings) error {
	api, key := owned.From(controllers), client.ObjectKey{Namespace: settings.Namespace, Name: settings.Role("virtual-nodes")}
	batches := &owned.Batches{}
	theList := batches.Handler(func(client.Object) client.ObjectKey { return key })
	return builder.ControllerManagedBy(controllers).Named("nodelist").
		Watches(&corev1.Node{}, theList, builder.WithPredicates(kube.ComesOrGoes)).
		Watches(&rbacv1.Role{}, theList, builder.WithPredicates(predicate.NewPredicateFuncs(func(role client.Object) bool { return client.ObjectKeyFromObject(role) == key }))).
		Complete(reconcile.Func(func(ctx context.Context, _ reconcile.Request) (reconcile.Result, error) {
			return owned.Retry(owned.IgnoreTerminating(sync(ctx, api, key, batches)))
		}))
}

func sync(ctx context.Context, api owned.API, key client.ObjectKey, batches *owned.Batches) error {
	var nodes corev1.NodeList
	if err := api.List(ctx, &nodes, client.UnsafeDisableDeepCopy); err != nil {
		return err
	}
	batches.SetSize(key, len(nodes.Items))
	var names []string
	for i := range nodes.Items {
		names = append(names, nodes.Items[i].Name)
	}
	wanted := &rbacv1.Role{ObjectMeta: owned.Meta(key.Namespace, key.Name, nil)}
	if len(names) == 0 {
		if err := api.Get(ctx, key, wanted); err != nil {
			return client.IgnoreNotFound(err)
		}
		return owned.Delete(ctx, api, wanted)
	}
	wanted.Rules = owned.Served("servednodes", names...)
	_, err := owned.Ensure(ctx, api, wanted, func(existing *rbacv1.Role) { existing.Rules = wanted.Rules })
	return err
}
