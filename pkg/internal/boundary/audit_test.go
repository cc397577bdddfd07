package boundary

import (
	"testing"

	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/netkubelet/netkubelet/api/v1alpha1"
)

func TestAudit(t *testing.T) {
	installation := Installation{Release: "nk", AppAccount: "apps", NetworkAccount: "net"}
	account := func(name string) rbacv1.Subject {
		return rbacv1.Subject{Kind: "ServiceAccount", Namespace: "lab", Name: name}
	}
	person := rbacv1.Subject{Kind: "User", Name: "someone"}
	bind := func(namespace, role string, subject rbacv1.Subject, rules ...rbacv1.PolicyRule) grant {
		return grant{metav1.ObjectMeta{Namespace: namespace, Name: "b"}, rbacv1.RoleRef{Kind: "ClusterRole", Name: role}, []rbacv1.Subject{subject}, rules}
	}
	rule := func(verb, resource string, names ...string) rbacv1.PolicyRule {
		return rbacv1.PolicyRule{APIGroups: []string{""}, Verbs: []string{verb}, Resources: []string{resource}, ResourceNames: names}
	}
	ours := bind("lab", "nk-network-read-only", account("net"))
	ours.Labels = map[string]string{v1alpha1.LabelManagedBy: v1alpha1.ManagedBy}

	for name, test := range map[string]struct {
		grant            grant
		lapses, warnings int
	}{
		"the manager's own binding":           {ours, 0, 0},
		"workload inputs for the app account": {bind("shop", "nk-workload-inputs", account("apps")), 0, 0},
		"workload inputs for the other":       {bind("lab", "nk-workload-inputs", account("net")), 1, 0},
		"workload inputs across the cluster":  {bind("", "nk-workload-inputs", account("apps")), 1, 0},
		"a role for a worker account":         {bind("lab", "view", account("net")), 1, 0},
		"the same by user name":               {bind("", "view", rbacv1.Subject{Kind: "User", Name: "system:serviceaccount:lab:apps"}), 1, 0},
		"the same by group":                   {bind("lab", "view", rbacv1.Subject{Kind: "Group", Name: "system:serviceaccounts:lab"}), 1, 0},
		"the same from another namespace":     {bind("shop", "view", account("net")), 0, 1},
		"a role for another account":          {bind("lab", "view", account("ci")), 0, 0},
		"a profile for a person":              {bind("lab", "nk-app-hosting-read-write", person), 1, 0},
		"a profile across the cluster":        {bind("", "nk-network-read-write", person), 1, 0},
		"impersonation":                       {bind("lab", "r", person, rule("impersonate", "serviceaccounts")), 1, 0},
		"impersonation by wildcard":           {bind("lab", "r", person, rule("*", "*")), 1, 0},
		"impersonation of another account":    {bind("lab", "r", person, rule("impersonate", "serviceaccounts", "ci")), 0, 0},
		"impersonation elsewhere":             {bind("shop", "r", person, rule("impersonate", "serviceaccounts")), 0, 0},
		"logs":                                {bind("lab", "r", person, rule("get", "pods/log")), 0, 1},
		"logs of every kind":                  {bind("lab", "r", person, rule("get", "*/log")), 0, 1},
		"deleting Pods":                       {bind("lab", "r", person, rule("delete", "pods")), 0, 1},
	} {
		found := installation.audit([]grant{test.grant})
		if lapses, warnings := len(found["lab"].Lapses)+len(found[EveryNamespace].Lapses), len(found["lab"].Warnings); lapses != test.lapses || warnings != test.warnings {
			t.Errorf("%s: %d lapses and %d warnings, want %d and %d", name, lapses, warnings, test.lapses, test.warnings)
		}
	}
}
