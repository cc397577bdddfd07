// Command dist builds a release: an archive for each platform, the chart, an image and their checksums. Run it with `make dist`.
package main

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"flag"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

const versionVariable = "github.com/netkubelet/netkubelet/pkg/release.version"

var (
	programs = []string{"kubectl-nk", "netkubelet", "netkubelet-lab"}
	// A version must suit both a chart and an image's tag.
	validVersion = regexp.MustCompile(`^\d+\.\d+\.\d+(-[0-9A-Za-z.-]+)?$`)
)

type platform struct{ os, arch string }

// release is what to build, and from what.
type release struct {
	version   string
	platforms []platform
	// root is the checkout.
	root string
	// authorities is the PEM bundle that the image trusts.
	authorities []byte
	// compile leaves a platform's programs in a folder.
	compile func(target platform, folder string) error
}

func main() {
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "dist:", err)
		os.Exit(1)
	}
}

func run() (err error) {
	version := flag.String("version", "", "the release's version; by default the chart's")
	platforms := flag.String("platforms", "", "OS/ARCH, separated by commas")
	out := flag.String("out", "dist", "the folder to write to")
	flag.Parse()
	r := release{version: cmp.Or(strings.TrimPrefix(*version, "v"), chartVersion()), root: "."}
	if !validVersion.MatchString(r.version) {
		return fmt.Errorf("the version %q is not of the form 1.2.3 or 1.2.3-rc.1", r.version)
	}
	for name := range strings.SplitSeq(*platforms, ",") {
		system, arch, ok := strings.Cut(name, "/")
		if !ok {
			return fmt.Errorf("the platform %q is not of the form linux/amd64", name)
		}
		r.platforms = append(r.platforms, platform{system, arch})
	}
	if r.authorities, err = systemAuthorities(); err != nil {
		return err
	}
	r.compile = r.goBuild
	return r.writeTo(*out)
}

func (r release) goBuild(target platform, folder string) error {
	fmt.Fprintf(os.Stderr, "Building for %s/%s (some minutes the first time)\n", target.os, target.arch)
	return r.goFor(target, "build", "-trimpath", "-ldflags=-s -X "+versionVariable+"="+r.version, "-o", folder+"/", "./cmd/...").Run()
}

func (r release) goFor(target platform, args ...string) *exec.Cmd {
	command := exec.Command("go", args...)
	command.Dir, command.Stderr = r.root, os.Stderr
	command.Env = append(os.Environ(), "CGO_ENABLED=0", "GOOS="+target.os, "GOARCH="+target.arch)
	return command
}

// writeTo writes nothing unless all of the release could be built.
func (r release) writeTo(out string) error {
	artifacts, err := r.build()
	if err != nil {
		return err
	}
	var sums []byte
	for _, name := range slices.Sorted(maps.Keys(artifacts)) {
		sums = fmt.Appendf(sums, "%x  %s\n", sha256.Sum256(artifacts[name]), name)
	}
	artifacts["SHA256SUMS"] = sums
	err = os.MkdirAll(out, 0o755)
	for _, name := range slices.Sorted(maps.Keys(artifacts)) {
		err = errors.Join(err, os.WriteFile(filepath.Join(out, name), artifacts[name], 0o644))
		fmt.Println(filepath.Join(out, name))
	}
	return err
}

func (r release) build() (artifacts map[string][]byte, err error) {
	artifacts, products := map[string][]byte{}, map[string]map[string]file{}
	for _, target := range r.platforms {
		files, err := r.contents(target)
		if err != nil {
			return nil, fmt.Errorf("%s/%s: %w", target.os, target.arch, err)
		}
		name := fmt.Sprintf("netkubelet_%s_%s_%s", r.version, target.os, target.arch)
		artifacts[name+".tar.gz"] = compress(archive(name, files))
		if target.os == "linux" {
			products[target.arch] = files
		}
	}
	if len(products) > 0 {
		if artifacts["netkubelet_"+r.version+"_image.tar"], err = r.image(products); err != nil {
			return nil, err
		}
	}
	chart, err := r.chart()
	artifacts["netkubelet-"+r.version+".tgz"] = compress(archive("", chart))
	return artifacts, err
}

func (r release) contents(target platform) (map[string]file, error) {
	folder, err := os.MkdirTemp("", "netkubelet-dist-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(folder)
	if err := r.compile(target, folder); err != nil {
		return nil, err
	}
	// The manual comes along with the chart, since its commands name the examples and the chart's folder.
	files, err := readTree(os.DirFS(r.root), "LICENSE", "README.md", "docs")
	if err != nil {
		return nil, err
	}
	chart, err := r.chart()
	if err != nil {
		return nil, err
	}
	for name, content := range chart {
		files["charts/"+name] = content
	}
	licenses, err := r.licenses(target)
	if err != nil {
		return nil, err
	}
	files[licensesFile] = file{content: licenses}
	for _, name := range programs {
		content, err := os.ReadFile(filepath.Join(folder, name))
		if err != nil {
			return nil, err
		}
		files[name] = file{content: content, executable: true}
	}
	return files, nil
}
