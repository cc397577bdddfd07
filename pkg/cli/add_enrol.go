package cli

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/netkubelet/netkubelet/api/v1alpha1"
	"github.com/netkubelet/netkubelet/pkg/cli/internal/cluster"
	"github.com/netkubelet/netkubelet/pkg/cli/internal/inventory"
	"github.com/netkubelet/netkubelet/pkg/cli/internal/ui"
)

// What add does to a device.
const (
	created   = "created"
	updated   = "updated"
	unchanged = "unchanged"
)

type enrolled struct {
	Name    string `json:"name"`
	Action  string `json:"action"`
	Ready   bool   `json:"ready"`
	Reason  string `json:"reason,omitempty"`
	Message string `json:"message,omitempty"`
	// formerSecret is set if an update moves the device to another Secret.
	formerSecret string
}

// enrol tries every write as a dry run first, so that a refusal leaves nothing half done.
func (a *app) enrol(ctx context.Context, c *cluster.Client, e *enrolment) error {
	results, problems := make([]enrolled, len(e.devices)), make([]error, len(e.devices))
	cluster.Each(len(e.devices), func(i int) {
		e.devices[i].Namespace, results[i].Name = c.Namespace, e.devices[i].Name
		if problems[i] = e.try(ctx, c, e.devices[i], &results[i]); problems[i] != nil {
			problems[i] = fmt.Errorf("%s: %w", results[i].Name, problems[i])
		}
	})
	if problems = slices.DeleteFunc(problems, func(err error) bool { return err == nil }); len(problems) > 0 {
		const shown = 10
		return errors.Join(append(problems[:min(len(problems), shown)], fmt.Errorf("nothing was done, since %s cannot be added", ui.Count(len(problems), "device")))...)
	}
	if err := a.createSecrets(ctx, c, e.secrets); err != nil {
		return err
	}
	for i, device := range e.devices {
		var err error
		switch results[i].Action {
		case created:
			err = c.Create(ctx, device.CiscoDevice)
		case updated:
			err = c.Patch(ctx, device.CiscoDevice, patchOf(device))
		}
		if err != nil {
			return fmt.Errorf("%s: %w; those before it are added, and the command can be repeated", device.Name, err)
		}
		a.Notef("%s %s", referenceTo(device.CiscoDevice), results[i].Action)
		if former := results[i].formerSecret; former != "" {
			a.Warnf("%s now logs in with Secret %s instead of %s; --update --secret %[3]s takes that back", device.Name, device.Spec.CredentialSecretRef.Name, former)
		}
	}
	if !e.wait {
		return a.printEnrolled(c.Namespace, results)
	}
	return a.awaitEnrolled(ctx, c, e, results)
}

func patchOf(device inventory.Device) client.Patch {
	return client.RawPatch(types.MergePatchType, device.MergePatch())
}

// try finds out by a dry run what would be done to the device.
func (e *enrolment) try(ctx context.Context, c *cluster.Client, device inventory.Device, result *enrolled) error {
	existing := &v1alpha1.CiscoDevice{}
	if err := c.Get(ctx, client.ObjectKeyFromObject(device), existing); apierrors.IsNotFound(err) {
		result.Action = created
		return c.Create(ctx, device.DeepCopy(), client.DryRunAll)
	} else if err != nil {
		return err
	}
	after := &v1alpha1.CiscoDevice{ObjectMeta: c.Meta(device.Name)}
	switch err := c.Patch(ctx, after, patchOf(device), client.DryRunAll); {
	case err != nil:
		return err
	case existing.DeletionTimestamp != nil:
		return errors.New("a device of that name is being deleted; wait until it has gone")
	case equality.Semantic.DeepEqual(after.Spec, existing.Spec) && maps.Equal(after.Labels, existing.Labels):
		result.Action = unchanged
		return nil
	case !e.update:
		return fmt.Errorf("it exists, at %s, with other settings; add --update to change it", existing.Spec.Address)
	}
	if former := existing.Spec.CredentialSecretRef; former != nil && *former != *after.Spec.CredentialSecretRef {
		result.formerSecret = former.Name
	}
	result.Action = updated
	return nil
}

func (a *app) createSecrets(ctx context.Context, c *cluster.Client, secrets []*corev1.Secret) error {
	var missing []*corev1.Secret
	for _, secret := range secrets {
		secret.Namespace = c.Namespace
		err := c.Create(ctx, secret.DeepCopy(), client.DryRunAll)
		existing := &corev1.Secret{}
		switch {
		case err == nil:
			missing = append(missing, secret)
		case !apierrors.IsAlreadyExists(err):
			return err
		case c.Get(ctx, client.ObjectKeyFromObject(secret), existing) != nil:
			a.Warnf("Secret %s exists and is left as it is, so the password that you gave is not used", secret.Name)
		case strings.TrimRight(string(existing.Data["password"]), "\r\n") != secret.StringData["password"]:
			return fmt.Errorf("nothing was done: Secret %s exists with another password, and other devices may use it; name a new one with --secret, or edit it with kubectl", secret.Name)
		}
	}
	for _, secret := range missing {
		if err := c.Create(ctx, secret); err != nil {
			return err
		}
		a.Notef("%s created", referenceTo(secret))
	}
	return nil
}

// settled reports whether a device is Ready, or has said why not.
func settled(device *v1alpha1.CiscoDevice) bool {
	return cluster.IsReady(device) || cluster.IsStalled(device) || cluster.Ready(device).Reason == v1alpha1.ReasonUnreachable
}

// mountDelay is how long a kubelet may take to mount another Secret in a pool's running worker, which finds it missing until then.
const mountDelay = 2 * time.Minute

// lacksPassword reports whether the user can see that a Secret is missing, or has no password.
func lacksPassword(ctx context.Context, c *cluster.Client, name string) bool {
	secret := &corev1.Secret{}
	err := c.Get(ctx, client.ObjectKey{Namespace: c.Namespace, Name: name}, secret)
	return apierrors.IsNotFound(err) || err == nil && len(secret.Data["password"]) == 0
}

func (a *app) awaitEnrolled(ctx context.Context, c *cluster.Client, e *enrolment, results []enrolled) error {
	live, ready, began, lacking := a.Live(), 0, time.Now(), map[string]bool{}
	mounting := func(secret string) bool {
		if _, asked := lacking[secret]; !asked {
			lacking[secret] = lacksPassword(ctx, c, secret)
		}
		return !lacking[secret] && time.Since(began) < mountDelay
	}
	err := cluster.Poll(ctx, *e.timeout, func(ctx context.Context) (bool, error) {
		devices, err := c.Devices(ctx, cluster.Selection{})
		if err != nil {
			return false, err
		}
		answered := 0
		ready = 0
		for i := range results {
			result := &results[i]
			n := slices.IndexFunc(devices, func(device v1alpha1.CiscoDevice) bool { return device.Name == result.Name })
			if n < 0 {
				continue
			}
			condition := cluster.Ready(&devices[n])
			if result.Ready, result.Reason, result.Message = cluster.IsReady(&devices[n]), condition.Reason, condition.Message; result.Ready {
				ready++
			}
			if settled(&devices[n]) && (condition.Reason != v1alpha1.ReasonCredentialsMissing || !mounting(devices[n].Spec.CredentialSecretRef.Name)) {
				answered++
			}
		}
		live.Show(fmt.Sprintf("waiting for the workers %s %d of %d", ui.Bar(int64(answered), int64(len(results))), answered, len(results)))
		return answered == len(results), nil
	})
	live.Clear()
	if err != nil && !errors.Is(err, cluster.ErrTimeout) {
		return fmt.Errorf("%w; the devices are added, and `kubectl nk status` shows how they fare", err)
	}
	if printErr := a.printEnrolled(c.Namespace, results); printErr != nil || ready == len(results) {
		return printErr
	}
	first := results[slices.IndexFunc(results, func(result enrolled) bool { return !result.Ready })]
	return errors.Join(err, fmt.Errorf("added, but not Ready: %d of %d; try `kubectl nk doctor %s -n %s`, and add --update to correct a setting", len(results)-ready, len(results), first.Name, c.Namespace))
}

func (a *app) printEnrolled(namespace string, results []enrolled) error {
	return a.Print(map[string][]enrolled{"devices": results}, func() {
		rows := [][]string{{"DEVICE", "ACTION", "STATUS", "DETAIL"}}
		for _, result := range results {
			if result.Ready {
				result.Reason = "Ready"
			}
			found := finding{Namespace: namespace, Device: result.Name, Reason: result.Reason, Message: result.Message}
			rows = append(rows, []string{result.Name, result.Action, result.Reason, found.hinted()})
		}
		a.Printf("%s", ui.Table(rows))
	})
}
