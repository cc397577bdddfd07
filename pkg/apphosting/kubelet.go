package apphosting

import (
	"context"

	corev1 "k8s.io/api/core/v1"

	"github.com/netkubelet/netkubelet/pkg/apphosting/internal/appid"
	"github.com/netkubelet/netkubelet/pkg/apphosting/internal/kubeletapi"
	"github.com/netkubelet/netkubelet/pkg/device"
)

// serveKubelet opens the Node's kubelet API. Pods run without it if it cannot be opened.
func (l *loop) serveKubelet(ctx context.Context) {
	l.kubelet = &kubeletapi.Node{Name: l.nodeName, Pods: l.watchedPods, Owns: l.runsPod, Shell: l.useShell}
	var err error
	if l.endpoint, err = l.kubeletServer.Serve(ctx, l.kubelet); err != nil {
		l.log.Error("Cannot serve logs, exec and metrics", "error", err)
	}
}

// runsPod may be called from any goroutine.
func (l *loop) runsPod(pod *corev1.Pod, id string) bool {
	key, _, ours := l.owner.Parse(id)
	if adopted := l.lastAdopted.Load(); !ours && adopted != nil {
		key = (*adopted)[id].podKey
	}
	return key == appid.PodKey(pod.UID)
}

// useShell may be called from any goroutine. It goes only to a device that is known to be the right one.
func (l *loop) useShell(ctx context.Context, use func(context.Context, device.AppShell) error) error {
	if err := l.served.Health().Err; err != nil {
		return err
	}
	return l.shells.Use(ctx, l.served, use)
}
