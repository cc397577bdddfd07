package apphosting

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/netkubelet/netkubelet/api/v1alpha1"
	"github.com/netkubelet/netkubelet/pkg/apphosting/internal/appid"
	"github.com/netkubelet/netkubelet/pkg/apphosting/internal/podspec"
	"github.com/netkubelet/netkubelet/pkg/apphosting/internal/podstatus"
)

// adoption is worked out on every pass from the annotation, the device and the Pods. Nothing records it.
type adoption struct {
	// adopted are the apps of CVK or another installation that count as ours.
	adopted map[string]claim
	// adoptable are those that would, with the annotation.
	adoptable []string
}

// claim ties an adopted app to a container. The zero value is that of an app without a Pod.
type claim struct {
	podKey string
	index  int
	// current says that the app stays as the container's. Otherwise it is replaced.
	current bool
}

// claimOf returns the Pod key and container index of an app that is ours, by its id or by adoption.
func (l *loop) claimOf(id string) (podKey string, index int, ours bool) {
	if found, ok := l.adopted[id]; ok {
		return found.podKey, found.index, true
	}
	return l.owner.Parse(id)
}

// appID names the app that runs a container.
func (l *loop) appID(pod *corev1.Pod, index int) string {
	for id, found := range l.adopted {
		if found == (claim{appid.PodKey(pod.UID), index, true}) {
			return id
		}
	}
	return l.owner.ID(pod.UID, index, podspec.Containers(pod)[index].Image)
}

func (l *loop) adopt(pods []*corev1.Pod) {
	ids := slices.DeleteFunc(l.knownApps(), func(id string) bool { return !l.owner.Adoptable(id) })
	object, reported := l.served.Object(), l.adoptable
	l.adoption = adoption{adopted: map[string]claim{}}
	defer l.lastAdopted.Store(new(l.adopted))
	if object.Annotations[v1alpha1.AnnotationAdoptExisting] != "true" || !l.worker.ReadWrite() {
		if l.adoptable = append(l.adoptable, ids...); len(ids) > 0 && !slices.Equal(ids, reported) {
			l.recorder.Eventf(object, nil, corev1.EventTypeWarning, "AdoptableApps", "Observe",
				"%d apps of CVK or another installation are left running; the annotation %s=true keeps those whose Pods exist and removes the rest",
				len(ids), v1alpha1.AnnotationAdoptExisting)
		}
		return
	}
	for _, id := range ids {
		var found claim
		for _, pod := range pods {
			if index := l.containerOf(id, pod); index >= 0 {
				own := l.owner.ID(pod.UID, index, pod.Spec.Containers[index].Image)
				found = claim{appid.PodKey(pod.UID), index, l.appID(pod, index) == own && !l.present(own) && l.stillRuns(id, pod, index)}
			}
		}
		l.adopted[id] = found
	}
}

// containerOf returns the index of the Pod's container that an adoptable app was made for, or -1.
// A cluster that was built again has other UIDs, so another installation's apps go by name.
func (l *loop) containerOf(id string, pod *corev1.Pod) int {
	if key, index, ok := appid.ParseCVK(id); ok && key == appid.PodKey(pod.UID) && index < len(pod.Spec.Containers) {
		return index
	}
	labels := l.configs[id].Labels
	if labels[podspec.LabelPodNamespace] != pod.Namespace || labels[podspec.LabelPodName] != pod.Name {
		return -1
	}
	return slices.IndexFunc(pod.Spec.Containers, func(container corev1.Container) bool { return container.Name == labels[podspec.LabelContainer] })
}

// stillRuns reports whether an adopted app is installed and has the container's image.
func (l *loop) stillRuns(id string, pod *corev1.Pod, index int) bool {
	container := pod.Spec.Containers[index]
	_, installed := l.inventory.Apps[id]
	if _, _, fromCVK := appid.ParseCVK(id); !fromCVK {
		return installed && appid.Runs(id, container.Image)
	}
	// CVK's ids do not show the image, so it is taken to be the one that the Pod had at the takeover.
	status := podstatus.Of(pod, container.Name)
	return installed && (!strings.HasPrefix(status.ContainerID, podstatus.ContainerID("")) || status.ContainerID == podstatus.ContainerID(id) && status.ImageID == container.Image)
}

// awaitsAdoption leaves a Pod alone for as long as CVK's app for it is, since a second copy would run beside that.
func (l *loop) awaitsAdoption(pod *corev1.Pod) bool {
	index := slices.IndexFunc(l.adoptable, func(id string) bool {
		key, _, ok := appid.ParseCVK(id)
		return ok && key == appid.PodKey(pod.UID)
	})
	if index < 0 || pod.DeletionTimestamp != nil {
		return false
	}
	if memo := l.memo(pod); !memo.toldOfAdoption {
		memo.toldOfAdoption = true
		l.event(pod, corev1.EventTypeWarning, "AwaitingAdoption", fmt.Sprintf("CVK's app %s runs this Pod; to take it over: kubectl -n %s annotate ciscodevice %s %s=true",
			l.adoptable[index], l.worker.Namespace, l.served.Name, v1alpha1.AnnotationAdoptExisting))
	}
	return true
}
