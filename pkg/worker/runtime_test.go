package worker

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"testing"

	"github.com/netkubelet/netkubelet/api/v1alpha1"
	"github.com/netkubelet/netkubelet/pkg/internal/kube"
)

func TestAWorkerTunesTheRuntimeUnlessTheEnvironmentDoes(t *testing.T) {
	server := httptest.NewServer(http.NotFoundHandler())
	defer server.Close()
	kubeconfig := filepath.Join(t.TempDir(), "kubeconfig")
	t.Setenv("KUBECONFIG", kubeconfig)
	text := `{current-context: test, contexts: [{name: test, context: {cluster: test}}], clusters: [{name: test, cluster: {server: "` + server.URL + `"}}]}`
	if err := os.WriteFile(kubeconfig, []byte("---\n"+text), 0o600); err != nil {
		t.Fatal(err)
	}
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	defer debug.SetGCPercent(debug.SetGCPercent(100))

	for _, test := range []struct {
		plane                    v1alpha1.Plane
		cores                    int
		envThreads, envPercent   string
		wantThreads, wantPercent int
	}{
		{v1alpha1.PlaneAppHosting, 8, "", "", 1, 70},
		{v1alpha1.PlaneNetwork, 8, "", "", 4, 70},
		{v1alpha1.PlaneNetwork, 2, "", "", 2, 70},
		{v1alpha1.PlaneAppHosting, 8, "8", "100", 8, 100},
	} {
		t.Setenv("GOMAXPROCS", test.envThreads)
		t.Setenv("GOGC", test.envPercent)
		runtime.GOMAXPROCS(test.cores)
		// The server knows no kinds, so the worker stops when it first asks.
		err := Run(t.Context(), Options{
			Process: kube.Process{Namespace: "lab", PodName: "worker", LogLevel: "error", MetricsAddress: "0"},
			Plane:   test.plane, Name: "worker", Mode: v1alpha1.AccessReadOnly, Installation: "test", ClaimsNamespace: "system",
		}, nil)
		if threads, percent := runtime.GOMAXPROCS(0), debug.SetGCPercent(100); threads != test.wantThreads || percent != test.wantPercent {
			t.Errorf("%+v: %d threads and GOGC=%d when the worker ended with: %v", test, threads, percent, err)
		}
	}
}
