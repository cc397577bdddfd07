package imagepack

import (
	"archive/tar"
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path"
	"strings"
	"time"

	v1 "github.com/google/go-containerregistry/pkg/v1"

	"github.com/netkubelet/netkubelet/pkg/apphosting/internal/podspec"
)

// Package is a file whose size is known before it is written. Write can be called again.
type Package struct {
	Size  int64
	Write func(io.Writer) error
}

// Options say what to make of an image.
type Options struct {
	Build podspec.Build
	// IOx wraps the image in an IOx package.
	IOx bool
	// MaxBytes bounds the unpacked layers.
	MaxBytes int64
}

// Key names the package that an image gives with these options.
func (o Options) Key(digest string) string {
	recipe, _ := json.Marshal([]any{digest, o.Build, o.IOx}) // Strings and numbers always encode.
	return fmt.Sprintf("%x", sha256.Sum256(recipe))[:24]
}

// Package reads the layers once to measure them, since both a tar and SCP need sizes in advance.
func (i *Image) Package(options Options) (Package, error) {
	if i.ready != nil {
		if !options.Build.IsZero() {
			return Package{}, errors.New("this is a finished package, which is passed on unchanged; remove the container's command, args, workingDir and volumes")
		}
		size, err := i.ready.Size()
		return Package{size, copying(i.ready.Compressed)}, err
	}
	config, err := i.image.ConfigFile()
	if err != nil {
		return Package{}, err
	}
	config = config.DeepCopy()
	var shell shellFinder
	layers, err := i.measure(config.RootFS.DiffIDs, options.MaxBytes, shell.scan)
	if err != nil {
		return Package{}, err
	}
	if layers, err = customise(config, layers, options.Build); err != nil {
		return Package{}, err
	}
	if shell.found() && !options.Build.KeepOutput {
		captureOutput(&config.Config)
	}
	saved, err := dockerSave(config, layers, "netkubelet/app:"+options.Key(i.Digest))
	if err != nil || !options.IOx {
		return saved, err
	}
	return ioxPackage(config, saved)
}

func copying(open func() (io.ReadCloser, error)) func(io.Writer) error {
	return func(w io.Writer) error {
		content, err := open()
		if err != nil {
			return err
		}
		defer content.Close()
		_, err = io.Copy(w, content)
		return err
	}
}

func fixed(content []byte) Package {
	return Package{int64(len(content)), func(w io.Writer) error {
		_, err := w.Write(content)
		return err
	}}
}

// stickyError repeats a reader's failure, which a tar reader in between may have swallowed.
type stickyError struct {
	io.Reader
	err error
}

func (s *stickyError) Read(buffer []byte) (count int, _ error) {
	if s.err == nil {
		count, s.err = s.Reader.Read(buffer)
	}
	return count, s.err
}

// counter fails once more than limit bytes have been written.
type counter struct{ count, limit int64 }

func (c *counter) Write(data []byte) (int, error) {
	if c.count += int64(len(data)); c.count > c.limit {
		return 0, fmt.Errorf("unpacked, the image is larger than the %d MiB that the device has free", c.limit>>20)
	}
	return len(data), nil
}

func (i *Image) measure(diffIDs []v1.Hash, limit int64, scan func(io.Reader) error) ([]Package, error) {
	layers, err := i.image.Layers()
	if err == nil && len(layers) != len(diffIDs) {
		err = errors.New("the image's manifest and configuration disagree about its layers")
	}
	if err != nil {
		return nil, err
	}
	total, measured := &counter{limit: limit}, make([]Package, len(layers))
	for n, layer := range layers {
		before, digest, write := total.count, sha256.New(), copying(layer.Uncompressed)
		content, err := layer.Uncompressed()
		if err == nil {
			err = scan(&stickyError{Reader: io.TeeReader(content, io.MultiWriter(total, digest))})
			_ = content.Close() // It was only read.
		}
		if err != nil {
			return nil, err
		}
		if fmt.Sprintf("%x", digest.Sum(nil)) != diffIDs[n].Hex {
			return nil, fmt.Errorf("layer %d of the image does not match its digest", n+1)
		}
		measured[n] = Package{total.count - before, write}
	}
	return measured, nil
}

// customise overrides the image's command as a kubelet does, and adds the files as a last layer.
func customise(config *v1.ConfigFile, layers []Package, build podspec.Build) ([]Package, error) {
	if len(build.Command) > 0 {
		config.Config.Entrypoint, config.Config.Cmd = build.Command, nil
	}
	if len(build.Args) > 0 {
		config.Config.Cmd = build.Args
	}
	if build.WorkingDir != "" {
		config.Config.WorkingDir = build.WorkingDir
	}
	if len(build.Files) == 0 {
		return layers, nil
	}
	var layer bytes.Buffer
	archive := tar.NewWriter(&layer)
	add := func(header tar.Header, content string) error {
		header.Size, header.ModTime = int64(len(content)), time.Unix(0, 0)
		if err := archive.WriteHeader(&header); err != nil {
			return err
		}
		_, err := io.WriteString(archive, content)
		return err
	}
	var err error
	for _, file := range build.Files {
		name := strings.TrimPrefix(file.Path, "/")
		if !file.Directory {
			err = errors.Join(err, add(tar.Header{Name: name, Mode: int64(file.Mode)}, file.Content))
			continue
		}
		// The marker hides what the image has there, as a mount would.
		err = errors.Join(err, add(tar.Header{Name: name + "/", Typeflag: tar.TypeDir, Mode: int64(file.Mode)}, ""), add(tar.Header{Name: path.Join(name, ".wh..wh..opq")}, ""))
	}
	err = errors.Join(err, archive.Close())
	config.RootFS.DiffIDs = append(config.RootFS.DiffIDs, v1.Hash{Algorithm: "sha256", Hex: fmt.Sprintf("%x", sha256.Sum256(layer.Bytes()))})
	if len(config.History) > 0 {
		config.History = append(config.History, v1.History{CreatedBy: "the Pod's volumes"})
	}
	return append(layers, fixed(layer.Bytes())), err
}
