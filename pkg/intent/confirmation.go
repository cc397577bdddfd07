package intent

import (
	"context"
	"fmt"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	configv1alpha1 "github.com/netkubelet/netkubelet/api/config/v1alpha1"
	"github.com/netkubelet/netkubelet/pkg/device"
	"github.com/netkubelet/netkubelet/pkg/internal/intent"
	"github.com/netkubelet/netkubelet/pkg/internal/reconcile"
)

// token names a change on the device. It stays the same until the object or its inputs change.
func (p *pass[T]) token() string {
	return "netkubelet-" + intent.Digest(string(p.Object.GetUID()), fmt.Sprint(p.Object.GetGeneration()), p.intent.hash)
}

// deadline allows for the second that a stored time loses, and one for the device.
func deadline(after time.Duration) metav1.Time {
	return metav1.NewTime(time.Now().Add(after + 2*time.Second))
}

// settleConfirmation deals with a change that may still be undone, so that the running configuration
// can be believed. It returns the zero outcome once it can.
func (p *pass[T]) settleConfirmation(ctx context.Context) reconcile.Outcome {
	pending := p.status.Confirmation
	if pending == nil {
		return reconcile.Outcome{}
	}
	left := time.Until(pending.Deadline.Time)
	switch {
	case pending.Undone && pending.Token == p.token() && (left > 0 || p.served.Health().Err != nil):
		return p.undone()
	case left <= 0:
		return reconcile.Outcome{}
	case !pending.Undone:
		err := p.served.Write(ctx, "confirming "+p.name+" "+p.Object.GetName(), func(ctx context.Context) error {
			return p.use(ctx, func(ctx context.Context, session device.Configurator) error {
				return session.ConfirmConfig(ctx, pending.Token)
			})
		})
		if err == nil {
			return reconcile.Outcome{}
		}
	}
	return reconcile.Progressing(configv1alpha1.IntentVerifying, configv1alpha1.IntentReasonConfirming,
		"waiting for %s to keep or undo the last change, by %s", p.served.Name, pending.Deadline.UTC().Format(time.RFC3339)).After(min(left, time.Second))
}
