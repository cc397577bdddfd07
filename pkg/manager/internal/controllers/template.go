package controllers

import (
	"cmp"
	"fmt"
	"net/url"
	"path"
	"strconv"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/netkubelet/netkubelet/api/v1alpha1"
	"github.com/netkubelet/netkubelet/pkg/adapter"
	"github.com/netkubelet/netkubelet/pkg/manager/internal/install"
	"github.com/netkubelet/netkubelet/pkg/manager/internal/isolation"
	"github.com/netkubelet/netkubelet/pkg/manager/internal/owned"
	"github.com/netkubelet/netkubelet/pkg/manager/internal/workload"
)

const (
	secretsDir = "/var/run/netkubelet/secrets"
	caDir      = "/var/run/netkubelet/ca"
	intentDir  = "/var/run/netkubelet/intent"
)

func workerName(controller client.ObjectKey) string {
	return install.WorkloadName(install.AdapterPrefix, controller.Name, controller.Namespace)
}

// worker builds the objects of one controller's adapter.
type worker struct {
	settings   *install.Settings
	controller *v1alpha1.NetworkController
	name       string
}

func (w worker) meta(name string) metav1.ObjectMeta {
	object := owned.Meta(w.controller.Namespace, name, map[string]string{v1alpha1.LabelWorker: w.name})
	object.Annotations = map[string]string{v1alpha1.AnnotationControllerName: w.controller.Name, v1alpha1.AnnotationControllerUID: string(w.controller.UID)}
	return object
}

func (w worker) assignment() *rbacv1.Role {
	return &rbacv1.Role{ObjectMeta: w.meta(w.name), Rules: append(
		owned.Served("servedcontrollers", "name:"+w.controller.Name, string(w.controller.UID)),
		owned.Served("servedlogins", w.controller.Spec.DeviceSecrets()...)...)}
}

func (w worker) bindings(role adapter.Role) []*rbacv1.RoleBinding {
	binding := func(name, kind, role string) *rbacv1.RoleBinding {
		return &rbacv1.RoleBinding{
			ObjectMeta: w.meta(name),
			RoleRef:    rbacv1.RoleRef{APIGroup: rbacv1.GroupName, Kind: kind, Name: role},
			Subjects:   []rbacv1.Subject{{Kind: rbacv1.ServiceAccountKind, Namespace: w.controller.Namespace, Name: w.name}},
		}
	}
	bindings := []*rbacv1.RoleBinding{binding(w.name, "ClusterRole", w.settings.Role(string(role))), binding(w.name+":assignment", "Role", w.name)}
	if w.controller.Spec.Adopts() && role != adapter.RoleDevices {
		bindings = append(bindings, binding(w.name+":adoption", "ClusterRole", w.settings.Role(string(adapter.RoleDevices))))
	}
	return bindings
}

func (w worker) deployment(intentSecrets []corev1.VolumeProjection, moreArgs []string) *appsv1.Deployment {
	spec := w.controller.Spec
	credentials := path.Join(secretsDir, spec.CredentialSecretRef.Name)
	mounts := []workload.Mount{workload.SecretMount(credentials, spec.CredentialSecretRef.Name)}
	if spec.TLS != nil && spec.TLS.CAConfigMapRef != nil {
		mounts = append(mounts, workload.Mount{Path: caDir, Source: corev1.VolumeSource{ConfigMap: &corev1.ConfigMapVolumeSource{
			LocalObjectReference: corev1.LocalObjectReference{Name: spec.TLS.CAConfigMapRef.Name}, Optional: new(true),
			Items: []corev1.KeyToPath{{Key: spec.TLS.CAConfigMapRef.Key, Path: adapter.CAFile}},
		}}})
	}
	if len(intentSecrets) > 0 {
		mounts = append(mounts, workload.Mount{Path: intentDir, Source: corev1.VolumeSource{Projected: &corev1.ProjectedVolumeSource{
			Sources: intentSecrets, DefaultMode: mounts[0].Source.Secret.DefaultMode,
		}}})
	}
	return workload.Spec{
		Workload: w.settings.Worker, Namespace: w.controller.Namespace, Name: w.name, Account: w.name,
		Annotations: w.meta(w.name).Annotations, Mounts: mounts,
		Args: append([]string{
			"adapter", "--name=" + w.name, "--type=" + spec.Type, "--controller=" + w.controller.Name, "--controller-uid=" + string(w.controller.UID),
			"--credentials-dir=" + credentials, "--ca-dir=" + caDir, "--intent-secrets-dir=" + intentDir,
		}, moreArgs...),
	}.Deployment()
}

func (w worker) destinations() []isolation.Destination {
	endpoint, err := url.Parse(w.controller.Spec.Endpoint)
	if err != nil {
		return nil
	}
	port, _ := strconv.ParseInt(cmp.Or(endpoint.Port(), "443"), 10, 32) // Parse has found only digits.
	return []isolation.Destination{{Host: endpoint.Hostname(), Ports: []int32{int32(port)}}}
}

// projectIntentSecrets leaves out the entries that would keep the Pod from starting, and says why.
func projectIntentSecrets(sources []v1alpha1.IntentSecretSource) (projections []corev1.VolumeProjection, skipped []string) {
	taken := map[string]bool{}
	for _, source := range sources {
		problem := ""
		switch {
		case len(validation.IsConfigMapKey(source.Alias)) > 0:
			problem = `may hold only letters, digits, "-", "_" and "."`
		case taken[source.Alias]:
			problem = "is listed twice"
		case len(validation.IsDNS1123Subdomain(source.Name)) > 0:
			problem = "does not name a Secret"
		case len(validation.IsConfigMapKey(source.Key)) > 0:
			problem = "does not name a key"
		}
		if problem != "" {
			skipped = append(skipped, fmt.Sprintf("alias %q %s", source.Alias, problem))
			continue
		}
		taken[source.Alias] = true
		projections = append(projections, corev1.VolumeProjection{Secret: &corev1.SecretProjection{
			LocalObjectReference: corev1.LocalObjectReference{Name: source.Name}, Optional: new(true),
			Items: []corev1.KeyToPath{{Key: source.Key, Path: source.Alias}},
		}})
	}
	return projections, skipped
}
