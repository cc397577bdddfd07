package apphosting

import (
	"cmp"
	"context"
	"fmt"
	"net/netip"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/resourceversion"

	"github.com/netkubelet/netkubelet/pkg/apphosting/internal/appid"
	"github.com/netkubelet/netkubelet/pkg/apphosting/internal/podspec"
	"github.com/netkubelet/netkubelet/pkg/apphosting/internal/podstatus"
)

// podMemo is what the loop remembers of a Pod between passes.
type podMemo struct {
	// written is the Pod as this worker last stored it, which the watch may not show yet.
	written       *corev1.Pod
	apps          []podspec.App
	problem       *podspec.Problem
	translatedAt  time.Time
	translatedFor string
	// toldOfAdoption keeps that event to one.
	toldOfAdoption bool
}

func (m *podMemo) remember(pod *corev1.Pod) { m.written = newer(m.written, pod) }

func newer(a, b *corev1.Pod) *corev1.Pod {
	if a != nil {
		if order, err := resourceversion.CompareResourceVersion(a.ResourceVersion, b.ResourceVersion); err == nil && order > 0 {
			return a
		}
	}
	return b
}

func (l *loop) memo(pod *corev1.Pod) *podMemo {
	if l.memos[pod.UID] == nil {
		l.memos[pod.UID] = &podMemo{}
	}
	return l.memos[pod.UID]
}

// watchedPods lists the Node's Pods as the watch has them. It may be called from any goroutine.
func (l *loop) watchedPods() []*corev1.Pod {
	if l.pods == nil {
		return nil
	}
	objects, _ := l.pods.GetIndexer().ByIndex(byNode, l.nodeName) // It fails only for an unknown index.
	pods := make([]*corev1.Pod, len(objects))
	for i, object := range objects {
		pods[i] = object.(*corev1.Pod)
	}
	return pods
}

// routedPods lists the Node's Pods, oldest first, with this worker's own writes.
func (l *loop) routedPods() []*corev1.Pod {
	pods := l.watchedPods()
	for i, cached := range pods {
		memo := l.memo(cached)
		if pods[i] = newer(memo.written, cached); pods[i] == cached {
			memo.written = nil
		}
	}
	slices.SortFunc(pods, func(a, b *corev1.Pod) int {
		return cmp.Or(a.CreationTimestamp.Compare(b.CreationTimestamp.Time), cmp.Compare(a.UID, b.UID))
	})
	return pods
}

func (l *loop) appsOf(pod *corev1.Pod) []string {
	return slices.DeleteFunc(l.ownApps(), func(id string) bool {
		key, _, _ := l.claimOf(id)
		return key != appid.PodKey(pod.UID)
	})
}

func (l *loop) containerName(id string, pod *corev1.Pod) string {
	if _, index, _ := l.claimOf(id); pod != nil && index < len(podspec.Containers(pod)) {
		return podspec.Containers(pod)[index].Name
	}
	return id
}

// ending says why a Pod's apps are to be removed, if they are.
func (l *loop) ending(pod *corev1.Pod) (ends bool, reason, message string) {
	if limit := pod.Spec.ActiveDeadlineSeconds; limit != nil && pod.Status.StartTime != nil {
		left := float64(*limit) - time.Since(pod.Status.StartTime.Time).Seconds()
		if left <= 0 {
			return true, "DeadlineExceeded", "Pod was active on the node longer than the specified deadline"
		}
		l.passWithin(time.Duration(min(left, restPoll.Seconds()) * float64(time.Second)))
	}
	for _, status := range pod.Status.InitContainerStatuses {
		if ended := status.State.Terminated; ended != nil && ended.Reason == podstatus.ReasonStartError {
			return true, "InitContainerFailed", "init container " + status.Name + " could not be started"
		}
	}
	if l.deleting() && (l.admitted(pod) || pod.Status.Reason == "DeviceDeleted") {
		return true, "DeviceDeleted", "the CiscoDevice was deleted"
	}
	return pod.DeletionTimestamp != nil, "", ""
}

// over reports whether none of a Pod's containers will run again.
func (l *loop) over(pod *corev1.Pod) bool {
	ends, _, _ := l.ending(pod)
	return ends || podstatus.Finished(pod) || !slices.ContainsFunc(pod.Spec.Containers, func(container corev1.Container) bool {
		return podstatus.Of(pod, container.Name).State.Terminated == nil
	})
}

// syncPod writes a Pod's status and returns the steps that are due for it.
func (l *loop) syncPod(ctx context.Context, pod *corev1.Pod, left *room) []*job {
	present := l.appsOf(pod)
	if l.outage != nil && (l.admitted(pod) || podstatus.OnDevice(pod)) {
		// What cannot be seen is not reported as changed.
		return nil
	}
	if l.awaitsAdoption(pod) {
		return nil
	}
	var jobs []*job
	if !podstatus.Finished(pod) {
		plan := l.planPod(ctx, pod, present, left)
		stored, err := l.store(ctx, pod, plan.summary)
		if err != nil {
			l.complain(pod, "Cannot store a Pod's status", err)
			return nil
		}
		plan.commit()
		pod, jobs, present = stored, plan.jobs, plan.unwanted
	}
	var removals []*job
	for _, id := range present {
		removals = append(removals, l.removal(id, pod)...)
	}
	for _, j := range jobs {
		j.pod = pod
	}
	if podstatus.Finished(pod) && len(present) == 0 && pod.DeletionGracePeriodSeconds != nil && *pod.DeletionGracePeriodSeconds > 0 {
		options := metav1.DeleteOptions{GracePeriodSeconds: new(int64), Preconditions: metav1.NewUIDPreconditions(string(pod.UID))}
		if err := l.api.CoreV1().Pods(pod.Namespace).Delete(ctx, pod.Name, options); err != nil {
			l.complain(pod, "Cannot finish a Pod's deletion", err)
		}
	}
	return append(removals, jobs...)
}

func (l *loop) complain(pod *corev1.Pod, what string, err error) {
	l.nextPass = quickPoll
	if !apierrors.IsConflict(err) && !apierrors.IsNotFound(err) {
		l.log.Warn(what, "pod", pod.Namespace+"/"+pod.Name, "error", err)
	}
}

// store writes the status if it changed, and then announces what changed.
func (l *loop) store(ctx context.Context, pod *corev1.Pod, summary podstatus.Summary) (*corev1.Pod, error) {
	summary.HostIP, _ = netip.ParseAddr(l.served.Object().Spec.Address)
	status := podstatus.Pod(pod, summary, metav1.Now().Rfc3339Copy())
	if equality.Semantic.DeepEqual(status, pod.Status) {
		return pod, nil
	}
	next := pod.DeepCopy()
	next.Status = status
	stored, err := l.api.CoreV1().Pods(pod.Namespace).UpdateStatus(ctx, next, metav1.UpdateOptions{})
	if err != nil {
		return nil, err
	}
	l.memo(pod).remember(stored)
	for _, event := range podstatus.Events(pod, stored) {
		l.event(stored, event.Type, event.Reason, event.Message)
	}
	if fields := podspec.Unenforced(pod); len(fields) > 0 && pod.Status.Phase == corev1.PodPending && status.Phase == corev1.PodRunning {
		l.event(stored, corev1.EventTypeWarning, "FieldsNotEnforced", fmt.Sprintf("The Pod runs, but these have no effect on the device: %s", strings.Join(fields, ", ")))
	}
	return stored, nil
}

// event may be called beside the loop, and without a Pod.
func (h *host) event(pod *corev1.Pod, kind, reason, message string) {
	const maxNote = 1024
	if pod != nil {
		h.recorder.Eventf(pod, nil, kind, reason, "SyncPod", "%s", strings.ToValidUTF8(message[:min(len(message), maxNote)], ""))
	}
}
