package devices

import (
	"context"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/netkubelet/netkubelet/api/v1alpha1"
	"github.com/netkubelet/netkubelet/pkg/internal/reconcile"
	"github.com/netkubelet/netkubelet/pkg/manager/internal/install"
)

// seatIndex finds a device by each worker that has it, or that its spec asks for.
const seatIndex = "seat"

func indexSeats(object client.Object) []string {
	device := object.(*v1alpha1.CiscoDevice)
	return []string{device.Status.Workers.AppHosting, device.Status.Workers.NetworkManagement, install.WorkerName(device, v1alpha1.PlaneNetwork)}
}

func poolOf(device *v1alpha1.CiscoDevice) string {
	if device.Spec.Worker == nil {
		return ""
	}
	return device.Spec.Worker.Pool
}

// takeSeat gives the zero Outcome unless the device's pool is full. A device that has workers then keeps them.
func (c *reconciler) takeSeat(ctx context.Context, device *v1alpha1.CiscoDevice) (reconcile.Outcome, error) {
	pool := client.ObjectKey{Namespace: device.Namespace, Name: poolOf(device)}
	if pool.Name == "" || c.settings.AppHosting.AccessMode == v1alpha1.AccessDisabled && c.settings.NetworkManagement.AccessMode == v1alpha1.AccessDisabled {
		return reconcile.Outcome{}, nil
	}
	seated, err := c.seats.take(pool, device, func() (candidates []v1alpha1.CiscoDevice, _ error) {
		for _, worker := range workersOf(pool) {
			var found v1alpha1.CiscoDeviceList
			if err := c.api.List(ctx, &found, client.InNamespace(pool.Namespace), client.MatchingFields{seatIndex: worker}, client.UnsafeDisableDeepCopy); err != nil {
				return nil, err
			}
			candidates = append(candidates, found.Items...)
		}
		return candidates, nil
	})
	if err != nil || seated {
		return reconcile.Outcome{}, err
	}
	return reconcile.Stalled(v1alpha1.DevicePending, v1alpha1.ReasonPoolFull,
		"pool %s already has %d devices, which is the most; name another in spec.worker.pool", pool.Name, v1alpha1.MaxPoolSize).After(collisionPoll), nil
}

// seats remembers whom it let into each pool, since the cache shows that only later.
type seats struct {
	mu    sync.Mutex
	taken map[client.ObjectKey]map[types.UID]bool
}

// take seats the device if there is room. candidates lists the devices that ask for the pool or that its workers still have.
func (s *seats) take(pool client.ObjectKey, device *v1alpha1.CiscoDevice, candidates func() ([]v1alpha1.CiscoDevice, error)) (bool, error) {
	workers := workersOf(pool)
	if isServedBy(workers, device) {
		return true, nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	all, err := candidates()
	if err != nil {
		return false, err
	}
	taken := map[types.UID]bool{}
	for i := range all {
		if other := &all[i]; s.taken[pool][other.UID] || isServedBy(workers, other) {
			taken[other.UID] = true
		}
	}
	if len(taken) < v1alpha1.MaxPoolSize {
		taken[device.UID] = true
	}
	if s.taken == nil {
		s.taken = map[client.ObjectKey]map[types.UID]bool{}
	}
	s.taken[pool] = taken
	return taken[device.UID], nil
}

func workersOf(pool client.ObjectKey) (names []string) {
	for _, plane := range install.Planes {
		names = append(names, install.PoolWorker(pool.Namespace, pool.Name, plane))
	}
	return names
}

func isServedBy(workers []string, device *v1alpha1.CiscoDevice) bool {
	return slices.Contains(workers, device.Status.Workers.AppHosting) || slices.Contains(workers, device.Status.Workers.NetworkManagement)
}
