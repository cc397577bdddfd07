package cli

import (
	"context"
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/spf13/cobra"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"
	"sigs.k8s.io/controller-runtime/pkg/client/interceptor"

	ops "github.com/netkubelet/netkubelet/api/ops/v1alpha1"
	"github.com/netkubelet/netkubelet/api/v1alpha1"
	"github.com/netkubelet/netkubelet/pkg/cli/internal/cluster"
	"github.com/netkubelet/netkubelet/pkg/cli/internal/ui"
)

func withObjects(objects ...client.Object) (*app, *cluster.Client) {
	// Only the question of who the user is gets created, and it is never stored.
	anybody := interceptor.Funcs{Create: func(context.Context, client.WithWatch, client.Object, ...client.CreateOption) error { return nil }}
	api := fake.NewClientBuilder().WithScheme(cluster.Scheme).WithObjects(objects...).WithInterceptorFuncs(anybody).Build()
	return &app{Terminal: ui.New(nil, io.Discard, io.Discard)}, &cluster.Client{Client: api, Namespace: "campus"}
}

func notReady(reason string) []metav1.Condition {
	return []metav1.Condition{
		{Type: v1alpha1.ConditionReady, Status: metav1.ConditionFalse, Reason: reason}, {Type: v1alpha1.ConditionStalled, Status: metav1.ConditionTrue, Reason: reason},
	}
}

func TestResumeEndsOnlyThePauseThatWasShown(t *testing.T) {
	for refusal, meanwhile := range map[string]func(*rollout){
		"":                         func(*rollout) {},
		"the canaries have passed": func(r *rollout) { r.Status.CanaryPauseRevision = new(r.Spec.Control.Revision) },
		"somebody has steered":     func(r *rollout) { r.Spec.Control.Revision++ },
		"is not paused":            func(r *rollout) { r.Spec.Control.Pause, r.Status.Phase = false, ops.RolloutAwaitingApproval },
		"is cancelled":             func(r *rollout) { r.Spec.Control.Cancel = true },
		"was replaced":             func(r *rollout) { r.UID = "another" },
		"has already ended":        func(r *rollout) { r.Status.CompletionTime = new(metav1.Now()) },
	} {
		shown := &rollout{ObjectMeta: metav1.ObjectMeta{Namespace: "campus", Name: "all", UID: "one"}}
		shown.Spec.Control = ops.RolloutControl{Revision: 1, Pause: true}
		shown.Status.Phase, shown.Status.Conditions = ops.RolloutPaused, notReady(ops.RolloutPaused)
		stored := shown.DeepCopy()
		meanwhile(stored)
		a, c := withObjects(stored)
		want := stored.Spec.Control.Revision
		if refusal == "" {
			want++
		}

		err := a.resume(t.Context(), c, shown, steering{yes: true, edit: control(&cobra.Command{}, false, false)})
		if (err == nil) != (refusal == "") || !strings.Contains(fmt.Sprint(err), refusal) {
			t.Errorf("got %v, want %q", err, refusal)
		}
		if err := c.Get(t.Context(), client.ObjectKeyFromObject(stored), stored); err != nil || stored.Spec.Control.Revision != want {
			t.Errorf("%q: spec.control is %+v, %v", refusal, stored.Spec.Control, err)
		}
	}
}

// The clock is synctest's, so the minutes take no time.
func TestAddWaitsForASecretToBeMounted(t *testing.T) {
	for name, test := range map[string]struct {
		secret, key  string
		mountedAfter time.Duration
		ready        bool
		waits        time.Duration
	}{
		"it is mounted":       {"login", "password", time.Minute, true, time.Minute},
		"it is never mounted": {"login", "password", time.Hour, false, mountDelay},
		"it does not exist":   {"another", "password", time.Hour, false, 0},
		"it has no password":  {"login", "pass", time.Hour, false, 0},
	} {
		synctest.Test(t, func(t *testing.T) {
			device := &v1alpha1.CiscoDevice{ObjectMeta: metav1.ObjectMeta{Namespace: "campus", Name: "sw1"}}
			device.Spec.CredentialSecretRef, device.Status.Conditions = &v1alpha1.SecretRef{Name: "login"}, notReady(v1alpha1.ReasonCredentialsMissing)
			a, c := withObjects(device, &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: "campus", Name: test.secret}, Data: map[string][]byte{test.key: []byte("x")}})
			defer time.AfterFunc(test.mountedAfter, func() {
				device.Status.Conditions = []metav1.Condition{{Type: v1alpha1.ConditionReady, Status: metav1.ConditionTrue}}
				if err := c.Update(t.Context(), device); err != nil {
					t.Error(err)
				}
			}).Stop()

			began := time.Now()
			err := a.awaitEnrolled(t.Context(), c, &enrolment{timeout: new(5 * time.Minute)}, []enrolled{{Name: "sw1"}})
			if waited := time.Since(began); (err == nil) != test.ready || waited < test.waits || waited > test.waits+time.Second {
				t.Errorf("%s: after %s, want %s: %v", name, waited, test.waits, err)
			}
		})
	}
}

func TestStatusSaysWhenNoManagerKeepsItCurrent(t *testing.T) {
	manager := func(ready int32) []client.Object {
		deployment := &appsv1.Deployment{ObjectMeta: metav1.ObjectMeta{Namespace: "system", Name: "m", Labels: map[string]string{"app.kubernetes.io/name": "netkubelet"}}}
		deployment.Spec.Template.Spec.Containers, deployment.Status.ReadyReplicas = []corev1.Container{{Args: []string{`--settings={"release": "nk"}`}}}, ready
		return []client.Object{deployment}
	}
	for want, objects := range map[string][]client.Object{"ManagerMissing": nil, "ManagerDown": manager(0), "": manager(1)} {
		a, c := withObjects(objects...)
		found, err := a.survey(t.Context(), c, cluster.Selection{})
		if err != nil {
			t.Fatal(err)
		}
		got := ""
		for _, problem := range found.Problems {
			got += problem.Reason
		}
		if got != want {
			t.Errorf("the problems are %q, want %q", got, want)
		}
	}
}
