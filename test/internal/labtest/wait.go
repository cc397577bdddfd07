package labtest

import (
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/netkubelet/netkubelet/api/v1alpha1"
)

// Timeout is how long Eventually waits. It is generous, since machines may be loaded.
const Timeout = 4 * time.Minute

// Eventually polls until check returns nil, and fails the test with the last error otherwise.
func Eventually(t testing.TB, check func() error) {
	t.Helper()
	deadline := time.Now().Add(Timeout)
	for pause := 20 * time.Millisecond; ; pause = min(pause*3/2, 400*time.Millisecond) {
		err := check()
		if err == nil {
			return
		}
		if time.Now().After(deadline) {
			t.Fatalf("after %s: %v", Timeout, err)
		}
		time.Sleep(pause)
	}
}

// Eventually waits until done returns true. what completes "waiting for".
func (e *Env) Eventually(what string, done func() bool) {
	e.T.Helper()
	Eventually(e.T, func() error {
		if !done() {
			return errors.New("still waiting for " + what)
		}
		return nil
	})
}

// Await reads the object again and again until it exists and done returns true.
func (e *Env) Await(object client.Object, what string, done func() bool) {
	e.T.Helper()
	Eventually(e.T, func() error {
		if err := e.TryGet(object); err != nil {
			return fmt.Errorf("waiting for %s: %w", what, err)
		}
		if !done() {
			return unmet{what, object}
		}
		return nil
	})
}

// unmet prints its object only if the wait fails.
type unmet struct {
	what   string
	object client.Object
}

func (u unmet) Error() string {
	u.object.SetManagedFields(nil)
	text, _ := yaml.Marshal(u.object)
	return fmt.Sprintf("still waiting for %s:\n%s", u.what, text)
}

// AwaitGone waits until the object does not exist.
func (e *Env) AwaitGone(object client.Object) {
	e.T.Helper()
	Eventually(e.T, func() error {
		if err := e.TryGet(object); !apierrors.IsNotFound(err) {
			return errors.Join(err, unmet{"the object to go", object})
		}
		return nil
	})
}

// Object is one of our kinds.
type Object interface {
	client.Object
	CommonStatus() *v1alpha1.Status
}

// AwaitCondition waits for a condition of the current generation, and then checks the whole status.
// An empty reason matches any.
func (e *Env) AwaitCondition(object Object, kind string, status metav1.ConditionStatus, reason string) metav1.Condition {
	e.T.Helper()
	var found *metav1.Condition
	e.Await(object, fmt.Sprintf("%s=%s %s", kind, status, reason), func() bool {
		found = meta.FindStatusCondition(object.CommonStatus().Conditions, kind)
		return found != nil && found.Status == status && found.ObservedGeneration == object.GetGeneration() && (reason == "" || found.Reason == reason)
	})
	e.Must(CheckStatus(object))
	return *found
}

// AwaitReady waits for Ready=True.
func (e *Env) AwaitReady(object Object) {
	e.T.Helper()
	e.AwaitCondition(object, v1alpha1.ConditionReady, metav1.ConditionTrue, "")
}

// AwaitNotReady waits for Ready=False with a reason, and returns the message.
func (e *Env) AwaitNotReady(object Object, reason string) string {
	e.T.Helper()
	return e.AwaitCondition(object, v1alpha1.ConditionReady, metav1.ConditionFalse, reason).Message
}

// AwaitPhase waits for a phase of the current generation, and then checks the whole status.
func (e *Env) AwaitPhase(object Object, phase string) {
	e.T.Helper()
	e.Await(object, "phase "+phase, func() bool {
		return object.CommonStatus().Phase == phase && object.CommonStatus().ObservedGeneration == object.GetGeneration()
	})
	e.Must(CheckStatus(object))
}

// Events lists the events about an object.
func (e *Env) Events(object client.Object) []corev1.Event {
	e.T.Helper()
	var events corev1.EventList
	e.Must(e.Client.List(e.Ctx, &events, client.InNamespace(object.GetNamespace()), client.MatchingFields{"involvedObject.name": object.GetName()}))
	return events.Items
}

// AwaitEvent waits for an event about an object, and returns its message.
func (e *Env) AwaitEvent(object client.Object, reason string) (message string) {
	e.T.Helper()
	e.Eventually("event "+reason+" about "+object.GetName(), func() bool {
		return slices.ContainsFunc(e.Events(object), func(event corev1.Event) bool {
			message = event.Message
			return event.Reason == reason
		})
	})
	return message
}
