package operations

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	opsv1alpha1 "github.com/netkubelet/netkubelet/api/ops/v1alpha1"
	"github.com/netkubelet/netkubelet/api/v1alpha1"
	"github.com/netkubelet/netkubelet/pkg/fence"
	"github.com/netkubelet/netkubelet/test/internal/labtest"
	"github.com/netkubelet/netkubelet/test/sim"
)

const (
	oldVersion, newVersion = "17.18.1", "17.18.3"
	imageBytes             = 2 << 20
	reloadRPC, activateRPC = "Cisco-IOS-XE-rpc:reload", "/gnoi.os.OS/Activate"
	installRPC             = "/gnoi.os.OS/Install"
)

func TestMain(m *testing.M) {
	labtest.Main(m, "topology.workerAccounts.networkManagement.accessMode=readWrite", "gnoi.enableWriteClass=true", "gnoi.enableSoftwareUpgrade=true")
}

type env struct{ *labtest.Env }

func newEnv(t *testing.T) env {
	return env{labtest.Parallel(t)}
}

// add starts a device that shares the test's two workers and boots quickly.
func (e env) add(options sim.Options, edits ...func(*v1alpha1.CiscoDevice)) *labtest.Device {
	e.T.Helper()
	options.Timings.Boot = max(options.Timings.Boot, time.Second)
	return e.AddDevice(options, append(edits, labtest.InPool("all"))...)
}

func (e env) parse(text string, into any) {
	e.T.Helper()
	e.Must(yaml.UnmarshalStrict([]byte("{"+text+"}"), into))
}

// newAction takes the fields of spec.action, and any further ones of spec.
func (e env) newAction(name string, d *labtest.Device, fields string, more ...string) *opsv1alpha1.IOSXEOperationalAction {
	e.T.Helper()
	action := &opsv1alpha1.IOSXEOperationalAction{ObjectMeta: e.Meta(name)}
	e.parse(fmt.Sprintf("deviceRef: {name: %s}, confirm: %[1]s, action: {%s}, %s", d.Name(), fields, strings.Join(more, ", ")), &action.Spec)
	return action
}

func (e env) act(name string, d *labtest.Device, fields string, more ...string) *opsv1alpha1.IOSXEOperationalAction {
	e.T.Helper()
	action := e.newAction(name, d, fields, more...)
	e.Create(action)
	return action
}

func (e env) newUpgrade(name string, d *labtest.Device, fields ...string) *opsv1alpha1.IOSXESoftwareUpgrade {
	e.T.Helper()
	upgrade := &opsv1alpha1.IOSXESoftwareUpgrade{ObjectMeta: e.Meta(name)}
	upgrade.Spec.DeviceRef.Name, upgrade.Spec.TargetVersion = d.Name(), newVersion
	e.parse(strings.Join(fields, ", "), &upgrade.Spec)
	return upgrade
}

func (e env) upgrade(name string, d *labtest.Device, fields ...string) *opsv1alpha1.IOSXESoftwareUpgrade {
	e.T.Helper()
	upgrade := e.newUpgrade(name, d, fields...)
	e.Create(upgrade)
	return upgrade
}

func after(delay time.Duration) string { return time.Now().Add(delay).UTC().Format(time.RFC3339) }

// serveImage returns the URL of an image and its digest. Requests fail while available, if given, says so.
func (e env) serveImage(version string, size int64, available func() bool) (url, digest string) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/image.bin" {
			http.NotFound(w, r)
			return
		}
		if available != nil && !available() {
			w.Header().Set("Content-Length", strconv.FormatInt(size, 10))
			_, _ = io.Copy(w, sim.Image(version, size/2))
			return
		}
		sim.ImageHandler(version, size)(w, r)
	}))
	e.T.Cleanup(server.Close)
	return server.URL + "/image.bin", sim.ImageDigest(version, size)
}

func source(url, digest string) string {
	return fmt.Sprintf("imageSource: {url: %q, sha256: %q}", url, digest)
}

// putImage stores an image on the device and returns its imageSource.
func putImage(d *labtest.Device) string {
	content, _ := io.ReadAll(sim.Image(newVersion, imageBytes))
	d.PutFile("flash:/new.bin", content)
	return fmt.Sprintf("imageSource: {deviceFile: {path: 'flash:/new.bin', sha256: %q}}", sim.ImageDigest(newVersion, imageBytes))
}

func ready(object labtest.Object) (reason, message string) {
	if condition := meta.FindStatusCondition(object.CommonStatus().Conditions, v1alpha1.ConditionReady); condition != nil {
		return condition.Reason, condition.Message
	}
	return "", ""
}

// finished waits until an operation has let go, and returns "phase reason fence".
func (e env) finished(operation opsv1alpha1.Fenced) string {
	e.T.Helper()
	e.Await(operation, "the operation to finish", func() bool { return operation.FencedStatus().Finished() && len(operation.GetFinalizers()) == 0 })
	e.Must(labtest.CheckStatus(operation))
	reason, _ := ready(operation)
	return strings.TrimSpace(fmt.Sprint(operation.CommonStatus().Phase, " ", reason, " ", operation.FencedStatus().Fence))
}

func (e env) ends(operation opsv1alpha1.Fenced, want string) {
	e.T.Helper()
	if got := e.finished(operation); got != want {
		_, message := ready(operation)
		e.T.Errorf("%s ended as %q (%s), want %q", operation.GetName(), got, message, want)
	}
}

func (e env) received(d *labtest.Device, operation string, want int) {
	e.T.Helper()
	if got := len(d.Requests(operation)); got != want {
		e.T.Errorf("%s received %d of %s, want %d", d.Name(), got, operation, want)
	}
}

func fenceLease(d *labtest.Device) *coordinationv1.Lease {
	key, lease := fence.Key("", client.ObjectKeyFromObject(d.Object)), &coordinationv1.Lease{}
	lease.Namespace, lease.Name = key.Namespace, key.Name
	return lease
}

func (e env) awaitTaint(d *labtest.Device, want bool) {
	e.T.Helper()
	node := &corev1.Node{}
	node.Name = d.Name()
	e.Await(node, fmt.Sprint("the maintenance taint to be ", want), func() bool {
		return slices.ContainsFunc(node.Spec.Taints, func(taint corev1.Taint) bool { return taint.Key == v1alpha1.TaintMaintenance }) == want
	})
}

func (e env) pod(name string, d *labtest.Device) *corev1.Pod {
	e.T.Helper()
	pod := &corev1.Pod{ObjectMeta: e.Meta(name), Spec: corev1.PodSpec{NodeName: d.Name(), Containers: []corev1.Container{{Name: "app", Image: "flash:/hello.tar"}}}}
	e.Create(pod)
	return pod
}

func (e env) awaitRunning(pod *corev1.Pod, restarts int32) {
	e.T.Helper()
	e.Await(pod, "the Pod to run", func() bool {
		return slices.ContainsFunc(pod.Status.ContainerStatuses, func(status corev1.ContainerStatus) bool { return status.Ready && status.RestartCount == restarts })
	})
}
