package sim

import (
	"bytes"
	"crypto/sha512"
	"encoding/hex"
	"io"
	"maps"
	"path"
	"slices"
	"strings"
	"time"
)

const (
	// keptBytes is how much of a file's content is kept; the rest is only measured.
	keptBytes = 1 << 20
	// systemBytes is the space that the operating system takes.
	systemBytes   = 2500 << 20
	rpcSuccessful = "RPC request successful"
)

// file is an entry of the file system, whose keys are paths without a file system or leading slash.
type file struct {
	directory bool
	size      int64
	modified  time.Time
	head      []byte
	sha512    string
	packageKind
}

// readFile measures content. It runs without the lock.
func readFile(content io.Reader) (*file, error) {
	f, digest := &file{modified: time.Now()}, sha512.New()
	measured := &errorKeeper{Reader: io.TeeReader(content, io.MultiWriter(f, digest))}
	f.packageKind = inspectPackage(measured)
	_, _ = io.Copy(io.Discard, measured)
	f.sha512 = hex.EncodeToString(digest.Sum(nil))
	return f, measured.err
}

func (f *file) Write(data []byte) (int, error) {
	f.size += int64(len(data))
	f.head = append(f.head, data[:min(len(data), keptBytes-len(f.head))]...)
	return len(data), nil
}

// errorKeeper tells a broken transfer from content that is merely not an archive.
type errorKeeper struct {
	io.Reader
	err error
}

func (k *errorKeeper) Read(buffer []byte) (int, error) {
	n, err := k.Reader.Read(buffer)
	if err != nil && err != io.EOF {
		k.err = err
	}
	return n, err
}

// localPath turns "flash:/a" or "bootflash:a" into "a". Both names mean the same file system.
func localPath(location string) (string, bool) {
	fileSystem, name, _ := strings.Cut(location, ":")
	return strings.TrimPrefix(path.Clean("/"+name), "/"), fileSystem == "flash" || fileSystem == "bootflash"
}

func (d *Device) fileAt(location string) *file {
	if name, ok := localPath(location); ok {
		return d.files[name]
	}
	return nil
}

// PutFile stores a file such as "flash:/web.tar", and the directories above it.
func (d *Device) PutFile(location string, content []byte) {
	f, _ := readFile(bytes.NewReader(content))
	name, _ := localPath(location)
	d.locked(func() {
		d.files[name] = f
		for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
			d.files[dir] = &file{directory: true, size: 4096, modified: f.modified}
		}
	})
}

// Files lists the paths on the file system, such as "hello.tar".
func (d *Device) Files() []string {
	d.mu.Lock()
	defer d.mu.Unlock()
	return slices.Sorted(maps.Keys(d.files))
}

func (d *Device) freeBytes() int64 {
	if d.faulty(FullFlash, Entry{}) {
		return 0
	}
	free := d.profile.flashBytes - systemBytes
	for _, f := range d.files {
		free -= f.size
	}
	return max(free, 0)
}

func noSuchFile(location string) string {
	return "%Error opening " + location + " (No such file or directory)"
}

func (d *Device) isDirectory(name string) bool {
	return name == "." || name == "" || d.files[name] != nil && d.files[name].directory
}

func (d *Device) deleteFile(_ *Console, args []string) string {
	if d.fileAt(args[0]) == nil {
		return "%Error deleting " + args[0] + " (No such file or directory)"
	}
	name, _ := localPath(args[0])
	delete(d.files, name)
	return ""
}

// copyFile returns the device's error text, or nothing. It lets go of the lock while it downloads.
func (d *Device) copyFile(source, destination string) (problem string) {
	if source == "running-config" && destination == "startup-config" {
		d.saveConfig()
		return ""
	}
	name, ok := localPath(destination)
	if d.isDirectory(name) {
		name = path.Join(name, path.Base(strings.ReplaceAll(source, ":", "/")))
	}
	if !ok || !d.isDirectory(path.Dir(name)) {
		return noSuchFile(destination)
	}
	f := d.fileAt(source)
	if strings.Contains(source, "://") {
		var err error
		if f, err = d.download(source); err != nil {
			return "%Error opening " + source + " (I/O error)"
		}
	} else if f == nil {
		return noSuchFile(source)
	}
	if f.size > d.freeBytes() {
		return "%Error copying " + source + " (Not enough space on device)"
	}
	d.files[name] = f
	return ""
}

// FileContent returns a file of up to 1 MiB, or nil.
func (d *Device) FileContent(location string) (content []byte) {
	d.locked(func() {
		if f := d.fileAt(location); f != nil && f.size <= keptBytes {
			content, _ = io.ReadAll(f.content())
		}
	})
	return content
}

// content is the file's bytes. Past what is kept they are zeros, which is exact for an Image.
func (f *file) content() io.Reader {
	return io.LimitReader(io.MultiReader(bytes.NewReader(f.head), zeros{}), f.size)
}

type zeros struct{}

func (zeros) Read(buffer []byte) (int, error) {
	clear(buffer)
	return len(buffer), nil
}
