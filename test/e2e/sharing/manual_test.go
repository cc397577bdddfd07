package sharing

import (
	"io/fs"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/netkubelet/netkubelet/test/internal/labtest"
)

// inlineManifest finds whole objects in a page's code blocks and here-documents.
var inlineManifest = regexp.MustCompile("(?ms)^(apiVersion: .*?)^(?:EOF|```)$")

// This lab has every gate open, and allows the examples' addresses. Dry runs store nothing, so nothing dials them.
func TestTheManualsManifestsAreAccepted(t *testing.T) {
	e := labtest.Parallel(t)
	installGrantAPI(e)
	user := e.Kubectl("auth", "whoami", "-o", "jsonpath={.status.userInfo.username}")
	here := "namespace: " + e.Namespace
	local := strings.NewReplacer("namespace: lab", here, "namespace: campus", here, "namespace: voice", here, "your-user-name", user)
	accepts := func(source, manifests string) {
		if _, err := e.TryKubectl(local.Replace(manifests), "apply", "--dry-run=server", "--validate=strict", "-f", "-"); err != nil {
			t.Errorf("%s: %v", source, err)
		}
	}

	manual, inline := os.DirFS(labtest.RepositoryFile("docs")), 0
	e.Must(fs.WalkDir(manual, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		text, err := fs.ReadFile(manual, name)
		switch {
		case strings.HasSuffix(name, ".md"):
			for _, match := range inlineManifest.FindAllStringSubmatch(string(text), -1) {
				accepts(name, match[1])
				inline++
			}
		case name == "examples/argocd-health.yaml":
			patchArgoCD(e, name)
		case name == "examples/inventory.csv":
			accepts(name, inventoryManifests(e, name))
		case strings.HasPrefix(name, "examples/"):
			accepts(name, string(text))
		}
		return err
	}))
	if inline == 0 {
		t.Error("no manifest was found in a page, though security-model.md has one")
	}
}

func patchArgoCD(e *labtest.Env, name string) {
	settings := &corev1.ConfigMap{ObjectMeta: e.Meta("argocd-cm")}
	e.Create(settings)
	e.Kubectl("patch", "configmap", settings.Name, "--patch-file", labtest.RepositoryFile("docs/"+name))
	if e.Get(settings); !strings.Contains(settings.Data["resource.customizations"], "health.lua") {
		e.T.Errorf("%s leaves %v", name, settings.Data)
	}
}

func inventoryManifests(e *labtest.Env, name string) string {
	add := exec.CommandContext(e.Ctx, labtest.Binary("kubectl-nk"), "add", "-f", labtest.RepositoryFile("docs/"+name), "--pool", "campus", "--dry-run",
		"-n", e.Namespace, "--kubeconfig", labtest.Cluster().Dir.Kubeconfig())
	add.Stderr = e.T.Output()
	manifests, err := add.Output()
	e.Must(err)
	return string(manifests)
}
