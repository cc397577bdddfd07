// Package intent is the network worker's part of intent: it keeps devices in line with their IOSXEConfigs and NXOSConfigs.
package intent

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/predicate"

	configv1alpha1 "github.com/netkubelet/netkubelet/api/config/v1alpha1"
	"github.com/netkubelet/netkubelet/api/v1alpha1"
	"github.com/netkubelet/netkubelet/pkg/device"
	"github.com/netkubelet/netkubelet/pkg/internal/intent"
	"github.com/netkubelet/netkubelet/pkg/internal/kube"
	"github.com/netkubelet/netkubelet/pkg/internal/reconcile"
	"github.com/netkubelet/netkubelet/pkg/worker"
)

const (
	eventSource = "netkubelet"
	maxRetry    = time.Minute
	deviceField = "spec.deviceRef.name"
)

// Component reconciles intent through the sessions that open makes.
func Component(open device.Opener[device.Configurator]) worker.Component {
	return func(w *worker.Worker) error {
		shared := &common{worker: w, client: w.Manager.GetClient(), live: w.Manager.GetAPIReader(), sessions: worker.NewSessions(open)}
		iosxe := &kind[*configv1alpha1.IOSXEConfig]{
			common: shared, name: "IOSXEConfig", driver: v1alpha1.DriverXE, platform: intent.IOSXE,
			newObject: func() *configv1alpha1.IOSXEConfig { return &configv1alpha1.IOSXEConfig{} },
			emptyList: &configv1alpha1.IOSXEConfigList{},
		}
		nxos := &kind[*configv1alpha1.NXOSConfig]{
			common: shared, name: "NXOSConfig", driver: v1alpha1.DriverNXOS, platform: intent.NXOS,
			newObject: func() *configv1alpha1.NXOSConfig { return &configv1alpha1.NXOSConfig{} },
			emptyList: &configv1alpha1.NXOSConfigList{},
		}
		return errors.Join(worker.Concurrently(watchLayers(iosxe), iosxe.loop(), maxRetry), worker.Concurrently(nxos.watch(), nxos.loop(), maxRetry))
	}
}

// common is what the reconcilers of both kinds share.
type common struct {
	worker   *worker.Worker
	client   client.Client
	live     client.Reader
	sessions *worker.Sessions[device.Configurator]
	// passing holds the names of the devices that have a pass under way. Taking turns is what makes a claim safe.
	passing sync.Map
}

// kind reconciles the configs of one platform.
type kind[T configv1alpha1.DeviceConfig] struct {
	*common
	name      string
	driver    v1alpha1.Driver
	platform  intent.Platform
	newObject func() T
	emptyList client.ObjectList
}

func (k *kind[T]) loop() *reconcile.Loop[T] {
	return &reconcile.Loop[T]{
		Client: k.client, Recorder: k.worker.Manager.GetEventRecorder(eventSource), New: k.newObject,
		Handles:   k.serves,
		Sync:      k.step((*pass[T]).sync),
		Finalizer: configv1alpha1.FinalizerRelinquish,
		Finalize:  k.step((*pass[T]).finalize),
	}
}

func (k *kind[T]) serves(config T) bool {
	_, served := k.worker.Device(config.DeviceName())
	return served
}

func (k *kind[T]) list(ctx context.Context, reader client.Reader, options ...client.ListOption) (configs []T, err error) {
	objects, err := kube.List(ctx, reader, []client.ObjectList{k.emptyList}, append(options, client.InNamespace(k.worker.Namespace))...)
	for _, object := range objects {
		configs = append(configs, object.(T))
	}
	return configs, err
}

// requests names the served configs that match.
func (k *kind[T]) requests(ctx context.Context, match func(T) bool) []reconcile.Request {
	concerned := func(config client.Object) bool { return match(config.(T)) && k.serves(config.(T)) }
	return kube.Requests(ctx, k.client, k.emptyList, concerned, client.InNamespace(k.worker.Namespace))
}

// users is a handler for something that configs refer to by name.
func (k *kind[T]) users(uses func(config T, name string) bool) handler.EventHandler {
	return handler.EnqueueRequestsFromMapFunc(func(ctx context.Context, changed client.Object) []reconcile.Request {
		return k.requests(ctx, func(config T) bool { return uses(config, changed.GetName()) })
	})
}

func (k *kind[T]) watch() *builder.Builder {
	edited := predicate.Funcs{UpdateFunc: func(e event.UpdateEvent) bool {
		return e.ObjectOld.GetGeneration() != e.ObjectNew.GetGeneration() || !maps.Equal(e.ObjectOld.GetAnnotations(), e.ObjectNew.GetAnnotations())
	}}
	// What a neighbour lets go of, or has just created, may be what a blocked or refused config needs.
	progressed := predicate.Funcs{
		CreateFunc: func(event.CreateEvent) bool { return false },
		UpdateFunc: func(e event.UpdateEvent) bool {
			before, after := e.ObjectOld.(T).IntentStatus(), e.ObjectNew.(T).IntentStatus()
			blocks := after.Phase != configv1alpha1.IntentFailed && after.Phase != configv1alpha1.IntentApplying
			return before.AppliedHash != after.AppliedHash || blocks && !slices.Equal(before.Inventory, after.Inventory)
		},
	}
	neighbours := func(ctx context.Context, changed client.Object) []reconcile.Request {
		return k.requests(ctx, func(config T) bool {
			return config.DeviceName() == changed.(T).DeviceName() && config.GetUID() != changed.GetUID() &&
				meta.IsStatusConditionTrue(config.CommonStatus().Conditions, v1alpha1.ConditionStalled)
		})
	}
	return builder.ControllerManagedBy(k.worker.Manager).
		For(k.newObject(), builder.WithPredicates(edited)).
		Watches(k.newObject(), handler.EnqueueRequestsFromMapFunc(neighbours), builder.WithPredicates(progressed)).
		WatchesMetadata(&corev1.ConfigMap{}, k.users(func(config T, name string) bool {
			source := config.CommonIntent().Source.ConfigMapRef
			return source != nil && source.Name == name
		})).
		WatchesRawSource(k.worker.DeviceChanges(func(ctx context.Context, name string) []reconcile.Request {
			return k.requests(ctx, func(config T) bool { return config.DeviceName() == name })
		}))
}

func watchLayers(k *kind[*configv1alpha1.IOSXEConfig]) *builder.Builder {
	type config = *configv1alpha1.IOSXEConfig
	edited := builder.WithPredicates(predicate.GenerationChangedPredicate{})
	return k.watch().
		Watches(&configv1alpha1.IOSXEConfigDefaults{}, k.users(func(config, string) bool { return true }), edited).
		Watches(&configv1alpha1.IOSXEDeviceGroupConfig{},
			k.users(func(c config, name string) bool { return slices.Contains(c.Spec.DeviceGroups, name) }), edited).
		Watches(&configv1alpha1.IOSXEInterfaceGroupConfig{},
			k.users(func(c config, name string) bool { return slices.Contains(c.Spec.InterfaceGroups, name) }), edited).
		Watches(&configv1alpha1.IOSXETemplate{}, k.users(func(c config, name string) bool {
			return slices.ContainsFunc(c.Spec.TemplateRefs, func(ref configv1alpha1.TemplateRef) bool { return ref.Name == name })
		}), edited)
}
