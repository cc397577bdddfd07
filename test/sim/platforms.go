package sim

import (
	"maps"
	"slices"
)

// Platform names a kind of hardware.
type Platform string

// The IOS-XE platforms.
const (
	C9300      Platform = "c9300"
	C9300Stack Platform = "c9300-stack"
	C8000V     Platform = "c8000v"
	IR1101     Platform = "ir1101"
	IE3400     Platform = "ie3400"
)

// system is an operating system; it decides which extensions a device gets.
type system string

const (
	anySystem system = ""
	iosXE     system = "XE"
)

// profile holds what differs between platforms.
type profile struct {
	system                 system
	model, version         string
	family, image          string
	members                int
	router                 bool
	fileSystem             string
	flashBytes             int64
	cpuUnits, cpuPercent   int
	memoryMB, diskMB, vcpu int
	diskPool               string
	// needsDescriptor refuses a plain "docker save" archive.
	needsDescriptor bool
}

var profiles = map[Platform]profile{
	C9300:      catalyst9300(1),
	C9300Stack: catalyst9300(3),
	C8000V: {
		system: iosXE, model: "C8000V", version: "17.15.4c", members: 1, router: true,
		family: "Virtual XE Software", image: "X86_64_LINUX_IOSD-UNIVERSALK9-M",
		fileSystem: "bootflash:", flashBytes: 11012 << 20,
		cpuUnits: 37500, cpuPercent: 75, memoryMB: 4096, diskMB: 9025, vcpu: 4, diskPool: "IOx persist-disk",
	},
}

func init() {
	industrial := profile{system: iosXE, version: "17.18.2", members: 1, flashBytes: 4000 << 20, cpuPercent: 33, vcpu: 2, diskPool: "IOx persist-disk", needsDescriptor: true}
	ir, ie := industrial, industrial
	ir.model, ir.family, ir.image, ir.fileSystem, ir.router = "IR1101-K9", "ISR Software", "ARMV8EL_LINUX_IOSD-UNIVERSALK9_IOT-M", "bootflash:", true
	ir.cpuUnits, ir.memoryMB, ir.diskMB = 1255, 862, 500
	ie.model, ie.family, ie.image, ie.fileSystem = "IE-3400-8T2S", "IE3x00 Switch Software", "IE3x00-UNIVERSALK9-M", "flash:"
	ie.cpuUnits, ie.memoryMB, ie.diskMB = 1400, 1248, 3000
	profiles[IR1101], profiles[IE3400] = ir, ie
}

func catalyst9300(members int) profile {
	p := profile{
		system: iosXE, model: "C9300-24UX", version: "17.18.1", members: members,
		family: "Catalyst L3 Switch Software", image: "CAT9K_IOSXE",
		fileSystem: "flash:", flashBytes: 11000 << 20,
		cpuUnits: 7400, cpuPercent: 25, memoryMB: 2048, diskMB: 10729, vcpu: 2, diskPool: "IOx persist-disk",
	}
	if members > 1 {
		p.diskPool = "CAF persist-disk"
	}
	return p
}

// Platforms lists the platforms that can be simulated.
func Platforms() []Platform { return slices.Sorted(maps.Keys(profiles)) }
