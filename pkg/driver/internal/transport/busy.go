package transport

import (
	"context"
	"time"

	"github.com/netkubelet/netkubelet/pkg/device"
)

// lockPatience is how long a device may keep its datastore locked while it re-reads its configuration.
const lockPatience = 2 * time.Minute

// WhileBusy repeats attempt for as long as the device says that it is busy and did nothing.
func WhileBusy(ctx context.Context, attempt func() error) error {
	return WhileLocked(ctx, func(err error) bool { return device.ClassOf(err) == device.Busy }, attempt)
}

// WhileLocked is WhileBusy for a client with a narrower test of what is worth waiting for.
func WhileLocked(ctx context.Context, locked func(error) bool, attempt func() error) error {
	giveUp := time.Now().Add(lockPatience)
	for pause := 200 * time.Millisecond; ; pause = min(2*pause, 5*time.Second) {
		err := attempt()
		if !locked(err) || time.Now().After(giveUp) || !Pause(ctx, pause) {
			return err
		}
	}
}

// Pause waits, and reports whether the context is still live.
func Pause(ctx context.Context, duration time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(duration):
		return true
	}
}
