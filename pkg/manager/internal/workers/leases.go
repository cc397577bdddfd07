package workers

import (
	"context"
	"slices"
	"strings"

	coordinationv1 "k8s.io/api/coordination/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/netkubelet/netkubelet/api/v1alpha1"
	"github.com/netkubelet/netkubelet/pkg/manager/internal/owned"
)

func isHeld(lease *coordinationv1.Lease) bool { return ptr.Deref(lease.Spec.HolderIdentity, "") != "" }

func byName(a, b v1alpha1.CiscoDevice) int { return strings.Compare(a.Name, b.Name) }

// IsRunning reports whether a Pod holds the worker's Lease.
func (c *Controller) IsRunning(ctx context.Context, key client.ObjectKey) bool {
	held := &coordinationv1.Lease{}
	return c.api.Get(ctx, key, held, client.UnsafeDisableDeepCopy) == nil && isHeld(held)
}

// WorkInFlight describes what a restart of the worker would interrupt on these devices, if anything.
func (c *Controller) WorkInFlight(ctx context.Context, key client.ObjectKey, devices []v1alpha1.CiscoDevice) (string, error) {
	held := &coordinationv1.Lease{}
	// A worker that is down interrupts nothing, and its new settings may be what mends it.
	if err := c.api.Get(ctx, key, held, client.UnsafeDisableDeepCopy); err != nil || !isHeld(held) {
		return "", client.IgnoreNotFound(err)
	}
	for _, device := range devices {
		if maintenance := meta.FindStatusCondition(device.Status.Conditions, v1alpha1.ConditionMaintenance); maintenance != nil && maintenance.Reason == v1alpha1.ReasonFenceHeld {
			return "the maintenance of " + device.Name, nil
		}
	}
	return held.Annotations[v1alpha1.AnnotationBusy], nil
}

// DrivenBy names a worker of the plane, other than the one excepted, that may still be driving the device.
func (c *Controller) DrivenBy(ctx context.Context, device *v1alpha1.CiscoDevice, plane v1alpha1.Plane, except string) (string, error) {
	var leases coordinationv1.LeaseList
	selector := owned.Labels(map[string]string{v1alpha1.LabelPlane: string(plane)})
	if err := c.api.Live.List(ctx, &leases, client.InNamespace(device.Namespace), client.MatchingLabels(selector)); err != nil {
		return "", err
	}
	for _, held := range leases.Items {
		if held.Name != except && slices.Contains(strings.Split(held.Annotations[v1alpha1.AnnotationServing], ","), device.Name) {
			return held.Name, nil
		}
	}
	return "", nil
}
