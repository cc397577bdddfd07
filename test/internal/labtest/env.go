package labtest

import (
	"context"
	"fmt"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/netkubelet/netkubelet/test/lab"
)

// Env is one test's part of the lab. Its methods fail the test instead of returning errors,
// unless their names begin with Try. An object without a namespace is put in the test's.
type Env struct {
	T         testing.TB
	Ctx       context.Context
	Namespace string
	// Client, Clientset and Config are the administrator's.
	Client    client.WithWatch
	Clientset kubernetes.Interface
	Config    *rest.Config

	devices []*Device
}

var (
	namespaces atomic.Int32
	notInName  = regexp.MustCompile(`[^a-z0-9]+`)
)

// New makes a namespace with the devices' Secret. When the test ends the namespace is deleted,
// after its state and logs are printed if the test failed.
func New(t testing.TB) *Env {
	t.Helper()
	name := notInName.ReplaceAllString(strings.ToLower(strings.TrimPrefix(t.Name(), "Test")), "-")
	e := &Env{
		T: t, Ctx: t.Context(), Client: admin, Clientset: clientset, Config: cluster.Admin,
		Namespace: strings.TrimRight(fmt.Sprintf("t%d-%.24s", namespaces.Add(1), name), "-"),
	}
	namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: e.Namespace}}
	e.Create(namespace, lab.Credentials(e.Namespace))
	t.Cleanup(func() {
		e.Ctx = context.Background()
		if t.Failed() {
			e.dump()
		}
		_ = admin.Delete(e.Ctx, namespace) // the test may have deleted it
		for _, device := range e.devices {
			device.Close()
		}
	})
	// No Pod is admitted before its account exists.
	e.Await(&corev1.ServiceAccount{ObjectMeta: e.Meta("default")}, "the account to exist", func() bool { return true })
	return e
}

// Parallel is New for a test that runs beside the package's others.
func Parallel(t *testing.T) *Env {
	t.Helper()
	t.Parallel()
	return New(t)
}

// Must fails the test on an error.
func (e *Env) Must(err error) {
	e.T.Helper()
	if err != nil {
		e.T.Fatal(err)
	}
}

// Mentions fails the test unless the message holds all the texts, and carries on.
func (e *Env) Mentions(message string, texts ...string) {
	e.T.Helper()
	for _, text := range texts {
		if !strings.Contains(message, text) {
			e.T.Errorf("%q is missing from: %s", text, message)
		}
	}
}

// Meta names an object in the test's namespace.
func (e *Env) Meta(name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: e.Namespace, Name: name}
}

func (e *Env) place(object client.Object) client.Object {
	if namespaced, _ := e.Client.IsObjectNamespaced(object); namespaced && object.GetNamespace() == "" {
		object.SetNamespace(e.Namespace)
	}
	return object
}

// Create creates objects.
func (e *Env) Create(objects ...client.Object) {
	e.T.Helper()
	for _, object := range objects {
		e.Must(e.Client.Create(e.Ctx, e.place(object)))
	}
}

// Get reads an object again.
func (e *Env) Get(object client.Object) {
	e.T.Helper()
	e.Must(e.TryGet(object))
}

// TryGet is Get that returns the error.
func (e *Env) TryGet(object client.Object) error {
	return e.Client.Get(e.Ctx, client.ObjectKeyFromObject(e.place(object)), object)
}

// Update reads the object, calls edit, and writes it, again on a conflict.
func (e *Env) Update(object client.Object, edit func()) {
	e.T.Helper()
	e.Must(e.TryUpdate(object, edit))
}

// TryUpdate is Update that returns the error.
func (e *Env) TryUpdate(object client.Object, edit func()) error {
	backOff := retry.DefaultRetry
	backOff.Steps = 50
	return retry.RetryOnConflict(backOff, func() error {
		if err := e.TryGet(object); err != nil {
			return err
		}
		edit()
		return e.Client.Update(e.Ctx, object)
	})
}

// Delete deletes an object without waiting for it to go.
func (e *Env) Delete(object client.Object, options ...client.DeleteOption) {
	e.T.Helper()
	e.Must(e.Client.Delete(e.Ctx, e.place(object), options...))
}

// SetSecret creates a Secret or replaces its data.
func (e *Env) SetSecret(name string, data map[string]string) {
	e.T.Helper()
	secret := &corev1.Secret{ObjectMeta: e.Meta(name), StringData: data}
	if e.Client.Create(e.Ctx, secret) != nil {
		e.Update(secret, func() { secret.Data, secret.StringData = nil, data })
	}
}

// StopAPIServer kills the API server until start is called or the test ends. It disturbs every
// test of the package, so the caller must not run in parallel.
func (e *Env) StopAPIServer() (start func()) {
	cluster.StopAPIServer()
	stopped := true
	start = func() {
		if stopped {
			stopped = false
			e.Must(cluster.StartAPIServer(context.Background()))
		}
	}
	e.T.Cleanup(start)
	return start
}
