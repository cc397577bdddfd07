package cli

import (
	"strings"

	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/apiutil"

	"github.com/netkubelet/netkubelet/pkg/cli/internal/cluster"
)

// referenceTo names an object as kubectl takes it.
func referenceTo(object client.Object) string {
	return strings.ToLower(kindOf(object)) + "/" + object.GetName()
}

// typed returns a copy with its kind, which a typed client leaves empty, and without the API server's bookkeeping.
func typed(object client.Object) client.Object {
	object = object.DeepCopyObject().(client.Object)
	kind, _ := apiutil.GVKForObject(object, cluster.Scheme) // Only known kinds get here.
	object.GetObjectKind().SetGroupVersionKind(kind)
	object.SetManagedFields(nil)
	return object
}

// printObject prints the object if -o asks for it, and otherwise calls text.
func (a *app) printObject(object client.Object, text func()) error {
	return a.Print(typed(object), text)
}

// printManifests prints objects for kubectl: as YAML documents or, as JSON, one object or a List.
func (a *app) printManifests(objects ...client.Object) error {
	items := make([]client.Object, len(objects))
	for i, object := range objects {
		items[i] = typed(object)
	}
	switch {
	case a.Format == "json" && len(items) == 1:
		return a.Print(items[0], nil)
	case a.Format == "json":
		return a.Print(struct {
			APIVersion string          `json:"apiVersion"`
			Kind       string          `json:"kind"`
			Items      []client.Object `json:"items"`
		}{"v1", "List", items}, nil)
	}
	for i, item := range items {
		if i > 0 {
			a.Printf("---\n")
		}
		if err := a.YAML(item); err != nil {
			return err
		}
	}
	return nil
}

func kindOf(object runtime.Object) string {
	kinds, _, _ := cluster.Scheme.ObjectKinds(object) // Only known kinds get here.
	return kinds[0].Kind
}
