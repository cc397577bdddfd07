package sim

import (
	"cmp"
	"context"
	"math"
	"slices"
	"time"
)

// serve is the gate for every protocol; the caller must not hold the lock. It journals the request,
// applies the faults that all protocols share, and runs handle with the lock. handle may complete e.
// When serve returns false, the caller drops the connection without answering.
func (d *Device) serve(ctx context.Context, e *Entry, handle func()) (answer bool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	boot := d.boot
	if d.booting || d.closed || d.cutOff {
		return false
	}
	e.Time = time.Now()
	e.Body = e.Body[:min(len(e.Body), maxJournalText)]
	if len(d.journal.entries) == maxJournalEntries {
		d.journal.entries = slices.Delete(d.journal.entries, 0, maxJournalEntries/10)
	}
	d.journal.entries = append(d.journal.entries, e)
	if e.Mutating {
		e.Overlapped = d.journal.writing > 0
		d.journal.writing++
		defer func() { d.journal.writing-- }()
	}
	for _, observe := range d.observers {
		received := *e
		d.unlocked(func() { observe(received) })
	}

	if d.faulty(LostRequest, *e) {
		e.Fault = LostRequest
		return false
	}
	if hang := d.fault(Hang, *e); hang != nil {
		e.Fault = Hang
		d.unlocked(func() {
			select {
			case <-time.After(cmp.Or(hang.Delay, math.MaxInt64)):
			case <-ctx.Done():
			case <-boot.Done():
			case <-hang.cleared:
			}
		})
		return false
	}
	if slow := d.fault(Slow, *e); slow != nil {
		d.work(cmp.Or(slow.Delay, defaultSlowDelay))
	}
	if boot.Err() != nil {
		e.Fault = PowerCycle
		return false
	}
	handle()
	if d.faulty(LostReply, *e) {
		e.Fault = LostReply
		return false
	}
	d.damage(ctx, e)
	return boot.Err() == nil
}
