package cluster

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/netkubelet/netkubelet/pkg/internal/boundary"
)

// ErrNoManager says that the chart is not installed, though its CRDs and objects may be there.
var ErrNoManager = errors.New("the cluster has no netkubelet manager; check the context, or install the chart")

// Installation is a release of the chart, as its manager's Deployment describes it.
type Installation struct {
	boundary.Installation
	Manager *appsv1.Deployment
}

// Installation finds the release of that name, or the only one.
func (c *Client) Installation(ctx context.Context, name string) (*Installation, error) {
	var deployments appsv1.DeploymentList
	if err := c.List(ctx, &deployments, client.MatchingLabels{"app.kubernetes.io/name": "netkubelet"}); err != nil {
		return nil, fmt.Errorf("looking for the manager: %w", err)
	}
	var found []*Installation
	var names []string
	for i := range deployments.Items {
		if installation := describedBy(&deployments.Items[i]); installation != nil && (name == "" || installation.Release == name) {
			found, names = append(found, installation), append(names, installation.Manager.Namespace+"/"+installation.Release)
		}
	}
	switch {
	case len(found) > 1:
		return nil, fmt.Errorf("the cluster has several managers (%s); choose one with --release", strings.Join(names, ", "))
	case len(found) == 1:
		return found[0], nil
	case name != "":
		return nil, fmt.Errorf("the cluster has no netkubelet release %s; leave --release out to find it", name)
	}
	return nil, ErrNoManager
}

func describedBy(manager *appsv1.Deployment) *Installation {
	type account struct{ Name string }
	var settings struct {
		Release, LeaseNamespace       string
		Policies                      []string
		AppHosting, NetworkManagement account
	}
	for _, container := range manager.Spec.Template.Spec.Containers {
		for _, arg := range container.Args {
			if text, ok := strings.CutPrefix(arg, "--settings="); ok && json.Unmarshal([]byte(text), &settings) == nil && settings.Release != "" {
				return &Installation{Manager: manager, Installation: boundary.Installation{
					Release: settings.Release, Policies: settings.Policies, LeaseNamespace: settings.LeaseNamespace,
					AppAccount: settings.AppHosting.Name, NetworkAccount: settings.NetworkManagement.Name,
				}}
			}
		}
	}
	return nil
}
