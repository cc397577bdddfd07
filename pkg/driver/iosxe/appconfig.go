package iosxe

import (
	"cmp"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"strconv"
	"strings"

	"github.com/netkubelet/netkubelet/pkg/device"
)

// The ranges of a resource profile in Cisco-IOS-XE-app-hosting-cfg.
const (
	maxCPUUnits = 20000
	maxMemoryMB = 16384
	maxDiskMB   = 65535
)

// appEntry is an entry of app-hosting-cfg-data/apps. The odd spellings are the model's.
type appEntry struct {
	Name           string       `json:"application-name"`
	Network        appNetwork   `json:"application-network-resource,omitzero"`
	Management     *appMgmtPort `json:"appintf-mgmt,omitempty"`
	VLANs          appVLANs     `json:"appintf-vlan-rules,omitzero"`
	Profile        appProfile   `json:"application-resource-profile"`
	Docker         bool         `json:"docker-resource"`
	PrependOptions bool         `json:"prepend-pkg-opts"`
	RunOptions     appRunOpts   `json:"run-optss,omitzero"`
	Start          bool         `json:"start"`
}

type appNetwork struct {
	PortGroup        string     `json:"vnic-gateway-0,omitempty"`
	PortGroupGuest   string     `json:"virtualportgroup-guest-interface-name-1,omitempty"`
	PortGroupAddress netip.Addr `json:"virtualportgroup-guest-ip-address-1,omitzero"`
	PortGroupMask    string     `json:"virtualportgroup-guest-ip-netmask-1,omitempty"`
	MgmtGuest        string     `json:"management-interface-name,omitempty"`
	MgmtAddress      netip.Addr `json:"management-guest-ip-address,omitzero"`
	MgmtMask         string     `json:"management-guest-ip-netmask,omitempty"`
	Mode             string     `json:"appintf-vlan-mode,omitempty"`
	AccessGuest      *int       `json:"appintf-access-interface-number,omitempty"`
	Nameserver       netip.Addr `json:"nameserver-0,omitzero"`
	// These two serve every mode, despite their names.
	Gateway      netip.Addr `json:"virtualportgroup-application-default-gateway-1,omitzero"`
	GatewayGuest *int       `json:"virtualportgroup-guest-interface-default-gateway-1,omitempty"`
}

type appPortOptions struct {
	MACForwarding bool `json:"mac-forward-enable,omitempty"`
	Mirror        bool `json:"mirror-enable,omitempty"`
	Multicast     bool `json:"mcast-enable,omitempty"`
}

type appMgmtPort struct {
	Guest int `json:"access-if-num"`
}

type appVLANs struct {
	Rules []appVLAN `json:"appintf-vlan-rule"`
}

type appVLAN struct {
	ID      int        `json:"vlan-id"`
	Guest   int        `json:"guest-interface"`
	Address netip.Addr `json:"guest-ip,omitzero"`
	Mask    string     `json:"guest-ipnetmask,omitempty"`
	appPortOptions
}

type appProfile struct {
	Name     string `json:"profile-name"`
	CPUUnits int64  `json:"cpu-units"`
	VCPU     int    `json:"vcpu"`
	MemoryMB int64  `json:"memory-capacity-mb"`
	DiskMB   int64  `json:"disk-size-mb"`
}

type appRunOpts struct {
	Lines []appRunOpt `json:"run-opts"`
}

type appRunOpt struct {
	Index int    `json:"line-index"`
	Text  string `json:"line-run-opts"`
}

func newAppEntry(app device.AppConfig) (appEntry, error) {
	want := app.Resources
	if want.CPUUnits > maxCPUUnits || want.MemoryMB > maxMemoryMB || want.DiskMB > maxDiskMB {
		return appEntry{}, fmt.Errorf("an app can reserve at most %dm of CPU, %dMi of memory and %dMi of storage; lower the container's resources",
			maxCPUUnits, maxMemoryMB, maxDiskMB)
	}
	lines, err := RunOptions(app)
	if err != nil {
		return appEntry{}, err
	}
	// Start stays false: the device must never start an app on its own account.
	entry := appEntry{
		Name:           app.ID,
		Profile:        appProfile{Name: "custom", CPUUnits: want.CPUUnits, VCPU: 1, MemoryMB: want.MemoryMB, DiskMB: want.DiskMB},
		Docker:         true,
		PrependOptions: true,
	}
	for i, line := range lines {
		entry.RunOptions.Lines = append(entry.RunOptions.Lines, appRunOpt{Index: i + 1, Text: line})
	}
	entry.Network.Nameserver = app.DNS.Nameserver
	return entry, entry.attach(app.Network)
}

func (e *appEntry) attach(want device.AppNetwork) error {
	guest, address, mask := want.GuestInterface, want.Address.Addr(), ""
	network := &e.Network
	if want.Address.IsValid() {
		mask = net.IP(net.CIDRMask(want.Address.Bits(), address.BitLen())).String()
		if want.Gateway.IsValid() {
			network.Gateway, network.GatewayGuest = want.Gateway, &guest
		}
	}
	options := appPortOptions{MACForwarding: want.MACForwarding, Mirror: want.Mirror, Multicast: want.Multicast}
	switch {
	case want.Attachment == device.AttachPortGroup:
		network.PortGroup, network.PortGroupGuest = want.PortGroup, strconv.Itoa(guest)
		network.PortGroupAddress, network.PortGroupMask = address, mask
	case want.Attachment == device.AttachManagement:
		e.Management = &appMgmtPort{Guest: guest}
		network.MgmtGuest, network.MgmtAddress, network.MgmtMask = strconv.Itoa(guest), address, mask
	case want.Attachment == device.AttachTrunk:
		network.Mode = "appintf-trunk"
		e.VLANs.Rules = []appVLAN{{ID: want.VLAN, Guest: guest, Address: address, Mask: mask, appPortOptions: options}}
	case want.Address.IsValid():
		return fmt.Errorf("IOS-XE takes a static address on AppGigabitEthernet only for a VLAN of a trunk; on the CiscoDevice, turn on dhcp or use mode trunk with vlanIf")
	case want.Attachment == device.AttachAccess:
		network.Mode, network.AccessGuest = "appintf-access", &guest
	}
	return nil
}

func (e *appEntry) record() device.AppRecord {
	lines := slices.SortedFunc(slices.Values(e.RunOptions.Lines), func(a, b appRunOpt) int { return a.Index - b.Index })
	var options strings.Builder
	for _, line := range lines {
		options.WriteString(line.Text + " ")
	}
	address := cmp.Or(e.Network.PortGroupAddress, e.Network.MgmtAddress)
	for _, vlan := range e.VLANs.Rules {
		address = cmp.Or(address, vlan.Address)
	}
	return device.AppRecord{Labels: LabelsIn(options.String()), Address: address}
}
