package apphosting

import (
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/netkubelet/netkubelet/api/v1alpha1"
	"github.com/netkubelet/netkubelet/test/internal/labtest"
	"github.com/netkubelet/netkubelet/test/sim"
)

var (
	upSteps   = []string{"POST Cisco-IOS-XE-app-hosting-cfg", "app-hosting install", "app-hosting activate", "app-hosting start"}
	downSteps = []string{"app-hosting stop", "app-hosting deactivate", "app-hosting uninstall", "DELETE"}
	onceEach  = map[string]int{"install": 1, "activate": 1, "start": 1, "stop": 1, "deactivate": 1, "uninstall": 1}
)

func TestEveryReplyCanBeLost(t *testing.T) {
	e := newEnv(t)
	d := e.node(sim.Options{})
	d.Inject(sim.Fault{Kind: sim.LostReply})
	pod := e.pod("app", d, never)
	e.awaitRunning(pod, 0)
	e.Delete(pod)
	e.AwaitGone(pod)
	e.holdsOnly(d)
	e.sent(d, onceEach)
}

// holdAt blocks the first request that matches until release is called.
func holdAt(d *labtest.Device, operation string) (arrived <-chan struct{}, release func()) {
	reached, released := make(chan struct{}), make(chan struct{})
	var once sync.Once
	d.OnRequest(func(entry sim.Entry) {
		if entry.Matches(operation) {
			once.Do(func() {
				close(reached)
				<-released
			})
		}
	})
	return reached, func() { close(released) }
}

// killAtEach kills the devices' one worker while each of them holds a different step.
func (e env) killAtEach(devices []*labtest.Device, steps []string, begin func(int)) {
	var releases []func()
	for i, d := range devices {
		arrived, release := holdAt(d, steps[i])
		releases = append(releases, release)
		begin(i)
		select {
		case <-arrived:
		case <-time.After(labtest.Timeout):
			e.T.Fatalf("%s never received %s", d.Name(), steps[i])
		}
	}
	e.Kill(e.WorkerPod(devices[0], v1alpha1.PlaneAppHosting))
	for _, release := range releases {
		release()
	}
}

func TestTheWorkerIsKilledAtEveryStep(t *testing.T) {
	e := newEnv(t)
	devices, pods := make([]*labtest.Device, len(upSteps)), make([]*corev1.Pod, len(upSteps))
	for i := range devices {
		devices[i] = e.AddDevice(sim.Options{}, labtest.InPool("all"))
	}
	e.killAtEach(devices, upSteps, func(i int) { pods[i] = e.pod(devices[i].Name(), devices[i], never) })
	for _, pod := range pods {
		e.awaitRunning(pod, 0)
	}
	e.killAtEach(devices, downSteps, func(i int) { e.Delete(pods[i]) })
	for i, d := range devices {
		e.AwaitGone(pods[i])
		e.holdsOnly(d)
		e.sent(d, onceEach)
	}
}

func TestNeverStartsAtMostOnce(t *testing.T) {
	e := newEnv(t)
	// In each case the app does not run when the worker next looks, and only the Pod's status remembers the start.
	cases := []struct {
		quirks sim.Quirks
		faults []sim.Fault
		says   string
	}{
		{sim.Quirks{}, []sim.Fault{{Kind: sim.CrashLoop}}, ""},
		{sim.Quirks{ActivateEndsStopped: true}, []sim.Fault{{Kind: sim.CrashLoop}, {Kind: sim.LostReply}}, ""},
		{sim.Quirks{}, []sim.Fault{{Kind: sim.LostRequest, Operation: "app-hosting start"}}, "outcome unknown"},
	}
	var devices, killed []*labtest.Device
	var pods []*corev1.Pod
	for _, pool := range []string{"kept", "killed"} {
		for _, c := range cases {
			d := e.AddDevice(sim.Options{Quirks: c.quirks}, labtest.InPool(pool))
			for _, fault := range c.faults {
				d.Inject(fault)
			}
			if devices = append(devices, d); pool == "kept" {
				pods = append(pods, e.pod(d.Name(), d, never))
			} else {
				killed = append(killed, d)
			}
		}
	}
	start := upSteps[3]
	e.killAtEach(killed, []string{start, start, start}, func(i int) { pods = append(pods, e.pod(killed[i].Name(), killed[i], never)) })
	for i, d := range devices {
		pod := pods[i]
		e.Await(pod, "the Pod to fail", func() bool { return pod.Status.Phase == corev1.PodFailed })
		if ended := first(pod).State.Terminated; !strings.Contains(ended.Message, cases[i%len(cases)].says) || first(pod).RestartCount != 0 {
			t.Errorf("%s ended as %+v", pod.Name, ended)
		}
		e.sent(d, map[string]int{"start": 1})
		e.holdsOnly(d)
	}
}

func TestOutagesRestartNothing(t *testing.T) {
	e := newEnv(t)
	outages := map[sim.FaultKind]string{sim.Offline: "Unreachable", sim.RefusedLogin: "LoginRefused", sim.IOxOff: "IOxDisabled", sim.IOxNotReady: "IOxStarting"}
	devices, pods := map[sim.FaultKind]*labtest.Device{}, map[sim.FaultKind]*corev1.Pod{}
	for kind := range outages {
		// A refused login holds back every device that shares the account.
		devices[kind] = e.AddDevice(sim.Options{Username: string(kind)}, labtest.InPool("all"))
		pods[kind] = e.pod(string(kind), devices[kind], never)
	}
	for kind := range outages {
		e.awaitRunning(pods[kind], 0)
		devices[kind].Inject(sim.Fault{Kind: kind})
	}
	for kind, reason := range outages {
		if node := e.awaitNodeReason(devices[kind], reason); node.Status.Allocatable.Memory().IsZero() {
			t.Errorf("%s: the Node lost its capacity", kind)
		}
		devices[kind].ClearFaults()
	}
	for kind, d := range devices {
		e.AwaitNode(d)
		e.awaitRunning(pods[kind], 0)
		e.sent(d, map[string]int{"install": 1, "start": 1, "stop": 0})
	}
}

// A cloud's node lifecycle controller deletes a Node that is not Ready and is none of its machines.
func TestADeletedNodeReturnsAndRestartsNothing(t *testing.T) {
	e := newEnv(t)
	d := e.node(sim.Options{})
	pod := e.pod("kept", d)
	e.awaitRunning(pod, 0)
	d.Inject(sim.Fault{Kind: sim.Offline})
	node := e.awaitNodeReason(d, v1alpha1.ReasonUnreachable)
	deleted := node.UID
	e.Delete(node)
	e.Await(node, "another Node", func() bool { return node.UID != deleted })
	d.ClearFaults()
	e.awaitRunning(e.pod("later", d), 0)
	e.awaitRunning(pod, 0)
	e.sent(d, map[string]int{"start": 2, "stop": 0})
}

// An overloaded controller manager can miss renewals that the worker did make.
func TestANodeMarkedUnknownIsReadyAgainBeforeItsNextStatus(t *testing.T) {
	e := newEnv(t)
	d := e.node(sim.Options{})
	node := e.AwaitNode(d)
	e.Kubectl("patch", "node", node.Name, "--subresource=status", "--patch", `{"status":{"conditions":[{"type":"Ready","status":"Unknown"}]}}`)
	e.AwaitNode(d)
}

func TestAPowerCutLosesTheConfiguration(t *testing.T) {
	e := newEnv(t)
	d := e.node(sim.Options{Timings: sim.Timings{Boot: time.Second, IOx: 12 * time.Second}})
	pod := e.pod("app", d, image(e.push(e.registry(), "web:1", 0, "amd64")))
	e.awaitRunning(pod, 0)
	// As with an edited ConfigMap, the Pod would now get another package than the one on the device.
	e.Update(pod, func() { pod.Annotations = map[string]string{"cisco.vk/capture-output": "false"} })
	d.PowerCycle()
	e.awaitRunning(pod, 1)
	e.sent(d, map[string]int{"install": 1, "start": 2})
	e.Delete(pod)
	if e.AwaitGone(pod); len(d.Files()) != 1 {
		t.Errorf("want only hello.tar, not %v", d.Files())
	}
}

func TestAPackageThatNeverInstalledGoesWhenAnotherReplacesIt(t *testing.T) {
	e := newEnv(t)
	d := e.node(sim.Options{})
	d.Inject(sim.Fault{Kind: sim.FailedInstall})
	pod := e.pod("app", d, image(e.push(e.registry(), "web:1", 0, "amd64")))
	e.Eventually("an install", func() bool { return len(d.Requests("app-hosting install")) > 0 })
	replaced := d.Files()
	e.Update(pod, func() { pod.Annotations = map[string]string{"cisco.vk/capture-output": "false"} })
	e.Eventually("another package", func() bool {
		return slices.ContainsFunc(d.Files(), func(name string) bool { return !slices.Contains(replaced, name) })
	})
	if files := d.Files(); len(files) != len(replaced) {
		t.Errorf("the device had %v, and has %v", replaced, files)
	}
}

// The worker restarts too, so that only the installed app still knows its package.
func TestAPodDeletedDuringAPowerCutLeavesNoPackage(t *testing.T) {
	e := newEnv(t)
	d := e.node(sim.Options{Timings: sim.Timings{Boot: 3 * time.Second}})
	pod := e.pod("app", d, image(e.push(e.registry(), "web:1", 0, "amd64")))
	e.awaitRunning(pod, 0)
	if len(d.Files()) != 2 {
		t.Fatalf("want hello.tar and the Pod's package, not %v", d.Files())
	}
	d.Inject(sim.Fault{Kind: sim.Offline})
	e.awaitNodeReason(d, v1alpha1.ReasonUnreachable)
	e.Delete(pod)
	d.PowerCycle()
	e.Kill(e.WorkerPod(d, v1alpha1.PlaneAppHosting))
	d.ClearFaults()
	if e.AwaitGone(pod); len(d.Files()) != 1 {
		t.Errorf("want only hello.tar, not %v", d.Files())
	}
	e.sent(d, map[string]int{"install": 1, "uninstall": 1})
}

func TestOnlyOurOrphansAreSwept(t *testing.T) {
	e := newEnv(t)
	d := e.node(sim.Options{})
	const anotherClusters = "nk00000000_0123456789abcdef0123_0abcde"
	d.AddForeignApp(anotherClusters, sim.Resources{})
	kept, forced := e.pod("kept", d), e.pod("forced", d)
	e.awaitRunning(kept, 0)
	e.awaitRunning(forced, 0)

	worker := e.WorkerPod(d, v1alpha1.PlaneAppHosting)
	thaw := e.Freeze(worker)
	e.Delete(forced, client.GracePeriodSeconds(0))
	e.AwaitGone(forced)
	e.Kill(worker)
	thaw()
	e.Eventually("the orphan to go", func() bool { return len(d.Apps()) == 2 })
	e.holdsOnly(d, anotherClusters, strings.TrimPrefix(first(kept).ContainerID, "iox://"))
	e.sent(d, map[string]int{"install": 2, "stop": 1})
}

// This test stops the manager, so it does not run in parallel.
func TestALostLabelIsNotADeletion(t *testing.T) {
	e := env{labtest.New(t)}
	d := e.node(sim.Options{})
	pod := e.pod("app", d)
	e.awaitRunning(pod, 0)
	thaw := e.Freeze(e.ManagerPod())
	e.Update(pod, func() { delete(pod.Labels, v1alpha1.LabelRoutedTo) })
	e.awaitPolls(d, 1)
	thaw()
	e.Await(pod, "the label to return", func() bool { return pod.Labels[v1alpha1.LabelRoutedTo] != "" })
	e.awaitRunning(pod, 0)
	e.sent(d, map[string]int{"start": 1, "stop": 0})
}
