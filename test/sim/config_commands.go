package sim

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/netkubelet/netkubelet/test/sim/internal/native"
)

const interfaceMode = "config-if"

func (c *configuration) installCommands() {
	d := c.d
	c.register(configMode, slices.Concat(linesBeforeInterfaces, linesAfterInterfaces))
	c.register(interfaceMode, interfaceLines)
	c.installInterfaceCommands()
	c.installACLCommands()
	c.installBannerCommands()
	c.installShowCommands()
	for syntax, path := range map[string]string{"no route-map <name>": "route-map", "no username <name>": "username"} {
		d.handleCommand(configMode, syntax, c.editing(func(config *native.Node, args []string) bool { config.Delete(path, args[0]); return true }))
	}
	d.handleCommand("config-router", "no neighbor <address>", c.editing(func(bgp *native.Node, args []string) bool {
		bgp.Delete("neighbor", native.Key(args[0]))
		bgp.Delete("address-family", "no-vrf", "ipv4", "unicast", "ipv4-unicast", "neighbor", native.Key(args[0]))
		return true
	}))
	for _, mode := range []string{"config-vrf-af", "config-router-af"} {
		d.handleQuery(mode, "exit-address-family", func(console *Console, _ []string) string {
			console.modes = console.modes[:len(console.modes)-1]
			return ""
		})
	}
	// The console has these for logins alone, and they would win over the general form.
	users := linesBeforeInterfaces[slices.IndexFunc(linesBeforeInterfaces, func(l configLine) bool { return strings.HasPrefix(l.form, "username") })]
	for _, known := range slices.Clone(d.commands) {
		if known.syntax[0] == "username" && known.syntax[len(known.syntax)-1] == "<password>" {
			d.handleCommand(configMode, strings.Join(known.syntax, " "), c.editing(func(config *native.Node, args []string) bool {
				rest := append(slices.Clone(known.syntax[2:len(known.syntax)-1]), args[1])
				return users.grammar().apply(config, bindings{"$1": args[0]}, rest, false) != nil
			}))
		}
	}
}

// scope is the path, from the native container, of what the console's mode configures.
func scope(console *Console) []string {
	parts, _ := console.subject().([]string)
	return parts
}

// editing makes a command of an edit to the node that the console's mode configures.
func (c *configuration) editing(edit func(node *native.Node, args []string) bool) commandHandler {
	return func(console *Console, args []string) string {
		root := c.running.Clone()
		node := root.At("native").At(scope(console)...)
		if node == nil || !edit(node, args) {
			return invalidInput
		}
		// IOS creates a port-channel for its first member, and drops a route with its last next hop.
		if group := node.Text("channel-group/number"); group != "" {
			_, _ = root.Make("native", "interface", "Port-channel", group)
		}
		for _, table := range append(root.Each("native/ip/route/vrf"), root.Get("native/ip/route")) {
			for _, key := range table.At(routeList).Names() {
				if table.At(routeList, key, "fwd-list").Names() == nil {
					table.Delete(routeList, key)
				}
			}
		}
		if refused := c.commit(root, Entry{}); refused != nil {
			return "% " + strings.TrimLeft(refused.Message, "% ")
		}
		return ""
	}
}

func syntaxOf(words []string) string {
	return placeholder.ReplaceAllStringFunc(strings.Join(words, " "), func(name string) string {
		if name == "$*" {
			return "<text...>"
		}
		return "<word>"
	})
}

func bind(words, args []string) (b bindings, rest []string) {
	b = bindings{}
	for _, word := range words {
		if word[0] == '$' {
			b[word], args = args[0], args[1:]
		}
	}
	return b, strings.Fields(strings.Join(args, " "))
}

// register adds the commands of a mode. The "no" forms come first, so that a line of the table overrides one.
func (c *configuration) register(mode string, table []configLine) {
	for _, line := range table {
		if g := line.grammar(); g.head.words[0] != "no" {
			c.registerRemoval(mode, g.head)
		}
	}
	for _, line := range table {
		g := line.grammar()
		run := func(console *Console, args []string) string {
			b, rest := bind(g.head.words, args)
			output := c.editing(func(node *native.Node, _ []string) bool { return g.apply(node, b, rest, line.mode != "") != nil })(console, nil)
			for _, path := range g.head.settings[0].paths {
				if parts := slices.Concat(scope(console), b.parts(path)); output == "" && line.mode != "" && c.native().At(parts...) != nil {
					console.enter(line.mode, parts)
					break
				}
			}
			return output
		}
		if c.d.handleCommand(mode, syntaxOf(g.head.words), run); g.options != nil {
			c.d.handleCommand(mode, syntaxOf(g.head.words)+" <options...>", run)
		}
		c.register(line.mode, line.lines)
	}
}

// registerRemoval adds the "no" form of a command, which needs its words only as far as the last key.
func (c *configuration) registerRemoval(mode string, head phrase) {
	anchor, needed := head.settings[0], 0
	for i, word := range head.words {
		if word[0] != '$' || strings.Contains(strings.Join(anchor.paths[0], " "), word) {
			needed = i + 1
		}
	}
	run := c.editing(func(node *native.Node, args []string) bool {
		b, _ := bind(head.words[:needed], args)
		for _, path := range anchor.paths {
			node.Delete(b.parts(path)...)
		}
		return true
	})
	c.d.handleCommand(mode, "no "+syntaxOf(head.words[:needed]), run)
	c.d.handleCommand(mode, "no "+syntaxOf(head.words[:needed])+" <rest...>", run)
}

var interfaceName = regexp.MustCompile(`^([A-Za-z-]+) ?(\d[\d/.]*)$`)

// interfaceParts finds the list entry for a name that may be abbreviated.
func interfaceParts(name string) []string {
	m := interfaceName.FindStringSubmatch(name)
	for _, kind := range slices.Concat(native.EthernetTypes, []string{"Loopback", "Vlan", "Port-channel", "VirtualPortGroup", "Tunnel"}) {
		switch {
		case m == nil || !strings.HasPrefix(strings.ToLower(kind), strings.ToLower(m[1])):
		case kind == "Port-channel" && strings.Contains(m[2], "."):
			return []string{"interface", "Port-channel-subinterface", kind, m[2]}
		default:
			return []string{"interface", kind, m[2]}
		}
	}
	return []string{"interface", name}
}

func (c *configuration) installInterfaceCommands() {
	c.d.handleCommand(configMode, "interface <name...>", func(console *Console, args []string) string {
		parts := interfaceParts(args[0])
		output := c.editing(func(config *native.Node, _ []string) bool { _, err := config.Make(parts...); return err == nil })(console, nil)
		if output == "" {
			console.enter(interfaceMode, parts)
		}
		return output
	})
	c.d.handleCommand(configMode, "no interface <name...>", c.editing(func(config *native.Node, args []string) bool {
		return config.Delete(interfaceParts(args[0])...)
	}))
	list := regexp.MustCompile(`^(all|none|(?:add |remove |except )?[\d,-]+)$`)
	allow := c.editing(func(port *native.Node, args []string) bool {
		typed := cmp.Or(strings.Join(args, ""), "all")
		allowed, err := port.Make(native.Parts(switchport + "trunk/allowed")...)
		if err != nil || !list.MatchString(typed) {
			return false
		}
		verb, vlans, _ := strings.Cut(typed, " ")
		set := native.TrunkVLANs(allowed)
		if verb == "all" || verb == "except" {
			set = native.ParseVLANs("1-4094")
		} else if vlans == "" {
			set = native.ParseVLANs(verb)
		}
		set.Mark(vlans, verb == "add")
		native.SetTrunkVLANs(allowed, set)
		return true
	})
	c.d.handleCommand(interfaceMode, "switchport trunk allowed vlan <list...>", allow)
	c.d.handleCommand(interfaceMode, "no switchport trunk allowed vlan", allow)
}

func (c *configuration) installACLCommands() {
	const rules = "access-list-seq-rule"
	for _, mode := range []string{"config-std-nacl", "config-ext-nacl"} {
		c.d.handleCommand(mode, "no <sequence>", c.editing(func(acl *native.Node, args []string) bool { return acl.Delete(rules, args[0]) }))
		for _, verb := range []string{"permit", "deny", "remark"} {
			c.d.handleCommand(mode, verb+" <rest...>", func(console *Console, args []string) string {
				sequences := append([]string{"0"}, c.native().At(scope(console)...).At(rules).Names()...)
				last, _ := strconv.Atoi(sequences[len(sequences)-1])
				m := c.d.lookUp(mode, fmt.Sprint(last+10, " ", verb, " ", args[0]))
				if m.problem != "" {
					return m.problem
				}
				return m.command.run(console, m.args)
			})
		}
	}
	c.d.handleCommand(configMode, "ip access-list resequence <name> <start> <step>", c.editing(func(config *native.Node, args []string) bool {
		acl := cmp.Or(config.At("ip", "access-list", "standard", args[0]), config.At("ip", "access-list", "extended", args[0]))
		start, _ := strconv.Atoi(args[1])
		step, _ := strconv.Atoi(args[2])
		if acl == nil || start < 1 || step < 1 {
			return false
		}
		entries := acl.Each(rules)
		acl.Delete(rules)
		for i, entry := range entries {
			entry.Delete("sequence")
			renumbered, _ := acl.Make(rules, strconv.Itoa(start+i*step))
			renumbered.Absorb(entry)
		}
		return true
	}))
}

var bannerKinds = []string{"exec", "login", "motd"}

func (c *configuration) installBannerCommands() {
	for _, kind := range bannerKinds {
		c.d.handleCommand(configMode, "no banner "+kind, c.editing(func(config *native.Node, _ []string) bool { config.Delete("banner", kind); return true }))
		set := c.editing(func(config *native.Node, args []string) bool {
			return config.Put("banner/"+kind+"/banner", args[0]) == nil
		})
		c.d.handleCommand(configMode, "banner "+kind+" <text...>", func(console *Console, args []string) string {
			delimiter := args[0][:1]
			if strings.HasPrefix(args[0], "^C") {
				delimiter = "^C"
			}
			var collect func(typed string) string
			collect = func(typed string) string {
				if text, _, ended := strings.Cut(typed, delimiter); ended {
					return set(console, []string{text})
				}
				console.ask("", func(line string) string { return collect(typed + "\n" + line) })
				return ""
			}
			return collect(args[0][len(delimiter):])
		})
	}
}
