package operations

import (
	"context"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	opsv1alpha1 "github.com/netkubelet/netkubelet/api/ops/v1alpha1"
	"github.com/netkubelet/netkubelet/api/v1alpha1"
	"github.com/netkubelet/netkubelet/pkg/device"
	"github.com/netkubelet/netkubelet/pkg/internal/reconcile"
)

const (
	// Links and adjacencies return some time after the device does.
	convergencePeriod = 30 * time.Minute
	networkInterval   = 10 * time.Second
)

func readNetwork(ctx context.Context, reader device.NetworkReader, upgrade metav1.Object) (*opsv1alpha1.NetworkState, error) {
	state, err := reader.Network(ctx)
	if err != nil {
		return nil, err
	}
	state.Time, state.Resync = metav1.Now().Rfc3339Copy(), upgrade.GetAnnotations()[v1alpha1.AnnotationResync]
	return &state, nil
}

// syncNetworkAfter keeps networkAfter current for whoever gates on it, after the fence has been released.
func (i *inspector) syncNetworkAfter(ctx context.Context, pass *reconcile.Pass[*opsv1alpha1.IOSXESoftwareUpgrade]) (outcome, error) {
	upgrade, status := pass.Object, &pass.Object.Status
	served, ok := i.worker.Device(upgrade.DeviceName())
	if !ok || status.Phase != opsv1alpha1.PhaseSucceeded || status.NetworkBefore == nil {
		return outcome{}, nil
	}
	after := status.NetworkAfter
	asked := after == nil || after.Resync != upgrade.Annotations[v1alpha1.AnnotationResync]
	switch {
	case asked:
	case len(after.Lacks(status.NetworkBefore)) == 0 || time.Since(status.CompletionTime.Time) > convergencePeriod:
		return outcome{}, nil
	case time.Since(after.Time.Time) < networkInterval:
		return outcome{}.After(networkInterval - time.Since(after.Time.Time)), nil
	}
	// An error would replace the outcome that the Ready condition shows; the reading's age shows a failure.
	_ = i.ask(ctx, served, func(ctx context.Context, reader device.Inspector) error {
		state, err := readNetwork(ctx, reader, upgrade)
		if err == nil && (asked || !slices.Equal(state.InterfacesUp, after.InterfacesUp) || !slices.Equal(state.Neighbors, after.Neighbors)) {
			status.NetworkAfter = state
		}
		return err
	})
	return outcome{}.After(networkInterval), nil
}
