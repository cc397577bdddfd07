package cluster

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"time"

	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	ops "github.com/netkubelet/netkubelet/api/ops/v1alpha1"
	"github.com/netkubelet/netkubelet/api/v1alpha1"
)

const (
	firstPoll, slowestPoll = 50 * time.Millisecond, time.Second
	// maxOutage is how long a wait outlasts an API server that does not answer.
	maxOutage = 2 * time.Minute
	// queryTTL has the worker delete a query whose plugin was killed.
	queryTTL    = 600
	concurrency = 16
)

// ErrTimeout says that a wait took longer than --timeout.
var ErrTimeout = errors.New("timed out")

// Poll calls check until it is done. It polls, since a watch would not outlast the hours of a rollout or a proxy's patience.
func Poll(ctx context.Context, timeout time.Duration, check func(context.Context) (done bool, err error)) error {
	if timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, timeout, fmt.Errorf("%w after %s", ErrTimeout, timeout))
		defer cancel()
	}
	answered := time.Now()
	for delay := firstPoll; ; delay = min(delay*3/2, slowestPoll) {
		switch done, err := check(ctx); {
		case err == nil && done:
			return nil
		case err == nil:
			answered = time.Now()
		case apierrors.IsNotFound(err), apierrors.IsForbidden(err), apierrors.IsUnauthorized(err), time.Since(answered) > maxOutage:
			return err
		}
		select {
		case <-time.After(delay):
		case <-ctx.Done():
			if cause := context.Cause(ctx); errors.Is(cause, ErrTimeout) {
				return cause
			}
			return errors.New("interrupted")
		}
	}
}

// Await reads an object again and again, until done says so.
func (c *Client) Await(ctx context.Context, object client.Object, timeout time.Duration, done func() bool) error {
	return Poll(ctx, timeout, func(ctx context.Context) (bool, error) {
		// Decoding into the old object would keep the fields that have gone.
		fresh := reflect.New(reflect.TypeOf(object).Elem())
		if err := c.Get(ctx, client.ObjectKeyFromObject(object), fresh.Interface().(client.Object)); err != nil {
			return false, err
		}
		reflect.ValueOf(object).Elem().Set(fresh.Elem())
		return done(), nil
	})
}

// Gone reports whether a deleted object has gone.
func (c *Client) Gone(ctx context.Context, object client.Object) (bool, error) {
	err := c.Get(ctx, client.ObjectKeyFromObject(object), object.DeepCopyObject().(client.Object))
	return apierrors.IsNotFound(err), client.IgnoreNotFound(err)
}

// Ask puts a read-only question to a device's network worker, and deletes the object that carried it.
// A query that failed comes with its status, which may hold part of the answer.
func (c *Client) Ask(ctx context.Context, device *v1alpha1.CiscoDevice, operation ops.Operation, timeout time.Duration) (ops.OperationStatus, error) {
	query := &ops.DeviceOperation{
		ObjectMeta: Generated(device, "nk"),
		Spec:       ops.OperationSpec{DeviceRef: v1alpha1.DeviceRef{Name: device.Name}, Operation: operation, TTLSecondsAfterFinished: queryTTL},
	}
	if err := ctx.Err(); err != nil {
		return query.Status, err
	}
	// An interrupt must not lose the name of what was created, nor stop its deletion.
	briefly := func(call func(context.Context) error) error {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 30*time.Second)
		defer cancel()
		return call(ctx)
	}
	if err := briefly(func(ctx context.Context) error { return c.Create(ctx, query) }); apierrors.IsForbidden(err) {
		return query.Status, fmt.Errorf("%w; the chart's roles operator and developer allow it", err)
	} else if err != nil {
		return query.Status, err
	}
	defer func() {
		_ = briefly(func(ctx context.Context) error { return c.Delete(ctx, query) }) // Else its time to live removes it.
	}()

	// A device that was Ready a moment ago is likely to be so again.
	hopeless := !IsReady(device) && device.Status.Phase != v1alpha1.DeviceProvisioning
	waitsInVain := func() bool { return hopeless && Ready(query).Reason == ops.ReasonDeviceNotReady }
	err := c.Await(ctx, query, timeout, func() bool { return query.Status.CompletionTime != nil || IsStalled(query) || waitsInVain() })
	switch {
	case errors.Is(err, ErrTimeout) && query.Status.Phase == "":
		err = fmt.Errorf("%w: no network worker took the question up; `kubectl nk status` shows whether the manager runs, and the device last said: %s", err, Ready(device).Message)
	case errors.Is(err, ErrTimeout):
		err = fmt.Errorf("%w: %s; raise --timeout to wait longer", err, Ready(query).Message)
	case err != nil:
	case waitsInVain():
		err = fmt.Errorf("the device is not Ready (%s: %s); try `kubectl nk doctor %s -n %s`", Ready(device).Reason, Ready(device).Message, device.Name, device.Namespace)
	case !IsReady(query):
		err = errors.New(Ready(query).Message)
	}
	return query.Status, err
}

// Each calls work for the numbers below count, several at a time.
func Each(count int, work func(i int)) {
	var group errgroup.Group
	group.SetLimit(concurrency)
	for i := range count {
		group.Go(func() error { work(i); return nil })
	}
	_ = group.Wait() // Nothing returns an error.
}
