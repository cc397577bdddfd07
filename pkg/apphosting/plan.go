package apphosting

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/netkubelet/netkubelet/pkg/apphosting/internal/lifecycle"
	"github.com/netkubelet/netkubelet/pkg/apphosting/internal/podspec"
	"github.com/netkubelet/netkubelet/pkg/apphosting/internal/podstatus"
	"github.com/netkubelet/netkubelet/pkg/device"
	"github.com/netkubelet/netkubelet/pkg/fence"
)

// podPlan is what one pass makes of one Pod.
type podPlan struct {
	summary podstatus.Summary
	jobs    []*job
	// unwanted are the Pod's apps that are to be removed.
	unwanted []string
	// stored holds what to note once the status is stored, so that a failed write loses and repeats nothing.
	stored []func()

	ending   bool
	obstacle *podspec.Problem
	// initializing holds back the containers that come after an unfinished init container.
	initializing bool
}

func (p *podPlan) commit() {
	for _, note := range p.stored {
		note()
	}
}

func (l *loop) planPod(ctx context.Context, pod *corev1.Pod, present []string, left *room) *podPlan {
	plan := &podPlan{unwanted: slices.Clone(present), summary: podstatus.Summary{OnDevice: len(present) > 0}}
	plan.ending, plan.summary.Reason, plan.summary.Message = l.ending(pod)
	if !plan.ending && !l.admitted(pod) {
		if plan.obstacle = l.obstacle(ctx, pod, left); plan.obstacle != nil {
			plan.summary.Reason, plan.summary.Message = plan.obstacle.Reason, plan.obstacle.Message
		}
	}
	plan.summary.NetworkProbesOff = l.served.Object().Spec.DisableNetworkProbes && podspec.HasNetworkProbes(pod)
	for n := range pod.Spec.InitContainers {
		index := len(pod.Spec.Containers) + n
		status := l.planContainer(ctx, plan, pod, index, present)
		plan.summary.InitContainers = append(plan.summary.InitContainers, status)
		// Its app must be gone too, to free its resources.
		plan.initializing = plan.initializing || !podstatus.Completed(status) || l.present(l.appID(pod, index))
	}
	for index := range pod.Spec.Containers {
		plan.summary.Containers = append(plan.summary.Containers, l.planContainer(ctx, plan, pod, index, present))
	}
	return plan
}

func (l *loop) planContainer(ctx context.Context, plan *podPlan, pod *corev1.Pod, index int, present []string) corev1.ContainerStatus {
	now, container := time.Now(), &podspec.Containers(pod)[index]
	id := l.appID(pod, index)
	previous, track, view := podstatus.Of(pod, container.Name), l.track(id), l.view(id)

	// The app of an earlier image must be gone before the new one takes its resources and address.
	replaced := slices.IndexFunc(present, func(other string) bool {
		_, otherIndex, _ := l.claimOf(other)
		return otherIndex == index && other != id
	})
	if replaced >= 0 && l.view(present[replaced]).State == device.AppRunning && previous.State.Running != nil {
		return previous
	}

	seen := podstatus.Sighting{
		Name: container.Name, Image: container.Image, AppID: id,
		Running: view.State == device.AppRunning, Ran: track.Ran, Ending: plan.ending,
		Init: index >= len(pod.Spec.Containers), ImageID: l.imageID(id, container.Image),
		Restartable: pod.Spec.RestartPolicy != corev1.RestartPolicyNever,
	}
	if !seen.Restartable && !seen.Running && !seen.Ran && previous.State.Waiting != nil && previous.ContainerID == podstatus.ContainerID(id) {
		seen.StartFailure = announcedStart(track, view, now)
	}
	seen.Addressed = l.address(ctx, plan, pod, index, id, previous)

	exited := !seen.Running && (seen.Ran || previous.State.Running != nil && previous.ContainerID == podstatus.ContainerID(id))
	over := previous.State.Terminated != nil || seen.StartFailure != "" || exited && (!seen.Restartable || seen.Init)
	wanted := !plan.ending && !over
	if wanted {
		plan.unwanted = slices.DeleteFunc(plan.unwanted, func(other string) bool { return other == id })
	}
	switch {
	case !wanted || replaced >= 0:
	case exited:
		// The exit is stored before anything is done about it.
		l.passWithin(0)
	case plan.obstacle != nil:
		seen.Waiting = corev1.ContainerStateWaiting{Reason: plan.obstacle.Reason, Message: plan.obstacle.Message}
	case plan.initializing:
		seen.Waiting.Reason = podstatus.ReasonInitializing
	case seen.Running && !l.passesProbes(ctx, plan, pod, container, previous, &seen):
	default:
		seen.Waiting = l.advance(ctx, plan, pod, index, id)
	}

	status := podstatus.Container(previous, seen, metav1.NewTime(now).Rfc3339Copy())
	plan.stored = append(plan.stored, func() {
		track.Ran = false
		if last := status.LastTerminationState.Terminated; exited && wanted && last != nil {
			track.Exited(last.FinishedAt.Sub(last.StartedAt.Time), now)
		}
	})
	return status
}

// announcedStart settles a start that the Pod's status announces and the device does not show.
// It returns why the container has failed, or nothing while there is hope.
func announcedStart(track *lifecycle.Track, view lifecycle.View, now time.Time) string {
	switch failure := track.Failure; {
	case track.Unsettled() || track.StartUnsent:
	case failure != nil && failure.Step == lifecycle.Start:
		return fmt.Sprintf("%v; restartPolicy Never forbids another try", failure.Err)
	default:
		track.InheritStart(view, now)
	}
	return ""
}

// advance plans the next step towards a running app, and says what the container waits for.
func (l *loop) advance(ctx context.Context, plan *podPlan, pod *corev1.Pod, index int, id string) corev1.ContainerStateWaiting {
	container, track, view := &podspec.Containers(pod)[index], l.track(id), l.view(id)
	image, imageErr := podspec.ParseImage(pod, container.Image, id)
	next := &job{id: id, step: track.Up(view, image.Fetched(), time.Now()), app: podspec.App{Image: image}, policy: container.ImagePullPolicy}
	switch {
	case imageErr != nil && view.State == device.AppAbsent:
		return corev1.ContainerStateWaiting{Reason: podspec.ReasonInvalidImage, Message: imageErr.Error()}
	case next.step == lifecycle.Configure:
		app, problem := l.configured(ctx, pod, index, id)
		if problem != nil {
			return corev1.ContainerStateWaiting{Reason: problem.Reason, Message: problem.Message}
		}
		next.app, next.installed = app, view.State != device.AppAbsent
		next.digest = l.knownDigest(pod, container, next.installed)
	case next.step == lifecycle.Download && image.Reference != "":
		apps, problem := l.translate(ctx, pod)
		if problem != nil {
			return corev1.ContainerStateWaiting{Reason: problem.Reason, Message: problem.Message}
		}
		next.app, next.digest = apps[index], l.configs[id].Labels[podspec.LabelDigest]
	case view.State == device.AppInstalling:
		l.passWithin(quickPoll)
	}
	if next.step != lifecycle.Wait {
		plan.jobs = append(plan.jobs, next)
		if l.disruption != nil {
			return corev1.ContainerStateWaiting{Reason: podstatus.ReasonCreating, Message: "the device is in maintenance for " + fence.HolderOf(l.disruption).String()}
		}
	}
	return waiting(track, view, container.Name)
}

func (l *loop) configured(ctx context.Context, pod *corev1.Pod, index int, id string) (podspec.App, *podspec.Problem) {
	apps, problem := l.translate(ctx, pod)
	if problem != nil {
		return podspec.App{}, problem
	}
	app := apps[index]
	app.Config.ID = id
	app.Config.Network, problem = l.assignAddress(app.Config.Network, pod, index, id)
	return app, problem
}

func waiting(track *lifecycle.Track, view lifecycle.View, name string) corev1.ContainerStateWaiting {
	failure := track.Failure
	if failure == nil {
		if delay := track.RestartDelay(); delay > 0 {
			return corev1.ContainerStateWaiting{Reason: podstatus.ReasonCrashLoop, Message: fmt.Sprintf("back-off %s restarting failed container %s", delay, name)}
		}
		if !slices.Contains(device.AppStates, view.State) {
			return corev1.ContainerStateWaiting{Reason: "ContainerStatusUnknown", Message: fmt.Sprintf("the device shows the app as %s; see its log, or delete the Pod", view.State)}
		}
		return corev1.ContainerStateWaiting{}
	}
	state := corev1.ContainerStateWaiting{Reason: "CreateContainerError", Message: failure.Err.Error()}
	pulling := failure.Step == lifecycle.Download || errors.Is(failure.Err, errPull) || device.ClassOf(failure.Err) == device.NotFound
	switch {
	case failure.Count == 0:
		state.Reason = podstatus.ReasonCreating
	case errors.Is(failure.Err, errNeverPull):
		state.Reason = "ErrImageNeverPull"
	case pulling && failure.Count == 1:
		state.Reason = "ErrImagePull"
	case pulling:
		state.Reason = "ImagePullBackOff"
	case failure.Step == lifecycle.Start:
		state.Reason = "RunContainerError"
	}
	return state
}
