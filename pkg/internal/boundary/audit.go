package boundary

import (
	"context"
	"fmt"
	"slices"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/netkubelet/netkubelet/api/v1alpha1"
)

// EveryNamespace is the key of findings that concern the whole cluster.
const EveryNamespace = ""

// Findings are the grants that concern one device namespace. A lapse is a way around admission; a warning deserves a look.
type Findings struct{ Lapses, Warnings Tally }

// Tally lists findings.
type Tally []string

func (t *Tally) add(format string, args ...any) { *t = append(*t, fmt.Sprintf(format, args...)) }

// String gives the first and counts the rest, which bounds a condition's message.
func (t Tally) String() string {
	if len(t) > 1 {
		return fmt.Sprintf("%s (and %d more)", t[0], len(t)-1)
	}
	return strings.Join(t, "")
}

// Equal reports whether both found the same.
func (f Findings) Equal(other Findings) bool {
	return slices.Equal(f.Lapses, other.Lapses) && slices.Equal(f.Warnings, other.Warnings)
}

// grant is a RoleBinding or ClusterRoleBinding with the rules of its role.
type grant struct {
	metav1.ObjectMeta
	role     rbacv1.RoleRef
	subjects []rbacv1.Subject
	rules    []rbacv1.PolicyRule
}

func (g grant) String() string {
	if g.Namespace == "" {
		return "ClusterRoleBinding " + g.Name
	}
	return "RoleBinding " + g.Namespace + "/" + g.Name
}

// Audit reads every role and binding, and gives its findings by namespace.
func (i Installation) Audit(ctx context.Context, reader client.Reader) (map[string]Findings, error) {
	var (
		roles           rbacv1.RoleList
		clusterRoles    rbacv1.ClusterRoleList
		bindings        rbacv1.RoleBindingList
		clusterBindings rbacv1.ClusterRoleBindingList
	)
	for _, list := range []client.ObjectList{&roles, &clusterRoles, &bindings, &clusterBindings} {
		if err := reader.List(ctx, list); err != nil {
			return nil, fmt.Errorf("cannot audit roles and bindings: %w", err)
		}
	}
	rules := map[client.ObjectKey][]rbacv1.PolicyRule{}
	for _, role := range roles.Items {
		rules[client.ObjectKey{Namespace: role.Namespace, Name: role.Name}] = role.Rules
	}
	for _, role := range clusterRoles.Items {
		rules[client.ObjectKey{Name: role.Name}] = role.Rules
	}
	var grants []grant
	for _, binding := range bindings.Items {
		role := client.ObjectKey{Name: binding.RoleRef.Name}
		if binding.RoleRef.Kind == "Role" {
			role.Namespace = binding.Namespace
		}
		grants = append(grants, grant{binding.ObjectMeta, binding.RoleRef, binding.Subjects, rules[role]})
	}
	for _, binding := range clusterBindings.Items {
		grants = append(grants, grant{binding.ObjectMeta, binding.RoleRef, binding.Subjects, rules[client.ObjectKey{Name: binding.RoleRef.Name}]})
	}
	return i.audit(grants), nil
}

// audit leaves cluster-wide grants of impersonation alone: their holders administer the cluster.
func (i Installation) audit(grants []grant) map[string]Findings {
	all := map[string]Findings{}
	note := func(namespace string, edit func(*Findings)) {
		found := all[namespace]
		edit(&found)
		all[namespace] = found
	}
	accounts := []string{i.AppAccount, i.NetworkAccount}
	for _, g := range grants {
		if g.Labels[v1alpha1.LabelManagedBy] == v1alpha1.ManagedBy || len(g.subjects) == 0 {
			continue
		}
		if i.isProfile(g.role) {
			note(g.Namespace, func(f *Findings) { f.Lapses.add("%s hands out the worker profile %s", g, g.role.Name) })
		}
		isInputsGrant := g.Namespace != "" && g.role.Kind == "ClusterRole" && g.role.Name == i.InputsRole()
		for _, subject := range g.subjects {
			namespace, account := accountOf(subject, g.Namespace)
			// Anyone who administers some other namespace could otherwise stop this one's workers, by a grant that harms only themselves.
			reaches := g.Namespace == "" || g.Namespace == namespace || g.Namespace == i.LeaseNamespace
			switch {
			case namespace == "" || account != "" && !slices.Contains(accounts, account) || isInputsGrant && account == i.AppAccount:
			case reaches:
				note(namespace, func(f *Findings) { f.Lapses.add("%s gives a worker account the role %s", g, g.role.Name) })
			default:
				note(namespace, func(f *Findings) { f.Warnings.add("%s gives a worker account the role %s", g, g.role.Name) })
			}
		}
		if g.Namespace == "" {
			continue
		}
		switch {
		case g.allows("impersonate", "", "serviceaccounts", accounts...):
			note(g.Namespace, func(f *Findings) { f.Lapses.add("%s lets its subjects impersonate the worker accounts", g) })
		case g.allows("get", "", "pods/log"), g.allows("get", "", "*/log"):
			note(g.Namespace, func(f *Findings) { f.Warnings.add("%s lets its subjects read the workers' logs", g) })
		case g.allows("delete", "", "pods"), g.allows("deletecollection", "", "pods"), g.allows("delete", "apps", "deployments"):
			note(g.Namespace, func(f *Findings) { f.Warnings.add("%s lets its subjects delete workers", g) })
		}
	}
	return all
}

func (i Installation) isProfile(role rbacv1.RoleRef) bool {
	return role.Kind == "ClusterRole" && slices.ContainsFunc([]v1alpha1.Plane{v1alpha1.PlaneAppHosting, v1alpha1.PlaneNetwork}, func(plane v1alpha1.Plane) bool {
		return role.Name == i.Profile(plane, v1alpha1.AccessReadOnly) || role.Name == i.Profile(plane, v1alpha1.AccessReadWrite)
	})
}

// accountOf returns the ServiceAccount that a subject stands for. The name is empty for all of a namespace's accounts.
func accountOf(subject rbacv1.Subject, bindingNamespace string) (namespace, name string) {
	if subject.Kind == rbacv1.ServiceAccountKind {
		if subject.Namespace == "" {
			return bindingNamespace, subject.Name
		}
		return subject.Namespace, subject.Name
	}
	prefix := "system:serviceaccount:"
	if subject.Kind == rbacv1.GroupKind {
		prefix = "system:serviceaccounts:"
	}
	if rest, ok := strings.CutPrefix(subject.Name, prefix); ok {
		namespace, name, _ = strings.Cut(rest, ":")
	}
	return namespace, name
}

// allows reports whether a rule covers all objects of the resource, or one of the names.
func (g grant) allows(verb, group, resource string, names ...string) bool {
	covers := func(list []string, value string) bool {
		return slices.Contains(list, value) || slices.Contains(list, "*")
	}
	return slices.ContainsFunc(g.rules, func(rule rbacv1.PolicyRule) bool {
		named := len(rule.ResourceNames) == 0 || slices.ContainsFunc(names, func(name string) bool { return slices.Contains(rule.ResourceNames, name) })
		return named && covers(rule.Verbs, verb) && covers(rule.APIGroups, group) && covers(rule.Resources, resource)
	})
}
