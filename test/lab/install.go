package lab

import (
	"context"
	"errors"
	"os"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/netkubelet/netkubelet/charts"
)

func (d Dir) client() (client.Client, error) {
	config, err := clientcmd.BuildConfigFromFlags("", d.Kubeconfig())
	if err != nil {
		return nil, err
	}
	return NewClient(config)
}

// InstallChart installs or upgrades the release with Helm, and waits for the manager.
// Each value is given to Helm as --set, on top of those of the last install.
func (d Dir) InstallChart(ctx context.Context, values []string) error {
	if err := errors.Join(os.RemoveAll(d.path("chart")), os.CopyFS(d.path("chart"), charts.Files)); err != nil {
		return err
	}
	args := []string{"upgrade", "--install", Release, d.Chart(), "--namespace", SystemNamespace, "--create-namespace",
		"--reset-then-reuse-values", "--disable-openapi-validation"}
	for _, value := range values {
		args = append(args, "--set", value)
	}
	if _, err := output(d.Command(ctx, "helm", args...)); err != nil {
		return err
	}
	api, err := d.client()
	if err != nil {
		return err
	}
	return d.await(ctx, api, SystemNamespace, func(string) {}, func() (string, string, error) {
		var deployments appsv1.DeploymentList
		if err := api.List(ctx, &deployments, client.InNamespace(SystemNamespace)); err != nil {
			return "", "", err
		}
		for _, deployment := range deployments.Items {
			s, want := deployment.Status, *deployment.Spec.Replicas
			if s.ObservedGeneration != deployment.Generation || s.Replicas != want || s.UpdatedReplicas != want || s.ReadyReplicas != want {
				return "", "Deployment " + deployment.Name + " is not ready", nil
			}
		}
		return "", "", nil
	})
}
