package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	ops "github.com/netkubelet/netkubelet/api/ops/v1alpha1"
	"github.com/netkubelet/netkubelet/api/v1alpha1"
	"github.com/netkubelet/netkubelet/pkg/cli/internal/cluster"
	"github.com/netkubelet/netkubelet/pkg/cli/internal/ui"
	"github.com/netkubelet/netkubelet/pkg/internal/boundary"
)

type verifier struct {
	*cluster.Client
	*cluster.Installation
	checklist
	devices []v1alpha1.CiscoDevice
	// namespaces are those that have devices.
	namespaces []string
}

func (a *app) verify() *cobra.Command {
	var release string
	command := &cobra.Command{
		Use:   "verify",
		Short: "Check a live installation's RBAC and admission boundaries",
		Long: `Check that the admission policies are in place, unedited, and refuse what they should, that the manager and the workers lack
the rights that they must lack, and that no binding gives a way around them. It only reads, and makes dry runs.

It needs a cluster administrator's rights. The exit code is 0 if every check passed or warned, 1 if one failed,
and 2 if one could not be made.`,
		Args: takes(0, 0), ValidArgsFunction: cobra.NoFileCompletions, Annotations: givesVerdict,
	}
	command.Flags().StringVar(&release, "release", "", "the prefix of the chart's names, if the cluster has several releases")
	a.outputFlag(command)
	command.RunE = a.connected(func(ctx context.Context, c *cluster.Client, _ []string) (err error) {
		v := &verifier{Client: c}
		if v.Installation, err = c.Installation(ctx, release); err != nil {
			return err
		}
		if v.devices, err = c.Devices(ctx, cluster.Selection{AllNamespaces: true}); err != nil {
			return err
		}
		for _, device := range v.devices {
			v.namespaces = append(v.namespaces, device.Namespace)
		}
		v.namespaces = slices.Compact(slices.Sorted(slices.Values(v.namespaces)))
		a.Notef("verifying %s in %s, with %s", v.Release, v.Manager.Namespace, ui.Count(len(v.namespaces), "device namespace"))
		for _, step := range []func(context.Context){v.policies, v.refusals, v.rights, v.grants, v.managersView} {
			step(ctx)
		}
		switch err := a.Print(v.checklist, func() { a.Printf("%s", v.table()) }); {
		case err != nil:
			return err
		case v.has(ops.CheckFailed):
			a.Notef("A boundary does not hold. Remove any grant that is named. To restore the chart's objects, run\n"+
				"  helm upgrade RELEASE CHART -n %s --reset-then-reuse-values\n"+
				"with --force-conflicts under Helm 4. Helm keeps a field that was added, so if a policy or binding still fails, delete it and upgrade again.", v.Manager.Namespace)
			return errFindings
		case v.has(ops.CheckSkipped):
			return errors.New("some checks could not be made, so the installation is not verified")
		}
		return nil
	})
	return command
}

// judge records a check that passed, or else each of its problems. An error of the API server, other than
// that something is missing, says nothing of the boundary.
func (v *verifier) judge(name, passed string, problems ...error) {
	problems = slices.DeleteFunc(problems, func(err error) bool { return err == nil })
	if len(problems) == 0 {
		v.add(name, ops.CheckPassed, passed)
	}
	skipped := false
	for _, problem := range problems {
		if errors.Unwrap(problem) == nil || apierrors.IsNotFound(problem) {
			v.add(name, ops.CheckFailed, problem.Error())
		} else if !skipped {
			skipped = true
			v.add(name, ops.CheckSkipped, problem.Error())
		}
	}
}

func (v *verifier) policies(ctx context.Context) {
	problems := make([]error, len(v.Policies))
	cluster.Each(len(v.Policies), func(i int) { problems[i] = boundary.CheckUnedited(ctx, v.Client, v.Policies[i]) })
	var unstamped boundary.Tally
	for i, problem := range problems {
		if errors.Is(problem, boundary.ErrNoDigest) {
			unstamped, problems[i] = append(unstamped, v.Policies[i]), nil
		}
	}
	if len(v.Policies) == 0 {
		problems = append(problems, errors.New("the manager's settings name no admission policy"))
	}
	v.judge("policies", fmt.Sprintf("all %d are in place, fail closed and deny, and %d match the chart's digest", len(v.Policies), len(v.Policies)-len(unstamped)), problems...)
	if len(unstamped) > 0 {
		v.add("policies", ops.CheckWarning, fmt.Sprintf("an edit to %s would go unnoticed, since %v; `helm upgrade` adds it", unstamped, boundary.ErrNoDigest))
	}
}

// refusals tries what is refused even to administrators.
func (v *verifier) refusals(ctx context.Context) {
	var problems []error
	for _, account := range []string{v.AppAccount, v.NetworkAccount} {
		named, labels := metav1.ObjectMeta{Namespace: v.Manager.Namespace, GenerateName: "verify-"}, map[string]string{"dry-run": "verify"}
		workload := &appsv1.Deployment{ObjectMeta: named, Spec: appsv1.DeploymentSpec{
			Selector: &metav1.LabelSelector{MatchLabels: labels},
			Template: corev1.PodTemplateSpec{ObjectMeta: metav1.ObjectMeta{Labels: labels}, Spec: corev1.PodSpec{
				ServiceAccountName: account, Containers: []corev1.Container{{Name: "none", Image: "none"}},
			}},
		}}
		token := &corev1.Secret{ObjectMeta: named, Type: corev1.SecretTypeServiceAccountToken}
		token.Annotations = map[string]string{corev1.ServiceAccountNameKey: account}
		problems = append(problems,
			v.CheckRefused(ctx, v.Client, "you", "a workload under the account "+account, workload),
			v.CheckRefused(ctx, v.Client, "you", "a token Secret for the account "+account, token))
	}
	v.judge("refusals", "dry runs of a workload under each worker account, and of a token for it, are refused", problems...)
}

func (v *verifier) grants(ctx context.Context) {
	found, err := v.Audit(ctx, v.Client)
	problems, warnings := []error{err}, boundary.Tally{}
	for _, namespace := range append([]string{boundary.EveryNamespace}, v.namespaces...) {
		for _, lapse := range found[namespace].Lapses {
			problems = append(problems, errors.New(lapse))
		}
		warnings = append(warnings, found[namespace].Warnings...)
	}
	v.judge("grants", "no binding gives a way around admission", problems...)
	for _, warning := range warnings {
		v.add("grants", ops.CheckWarning, warning)
	}
}

// managersView covers the dry runs that only the manager can make.
func (v *verifier) managersView(context.Context) {
	var problems []error
	if v.Manager.Status.AvailableReplicas == 0 {
		problems = append(problems, fmt.Errorf("Deployment %s/%s is not available, so nothing makes the check", v.Manager.Namespace, v.Manager.Name)) //nolint:staticcheck // It is a kind's name.
	}
	var seen []string
	for _, device := range v.devices {
		enforced := cmp.Or(meta.FindStatusCondition(device.Status.Conditions, v1alpha1.ConditionAccessEnforced), &metav1.Condition{})
		if enforced.Status == metav1.ConditionFalse && enforced.Reason != v1alpha1.ReasonChecking && !slices.Contains(seen, enforced.Message) {
			seen, problems = append(seen, enforced.Message), append(problems, fmt.Errorf("at its last check: %s", enforced.Message))
		}
	}
	v.judge("minute check", "the manager runs, and reports no lapse on any device", problems...)
}
