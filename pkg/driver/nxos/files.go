package nxos

import (
	"context"
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/netkubelet/netkubelet/pkg/device"
)

const downloadTimeout = 30 * time.Minute

var (
	flashPath = regexp.MustCompile(`^(?:boot)?flash:/?([\w.+/-]{1,117})$`)
	plainURL  = regexp.MustCompile(`^https?://[\w.~%+=,:/\[\]-]+$`)
	fileSize  = regexp.MustCompile(`(\d+) +[A-Z][a-z]{2} +\d`)
	bytesFree = regexp.MustCompile(`(\d+) bytes free`)
)

// bootflash takes "flash:" too, so that one manifest serves both systems.
func bootflash(path string) (string, error) {
	if match := flashPath.FindStringSubmatch(path); match != nil {
		return "bootflash:" + match[1], nil
	}
	return "", device.Errorf(device.Rejected, "on NX-OS a package lies on bootflash:, in a path of at most 127 characters; %q does not", path)
}

func (h *appHost) StatFile(ctx context.Context, path string) (device.File, error) {
	path, err := bootflash(path)
	if err != nil {
		return device.File{}, err
	}
	printed, err := h.api.Show(ctx, "dir "+path)
	switch {
	case strings.Contains(fmt.Sprint(printed, err), "No such file"):
		return device.File{}, device.Errorf(device.NotFound, "the device has no file %s", path)
	case err != nil:
		return device.File{}, err
	case !fileSize.MatchString(printed[0]):
		return device.File{}, device.Errorf(device.Unsupported, "the listing of %s cannot be read", path)
	}
	return device.File{Size: number(fileSize, printed[0])}, nil
}

func (h *appHost) FreeBytes(ctx context.Context, _ string) (int64, error) {
	printed, err := h.api.Show(ctx, "dir bootflash:")
	if err != nil {
		return 0, err
	}
	if !bytesFree.MatchString(printed[0]) {
		return 0, device.Errorf(device.Unsupported, "the listing of bootflash: shows no free space")
	}
	return number(bytesFree, printed[0]), nil
}

func (h *appHost) Download(ctx context.Context, url, path string) error {
	path, err := bootflash(path)
	if err != nil {
		return err
	}
	if !plainURL.MatchString(url) {
		return device.Errorf(device.Rejected, "the URL cannot be passed to the device")
	}
	_, err = h.api.Configure(ctx, downloadTimeout, "copy "+url+" "+path+" vrf management")
	return err
}

// RemoveFile takes a path that Download refuses for absent. To refuse it too would keep the Pod that named it from ever going.
func (h *appHost) RemoveFile(ctx context.Context, path string) error {
	match := flashPath.FindStringSubmatch(path)
	if match == nil {
		return nil
	}
	_, err := h.api.Configure(ctx, time.Minute, "delete bootflash:"+match[1]+" no-prompt")
	if err != nil && strings.Contains(err.Error(), "No such file") {
		return nil
	}
	return err
}
