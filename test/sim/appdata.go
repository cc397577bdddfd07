package sim

import (
	"regexp"
	"slices"
	"strings"
)

var sharedMount = regexp.MustCompile(`-v /vol/usb1/iox_host_data_share/([^/: ]+)`)

// hostData lists the directories that apps' mounts have made on a switch's SSD.
type hostData struct{ directories []string }

func init() {
	extend(iosXE, func(d *Device) {
		data := &hostData{}
		d.attach(data)
		d.handleCommand(execMode, "delete /force /recursive <directory>", func(_ *Console, args []string) string {
			at := slices.Index(data.directories, strings.TrimPrefix(args[0], "usbflash1:iox_host_data_share/"))
			if at < 0 {
				return "%Error deleting " + args[0] + " (No such file or directory)"
			}
			data.directories = slices.Delete(data.directories, at, at+1)
			return ""
		})
	})
}

// mountHostData makes the directories that an app's run options name. Routers accept the option and mount nothing.
func (d *Device) mountHostData(runOptions string) {
	data := stateOf[*hostData](d)
	for _, match := range sharedMount.FindAllStringSubmatch(runOptions, -1) {
		if data != nil && !d.profile.router && !slices.Contains(data.directories, match[1]) {
			data.directories = append(data.directories, match[1])
		}
	}
}

// HostData lists the directories in the storage that the device shares with its apps.
func (d *Device) HostData() []string {
	d.mu.Lock()
	defer d.mu.Unlock()
	return slices.Clone(stateOf[*hostData](d).directories)
}
