package nxos

import (
	"net/http"
	"strings"
	"testing"

	"github.com/netkubelet/netkubelet/pkg/device"
	"github.com/netkubelet/netkubelet/pkg/driver/internal/canned"
)

// A Pod's annotation can name these directories, and the Pod goes only once its package is removed.
func TestAFileThatCannotBeStoredCountsAsRemoved(t *testing.T) {
	d := canned.Start(t)
	d.Answer(func(http.ResponseWriter, *http.Request) { t.Error("the device received a request") })
	host, err := OpenAppHost(d.Access)
	if err != nil {
		t.Fatal(err)
	}
	defer host.Close()
	for _, path := range []string{"harddisk:/web.tar", "flash:/" + strings.Repeat("long/", 30) + "web.tar"} {
		if err := host.Download(t.Context(), d.Access.Spec.Address, path); device.ClassOf(err) != device.Rejected || !strings.Contains(err.Error(), "lies on bootflash:") {
			t.Errorf("storing %s gives %v", path, err)
		}
		if err := host.RemoveFile(t.Context(), path); err != nil {
			t.Errorf("removing %s gives %v", path, err)
		}
	}
}
