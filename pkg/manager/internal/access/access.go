// Package access gives each device namespace its two ServiceAccounts, binds them to their profiles, and takes both away again.
package access

import (
	"context"
	"fmt"
	"reflect"
	"slices"
	"sync"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/netkubelet/netkubelet/api/v1alpha1"
	"github.com/netkubelet/netkubelet/pkg/internal/kube"
	"github.com/netkubelet/netkubelet/pkg/manager/internal/install"
	"github.com/netkubelet/netkubelet/pkg/manager/internal/owned"
)

const (
	drainPoll = time.Second
	// Nothing announces that a foreign object of our name has gone.
	problemRetry = 10 * time.Second
)

// AssignmentChanged passes over the updates of a CiscoDevice that change neither its spec nor its workers.
var AssignmentChanged = predicate.Funcs{UpdateFunc: func(e event.UpdateEvent) bool {
	before, after := e.ObjectOld.(*v1alpha1.CiscoDevice), e.ObjectNew.(*v1alpha1.CiscoDevice)
	return before.Generation != after.Generation || before.Status.Workers != after.Status.Workers
}}

// Controller reconciles access, a namespace at a time.
type Controller struct {
	api      owned.API
	settings *install.Settings
	problems sync.Map
	batches  owned.Batches
}

// Add starts the controller.
func Add(controllers manager.Manager, settings *install.Settings) (*Controller, error) {
	c := &Controller{api: owned.From(controllers), settings: settings}
	by := func(namespace func(client.Object) string) handler.EventHandler {
		return c.batches.Handler(func(object client.Object) client.ObjectKey { return client.ObjectKey{Name: namespace(object)} })
	}
	byAccount := by(func(object client.Object) string { return object.GetLabels()[labelAccountNamespace] })
	return c, builder.ControllerManagedBy(controllers).Named("access").
		WithOptions(controller.Options{MaxConcurrentReconciles: 8}).
		Watches(&v1alpha1.CiscoDevice{}, by(client.Object.GetNamespace), builder.WithPredicates(AssignmentChanged)).
		Watches(&corev1.Node{}, by(func(node client.Object) string { return node.GetAnnotations()[v1alpha1.AnnotationDeviceNamespace] }),
			builder.WithPredicates(kube.ComesOrGoes)).
		Watches(&corev1.ServiceAccount{}, byAccount).
		Watches(&rbacv1.Role{}, byAccount).
		Watches(&rbacv1.RoleBinding{}, byAccount).
		Watches(&rbacv1.ClusterRoleBinding{}, byAccount).
		Complete(c)
}

// Reconcile brings both planes' access in the named namespace up to date.
func (c *Controller) Reconcile(ctx context.Context, request reconcile.Request) (result reconcile.Result, _ error) {
	var devices v1alpha1.CiscoDeviceList
	if err := c.api.List(ctx, &devices, client.InNamespace(request.Name), client.UnsafeDisableDeepCopy); err != nil {
		return result, err
	}
	c.batches.SetSize(request.NamespacedName, len(devices.Items))
	for _, plane := range install.Planes {
		g := grants{c.settings, request.Name, plane}
		settled, err := c.sync(ctx, g, slices.DeleteFunc(slices.Clone(devices.Items), hasLeft))
		switch err = owned.IgnoreTerminating(err); {
		case apierrors.IsConflict(err), err == nil && !settled:
			result.RequeueAfter = drainPoll
		case err != nil:
			c.problems.Store(g, err)
			result.RequeueAfter = problemRetry
			continue
		}
		c.problems.Delete(g)
	}
	return result, nil
}

func hasLeft(device v1alpha1.CiscoDevice) bool {
	return device.DeletionTimestamp != nil && device.Status.Workers == v1alpha1.WorkerNames{}
}

func (c *Controller) sync(ctx context.Context, g grants, devices []v1alpha1.CiscoDevice) (settled bool, err error) {
	mode := c.settings.Account(g.plane).AccessMode
	if len(devices) == 0 {
		mode = v1alpha1.AccessDisabled
	}
	var accounts corev1.ServiceAccountList
	if err := c.api.List(ctx, &accounts, client.InNamespace(g.namespace), g.labels()); err != nil {
		return false, err
	}
	bound := v1alpha1.AccessDisabled
	for _, account := range accounts.Items {
		if names := account.Annotations[annotationNames]; names != g.names() && len(devices) > 0 {
			return false, fmt.Errorf("the installation's names cannot change while devices exist: set the Helm values back to %s", names)
		}
		if annotated := account.Annotations[AnnotationMode]; annotated != "" {
			bound = v1alpha1.AccessMode(annotated)
		}
	}

	settled = true
	if bound != mode && bound != v1alpha1.AccessDisabled {
		// The old workers keep the old profile until the last of them is gone.
		if running, err := c.workersRemain(ctx, g); err != nil {
			return false, err
		} else if running {
			mode, settled = bound, false
		}
	}
	switch {
	case mode == v1alpha1.AccessDisabled:
		return true, c.prune(ctx, g, nil)
	case len(devices) == 0:
		return false, c.ensureAssignments(ctx, g, nil)
	}
	return settled, c.grant(ctx, g, mode, devices)
}

func (c *Controller) workersRemain(ctx context.Context, g grants) (bool, error) {
	ofPlane := client.MatchingLabels(owned.Labels(map[string]string{v1alpha1.LabelPlane: string(g.plane)}))
	for _, list := range []client.ObjectList{&appsv1.DeploymentList{}, &corev1.PodList{}} {
		if err := c.api.List(ctx, list, client.InNamespace(g.namespace), ofPlane, client.UnsafeDisableDeepCopy); err != nil || meta.LenList(list) > 0 {
			return true, err
		}
	}
	return false, nil
}

func (c *Controller) grant(ctx context.Context, g grants, mode v1alpha1.AccessMode, devices []v1alpha1.CiscoDevice) error {
	// The account comes first, so that nothing is bound to somebody else's.
	if _, err := owned.Ensure(ctx, c.api, g.account(), nil); err != nil {
		return err
	}
	if err := c.ensureAssignments(ctx, g, devices); err != nil {
		return err
	}
	bindings := g.bindings(mode)
	if err := c.prune(ctx, g, append(slices.Clone(bindings), g.account(), g.assignments(nil, nil))); err != nil {
		return err
	}
	for _, binding := range bindings {
		if _, err := owned.Ensure(ctx, c.api, binding, func(existing client.Object) { *subjects(existing) = *subjects(binding) }); err != nil {
			return err
		}
	}
	_, err := owned.Ensure(ctx, c.api, g.account(), func(existing *corev1.ServiceAccount) {
		metav1.SetMetaDataAnnotation(&existing.ObjectMeta, AnnotationMode, string(mode))
	})
	return err
}

func subjects(binding client.Object) *[]rbacv1.Subject {
	if clusterWide, ok := binding.(*rbacv1.ClusterRoleBinding); ok {
		return &clusterWide.Subjects
	}
	return &binding.(*rbacv1.RoleBinding).Subjects
}

func (c *Controller) ensureAssignments(ctx context.Context, g grants, devices []v1alpha1.CiscoDevice) error {
	var deviceEntries, nodeEntries []string
	for i := range devices {
		device := &devices[i]
		worker := install.WorkerName(device, g.plane)
		if worker == "" {
			continue
		}
		workers := []string{worker}
		// A device that waits to move is still driven by its old worker.
		if old := *device.Status.Worker(g.plane); old != "" && old != worker {
			workers = append(workers, old)
		}
		// Naming somebody else's Node must not give a worker that Node's Pods.
		var node corev1.Node
		ownsNode := g.plane == v1alpha1.PlaneAppHosting &&
			c.api.Get(ctx, client.ObjectKey{Name: device.NodeName()}, &node, client.UnsafeDisableDeepCopy) == nil &&
			node.Annotations[v1alpha1.AnnotationDeviceUID] == string(device.UID)
		for _, name := range workers {
			deviceEntries = append(deviceEntries, name+":"+device.Name)
			if ownsNode {
				nodeEntries = append(nodeEntries, name+":"+node.Name)
			}
		}
	}
	wanted := g.assignments(deviceEntries, nodeEntries)
	_, err := owned.Ensure(ctx, c.api, wanted, func(existing *rbacv1.Role) { existing.Rules = wanted.Rules })
	return err
}

// existing returns the plane's objects, with the account last because it is deleted last.
func (c *Controller) existing(ctx context.Context, g grants) ([]client.Object, error) {
	return kube.List(ctx, c.api, []client.ObjectList{&rbacv1.ClusterRoleBindingList{}, &rbacv1.RoleBindingList{}, &rbacv1.RoleList{}, &corev1.ServiceAccountList{}}, g.labels())
}

func (c *Controller) prune(ctx context.Context, g grants, keep []client.Object) error {
	found, err := c.existing(ctx, g)
	if err != nil {
		return err
	}
	for _, object := range found {
		same := func(kept client.Object) bool {
			return reflect.TypeOf(kept) == reflect.TypeOf(object) && client.ObjectKeyFromObject(kept) == client.ObjectKeyFromObject(object)
		}
		if !slices.ContainsFunc(keep, same) {
			if err := owned.Delete(ctx, c.api, object); err != nil {
				return err
			}
		}
	}
	return nil
}

// Granted reports whether the plane's account in the namespace is bound for the installation's mode.
// The error says what keeps it from being so.
func (c *Controller) Granted(ctx context.Context, namespace string, plane v1alpha1.Plane) (bool, error) {
	g := grants{c.settings, namespace, plane}
	if problem, ok := c.problems.Load(g); ok {
		return false, problem.(error)
	}
	account := &corev1.ServiceAccount{}
	err := c.api.Get(ctx, client.ObjectKeyFromObject(g.account()), account)
	return account.Annotations[AnnotationMode] == string(c.settings.Account(plane).AccessMode), client.IgnoreNotFound(err)
}

// Revoked reports whether no worker may write for the device any more and,
// if it was the namespace's last, whether the accounts and bindings are gone.
func (c *Controller) Revoked(ctx context.Context, device *v1alpha1.CiscoDevice) (bool, error) {
	var devices v1alpha1.CiscoDeviceList
	if err := c.api.List(ctx, &devices, client.InNamespace(device.Namespace), client.UnsafeDisableDeepCopy); err != nil {
		return false, err
	}
	last := !slices.ContainsFunc(devices.Items, func(other v1alpha1.CiscoDevice) bool { return other.UID != device.UID && !hasLeft(other) })
	for _, plane := range install.Planes {
		found, err := c.existing(ctx, grants{c.settings, device.Namespace, plane})
		if err != nil || last && len(found) > 0 {
			return false, err
		}
		entry := install.WorkerName(device, plane) + ":" + device.Name
		for _, object := range found {
			if role, ok := object.(*rbacv1.Role); ok && len(role.Rules) > 0 && slices.Contains(role.Rules[0].ResourceNames, entry) {
				return false, nil
			}
		}
	}
	return true, nil
}
