package owned

import (
	"slices"

	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/netkubelet/netkubelet/api/v1alpha1"
)

// Served lists names in a Role, where admission can ask the authorizer about them. It grants no real verb.
// Without names it gives no rule, since such a rule would stand for every name.
func Served(resource string, names ...string) []rbacv1.PolicyRule {
	if len(names) == 0 {
		return nil
	}
	return []rbacv1.PolicyRule{{
		APIGroups: []string{v1alpha1.GroupVersion.Group}, Resources: []string{resource}, Verbs: []string{"serve"},
		ResourceNames: slices.Compact(slices.Sorted(slices.Values(names))),
	}}
}
