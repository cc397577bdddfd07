// Package configs is the manager's part of intent, bundles aside: a device's configPrereqs,
// the status of layers and logs, and the configs that no worker serves.
package configs

import (
	"context"
	"errors"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/tools/events"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	configv1alpha1 "github.com/netkubelet/netkubelet/api/config/v1alpha1"
	"github.com/netkubelet/netkubelet/api/v1alpha1"
	"github.com/netkubelet/netkubelet/pkg/internal/kube"
	"github.com/netkubelet/netkubelet/pkg/internal/reconcile"
	"github.com/netkubelet/netkubelet/pkg/manager/internal/install"
	"github.com/netkubelet/netkubelet/pkg/manager/internal/owned"
)

type controllers struct {
	manager  manager.Manager
	api      owned.API
	settings *install.Settings
	recorder events.EventRecorder
}

// Add starts the controllers.
func Add(m manager.Manager, settings *install.Settings) error {
	c := &controllers{manager: m, api: owned.From(m), settings: settings, recorder: m.GetEventRecorder(install.EventSource)}
	return errors.Join(c.addPrereqs(), c.addLayers(),
		addUnserved(c, &configv1alpha1.IOSXEConfig{}, &configv1alpha1.IOSXEConfigList{}),
		addUnserved(c, &configv1alpha1.NXOSConfig{}, &configv1alpha1.NXOSConfigList{}))
}

func newLoop[T reconcile.Object](c *controllers, empty T, sync reconcile.Step[T]) *reconcile.Loop[T] {
	return &reconcile.Loop[T]{Client: c.api.Client, Recorder: c.recorder, New: func() T { return empty.DeepCopyObject().(T) }, Sync: sync}
}

// affected is a handler that asks for the objects of a kind that match a changed one, in its namespace or in none.
func (c *controllers) affected(kind client.ObjectList, match func(object, changed client.Object) bool) handler.EventHandler {
	return handler.EnqueueRequestsFromMapFunc(func(ctx context.Context, changed client.Object) []reconcile.Request {
		namespace := changed.GetNamespace()
		if _, clusterWide := kind.(*configv1alpha1.IOSXEConfigDefaultsList); clusterWide {
			namespace = ""
		}
		return kube.Requests(ctx, c.api, kind, func(object client.Object) bool { return match == nil || match(object, changed) }, client.InNamespace(namespace))
	})
}

// addUnserved says why no worker looks at a config, and lets it be deleted without one.
func addUnserved[T configv1alpha1.DeviceConfig](c *controllers, empty T, list client.ObjectList) error {
	loop := newLoop(c, empty, func(ctx context.Context, p *reconcile.Pass[T]) (reconcile.Outcome, error) {
		return c.whyUnserved(ctx, p.Object)
	})
	loop.Finalizer = configv1alpha1.FinalizerRelinquish
	loop.Handles = func(config T) bool {
		ctx := context.Background()
		why, _ := c.whyUnserved(ctx, config) // The cache fails only when it stops.
		return !why.IsZero() ||
			config.GetDeletionTimestamp() != nil && (configv1alpha1.LeavesDeviceAlone(config) || c.api.IsTerminating(ctx, config.GetNamespace()))
	}
	loop.Finalize = func(ctx context.Context, p *reconcile.Pass[T]) (reconcile.Outcome, error) {
		// A terminating namespace takes no events.
		if !configv1alpha1.LeavesDeviceAlone(p.Object) && !c.api.IsTerminating(ctx, p.Object.GetNamespace()) {
			p.Warning(v1alpha1.ReasonOrphaned, "no worker is left to prune %s, so its configuration stays", p.Object.DeviceName())
		}
		return reconcile.Outcome{}, nil
	}
	return builder.ControllerManagedBy(c.manager).For(empty).
		Watches(&v1alpha1.CiscoDevice{}, c.affected(list, func(config, device client.Object) bool { return config.(T).DeviceName() == device.GetName() })).
		Complete(loop)
}

func (c *controllers) whyUnserved(ctx context.Context, config configv1alpha1.DeviceConfig) (reconcile.Outcome, error) {
	if c.settings.NetworkManagement.AccessMode == v1alpha1.AccessDisabled {
		return reconcile.Stalled(configv1alpha1.IntentPending, configv1alpha1.IntentReasonPlaneDisabled,
			"the network plane is disabled; set the Helm value %s to readOnly or readWrite", accessModeValue), nil
	}
	err := c.api.Get(ctx, client.ObjectKey{Namespace: config.GetNamespace(), Name: config.DeviceName()}, &v1alpha1.CiscoDevice{}, client.UnsafeDisableDeepCopy)
	if !apierrors.IsNotFound(err) {
		return reconcile.Outcome{}, err
	}
	return reconcile.Progressing(configv1alpha1.IntentPending, configv1alpha1.IntentReasonDeviceNotFound,
		"there is no CiscoDevice %s in namespace %s; create it, or an object for another device", config.DeviceName(), config.GetNamespace()), nil
}

const accessModeValue = "topology.workerAccounts.networkManagement.accessMode"
