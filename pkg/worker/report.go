package worker

import (
	"encoding/json"
	"log/slog"
	"reflect"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/netkubelet/netkubelet/api/v1alpha1"
	"github.com/netkubelet/netkubelet/pkg/device"
)

// Report changes this worker's report in the CiscoDevice's status. Components set Apps and Released.
func (d *Device) Report(edit func(*v1alpha1.WorkerReport)) {
	d.mu.Lock()
	defer d.mu.Unlock()
	edit(&d.report)
	d.publish.send()
}

func describe(report *v1alpha1.WorkerReport, health Health, facts device.Facts, object *v1alpha1.CiscoDevice) {
	// An outage's wording varies from probe to probe; keeping the first avoids a write each time.
	sameOutage := report.Reason == v1alpha1.ReasonUnreachable && health.Reason() == report.Reason && report.ObservedGeneration == health.generation
	report.Reason, report.ObservedGeneration = health.Reason(), health.generation
	switch {
	case health.Err == nil || report.Reason == v1alpha1.ReasonClaiming || report.Reason == v1alpha1.ReasonChassisClaimed:
		report.Message = ""
		if health.Err != nil {
			report.Message = health.Err.Error()
		}
		report.Facts = &v1alpha1.DeviceFacts{Serials: facts.Serials, Model: facts.Model, Version: facts.Version, Architecture: facts.Architecture}
	case report.Reason == v1alpha1.ReasonLoginRefused:
		report.Message = "the login of " + object.Spec.Username + " was refused; correct the key password in Secret " + object.Spec.CredentialSecretRef.Name +
			". Attempts are spaced out so that the account is not locked"
	case !sameOutage:
		report.Message = health.Err.Error()
	}
}

func (d *Device) reportLoop() {
	for delay := time.Hour; pause(d.ctx, delay, d.publish); {
		d.mu.Lock()
		report := d.report.DeepCopy()
		d.mu.Unlock()
		report.Worker, delay = d.worker.Name, time.Hour
		if report.Reason == "" || reflect.DeepEqual(report, d.stored) {
			continue
		}
		if err := d.store(report); err != nil {
			slog.Warn("Cannot store the device's status", "device", d.Name, "error", err)
			// It may have been stored all the same.
			delay, d.stored = retryInterval, nil
			continue
		}
		d.stored = report
	}
}

func (d *Device) store(report *v1alpha1.WorkerReport) error {
	type operation struct {
		Op    string                 `json:"op"`
		Path  string                 `json:"path"`
		Value *v1alpha1.WorkerReport `json:"value"`
	}
	patch, err := json.Marshal([]operation{{"add", "/status/" + d.worker.statusField(), report}})
	if err != nil {
		return err
	}
	target := &v1alpha1.CiscoDevice{}
	target.Namespace, target.Name = d.worker.Namespace, d.Name
	return d.worker.Manager.GetClient().Status().Patch(d.ctx, target, client.RawPatch(types.JSONPatchType, patch))
}
