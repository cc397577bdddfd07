package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/tools/events"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/netkubelet/netkubelet/api/v1alpha1"
	"github.com/netkubelet/netkubelet/pkg/adapter"
	"github.com/netkubelet/netkubelet/pkg/adapter/internal/adoption"
	"github.com/netkubelet/netkubelet/pkg/internal/otlp"
)

const (
	defaultHealthInterval = time.Minute
	checksPerInventory    = 5
	firstRetry            = 2 * time.Second
)

// monitor checks the controller's health, reads its inventory, adopts, and writes the adapter's report.
type monitor struct {
	*runner
	adopter  *adoption.Adopter
	recorder events.EventRecorder

	// refreshed is the report of the last inventory that needs no retry, and checks counts the passes since.
	refreshed *v1alpha1.AdapterReport
	checks    int
	failures  int
}

// Reconcile implements controller-runtime's Reconciler.
func (m *monitor) Reconcile(ctx context.Context, _ reconcile.Request) (reconcile.Result, error) {
	controller, err := m.controller(ctx)
	if controller == nil {
		return reconcile.Result{}, err
	}
	report := cmp.Or(controller.Status.Adapter.DeepCopy(), &v1alpha1.AdapterReport{})
	if resync := controller.Annotations[v1alpha1.AnnotationResync]; resync != report.ObservedResync || controller.Generation != report.ObservedGeneration {
		report.ObservedGeneration, report.ObservedResync, m.refreshed = controller.Generation, resync, nil
		m.session.RetryLogin()
	}
	interval := defaultHealthInterval
	if connection := controller.Spec.Connection; connection != nil && connection.HealthCheckInterval != nil {
		interval = connection.HealthCheckInterval.Duration
	}
	ctx, span := otlp.BeginPass(ctx, controller)
	err = m.check(ctx, controller, report)
	span.End("", err != nil)
	m.recordCheck(controller.Spec.Paused, err)
	switch {
	case err == nil && report.Reason != v1alpha1.ReasonAdoptionIncomplete:
		m.failures = 0
	case errors.Is(err, adoption.ErrSuperseded):
		return reconcile.Result{RequeueAfter: time.Second}, nil
	case err != nil && adapter.ReasonOf(err) == "":
		return reconcile.Result{}, err
	default:
		// Adoption is also incomplete for the moment that the manager takes to grant what a new spec needs.
		if err != nil {
			report.Reason, report.Message = string(adapter.ReasonOf(err)), err.Error()
		}
		m.refreshed, interval = nil, min(interval, firstRetry<<min(m.failures, 20))
		m.failures++
	}
	if !equality.Semantic.DeepEqual(report, controller.Status.Adapter) {
		reported := controller.DeepCopy()
		reported.Status.Adapter = report
		if err := m.live.Status().Patch(ctx, reported, client.MergeFrom(controller)); err != nil {
			return reconcile.Result{}, err
		}
	}
	return reconcile.Result{RequeueAfter: wait.Jitter(interval, 0.1)}, nil
}

func (m *monitor) check(ctx context.Context, controller *v1alpha1.NetworkController, report *v1alpha1.AdapterReport) error {
	title := m.descriptor.Title
	if report.LoggedIn = false; controller.Spec.Paused {
		report.Reason, report.Message = v1alpha1.ReasonControllerPaused, "spec.paused is set, so nothing is sent to "+title
		return nil
	}
	api, err := m.session.API(ctx)
	if err != nil {
		return err
	}
	health, err := m.descriptor.Adapter.Health(ctx, m.session)
	if reason := adapter.ReasonOf(err); reason != adapter.LoginRefused && reason != adapter.Unreachable {
		report.LoggedIn, report.API = true, api
	}
	if err != nil {
		return err
	}
	report.Version = fmt.Sprintf("%.64s", health.Version)
	if !controller.MayAct() || controller.DeletionTimestamp != nil {
		report.Reason, report.Message, m.refreshed = v1alpha1.ReasonClaimingEndpoint, "logged in to "+title+"; the inventory follows once the endpoint is claimed", nil
		return nil
	}
	if m.checks++; m.refreshed == nil || m.checks >= checksPerInventory {
		if err := m.refresh(ctx, controller, report); err != nil {
			return err
		}
		m.refreshed, m.checks = report.DeepCopy(), 0
	}
	report.Reason, report.Message = m.refreshed.Reason, m.refreshed.Message
	report.Inventory, report.Adoption = m.refreshed.Inventory, m.refreshed.Adoption
	if health.Problem != "" && report.Reason == v1alpha1.ReasonConnected {
		report.Reason, report.Message = v1alpha1.ReasonControllerUnhealthy, health.Problem
	}
	return nil
}

// refresh changes nothing unless the whole inventory has been read.
func (m *monitor) refresh(ctx context.Context, controller *v1alpha1.NetworkController, report *v1alpha1.AdapterReport) error {
	inventory, err := m.descriptor.Adapter.Inventory(ctx, m.session)
	if reason := adapter.ReasonOf(err); reason == adapter.UnexpectedReply || reason == adapter.Rejected || reason == adapter.IncompleteInventory {
		return adapter.Errorf(adapter.IncompleteInventory, "the inventory of %s could not be read in full, so no device is changed: %v", m.descriptor.Title, err)
	} else if err != nil {
		return err
	}
	var result adoption.Result
	conflictsBefore := cmp.Or(report.Adoption, &v1alpha1.AdoptionCounts{}).Conflicts
	if report.Adoption = nil; controller.Spec.Adopts() {
		if result, err = m.adopter.Sync(ctx, controller, inventory); err != nil {
			return err
		}
		report.Adoption = &result.AdoptionCounts
	}
	report.Inventory = count(inventory)
	m.recordSync(report.Inventory)
	report.Reason = cmp.Or(result.Reason, v1alpha1.ReasonConnected)
	report.Message = cmp.Or(result.Message, fmt.Sprintf("%s lists %d devices, of which %d are reachable", m.descriptor.Title, len(inventory), report.Inventory.Reachable))
	if len(result.Pruned) > 0 {
		m.recorder.Eventf(controller, nil, corev1.EventTypeNormal, "Pruned", "Adopt", "deleted %d CiscoDevices that left the inventory, such as %s", len(result.Pruned), result.Pruned[0])
	}
	if result.Conflicts > conflictsBefore {
		m.recorder.Eventf(controller, nil, corev1.EventTypeWarning, "AdoptionConflict", "Adopt",
			"%d devices are not adopted, since their name or serial is that of a CiscoDevice that this controller did not create, such as %s", result.Conflicts, result.Conflict)
	}
	return nil
}

func count(inventory []adapter.Device) *v1alpha1.InventoryCounts {
	counts, scopes := &v1alpha1.InventoryCounts{Devices: int32(len(inventory))}, map[string]bool{}
	for _, device := range inventory {
		if device.Scope != "" {
			scopes[device.Scope] = true
		}
		if device.Reachable {
			counts.Reachable++
		}
		if device.Unhealthy {
			counts.Unhealthy++
		}
	}
	counts.Scopes = int32(len(scopes))
	return counts
}
