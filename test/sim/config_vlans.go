package sim

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/netkubelet/netkubelet/test/sim/internal/datatree"
	"github.com/netkubelet/netkubelet/test/sim/internal/native"
)

type vlanState struct {
	id        int
	name      string
	suspended bool
	ports     []string
}

func (v vlanState) shownName() string {
	if v.name == "" {
		return fmt.Sprintf("VLAN%04d", v.id)
	}
	return v.name
}

func (v vlanState) status() string {
	if v.suspended {
		return "suspend"
	}
	return "active"
}

// vlans lists the VLAN database, which has the built-in VLANs too.
func (c *configuration) vlans() []vlanState {
	ports := map[string][]string{}
	for _, i := range native.Interfaces(c.native()) {
		if port := i.Get("switchport-config/switchport"); i.Physical() && i.Text("switchport-conf/switchport") != "false" && port.Get("mode/trunk") == nil {
			id := cmp.Or(port.Text("access/vlan/vlan"), "1")
			ports[id] = append(ports[id], i.Schema.Name[:2]+i.Text("name"))
		}
	}
	vlans := []vlanState{{id: 1, name: "default", ports: ports["1"]}}
	for _, vlan := range c.native().Each("vlan/vlan-list") {
		if id, _ := strconv.Atoi(vlan.Text("id")); id != 1 {
			vlans = append(vlans, vlanState{id, vlan.Text("name"), vlan.At("shutdown") != nil, ports[vlan.Text("id")]})
		}
	}
	return vlans
}

func vlanTable(vlans []vlanState) string {
	var out strings.Builder
	fmt.Fprintf(&out, "\nVLAN Name%29sStatus    Ports\n---- %s --------- %s\n", "", strings.Repeat("-", 32), strings.Repeat("-", 31))
	for _, vlan := range vlans {
		row := fmt.Sprintf("%-4d %-32s %-9s", vlan.id, vlan.shownName(), vlan.status())
		if len(vlan.ports) == 0 {
			fmt.Fprintln(&out, row)
		}
		for ports := range slices.Chunk(vlan.ports, 3) {
			fmt.Fprintf(&out, "%-47s %s\n", row, strings.Join(ports, ", "))
			row = ""
		}
	}
	return out.String()
}

var vlanStateSchema = datatree.Container(datatree.Members{"vlan": datatree.List("id", datatree.Members{"id name status": datatree.State})})

func (c *configuration) vlanData() datatree.Object {
	var list []any
	for _, vlan := range c.vlans() {
		list = append(list, datatree.Object{"id": vlan.id, "name": vlan.shownName(), "status": vlan.status()})
	}
	return datatree.Object{"vlan": list}
}
