package docs

import (
	"io/fs"
	"slices"
	"testing"

	"sigs.k8s.io/yaml"
)

// CONTRIBUTING says that .ci/run is what a pull request gets.
func TestTheWorkflowCallsTheChecks(t *testing.T) {
	type step struct{ Run string }
	var workflow struct {
		Jobs struct{ Checks struct{ Steps []step } }
	}
	text, err := fs.ReadFile(repository, ".github/workflows/ci.yaml")
	if err == nil {
		err = yaml.Unmarshal(text, &workflow)
	}
	if steps := workflow.Jobs.Checks.Steps; err != nil || !slices.Contains(steps, step{".ci/run"}) {
		t.Errorf("the job's commands are %q: %v", steps, err)
	}
}
