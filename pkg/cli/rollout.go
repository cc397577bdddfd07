package cli

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"

	ops "github.com/netkubelet/netkubelet/api/ops/v1alpha1"
	"github.com/netkubelet/netkubelet/pkg/cli/internal/cluster"
	"github.com/netkubelet/netkubelet/pkg/cli/internal/ui"
)

type rollout = ops.IOSXESoftwareRollout

// managerPatience is how long the manager may take to answer a change of a rollout.
const managerPatience = time.Minute

func (a *app) rollout() *cobra.Command {
	return group("rollout", "Plan, approve, follow and steer the upgrade of a fleet",
		a.rolloutPlan(), a.rolloutApprove(), a.rolloutStatus(), a.rolloutPause(), a.rolloutResume(), a.rolloutCancel())
}

// onRollout completes a command that takes one rollout's name.
func (a *app) onRollout(command *cobra.Command, run func(context.Context, *cluster.Client, *rollout) error) *cobra.Command {
	command.Args, command.ValidArgsFunction = takes(1, 1), a.firstName(rolloutList)
	a.outputFlag(command)
	command.RunE = a.connected(func(ctx context.Context, c *cluster.Client, args []string) error {
		r := &rollout{}
		if err := c.Get(ctx, client.ObjectKey{Namespace: c.Namespace, Name: args[0]}, r); apierrors.IsNotFound(err) {
			return fmt.Errorf("namespace %s has no rollout %q; `kubectl get xerollout -A` lists them", c.Namespace, args[0])
		} else if err != nil {
			return err
		}
		return run(ctx, c, r)
	})
	return command
}

func (a *app) rolloutStatus() *cobra.Command {
	command := &cobra.Command{
		Use:   "status NAME",
		Short: "Show how far a rollout has come, once or live",
		Long: `Show how far a rollout has come with each device.

With --watch the view is live until the rollout ends, pauses or waits for approval. The exit code is then 1 if it failed or was cancelled.`,
		Example: "  kubectl nk rollout status campus --watch",
	}
	watch, timeout := watchFlag(command), timeoutFlag(command, 0, "the end, with --watch")
	return a.onRollout(command, func(ctx context.Context, c *cluster.Client, r *rollout) error {
		if *watch {
			return a.followRollout(ctx, c, r, *timeout)
		}
		return a.printObject(r, func() { a.Printf("%s", rolloutView(r)) })
	})
}

func watchFlag(command *cobra.Command) *bool {
	return command.Flags().BoolP("watch", "w", false, "follow it until it ends, pauses or waits for approval")
}

func caughtUp(r *rollout) bool { return cluster.Ready(r).Status != metav1.ConditionUnknown }

func (a *app) followRollout(ctx context.Context, c *cluster.Client, r *rollout, timeout time.Duration) error {
	live := a.Live()
	err := c.Await(ctx, r, timeout, func() bool {
		if caughtUp(r) {
			live.Show(rolloutView(r))
		}
		return r.Status.CompletionTime != nil || caughtUp(r) && (r.Status.Phase == ops.RolloutPaused || r.Status.Phase == ops.RolloutAwaitingApproval)
	})
	if err != nil {
		return fmt.Errorf("%w; the rollout goes on", err)
	}
	live.Clear()
	if err := a.printObject(r, func() { a.Printf("%s", rolloutView(r)) }); err != nil {
		return err
	}
	if r.Status.CompletionTime != nil && r.Status.Phase != ops.PhaseSucceeded {
		return fmt.Errorf("the rollout ended as %s: %s", r.Status.Phase, cluster.Ready(r).Message)
	}
	return nil
}

// steering is a change of a rollout's spec.
type steering struct {
	// question is empty for a change that disrupts nothing.
	question   string
	yes, watch bool
	// check sees the rollout before the question, and again as it is when it is written.
	check func(*rollout) error
	edit  func(r *rollout, user string)
}

func (a *app) steer(ctx context.Context, c *cluster.Client, r *rollout, s steering) error {
	user, err := c.User(ctx)
	if err != nil {
		return err
	}
	write := func(options ...client.PatchOption) error {
		// The manager writes the status all the time.
		backoff := retry.DefaultRetry
		backoff.Steps = 20
		return retry.RetryOnConflict(backoff, func() error {
			current := &rollout{}
			if err := c.Get(ctx, client.ObjectKeyFromObject(r), current); err != nil {
				return err
			}
			switch err := s.check(current); {
			case current.UID != r.UID:
				return errors.New("the rollout was replaced by another of its name; look at that first")
			case current.Status.CompletionTime != nil:
				return fmt.Errorf("the rollout has already ended, as %s", current.Status.Phase)
			case err != nil:
				return err
			}
			patch := client.MergeFromWithOptions(current.DeepCopy(), client.MergeFromWithOptimisticLock{})
			s.edit(current, user)
			return c.Patch(ctx, current, patch, options...)
		})
	}
	if s.question != "" {
		if err := write(client.DryRunAll); err != nil {
			return err
		}
		if err := a.Confirm(ctx, s.yes, s.question); err != nil {
			return err
		}
	}
	if err := write(); err != nil {
		return err
	}
	if s.watch {
		return a.followRollout(ctx, c, r, 0)
	}
	if err := c.Await(ctx, r, managerPatience, func() bool { return caughtUp(r) }); err != nil {
		return fmt.Errorf("%w: the change is stored, but the manager has not taken it up", err)
	}
	return a.printObject(r, func() { a.Printf("%s %s: %s\n", referenceTo(r), r.Status.Phase, cluster.Ready(r).Message) })
}

func (a *app) rolloutApprove() *cobra.Command {
	var hash string
	command := &cobra.Command{
		Use:   "approve NAME",
		Short: "Show a rollout's plan, ask, and start it",
		Long: `Show a rollout's frozen plan, ask, and approve exactly that plan in your name. It needs the verb approve.

In a script, give --hash, so that only the plan that was reviewed can start.`,
		Example: "  kubectl nk rollout approve campus --watch",
	}
	command.Flags().StringVar(&hash, "hash", "", "approve only if the plan has this hash")
	yes, watch := yesFlag(command), watchFlag(command)
	return a.onRollout(command, func(ctx context.Context, c *cluster.Client, r *rollout) error {
		if err := awaitFrozen(ctx, c, r); err != nil {
			return err
		}
		if a.Notef("%s", planView(ctx, c, r)); hash == "" {
			hash = r.Status.FrozenPlan.Hash
		}
		return a.steer(ctx, c, r, steering{
			question: fmt.Sprintf("Upgrade %s to %s?", ui.Count(len(r.Status.FrozenPlan.Targets), "device"), r.Spec.Plan.TargetVersion), yes: *yes, watch: *watch,
			check: func(r *rollout) error {
				if r.Status.FrozenPlan == nil || r.Status.FrozenPlan.Hash != hash {
					return fmt.Errorf("nothing was approved: the plan is not the one with the hash %s; review it again", hash)
				}
				return nil
			},
			edit: func(r *rollout, user string) {
				if r.Spec.Approval == nil || r.Spec.Approval.PlanHash != hash {
					r.Spec.Approval = &ops.RolloutApproval{PlanHash: hash, ApprovedBy: user, ApprovedAt: new(metav1.Now())}
				}
			},
		})
	})
}

func control(command *cobra.Command, pause, cancel bool) func(*rollout, string) {
	reason := command.Flags().String("reason", "", "why, for the rollout's status")
	return func(r *rollout, user string) {
		r.Spec.Control = ops.RolloutControl{Revision: r.Spec.Control.Revision + 1, Pause: pause, Cancel: cancel, RequestedBy: user, RequestedAt: new(metav1.Now()), Reason: *reason}
	}
}

func notCancelled(r *rollout) error {
	if r.Spec.Control.Cancel {
		return errors.New("the rollout is cancelled, which is final; plan another")
	}
	return nil
}

func (a *app) rolloutPause() *cobra.Command {
	command := &cobra.Command{
		Use: "pause NAME", Short: "Start nothing further",
		Long: "Start nothing further. Transfers, and activations that were sent, go on. It needs the verb control.",
	}
	edit := control(command, true, false)
	return a.onRollout(command, func(ctx context.Context, c *cluster.Client, r *rollout) error {
		return a.steer(ctx, c, r, steering{check: notCancelled, edit: edit})
	})
}

// pastCanaries reports whether the pause after the canaries has begun. Resuming any pause also ends that one.
func pastCanaries(r *rollout) bool { return r.Status.CanaryPauseRevision != nil }

func (a *app) rolloutResume() *cobra.Command {
	command := &cobra.Command{
		Use: "resume NAME", Short: "Go on after a pause, or after the canaries",
		Long: "Show the rollout, ask, and go on after a pause or after the canaries. It needs the verb control.",
	}
	edit, yes, watch := control(command, false, false), yesFlag(command), watchFlag(command)
	return a.onRollout(command, func(ctx context.Context, c *cluster.Client, r *rollout) error {
		return a.resume(ctx, c, r, steering{yes: *yes, watch: *watch, edit: edit})
	})
}

// resume ends only the pause that the user was shown.
func (a *app) resume(ctx context.Context, c *cluster.Client, shown *rollout, s steering) error {
	a.Notef("%s", rolloutView(shown))
	s.question = "Go on upgrading?"
	if pastCanaries(shown) {
		s.question = "Go on upgrading the devices after the canaries?"
	}
	s.check = func(current *rollout) error {
		switch {
		case current.Spec.Control.Revision != shown.Spec.Control.Revision:
			return errors.New("somebody has steered the rollout meanwhile; look at it again")
		case pastCanaries(current) != pastCanaries(shown):
			return errors.New("the canaries have passed meanwhile, and resuming would now start the other devices; look at it again")
		case !current.Spec.Control.Pause && current.Status.Phase != ops.RolloutPaused:
			return fmt.Errorf("the rollout is not paused; it is %s", current.Status.Phase)
		}
		return notCancelled(current)
	}
	return a.steer(ctx, c, shown, s)
}

func (a *app) rolloutCancel() *cobra.Command {
	command := &cobra.Command{
		Use: "cancel NAME", Short: "End a rollout for good",
		Long: "Show the rollout, ask, and withdraw every upgrade that has not sent its activation. Nothing is taken back. It needs the verb control.",
	}
	edit, yes := control(command, false, true), yesFlag(command)
	return a.onRollout(command, func(ctx context.Context, c *cluster.Client, r *rollout) error {
		a.Notef("%s", rolloutView(r))
		return a.steer(ctx, c, r, steering{question: "Cancel it? That is final.", yes: *yes, check: notCancelled, edit: edit})
	})
}
