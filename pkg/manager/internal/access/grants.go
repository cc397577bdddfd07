package access

import (
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/netkubelet/netkubelet/api/v1alpha1"
	"github.com/netkubelet/netkubelet/pkg/manager/internal/install"
	"github.com/netkubelet/netkubelet/pkg/manager/internal/owned"
)

const (
	// AnnotationMode is the mode that an account is bound for, or that a worker runs in.
	AnnotationMode = "cisco.vk/access-mode"
	// annotationNames records the settings that cannot change while the namespace has devices.
	annotationNames = "cisco.vk/installed-names"
	// labelAccountNamespace tells whose account a binding is for, since a binding may live elsewhere.
	labelAccountNamespace = "cisco.vk/account-namespace"
)

// grants builds the objects that make up one plane's access in one namespace.
type grants struct {
	settings  *install.Settings
	namespace string
	plane     v1alpha1.Plane
}

func (g grants) labels() client.MatchingLabels {
	return client.MatchingLabels{v1alpha1.LabelPlane: string(g.plane), labelAccountNamespace: g.namespace}
}

func (g grants) names() string {
	return "release=" + g.settings.Release + " account=" + g.settings.Account(g.plane).Name + " leaseNamespace=" + g.settings.LeaseNamespace
}

func (g grants) account() *corev1.ServiceAccount {
	account := &corev1.ServiceAccount{
		ObjectMeta:                   owned.Meta(g.namespace, g.settings.Account(g.plane).Name, g.labels()),
		AutomountServiceAccountToken: ptr.To(false),
	}
	metav1.SetMetaDataAnnotation(&account.ObjectMeta, annotationNames, g.names())
	return account
}

func (g grants) assignmentsName() string { return g.settings.Role(string(g.plane) + "-assignments") }

// assignments takes entries of the form "worker:name".
func (g grants) assignments(devices, nodes []string) *rbacv1.Role {
	return &rbacv1.Role{
		ObjectMeta: owned.Meta(g.namespace, g.assignmentsName(), g.labels()),
		Rules:      append(owned.Served("serveddevices", devices...), owned.Served("servednodes", nodes...)...),
	}
}

func (g grants) bindings(mode v1alpha1.AccessMode) []client.Object {
	profile := g.settings.Profile(g.plane, mode)
	bindings := []client.Object{
		g.binding(g.namespace, "Role", g.assignmentsName()),
		g.binding(g.namespace, "ClusterRole", g.settings.Role("device-read")),
	}
	if g.plane == v1alpha1.PlaneAppHosting {
		return append(bindings, g.binding("", "ClusterRole", profile))
	}
	bindings = append(bindings, g.binding(g.namespace, "ClusterRole", profile), g.binding("", "ClusterRole", g.settings.Role("global-read")))
	if leases := g.settings.LeaseNamespaceOf(g.namespace); leases != g.namespace {
		bindings = append(bindings, g.binding(leases, "ClusterRole", g.settings.Role("lease-only")))
	}
	return bindings
}

// binding is cluster-wide if in is empty. Its name holds the role, which a binding cannot change.
func (g grants) binding(in, roleKind, role string) client.Object {
	meta := owned.Meta(in, role+":"+g.namespace+":"+string(g.plane), g.labels())
	ref := rbacv1.RoleRef{APIGroup: rbacv1.GroupName, Kind: roleKind, Name: role}
	subjects := []rbacv1.Subject{{Kind: rbacv1.ServiceAccountKind, Namespace: g.namespace, Name: g.settings.Account(g.plane).Name}}
	if in == "" {
		return &rbacv1.ClusterRoleBinding{ObjectMeta: meta, RoleRef: ref, Subjects: subjects}
	}
	return &rbacv1.RoleBinding{ObjectMeta: meta, RoleRef: ref, Subjects: subjects}
}
