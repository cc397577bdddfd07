package sim

import (
	"fmt"
	"maps"
	"net/netip"
	"strconv"
	"strings"
	"time"

	"github.com/netkubelet/netkubelet/test/sim/internal/native"
)

// IgnoredConfig makes the device accept configuration and not apply it.
const IgnoredConfig FaultKind = "ignored-config"

const managementAddress = "192.0.2.10"

func init() {
	faultKinds[IgnoredConfig] = "configuration changes are accepted, and have no effect"
	extend(iosXE, installConfiguration)
}

// configuration is the native datastore of an IOS-XE device.
type configuration struct {
	d *Device
	// running and startup are datastore roots. They are replaced, never changed.
	running, startup *native.Node
	// withoutSpanningTree holds the VLANs whose spanning-tree entry was deleted, which turns the protocol off.
	withoutSpanningTree map[string]bool
	netconf             netconfState
}

func installConfiguration(d *Device) {
	c := &configuration{d: d, withoutSpanningTree: map[string]bool{}}
	c.running = c.factory()
	d.attach(c)
	d.onSave(func() { c.startup = c.running })
	d.onBoot(func() {
		// The release may have changed, and with it the model.
		booted := native.New(c.release())
		booted.Absorb(c.startup)
		native.Settle(booted.At("native"), nil)
		c.netconf.reset()
		c.adopt(booted)
	})
	c.installRESTCONF()
	c.installNETCONF()
	c.installGNMI()
	c.installCommands()
}

func (c *configuration) release() int {
	var major, minor int
	_, _ = fmt.Sscanf(c.d.version, "%d.%d", &major, &minor)
	return 100*major + minor
}

// managementInterface is the interface by which clients reach an IOS-XE device. Shutting it down,
// changing its address or filtering the client out takes the device off the network.
func (d *Device) managementInterface() (kind, number string) {
	if d.profile.router {
		return "GigabitEthernet", "1"
	}
	return "GigabitEthernet", "0/0"
}

// factory is the configuration out of the box, with the entries that the device adds by itself.
func (c *configuration) factory() *native.Node {
	root := native.New(c.release())
	config, _ := root.Make("native")
	add := func(kind, format string, count int, args ...any) {
		for port := 1; port <= count; port++ {
			_, _ = config.Make("interface", kind, fmt.Sprintf(format, append(args, port)...))
		}
	}
	kind, number := c.d.managementInterface()
	management, _ := config.Make("interface", kind, number)
	settings := map[string]string{
		"hostname": c.d.hostname, "ip/http/secure-server": "true", "line/vty/0/last": "4",
		"username/" + c.d.options.Username + "/privilege": "15",
		"ip/access-list/extended/meraki-fqdn-dns":         "",
	}
	if c.d.profile.router {
		add("GigabitEthernet", "%d", 4)
	} else {
		for member := 1; member <= c.d.profile.members; member++ {
			add("GigabitEthernet", "%d/0/%d", 24, member)
			add("TenGigabitEthernet", "%d/1/%d", 4, member)
			add("AppGigabitEthernet", "%d/0/%d", 1, member)
		}
		maps.Copy(settings, map[string]string{"vrf/definition/Mgmt-vrf/address-family/ipv4": "", "vtp/mode/transparent": "", "interface/Vlan/1": ""})
		_ = management.Put("vrf/forwarding", "Mgmt-vrf")
		_ = management.Put("switchport-conf/switchport", "false")
	}
	_ = management.Put("ip/address/primary/address", managementAddress)
	_ = management.Put("ip/address/primary/mask", "255.255.255.0")
	for path, value := range settings {
		_ = config.Put(path, value)
	}
	return root
}

func (c *configuration) native() *native.Node { return c.running.At("native") }

// visible is the datastore as clients read it. Unless VTP is transparent or off, VLANs up to 1005 are not in it.
func (c *configuration) visible() *native.Node {
	if mode := c.native().Get("vtp/mode"); mode.At("transparent") != nil || mode.At("off") != nil || c.d.profile.router {
		return c.running
	}
	root := c.running.Clone()
	for _, id := range root.Get("native/vlan/vlan-list").Names() {
		if number, _ := strconv.Atoi(id); number <= 1005 {
			root.Delete("native", "vlan", "vlan-list", id)
		}
	}
	root.Tidy()
	return root
}

// commit makes a changed copy of the datastore the running one, unless the device refuses it.
func (c *configuration) commit(root *native.Node, e Entry) *native.Refusal {
	config, _ := root.Make("native")
	if e.Protocol != "" && c.d.faulty(IgnoredConfig, e) {
		return nil
	}
	passwords := map[string]string{}
	for _, user := range config.Each("username") {
		if secret := user.Text("secret/secret"); secret != "" && strings.Trim(user.Text("secret/encryption"), "0") == "" {
			passwords[user.Text("name")] = secret
		}
	}
	native.Settle(config, c.native())
	if refusal := native.Check(config, c.native(), c.d.profile.router); refusal != nil {
		return refusal
	}
	maps.Copy(c.d.passwords, passwords)
	for _, name := range c.native().At("username").Names() {
		if config.At("username", name) == nil {
			delete(c.d.passwords, name)
		}
	}
	for _, list := range []string{"spanning-tree/vlan", "spanning-tree/vlan-v2/vlan-v2"} {
		for _, id := range append(c.native().Get(list).Names(), config.Get(list).Names()...) {
			c.withoutSpanningTree[id] = config.Get(list).At(id) == nil
		}
	}
	c.adopt(root)
	c.d.unsaved = true
	return nil
}

func (c *configuration) adopt(root *native.Node) {
	c.running = root
	if c.native().Text("hostname") == "" {
		_ = c.native().Put("hostname", "Switch")
	}
	c.d.hostname = c.native().Text("hostname")

	kind, number := c.d.managementInterface()
	management := c.native().At("interface", kind, number)
	c.d.cutOff = management.At("shutdown") != nil || management.Text("ip/address/primary/address") != managementAddress ||
		!native.Admits(c.native(), management.Text("ip/access-group/in/acl/acl-name"), netip.MustParseAddr("127.0.0.1"))
	if c.d.cutOff {
		// The reply to the request that did it still gets out.
		c.d.after(50*time.Millisecond, func() {
			if c.d.cutOff {
				c.d.dropConnections()
			}
		})
	}
}

// refusalText is a refusal as the YANG interfaces word it, which leave out what IOS said.
func refusalText(refusal *native.Refusal) string {
	if refusal.Command != "" {
		return native.RefusedByIOS
	}
	return refusal.Message
}
