// Package devices reconciles CiscoDevices: their Nodes, which workers serve them, their status and their deletion.
package devices

import (
	"context"
	"errors"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/tools/events"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/predicate"

	"github.com/netkubelet/netkubelet/api/v1alpha1"
	"github.com/netkubelet/netkubelet/pkg/internal/kube"
	"github.com/netkubelet/netkubelet/pkg/internal/reconcile"
	"github.com/netkubelet/netkubelet/pkg/manager/internal/access"
	"github.com/netkubelet/netkubelet/pkg/manager/internal/enforcement"
	"github.com/netkubelet/netkubelet/pkg/manager/internal/install"
	"github.com/netkubelet/netkubelet/pkg/manager/internal/owned"
	"github.com/netkubelet/netkubelet/pkg/manager/internal/workers"
)

const (
	waitPoll = 500 * time.Millisecond
	// Nothing announces that a foreign Node of our name has gone.
	collisionPoll = 10 * time.Second
)

type pass = reconcile.Pass[*v1alpha1.CiscoDevice]

type reconciler struct {
	api      owned.API
	settings *install.Settings
	access   *access.Controller
	workers  *workers.Controller
	monitor  *enforcement.Monitor
	recorder events.EventRecorder
	seats    seats
}

// Add starts the controller.
func Add(controllers manager.Manager, settings *install.Settings, grants *access.Controller, pool *workers.Controller, monitor *enforcement.Monitor) error {
	c := &reconciler{api: owned.From(controllers), settings: settings, access: grants, workers: pool, monitor: monitor,
		recorder: controllers.GetEventRecorder(install.EventSource)}
	indexer := controllers.GetFieldIndexer()
	if err := errors.Join(indexer.IndexField(context.Background(), &v1alpha1.ChassisClaim{}, claimOwnerIndex, claimOwner),
		indexer.IndexField(context.Background(), &v1alpha1.CiscoDevice{}, seatIndex, indexSeats)); err != nil {
		return err
	}
	markedDevice := kube.NamedBy(v1alpha1.AnnotationDeviceNamespace, v1alpha1.AnnotationDeviceName)
	holderChanged := predicate.Funcs{UpdateFunc: func(e event.UpdateEvent) bool {
		return !ptr.Equal(e.ObjectOld.(*coordinationv1.Lease).Spec.HolderIdentity, e.ObjectNew.(*coordinationv1.Lease).Spec.HolderIdentity)
	}}
	return builder.ControllerManagedBy(controllers).
		For(&v1alpha1.CiscoDevice{}).
		WithOptions(controller.Options{MaxConcurrentReconciles: 16}).
		Watches(&v1alpha1.CiscoDevice{}, handler.Funcs{UpdateFunc: hurryClaims}).
		Watches(&corev1.Node{}, handler.EnqueueRequestsFromMapFunc(markedDevice)).
		Watches(&coordinationv1.Lease{}, handler.EnqueueRequestsFromMapFunc(c.devicesOfWorker), builder.WithPredicates(holderChanged)).
		Watches(&coordinationv1.Lease{}, handler.EnqueueRequestsFromMapFunc(markedDevice)).
		WatchesRawSource(pool.Changes()).
		WatchesRawSource(monitor.Changes(&v1alpha1.CiscoDeviceList{})).
		Complete(&reconcile.Loop[*v1alpha1.CiscoDevice]{
			Client:    c.api.Client,
			Recorder:  c.recorder,
			New:       func() *v1alpha1.CiscoDevice { return &v1alpha1.CiscoDevice{} },
			Sync:      c.sync,
			Finalizer: v1alpha1.FinalizerDeviceCleanup,
			Finalize:  c.finalize,
		})
}

func (c *reconciler) devicesOfWorker(ctx context.Context, lease client.Object) (requests []reconcile.Request) {
	served, _ := c.workers.Devices(ctx, client.ObjectKeyFromObject(lease)) // A started cache does not fail.
	for i := range served {
		requests = append(requests, reconcile.Request{NamespacedName: client.ObjectKeyFromObject(&served[i])})
	}
	return requests
}

func (c *reconciler) sync(ctx context.Context, p *pass) (reconcile.Outcome, error) {
	device := p.Object
	known := device.Status.Facts
	adoptFacts(device)
	c.showEnforcement(p)
	quarantineLeft, err := c.showMaintenance(ctx, p)
	if err != nil {
		return reconcile.Outcome{}, err
	}
	if outcome, err := c.takeSeat(ctx, device); err != nil || !outcome.IsZero() {
		// Its old workers go on running its Pods, so its Node is kept up.
		if err == nil && device.Status.NodeUID != "" {
			_, err = c.syncNode(ctx, device)
		}
		return outcome, err
	}
	if outcome, err := c.syncNode(ctx, device); err != nil || !outcome.IsZero() {
		return outcome, err
	}
	moving, err := c.assignWorkers(ctx, p)
	if err != nil {
		return reconcile.Outcome{}, err
	}
	if outcome, err := c.syncClaims(ctx, device); err != nil || !outcome.IsZero() {
		return outcome, err
	}
	outcome := c.judge(ctx, p, moving)
	// A new device's facts are stored with its first verdict, which spares it a write.
	if known == nil && outcome.Reason() == v1alpha1.ReasonWorkerStarting {
		device.Status.Facts = nil
	}
	if moving != "" {
		outcome = outcome.After(waitPoll)
	} else if quarantineLeft > 0 {
		outcome = outcome.After(quarantineLeft)
	}
	return outcome, nil
}

func (c *reconciler) syncNode(ctx context.Context, device *v1alpha1.CiscoDevice) (reconcile.Outcome, error) {
	planeGone := c.settings.AppHosting.AccessMode == v1alpha1.AccessDisabled && device.Status.Workers.AppHosting == ""
	if !device.Spec.HostsApps() || planeGone {
		if device.Status.NodeUID == "" {
			return reconcile.Outcome{}, nil
		}
		return reconcile.Outcome{}, c.removeNode(ctx, device)
	}
	if problem := checkNodeSettings(device); problem != nil {
		return reconcile.Stalled(v1alpha1.DeviceError, v1alpha1.ReasonInvalidSpec, "%v", problem), nil
	}
	err := c.ensureNode(ctx, device)
	if owned.IsCollision(err) {
		return reconcile.Stalled(v1alpha1.DeviceError, v1alpha1.ReasonNameCollision,
			"%v; create this CiscoDevice again with another spec.nodeName", err).After(collisionPoll), nil
	}
	return reconcile.Outcome{}, err
}
