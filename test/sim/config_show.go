package sim

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/netkubelet/netkubelet/test/sim/internal/native"
)

func (c *configuration) installShowCommands() {
	c.d.onRunningConfig(c.runningConfig)
	for _, syntax := range []string{"show vlan", "show vlan brief"} {
		if !c.d.profile.router {
			c.d.handleQuery(execMode, syntax, func(*Console, []string) string { return vlanTable(c.vlans()) })
		}
	}
	c.d.handleQuery(execMode, "show running-config interface <name...>", func(_ *Console, args []string) string {
		parts := interfaceParts(args[0])
		if len(parts) < 3 || c.native().At(parts...) == nil {
			return invalidInput
		}
		return "Building configuration...\n\n!\n" + showInterface(native.Interface{Node: c.native().At(parts...)}) + "end"
	})
	c.d.handleQuery(execMode, "show ip interface brief", func(*Console, []string) string {
		const row = "%-26s %-15s %-3s %-6s %-21s %s\n"
		table := fmt.Sprintf(row, "Interface", "IP-Address", "OK?", "Method", "Status", "Protocol")
		for _, i := range native.Interfaces(c.native()) {
			status, protocol := "up", "up"
			if i.At("shutdown") != nil {
				status, protocol = "administratively down", "down"
			}
			table += fmt.Sprintf(row, i.Name(), cmp.Or(i.Text("ip/address/primary/address"), "unassigned"), "YES", "manual", status, protocol)
		}
		return table
	})
}

func showInterface(i native.Interface) string {
	var out strings.Builder
	fmt.Fprintln(&out, "interface", i.Name())
	showLines(&out, i.Node, interfaceLines, " ")
	if allowed := i.Get(switchport + "trunk/allowed"); allowed != nil {
		fmt.Fprintln(&out, " switchport trunk allowed vlan", cmp.Or(allowed.Text("vlan-v2/vlan-choices/vlans"), allowed.Text("vlan/vlans"), "none"))
		for _, more := range allowed.Get("vlan-v2/add-vlans/add").Names() {
			fmt.Fprintln(&out, " switchport trunk allowed vlan add", more)
		}
	}
	return out.String()
}

func (c *configuration) runningConfig() string {
	var out strings.Builder
	config := c.visible().At("native")
	fmt.Fprintf(&out, "version %d.%d\n", c.release()/100, c.release()%100)
	showLines(&out, config, linesBeforeInterfaces, "")
	for _, id := range slices.Sorted(maps.Keys(c.withoutSpanningTree)) {
		if c.withoutSpanningTree[id] {
			fmt.Fprintln(&out, "no spanning-tree vlan", id)
		}
	}
	interfaces := native.Interfaces(config)
	slices.SortStableFunc(interfaces, func(a, b native.Interface) int {
		return cmp.Or(strings.Compare(a.Schema.Name, b.Schema.Name), len(a.Name())-len(b.Name()))
	})
	for _, i := range interfaces {
		out.WriteString(showInterface(i) + "!\n")
	}
	showLines(&out, config, linesAfterInterfaces, "")
	for _, kind := range bannerKinds {
		if text := config.Text("banner/" + kind + "/banner"); text != "" {
			fmt.Fprintf(&out, "banner %s ^C%s^C\n", kind, text)
		}
	}
	out.WriteString("restconf\nnetconf-yang\n")
	if !c.netconf.writableRunning {
		out.WriteString("netconf-yang feature candidate-datastore\n")
	}
	return out.String() + "!\n"
}
