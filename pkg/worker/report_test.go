package worker

import (
	"context"
	"errors"
	"sync/atomic"
	"testing"
	"testing/synctest"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"
	"sigs.k8s.io/controller-runtime/pkg/client/interceptor"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/netkubelet/netkubelet/api/v1alpha1"
)

// statusAPI is a manager that has only a client, whose replies can be lost.
type statusAPI struct {
	manager.Manager
	api        client.Client
	losesReply atomic.Bool
}

func (s *statusAPI) GetClient() client.Client { return s.api }

func reportedAs(reason string) *v1alpha1.CiscoDevice {
	object := &v1alpha1.CiscoDevice{ObjectMeta: metav1.ObjectMeta{Namespace: "lab", Name: "sw1"}}
	object.Status.Workers.AppHosting = "worker"
	object.Status.AppHosting = &v1alpha1.WorkerReport{Worker: "worker", Reason: reason}
	return object
}

// serveReported serves a device whose stored report has the reason.
func serveReported(t *testing.T, reason string) (*Device, *statusAPI) {
	scheme, live, s := runtime.NewScheme(), reportedAs(reason), &statusAPI{}
	if err := v1alpha1.AddToScheme(scheme); err != nil {
		t.Fatal(err)
	}
	s.api = fake.NewClientBuilder().WithScheme(scheme).WithObjects(live).WithStatusSubresource(live).WithInterceptorFuncs(interceptor.Funcs{
		SubResourcePatch: func(ctx context.Context, api client.Client, _ string, object client.Object, patch client.Patch, _ ...client.SubResourcePatchOption) error {
			if err := api.Status().Patch(ctx, object, patch); err != nil || !s.losesReply.Load() {
				return err
			}
			return errors.New("the connection closed")
		},
	}).Build()
	w := &Worker{Options: Options{Plane: v1alpha1.PlaneAppHosting, Name: "worker"}, Manager: s}
	w.Namespace = live.Namespace
	return newDevice(t.Context(), w, live), s
}

func expectReportStored(t *testing.T, served *Device, s *statusAPI, reason string) {
	t.Helper()
	served.Report(func(report *v1alpha1.WorkerReport) { report.Reason = reason })
	synctest.Wait()
	var stored v1alpha1.CiscoDevice
	if err := s.api.Get(t.Context(), client.ObjectKeyFromObject(served.Object()), &stored); err != nil {
		t.Fatal(err)
	}
	if got := stored.Status.AppHosting.Reason; got != reason {
		t.Fatalf("the status says %s, want %s", got, reason)
	}
}

func TestAStaleCacheDoesNotPassForTheStoredReport(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		served, api := serveReported(t, v1alpha1.ReasonUnreachable)
		served.refresh(reportedAs(v1alpha1.ReasonConnected))
		go served.reportLoop()
		expectReportStored(t, served, api, v1alpha1.ReasonConnected)
	})
}

func TestAReportWhoseReplyWasLostIsTakenBack(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		served, api := serveReported(t, v1alpha1.ReasonConnected)
		go served.reportLoop()
		api.losesReply.Store(true)
		expectReportStored(t, served, api, v1alpha1.ReasonUnreachable)
		api.losesReply.Store(false)
		expectReportStored(t, served, api, v1alpha1.ReasonConnected)
	})
}
