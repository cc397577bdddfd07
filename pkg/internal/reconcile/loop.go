// Package reconcile is the frame of every reconciler. It fetches the object, keeps its finalizer,
// turns a step's outcome into a phase and kstatus conditions, and writes only what changed.
package reconcile

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/tools/events"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
	runtimereconcile "sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/netkubelet/netkubelet/api/v1alpha1"
	"github.com/netkubelet/netkubelet/pkg/internal/otlp"
)

// staleDelay gives the cache time to catch up with a write.
const staleDelay = 100 * time.Millisecond

// Request names the object to reconcile.
type Request = runtimereconcile.Request

// Object is a kind with the common status.
type Object interface {
	client.Object
	CommonStatus() *v1alpha1.Status
}

// OnDevice is a pointer to a kind that names one device.
type OnDevice[T any] interface {
	*T
	Object
	DeviceName() string
}

// Step is what a kind supplies. An error is shown as the reason Retrying and retried with back-off.
type Step[T Object] func(ctx context.Context, pass *Pass[T]) (Outcome, error)

// Loop reconciles one kind. Use it by pointer.
type Loop[T Object] struct {
	Client client.Client
	// Recorder may be nil.
	Recorder events.EventRecorder
	// New returns an empty object.
	New func() T
	// Handles says whether the object is this process's to reconcile. Nil means that all are.
	Handles func(T) bool
	Sync    Step[T]

	// Finalizer, if set, is added before the first Sync.
	Finalizer string
	// Finalize runs in place of Sync on a deleted object. The zero Outcome lets the object go.
	Finalize Step[T]

	mu sync.Mutex
	// superseded holds the versions that this loop's own writes have replaced and a cache may still serve.
	superseded map[client.ObjectKey]map[string]bool
}

// Reconcile implements controller-runtime's Reconciler.
func (l *Loop[T]) Reconcile(ctx context.Context, request Request) (runtimereconcile.Result, error) {
	delay, err := l.pass(ctx, request.NamespacedName)
	switch {
	case apierrors.IsConflict(err):
		return runtimereconcile.Result{RequeueAfter: staleDelay}, nil
	case err != nil:
		return runtimereconcile.Result{}, err
	}
	return runtimereconcile.Result{RequeueAfter: delay}, nil
}

func (l *Loop[T]) pass(ctx context.Context, key client.ObjectKey) (time.Duration, error) {
	object := l.New()
	err := l.Client.Get(ctx, key, object)
	if l.isStale(key, object.GetResourceVersion()) {
		return staleDelay, nil
	}
	if err != nil || l.Handles != nil && !l.Handles(object) {
		return 0, client.IgnoreNotFound(err)
	}

	step, deleted := l.Sync, object.GetDeletionTimestamp() != nil
	switch {
	case deleted && !controllerutil.ContainsFinalizer(object, l.Finalizer):
		return 0, nil
	case deleted:
		step = l.Finalize
	case l.Finalizer != "":
		if err := l.editFinalizers(ctx, object, controllerutil.AddFinalizer); err != nil {
			return 0, client.IgnoreNotFound(err)
		}
	}

	pass := &Pass[T]{Object: object, loop: l, stored: clone(object)}
	ctx, span := otlp.BeginPass(ctx, object)
	outcome, stepErr := step(ctx, pass)
	span.End(outcome.reason, stepErr != nil)
	if apierrors.IsConflict(stepErr) || ctx.Err() != nil {
		return 0, stepErr
	}
	if stepErr != nil {
		outcome = Progressing(cmp.Or(object.CommonStatus().Phase, "Pending"), v1alpha1.ReasonRetrying, "%v", stepErr)
	}
	if err := pass.Save(ctx, outcome); err != nil {
		if apierrors.IsConflict(err) && pass.rebase(ctx) {
			// The next pass follows whatever comes of this.
			_ = pass.Save(ctx, Outcome{})
		}
		return 0, errors.Join(stepErr, client.IgnoreNotFound(err))
	}
	if deleted && outcome.IsZero() {
		return 0, client.IgnoreNotFound(l.editFinalizers(ctx, object, controllerutil.RemoveFinalizer))
	}
	return outcome.after, stepErr
}

func (l *Loop[T]) editFinalizers(ctx context.Context, object T, edit func(client.Object, string) bool) error {
	before := clone(object)
	if !edit(object, l.Finalizer) {
		return nil
	}
	if err := l.Client.Patch(ctx, object, client.MergeFromWithOptions(before, client.MergeFromWithOptimisticLock{})); err != nil {
		return err
	}
	l.supersede(before, object)
	return nil
}

func (l *Loop[T]) supersede(before, after T) {
	if before.GetResourceVersion() == after.GetResourceVersion() {
		return
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	key := client.ObjectKeyFromObject(before)
	if l.superseded == nil {
		l.superseded = map[client.ObjectKey]map[string]bool{}
	}
	if l.superseded[key] == nil {
		l.superseded[key] = map[string]bool{}
	}
	l.superseded[key][before.GetResourceVersion()] = true
}

// isStale keeps a step from acting twice on a state that it has already moved on from.
func (l *Loop[T]) isStale(key client.ObjectKey, version string) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.superseded[key][version] {
		return true
	}
	delete(l.superseded, key)
	return false
}
