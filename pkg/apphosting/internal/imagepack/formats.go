package imagepack

import (
	"archive/tar"
	"compress/gzip"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"time"

	v1 "github.com/google/go-containerregistry/pkg/v1"
)

const tarBlock = 512

type member struct {
	name string
	Package
}

// archiveOf needs names of under 100 characters, which take one block of header each.
func archiveOf(members ...member) Package {
	size := int64(2 * tarBlock)
	for _, m := range members {
		size += tarBlock + (m.Size+tarBlock-1)/tarBlock*tarBlock
	}
	return Package{size, func(w io.Writer) error {
		archive := tar.NewWriter(w)
		for _, m := range members {
			if err := archive.WriteHeader(&tar.Header{Name: m.name, Size: m.Size, Mode: 0o644, ModTime: time.Unix(0, 0), Format: tar.FormatGNU}); err != nil {
				return err
			}
			if err := m.Write(archive); err != nil {
				return err
			}
		}
		return archive.Close()
	}}
}

// dockerSave writes the classic layout, since some releases refuse the OCI one.
func dockerSave(config *v1.ConfigFile, layers []Package, tag string) (Package, error) {
	var members []member
	var names []string
	parent := ""
	for n, layer := range layers {
		id := fmt.Sprintf("%x", sha256.Sum256([]byte(parent+" "+config.RootFS.DiffIDs[n].String())))
		description := fmt.Sprintf(`{"id":%q,"parent":%q}`, id, parent)
		members = append(members, member{id + "/VERSION", fixed([]byte("1.0"))}, member{id + "/json", fixed([]byte(description))}, member{id + "/layer.tar", layer})
		names, parent = append(names, id+"/layer.tar"), id
	}
	encoded, configErr := json.Marshal(config)
	configName := fmt.Sprintf("%x.json", sha256.Sum256(encoded))
	manifest, err := json.Marshal([]map[string]any{{"Config": configName, "RepoTags": []string{tag}, "Layers": names}})
	return archiveOf(append(members, member{configName, fixed(encoded)}, member{"manifest.json", fixed(manifest)})...), errors.Join(configErr, err)
}

const descriptor = `descriptor-schema-version: "2.7"
info:
  name: app
  version: "1.0"
app:
  type: docker
  cpuarch: %s
  resources:
    profile: custom
    network:
      - interface-name: eth0
  startup:
    rootfs: rootfs.tar
    target: %s
`

func ioxPackage(config *v1.ConfigFile, saved Package) (Package, error) {
	target, err := json.Marshal(append(append([]string{}, config.Config.Entrypoint...), config.Config.Cmd...))
	if err != nil {
		return Package{}, err
	}
	yaml := fmt.Appendf(nil, descriptor, map[string]string{"arm64": "aarch64", "amd64": "x86_64"}[config.Architecture], target)

	// Without compression the size of a gzip depends only on the length of its content, so zeros can measure it.
	rootfs, measured := archiveOf(member{"rootfs.tar", saved}), &counter{limit: 1 << 62}
	if err := stored(measured, func(w io.Writer) error {
		_, err := io.CopyN(w, zeros{}, rootfs.Size)
		return err
	}); err != nil {
		return Package{}, err
	}
	digest := sha256.New()
	artifacts := Package{measured.count, func(w io.Writer) error {
		digest.Reset()
		return stored(io.MultiWriter(w, digest), rootfs.Write)
	}}
	// The list of digests comes last, when that of the artifacts is known.
	list := func() []byte {
		return fmt.Appendf(nil, "SHA256(artifacts.tar.gz)= %x\nSHA256(package.yaml)= %x\n", digest.Sum(nil), sha256.Sum256(yaml))
	}
	digests := Package{int64(len(list())), func(w io.Writer) error { return fixed(list()).Write(w) }}
	return archiveOf(member{"package.yaml", fixed(yaml)}, member{"artifacts.tar.gz", artifacts}, member{"package.mf", digests}), nil
}

func stored(w io.Writer, write func(io.Writer) error) error {
	wrapped, err := gzip.NewWriterLevel(w, gzip.NoCompression)
	if err == nil {
		err = write(wrapped)
	}
	if err != nil {
		return err
	}
	return wrapped.Close()
}

type zeros struct{}

func (zeros) Read(buffer []byte) (int, error) {
	clear(buffer)
	return len(buffer), nil
}
