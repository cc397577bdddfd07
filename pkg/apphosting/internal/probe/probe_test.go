package probe

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"

	corev1 "k8s.io/api/core/v1"
)

func TestOnlyTheAppsOwnFailureRestartsIt(t *testing.T) {
	for name, c := range map[string]struct {
		// A request to the device outwaits a silence of less than 30 s, as TCP does.
		silence  time.Duration
		appFails bool
	}{
		"a short blackhole": {silence: 8 * time.Second},
		"a long blackhole":  {silence: 100 * time.Second},
		"a dead app":        {appFails: true},
		"both":              {silence: 100 * time.Second, appFails: true},
	} {
		synctest.Test(t, func(t *testing.T) {
			mended := time.Now().Add(c.silence)
			answer := func(timeout time.Duration) error {
				if time.Sleep(min(time.Until(mended), timeout)); time.Now().Before(mended) {
					return errors.New("timed out")
				}
				return nil
			}
			prober := Start(t.Context(), Target{
				Container: &corev1.Container{LivenessProbe: &corev1.Probe{
					ProbeHandler: corev1.ProbeHandler{Exec: &corev1.ExecAction{}}, PeriodSeconds: 1, FailureThreshold: 3,
				}},
				Exec: func(_ context.Context, _ []string, timeout time.Duration) error {
					if c.appFails {
						return errors.New("connection refused")
					}
					return answer(timeout)
				},
				ReachDevice: func(context.Context) error { return answer(30 * time.Second) },
				Failed:      func(string) {}, Changed: func() {},
			}, Result{})
			time.Sleep(5 * time.Minute)
			if dead := prober.Result().Dead; (dead == "liveness") != c.appFails {
				t.Errorf("%s: the verdict is %q", name, dead)
			}
		})
	}
}

func TestAFailureThatTheAppReportedIsBelievedAtOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		tries := 0
		prober := Start(t.Context(), Target{
			Container: &corev1.Container{LivenessProbe: &corev1.Probe{ProbeHandler: corev1.ProbeHandler{Exec: &corev1.ExecAction{}}, FailureThreshold: 1}},
			Exec: func(context.Context, []string, time.Duration) error {
				tries++
				return Answer("the command exited with 1")
			},
			ReachDevice: func(context.Context) error {
				t.Error("the device was asked, although the app had answered")
				return nil
			},
			Failed: func(string) {}, Changed: func() {},
		}, Result{})
		if synctest.Wait(); prober.Result().Dead != "liveness" || tries != 1 {
			t.Errorf("after %d tries the verdict is %+v", tries, prober.Result())
		}
	})
}
