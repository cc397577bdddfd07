package nxos

import (
	"context"
	"net/netip"
	"regexp"
	"strconv"
	"strings"

	"github.com/netkubelet/netkubelet/pkg/device"
	"github.com/netkubelet/netkubelet/pkg/driver/iosxe"
)

var (
	listedApp   = regexp.MustCompile(`(?m)^(\w+) +([A-Z]+) *\r?$`)
	cpuQuota    = regexp.MustCompile(`Quota: *(\d+) ?\((?i:units)\)`)
	memoryQuota = regexp.MustCompile(`Memory:\s+Quota: *(\d+)`)
	diskQuota   = regexp.MustCompile(`Storage[^:]*:(?s:.*?)(?:Total|Quota): *(\d+)`)
	runOptions  = regexp.MustCompile(`^\s+run-opts \d+ "(.*)"`)
)

func number(pattern *regexp.Regexp, text string) int64 {
	if match := pattern.FindStringSubmatch(text); match != nil {
		n, _ := strconv.ParseInt(match[1], 10, 64)
		return n
	}
	return 0
}

func quota(pattern *regexp.Regexp, text string) int64 { return device.Plausible(number(pattern, text)) }

// field returns the first word after "name :".
func field(text, name string) string {
	for line := range strings.Lines(text) {
		if key, value, found := strings.Cut(line, ":"); found && strings.TrimSpace(key) == name && strings.TrimSpace(value) != "" {
			return strings.Fields(value)[0]
		}
	}
	return ""
}

func amount(text, name string) int64 {
	n, _ := strconv.ParseFloat(field(text, name), 64)
	return device.Plausible(int64(n))
}

// Apps takes two requests, since the list of apps shows only their states.
func (h *appHost) Apps(ctx context.Context) (device.AppInventory, error) {
	printed, err := h.api.Show(ctx, "show app-hosting list", "show app-hosting resource", "show app-hosting infra")
	if device.ClassOf(err) == device.Unsupported {
		return device.AppInventory{}, nil
	} else if err != nil {
		return device.AppInventory{}, err
	}
	inventory := device.AppInventory{Enabled: true, Apps: map[string]device.App{}, Quota: device.AppResources{
		CPUUnits: quota(cpuQuota, printed[1]+printed[2]), MemoryMB: quota(memoryQuota, printed[1]), DiskMB: quota(diskQuota, printed[1]),
	}}
	var active, commands []string
	for _, match := range listedApp.FindAllStringSubmatch(printed[0], -1) {
		id, state := match[1], device.AppState(match[2])
		if inventory.Apps[id] = (device.App{State: state}); state != device.AppInstalling && state != device.AppDeployed {
			active, commands = append(active, id), append(commands, "show app-hosting detail appid "+id, "show app-hosting utilization appid "+id)
		}
	}
	if len(active) == 0 {
		return inventory, nil
	}
	if printed, err = h.api.Show(ctx, commands...); err != nil {
		return device.AppInventory{}, err
	}
	for i, id := range active {
		app, detail, usage := inventory.Apps[id], printed[2*i], printed[2*i+1]
		app.Package = field(detail, "Path")
		app.Reserved = device.AppResources{CPUUnits: amount(detail, "CPU"), MemoryMB: amount(detail, "Memory"), DiskMB: amount(detail, "Disk")}
		app.Usage = device.AppUsage{CPUUnits: app.Reserved.CPUUnits * amount(usage, "CPU Used") / 100, MemoryBytes: amount(usage, "Memory Used") << 10}
		if address, err := netip.ParseAddr(field(detail, "IPv4 address")); err == nil && !address.IsUnspecified() {
			app.Address = address
		}
		inventory.Apps[id] = app
	}
	return inventory, nil
}

// AppConfigs leaves out the empty block of an installed app, which is what an install may leave of its configuration.
func (h *appHost) AppConfigs(ctx context.Context) (map[string]device.AppRecord, error) {
	printed, err := h.api.Show(ctx, "show running-config | section app-hosting")
	if err != nil {
		return nil, err
	}
	options, hasInterface, id := map[string]string{}, map[string]bool{}, ""
	for line := range strings.Lines(printed[0]) {
		if name, found := strings.CutPrefix(line, "app-hosting appid "); found {
			id = strings.TrimSpace(name)
			options[id] = ""
		} else if match := runOptions.FindStringSubmatch(line); match != nil {
			options[id] += " " + match[1]
		}
		hasInterface[id] = hasInterface[id] || strings.Contains(line, " app-vnic ")
	}
	if printed, err = h.api.Show(ctx, "show app-hosting list"); err == nil {
		for _, match := range listedApp.FindAllStringSubmatch(printed[0], -1) {
			if !hasInterface[match[1]] {
				delete(options, match[1])
			}
		}
	} else if device.ClassOf(err) != device.Unsupported {
		return nil, err
	}
	records := map[string]device.AppRecord{}
	for id, text := range options {
		records[id] = device.AppRecord{Labels: iosxe.LabelsIn(text)}
	}
	return records, nil
}

// ARPTable is empty, since NX-OS shows an app's address itself.
func (h *appHost) ARPTable(context.Context) (map[string]netip.Addr, error) { return nil, nil }
