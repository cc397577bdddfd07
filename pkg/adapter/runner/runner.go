// Package runner is the process of an adapter Pod.
package runner

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/pflag"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/source"

	configv1alpha1 "github.com/netkubelet/netkubelet/api/config/v1alpha1"
	"github.com/netkubelet/netkubelet/api/v1alpha1"
	"github.com/netkubelet/netkubelet/pkg/adapter"
	"github.com/netkubelet/netkubelet/pkg/adapter/internal/adoption"
	"github.com/netkubelet/netkubelet/pkg/adapter/internal/configs"
	"github.com/netkubelet/netkubelet/pkg/adapter/internal/section"
	"github.com/netkubelet/netkubelet/pkg/adapter/internal/session"
	"github.com/netkubelet/netkubelet/pkg/internal/kube"
	"github.com/netkubelet/netkubelet/pkg/internal/projected"
	"github.com/netkubelet/netkubelet/pkg/internal/reconcile"
)

const eventSource = "netkubelet-adapter"

// Options are an adapter's settings. The manager passes them as flags.
type Options struct {
	kube.Process
	Name, Type, Controller, ControllerUID   string
	CredentialsDir, CADir, IntentSecretsDir string
}

// AddFlags declares the flags.
func (o *Options) AddFlags(flags *pflag.FlagSet) {
	o.Process.AddFlags(flags)
	flags.StringVar(&o.Name, "name", "", "the name of this adapter's Deployment")
	flags.StringVar(&o.Type, "type", "", "the type of the NetworkController")
	flags.StringVar(&o.Controller, "controller", "", "the name of the NetworkController")
	flags.StringVar(&o.ControllerUID, "controller-uid", "", "the UID of the NetworkController")
	flags.StringVar(&o.CredentialsDir, "credentials-dir", "", "where the controller's Secret is mounted")
	flags.StringVar(&o.CADir, "ca-dir", "", "where the CA bundle is mounted")
	flags.StringVar(&o.IntentSecretsDir, "intent-secrets-dir", "", "where the intent's secrets are mounted, by alias")
}

type config = configv1alpha1.NetworkControllerConfig

type runner struct {
	Options
	descriptor  adapter.Descriptor
	controllers manager.Manager
	live        client.Client
	session     *session.Client
}

// Run serves one NetworkController until the context ends.
func Run(ctx context.Context, options Options, registry adapter.Registry) error {
	restConfig, err := options.Connect()
	if err != nil {
		return err
	}
	descriptor, known := registry[options.Type]
	if !known {
		return fmt.Errorf("--type must be one of %s", strings.Join(registry.Types(), ", "))
	}
	r := &runner{Options: options, descriptor: descriptor}
	r.controllers, err = options.NewManager(restConfig, manager.Options{Cache: cache.Options{
		DefaultNamespaces: map[string]cache.Config{options.Namespace: {}},
		ByObject:          map[client.Object]cache.ByObject{&v1alpha1.NetworkController{}: {Field: fields.OneTermEqualSelector("metadata.name", options.Controller)}},
	}})
	if err != nil {
		return fmt.Errorf("connecting to the API server: %w", err)
	}
	if r.live, err = client.New(restConfig, client.Options{Scheme: r.controllers.GetScheme(), Mapper: r.controllers.GetRESTMapper()}); err != nil {
		return err
	}
	if err := options.CheckIdentity(ctx, r.live, options.Name); err != nil {
		return err
	}
	r.session = &session.Client{Descriptor: descriptor, Guard: options.Guard, CredentialsDir: options.CredentialsDir, CADir: options.CADir}
	defer r.session.Close(ctx)
	if err := errors.Join(r.addMonitor(), r.addConfigs()); err != nil {
		return err
	}
	return r.controllers.Start(ctx)
}

// controller reads the NetworkController, and hands its spec to the session. It is nil once the controller has gone.
func (r *runner) controller(ctx context.Context) (*v1alpha1.NetworkController, error) {
	controller := &v1alpha1.NetworkController{}
	if err := r.live.Get(ctx, client.ObjectKey{Namespace: r.Namespace, Name: r.Controller}, controller); err != nil || string(controller.UID) != r.ControllerUID {
		return nil, client.IgnoreNotFound(err)
	}
	r.session.Configure(ctx, controller.Spec)
	return controller, nil
}

// controllerChanges passes the updates of the NetworkController in which the summary changes.
func controllerChanges(summary func(*v1alpha1.NetworkController) string) builder.Predicates {
	return builder.WithPredicates(predicate.Funcs{UpdateFunc: func(e event.UpdateEvent) bool {
		return summary(e.ObjectOld.(*v1alpha1.NetworkController)) != summary(e.ObjectNew.(*v1alpha1.NetworkController))
	}})
}

func (r *runner) addMonitor() error {
	own := func(context.Context) []reconcile.Request {
		return []reconcile.Request{{NamespacedName: client.ObjectKey{Namespace: r.Namespace, Name: r.Controller}}}
	}
	return builder.ControllerManagedBy(r.controllers).
		For(&v1alpha1.NetworkController{}, controllerChanges(func(c *v1alpha1.NetworkController) string {
			return fmt.Sprint(c.Generation, c.MayAct(), c.Status.Adapter == nil, c.Annotations[v1alpha1.AnnotationResync])
		})).
		WatchesRawSource(rotations(own, r.CredentialsDir, r.CADir)).
		Complete(&monitor{
			runner: r, recorder: r.controllers.GetEventRecorder(eventSource),
			adopter: &adoption.Adopter{Descriptor: r.descriptor, Client: r.controllers.GetClient(), Live: r.live},
		})
}

func (r *runner) addConfigs() error {
	reconciler := &configs.Reconciler{
		Descriptor: r.descriptor, Session: r.session, Live: r.live, IntentSecretsDir: r.IntentSecretsDir,
		Leases: &section.Leases{API: r.live, Pod: r.PodName}, Controller: r.controller,
	}
	edited := builder.WithPredicates(predicate.Or(predicate.GenerationChangedPredicate{}, predicate.AnnotationChangedPredicate{}))
	watch := func(concerns func(c *config, changed client.Object) bool) handler.EventHandler {
		return handler.EnqueueRequestsFromMapFunc(func(ctx context.Context, changed client.Object) []reconcile.Request {
			return r.requests(ctx, func(c *config) bool { return concerns(c, changed) })
		})
	}
	return builder.ControllerManagedBy(r.controllers).
		For(&config{}, edited).
		// What one config gives up, another may be waiting for. Passes run in order, so the one that changed goes first.
		Watches(&config{}, watch(func(c *config, changed client.Object) bool {
			return c.Name != changed.GetName() && slices.Contains([]string{configv1alpha1.ControllerConfigLeaseBlocked, configv1alpha1.ControllerConfigFailed}, c.Status.Phase)
		}), builder.WithPredicates(predicate.Funcs{UpdateFunc: func(e event.UpdateEvent) bool {
			before, after := e.ObjectOld.(*config), e.ObjectNew.(*config)
			return before.Status.ObservedGeneration != after.Status.ObservedGeneration || len(after.Status.Objects) < len(before.Status.Objects)
		}})).
		WatchesMetadata(&corev1.ConfigMap{}, watch(func(c *config, changed client.Object) bool {
			return c.Spec.Source.ConfigMapRef != nil && c.Spec.Source.ConfigMapRef.Name == changed.GetName()
		})).
		Watches(&v1alpha1.NetworkController{}, watch(func(*config, client.Object) bool { return true }), controllerChanges(func(c *v1alpha1.NetworkController) string {
			return fmt.Sprint(c.Generation, c.MayAct(), c.Status.Adapter != nil && c.Status.Adapter.LoggedIn)
		})).
		WatchesRawSource(rotations(func(ctx context.Context) []reconcile.Request {
			return r.requests(ctx, func(c *config) bool { return len(c.Spec.SecretRefs) > 0 })
		}, r.IntentSecretsDir)).
		Complete(&reconcile.Loop[*config]{
			Client: r.controllers.GetClient(), Recorder: r.controllers.GetEventRecorder(eventSource),
			New:     func() *config { return &config{} },
			Handles: func(c *config) bool { return c.Spec.ControllerRef.Name == r.Controller },
			Sync:    reconciler.Sync,
		})
}

func (r *runner) requests(ctx context.Context, concerned func(*config) bool) []reconcile.Request {
	return kube.Requests(ctx, r.controllers.GetClient(), &configv1alpha1.NetworkControllerConfigList{}, func(c client.Object) bool { return concerned(c.(*config)) })
}

// rotations fires when a mounted volume changes.
func rotations(requests func(context.Context) []reconcile.Request, volumes ...string) source.Source {
	watcher := projected.NewWatcher(volumes...)
	return source.Func(func(ctx context.Context, queue workqueue.TypedRateLimitingInterface[reconcile.Request]) error {
		go watcher.Run(ctx)
		go func() {
			for {
				select {
				case <-ctx.Done():
					return
				case <-watcher.Changed():
					for _, request := range requests(ctx) {
						queue.Add(request)
					}
				}
			}
		}()
		return nil
	})
}
