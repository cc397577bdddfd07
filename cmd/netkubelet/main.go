// Command netkubelet is the manager, both workers and the adapters, in one image.
package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/netkubelet/netkubelet/api/v1alpha1"
	"github.com/netkubelet/netkubelet/pkg/adapter"
	"github.com/netkubelet/netkubelet/pkg/adapter/runner"
	"github.com/netkubelet/netkubelet/pkg/apphosting"
	"github.com/netkubelet/netkubelet/pkg/driver/iosxe"
	"github.com/netkubelet/netkubelet/pkg/intent"
	"github.com/netkubelet/netkubelet/pkg/manager"
	"github.com/netkubelet/netkubelet/pkg/operations"
	"github.com/netkubelet/netkubelet/pkg/release"
	"github.com/netkubelet/netkubelet/pkg/telemetry"
	"github.com/netkubelet/netkubelet/pkg/worker"
)

func main() {
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "netkubelet:", err)
		os.Exit(1)
	}
}

func run() error {
	registry, err := newRegistry()
	if err != nil {
		return err
	}
	root := &cobra.Command{
		Use:           "netkubelet",
		Short:         "Makes Cisco switches and routers part of a Kubernetes cluster",
		Long:          "The chart starts the manager, and the manager starts the rest. To try it all on one machine, run netkubelet-lab.",
		Version:       release.Version(),
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	root.AddCommand(managerCommand(registry), appHostingCommand(), networkCommand(), adapterCommand(registry))
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGINT, syscall.SIGTERM)
	defer stop()
	return root.ExecuteContext(ctx)
}

func managerCommand(registry adapter.Registry) *cobra.Command {
	var options manager.Options
	return newCommand("manager", "Create Nodes, identities and workers", options.AddFlags, func(ctx context.Context) error {
		return manager.Run(ctx, options, manager.NetworkControllers(registry), manager.Intent, manager.Maintenance)
	})
}

func appHostingCommand() *cobra.Command {
	return workerCommand(v1alpha1.PlaneAppHosting, "Run Pods on devices", apphosting.Component(appDrivers))
}

func networkCommand() *cobra.Command {
	var gates operations.Options
	command := workerCommand(v1alpha1.PlaneNetwork, "Apply intent and run operations on devices",
		intent.Component(openConfigurator), operations.Component(operationsDriver, &gates), telemetry.Component(iosxe.OpenStreamer))
	gates.AddFlags(command.Flags())
	return command
}

func workerCommand(plane v1alpha1.Plane, summary string, components ...worker.Component) *cobra.Command {
	options := worker.Options{Plane: plane}
	return newCommand(string(plane), summary, options.AddFlags, func(ctx context.Context) error {
		return worker.Run(ctx, options, openFacts, components...)
	})
}

func adapterCommand(registry adapter.Registry) *cobra.Command {
	var options runner.Options
	return newCommand("adapter", "Keep one network controller in step", options.AddFlags, func(ctx context.Context) error {
		return runner.Run(ctx, options, registry)
	})
}

func newCommand(name, summary string, addFlags func(*pflag.FlagSet), run func(context.Context) error) *cobra.Command {
	command := &cobra.Command{Use: name, Short: summary, Args: cobra.NoArgs, RunE: func(command *cobra.Command, _ []string) error {
		return run(command.Context())
	}}
	addFlags(command.Flags())
	return command
}
