package worker

import (
	"context"
	"errors"
	"log/slog"
	"reflect"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/netkubelet/netkubelet/api/v1alpha1"
	"github.com/netkubelet/netkubelet/pkg/device"
	"github.com/netkubelet/netkubelet/pkg/internal/netguard"
)

const (
	probeTimeout    = 30 * time.Second
	firstProbeRetry = time.Second
	maxProbeRetry   = 15 * time.Second
	// minProbeGap bounds the requests that a stream of Recheck calls can cause.
	minProbeGap = 500 * time.Millisecond

	startsPerSecond    = 50
	appWorkerHeadStart = 15 * time.Second
)

// An app worker's polls show an outage sooner than its probes could.
var probeIntervals = map[v1alpha1.Plane]time.Duration{v1alpha1.PlaneNetwork: time.Minute, v1alpha1.PlaneAppHosting: 5 * time.Minute}

var errNotProbed = device.Errorf(device.Busy, "the device is being contacted")

// Health is the result of the latest probe.
type Health struct {
	// Err is nil when the device is reachable, logged in and identified. Its class is Busy before the first probe.
	Err error
	// Facts are the last that the right device gave. They outlive a failed probe.
	Facts device.Facts

	generation int64
	address    string
	// verified is when the claims were last read.
	verified time.Time
}

// Reason names the state as the CiscoDevice's status does.
func (h Health) Reason() string {
	if h.Err == nil {
		return v1alpha1.ReasonConnected
	}
	if _, refused := errors.AsType[*netguard.Refusal](h.Err); refused {
		return v1alpha1.ReasonAddressRefused
	}
	switch {
	case errors.Is(h.Err, errUnclaimed):
		return v1alpha1.ReasonClaiming
	case errors.Is(h.Err, errClaimed):
		return v1alpha1.ReasonChassisClaimed
	}
	switch device.ClassOf(h.Err) {
	case device.Unauthorized:
		return v1alpha1.ReasonLoginRefused
	case device.Untrusted:
		return v1alpha1.ReasonUntrusted
	case device.Misconfigured:
		return v1alpha1.ReasonCredentialsMissing
	case device.WrongDevice:
		return v1alpha1.ReasonIdentityMismatch
	case device.BadReply, device.NotFound, device.Rejected, device.Unsupported:
		return v1alpha1.ReasonUnexpectedReply
	default:
		return v1alpha1.ReasonUnreachable
	}
}

// Health returns the result of the latest probe.
func (d *Device) Health() Health {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.health
}

// Recheck asks for a probe now. Sessions call it when a request cannot reach the device.
func (d *Device) Recheck() { d.recheck.send() }

func (d *Device) probeLoop() {
	if !d.awaitTurn() {
		return
	}
	retry := firstProbeRetry
	for {
		delay := wait.Jitter(probeIntervals[d.worker.Plane], 0.2)
		if d.probe(false) {
			retry = firstProbeRetry
		} else {
			delay, retry = retry, min(2*retry, maxProbeRetry)
		}
		if !pause(d.ctx, minProbeGap, nil) || !pause(d.ctx, delay-minProbeGap, d.recheck) {
			return
		}
	}
}

// awaitTurn spreads a pool's first contacts, so that neither the AAA server nor the API server gets them at once.
func (d *Device) awaitTurn() bool {
	// On a new device the app worker goes first, so that the chassis is reported for claiming once.
	if d.worker.Plane == v1alpha1.PlaneNetwork && awaitsAppWorker(d.Object()) && !pause(d.ctx, appWorkerHeadStart, d.recheck) {
		return false
	}
	return d.worker.starts.Wait(d.ctx) == nil
}

func awaitsAppWorker(object *v1alpha1.CiscoDevice) bool {
	status := &object.Status
	report := status.Report(v1alpha1.PlaneAppHosting)
	return status.Facts == nil && status.Workers.AppHosting != "" && (report == nil || report.Reason == v1alpha1.ReasonClaiming)
}

// probe reads the claims only before a write or when something has changed, so that a fleet at rest asks the API server nothing.
func (d *Device) probe(beforeWrite bool) (healthy bool) {
	d.probing.Lock()
	defer d.probing.Unlock()
	object, before := d.Object(), d.Health()
	ctx, cancel := context.WithTimeout(d.ctx, probeTimeout)
	defer cancel()
	var facts device.Facts
	err := d.worker.facts.use(ctx, d, func(ctx context.Context, reader device.FactsReader) (err error) {
		facts, err = reader.Facts(ctx)
		return err
	})
	if d.ctx.Err() != nil {
		return false
	}
	after := Health{Err: err, Facts: before.Facts, generation: object.Generation, address: addressOf(object), verified: before.verified}
	if err == nil && (beforeWrite || before.Err != nil || before.generation != after.generation || !slices.Equal(facts.Serials, before.Facts.Serials)) {
		err = d.checkIdentity(ctx, object, facts.Serials)
		after.Err, after.verified = err, time.Now()
	}
	if err == nil {
		after.Facts = facts
	} else if beforeWrite {
		d.Recheck()
	}
	d.mu.Lock()
	d.health = after
	d.mu.Unlock()

	setUp(d.worker.Namespace, d.Name, err == nil)
	d.Report(func(report *v1alpha1.WorkerReport) { describe(report, after, facts, object) })
	// Our own writes change UnsavedConfig, which is no news to those who made them.
	before.Facts.UnsavedConfig = after.Facts.UnsavedConfig
	if before.Reason() != after.Reason() || before.generation != after.generation || !reflect.DeepEqual(before.Facts, after.Facts) {
		slog.Info("The device's health changed", "device", d.Name, "reason", after.Reason(), "error", err)
		d.notify()
	}
	return err == nil
}
