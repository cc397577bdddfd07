package lab

import (
	"errors"
	"net/http/httptest"
	"os"

	"github.com/netkubelet/netkubelet/test/sim"
	"github.com/netkubelet/netkubelet/test/sim/registry"
)

const exampleVersion, exampleSize = "17.18.3", 16 << 20

// exampleImageFile holds the reference of the image in the lab's registry.
func (d Dir) exampleImageFile() string { return d.path("example-image") }

// serveExamples offers an app's image and a software image, and writes where they are into the lab's folder.
func (d Dir) serveExamples() (stop func(), err error) {
	images := registry.Start()
	software := httptest.NewServer(sim.ImageHandler(exampleVersion, exampleSize))
	hello, pushErr := images.Push("hello:1.0", 0, "amd64", "arm64")
	return func() { images.Close(); software.Close() }, errors.Join(pushErr,
		os.WriteFile(d.exampleImageFile(), []byte(hello+"\n"), 0o644),
		os.WriteFile(d.path("example-software.url"), []byte(software.URL+"/cat9k_iosxe.17.18.03.SPA.bin\n"), 0o644),
		os.WriteFile(d.path("example-software.sha256"), []byte(sim.ImageDigest(exampleVersion, exampleSize)+"\n"), 0o644))
}
