package boundary

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// annotationDigest is what the chart stamps on each policy.
const annotationDigest = "cisco.vk/rules-digest"

// ErrNoDigest says that a policy cannot be compared, as when its chart is an older one.
var ErrNoDigest = errors.New("it has no annotation " + annotationDigest)

// CheckUnedited is CheckPolicy, and also confirms that the policy matches and demands what the chart rendered.
// Whoever rewrites the digest too goes unnoticed.
func CheckUnedited(ctx context.Context, reader client.Reader, name string) error {
	policy, err := enforcedPolicy(ctx, reader, name)
	if err != nil {
		return err
	}
	switch policy.Annotations[annotationDigest] {
	case "":
		return ErrNoDigest
	case digest(policy.Spec):
		return nil
	}
	return fmt.Errorf("admission policy %s has been edited since the chart rendered it", name)
}

// digest is that of the policy's file in the chart, as JSON with sorted keys. It takes the API server's defaults out of spec.
func digest(spec admissionv1.ValidatingAdmissionPolicySpec) string {
	spec.FailurePolicy = withoutDefault(spec.FailurePolicy, admissionv1.Fail)
	if match := spec.MatchConstraints; match != nil {
		match.MatchPolicy = withoutDefault(match.MatchPolicy, admissionv1.Equivalent)
		for _, selector := range []**metav1.LabelSelector{&match.NamespaceSelector, &match.ObjectSelector} {
			if selectsAll(*selector) {
				*selector = nil
			}
		}
		for _, rules := range [][]admissionv1.NamedRuleWithOperations{match.ResourceRules, match.ExcludeResourceRules} {
			for i := range rules {
				rules[i].Scope = withoutDefault(rules[i].Scope, admissionv1.AllScopes)
			}
		}
	}
	fields, _ := runtime.DefaultUnstructuredConverter.ToUnstructured(&spec) // API types always convert.
	encoded, _ := json.Marshal(fields)                                      // It holds only JSON's types.
	return fmt.Sprintf("%x", sha256.Sum256(encoded))
}

func withoutDefault[T comparable](value *T, byDefault T) *T {
	if ptr.Deref(value, byDefault) == byDefault {
		return nil
	}
	return value
}
