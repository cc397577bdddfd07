package workload

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"maps"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"

	"github.com/netkubelet/netkubelet/api/v1alpha1"
	"github.com/netkubelet/netkubelet/pkg/manager/internal/install"
	"github.com/netkubelet/netkubelet/pkg/manager/internal/owned"
)

const (
	annotationTemplateHash = "cisco.vk/template-hash"

	nonRootUser = 65532
	gracePeriod = 60
	// The Pod's fsGroup reads the files; other users on the machine do not.
	secretFileMode = 0o440
)

// Spec is what differs between workloads.
type Spec struct {
	install.Workload
	Namespace, Name string
	Account         string
	// Labels go on the Deployment and its Pods, Annotations on the Deployment.
	Labels, Annotations map[string]string
	Args                []string
	Mounts              []Mount
}

// Mount is a read-only volume.
type Mount struct {
	Path   string
	Source corev1.VolumeSource
}

// SecretMount mounts a whole Secret. It is optional, so that a missing one fails only its user.
func SecretMount(path, secret string) Mount {
	return Mount{path, corev1.VolumeSource{Secret: &corev1.SecretVolumeSource{
		SecretName: secret, Optional: ptr.To(true), DefaultMode: ptr.To[int32](secretFileMode),
	}}}
}

// Deployment returns the workload's Deployment.
func (s Spec) Deployment() *appsv1.Deployment {
	selector := owned.Labels(map[string]string{v1alpha1.LabelWorker: s.Name})
	meta := owned.Meta(s.Namespace, s.Name, s.Labels)
	maps.Copy(meta.Labels, selector)
	meta.Annotations = maps.Clone(s.Annotations)
	template := corev1.PodTemplateSpec{ObjectMeta: metav1.ObjectMeta{Labels: meta.Labels}, Spec: s.pod()}
	encoded, _ := json.Marshal(template) // API types always marshal.
	metav1.SetMetaDataAnnotation(&meta, annotationTemplateHash, shortHash(encoded))
	return &appsv1.Deployment{ObjectMeta: meta, Spec: appsv1.DeploymentSpec{
		Replicas:             ptr.To[int32](1),
		RevisionHistoryLimit: ptr.To[int32](0),
		Strategy:             appsv1.DeploymentStrategy{Type: appsv1.RecreateDeploymentStrategyType},
		Selector:             &metav1.LabelSelector{MatchLabels: selector},
		Template:             template,
	}}
}

func (s Spec) pod() corev1.PodSpec {
	volumes := []corev1.Volume{{Name: "tmp", VolumeSource: corev1.VolumeSource{EmptyDir: &corev1.EmptyDirVolumeSource{SizeLimit: &s.TmpSizeLimit}}}}
	mounts := []corev1.VolumeMount{{Name: "tmp", MountPath: "/tmp"}}
	for _, mount := range s.Mounts {
		name := "files-" + shortHash([]byte(mount.Path))
		volumes = append(volumes, corev1.Volume{Name: name, VolumeSource: mount.Source})
		mounts = append(mounts, corev1.VolumeMount{Name: name, MountPath: mount.Path, ReadOnly: true})
	}
	return corev1.PodSpec{
		ServiceAccountName:            s.Account,
		AutomountServiceAccountToken:  ptr.To(true),
		EnableServiceLinks:            ptr.To(false),
		TerminationGracePeriodSeconds: ptr.To[int64](gracePeriod),
		ImagePullSecrets:              s.ImagePullSecrets,
		NodeSelector:                  s.NodeSelector,
		Tolerations:                   withQuickEviction(s.Tolerations),
		TopologySpreadConstraints:     overMachines(s.Labels),
		Affinity:                      offVirtualNodes(),
		Volumes:                       volumes,
		Containers:                    []corev1.Container{s.container(mounts)},
		SecurityContext: &corev1.PodSecurityContext{
			RunAsNonRoot:   ptr.To(true),
			RunAsUser:      ptr.To[int64](nonRootUser),
			RunAsGroup:     ptr.To[int64](nonRootUser),
			FSGroup:        ptr.To[int64](nonRootUser),
			SeccompProfile: &corev1.SeccompProfile{Type: corev1.SeccompProfileTypeRuntimeDefault},
		},
	}
}

func (s Spec) container(mounts []corev1.VolumeMount) corev1.Container {
	fromField := func(name, path string) corev1.EnvVar {
		return corev1.EnvVar{Name: name, ValueFrom: &corev1.EnvVarSource{FieldRef: &corev1.ObjectFieldSelector{FieldPath: path}}}
	}
	probe := func(path string) *corev1.Probe {
		return &corev1.Probe{TimeoutSeconds: 5, FailureThreshold: 6, ProbeHandler: corev1.ProbeHandler{
			HTTPGet: &corev1.HTTPGetAction{Path: path, Port: intstr.FromString("health")},
		}}
	}
	return corev1.Container{
		Name:            "netkubelet",
		Image:           s.Image,
		ImagePullPolicy: s.ImagePullPolicy,
		Args:            append(slices.Concat(s.Args, s.OTLPArgs), "--metrics-bind-address=:8080", "--health-probe-bind-address=:8081"),
		Env:             []corev1.EnvVar{fromField("POD_NAMESPACE", "metadata.namespace"), fromField("POD_NAME", "metadata.name"), fromField("POD_IP", "status.podIP")},
		Ports:           []corev1.ContainerPort{{Name: "metrics", ContainerPort: 8080}, {Name: "health", ContainerPort: 8081}},
		Resources:       s.Resources,
		VolumeMounts:    mounts,
		LivenessProbe:   probe("/healthz"),
		ReadinessProbe:  probe("/readyz"),
		SecurityContext: &corev1.SecurityContext{
			AllowPrivilegeEscalation: ptr.To(false),
			ReadOnlyRootFilesystem:   ptr.To(true),
			Capabilities:             &corev1.Capabilities{Drop: []corev1.Capability{"ALL"}},
		},
	}
}

func shortHash(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:8])
}

// IsCurrent reports whether an existing Deployment has the wanted template.
func IsCurrent(existing, wanted *appsv1.Deployment) bool {
	return existing.Annotations[annotationTemplateHash] == wanted.Annotations[annotationTemplateHash]
}
