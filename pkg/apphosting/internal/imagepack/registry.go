// Package imagepack turns an image in an OCI registry into a package that a device can install,
// as a stream that needs neither disk nor more than constant memory.
package imagepack

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"strings"
	"time"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	corev1 "k8s.io/api/core/v1"
)

const maxConfigBytes = 4 << 20

// Registry reaches registries for one Pod.
type Registry struct {
	Dial func(ctx context.Context, network, address string) (net.Conn, error)
	// PullSecrets are the keys of each of the Pod's imagePullSecrets.
	PullSecrets  []map[string]string
	Architecture string
}

// transport makes the connections to registries and to servers of packages.
func (r Registry) transport() *http.Transport {
	roots, err := x509.SystemCertPool()
	if err != nil {
		roots = x509.NewCertPool()
	}
	for _, secret := range r.PullSecrets {
		roots.AppendCertsFromPEM([]byte(secret["ca.crt"]))
	}
	return &http.Transport{
		DialContext: r.Dial, TLSClientConfig: &tls.Config{RootCAs: roots, MinVersion: tls.VersionTLS12}, DisableKeepAlives: true, DisableCompression: true,
		TLSHandshakeTimeout: 30 * time.Second, ResponseHeaderTimeout: time.Minute,
	}
}

// encrypted stops the library from falling back on plain HTTP, as it does for private addresses.
type encrypted struct{ http.RoundTripper }

func (e encrypted) RoundTrip(request *http.Request) (*http.Response, error) {
	if host := request.URL.Hostname(); request.URL.Scheme != "https" && host != "localhost" && !net.ParseIP(host).IsLoopback() {
		return nil, fmt.Errorf("%s is not reached without TLS", request.URL.Host)
	}
	return e.RoundTripper.RoundTrip(request)
}

// Image is an image whose manifest has been fetched.
type Image struct {
	image v1.Image
	// Digest is that of the manifest for the device's architecture.
	Digest string
	// ready is the one layer of an artifact that is already a package, such as a signed one.
	ready v1.Layer
}

// Open fetches an image's manifest. A digest, if given, replaces the reference's tag.
// The context must last for as long as the image is read.
func (r Registry) Open(ctx context.Context, reference, digest string) (*Image, error) {
	ref, err := name.ParseReference(reference)
	if err != nil {
		return nil, err
	}
	if digest != "" {
		ref = ref.Context().Digest(digest)
	}
	var image v1.Image
	for _, login := range r.logins(ref.Context()) {
		image, err = remote.Image(ref, remote.WithContext(ctx), remote.WithAuth(login), remote.WithTransport(encrypted{r.transport()}),
			remote.WithPlatform(v1.Platform{OS: "linux", Architecture: r.Architecture}), remote.WithRetryBackoff(remote.Backoff{Steps: 1}))
		if err == nil {
			return r.inspect(image)
		}
	}
	return nil, fmt.Errorf("cannot pull %s: %w", reference, err)
}

func (r Registry) inspect(image v1.Image) (*Image, error) {
	manifest, err := image.Manifest()
	if err != nil {
		return nil, err
	}
	digest, err := image.Digest()
	if err != nil {
		return nil, err
	}
	found := &Image{image: image, Digest: digest.String()}
	if !manifest.Config.MediaType.IsConfig() {
		if len(manifest.Layers) != 1 {
			return nil, fmt.Errorf("it is an artifact of %d files; a package must be its only one", len(manifest.Layers))
		}
		found.ready, err = image.LayerByDigest(manifest.Layers[0].Digest)
		return found, err
	}
	// The library reads a configuration whole, at whatever size the manifest claims; -1 would mean any.
	if size := manifest.Config.Size; size < 0 || size > maxConfigBytes {
		return nil, fmt.Errorf("the image's configuration claims %d bytes, and at most %d MiB are read", size, maxConfigBytes>>20)
	}
	config, err := image.ConfigFile()
	if err == nil && (config.Architecture != r.Architecture || config.OS != "linux") {
		err = fmt.Errorf("the image is for %s/%s, and the device runs linux/%s", config.OS, config.Architecture, r.Architecture)
	}
	return found, err
}

// logins lists those whose server and path match the repository, or else none.
func (r Registry) logins(repository name.Repository) (found []authn.Authenticator) {
	for _, secret := range r.PullSecrets {
		var config struct {
			Auths map[string]authn.AuthConfig `json:"auths"`
		}
		// The API server has checked that these are JSON.
		_ = json.Unmarshal([]byte(cmp.Or(secret[corev1.DockerConfigJsonKey], `{"auths":`+secret[corev1.DockerConfigKey]+`}`)), &config)
		for server, login := range config.Auths {
			host, path, _ := strings.Cut(strings.TrimPrefix(strings.TrimPrefix(server, "https://"), "http://"), "/")
			if path = strings.Trim(path, "/"); path == "v1" || path == "v2" {
				path = ""
			}
			registry, err := name.NewRegistry(host)
			if err == nil && registry.Name() == repository.RegistryStr() && (path == "" || strings.HasPrefix(repository.RepositoryStr()+"/", path+"/")) {
				found = append(found, authn.FromConfig(login))
			}
		}
	}
	if len(found) == 0 {
		return []authn.Authenticator{authn.Anonymous}
	}
	return found
}
