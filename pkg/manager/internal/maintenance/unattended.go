package maintenance

import (
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	runtimereconcile "sigs.k8s.io/controller-runtime/pkg/reconcile"

	configv1alpha1 "github.com/netkubelet/netkubelet/api/config/v1alpha1"
	opsv1alpha1 "github.com/netkubelet/netkubelet/api/ops/v1alpha1"
	"github.com/netkubelet/netkubelet/api/v1alpha1"
	"github.com/netkubelet/netkubelet/pkg/internal/kube"
	"github.com/netkubelet/netkubelet/pkg/internal/reconcile"
)

const reasonDeviceNotFound = "DeviceNotFound"

// gate is a Helm value and the flag that it gives network workers.
type gate struct{ value, flag string }

var (
	writeClassGate = gate{"gnoi.enableWriteClass", "--enable-write-class"}
	upgradeGate    = gate{"gnoi.enableSoftwareUpgrade", "--enable-software-upgrade"}
)

// addUnattended explains why no worker will run an operation, and lets it be deleted all the same.
func addUnattended[T any, P reconcile.OnDevice[T]](controllers manager.Manager, k *keeper, list client.ObjectList, needs gate) error {
	explain := &reconcile.Loop[P]{
		Client: k.api.Client, Recorder: k.recorder, New: func() P { return new(T) },
		Handles: func(object P) bool {
			phase := object.CommonStatus().Phase
			// Telemetry never finishes, so it can lose its worker in any phase.
			_, endless := any(object).(*configv1alpha1.IOSXETelemetry)
			return endless || phase == "" || phase == opsv1alpha1.PhasePending
		},
		Sync: func(ctx context.Context, pass *reconcile.Pass[P]) (reconcile.Outcome, error) {
			why, err := k.whyUnattended(ctx, pass.Object.GetNamespace(), pass.Object.DeviceName(), needs)
			if telemetry, ok := any(pass.Object).(*configv1alpha1.IOSXETelemetry); ok && !why.IsZero() {
				telemetry.Status.Subscriptions = nil
			}
			return why, err
		},
	}
	ofDevice := func(ctx context.Context, device client.Object) []reconcile.Request {
		return kube.Requests(ctx, k.api, list, func(object client.Object) bool { return object.(P).DeviceName() == device.GetName() }, client.InNamespace(device.GetNamespace()))
	}
	return builder.ControllerManagedBy(controllers).For(explain.New()).
		Watches(&v1alpha1.CiscoDevice{}, handler.EnqueueRequestsFromMapFunc(ofDevice), builder.WithPredicates(kube.ComesOrGoes)).
		Complete(runtimereconcile.Func(func(ctx context.Context, request reconcile.Request) (runtimereconcile.Result, error) {
			if operation, ok := any(explain.New()).(opsv1alpha1.Fenced); ok {
				if err := k.letGo(ctx, request.NamespacedName, operation, needs); client.IgnoreNotFound(err) != nil {
					return runtimereconcile.Result{}, err
				}
			}
			return explain.Reconcile(ctx, request)
		}))
}

// whyUnattended returns the zero outcome if a worker runs the operation, or will.
func (k *keeper) whyUnattended(ctx context.Context, namespace, deviceName string, needs gate) (reconcile.Outcome, error) {
	const pending = opsv1alpha1.PhasePending
	key, device := client.ObjectKey{Namespace: namespace, Name: deviceName}, &v1alpha1.CiscoDevice{}
	err := k.api.Get(ctx, key, device)
	if apierrors.IsNotFound(err) {
		err = k.api.Live.Get(ctx, key, device)
	}
	switch {
	case apierrors.IsNotFound(err):
		return reconcile.Stalled(pending, reasonDeviceNotFound, "namespace %s has no CiscoDevice %s; this waits for one, so delete it if the name is wrong", namespace, deviceName), nil
	case err != nil:
		return reconcile.Outcome{}, err
	case k.settings.NetworkManagement.AccessMode == v1alpha1.AccessDisabled:
		return reconcile.Stalled(pending, "Disabled", "no network worker runs; set the Helm value topology.workerAccounts.networkManagement.accessMode"), nil
	case needs.flag != "" && !slices.Contains(k.settings.NetworkArgs, needs.flag):
		return reconcile.Stalled(pending, "Disabled", "the Helm value %s is off; this runs if it is turned on, so delete it if it is not wanted", needs.value), nil
	}
	return reconcile.Outcome{}, nil
}

// letGo removes the finalizer of a deleted operation that no worker is left to finish. If it held the fence, that is then quarantined.
func (k *keeper) letGo(ctx context.Context, key client.ObjectKey, operation opsv1alpha1.Fenced, needs gate) error {
	if err := k.api.Get(ctx, key, operation); err != nil || operation.GetDeletionTimestamp() == nil {
		return err
	}
	var namespace corev1.Namespace
	if err := k.api.Live.Get(ctx, client.ObjectKey{Name: key.Namespace}, &namespace); err != nil {
		return err
	}
	why, err := k.whyUnattended(ctx, key.Namespace, operation.DeviceName(), needs)
	// A worker keeps its old settings until the fence that it holds is released.
	holds := operation.FencedStatus().StartTime != nil && operation.FencedStatus().Fence != opsv1alpha1.FenceReleased
	abandoned := namespace.DeletionTimestamp != nil || why.Reason() == reasonDeviceNotFound || !why.IsZero() && !holds
	patch := client.MergeFromWithOptions(operation.DeepCopyObject().(client.Object), client.MergeFromWithOptimisticLock{})
	if err != nil || !abandoned || !controllerutil.RemoveFinalizer(operation, opsv1alpha1.FinalizerOutcome) {
		return err
	}
	return k.api.Patch(ctx, operation, patch)
}
