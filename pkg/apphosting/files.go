package apphosting

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/netkubelet/netkubelet/pkg/apphosting/internal/podspec"
	"github.com/netkubelet/netkubelet/pkg/device"
)

// Paths come from the device, so they are believed only if they name what an installation would have made.
var (
	// A device gives flash:/x back as flash:x, or as /bootflash/x.
	ownPackage = regexp.MustCompile(`^/?(flash|bootflash|harddisk)[:/]/?((?:[\w.+-]+/)*nk[0-9a-f]{8}_\w+\.tar)$`)
	ownData    = regexp.MustCompile(`^nk[0-9a-f]{8}_[0-9a-f]{20}$`)
)

// appFiles is what must go with an app: the package that was fetched for it, and its Pod's directory. Either may be empty.
type appFiles struct{ download, data string }

func believedFiles(download, data string) (files appFiles) {
	if match := ownPackage.FindStringSubmatch(download); match != nil {
		files.download = match[1] + ":/" + match[2]
	}
	files.data = ownData.FindString(data)
	return files
}

// sameFile allows for flash: and bootflash: being one file system.
func sameFile(a, b string) bool {
	return a != "" && strings.TrimPrefix(a, "boot") == strings.TrimPrefix(b, "boot")
}

// recordFiles copies each app's files from its configuration, which a reload can lose. The record lasts until they are removed.
// They cannot be found by a search instead: a device's listing of its flash breaks off after some megabytes.
func (l *loop) recordFiles(pods []*corev1.Pod) {
	maps.DeleteFunc(l.files, func(id string, _ appFiles) bool { return !l.owns(id) })
	for _, id := range l.knownApps() {
		labels := l.configs[id].Labels
		files := cmp.Or(believedFiles(labels[podspec.LabelDownload], labels[podspec.LabelData]), l.files[id])
		if _, configured := l.configs[id]; !configured && files == (appFiles{}) {
			// The configuration was lost before this worker saw it.
			files = believedFiles(l.inventory.Apps[id].Package, l.dataOf(l.podOf(id, pods)))
		}
		if files != (appFiles{}) {
			l.files[id] = files
		}
	}
}

// remainingApps are those that keep the device from being deleted. Mere files do not while an outage prevents their removal.
func (l *loop) remainingApps() []string {
	return slices.DeleteFunc(l.ownApps(), func(id string) bool {
		view := l.view(id)
		return l.outage != nil && view.HasFiles && !view.Configured && view.State == device.AppAbsent
	})
}

// dataOf names the directory that a Pod may have in the device's shared storage. The Pod may be nil.
func (l *loop) dataOf(pod *corev1.Pod) string {
	emptyDir := func(volume corev1.Volume) bool { return volume.EmptyDir != nil }
	if pod == nil || !slices.ContainsFunc(pod.Spec.Volumes, emptyDir) || !l.served.Health().Facts.Apps.SharedStorage {
		return ""
	}
	return l.owner.DataDirectory(pod.UID)
}

// noteFiles tells a job of its app's files, and of who else uses them.
func (l *loop) noteFiles(j *job) {
	j.appFiles, j.suspect = l.files[j.id], l.track(j.id).PackageSuspect
	j.app.Image.Path = cmp.Or(j.download, j.app.Image.Path)
	for id, other := range l.files {
		if id == j.id {
			continue
		}
		if sameFile(j.download, other.download) {
			state := l.inventory.Apps[id].State
			j.shared, j.proven = true, j.proven || state != device.AppAbsent && state != device.AppInstalling
		}
		j.removesData = j.removesData && other.data != j.data
	}
}

// removeFiles does not let data that cannot be deleted keep a Pod from going.
func (l *loop) removeFiles(ctx context.Context, apps device.AppHost, j *job) error {
	if remover, able := apps.(device.DataRemover); able && j.removesData && j.data != "" {
		if err := remover.RemoveData(ctx, j.data); err != nil {
			l.log.Warn("Cannot remove a Pod's data", "directory", j.data, "error", err)
			l.event(j.pod, corev1.EventTypeWarning, "DataLeftBehind", fmt.Sprintf("The emptyDir data in %s stays on the device: %v", j.data, err))
		}
	}
	if j.shared {
		return nil
	}
	return removeIfPresent(ctx, apps, j.download)
}

func removeIfPresent(ctx context.Context, apps device.AppHost, path string) error {
	if path == "" {
		return nil
	}
	if _, err := apps.StatFile(ctx, path); device.ClassOf(err) == device.NotFound {
		return nil
	}
	return apps.RemoveFile(ctx, path)
}

// confirmFile passes a device that cannot list the file; the install then has the last word.
func confirmFile(ctx context.Context, files device.FileReader, path string) error {
	_, err := files.StatFile(ctx, path)
	switch device.ClassOf(err) {
	case device.NotFound:
		return device.Errorf(device.NotFound, "%w; copy it there, or give an http(s) URL as the image", err)
	case device.Unsupported:
		return nil
	}
	return err
}
