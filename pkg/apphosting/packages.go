package apphosting

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/netkubelet/netkubelet/api/v1alpha1"
	"github.com/netkubelet/netkubelet/pkg/apphosting/internal/appid"
	"github.com/netkubelet/netkubelet/pkg/apphosting/internal/imagepack"
	"github.com/netkubelet/netkubelet/pkg/apphosting/internal/podspec"
	"github.com/netkubelet/netkubelet/pkg/apphosting/internal/podstatus"
	"github.com/netkubelet/netkubelet/pkg/device"
)

const (
	resolveTimeout = 2 * time.Minute
	// These apply unless the Pod sets its own. SCP to a switch manages under 2 MB/s.
	directTimeout  = 180 * time.Second
	relayedTimeout = 2 * time.Hour
	// maxImageBytes bounds an image for a device that does not say what it has free.
	maxImageBytes = 8 << 30
)

var (
	errPull      = errors.New("the image could not be pulled")
	errNeverPull = errors.New("the image is not on the device, and imagePullPolicy is Never")
)

// imageID is empty for an image that has no digest.
func (l *loop) imageID(id, image string) string {
	digest := l.configs[id].Labels[podspec.LabelDigest]
	if digest == "" {
		return ""
	}
	repository, _, _ := strings.Cut(image, "@")
	if colon := strings.LastIndex(repository, ":"); colon > strings.LastIndex(repository, "/") {
		repository = repository[:colon]
	}
	return repository + "@" + digest
}

// knownDigest spares asking the registry, as the pull policy allows. An image counts as present
// only for the namespace that pulled it, so that nobody runs a private image without its login.
func (l *loop) knownDigest(pod *corev1.Pod, container *corev1.Container, installed bool) string {
	if _, digest, found := strings.Cut(podstatus.Of(pod, container.Name).ImageID, "@"); found && installed {
		return digest
	}
	for id, other := range l.configs {
		labels := other.Labels
		if container.ImagePullPolicy != corev1.PullAlways && l.owns(id) && l.inventory.Apps[id].State != device.AppAbsent &&
			labels[podspec.LabelImage] == appid.ImageKey(container.Image) && labels[podspec.LabelPodNamespace] == pod.Namespace {
			return labels[podspec.LabelDigest]
		}
	}
	return ""
}

func (l *loop) registry(j *job) imagepack.Registry {
	return imagepack.Registry{Dial: l.worker.Guard.DialContext, PullSecrets: j.app.PullSecrets, Architecture: l.served.Health().Facts.Architecture}
}

func (l *loop) packing(j *job) imagepack.Options {
	return imagepack.Options{Build: j.app.Build, IOx: l.served.Health().Facts.Apps.IOxPackages, MaxBytes: maxImageBytes}
}

// packagePath names a package by its content, unless it holds a Secret's value and must be the app's alone.
func (l *loop) packagePath(j *job) string {
	if j.app.Build.Private {
		return j.app.Image.Directory + j.id + ".tar"
	}
	return j.app.Image.Directory + string(l.owner) + "_" + l.packing(j).Key(j.digest) + ".tar"
}

// resolve fixes the digest and the file in the app's configuration, where a restarted worker finds them.
func (l *loop) resolve(ctx context.Context, j *job) error {
	if j.digest == "" {
		if j.policy == corev1.PullNever {
			return errNeverPull
		}
		ctx, cancel := context.WithTimeout(ctx, resolveTimeout)
		defer cancel()
		image, err := l.registry(j).Open(ctx, j.app.Image.Reference, "")
		if err != nil {
			return fmt.Errorf("%w: %w", errPull, err)
		}
		j.digest = image.Digest
	}
	labels := maps.Clone(j.app.Config.Labels)
	labels[podspec.LabelDigest], labels[podspec.LabelDownload] = j.digest, l.packagePath(j)
	// An app that only lost its configuration keeps the package that it came from, though the Pod's inputs may have changed.
	if j.installed && j.download != "" {
		labels[podspec.LabelDownload] = j.download
	}
	j.app.Config.Labels = labels
	return nil
}

// fetchPackage brings the package to the device and confirms it. The device never installs from a URL:
// after a failed download it would run an older image.
func (l *loop) fetchPackage(ctx context.Context, apps device.AppHost, j *job) error {
	image := j.app.Image
	name := cmp.Or(image.Reference, image.URL)
	if image.Reference != "" && l.packagePath(j) != image.Path {
		// The next configuration names another package, and nothing would remember this one.
		if !j.shared {
			if err := removeIfPresent(ctx, apps, j.download); device.ClassOf(err) == device.Busy {
				return err
			} else if err != nil {
				l.log.Warn("Cannot remove a package that was replaced", "path", j.download, "error", err)
			}
		}
		return cmp.Or(apps.UnconfigureApp(ctx, j.id), device.Errorf(device.Busy, "the Pod's inputs have changed, so its app is configured again"))
	}
	if j.proven && !j.suspect {
		if _, err := apps.StatFile(ctx, image.Path); err == nil {
			l.event(j.pod, corev1.EventTypeNormal, "Pulled", fmt.Sprintf("Container image %q already present on machine", name))
			return nil
		}
	}
	l.event(j.pod, corev1.EventTypeNormal, "Pulling", fmt.Sprintf("Pulling image %q", name))
	settings := cmp.Or(l.served.Object().Spec.Transfer, &v1alpha1.Transfer{})
	bring, limit := l.relay, cmp.Or(image.Timeout, relayedTimeout)
	if image.URL != "" && settings.Method != v1alpha1.TransferPush && settings.BytesPerSecond == nil {
		bring, limit = l.download, cmp.Or(image.Timeout, directTimeout)
	}
	fetching, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	switch err := bring(fetching, apps, j); {
	case err == nil:
		l.event(j.pod, corev1.EventTypeNormal, "Pulled", fmt.Sprintf("Successfully pulled image %q", name))
		return nil
	case j.isAbandoned():
		return device.Errorf(device.Busy, "the transfer was given up, since the app is being removed")
	case ctx.Err() == nil && fetching.Err() != nil:
		return fmt.Errorf("the transfer took longer than %s; raise the Pod's annotation %s", limit, podspec.AnnotationTimeout)
	case device.ClassOf(err) == device.Busy:
		return err
	default:
		// Without its class any failure backs off, which a transfer is costly enough to need.
		return errors.New(err.Error())
	}
}

func (l *loop) download(ctx context.Context, apps device.AppHost, j *job) error {
	image := j.app.Image
	if err := l.worker.Guard.CheckHost(ctx, image.Host); err != nil {
		return err
	}
	if err := removeIfPresent(ctx, apps, image.Path); err != nil {
		return err
	}
	if err := apps.Download(ctx, image.URL, image.Path); err != nil {
		return err
	}
	return confirmFile(ctx, apps, image.Path)
}

func (l *loop) openPackage(ctx context.Context, apps device.AppHost, j *job) (imagepack.Package, error) {
	if j.app.Image.URL != "" {
		return l.registry(j).FromURL(ctx, j.app.Image.URL)
	}
	image, err := l.registry(j).Open(ctx, j.app.Image.Reference, j.digest)
	if err != nil {
		return imagepack.Package{}, err
	}
	options := l.packing(j)
	if free, err := apps.FreeBytes(ctx, j.app.Image.Path); err == nil {
		options.MaxBytes = free
	}
	return image.Package(options)
}

// relay streams a package through the worker. Unlike a device's own download, it can be broken off.
func (l *loop) relay(ctx context.Context, apps device.AppHost, j *job) error {
	ctx, cancel := j.whileWanted(ctx)
	defer cancel()
	path, spec := j.app.Image.Path, &l.served.Object().Spec
	content, err := l.openPackage(ctx, apps, j)
	if err != nil {
		return err
	}
	// A shared package's name says what is in it, so the right size means that it is complete, until something fails.
	if file, err := apps.StatFile(ctx, path); err == nil && !j.suspect && file.Size == content.Size && j.app.Image.URL == "" && !j.app.Build.Private {
		return nil
	}
	settings := cmp.Or(spec.Transfer, &v1alpha1.Transfer{})
	if settings.BytesPerSecond != nil {
		content = content.Throttled(ctx, settings.BytesPerSecond.Value())
	}
	if err := removeIfPresent(ctx, apps, path); err != nil {
		return err
	}
	if free, err := apps.FreeBytes(ctx, path); err == nil && free < content.Size {
		return fmt.Errorf("the package has %d bytes and the device has %d free; delete unused files from its flash", content.Size, free)
	}
	switch uploader, takesUploads := apps.(device.FileUploader); {
	case takesUploads && settings.Method != v1alpha1.TransferPull:
		err = content.Push(func(stream io.Reader) error { return uploader.Upload(ctx, path, stream, content.Size) })
	case settings.Method == v1alpha1.TransferPush:
		return errors.New("this platform cannot be sent files; set the CiscoDevice's transfer.method to Pull")
	case j.app.Build.Private:
		return errors.New("the package holds a Secret's values, and the device would fetch it in clear; that needs the CiscoDevice's transfer.method to be Push")
	default:
		err = content.Serve((&device.Access{Spec: spec}).HostPort(spec.HTTPPort()), func(url string) error { return apps.Download(ctx, url, path) })
	}
	// A device often hangs up on a complete copy, so its size has the last word.
	file, statErr := apps.StatFile(ctx, path)
	switch {
	case err != nil && device.ClassOf(err) != device.OutcomeUnknown, device.ClassOf(statErr) == device.Unsupported:
		return err
	case statErr == nil && file.Size != content.Size:
		statErr = fmt.Errorf("%s has %d bytes of the %d that were sent", path, file.Size, content.Size)
	}
	if statErr != nil {
		return cmp.Or(err, statErr)
	}
	return nil
}
