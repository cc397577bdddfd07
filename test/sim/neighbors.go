package sim

import (
	"fmt"
	"strings"
	"time"

	dt "github.com/netkubelet/netkubelet/test/sim/internal/datatree"
)

// LostNeighbor keeps the second uplink down from the next boot on, until the fault is cleared.
const LostNeighbor FaultKind = "lost-neighbor"

// uplinks are two links to a distribution pair, which run CDP, LLDP and OSPF.
type uplinks struct {
	d          *Device
	secondDown bool
}

func init() {
	faultKinds[LostNeighbor] = "after the next boot, one uplink and its neighbours stay down"
	extend(iosXE, (*Device).installNeighbors)
}

func (u *uplinks) name(link int) string {
	if u.d.profile.router {
		return fmt.Sprint("GigabitEthernet", link+1)
	}
	return fmt.Sprint("GigabitEthernet1/0/", link)
}

func (u *uplinks) shut(link int) bool {
	return stateOf[*configuration](u.d).native().At(interfaceParts(u.name(link))...).At("shutdown") != nil
}

func (u *uplinks) up(link int) bool { return !u.shut(link) && (link == 1 || !u.secondDown) }

// each builds an entry for every link that is up.
func (u *uplinks) each(entry func(link int, peer string) dt.Object) (entries []any) {
	for link := 1; link <= 2; link++ {
		if u.up(link) {
			entries = append(entries, entry(link, fmt.Sprint("dist", link)))
		}
	}
	return entries
}

// interfaceData has each link carry 8 kbit/s in and twice that out since the boot.
func (u *uplinks) interfaceData() dt.Object {
	var entries []any
	octets := int64(time.Since(u.d.bootTime).Seconds()) * 1000
	for link := 1; link <= 2; link++ {
		admin, status := "if-state-up", "if-oper-state-ready"
		if u.shut(link) {
			admin, status = "if-state-down", "if-oper-state-no-pass"
		} else if !u.up(link) {
			status = "if-oper-state-lower-layer-down"
		}
		entries = append(entries, dt.Object{
			"name": u.name(link), "description": fmt.Sprint("to dist", link), "admin-status": admin, "oper-status": status,
			"statistics": dt.Object{"in-octets": fmt.Sprint(octets), "out-octets-64": fmt.Sprint(2 * octets), "in-errors": 0, "rx-kbps": "8"},
		})
	}
	return dt.Object{"interface": entries}
}

// SetSecondUplink brings the second uplink of an IOS-XE device, and its neighbours, up or down.
func (d *Device) SetSecondUplink(up bool) { d.locked(func() { stateOf[*uplinks](d).secondDown = !up }) }

func (d *Device) installNeighbors() {
	u := &uplinks{d: d}
	d.onBoot(func() { u.secondDown = d.faulty(LostNeighbor, Entry{}) })
	d.onFault(func(f Fault) { u.secondDown = u.secondDown && f.Kind != Clear })
	list := func(root, name, keys, leaves string, entries func() []any) {
		d.handleState(root, dt.Container(dt.Members{name: dt.List(keys, dt.Members{keys + " " + leaves: dt.State})}), func() dt.Object { return dt.Object{name: entries()} })
	}
	d.attach(u)
	statistics := dt.Container(dt.Members{"in-octets out-octets-64 in-errors rx-kbps": dt.State})
	interfaces := dt.List("name", dt.Members{"name description admin-status oper-status": dt.State, "statistics": statistics})
	d.handleState("Cisco-IOS-XE-interfaces-oper:interfaces", dt.Container(dt.Members{"interface": interfaces}), u.interfaceData)
	list("Cisco-IOS-XE-cdp-oper:cdp-neighbor-details", "cdp-neighbor-detail", "device-id", "device-name local-intf-name port-id mgmt-address", func() []any {
		return u.each(func(link int, peer string) dt.Object {
			return dt.Object{"device-id": link, "device-name": peer, "local-intf-name": u.name(link), "port-id": "TenGigabitEthernet1/0/1", "mgmt-address": fmt.Sprint("198.51.100.", link)}
		})
	})
	list("Cisco-IOS-XE-lldp-oper:lldp-entries", "lldp-entry", "device-id local-interface connecting-interface", "ttl", func() []any {
		return u.each(func(link int, peer string) dt.Object {
			return dt.Object{"device-id": peer, "local-interface": strings.Replace(u.name(link), "GigabitEthernet", "Gi", 1), "connecting-interface": "Te1/0/1", "ttl": 120}
		})
	})

	neighbors := dt.List("nbr-id", dt.Members{"nbr-id state": dt.State})
	areas := dt.List("area-id", dt.Members{"area-id": dt.State, "ospfv2-interface": dt.List("name", dt.Members{"name": dt.State, "ospfv2-neighbor": neighbors})})
	ospf := dt.Container(dt.Members{"ospfv2-instance": dt.List("instance-id", dt.Members{"instance-id": dt.State, "ospfv2-area": areas})})
	d.handleState("Cisco-IOS-XE-ospf-oper:ospf-oper-data", ospf, func() dt.Object {
		links := u.each(func(link int, _ string) dt.Object {
			// The model gives the router id, here 198.51.100.N, as a number.
			return dt.Object{"name": u.name(link), "ospfv2-neighbor": []any{dt.Object{"nbr-id": 0xC6336400 + link, "state": "ospf-nbr-full"}}}
		})
		return dt.Object{"ospfv2-instance": []any{dt.Object{"instance-id": 1, "ospfv2-area": []any{dt.Object{"area-id": 0, "ospfv2-interface": links}}}}}
	})
	d.installProbes()
}
