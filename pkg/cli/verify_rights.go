package cli

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	authorizationv1 "k8s.io/api/authorization/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	ops "github.com/netkubelet/netkubelet/api/ops/v1alpha1"
	"github.com/netkubelet/netkubelet/pkg/cli/internal/cluster"
)

// The rights that each account must lack, as "verb resource.group/subresource".
var (
	deniedToAll = []string{
		"list secrets", "watch secrets", "create secrets", "update secrets", "patch secrets",
		"create pods/exec", "get nodes/proxy", "create serviceaccounts/token",
		"impersonate users", "impersonate groups", "impersonate serviceaccounts", "escalate clusterroles.rbac.authorization.k8s.io",
	}
	deniedToManager       = append([]string{"get secrets"}, deniedToAll...)
	deniedToAppWorker     = append([]string{"create nodes", "create pods", "create leases.coordination.k8s.io", "create rolebindings.rbac.authorization.k8s.io"}, deniedToAll...)
	deniedToNetworkWorker = append([]string{"get secrets"}, deniedToAppWorker...)
)

// question asks whether an account has a right in a namespace, or in all if that is empty.
type question struct{ accountNamespace, account, right, namespace string }

func (v *verifier) rights(ctx context.Context) {
	var bindings rbacv1.RoleBindingList
	if err := v.List(ctx, &bindings); err != nil {
		v.judge("rights", "", fmt.Errorf("cannot list the bindings: %w", err))
		return
	}
	// Beyond its own namespace, where the cluster's bindings show too, an account has rights only where a RoleBinding names it.
	ask := func(home, account string, rights []string) (questions []question) {
		namespaces := []string{home}
		for _, binding := range bindings.Items {
			if binds(binding, home, account) && !slices.Contains(namespaces, binding.Namespace) {
				namespaces = append(namespaces, binding.Namespace)
			}
		}
		for _, right := range rights {
			for _, namespace := range namespaces {
				questions = append(questions, question{home, account, right, namespace})
			}
		}
		return questions
	}
	manager := v.Manager.Spec.Template.Spec.ServiceAccountName
	problems := v.denied(ctx, ask(v.Manager.Namespace, manager, deniedToManager))
	// An account that has no right at all would pass every other question.
	if allowed, err := v.allowed(ctx, question{v.Manager.Namespace, manager, "list ciscodevices.cisco.vk", ""}); err == nil && !allowed {
		problems = append(problems, fmt.Errorf("%s/%s may not list CiscoDevices, so its binding is gone", v.Manager.Namespace, manager))
	}
	v.judge("manager", "it cannot read a Secret, mint a token, exec, impersonate or escalate", problems...)

	var questions []question
	for _, namespace := range v.namespaces {
		// An app worker may get the Secrets of a namespace that granted it that, and never those of all.
		everywhere := []question{{namespace, v.AppAccount, "get secrets", ""}}
		questions = slices.Concat(questions, everywhere, ask(namespace, v.AppAccount, deniedToAppWorker), ask(namespace, v.NetworkAccount, deniedToNetworkWorker))
	}
	if len(questions) == 0 {
		v.add("workers", ops.CheckWarning, "there is no device yet, and so no worker's account to ask about")
		return
	}
	v.judge("workers", "they cannot list Secrets, create Nodes, Pods, Leases or bindings, impersonate or escalate", v.denied(ctx, questions)...)
}

func binds(binding rbacv1.RoleBinding, namespace, account string) bool {
	return slices.ContainsFunc(binding.Subjects, func(subject rbacv1.Subject) bool {
		if subject.Kind == rbacv1.ServiceAccountKind {
			return subject.Name == account && cmp.Or(subject.Namespace, binding.Namespace) == namespace
		}
		return subject.Name == userOf(namespace, account) || slices.Contains(groupsOf(namespace), subject.Name)
	})
}

func userOf(namespace, account string) string {
	return "system:serviceaccount:" + namespace + ":" + account
}

func groupsOf(namespace string) []string {
	return []string{"system:authenticated", "system:serviceaccounts", "system:serviceaccounts:" + namespace}
}

// denied returns a problem for each account that has some of the rights.
func (v *verifier) denied(ctx context.Context, questions []question) []error {
	allowed, problems := make([]bool, len(questions)), make([]error, len(questions))
	cluster.Each(len(questions), func(i int) { allowed[i], problems[i] = v.allowed(ctx, questions[i]) })
	held := map[string][]string{}
	for i, q := range questions {
		where := "in namespace " + q.namespace
		if q.namespace == "" {
			where = "in every namespace"
		}
		if key := fmt.Sprintf("%s, the account %s/%s", where, q.accountNamespace, q.account); allowed[i] {
			held[key] = append(held[key], q.right)
		}
	}
	for _, key := range slices.Sorted(maps.Keys(held)) {
		problems = append(problems, fmt.Errorf("%s may %s", key, strings.Join(held[key], ", ")))
	}
	return problems
}

func (v *verifier) allowed(ctx context.Context, q question) (bool, error) {
	verb, target, _ := strings.Cut(q.right, " ")
	resource, subresource, _ := strings.Cut(target, "/")
	parsed := schema.ParseGroupResource(resource)
	review := &authorizationv1.SubjectAccessReview{Spec: authorizationv1.SubjectAccessReviewSpec{
		User: userOf(q.accountNamespace, q.account), Groups: groupsOf(q.accountNamespace),
		ResourceAttributes: &authorizationv1.ResourceAttributes{
			Namespace: q.namespace, Verb: verb, Group: parsed.Group, Resource: parsed.Resource, Subresource: subresource,
		},
	}}
	if err := v.Create(ctx, review); err != nil {
		return false, fmt.Errorf("cannot ask what an account may do: %w", err)
	}
	return review.Status.Allowed, nil
}
