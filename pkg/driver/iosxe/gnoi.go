package iosxe

import (
	"context"
	"errors"
	"fmt"
	"strings"

	gnoifile "github.com/openconfig/gnoi/file"

	opsv1alpha1 "github.com/netkubelet/netkubelet/api/ops/v1alpha1"
	"github.com/netkubelet/netkubelet/pkg/device"
)

// lacksGNOI reports whether an equivalent should be used. It is asked for each call, since a
// device also answers Unimplemented while a service is switched off.
func lacksGNOI(err error) bool {
	switch device.ClassOf(err) {
	case device.Unsupported, device.Unreachable, device.Untrusted, device.Misconfigured:
		return true
	}
	return false
}

// probe asks a service something harmless, twice if need be, so that one dropped connection does not change a call's route.
func probe[Reply any](ctx context.Context, ask func(context.Context) (Reply, error)) error {
	_, err := ask(ctx)
	if device.ClassOf(err) == device.Unreachable {
		_, err = ask(ctx)
	}
	return err
}

// noEquivalent keeps a passing fault of the gRPC server from reading as a missing feature.
func noEquivalent(cause error, format string, args ...any) error {
	what := fmt.Sprintf(format, args...)
	if device.ClassOf(cause) == device.Unsupported {
		return device.Errorf(device.Unsupported, "%s needs a gNOI service that the device lacks, and has no RESTCONF or CLI equivalent", what)
	}
	return fmt.Errorf("%s needs gNOI: %w", what, cause)
}

func gnoiCall(probed error, send func(context.Context) error) (device.Call, error) {
	return device.Call{Via: opsv1alpha1.ViaGNOI, Send: send}, explainProvisioning(probed)
}

var errUnprovisioned = errors.New("the device's gNOI server has not been provisioned; give it a certificate with a ProvisionCertificate action, or set its trustpoint by hand")

func explainProvisioning(err error) error {
	if err != nil && strings.Contains(err.Error(), "has not been provisioned") {
		return device.Errorf(device.Rejected, "%w", errUnprovisioned)
	}
	return err
}

// hasFileService probes with a read, since a copy that fails halfway cannot change its route.
func (i *inspector) hasFileService(ctx context.Context, path string) (bool, error) {
	err := probe(ctx, func(ctx context.Context) ([]*gnoifile.StatInfo, error) { return i.gnoi.Stat(ctx, path) })
	if lacksGNOI(err) || device.ClassOf(err) == device.NotFound {
		return !lacksGNOI(err), nil
	}
	return err == nil, err
}

// hasOSService does not take a certificate that fails for a missing service.
func (o *operator) hasOSService(ctx context.Context) (bool, error) {
	err := probe(ctx, o.gnoi.Verify)
	if class := device.ClassOf(err); class == device.Unsupported || class == device.Unreachable {
		return false, nil
	}
	return err == nil, explainProvisioning(err)
}
