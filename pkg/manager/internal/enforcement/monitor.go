// Package enforcement checks that admission is in force and that nobody has been granted a way around it.
package enforcement

import (
	"context"
	"log/slog"
	"maps"
	"sync"
	"time"

	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"github.com/netkubelet/netkubelet/api/v1alpha1"
	"github.com/netkubelet/netkubelet/pkg/internal/boundary"
	"github.com/netkubelet/netkubelet/pkg/internal/kube"
	"github.com/netkubelet/netkubelet/pkg/internal/metrics"
	"github.com/netkubelet/netkubelet/pkg/manager/internal/install"
	"github.com/netkubelet/netkubelet/pkg/manager/internal/owned"
)

// recheckInterval applies while admission has lapsed, which it also seems to have for a moment after an install.
const recheckInterval = 2 * time.Second

// Lapse is why no new worker or rollout step may start.
type Lapse struct {
	Reason, Message string
	// Pending is true until the first check has finished.
	Pending bool
}

// Monitor holds the result of the latest check.
type Monitor struct {
	api      owned.API
	settings *install.Settings

	mu        sync.Mutex
	admission Lapse
	audit     map[string]boundary.Findings
	listeners []func()
}

// Add starts the checks.
func Add(controllers manager.Manager, settings *install.Settings) (*Monitor, error) {
	m := &Monitor{
		api: owned.From(controllers), settings: settings,
		admission: Lapse{v1alpha1.ReasonChecking, "the manager is checking that admission is in force", true},
	}
	return m, controllers.Add(manager.RunnableFunc(m.run))
}

// Lapse returns nil while enforcement holds for the namespace.
func (m *Monitor) Lapse(namespace string) *Lapse {
	m.mu.Lock()
	defer m.mu.Unlock()
	if lapse := m.admission; lapse != (Lapse{}) {
		return &lapse
	}
	for _, scope := range []string{namespace, boundary.EveryNamespace} {
		if found := m.audit[scope]; len(found.Lapses) > 0 {
			return &Lapse{Reason: v1alpha1.ReasonForeignGrant, Message: found.Lapses.String() + "; remove the grant"}
		}
	}
	return nil
}

// Warning describes the namespace's grants that deserve a look but stop nothing.
func (m *Monitor) Warning(namespace string) string {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.audit[namespace].Warnings.String()
}

// Changes is a controller's source. When a result changes, it fires for each object of the list's kind.
func (m *Monitor) Changes(kind client.ObjectList) source.Source {
	return source.Func(func(ctx context.Context, queue workqueue.TypedRateLimitingInterface[reconcile.Request]) error {
		m.mu.Lock()
		defer m.mu.Unlock()
		m.listeners = append(m.listeners, func() {
			for _, request := range kube.Requests(ctx, m.api, kind, nil) {
				queue.Add(request)
			}
		})
		return nil
	})
}

func (m *Monitor) run(ctx context.Context) error {
	for {
		delay := time.Duration(m.settings.EnforcementIntervalSeconds) * time.Second
		if !m.check(ctx) {
			delay = min(delay, recheckInterval)
		}
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(delay):
		}
	}
}

func (m *Monitor) check(ctx context.Context) (enforced bool) {
	var lapse Lapse
	var found map[string]boundary.Findings
	err := m.checkAdmission(ctx)
	if err == nil {
		found, err = m.settings.Boundary().Audit(ctx, m.api.Live)
	}
	metrics.AdmissionEnforced.WithLabelValues().Set(1)
	if err != nil {
		lapse = Lapse{Reason: v1alpha1.ReasonAdmissionLapsed, Message: err.Error() + "; run helm upgrade to restore the chart's objects"}
		metrics.AdmissionEnforced.WithLabelValues().Set(0)
	}
	m.publishFindings(ctx, found)

	m.mu.Lock()
	changed := lapse != m.admission || !maps.EqualFunc(found, m.audit, boundary.Findings.Equal)
	m.admission, m.audit = lapse, found
	listeners := m.listeners
	m.mu.Unlock()
	if changed {
		slog.Info("The result of the enforcement check changed", "enforced", err == nil, "error", err)
		for _, listener := range listeners {
			listener()
		}
	}
	return err == nil
}

func (m *Monitor) publishFindings(ctx context.Context, found map[string]boundary.Findings) {
	var devices v1alpha1.CiscoDeviceList
	_ = m.api.List(ctx, &devices, client.UnsafeDisableDeepCopy) // A started cache does not fail.
	metrics.AuditFindings.Reset()
	for i := range devices.Items {
		namespace := devices.Items[i].Namespace
		metrics.AuditFindings.WithLabelValues(namespace, "lapse").Set(float64(len(found[namespace].Lapses) + len(found[boundary.EveryNamespace].Lapses)))
		metrics.AuditFindings.WithLabelValues(namespace, "warning").Set(float64(len(found[namespace].Warnings)))
	}
}
