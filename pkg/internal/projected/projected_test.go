package projected

import (
	"os"
	"path/filepath"
	"strconv"
	"testing"
	"testing/synctest"
	"time"

	"github.com/netkubelet/netkubelet/pkg/internal/projected/projectedtest"
)

func TestWatcherCoalescesChanges(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		root := t.TempDir()
		projectedtest.Write(t, filepath.Join(root, "a"), map[string]string{"password": "one"})
		watcher := NewWatcher(root)
		go watcher.Run(t.Context())
		signalsAfterPoll := func() int {
			<-time.After(pollInterval)
			synctest.Wait()
			return len(watcher.Changed())
		}
		if got := signalsAfterPoll(); got != 0 {
			t.Fatalf("%d signals with nothing changed", got)
		}
		for _, volume := range []string{"a", "b"} {
			projectedtest.Write(t, filepath.Join(root, volume), map[string]string{"password": "two"})
			if got := signalsAfterPoll(); got != 1 {
				t.Fatalf("%d signals after volume %s changed, want 1", got, volume)
			}
		}
		<-watcher.Changed()
		if got := signalsAfterPoll(); got != 0 {
			t.Fatalf("%d signals after the change was taken", got)
		}
	})
}

func TestWatcherNeedsNoValue(t *testing.T) {
	volume := t.TempDir()
	watcher := NewWatcher(volume)
	if err := os.Symlink("..nowhere", filepath.Join(volume, dataLink)); err != nil {
		t.Fatal(err)
	}
	if watcher.poll(); len(watcher.Changed()) != 1 {
		t.Fatal("a new link with no files behind it went unnoticed")
	}
}

func TestReadNeverMixesGenerations(t *testing.T) {
	volume := t.TempDir()
	if files, err := Read(volume); err != nil || len(files) != 0 {
		t.Fatalf("an absent volume gave %v, %v", files, err)
	}
	write := func(n int) {
		projectedtest.Write(t, volume, map[string]string{"tls.crt": strconv.Itoa(n), "tls.key": strconv.Itoa(n)})
	}
	write(0)
	done := make(chan struct{})
	go func() {
		defer close(done)
		for n := range 300 {
			write(n)
		}
	}()
	for writing := true; writing; {
		select {
		case <-done:
			writing = false
		default:
		}
		files, err := Read(volume)
		if err != nil && !writing {
			t.Fatal(err)
		}
		if err == nil && (len(files) != 2 || string(files["tls.crt"]) != string(files["tls.key"])) {
			t.Errorf("read a mixture: %q", files)
		}
	}
}
