package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	configv1alpha1 "github.com/netkubelet/netkubelet/api/config/v1alpha1"
	ops "github.com/netkubelet/netkubelet/api/ops/v1alpha1"
	"github.com/netkubelet/netkubelet/api/v1alpha1"
	"github.com/netkubelet/netkubelet/pkg/cli/internal/cluster"
	"github.com/netkubelet/netkubelet/pkg/cli/internal/ui"
)

// failureNews is how long a failed action, upgrade or rollout counts as a problem. They stay as records.
const failureNews = 24 * time.Hour

type fleet struct {
	Problems   []finding   `json:"problems"`
	InProgress []finding   `json:"inProgress"`
	Devices    []deviceRow `json:"devices"`
}

type finding struct {
	Kind      string `json:"kind"`
	Namespace string `json:"namespace,omitempty"`
	Name      string `json:"name"`
	Device    string `json:"device,omitempty"`
	Reason    string `json:"reason"`
	Message   string `json:"message"`
}

type deviceRow struct {
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
	Ready     bool   `json:"ready"`
	Reason    string `json:"reason"`
	Problems  int    `json:"problems"`
	Address   string `json:"address"`
	Model     string `json:"model,omitempty"`
	Version   string `json:"version,omitempty"`
	Apps      int32  `json:"apps"`
}

func (a *app) status() *cobra.Command {
	var selection cluster.Selection
	command := &cobra.Command{
		Use:   "status",
		Short: "Show the fleet at a glance, problems first",
		Long: `Show the fleet at a glance: what needs a person and why, what is under way, and then every device.

It covers the manager if you may list Deployments, devices and their Nodes, intent, telemetry, controllers,
and the actions, upgrades and rollouts that failed in the last day.`,
		Example: "  kubectl nk status -A\n  kubectl nk status -n campus -l building=library -o json",
		Args:    takes(0, 0), ValidArgsFunction: cobra.NoFileCompletions,
		RunE: a.connected(func(ctx context.Context, c *cluster.Client, _ []string) error {
			found, err := a.survey(ctx, c, selection)
			if err != nil {
				return err
			}
			if len(found.Devices) == 0 {
				a.Notef("%s", c.None(selection))
			}
			return a.Print(found, func() { a.printFleet(found, selection.AllNamespaces) })
		}),
	}
	selection.Add(command.Flags())
	a.outputFlag(command)
	return command
}

func (a *app) survey(ctx context.Context, c *cluster.Client, selection cluster.Selection) (*fleet, error) {
	devices, err := c.Devices(ctx, selection)
	if err != nil {
		return nil, err
	}
	nodes := &corev1.NodeList{}
	lists := []client.ObjectList{
		&configv1alpha1.IOSXEConfigList{}, &configv1alpha1.NXOSConfigList{}, &configv1alpha1.IOSXEConfigBundleList{}, &configv1alpha1.IOSXETelemetryList{},
		&ops.IOSXEOperationalActionList{}, &ops.IOSXESoftwareUpgradeList{}, &ops.IOSXESoftwareRolloutList{},
		&v1alpha1.NetworkControllerList{}, &configv1alpha1.NetworkControllerConfigList{}, nodes,
	}
	failures := make([]error, len(lists))
	cluster.Each(len(lists), func(i int) {
		if lists[i] == nodes {
			failures[i] = c.List(ctx, nodes, client.MatchingLabels{v1alpha1.LabelNodeType: v1alpha1.NodeTypeVirtual})
		} else {
			failures[i] = c.List(ctx, lists[i], c.Scope(selection))
		}
	})
	var unseen []string
	for i, err := range failures {
		if apierrors.IsForbidden(err) {
			unseen = append(unseen, strings.TrimSuffix(kindOf(lists[i]), "List")+"s")
		} else if err != nil {
			return nil, err
		}
	}
	if unseen != nil {
		a.Notef("not shown, since you may not list them: %s", strings.Join(unseen, ", "))
	}

	found := &fleet{Problems: []finding{}, InProgress: []finding{}, Devices: []deviceRow{}}
	if trouble := managerTrouble(ctx, c); trouble != nil {
		trouble.Message += ". What is shown of the rest may be out of date"
		found.Problems = append(found.Problems, *trouble)
	}
	selected := map[client.ObjectKey]bool{}
	for i := range devices {
		selected[client.ObjectKeyFromObject(&devices[i])] = true
		found.addDevice(&devices[i], nodes.Items)
	}
	for _, list := range lists[:len(lists)-1] {
		_ = meta.EachListItem(list, func(item runtime.Object) error { // These are lists, and nothing here fails.
			object := item.(cluster.Object)
			if selection.Selector == "" || selected[client.ObjectKey{Namespace: object.GetNamespace(), Name: deviceOf(object)}] {
				found.addObject(object)
			}
			return nil
		})
	}
	found.rank()
	return found, nil
}

// managerTrouble is nil if a manager runs, and also if the user may not look.
func managerTrouble(ctx context.Context, c *cluster.Client) *finding {
	installation, err := c.Installation(ctx, "")
	switch {
	case errors.Is(err, cluster.ErrNoManager):
		return &finding{Kind: "Deployment", Name: "manager", Reason: "ManagerMissing", Message: err.Error()}
	case err != nil || installation.Manager.Status.ReadyReplicas > 0:
		return nil
	}
	manager := installation.Manager
	return &finding{Kind: "Deployment", Namespace: manager.Namespace, Name: manager.Name, Reason: "ManagerDown",
		Message: fmt.Sprintf("no manager is ready; see `kubectl -n %s describe deployment %s`", manager.Namespace, manager.Name)}
}

func deviceOf(object client.Object) string {
	switch object := object.(type) {
	case *v1alpha1.CiscoDevice:
		return object.Name
	case interface{ DeviceName() string }:
		return object.DeviceName()
	}
	return ""
}

func findingOf(object client.Object, condition metav1.Condition) finding {
	return finding{kindOf(object), object.GetNamespace(), object.GetName(), deviceOf(object), condition.Reason, condition.Message}
}

func (f *fleet) addDevice(device *v1alpha1.CiscoDevice, nodes []corev1.Node) {
	ready, facts := cluster.Ready(device), cmp.Or(device.Status.Facts, &v1alpha1.DeviceFacts{})
	f.Devices = append(f.Devices, deviceRow{
		Namespace: device.Namespace, Name: device.Name, Ready: cluster.IsReady(device), Reason: ready.Reason, Address: device.Spec.Address,
		Model: facts.Model, Version: facts.Version, Apps: cmp.Or(device.Status.AppHosting, &v1alpha1.WorkerReport{}).Apps,
	})
	if !cluster.IsReady(device) {
		f.Problems = append(f.Problems, findingOf(device, ready))
	} else if i := slices.IndexFunc(nodes, func(node corev1.Node) bool { return node.UID == device.Status.NodeUID }); i >= 0 {
		if trouble := nodeTrouble(&nodes[i]); trouble != nil {
			f.Problems = append(f.Problems, finding{"Node", device.Namespace, nodes[i].Name, device.Name, trouble.Reason, trouble.Message})
		}
	}
	for _, condition := range deviceTroubles(device) {
		f.Problems = append(f.Problems, findingOf(device, condition))
	}
}

// deviceTroubles returns the conditions beside Ready that need a person.
func deviceTroubles(device *v1alpha1.CiscoDevice) []metav1.Condition {
	return slices.DeleteFunc(slices.Clone(device.Status.Conditions), func(condition metav1.Condition) bool {
		watched := condition.Type == v1alpha1.ConditionAccessEnforced || condition.Type == configv1alpha1.ConditionConfigPrereqsReady
		troubled := watched && condition.Status == metav1.ConditionFalse || condition.Reason == v1alpha1.ReasonQuarantined
		return !troubled || condition.Message == cluster.Ready(device).Message
	})
}

func nodeTrouble(node *corev1.Node) *corev1.NodeCondition {
	for _, condition := range node.Status.Conditions {
		if condition.Type == corev1.NodeReady && condition.Status != corev1.ConditionTrue {
			return &condition
		}
	}
	return nil
}

func (f *fleet) addObject(object cluster.Object) {
	var finished *metav1.Time
	switch object := object.(type) {
	case ops.Fenced:
		finished = object.FencedStatus().CompletionTime
	case *ops.IOSXESoftwareRollout:
		finished = object.Status.CompletionTime
	}
	switch phase := object.CommonStatus().Phase; {
	case cluster.IsReady(object), phase == ops.PhaseCancelled, finished != nil && time.Since(finished.Time) > failureNews:
	case cluster.IsStalled(object), finished != nil, phase == configv1alpha1.IntentDrifted:
		f.Problems = append(f.Problems, findingOf(object, cluster.Ready(object)))
	default:
		f.InProgress = append(f.InProgress, findingOf(object, cluster.Ready(object)))
	}
}

// rank puts the devices that are not Ready first, and then those with other problems.
func (f *fleet) rank() {
	counts := map[client.ObjectKey]int{}
	for _, problem := range f.Problems {
		counts[client.ObjectKey{Namespace: problem.Namespace, Name: problem.Device}]++
	}
	for i, row := range f.Devices {
		f.Devices[i].Problems = counts[client.ObjectKey{Namespace: row.Namespace, Name: row.Name}]
	}
	rank := func(row deviceRow) int {
		if !row.Ready {
			return 2
		}
		return min(row.Problems, 1)
	}
	slices.SortStableFunc(f.Devices, func(a, b deviceRow) int { return rank(b) - rank(a) })
}

func (a *app) printFleet(f *fleet, withNamespace bool) {
	table := func(rows [][]string) {
		if len(rows) == 1 {
			return
		}
		for i := range rows {
			if !withNamespace {
				rows[i] = rows[i][1:]
			}
		}
		a.Printf("%s\n", ui.Table(rows))
	}
	findings := func(title, detail string, all []finding) {
		rows := [][]string{{"NAMESPACE", title, "REASON", detail}}
		for _, found := range all {
			rows = append(rows, []string{found.Namespace, strings.ToLower(found.Kind) + "/" + found.Name, found.Reason, found.hinted()})
		}
		table(rows)
	}
	findings("PROBLEM", "CAUSE", f.Problems)
	findings("IN PROGRESS", "STATE", f.InProgress)
	rows, ready := [][]string{{"NAMESPACE", "DEVICE", "STATUS", "PROBLEMS", "ADDRESS", "MODEL", "VERSION", "APPS"}}, 0
	for _, row := range f.Devices {
		status := row.Reason
		if row.Ready {
			status, ready = "Ready", ready+1
		}
		rows = append(rows, []string{row.Namespace, row.Name, status, fmt.Sprint(row.Problems), row.Address, cmp.Or(row.Model, "-"), cmp.Or(row.Version, "-"), fmt.Sprint(row.Apps)})
	}
	if table(rows); len(f.Devices) > 0 {
		a.Printf("%d of %s Ready, %s\n", ready, ui.Count(len(f.Devices), "device"), ui.Count(len(f.Problems), "problem"))
	}
}
