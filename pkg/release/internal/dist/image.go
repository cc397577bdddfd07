package main

import (
	"bytes"
	"errors"
	"io"
	"maps"
	"os"
	"slices"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/layout"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
	"github.com/google/go-containerregistry/pkg/v1/types"
)

func systemAuthorities() ([]byte, error) {
	for _, path := range []string{os.Getenv("CA_BUNDLE"), "/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt", "/etc/ssl/cert.pem"} {
		if bundle, err := os.ReadFile(path); err == nil || path != "" && path == os.Getenv("CA_BUNDLE") {
			return bundle, err
		}
	}
	return nil, errors.New("this machine has no bundle of certificate authorities for the image; name one in CA_BUNDLE")
}

// image returns an OCI archive with an image for each architecture's files. It is what the Dockerfile builds, and the licences.
func (r release) image(products map[string]map[string]file) ([]byte, error) {
	var architectures v1.ImageIndex = empty.Index
	for _, arch := range slices.Sorted(maps.Keys(products)) {
		image, err := r.imageFor(arch, products[arch])
		if err != nil {
			return nil, err
		}
		architectures = mutate.AppendManifests(architectures, mutate.IndexAddendum{Add: image, Descriptor: v1.Descriptor{Platform: &v1.Platform{OS: "linux", Architecture: arch}}})
	}
	folder, err := os.MkdirTemp("", "netkubelet-image-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(folder)
	tagged := mutate.IndexAddendum{Add: architectures, Descriptor: v1.Descriptor{Annotations: map[string]string{"org.opencontainers.image.ref.name": r.version}}}
	if _, err := layout.Write(folder, mutate.AppendManifests(empty.Index, tagged)); err != nil {
		return nil, err
	}
	files, err := readTree(os.DirFS(folder), ".")
	return archive("", files), err
}

func (r release) imageFor(arch string, product map[string]file) (v1.Image, error) {
	packed := compress(archive("", map[string]file{
		"netkubelet":                        product["netkubelet"],
		"LICENSE":                           product["LICENSE"],
		licensesFile:                        product[licensesFile],
		"etc/ssl/certs/ca-certificates.crt": {content: r.authorities},
	}))
	layer, err := tarball.LayerFromOpener(func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(packed)), nil }, tarball.WithMediaType(types.OCILayer))
	if err != nil {
		return nil, err
	}
	base, err := mutate.ConfigFile(mutate.ConfigMediaType(mutate.MediaType(empty.Image, types.OCIManifestSchema1), types.OCIConfigJSON), &v1.ConfigFile{
		OS: "linux", Architecture: arch, RootFS: v1.RootFS{Type: "layers"},
		Config: v1.Config{Entrypoint: []string{"/netkubelet"}, User: "65532:65532", Labels: map[string]string{
			"org.opencontainers.image.version": r.version, "org.opencontainers.image.licenses": "Apache-2.0",
		}},
	})
	if err != nil {
		return nil, err
	}
	return mutate.AppendLayers(base, layer)
}
