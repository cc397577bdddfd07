package main

import (
	"archive/tar"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-containerregistry/pkg/v1/layout"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/validate"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// Compiling for four platforms takes many minutes, so scripts that name their platform stand in for the programs.
func TestAReleaseUnpacksAndMatchesItsChecksums(t *testing.T) {
	r := release{version: "1.2.3", root: "../../../..", authorities: []byte("authorities"), platforms: []platform{{"linux", "amd64"}, {"linux", "arm64"}, {"darwin", "arm64"}}}
	script := func(name string, target platform) string { return fmt.Sprintf("#!/bin/sh\necho %s %s\n", name, target) }
	r.compile = func(target platform, folder string) (err error) {
		for _, program := range must(os.ReadDir(filepath.Join(r.root, "cmd"))) {
			err = errors.Join(err, os.WriteFile(filepath.Join(folder, program.Name()), []byte(script(program.Name(), target)), 0o600))
		}
		return err
	}
	out, unpacked := t.TempDir(), t.TempDir()
	if err := r.writeTo(out); err != nil {
		t.Fatal(err)
	}
	sums, again := string(must(os.ReadFile(filepath.Join(out, "SHA256SUMS")))), must(r.build())
	if strings.Count(sums, "\n") != 5 {
		t.Errorf("want three archives, a chart and an image:\n%s", sums)
	}
	for name, content := range again {
		if !strings.Contains(sums, fmt.Sprintf("%x  %s\n", sha256.Sum256(content), name)) {
			t.Errorf("a second build of %s does not match its checksum", name)
		}
		must(exec.Command("tar", "-xf", filepath.Join(out, name), "-C", unpacked).Output())
	}
	if said := must(exec.Command(filepath.Join(unpacked, "netkubelet_1.2.3_darwin_arm64", "kubectl-nk")).Output()); string(said) != "kubectl-nk {darwin arm64}\n" {
		t.Errorf("the archive's plugin says %q", said)
	}
	for _, folder := range []string{".", "netkubelet_1.2.3_darwin_arm64/charts"} {
		if chart := string(must(os.ReadFile(filepath.Join(unpacked, folder, chartFile)))); !strings.Contains(chart, "\nversion: 1.2.3\nappVersion: 1.2.3\n") {
			t.Errorf("the chart in %s is:\n%s", folder, chart)
		}
	}

	top := must(layout.ImageIndexFromPath(unpacked))
	if err := validate.Index(top); err != nil {
		t.Fatal(err)
	}
	architectures := must(top.ImageIndex(must(top.IndexManifest()).Manifests[0].Digest))
	arm := must(architectures.Image(must(architectures.IndexManifest()).Manifests[1].Digest))
	if config := must(arm.ConfigFile()); config.Architecture != "arm64" || config.Config.User != "65532:65532" || config.Config.Entrypoint[0] != "/netkubelet" {
		t.Errorf("the image is configured as %+v", config)
	}
	files, found := tar.NewReader(mutate.Extract(arm)), map[string]string{}
	for header, err := files.Next(); err == nil; header, err = files.Next() {
		found[header.Name] = string(must(io.ReadAll(files)))
	}
	if found["netkubelet"] != script("netkubelet", platform{"linux", "arm64"}) || found["etc/ssl/certs/ca-certificates.crt"] != "authorities" {
		t.Errorf("the image holds %.100q", found)
	}
	licenses := string(must(os.ReadFile(filepath.Join(unpacked, "netkubelet_1.2.3_linux_arm64", licensesFile))))
	for _, want := range []string{"==== golang.org/x/sys: LICENSE\n\nCopyright", "==== github.com/prometheus/client_golang: NOTICE\n"} {
		if strings.Count(licenses, want) != 1 || !strings.Contains(found[licensesFile], want) {
			t.Errorf("the archive and the image do not each hold %q once", want)
		}
	}
}
