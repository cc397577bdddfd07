package apphosting

import (
	"context"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/netkubelet/netkubelet/pkg/apphosting/internal/appid"
	"github.com/netkubelet/netkubelet/pkg/apphosting/internal/lifecycle"
	"github.com/netkubelet/netkubelet/pkg/apphosting/internal/podspec"
)

// ownership is what a live read said of an app whose Pod is not routed to this worker.
type ownership int

const (
	// unrouted means that the Pod is on this Node, and its label is missing or about to change.
	unrouted ownership = iota
	orphan
	// anotherNodes means that a second CiscoDevice points at the same hardware.
	anotherNodes
)

// sweep returns the steps that remove our apps whose Pods are gone.
func (l *loop) sweep(ctx context.Context, pods []*corev1.Pod) []*job {
	var jobs []*job
	for _, id := range l.strayApps(pods) {
		if l.strays[id] != orphan {
			found, err := l.lookUpOwner(ctx, id)
			if err != nil {
				l.log.Warn("Cannot tell whether an app's Pod still exists", "app", id, "error", err)
				continue
			}
			l.strays[id] = found
		}
		if l.strays[id] == orphan || l.strays[id] == unrouted && l.deleting() {
			jobs = append(jobs, l.removal(id, nil)...)
		}
	}
	return jobs
}

func (l *loop) strayApps(pods []*corev1.Pod) []string {
	ids := l.ownApps()
	for id, found := range l.strays {
		if found == anotherNodes && l.present(id) {
			ids = append(ids, id)
		}
	}
	slices.Sort(ids)
	return slices.DeleteFunc(slices.Compact(ids), func(id string) bool { return l.podOf(id, pods) != nil })
}

// lookUpOwner reads live, because a changed label looks like a deletion to the watch.
func (l *loop) lookUpOwner(ctx context.Context, id string) (ownership, error) {
	var candidates []*corev1.Pod
	labels := l.configs[id].Labels
	if namespace, name := labels[podspec.LabelPodNamespace], labels[podspec.LabelPodName]; namespace != "" && name != "" {
		pod, err := l.api.CoreV1().Pods(namespace).Get(ctx, name, metav1.GetOptions{})
		if err == nil {
			candidates = append(candidates, pod)
		} else if !apierrors.IsNotFound(err) {
			return unrouted, err
		}
	}
	if l.podOf(id, candidates) == nil {
		list, err := l.api.CoreV1().Pods(metav1.NamespaceAll).List(ctx, metav1.ListOptions{FieldSelector: "spec.nodeName=" + l.nodeName})
		if err != nil {
			return unrouted, err
		}
		for i := range list.Items {
			candidates = append(candidates, &list.Items[i])
		}
	}
	awaits := func(pod *corev1.Pod) bool {
		return l.containerOf(id, pod) >= 0 && (pod.Spec.NodeName == "" || pod.Spec.NodeName == l.nodeName)
	}
	switch pod := l.podOf(id, candidates); {
	case l.owner.Adoptable(id) && slices.ContainsFunc(candidates, awaits):
	case pod == nil:
		l.log.Info("Removing an app whose Pod is gone", "app", id)
		return orphan, nil
	case pod.Spec.NodeName != l.nodeName:
		return anotherNodes, nil
	}
	return unrouted, nil
}

func (l *loop) podOf(id string, pods []*corev1.Pod) *corev1.Pod {
	key, _, _ := l.claimOf(id)
	for _, pod := range pods {
		if appid.PodKey(pod.UID) == key {
			return pod
		}
	}
	return nil
}

// removal returns the next step in removing an app, if one is due. The Pod may be nil.
func (l *loop) removal(id string, pod *corev1.Pod) []*job {
	step := l.track(id).Down(l.view(id), time.Now())
	if step == lifecycle.Wait {
		l.passWithin(max(l.track(id).RetryIn(time.Now()), quickPoll))
		return nil
	}
	return []*job{{id: id, step: step, pod: pod, removesData: pod == nil || l.over(pod)}}
}

func (l *loop) track(id string) *lifecycle.Track {
	if l.tracks[id] == nil {
		l.tracks[id] = &lifecycle.Track{}
	}
	return l.tracks[id]
}

func (l *loop) present(id string) bool {
	view := l.view(id)
	return view.Remains() || view.State != "" || l.tracks[id] != nil && l.tracks[id].Unsettled()
}

// forgetSettled drops the memory of Pods and apps that are gone.
func (l *loop) forgetSettled(pods []*corev1.Pod) {
	routed := map[types.UID]bool{}
	for _, pod := range pods {
		routed[pod.UID] = true
	}
	for uid := range l.memos {
		if !routed[uid] {
			delete(l.memos, uid)
		}
	}
	for id := range l.tracks {
		if !l.present(id) && l.podOf(id, pods) == nil {
			delete(l.tracks, id)
		}
	}
	for id := range l.strays {
		if !l.present(id) {
			delete(l.strays, id)
		}
	}
}
