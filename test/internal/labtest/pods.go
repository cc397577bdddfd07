package labtest

import (
	"io"
	"net/http"
	"os"
	"strings"
	"syscall"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/netkubelet/netkubelet/api/v1alpha1"
	"github.com/netkubelet/netkubelet/test/lab"
)

func processName(pod *corev1.Pod) string { return pod.Namespace + "/" + pod.Name }

// deploymentPod waits for a ready Pod of a Deployment that runs on the lab's Node.
func (e *Env) deploymentPod(namespace, prefix string) (found *corev1.Pod) {
	e.T.Helper()
	e.Eventually("a ready Pod of "+namespace+"/"+prefix, func() bool {
		var pods corev1.PodList
		e.Must(e.Client.List(e.Ctx, &pods, client.InNamespace(namespace), client.MatchingFields{"spec.nodeName": lab.NodeName}))
		for _, pod := range pods.Items {
			if strings.HasPrefix(pod.Name, prefix+"-") && pod.DeletionTimestamp == nil && len(pod.Status.ContainerStatuses) > 0 && pod.Status.ContainerStatuses[0].Ready {
				found = &pod
			}
		}
		return found != nil
	})
	return found
}

// WorkerPod waits for the Pod that serves a device on a plane.
func (e *Env) WorkerPod(device *Device, plane v1alpha1.Plane) *corev1.Pod {
	e.T.Helper()
	object := device.Object.DeepCopy()
	e.Await(object, "a worker", func() bool { return *object.Status.Worker(plane) != "" })
	return e.deploymentPod(object.Namespace, *object.Status.Worker(plane))
}

// ManagerPod waits for the manager's Pod.
func (e *Env) ManagerPod() *corev1.Pod {
	e.T.Helper()
	return e.deploymentPod(lab.SystemNamespace, lab.Release)
}

// PID waits for a Pod's process.
func (e *Env) PID(pod *corev1.Pod) (pid int) {
	e.T.Helper()
	e.Eventually("the process of "+pod.Name, func() bool {
		pid = cluster.Dir.Processes()[processName(pod)]
		return pid != 0
	})
	return pid
}

// Kill kills a Pod's process and waits for its end. The Pod then restarts it.
func (e *Env) Kill(pod *corev1.Pod) {
	e.T.Helper()
	pid := e.PID(pod)
	e.Must(syscall.Kill(pid, syscall.SIGKILL))
	e.Eventually("the process to end", func() bool { return cluster.Dir.Processes()[processName(pod)] != pid })
}

// Freeze suspends a Pod's process until thaw is called or the test ends.
func (e *Env) Freeze(pod *corev1.Pod) (thaw func()) {
	e.T.Helper()
	pid := e.PID(pod)
	e.Must(syscall.Kill(pid, syscall.SIGSTOP))
	thaw = func() {
		if cluster.Dir.Processes()[processName(pod)] == pid {
			_ = syscall.Kill(pid, syscall.SIGCONT) // it may have just been killed
		}
	}
	e.T.Cleanup(thaw)
	return thaw
}

// Logs returns all that a Pod's process has written, over its restarts.
func (e *Env) Logs(pod *corev1.Pod) string {
	e.T.Helper()
	log, err := os.ReadFile(cluster.Dir.LogFile(processName(pod)))
	e.Must(err)
	return string(log)
}

// Fetch gets a page, such as "/metrics", from the port that a Pod's arguments name.
func (e *Env) Fetch(pod *corev1.Pod, port int, path string) string {
	e.T.Helper()
	address, ok := cluster.Kubelet.Address(pod.UID, port)
	if !ok {
		e.T.Fatalf("%s has no flag that binds port %d", pod.Name, port)
	}
	response, err := http.Get("http://" + address + path)
	e.Must(err)
	defer response.Body.Close()
	page, err := io.ReadAll(response.Body)
	e.Must(err)
	return string(page)
}
