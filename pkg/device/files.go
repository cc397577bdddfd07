package device

import (
	"context"
	"time"
)

// FileReader looks at a device's storage. Paths read like "flash:/web.tar".
type FileReader interface {
	// StatFile returns NotFound for a file that is absent, and Unsupported if the device cannot tell.
	StatFile(ctx context.Context, path string) (File, error)
	// FreeBytes is the room left on the file system that holds path.
	FreeBytes(ctx context.Context, path string) (int64, error)
}

// FileWriter changes a device's storage.
type FileWriter interface {
	// Download has the device fetch url, and returns once it has.
	Download(ctx context.Context, url, path string) error
	// RemoveFile succeeds if the file is already absent.
	RemoveFile(ctx context.Context, path string) error
}

// File describes a file on a device.
type File struct {
	Size      int64
	Modified  time.Time
	Directory bool
}
