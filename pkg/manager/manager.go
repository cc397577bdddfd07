// Package manager turns CiscoDevices and NetworkControllers into Nodes, identities and
// workers, and fans out bundles and rollouts. It reads no Secret and connects to no device.
package manager

import (
	"context"
	"fmt"

	"github.com/spf13/pflag"
	appsv1 "k8s.io/api/apps/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	runtimemanager "sigs.k8s.io/controller-runtime/pkg/manager"
	gatewayv1beta1 "sigs.k8s.io/gateway-api/apis/v1beta1"

	"github.com/netkubelet/netkubelet/api/v1alpha1"
	"github.com/netkubelet/netkubelet/pkg/internal/kube"
	"github.com/netkubelet/netkubelet/pkg/manager/internal/enforcement"
	"github.com/netkubelet/netkubelet/pkg/manager/internal/install"
	"github.com/netkubelet/netkubelet/pkg/manager/internal/routing"
)

// Options are the manager's settings.
type Options struct {
	kube.Process
	// Settings is the JSON that the chart renders from its values.
	Settings    string
	LeaderElect bool
}

// AddFlags declares the manager's flags.
func (o *Options) AddFlags(flags *pflag.FlagSet) {
	o.Process.AddFlags(flags)
	flags.StringVar(&o.Settings, "settings", "", "the JSON that the chart renders from its values")
	flags.BoolVar(&o.LeaderElect, "leader-elect", true, "act only while holding the manager's Lease")
}

// Env is what the manager's components build on.
type Env struct {
	controllers runtimemanager.Manager
	settings    *install.Settings
	monitor     *enforcement.Monitor
}

// Component adds controllers that need something wired in from outside.
type Component func(*Env) error

// Run reconciles until the context ends.
func Run(ctx context.Context, options Options, components ...Component) error {
	config, err := options.Connect()
	if err != nil {
		return err
	}
	settings, err := install.Parse(options.Settings)
	if err != nil {
		return err
	}
	controllers, err := options.NewManager(config, runtimemanager.Options{
		Cache:                         cacheOptions(),
		LeaderElection:                options.LeaderElect,
		LeaderElectionID:              "netkubelet-manager",
		LeaderElectionNamespace:       options.Namespace,
		LeaderElectionReleaseOnCancel: true,
	})
	if err != nil {
		return fmt.Errorf("connecting to the API server: %w", err)
	}
	if err := gatewayv1beta1.Install(controllers.GetScheme()); err != nil {
		return err
	}
	if err := awaitKinds(ctx, controllers.GetClient()); err != nil {
		return err
	}
	namespace := &corev1.Namespace{}
	if err := controllers.GetAPIReader().Get(ctx, client.ObjectKey{Name: options.Namespace}, namespace); err != nil {
		return fmt.Errorf("reading the installation's identity: %w", err)
	}
	settings.Namespace, settings.ID = namespace.Name, string(namespace.UID)

	env := &Env{controllers: controllers, settings: settings}
	for _, add := range append([]Component{addDevices}, components...) {
		if err := add(env); err != nil {
			return err
		}
	}
	return controllers.Start(ctx)
}

func cacheOptions() cache.Options {
	marked := cache.ByObject{Label: labels.SelectorFromSet(labels.Set{v1alpha1.LabelManagedBy: v1alpha1.ManagedBy})}
	return cache.Options{ByObject: map[client.Object]cache.ByObject{
		&corev1.Pod{}:                 {Transform: routing.TrimPod},
		&corev1.Node{}:                marked,
		&corev1.ServiceAccount{}:      marked,
		&appsv1.Deployment{}:          marked,
		&networkingv1.NetworkPolicy{}: marked,
		&rbacv1.Role{}:                marked,
		&rbacv1.RoleBinding{}:         marked,
		&rbacv1.ClusterRoleBinding{}:  marked,
		&coordinationv1.Lease{}:       {Label: marked.Label, Field: fields.OneTermNotEqualSelector("metadata.namespace", corev1.NamespaceNodeLease)},
	}}
}
