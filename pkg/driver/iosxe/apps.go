package iosxe

import (
	"cmp"
	"context"
	"net/netip"
	"strconv"
	"strings"

	"github.com/netkubelet/netkubelet/pkg/device"
)

const (
	appOperPath   = "Cisco-IOS-XE-app-hosting-oper:app-hosting-oper-data"
	appConfigPath = "Cisco-IOS-XE-app-hosting-cfg:app-hosting-cfg-data"
	arpPath       = "Cisco-IOS-XE-arp-oper:arp-data"
)

// number is an integer that arrives as a JSON number or, at 64 bits, as a string that may be empty.
type number int64

func (n *number) UnmarshalJSON(data []byte) error {
	text := strings.Trim(string(data), `"`)
	if text == "" || text == "null" {
		return nil
	}
	value, err := strconv.ParseInt(text, 10, 64)
	*n = number(value)
	return err
}

func (n number) amount() int64 { return device.Plausible(int64(n)) }

type appOperData struct {
	Apps      []appOper `json:"app"`
	Resources []struct {
		CPU []struct {
			Units number `json:"quota-unit"`
		} `json:"cpu"`
		Memory  []quota `json:"memory"`
		Storage []quota `json:"storage-device"`
	} `json:"app-resources"`
	Notifications []struct {
		Timestamp string `json:"timestamp"`
		AppID     string `json:"app-id"`
		Status    string `json:"status"`
		Message   string `json:"message"`
	} `json:"app-notifications"`
	Globals *struct {
		Enabled bool `json:"iox-enabled"`
	} `json:"app-globals"`
}

type quota struct {
	Name string `json:"name"`
	MB   number `json:"quota"`
}

type appOper struct {
	Name    string `json:"name"`
	Details struct {
		State   string `json:"state"`
		Package struct {
			Path string `json:"path"`
		} `json:"package-information"`
		Reserved struct {
			CPU    number `json:"cpu"`
			Memory number `json:"memory"`
			Disk   number `json:"disk"`
		} `json:"resource-reservation"`
	} `json:"details"`
	Utilization struct {
		CPU struct {
			Percent number `json:"actual-application-util"`
		} `json:"cpu-util"`
		Memory struct {
			// The model allows any text here.
			KB string `json:"memory-used"`
		} `json:"memory-util"`
	} `json:"utilization"`
	Interfaces struct {
		List []struct {
			MAC     string `json:"mac-address"`
			Address string `json:"ipv4-address"`
		} `json:"network-interface"`
	} `json:"network-interfaces"`
}

// Apps reads the state of app hosting in one request.
func (r *observer) Apps(ctx context.Context) (device.AppInventory, error) {
	var reply struct {
		Data *appOperData `json:"Cisco-IOS-XE-app-hosting-oper:app-hosting-oper-data"`
	}
	err := r.rest.Get(ctx, appOperPath, &reply)
	switch {
	case device.ClassOf(err) == device.NotFound:
		return device.AppInventory{}, nil
	case err != nil:
		return device.AppInventory{}, err
	case reply.Data == nil:
		// A device that has just booted knows the model and has nothing to say yet.
		return device.AppInventory{Enabled: true}, nil
	}
	return reply.Data.inventory(), nil
}

func (d *appOperData) inventory() device.AppInventory {
	inventory := device.AppInventory{Enabled: d.Globals == nil || d.Globals.Enabled, Apps: map[string]device.App{}}
	for _, pool := range d.Resources {
		for _, cpu := range pool.CPU {
			inventory.Quota.CPUUnits += cpu.Units.amount()
		}
		for _, memory := range pool.Memory {
			inventory.Quota.MemoryMB += memory.MB.amount()
		}
		for _, storage := range pool.Storage {
			if strings.HasSuffix(storage.Name, "persist-disk") {
				inventory.Quota.DiskMB += storage.MB.amount()
			}
		}
	}
	for _, found := range d.Apps {
		reserved := found.Details.Reserved
		app := device.App{
			State:    device.AppState(strings.ToUpper(strings.TrimSpace(found.Details.State))),
			Package:  found.Details.Package.Path,
			Reserved: device.AppResources{CPUUnits: reserved.CPU.amount(), MemoryMB: reserved.Memory.amount(), DiskMB: reserved.Disk.amount()},
		}
		// The percentage is taken to be of the app's own reservation.
		kilobytes, _ := strconv.ParseInt(strings.TrimSpace(found.Utilization.Memory.KB), 10, 64)
		app.Usage = device.AppUsage{CPUUnits: reserved.CPU.amount() * found.Utilization.CPU.Percent.amount() / 100, MemoryBytes: device.Plausible(kilobytes) << 10}
		// An app that is listed exists, whatever else is known of it.
		app.State = cmp.Or(app.State, device.AppInstalling)
		for _, nic := range found.Interfaces.List {
			app.MAC = cmp.Or(app.MAC, strings.ToLower(nic.MAC))
			app.Address = cmp.Or(app.Address, knownAddress(nic.Address))
		}
		inventory.Apps[found.Name] = app
	}
	for _, event := range d.Notifications {
		if event.Status == "im-app-fail" {
			inventory.Failure = device.AppFailure{ID: event.AppID, Message: event.Message, Stamp: event.Timestamp}
		}
	}
	return inventory
}

func knownAddress(text string) netip.Addr {
	if address, err := netip.ParseAddr(text); err == nil && !address.IsUnspecified() {
		return address
	}
	return netip.Addr{}
}

// AppConfigs reads every app's configuration.
func (r *observer) AppConfigs(ctx context.Context) (map[string]device.AppRecord, error) {
	var reply struct {
		Apps struct {
			List []appEntry `json:"app"`
		} `json:"Cisco-IOS-XE-app-hosting-cfg:apps"`
	}
	if err := r.rest.Get(ctx, appConfigPath+"/apps", &reply); err != nil && device.ClassOf(err) != device.NotFound {
		return nil, err
	}
	records := map[string]device.AppRecord{}
	for _, entry := range reply.Apps.List {
		records[entry.Name] = entry.record()
	}
	return records, nil
}

// ARPTable maps MAC addresses to IP addresses, across all VRFs.
func (r *observer) ARPTable(ctx context.Context) (map[string]netip.Addr, error) {
	type entry struct {
		Address string `json:"address"`
		MAC     string `json:"hardware"`
	}
	var reply struct {
		Data struct {
			VRFs []struct {
				Deprecated []entry `json:"arp-oper"`
				Entries    []entry `json:"arp-entry"`
			} `json:"arp-vrf"`
		} `json:"Cisco-IOS-XE-arp-oper:arp-data"`
	}
	if err := r.rest.Get(ctx, arpPath, &reply); err != nil && device.ClassOf(err) != device.NotFound {
		return nil, err
	}
	table := map[string]netip.Addr{}
	for _, vrf := range reply.Data.VRFs {
		for _, found := range append(vrf.Deprecated, vrf.Entries...) {
			table[strings.ToLower(found.MAC)] = knownAddress(found.Address)
		}
	}
	return table, nil
}
