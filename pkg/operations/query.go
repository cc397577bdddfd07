package operations

import (
	"context"
	"errors"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	opsv1alpha1 "github.com/netkubelet/netkubelet/api/ops/v1alpha1"
	"github.com/netkubelet/netkubelet/api/v1alpha1"
	"github.com/netkubelet/netkubelet/pkg/device"
	"github.com/netkubelet/netkubelet/pkg/internal/layers"
	"github.com/netkubelet/netkubelet/pkg/internal/reconcile"
	"github.com/netkubelet/netkubelet/pkg/operations/internal/output"
	"github.com/netkubelet/netkubelet/pkg/operations/internal/readonly"
)

func (i *inspector) syncQuery(ctx context.Context, pass *reconcile.Pass[*opsv1alpha1.DeviceOperation]) (outcome, error) {
	query, status := pass.Object, &pass.Object.Status
	if status.CompletionTime != nil {
		return i.expire(ctx, query, status.CompletionTime, query.Spec.TTLSecondsAfterFinished), nil
	}
	finish := func(result outcome) (outcome, error) {
		status.CompletionTime = new(metav1.Now().Rfc3339Copy())
		return result, nil
	}
	served, ok := i.worker.Device(query.DeviceName())
	if !ok {
		return outcome{}, nil
	}
	operation := query.Spec.Operation
	check := readonly.Check
	if served.Object().Spec.Driver == v1alpha1.DriverNXOS {
		check = readonly.CheckNXOS
	}
	if err := check(commandsOf(operation)...); err != nil {
		return finish(reconcile.Stalled(opsv1alpha1.PhaseFailed, reasonNotAllowed, "%v", err))
	}
	if policy := served.Object().Spec.OpsPolicy; operation.Kind == opsv1alpha1.OperationConfigDiff && policy != nil &&
		len(policy.ConfigDiffAllowedNamespaces) > 0 && !slices.Contains(policy.ConfigDiffAllowedNamespaces, query.Namespace) {
		return finish(reconcile.Stalled(opsv1alpha1.PhaseFailed, "NotAllowedByPolicy", "namespace %s is not in the CiscoDevice's opsPolicy.configDiffAllowedNamespaces", query.Namespace))
	}
	if waiting := awaitDevice(served); !waiting.IsZero() && operation.Kind != opsv1alpha1.OperationCheckup {
		return waiting, nil
	}
	if err := pass.Save(ctx, reconcile.Progressing(opsv1alpha1.PhaseRunning, "Running", "asking the device")); err != nil {
		return outcome{}, err
	}

	answered, err := "outputs", error(nil)
	switch operation.Kind {
	case opsv1alpha1.OperationCheckup:
		answered, err = "checks", i.checkUp(ctx, served, status)
	case opsv1alpha1.OperationNeighbors:
		answered, err = "links", i.readLinks(ctx, served, status)
	case opsv1alpha1.OperationConfigExport:
		answered, err = "export", i.export(ctx, served, operation.Export, status)
	case opsv1alpha1.OperationConfigPlan:
		answered, err = "plan", i.plan(ctx, served, operation.Plan, status)
	default:
		err = askIn(ctx, i.sessions, served, func(ctx context.Context, session device.Reporter) (err error) {
			if status.Via, status.Outputs, err = answer(ctx, session, operation); operation.Kind != opsv1alpha1.OperationFileGet {
				status.Outputs = output.Finish(status.Outputs, output.MaxBytes, true)
			}
			return err
		})
	}
	if problem, ok := errors.AsType[layers.Error](err); ok {
		return finish(reconcile.Stalled(opsv1alpha1.PhaseFailed, problem.Reason, "%v", problem))
	}
	refused := slices.IndexFunc(status.Outputs, func(out v1alpha1.CommandOutput) bool { return out.Err != "" })
	switch class := device.ClassOf(err); {
	case class == device.Busy:
		return outcome{}, err
	case class == device.Unsupported:
		status.Via = opsv1alpha1.ViaNone
		return finish(reconcile.Stalled(opsv1alpha1.PhaseFailed, reasonUnsupported, "%v", err))
	case err != nil:
		return finish(reconcile.Stalled(opsv1alpha1.PhaseFailed, failureReason(err), "%v", err))
	case refused >= 0:
		return finish(reconcile.Stalled(opsv1alpha1.PhaseFailed, reasonDeviceRefused, "%q: %s", status.Outputs[refused].Command, status.Outputs[refused].Err))
	}
	return finish(reconcile.Ready(opsv1alpha1.PhaseSucceeded, "Answered", "the answer is in status.%s", answered))
}
