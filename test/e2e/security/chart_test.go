package security

import (
	"flag"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/netkubelet/netkubelet/test/internal/labtest"
	"github.com/netkubelet/netkubelet/test/lab"
	"github.com/netkubelet/netkubelet/test/sim"
)

var update = flag.Bool("update", false, "rewrite testdata/rbac.yaml")

const readWrite = "topology.workerAccounts.networkManagement.accessMode=readWrite"

func TestRBACIsPinnedAndDoesNotVary(t *testing.T) {
	e := labtest.Parallel(t)
	render := func(values string) string {
		text, err := e.TryHelm("template", lab.Release, labtest.Cluster().Dir.Chart(), "--show-only", "templates/rbac.yaml", "--set", values)
		e.Must(err)
		return text
	}
	const golden = "testdata/rbac.yaml"
	if *update {
		e.Must(os.WriteFile(golden, []byte(render("replicaCount=1")), 0o644))
	}
	want, err := os.ReadFile(golden)
	e.Must(err)
	for _, values := range []string{"replicaCount=1", readWrite + ",gnoi.enableWriteClass=true,gnoi.enableSoftwareUpgrade=true,topology.workerAccounts.appHosting.accessMode=disabled"} {
		if diff := cmp.Diff(string(want), render(values)); diff != "" {
			t.Errorf("with %s the RBAC differs; if that is meant, run this test with -update:\n%s", values, diff)
		}
	}
}

func TestHelmRefusesWhatCannotWork(t *testing.T) {
	e := labtest.Parallel(t)
	e.AddDevice(sim.Options{})
	upgrade := func(values string) (string, error) {
		return e.TryHelm("upgrade", lab.Release, labtest.Cluster().Dir.Chart(), "--dry-run=server", "--hide-secret", "--disable-openapi-validation", "--set", values)
	}
	for values, want := range map[string]string{
		"gnoi.enableWriteClass=true":                              "accessMode=readWrite",
		"gnoi.enableSoftwareUpgrade=true":                         "accessMode=readWrite",
		"aggregator.enabled=true":                                 "spec.worker.pool",
		"topology.workerAccounts.appHosting.accessMode=write":     "readWrite",
		"gnoi.enableWriteclass=true":                              "enableWriteclass",
		"nameOverride=other":                                      "while CiscoDevices exist",
		"config.leaseNamespace=other":                             "while CiscoDevices exist",
		"topology.workerAccounts.appHosting.serviceAccountName=x": "while CiscoDevices exist",
	} {
		_, err := upgrade(values)
		e.Refused(values, err, want)
	}
	notes, err := upgrade("topology.enabled=false,rbac.profile=default")
	if e.Must(err); !strings.Contains(notes, "strict model is always on") {
		t.Error("topology.enabled and rbac.profile were taken without a note")
	}
}
