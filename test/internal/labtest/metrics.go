package labtest

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
)

// Metric returns the first line of a Pod's metrics that begins with the name and holds all the parts, or "".
func (e *Env) Metric(pod *corev1.Pod, name string, parts ...string) string {
	e.T.Helper()
	for line := range strings.Lines(e.Fetch(pod, 8080, "/metrics")) {
		if strings.HasPrefix(line, name) && !slices.ContainsFunc(parts, func(part string) bool { return !strings.Contains(line, part) }) {
			return line
		}
	}
	return ""
}

// AwaitMetric waits for Metric to find a line.
func (e *Env) AwaitMetric(pod *corev1.Pod, name string, parts ...string) (line string) {
	e.T.Helper()
	e.Eventually(fmt.Sprint("the metric ", name, parts), func() bool {
		line = e.Metric(pod, name, parts...)
		return line != ""
	})
	return line
}
