package manager

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"path"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"github.com/netkubelet/netkubelet/api/v1alpha1"
	"github.com/netkubelet/netkubelet/pkg/internal/kube"
)

// discovery returns an API server's pages for all the kinds of our scheme, by path.
func discovery() map[string]any {
	scheme, groups := kube.NewScheme(), &metav1.APIGroupList{}
	pages := map[string]any{"/api": &metav1.APIVersions{Versions: []string{"v1"}}, "/apis": groups}
	for _, version := range scheme.PrioritizedVersionsAllGroups() {
		resources := &metav1.APIResourceList{GroupVersion: version.String()}
		for kind := range scheme.KnownTypes(version) {
			resources.APIResources = append(resources.APIResources, metav1.APIResource{Name: strings.ToLower(kind) + "s", Kind: kind})
		}
		if version.Group == "" {
			pages["/api/v1"] = resources
			continue
		}
		pages[path.Join("/apis", version.String())] = resources
		groups.Groups = append(groups.Groups, metav1.APIGroup{Name: version.Group, Versions: []metav1.GroupVersionForDiscovery{{GroupVersion: version.String(), Version: version.Version}}})
	}
	return pages
}

func TestTheManagerWaitsForItsCRDs(t *testing.T) {
	const refusals = 2
	var asked atomic.Int32
	pages, late := discovery(), path.Join("/apis", v1alpha1.GroupVersion.String())
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		page, known := pages[r.URL.Path]
		if !known || r.URL.Path == late && asked.Add(1) <= refusals {
			http.NotFound(w, r)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(page)
	}))
	defer server.Close()
	kubeconfig := filepath.Join(t.TempDir(), "kubeconfig")
	t.Setenv("KUBECONFIG", kubeconfig)
	if err := clientcmd.WriteToFile(clientcmdapi.Config{
		Clusters: map[string]*clientcmdapi.Cluster{"test": {Server: server.URL}},
		Contexts: map[string]*clientcmdapi.Context{"test": {Cluster: "test"}}, CurrentContext: "test",
	}, kubeconfig); err != nil {
		t.Fatal(err)
	}

	// The server has no objects, so the manager gets as far as its first read.
	err := Run(t.Context(), Options{
		Process:  kube.Process{Namespace: "system", PodName: "manager", LogLevel: "error", MetricsAddress: "0"},
		Settings: `{"release": "test", "worker": {"image": "test"}, "policies": ["test"], "enforcementIntervalSeconds": 1}`,
	})
	if err == nil || !strings.Contains(err.Error(), "the installation's identity") || asked.Load() <= refusals {
		t.Errorf("after asking %d times for kinds that the first %d replies lack, the manager ended with: %v", asked.Load(), refusals, err)
	}
}
