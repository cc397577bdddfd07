// Package workers keeps a Deployment and a Lease for each worker that has devices.
package workers

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"github.com/netkubelet/netkubelet/api/v1alpha1"
	"github.com/netkubelet/netkubelet/pkg/internal/kube"
	"github.com/netkubelet/netkubelet/pkg/manager/internal/access"
	"github.com/netkubelet/netkubelet/pkg/manager/internal/enforcement"
	"github.com/netkubelet/netkubelet/pkg/manager/internal/install"
	"github.com/netkubelet/netkubelet/pkg/manager/internal/isolation"
	"github.com/netkubelet/netkubelet/pkg/manager/internal/owned"
	"github.com/netkubelet/netkubelet/pkg/manager/internal/workload"
)

const (
	assignedIndex = "assignedWorker"

	waitPoll  = time.Second
	stuckPoll = 5 * time.Second
)

// Obstacle is what keeps a worker from being as wanted. The zero value is none.
type Obstacle struct {
	Reason, Message string
	// NeedsPerson is false for what passes by itself.
	NeedsPerson bool
}

func waiting(reason, format string, args ...any) Obstacle {
	return Obstacle{Reason: reason, Message: fmt.Sprintf(format, args...)}
}

// Controller reconciles workers, by namespace and name.
type Controller struct {
	api       owned.API
	settings  *install.Settings
	access    *access.Controller
	monitor   *enforcement.Monitor
	obstacles sync.Map
	changed   chan event.GenericEvent
}

// Add starts the controller, and the watch for lapsed Leases.
func Add(controllers manager.Manager, settings *install.Settings, grants *access.Controller, monitor *enforcement.Monitor) (*Controller, error) {
	c := &Controller{api: owned.From(controllers), settings: settings, access: grants, monitor: monitor, changed: make(chan event.GenericEvent)}
	if err := controllers.GetFieldIndexer().IndexField(context.Background(), &v1alpha1.CiscoDevice{}, assignedIndex, assignedWorkers); err != nil {
		return nil, err
	}
	if err := controllers.Add(&reaper{api: c.api}); err != nil {
		return nil, err
	}
	by := func(names func(client.Object) []string) handler.EventHandler {
		return handler.EnqueueRequestsFromMapFunc(func(_ context.Context, object client.Object) (requests []reconcile.Request) {
			for _, name := range names(object) {
				if install.PlaneOf(name) != "" {
					requests = append(requests, reconcile.Request{NamespacedName: client.ObjectKey{Namespace: object.GetNamespace(), Name: name}})
				}
			}
			return requests
		})
	}
	byLabel := by(workload.IndexPod)
	comesOrGoes := builder.WithPredicates(kube.ComesOrGoes)
	return c, builder.ControllerManagedBy(controllers).Named("workers").
		WithOptions(controller.Options{MaxConcurrentReconciles: 4}).
		Watches(&v1alpha1.CiscoDevice{}, by(assignedWorkers), builder.WithPredicates(access.AssignmentChanged)).
		Watches(&appsv1.Deployment{}, byLabel).
		Watches(&coordinationv1.Lease{}, byLabel, comesOrGoes).
		Watches(&corev1.Pod{}, byLabel, comesOrGoes).
		Watches(&networkingv1.NetworkPolicy{}, byLabel).
		Watches(&corev1.Namespace{}, workload.InNamespace(c.api, func(worker *appsv1.Deployment) string {
			if install.PlaneOf(worker.Name) == "" {
				return ""
			}
			return worker.Name
		}), builder.WithPredicates(predicate.AnnotationChangedPredicate{})).
		Complete(c)
}

func assignedWorkers(object client.Object) []string {
	names := object.(*v1alpha1.CiscoDevice).Status.Workers
	return []string{names.AppHosting, names.NetworkManagement}
}

// Reconcile brings one worker up to date and records what it waits for.
func (c *Controller) Reconcile(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
	key := request.NamespacedName
	devices, err := c.Devices(ctx, key)
	if err != nil {
		return reconcile.Result{}, err
	}
	obstacle, err := c.sync(ctx, key, devices)
	switch err = owned.IgnoreTerminating(err); {
	case apierrors.IsConflict(err):
		return reconcile.Result{RequeueAfter: waitPoll}, nil
	case owned.IsCollision(err):
		obstacle = Obstacle{v1alpha1.ReasonNameCollision, err.Error() + "; delete or rename it", true}
	case err != nil:
		obstacle = Obstacle{v1alpha1.ReasonRetrying, fmt.Sprintf("cannot set up worker %s: %v", key.Name, err), false}
	}
	c.record(ctx, key, obstacle, devices)
	switch {
	case obstacle == Obstacle{}:
		return reconcile.Result{}, nil
	case obstacle.NeedsPerson || obstacle.Reason == v1alpha1.ReasonRetrying:
		return reconcile.Result{RequeueAfter: stuckPoll}, nil
	}
	return reconcile.Result{RequeueAfter: waitPoll}, nil
}

func (c *Controller) sync(ctx context.Context, key client.ObjectKey, devices []v1alpha1.CiscoDevice) (Obstacle, error) {
	plane := install.PlaneOf(key.Name)
	mode := c.settings.Account(plane).AccessMode
	existing := &appsv1.Deployment{}
	if err := c.api.Get(ctx, key, existing); client.IgnoreNotFound(err) != nil {
		return Obstacle{}, err
	}
	exists := existing.UID != ""

	switch {
	case len(devices) == 0, !exists && mode == v1alpha1.AccessDisabled:
		return c.remove(ctx, key)
	case exists && existing.DeletionTimestamp != nil:
		return waiting(v1alpha1.ReasonDraining, "waiting for the old Pod of worker %s to stop", key.Name), nil
	case exists && existing.Annotations[access.AnnotationMode] != string(mode):
		return c.drain(ctx, existing, mode, devices)
	}

	granted, err := c.access.Granted(ctx, key.Namespace, plane)
	if err != nil {
		return Obstacle{}, err
	}
	if !granted {
		return waiting(v1alpha1.ReasonWorkerStarting, "waiting for the %s account to be bound for %s, which follows the last of the namespace's old workers", plane, mode), nil
	}
	bounds, err := isolation.Ensure(ctx, c.api, c.settings, key, destinations(plane, devices))
	if err != nil {
		return Obstacle{}, err
	}
	wanted := deployment(c.settings, key, devices, bounds...)
	if !exists || !workload.IsCurrent(existing, wanted) {
		if lapse := c.monitor.Lapse(key.Namespace); lapse != nil {
			return Obstacle{lapse.Reason, fmt.Sprintf("worker %s is not started or changed: %s", key.Name, lapse.Message), !lapse.Pending}, nil
		}
	}
	if exists && !workload.IsCurrent(existing, wanted) {
		if work, err := c.WorkInFlight(ctx, key, devices); work != "" || err != nil {
			return waiting(v1alpha1.ReasonWorkerBusy, "worker %s restarts with its new settings after %s", key.Name, work), err
		}
	}
	if _, err := owned.Ensure(ctx, c.api, lease(key), nil); err != nil {
		return Obstacle{}, err
	}
	existing, err = workload.Ensure(ctx, c.api, c.settings, wanted)
	return podRefusal(existing), err
}

// podRefusal shows a quota or policy that keeps the worker's Pod from being created.
func podRefusal(deployment *appsv1.Deployment) Obstacle {
	for _, condition := range deployment.Status.Conditions {
		if condition.Type == appsv1.DeploymentReplicaFailure && condition.Status == corev1.ConditionTrue {
			return Obstacle{v1alpha1.ReasonWorkerDown, fmt.Sprintf("worker %s gets no Pod: %s", deployment.Name, condition.Message), true}
		}
	}
	return Obstacle{}
}

// drain removes a worker of another profile, once that interrupts nothing and strands no app.
func (c *Controller) drain(ctx context.Context, existing *appsv1.Deployment, mode v1alpha1.AccessMode, devices []v1alpha1.CiscoDevice) (Obstacle, error) {
	key := client.ObjectKeyFromObject(existing)
	plane := install.PlaneOf(key.Name)
	if work, err := c.WorkInFlight(ctx, key, devices); work != "" || err != nil {
		return waiting(v1alpha1.ReasonDraining, "the %s plane becomes %s after %s", plane, mode, work), err
	}
	if plane == v1alpha1.PlaneAppHosting && existing.Annotations[access.AnnotationMode] == string(v1alpha1.AccessReadWrite) {
		for _, device := range devices {
			if report := device.Status.Report(plane); report != nil && report.Apps > 0 {
				return waiting(v1alpha1.ReasonDraining, "the %s plane becomes %s once no Pod runs on Node %s; delete or move them, or set the mode back",
					plane, mode, device.NodeName()), nil
			}
		}
	}
	_, err := workload.Remove(ctx, c.api, key)
	return waiting(v1alpha1.ReasonDraining, "waiting for the old Pod of worker %s to stop", key.Name), err
}

func (c *Controller) remove(ctx context.Context, key client.ObjectKey) (Obstacle, error) {
	if gone, err := workload.Remove(ctx, c.api, key); !gone {
		return waiting(v1alpha1.ReasonStoppingWorkers, "waiting for the Pod of worker %s to stop", key.Name), err
	}
	held := &coordinationv1.Lease{}
	if err := c.api.Get(ctx, key, held); err != nil {
		return Obstacle{}, client.IgnoreNotFound(err)
	}
	// A Pod that was deleted by force may still run. The reaper clears its hold when the Lease lapses.
	if isHeld(held) {
		return waiting(v1alpha1.ReasonStoppingWorkers, "waiting for the Lease of worker %s to lapse", key.Name), nil
	}
	return Obstacle{}, owned.Delete(ctx, c.api, held)
}

func (c *Controller) record(ctx context.Context, key client.ObjectKey, obstacle Obstacle, devices []v1alpha1.CiscoDevice) {
	if obstacle == c.Obstacle(key) {
		return
	}
	if (obstacle == Obstacle{}) {
		c.obstacles.Delete(key)
	} else {
		c.obstacles.Store(key, obstacle)
	}
	for i := range devices {
		select {
		case c.changed <- event.GenericEvent{Object: &devices[i]}:
		case <-ctx.Done():
		}
	}
}

// Obstacle returns what the worker waits for.
func (c *Controller) Obstacle(key client.ObjectKey) Obstacle {
	stored, _ := c.obstacles.Load(key)
	obstacle, _ := stored.(Obstacle)
	return obstacle
}

// Changes fires for each device whose worker's Obstacle has changed.
func (c *Controller) Changes() source.Source {
	return source.Channel(c.changed, &handler.EnqueueRequestForObject{})
}

// Devices returns the devices assigned to a worker, by name. They are the cache's own: do not change them.
func (c *Controller) Devices(ctx context.Context, key client.ObjectKey) ([]v1alpha1.CiscoDevice, error) {
	var devices v1alpha1.CiscoDeviceList
	err := c.api.List(ctx, &devices, client.InNamespace(key.Namespace), client.MatchingFields{assignedIndex: key.Name}, client.UnsafeDisableDeepCopy)
	slices.SortFunc(devices.Items, byName)
	return devices.Items, err
}

// RunningMode returns the mode of the worker's Deployment, or disabled if there is none.
func (c *Controller) RunningMode(ctx context.Context, key client.ObjectKey) (v1alpha1.AccessMode, error) {
	existing := &appsv1.Deployment{}
	if err := c.api.Get(ctx, key, existing, client.UnsafeDisableDeepCopy); err != nil {
		return v1alpha1.AccessDisabled, client.IgnoreNotFound(err)
	}
	return v1alpha1.AccessMode(existing.Annotations[access.AnnotationMode]), nil
}
