// Package projected reads and watches the volumes that a kubelet projects into a Pod.
//
// The kubelet writes each generation of a volume into a new folder and then
// points the link "..data" at it, so the link's target names the generation.
package projected

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"time"
)

const (
	// pollInterval is how often a Watcher looks at the links.
	pollInterval = 5 * time.Second
	// MaxSessionAge is how long a consumer may keep a session, even if no file changes.
	MaxSessionAge = 15 * time.Minute

	dataLink     = "..data"
	readAttempts = 5
)

// Generation names the volume's present contents. It is empty where there is no volume.
func Generation(volume string) string {
	target, _ := os.Readlink(filepath.Join(volume, dataLink))
	return target
}

// Read returns a volume's files by their relative paths, all from one generation.
// A volume that is absent, as an optional Secret's may be, has no files.
func Read(volume string) (map[string][]byte, error) {
	for range readAttempts {
		generation := Generation(volume)
		if generation == "" {
			return map[string][]byte{}, nil
		}
		files, err := readTree(os.DirFS(filepath.Join(volume, generation)))
		// The kubelet removes a generation only after moving the link away from it.
		if Generation(volume) == generation {
			return files, err
		}
	}
	return nil, errors.New(volume + " keeps changing while it is read")
}

func readTree(tree fs.FS) (map[string][]byte, error) {
	files := map[string][]byte{}
	err := fs.WalkDir(tree, ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files[path], err = fs.ReadFile(tree, path)
		}
		return err
	})
	return files, err
}

// Watcher notices new generations of volumes. It reads links and never opens a value.
type Watcher struct {
	roots   []string
	seen    map[string]string
	changed chan struct{}
}

// NewWatcher watches each root that is a volume, and each volume directly below a root.
// It reports what changes after this call.
func NewWatcher(roots ...string) *Watcher {
	watcher := &Watcher{roots: roots, changed: make(chan struct{}, 1)}
	watcher.seen = watcher.generations()
	return watcher
}

// Changed delivers one signal for any number of changes since the last was taken.
func (w *Watcher) Changed() <-chan struct{} { return w.changed }

// Run polls until the context ends.
func (w *Watcher) Run(ctx context.Context) {
	ticker := time.NewTicker(pollInterval)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
			w.poll()
		}
	}
}

func (w *Watcher) poll() {
	now := w.generations()
	if maps.Equal(now, w.seen) {
		return
	}
	w.seen = now
	select {
	case w.changed <- struct{}{}:
	default:
	}
}

func (w *Watcher) generations() map[string]string {
	found := map[string]string{}
	for _, root := range w.roots {
		if generation := Generation(root); generation != "" {
			found[root] = generation
			continue
		}
		entries, _ := os.ReadDir(root) // A root that is absent holds no volume.
		for _, entry := range entries {
			volume := filepath.Join(root, entry.Name())
			found[volume] = Generation(volume)
		}
	}
	return found
}
