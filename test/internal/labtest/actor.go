package labtest

import (
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Actor makes dry runs under one identity, so that what is allowed changes nothing.
type Actor struct {
	Env *Env
	API client.Client
}

// DryRuns makes an Actor of a client.
func (e *Env) DryRuns(api client.Client) Actor { return Actor{e, client.NewDryRunClient(api)} }

// NewUser is an Actor that has only the rules, in the test's namespace.
func (e *Env) NewUser(name string, rules ...string) Actor {
	e.T.Helper()
	e.Grant(name, e.Namespace, rules...)
	return e.DryRuns(e.AsUser(name))
}

// MergePatch is a JSON merge patch.
func MergePatch(body string) client.Patch { return client.RawPatch(types.MergePatchType, []byte(body)) }

// A client writes the reply into its object, which a dry run must not do to the test's.
func copyOf(object client.Object) client.Object { return object.DeepCopyObject().(client.Object) }

// Create tries to create the object.
func (a Actor) Create(object client.Object) error { return a.API.Create(a.Env.Ctx, copyOf(object)) }

// Delete tries to delete the object without a grace period.
func (a Actor) Delete(object client.Object) error {
	return a.API.Delete(a.Env.Ctx, object, client.GracePeriodSeconds(0))
}

// Patch tries a strategic merge patch, which only Kubernetes' own kinds take.
func (a Actor) Patch(object client.Object, body string) error {
	return a.API.Patch(a.Env.Ctx, copyOf(object), client.RawPatch(types.StrategicMergePatchType, []byte(body)))
}

// Merge tries a MergePatch.
func (a Actor) Merge(object client.Object, body string) error {
	return a.API.Patch(a.Env.Ctx, copyOf(object), MergePatch(body))
}

// MergeStatus tries a MergePatch of the status.
func (a Actor) MergeStatus(object client.Object, body string) error {
	return a.API.Status().Patch(a.Env.Ctx, copyOf(object), MergePatch(body))
}
