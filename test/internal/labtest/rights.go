package labtest

import (
	"strings"

	authorizationv1 "k8s.io/api/authorization/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/netkubelet/netkubelet/test/lab"
)

// Rule reads "verb,verb resource.group[/subresource] [name…]".
func Rule(text string) rbacv1.PolicyRule {
	fields := strings.Fields(text)
	resource, subresource, has := strings.Cut(fields[1], "/")
	parsed := schema.ParseGroupResource(resource)
	if has {
		parsed.Resource += "/" + subresource
	}
	return rbacv1.PolicyRule{Verbs: strings.Split(fields[0], ","), APIGroups: []string{parsed.Group}, Resources: []string{parsed.Resource}, ResourceNames: fields[2:]}
}

// Grant gives a user, who may be a ServiceAccount's, the rules in a namespace, or everywhere if that is empty.
// It returns once they apply, and revoke once they no longer do.
func (e *Env) Grant(user, namespace string, rules ...string) (revoke func()) {
	e.T.Helper()
	role := &rbacv1.ClusterRole{ObjectMeta: metav1.ObjectMeta{GenerateName: e.Namespace + "-"}}
	for _, rule := range rules {
		role.Rules = append(role.Rules, Rule(rule))
	}
	e.Create(role)
	e.Bind(user, namespace, role.Name)
	e.Eventually(user+" to get the grant", func() bool { return e.Can(user, namespace, rules[0]) })
	return func() {
		e.Delete(role)
		e.Eventually(user+" to lose the grant", func() bool { return !e.Can(user, namespace, rules[0]) })
	}
}

// Bind binds a ClusterRole to a user in a namespace, or everywhere if that is empty.
func (e *Env) Bind(user, namespace, clusterRole string) {
	e.T.Helper()
	meta := metav1.ObjectMeta{Namespace: namespace, GenerateName: e.Namespace + "-"}
	ref := rbacv1.RoleRef{Kind: "ClusterRole", Name: clusterRole}
	subjects := []rbacv1.Subject{{Kind: rbacv1.UserKind, Name: user}}
	if namespace == "" {
		e.Create(&rbacv1.ClusterRoleBinding{ObjectMeta: meta, RoleRef: ref, Subjects: subjects})
	} else {
		e.Create(&rbacv1.RoleBinding{ObjectMeta: meta, RoleRef: ref, Subjects: subjects})
	}
}

// Can asks the authorizer about the first verb and name of a Rule.
func (e *Env) Can(user, namespace, rule string) bool {
	e.T.Helper()
	parsed := Rule(rule)
	resource, subresource, _ := strings.Cut(parsed.Resources[0], "/")
	review := &authorizationv1.SubjectAccessReview{Spec: authorizationv1.SubjectAccessReviewSpec{
		User: user, Groups: []string{"system:authenticated"},
		ResourceAttributes: &authorizationv1.ResourceAttributes{
			Namespace: namespace, Verb: parsed.Verbs[0], Group: parsed.APIGroups[0], Resource: resource, Subresource: subresource, Name: append(parsed.ResourceNames, "")[0],
		},
	}}
	e.Create(review)
	return review.Status.Allowed
}

// Refused fails the test unless the error holds all the texts.
func (e *Env) Refused(what string, err error, texts ...string) {
	e.T.Helper()
	for _, text := range texts {
		if err == nil || !strings.Contains(err.Error(), text) {
			e.T.Errorf("%s: got %v, want a refusal with %q", what, err, text)
			return
		}
	}
}

// Allowed fails the test on an error, and carries on.
func (e *Env) Allowed(what string, err error) {
	e.T.Helper()
	if err != nil {
		e.T.Errorf("%s: %v", what, err)
	}
}

// UserConfig holds the credentials of a user who has only the rights that the test grants.
func (e *Env) UserConfig(name string, groups ...string) *rest.Config {
	e.T.Helper()
	config, err := cluster.User(name, groups...)
	e.Must(err)
	return config
}

// AsUser is a client with UserConfig.
func (e *Env) AsUser(name string, groups ...string) client.WithWatch {
	e.T.Helper()
	return e.newClient(e.UserConfig(name, groups...))
}

// podConfig holds a token that is bound to a Pod on the lab's Node, as the Pod's own is.
func (e *Env) podConfig(pod *corev1.Pod) *rest.Config {
	e.T.Helper()
	config, err := cluster.Kubelet.Credentials(e.Ctx, pod)
	e.Must(err)
	return config
}

// AsPod is a client with podConfig.
func (e *Env) AsPod(pod *corev1.Pod) client.WithWatch {
	e.T.Helper()
	return e.newClient(e.podConfig(pod))
}

func (e *Env) newClient(config *rest.Config) client.WithWatch {
	e.T.Helper()
	api, err := lab.NewClient(config)
	e.Must(err)
	return api
}
