package labtest

import (
	"net/http/httptest"

	"github.com/netkubelet/netkubelet/test/sim"
)

// ServeImage serves a software image until the test ends, and returns its URL and SHA-256 digest.
func (e *Env) ServeImage(version string, size int64) (url, digest string) {
	server := httptest.NewServer(sim.ImageHandler(version, size))
	e.T.Cleanup(server.Close)
	return server.URL + "/image.bin", sim.ImageDigest(version, size)
}
