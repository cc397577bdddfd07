package manager

import (
	"context"
	"errors"

	corev1 "k8s.io/api/core/v1"

	"github.com/netkubelet/netkubelet/pkg/adapter"
	"github.com/netkubelet/netkubelet/pkg/manager/internal/access"
	"github.com/netkubelet/netkubelet/pkg/manager/internal/bundles"
	"github.com/netkubelet/netkubelet/pkg/manager/internal/census"
	"github.com/netkubelet/netkubelet/pkg/manager/internal/configs"
	"github.com/netkubelet/netkubelet/pkg/manager/internal/controllers"
	"github.com/netkubelet/netkubelet/pkg/manager/internal/devices"
	"github.com/netkubelet/netkubelet/pkg/manager/internal/enforcement"
	"github.com/netkubelet/netkubelet/pkg/manager/internal/locks"
	"github.com/netkubelet/netkubelet/pkg/manager/internal/maintenance"
	"github.com/netkubelet/netkubelet/pkg/manager/internal/nodelist"
	"github.com/netkubelet/netkubelet/pkg/manager/internal/rollouts"
	"github.com/netkubelet/netkubelet/pkg/manager/internal/routing"
	"github.com/netkubelet/netkubelet/pkg/manager/internal/servingcerts"
	"github.com/netkubelet/netkubelet/pkg/manager/internal/workers"
	"github.com/netkubelet/netkubelet/pkg/manager/internal/workload"
)

// NetworkControllers runs an adapter for each NetworkController of a type in the registry.
func NetworkControllers(registry adapter.Registry) Component {
	return func(env *Env) error { return controllers.Add(env.controllers, env.settings, env.monitor, registry) }
}

// Intent is the Component for bundles, configPrereqs, and the status of whatever intent no worker reconciles.
func Intent(env *Env) error {
	return errors.Join(bundles.Add(env.controllers), configs.Add(env.controllers, env.settings))
}

// Maintenance keeps the devices' fences and maintenance taints, and lifts quarantines on request.
func Maintenance(env *Env) error { return maintenance.Add(env.controllers, env.settings) }

func addDevices(env *Env) (err error) {
	if err := env.controllers.GetFieldIndexer().IndexField(context.Background(), &corev1.Pod{}, workload.PodIndex, workload.IndexPod); err != nil {
		return err
	}
	if env.monitor, err = enforcement.Add(env.controllers, env.settings); err != nil {
		return err
	}
	grants, err := access.Add(env.controllers, env.settings)
	if err != nil {
		return err
	}
	pool, err := workers.Add(env.controllers, env.settings, grants, env.monitor)
	if err != nil {
		return err
	}
	if err := devices.Add(env.controllers, env.settings, grants, pool, env.monitor); err != nil {
		return err
	}
	return errors.Join(routing.Add(env.controllers), servingcerts.Add(env.controllers, env.settings),
		locks.Add(env.controllers), census.Add(env.controllers), nodelist.Add(env.controllers, env.settings),
		rollouts.Add(env.controllers, env.settings, env.monitor))
}
