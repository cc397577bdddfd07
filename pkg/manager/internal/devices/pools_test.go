package devices

import (
	"fmt"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"

	"github.com/netkubelet/netkubelet/api/v1alpha1"
	"github.com/netkubelet/netkubelet/pkg/internal/kube"
	"github.com/netkubelet/netkubelet/pkg/manager/internal/enforcement"
	"github.com/netkubelet/netkubelet/pkg/manager/internal/install"
	"github.com/netkubelet/netkubelet/pkg/manager/internal/owned"
)

func TestAPoolSeatsNoMoreThanItsMaximum(t *testing.T) {
	const residents, extra = 200, 3
	cached := make([]v1alpha1.CiscoDevice, v1alpha1.MaxPoolSize+extra)
	for i := range cached {
		device := &cached[i]
		device.ObjectMeta = metav1.ObjectMeta{Namespace: "lab", Name: fmt.Sprint("sw", i), UID: types.UID(fmt.Sprint(i))}
		device.Spec.Worker = &v1alpha1.WorkerSettings{Pool: "a"}
		// The last were seated by an earlier manager. The cache never shows this one's work.
		if i >= len(cached)-residents {
			device.Status.Workers.NetworkManagement = install.WorkerName(device, v1alpha1.PlaneNetwork)
		}
	}
	var s seats
	refused := func() (count int) {
		for i := range cached {
			if seated, _ := s.take(client.ObjectKey{Namespace: "lab", Name: "a"}, &cached[i], func() ([]v1alpha1.CiscoDevice, error) { return cached, nil }); !seated {
				count++
			}
		}
		return count
	}
	if first, again := refused(), refused(); first != extra || again != extra {
		t.Errorf("%d and then %d devices were refused, want %d", first, again, extra)
	}
	if cached = cached[1:]; refused() != extra-1 {
		t.Error("the seat of a device that left was not given to another")
	}
}

func TestADeviceThatWaitsForAFullPoolKeepsItsSeatAndItsNode(t *testing.T) {
	newDevice := func(name, wants, has string) *v1alpha1.CiscoDevice {
		device := &v1alpha1.CiscoDevice{ObjectMeta: metav1.ObjectMeta{Namespace: "lab", Name: name, UID: types.UID(name)}}
		device.Spec.Driver, device.Spec.Worker = v1alpha1.DriverXE, &v1alpha1.WorkerSettings{Pool: wants}
		if has != "" {
			device.Status.Workers.AppHosting, device.Status.NodeUID = install.PoolWorker("lab", has, v1alpha1.PlaneAppHosting), "lost"
		}
		return device
	}
	mover, newcomer := newDevice("mover", "b", "a"), newDevice("newcomer", "a", "")
	objects := []client.Object{mover, newcomer, newDevice("b", "b", "b")}
	for i := range v1alpha1.MaxPoolSize - 1 {
		objects = append(objects, newDevice(fmt.Sprint("a", i), "a", "a"), newDevice(fmt.Sprint("b", i), "b", "b"))
	}
	api := fake.NewClientBuilder().WithScheme(kube.NewScheme()).WithObjects(objects...).WithIndex(mover, seatIndex, indexSeats).Build()
	c := &reconciler{api: owned.API{Client: api, Live: api}, settings: &install.Settings{}, monitor: &enforcement.Monitor{}}

	if outcome, err := c.takeSeat(t.Context(), newcomer); err != nil || outcome.Reason() != v1alpha1.ReasonPoolFull {
		t.Errorf("the newcomer got the seat of a device that has not left: %v", err)
	}
	if outcome, err := c.sync(t.Context(), &pass{Object: mover}); err != nil || outcome.Reason() != v1alpha1.ReasonPoolFull {
		t.Fatalf("the mover got %q and %v", outcome.Reason(), err)
	}
	node := &corev1.Node{}
	if err := api.Get(t.Context(), client.ObjectKey{Name: mover.NodeName()}, node); err != nil || node.Labels[v1alpha1.LabelWorker] != mover.Status.Workers.AppHosting {
		t.Errorf("the mover's Node was not restored for its old worker: %v, labels %v", err, node.Labels)
	}
}
