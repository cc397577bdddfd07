package apphosting

import (
	"context"

	corev1 "k8s.io/api/core/v1"

	"github.com/netkubelet/netkubelet/pkg/apphosting/internal/podspec"
	"github.com/netkubelet/netkubelet/pkg/device"
)

// room is what the device has left for Pods that are not on it yet. The scheduler does not
// see Pods with a nodeName, nor that a container reserves its memory limit.
type room struct {
	pods      int
	resources device.AppResources
}

func (l *loop) room(pods []*corev1.Pod) *room {
	left := &room{pods: int(l.served.Object().Spec.MaxPods), resources: l.capacity()}
	for _, pod := range pods {
		if l.admitted(pod) {
			left.pods, left.resources = left.pods-1, left.resources.Minus(l.reservation(pod))
		}
	}
	return left
}

// admitted reports whether a Pod has its place on the device, which it keeps while its apps are replaced.
func (l *loop) admitted(pod *corev1.Pod) bool {
	return pod.Status.Phase == corev1.PodRunning || len(l.appsOf(pod)) > 0
}

func (l *loop) reservation(pod *corev1.Pod) device.AppResources {
	var sum device.AppResources
	for i := range pod.Spec.Containers {
		sum = sum.Plus(podspec.Resources(&pod.Spec.Containers[i], l.served.Object().Spec.ResourceLimits))
	}
	for i := range pod.Spec.InitContainers {
		// An init container runs alone, so only its excess counts.
		sum = sum.Plus(podspec.Resources(&pod.Spec.InitContainers[i], l.served.Object().Spec.ResourceLimits).Minus(sum))
	}
	return sum
}

// obstacle says why a Pod that is not on the device cannot be put there now, or takes its room.
// Such a Pod stays Pending: were it to fail, its controller would replace it without end.
func (l *loop) obstacle(ctx context.Context, pod *corev1.Pod, left *room) *podspec.Problem {
	if _, problem := l.translate(ctx, pod); problem != nil {
		return problem
	}
	switch {
	case l.deleting():
		return &podspec.Problem{Reason: reasonDeleting, Message: "the CiscoDevice is being deleted"}
	case l.outage != nil:
		return &podspec.Problem{Reason: "DeviceNotReady", Message: l.outage.message}
	case left.pods <= 0:
		return &podspec.Problem{Reason: "OutOfpods", Message: "the device already runs its maxPods; the Pod starts when there is room"}
	}
	want := l.reservation(pod)
	if problem := podspec.Shortfall(want, left.resources); problem != nil {
		return problem
	}
	left.pods, left.resources = left.pods-1, left.resources.Minus(want)
	return nil
}
