package boundary

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"strings"
	"testing"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"
	"sigs.k8s.io/yaml"
)

func TestAWeakenedPolicyIsNoticed(t *testing.T) {
	type (
		policy  = admissionv1.ValidatingAdmissionPolicy
		binding = admissionv1.ValidatingAdmissionPolicyBinding
	)
	const rendered = `{"matchConstraints":{"resourceRules":[{"resources":["pods"]}]},"validations":[{"expression":"false"}]}`
	const stored = `{failurePolicy: Fail, validations: [{expression: "false"}],
  matchConstraints: {matchPolicy: Equivalent, namespaceSelector: {}, objectSelector: {}, resourceRules: [{resources: [pods], scope: "*"}]}}`
	some := &metav1.LabelSelector{MatchLabels: map[string]string{"some": "only"}}
	for name, test := range map[string]struct {
		edit func(*policy, *binding)
		want string
	}{
		"as installed":     {func(*policy, *binding) {}, "<nil>"},
		"an expression":    {func(p *policy, _ *binding) { p.Spec.Validations[0].Expression = "true" }, "edited"},
		"a new condition":  {func(p *policy, _ *binding) { p.Spec.MatchConditions = make([]admissionv1.MatchCondition, 1) }, "edited"},
		"fewer namespaces": {func(p *policy, _ *binding) { p.Spec.MatchConstraints.NamespaceSelector = some }, "edited"},
		"another scope": {func(p *policy, _ *binding) {
			*p.Spec.MatchConstraints.ResourceRules[0].Scope = admissionv1.ClusterScope
		}, "edited"},
		"no digest":         {func(p *policy, _ *binding) { p.Annotations = nil }, ErrNoDigest.Error()},
		"failing open":      {func(p *policy, _ *binding) { *p.Spec.FailurePolicy = admissionv1.Ignore }, "fails closed"},
		"only some Locks":   {func(_ *policy, b *binding) { b.Spec.ParamRef.Selector = some }, "denies everywhere"},
		"only one Lock":     {func(_ *policy, b *binding) { b.Spec.ParamRef = &admissionv1.ParamRef{Name: "one"} }, "denies everywhere"},
		"Locks from afar":   {func(_ *policy, b *binding) { b.Spec.ParamRef.Namespace = "other" }, "denies everywhere"},
		"only some objects": {func(_ *policy, b *binding) { b.Spec.MatchResources = &admissionv1.MatchResources{} }, "denies everywhere"},
	} {
		p, b := &policy{}, &binding{Spec: admissionv1.ValidatingAdmissionPolicyBindingSpec{
			PolicyName: "locks", ValidationActions: []admissionv1.ValidationAction{admissionv1.Deny}, ParamRef: &admissionv1.ParamRef{Selector: &metav1.LabelSelector{}},
		}}
		p.Name, b.Name, p.Annotations = "locks", "locks", map[string]string{annotationDigest: fmt.Sprintf("%x", sha256.Sum256([]byte(rendered)))}
		if err := yaml.UnmarshalStrict([]byte(stored), &p.Spec); err != nil {
			t.Fatal(err)
		}
		test.edit(p, b)
		api := fake.NewClientBuilder().WithObjects(p, b).Build()
		if err := cmp.Or(CheckPolicy(t.Context(), api, "locks"), CheckUnedited(t.Context(), api, "locks")); !strings.Contains(fmt.Sprint(err), test.want) {
			t.Errorf("%s: got %v, want %q", name, err, test.want)
		}
	}
}
