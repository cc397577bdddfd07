package lab

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/netkubelet/netkubelet/api/v1alpha1"
)

const (
	// stallTimeout is how long a wait may go without any change.
	stallTimeout = 2 * time.Minute
	// crashLimit is the number of restarts at which waiting for a Pod is pointless.
	crashLimit = 4
)

// await polls until check names nothing that it waits for. It gives up when check's progress
// stands still, or when one of the product's Pods in the namespace keeps crashing.
func (d Dir) await(ctx context.Context, api client.Client, namespace string, report func(string), check func() (progress, waitingFor string, err error)) error {
	last, changed := "", time.Now()
	var restartsBefore map[string]int32
	for ctx.Err() == nil {
		began := time.Now()
		progress, waitingFor, err := check()
		if err != nil || waitingFor == "" {
			return err
		}
		if progress != last {
			last, changed = progress, time.Now()
			report(progress)
		}
		var pods corev1.PodList
		if err := api.List(ctx, &pods, client.InNamespace(namespace), client.MatchingFields{"spec.nodeName": NodeName}); err != nil {
			return err
		}
		restarts := map[string]int32{}
		for _, pod := range pods.Items {
			for _, container := range pod.Status.ContainerStatuses {
				name := pod.Namespace + "/" + pod.Name
				if restarts[name] = container.RestartCount; restartsBefore != nil && restarts[name] >= restartsBefore[name]+crashLimit {
					return fmt.Errorf("%s keeps exiting; %s ends with:\n%s", name, d.LogFile(name), d.LogTail(name, 10))
				}
			}
		}
		if restartsBefore == nil {
			restartsBefore = restarts
		}
		if time.Since(changed) > stallTimeout {
			return fmt.Errorf("no progress for %s: %s (logs are in %s)", stallTimeout, waitingFor, d.path("logs"))
		}
		// A large lab's lists are slow, and polling must not take the machine from it.
		time.Sleep(wait.Jitter(150*time.Millisecond+5*time.Since(began), 0.1))
	}
	return ctx.Err()
}

func checkDevices(ctx context.Context, api client.Client, count int) (progress, waitingFor string, err error) {
	var devices v1alpha1.CiscoDeviceList
	var nodes corev1.NodeList
	if err := errors.Join(api.List(ctx, &devices, client.InNamespace(Namespace)), api.List(ctx, &nodes)); err != nil {
		return "", "", err
	}
	nodeReady, problems := map[string]bool{}, map[string]string{}
	for _, node := range nodes.Items {
		nodeReady[node.Name] = IsNodeReady(&node)
	}
	for _, device := range devices.Items {
		problem := whyNotReady(device.CommonStatus())
		if problem == "" && device.Status.Workers.AppHosting != "" && !nodeReady[device.NodeName()] {
			problem = "its Node is not Ready"
		}
		problems[device.Name] = problem
	}
	ready := count
	for i := range count {
		if name := fmt.Sprint("sw", i+1); problems[name] != "" {
			ready, waitingFor = ready-1, name+": "+problems[name]
		}
	}
	return fmt.Sprintf("%d of %d Ready", ready, count), waitingFor, nil
}

// IsNodeReady says whether a Node is Ready, and the control plane has lifted its taint for that.
func IsNodeReady(node *corev1.Node) bool {
	return slices.ContainsFunc(node.Status.Conditions, func(c corev1.NodeCondition) bool {
		return c.Type == corev1.NodeReady && c.Status == corev1.ConditionTrue
	}) && !slices.ContainsFunc(node.Spec.Taints, func(t corev1.Taint) bool { return t.Key == corev1.TaintNodeNotReady })
}

// checkControllers waits for both controllers, and for the devices that they adopt.
func checkControllers(ctx context.Context, api client.Client) (progress, waitingFor string, err error) {
	var devices v1alpha1.CiscoDeviceList
	var objects []interface {
		client.Object
		CommonStatus() *v1alpha1.Status
	}
	// The controllers come first, since they are Ready only after their devices exist.
	for _, name := range []string{"nd", "sdwan"} {
		controller := &v1alpha1.NetworkController{}
		err, objects = errors.Join(err, api.Get(ctx, client.ObjectKey{Namespace: Namespace, Name: name}, controller)), append(objects, controller)
	}
	err = errors.Join(err, api.List(ctx, &devices, client.InNamespace(Namespace), client.HasLabels{v1alpha1.LabelControllerUID}))
	for i := range devices.Items {
		objects = append(objects, &devices.Items[i])
	}
	ready := 0
	for _, object := range objects {
		if problem := whyNotReady(object.CommonStatus()); problem != "" {
			waitingFor = object.GetName() + ": " + problem
		} else {
			ready++
		}
	}
	return fmt.Sprintf("%d of %d Ready", ready, len(objects)), waitingFor, err
}

func whyNotReady(status *v1alpha1.Status) string {
	switch condition := meta.FindStatusCondition(status.Conditions, v1alpha1.ConditionReady); {
	case condition == nil:
		return "the manager has not seen it"
	case condition.Status != metav1.ConditionTrue:
		return condition.Reason + ": " + condition.Message
	}
	return ""
}
