package labtest

import (
	"fmt"
	"os"
	"strings"

	"github.com/netkubelet/netkubelet/test/lab"
)

// TryKubectl runs kubectl in the test's namespace, and returns both of its streams.
func (e *Env) TryKubectl(stdin string, args ...string) (string, error) {
	return e.tryRun("kubectl", stdin, append([]string{"--namespace", e.Namespace}, args...))
}

// Kubectl runs kubectl in the test's namespace.
func (e *Env) Kubectl(args ...string) string {
	e.T.Helper()
	output, err := e.TryKubectl("", args...)
	e.Must(err)
	return output
}

// TryHelm runs helm in the release's namespace. The chart is at Cluster().Dir.Chart().
func (e *Env) TryHelm(args ...string) (string, error) {
	return e.tryRun("helm", "", append([]string{"--namespace", lab.SystemNamespace}, args...))
}

// SetValues upgrades the release, which all the package's tests share, and waits for the manager.
func (e *Env) SetValues(values ...string) {
	e.T.Helper()
	e.Must(installChart(e.Ctx, values))
}

func (e *Env) tryRun(program, stdin string, args []string) (string, error) {
	command := cluster.Dir.Command(e.Ctx, program, args...)
	command.Stdin = strings.NewReader(stdin)
	output, err := command.CombinedOutput()
	if err != nil {
		err = fmt.Errorf("%s %s: %w\n%s", program, strings.Join(args, " "), err, output)
	}
	return string(output), err
}

// Apply applies YAML with kubectl.
func (e *Env) Apply(manifests string) {
	e.T.Helper()
	e.Must(e.TryApply(manifests))
}

// TryApply is Apply that returns the error, which holds kubectl's message.
func (e *Env) TryApply(manifests string) error {
	_, err := e.TryKubectl(manifests, "apply", "--filename", "-")
	return err
}

// Example reads a file of docs/examples for Apply. It moves what is in namespace "lab" to the
// test's, and replaces texts given as old and new in turn.
func (e *Env) Example(name string, replacements ...string) string {
	e.T.Helper()
	text, err := os.ReadFile(RepositoryFile("docs/examples/" + name))
	e.Must(err)
	return strings.NewReplacer(append(replacements, "namespace: lab\n", "namespace: "+e.Namespace+"\n")...).Replace(string(text))
}
