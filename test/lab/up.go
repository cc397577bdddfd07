package lab

import (
	"context"
	"errors"
	"fmt"
	"os"

	"golang.org/x/sync/errgroup"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/netkubelet/netkubelet/api/v1alpha1"
)

// UpOptions describe a lab.
type UpOptions struct {
	Fleet
	// Values are Helm values, each as for --set.
	Values []string
}

// Up starts the lab in the background, or adds to the one that runs, and returns once every device
// is Ready. A lab that it started is stopped again if it fails.
func (d Dir) Up(ctx context.Context, options UpOptions, progress *Progress) (err error) {
	if err := options.Validate(); err != nil {
		return err
	}
	if !d.InUse() {
		if _, err := findProduct(); err != nil {
			return err
		}
		if _, err := FindTools(ctx, progress); err != nil {
			return err
		}
		defer func() {
			if err != nil {
				err = errors.Join(err, d.Down(context.WithoutCancel(ctx)))
			}
		}()
		if err := progress.Step("Starting the control plane", func(func(string)) error { return d.launch(ctx) }); err != nil {
			return err
		}
	} else if _, err := os.Stat(d.Kubeconfig()); err != nil {
		return fmt.Errorf("%s is in use by \"netkubelet-lab sim\" or by a lab that is still starting: wait, or choose another --dir", d)
	}
	if err := progress.Step("Installing the chart", func(func(string)) error { return d.InstallChart(ctx, options.Values) }); err != nil {
		return err
	}
	api, err := d.client()
	if err != nil {
		return err
	}
	err = progress.Step("Connecting the simulated devices", func(report func(string)) error {
		objects, err := d.AddFleet(ctx, options.Fleet)
		if err != nil {
			return err
		}
		if err := createMissing(ctx, api, objects); err != nil {
			return err
		}
		return d.await(ctx, api, Namespace, report, func() (string, string, error) { return checkDevices(ctx, api, options.Devices) })
	})
	if err != nil || !options.Controllers {
		return err
	}
	return progress.Step("Connecting the controllers and adopting their devices", func(report func(string)) error {
		return d.await(ctx, api, Namespace, report, func() (string, string, error) { return checkControllers(ctx, api) })
	})
}

// createMissing leaves alone what exists, since the user may have edited it.
func createMissing(ctx context.Context, api client.Client, objects []client.Object) error {
	var devices errgroup.Group
	devices.SetLimit(16)
	for _, object := range objects {
		create := func() error {
			if err := client.IgnoreAlreadyExists(api.Create(ctx, object)); err != nil {
				return fmt.Errorf("creating %s: %w", object.GetName(), err)
			}
			return nil
		}
		if _, isDevice := object.(*v1alpha1.CiscoDevice); isDevice {
			devices.Go(create)
		} else if err := create(); err != nil {
			return errors.Join(err, devices.Wait())
		}
	}
	return devices.Wait()
}
