// Package owned creates, changes and deletes the manager's own objects, and never anybody else's.
package owned

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/netkubelet/netkubelet/api/v1alpha1"
)

// API is the cluster as the manager sees it. For Kubernetes' own kinds, Pods and
// Namespaces aside, the cached Client shows only marked objects; Live shows all.
type API struct {
	client.Client
	Live client.Reader
}

// From returns a controller-runtime manager's API.
func From(controllers manager.Manager) API {
	return API{Client: controllers.GetClient(), Live: controllers.GetAPIReader()}
}

// IsTerminating reports whether a namespace is being deleted, which takes its workers before they can finish.
func (a API) IsTerminating(ctx context.Context, name string) bool {
	namespace := &corev1.Namespace{}
	return a.Get(ctx, client.ObjectKey{Name: name}, namespace) == nil && namespace.DeletionTimestamp != nil
}

// Collision says that an object of the wanted name exists and is not ours.
type Collision struct{ Kind, Name string }

func (c *Collision) Error() string {
	return fmt.Sprintf("%s %s exists and belongs to something else, so it is left as it is", c.Kind, c.Name)
}

// IsCollision reports whether the error is a Collision.
func IsCollision(err error) bool {
	_, ok := errors.AsType[*Collision](err)
	return ok
}

// Labels returns the manager's marker and the further labels.
func Labels(further map[string]string) map[string]string {
	marked := map[string]string{v1alpha1.LabelManagedBy: v1alpha1.ManagedBy}
	maps.Copy(marked, further)
	return marked
}

// Meta returns metadata with the manager's marker and the further labels.
func Meta(namespace, name string, labels map[string]string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: namespace, Name: name, Labels: Labels(labels)}
}

// IsMarked reports whether the manager created the object.
func IsMarked(object metav1.Object) bool {
	return object.GetLabels()[v1alpha1.LabelManagedBy] == v1alpha1.ManagedBy
}

// Matches reports whether an existing object is the one wanted: it is
// marked, and agrees on each of the wanted annotations that end in "-uid".
func Matches(existing, wanted metav1.Object) bool {
	for key, value := range wanted.GetAnnotations() {
		if strings.HasSuffix(key, "-uid") && existing.GetAnnotations()[key] != value {
			return false
		}
	}
	return IsMarked(existing)
}

// Ensure creates the wanted object. If it exists and is ours, update may change it, and a change is
// stored; update may be nil. It returns the object as it now is, or a Collision.
func Ensure[T client.Object](ctx context.Context, api API, wanted T, update func(existing T)) (T, error) {
	key := client.ObjectKeyFromObject(wanted)
	existing := reflect.New(reflect.TypeOf(wanted).Elem()).Interface().(T)
	err := api.Get(ctx, key, existing)
	if apierrors.IsNotFound(err) {
		created := wanted.DeepCopyObject().(T)
		if err = api.Create(ctx, created); !apierrors.IsAlreadyExists(err) {
			return created, err
		}
		err = api.Live.Get(ctx, key, existing)
	}
	if err != nil {
		return existing, err
	}
	if !Matches(existing, wanted) {
		return existing, &Collision{Kind: reflect.TypeOf(wanted).Elem().Name(), Name: strings.TrimPrefix(key.String(), "/")}
	}
	if update == nil {
		return existing, nil
	}
	before := existing.DeepCopyObject().(T)
	if update(existing); equality.Semantic.DeepEqual(before, existing) {
		return existing, nil
	}
	return existing, api.Patch(ctx, existing, client.MergeFromWithOptions(before, client.MergeFromWithOptimisticLock{}))
}

// Delete removes exactly the incarnation that was read, if it is marked and not already going.
func Delete(ctx context.Context, api API, existing client.Object, options ...client.DeleteOption) error {
	if !IsMarked(existing) || existing.GetDeletionTimestamp() != nil {
		return nil
	}
	options = append(options, client.Preconditions{UID: ptr.To(existing.GetUID())})
	return client.IgnoreNotFound(api.Delete(ctx, existing, options...))
}

// Retry turns an error into a controller's result. A conflict only means that the cache is behind.
func Retry(err error) (reconcile.Result, error) {
	if apierrors.IsConflict(err) {
		return reconcile.Result{RequeueAfter: 50 * time.Millisecond}, nil
	}
	return reconcile.Result{}, err
}

// IgnoreTerminating drops the error of creating something in a namespace that is being deleted.
func IgnoreTerminating(err error) error {
	if apierrors.HasStatusCause(err, corev1.NamespaceTerminatingCause) {
		return nil
	}
	return err
}
