package labtest

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/netkubelet/netkubelet/test/lab"
)

// dump logs what helps to understand a failure.
func (e *Env) dump() {
	const lines = 25
	var report strings.Builder
	state, _ := e.TryKubectl("", "get", "ciscodevices,pods,events", "--request-timeout=10s")
	fmt.Fprintf(&report, "namespace %s:\n%s", e.Namespace, state)
	logs, _ := filepath.Glob(cluster.Dir.LogFile(e.Namespace + "/*"))
	for _, path := range logs {
		name := strings.TrimSuffix(filepath.Base(path), ".log")
		fmt.Fprintf(&report, "--- log of %s\n%s\n", name, cluster.Dir.LogTail(name, lines))
	}
	logs, _ = filepath.Glob(cluster.Dir.LogFile(lab.SystemNamespace + "/*"))
	for _, path := range logs {
		log, _ := os.ReadFile(path)
		ours := slices.DeleteFunc(strings.Split(string(log), "\n"), func(line string) bool { return !strings.Contains(line, e.Namespace) })
		fmt.Fprintf(&report, "--- the manager about this namespace\n%s\n", strings.Join(ours[max(len(ours)-lines, 0):], "\n"))
	}
	for _, device := range e.devices {
		writes := device.Writes()
		fmt.Fprintf(&report, "--- writes to %s\n", device.Name())
		for _, entry := range writes[max(len(writes)-lines, 0):] {
			fmt.Fprintln(&report, entry.Time.Format("15:04:05.000"), entry.Protocol, entry.Operation, entry.Status)
		}
	}
	e.T.Log(report.String())
}
