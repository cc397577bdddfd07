// Package podstatus translates what a device shows into a Pod's status. It does no I/O.
//
// A device keeps no exit code, restart count or start time, so the previous status is the record of
// those, and it outlives the worker.
package podstatus

import (
	"cmp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// The reasons in container states.
const (
	ReasonCreating     = "ContainerCreating"
	ReasonInitializing = "PodInitializing"
	ReasonCrashLoop    = "CrashLoopBackOff"
	ReasonExited       = "Error"
	ReasonCompleted    = "Completed"
	ReasonStopped      = "Stopped"
	ReasonStartError   = "StartError"
)

// unknownExitCode stands in for the code that the device does not report. It is not zero, since success cannot be shown.
const unknownExitCode = 255

// ContainerID is the id under which a Pod's status shows an app.
func ContainerID(appID string) string { return "iox://" + appID }

// Sighting is what one poll tells of a container.
type Sighting struct {
	Name, Image, AppID string
	// ImageID is empty unless the image has a digest.
	ImageID string
	// Init says that the container is done when its app stops.
	Init bool
	// Unstarted and Unready are what its probes say.
	Unstarted, Unready bool
	Running            bool
	// Addressed is false while a running app is still expected to get an address.
	Addressed bool
	// Ran says that the app was started since the previous status, even if it has already stopped.
	Ran bool
	// Restartable says that the app is started again when it stops.
	Restartable bool
	// Ending says that the Pod is being stopped.
	Ending bool
	// StartFailure ends a container that is not restartable.
	StartFailure string
	// Waiting says why the app does not run, if that is more than a matter of time.
	Waiting corev1.ContainerStateWaiting
}

// Container returns a container's next status.
func Container(previous corev1.ContainerStatus, seen Sighting, now metav1.Time) corev1.ContainerStatus {
	status := *previous.DeepCopy()
	if status.State.Terminated != nil {
		return status
	}
	id := ContainerID(seen.AppID)
	status.Name, status.Image = seen.Name, seen.Image

	if seen.Running && status.State.Running != nil && !strings.HasPrefix(status.ContainerID, ContainerID("")) {
		// Another kubelet wrote this status, of the same run.
		status.ContainerID, status.ImageID = id, seen.Image
	}
	if status.State.Running != nil && status.ContainerID != id {
		finish(&status, ReasonStopped, "The image was changed", true, now)
	}
	if status.State.Running == nil && (seen.Running || seen.Ran) {
		if status.LastTerminationState.Terminated != nil {
			status.RestartCount++
		}
		status.ContainerID, status.ImageID = id, cmp.Or(seen.ImageID, seen.Image)
		status.State = corev1.ContainerState{Running: &corev1.ContainerStateRunning{StartedAt: now}}
	}
	switch {
	case seen.Running:
	case seen.Ending:
		finish(&status, ReasonStopped, "The Pod was stopped", false, now)
	case status.State.Running != nil && seen.Init:
		finish(&status, ReasonCompleted, "The app stopped; the device reports no exit code, so this is taken for success", false, now)
		status.State.Terminated.ExitCode = 0
	case status.State.Running != nil:
		finish(&status, ReasonExited, "The app stopped; the device reports no exit code", seen.Restartable, now)
	case seen.StartFailure != "" && !seen.Restartable:
		finish(&status, ReasonStartError, seen.StartFailure, false, now)
	}
	if status.State.Running == nil && status.State.Terminated == nil {
		status.State.Waiting = &corev1.ContainerStateWaiting{Reason: cmp.Or(seen.Waiting.Reason, ReasonCreating), Message: seen.Waiting.Message}
	}
	status.Started = new(seen.Running && !seen.Unstarted)
	status.Ready = *status.Started && !seen.Unready && !seen.Ending && (seen.Addressed || previous.Ready)
	if seen.Init {
		status.Ready = Completed(status)
	}
	return status
}

func finish(status *corev1.ContainerStatus, reason, message string, again bool, now metav1.Time) {
	ended := corev1.ContainerState{Terminated: &corev1.ContainerStateTerminated{
		ExitCode: unknownExitCode, Reason: reason, Message: message, FinishedAt: now, ContainerID: status.ContainerID,
	}}
	if status.State.Running != nil {
		ended.Terminated.StartedAt = status.State.Running.StartedAt
	}
	if again {
		status.State, status.LastTerminationState = corev1.ContainerState{}, ended
	} else {
		status.State = ended
	}
}

// Of returns the status that a Pod records for a container, which is empty at first.
func Of(pod *corev1.Pod, name string) corev1.ContainerStatus {
	for _, status := range slices.Concat(pod.Status.ContainerStatuses, pod.Status.InitContainerStatuses) {
		if status.Name == name {
			return status
		}
	}
	return corev1.ContainerStatus{}
}

// Completed reports whether an init container is done.
func Completed(status corev1.ContainerStatus) bool {
	return status.State.Terminated != nil && status.State.Terminated.ExitCode == 0
}
