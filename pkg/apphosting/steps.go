package apphosting

import (
	"context"
	"fmt"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/netkubelet/netkubelet/pkg/apphosting/internal/lifecycle"
	"github.com/netkubelet/netkubelet/pkg/apphosting/internal/podspec"
	"github.com/netkubelet/netkubelet/pkg/apphosting/internal/podstatus"
	"github.com/netkubelet/netkubelet/pkg/device"
	"github.com/netkubelet/netkubelet/pkg/fence"
)

// job is one step, with all that it needs, since it runs beside the loop.
type job struct {
	id   string
	step lifecycle.Step
	// pod is nil for an orphan.
	pod *corev1.Pod
	app podspec.App
	// container is the name of the Pod's container.
	container string
	// why completes the event of a stop.
	why    string
	policy corev1.PullPolicy
	// digest is the registry image to use. If it is empty, the tag is resolved.
	digest string
	appFiles
	// The download is shared if another app has it too, and proven if such an app was installed from it.
	shared, proven bool
	// suspect has the file sent again, even if it looks right.
	suspect bool
	// removesData has the Pod's directory go with this app.
	removesData              bool
	installed, allowUnsigned bool
	// filesRemoved is set by the step, which may still fail after that.
	filesRemoved bool
	// announced is the Pod as the job stored it, if it did.
	announced *corev1.Pod
	// abandoned is closed when the app is to be removed while the job runs.
	abandoned chan struct{}
}

func (l *loop) fenceKey() client.ObjectKey {
	return fence.Key(l.worker.LeaseNamespace, client.ObjectKey{Namespace: l.worker.Namespace, Name: l.served.Name})
}

// write changes the device, unless it is in maintenance.
func (l *loop) write(ctx context.Context, what string, change func(context.Context) error) error {
	return l.served.Write(ctx, what, func(ctx context.Context) error {
		if err := fence.MayWrite(ctx, l.worker.Manager.GetAPIReader(), l.fenceKey()); err != nil {
			return err
		}
		return change(ctx)
	})
}

func (l *loop) launch(j *job) {
	j.allowUnsigned = l.served.Object().Spec.AllowUnsignedApps
	j.container = l.containerName(j.id, j.pod)
	l.noteFiles(j)
	l.track(j.id).Begin(j.step, l.view(j.id))
	l.inFlight, j.abandoned = j, make(chan struct{})
	go func() {
		l.finished <- l.write(l.served.Context(), fmt.Sprintf("the %s of app %s", j.step, j.id), func(ctx context.Context) error {
			return l.sessions.Use(ctx, l.served, func(ctx context.Context, apps device.AppHost) error { return l.perform(ctx, apps, j) })
		})
	}()
}

// abandonUnwanted keeps a transfer, which can take hours, from holding up its app's removal and every step behind that.
func (l *loop) abandonUnwanted() {
	if j := l.inFlight; j != nil && l.track(j.id).Removing() && !j.isAbandoned() {
		close(j.abandoned)
	}
}

func (j *job) isAbandoned() bool {
	select {
	case <-j.abandoned:
		return true
	default:
		return false
	}
}

// whileWanted returns a context that also ends when the job is abandoned.
func (j *job) whileWanted(ctx context.Context) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(ctx)
	go func() {
		select {
		case <-j.abandoned:
			cancel()
		case <-ctx.Done():
		}
	}()
	return ctx, cancel
}

func (l *loop) finish(err error) {
	j := l.inFlight
	l.inFlight = nil
	l.log.Debug("Took a step", "app", j.id, "step", j.step, "error", err)
	l.track(j.id).Finish(err, time.Now())
	if j.filesRemoved {
		delete(l.files, j.id)
	}
	if j.announced != nil {
		l.memo(j.announced).remember(j.announced)
	}
	l.expire()
}

func (l *loop) perform(ctx context.Context, apps device.AppHost, j *job) error {
	image := j.app.Image
	switch j.step {
	case lifecycle.Configure:
		// A missing package is found before anything is written.
		if image.Reference != "" {
			if err := l.resolve(ctx, j); err != nil {
				return err
			}
		} else if image.URL == "" && !j.installed {
			if err := confirmFile(ctx, apps, image.Path); err != nil {
				return err
			}
		}
		return apps.ConfigureApp(ctx, j.app.Config)
	case lifecycle.Download:
		return l.fetchPackage(ctx, apps, j)
	case lifecycle.Install:
		if err := confirmFile(ctx, apps, image.Path); err != nil {
			return err
		}
		if j.allowUnsigned && !l.unsignedAllowed {
			if err := apps.AllowUnsignedApps(ctx); err != nil {
				return fmt.Errorf("turning off signature checks for allowUnsignedApps: %w", err)
			}
			l.unsignedAllowed = true
		}
		return apps.InstallApp(ctx, j.id, image.Path)
	case lifecycle.Start:
		if err := l.announceStart(ctx, j); err != nil {
			return err
		}
	case lifecycle.Stop:
		l.event(j.pod, corev1.EventTypeNormal, "Killing", "Stopping container "+j.container+j.why)
	case lifecycle.Tidy:
		// A package that others can use stays for as long as its app does.
		if !strings.HasSuffix(image.Path, "/"+j.id+".tar") {
			return nil
		}
		return removeIfPresent(ctx, apps, image.Path)
	case lifecycle.Forget:
		// The configuration goes last, since it is the record of the files.
		if err := l.removeFiles(ctx, apps, j); err != nil {
			return err
		}
		j.filesRemoved = true
		return apps.UnconfigureApp(ctx, j.id)
	}
	return apps.MoveApp(ctx, j.id, device.AppVerb(j.step))
}

// announceStart stores the intention to start a container that must never start twice: a waiting
// container with an id may have been started. The write fails if the Pod has changed since it was read.
func (l *loop) announceStart(ctx context.Context, j *job) error {
	if j.pod.Spec.RestartPolicy != corev1.RestartPolicyNever {
		return nil
	}
	pod := j.pod.DeepCopy()
	for _, statuses := range [][]corev1.ContainerStatus{pod.Status.ContainerStatuses, pod.Status.InitContainerStatuses} {
		for i := range statuses {
			if statuses[i].Name == j.container {
				statuses[i].ContainerID = podstatus.ContainerID(j.id)
			}
		}
	}
	stored, err := l.api.CoreV1().Pods(pod.Namespace).UpdateStatus(ctx, pod, metav1.UpdateOptions{})
	if err != nil {
		return device.Errorf(device.Busy, "the start could not be recorded, so it was not sent: %w", err)
	}
	j.announced = stored
	return nil
}

// settle judges finished steps by the latest poll.
func (l *loop) settle(pods []*corev1.Pod) {
	for id, track := range l.tracks {
		before := track.Failure
		worked := track.Settle(l.view(id), time.Now())
		pod := l.podOf(id, pods)
		if worked == lifecycle.Activate {
			l.event(pod, corev1.EventTypeNormal, "Created", fmt.Sprintf("Created container %s as app %s", l.containerName(id, pod), id))
		}
		failure := track.Failure
		if failure == nil || failure == before || failure.Count == 0 {
			continue
		}
		l.log.Warn("A step failed", "app", id, "step", failure.Step, "error", failure.Err)
		switch failure.Step {
		case lifecycle.Install:
			// Someone may have turned signature checks on again.
			if l.inFlight == nil {
				l.unsignedAllowed = false
			}
		case lifecycle.Stop, lifecycle.Deactivate, lifecycle.Uninstall, lifecycle.Forget:
			l.event(pod, corev1.EventTypeWarning, "FailedKillPod", fmt.Sprintf("Cannot remove app %s: %v", id, failure.Err))
		}
	}
}
