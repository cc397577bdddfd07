// Package boundary checks that an installation's admission is in force, and that nobody has been granted a way around it.
// The manager does so once a minute, and `kubectl nk verify` on request.
package boundary

import (
	"context"
	"fmt"
	"slices"
	"strings"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/netkubelet/netkubelet/api/v1alpha1"
)

// Installation is what the checks need to know of a release.
type Installation struct {
	// Release prefixes the names of the chart's roles and policies.
	Release string
	// Policies each have a binding of the same name.
	Policies                   []string
	AppAccount, NetworkAccount string
	LeaseNamespace             string
}

// Profile names the ClusterRole for a plane in a mode.
func (i Installation) Profile(plane v1alpha1.Plane, mode v1alpha1.AccessMode) string {
	if mode == v1alpha1.AccessReadWrite {
		return i.Release + "-" + string(plane) + "-read-write"
	}
	return i.Release + "-" + string(plane) + "-read-only"
}

// InputsRole names the ClusterRole with which app workers read Pods' Secrets and ConfigMaps.
func (i Installation) InputsRole() string { return i.Release + "-workload-inputs" }

// CheckPolicy confirms that a policy and its binding are in place and deny.
func CheckPolicy(ctx context.Context, reader client.Reader, name string) error {
	_, err := enforcedPolicy(ctx, reader, name)
	return err
}

// enforcedPolicy returns a policy that passes CheckPolicy.
func enforcedPolicy(ctx context.Context, reader client.Reader, name string) (*admissionv1.ValidatingAdmissionPolicy, error) {
	policy, binding := &admissionv1.ValidatingAdmissionPolicy{}, &admissionv1.ValidatingAdmissionPolicyBinding{}
	for _, object := range []client.Object{policy, binding} {
		if err := reader.Get(ctx, client.ObjectKey{Name: name}, object); err != nil {
			return nil, fmt.Errorf("cannot confirm admission policy %s: %w", name, err)
		}
	}
	if ptr.Deref(policy.Spec.FailurePolicy, "") != admissionv1.Fail || len(policy.Spec.Validations) == 0 {
		return nil, fmt.Errorf("admission policy %s no longer fails closed", name)
	}
	params := ptr.Deref(binding.Spec.ParamRef, admissionv1.ParamRef{})
	narrowed := binding.Spec.MatchResources != nil || params.Name != "" || params.Namespace != "" || !selectsAll(params.Selector)
	if binding.Spec.PolicyName != name || narrowed || !slices.Contains(binding.Spec.ValidationActions, admissionv1.Deny) {
		return nil, fmt.Errorf("the binding of admission policy %s no longer denies everywhere", name)
	}
	return policy, nil
}

func selectsAll(selector *metav1.LabelSelector) bool {
	return selector == nil || len(selector.MatchLabels)+len(selector.MatchExpressions) == 0
}

// CheckRefused shows by a dry run that one of the policies refuses to let the writer, who, create the object.
// If something else refuses it first, that error is wrapped.
func (i Installation) CheckRefused(ctx context.Context, writer client.Writer, who, what string, object client.Object) error {
	err := writer.Create(ctx, object, client.DryRunAll)
	if err == nil {
		return fmt.Errorf("admission lets %s create %s", who, what)
	}
	if !strings.Contains(err.Error(), "ValidatingAdmissionPolicy '"+i.Release+"-") {
		return fmt.Errorf("cannot confirm that admission refuses %s: %w", what, err)
	}
	return nil
}
