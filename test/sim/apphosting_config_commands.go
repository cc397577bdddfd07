package sim

import (
	"cmp"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"

	dt "github.com/netkubelet/netkubelet/test/sim/internal/datatree"
)

const (
	appMode        = "config-app-hosting"
	appProfileMode = "config-app-resource-profile-custom"
	appDockerMode  = "config-app-hosting-docker"
	appTrunkMode   = "config-config-app-hosting-trunk"
)

func (h *appHosting) installConfigCommands() {
	d := h.d
	d.onRunningConfig(h.runningConfig)
	d.handleCommand(configMode, "iox", func(*Console, []string) string {
		if !h.enabled {
			h.enabled, h.readyAt = true, time.Now().Add(d.timings.IOx)
		}
		return ""
	})
	d.handleCommand(configMode, "no iox", func(*Console, []string) string {
		h.enabled = false
		for _, a := range h.apps {
			h.crash(a)
		}
		return ""
	})
	d.handleCommand(configMode, "app-hosting appid <id>", func(c *Console, args []string) string {
		if !addAppConfig(h.config, args[0]) {
			return invalidInput
		}
		c.enter(appMode, args[0])
		return ""
	})
	d.handleCommand(configMode, "no app-hosting appid <id>", func(_ *Console, args []string) string {
		// Removing what is absent is no error on the command line.
		_, _ = appConfigSchema.Edit(h.config, http.MethodDelete, []dt.Step{{Name: "apps"}, {Name: "app", Keys: args}}, nil)
		return ""
	})

	// set adds a command that merges members into the app's entry, and may open a sub-mode.
	set := func(mode, syntax, opens string, members func(args []string) dt.Object) {
		d.handleCommand(mode, syntax, func(c *Console, args []string) string {
			config, entry := dt.Clone(h.config), members(args)
			if entry["application-name"] = c.subject(); !mergeAppConfig(config, entry) || !h.commit(config) {
				return invalidInput
			}
			if opens != "" {
				c.enter(opens, c.subject())
			}
			return ""
		})
	}
	fixed := func(members dt.Object) func([]string) dt.Object {
		return func([]string) dt.Object { return dt.Clone(members) }
	}
	network := func(members dt.Object) dt.Object { return dt.Object{"application-network-resource": members} }
	set(appMode, "start", "", fixed(dt.Object{"start": true}))
	set(appMode, "no start", "", fixed(dt.Object{"start": false}))
	set(appMode, "app-vnic management guest-interface <n>", "", func(args []string) dt.Object {
		return network(dt.Object{"management-interface-name": args[0]})
	})
	set(appMode, "app-vnic gateway0 virtualportgroup <group> guest-interface <n>", "", func(args []string) dt.Object {
		return network(dt.Object{"vnic-gateway-0": args[0], "virtualportgroup-guest-interface-name-1": args[1]})
	})
	set(appMode, "app-vnic AppGigabitEthernet access", "", fixed(network(dt.Object{"appintf-vlan-mode": "appintf-access"})))
	set(appMode, "app-vnic AppGigabitEthernet trunk", appTrunkMode, fixed(network(dt.Object{"appintf-vlan-mode": "appintf-trunk"})))
	set(appTrunkMode, "vlan <id> guest-interface <n>", "", func(args []string) dt.Object {
		return dt.Object{"appintf-vlan-rules": dt.Object{"appintf-vlan-rule": dt.Object{"vlan-id": numeric(args[0]), "guest-interface": numeric(args[1])}}}
	})
	set(appMode, "app-resource docker", appDockerMode, fixed(dt.Object{"docker-resource": true}))
	set(appDockerMode, "prepend-pkg-opts", "", fixed(dt.Object{"prepend-pkg-opts": true}))
	set(appDockerMode, "run-opts <index> <options...>", "", func(args []string) dt.Object {
		return dt.Object{"run-optss": dt.Object{"run-opts": dt.Object{"line-index": numeric(args[0]), "line-run-opts": strings.Trim(args[1], `"`)}}}
	})
	set(appMode, "app-resource profile custom", appProfileMode, fixed(dt.Object{"application-resource-profile": dt.Object{"profile-name": "custom"}}))
	for _, limit := range profileCommands {
		set(appProfileMode, limit.command+" <amount>", "", func(args []string) dt.Object {
			return dt.Object{"application-resource-profile": dt.Object{limit.leaf: numeric(args[0])}}
		})
	}
}

var profileCommands = []struct{ command, leaf string }{
	{"cpu", "cpu-units"}, {"memory", "memory-capacity-mb"}, {"persist-disk", "disk-size-mb"}, {"vcpu", "vcpu"},
}

// numeric leaves a word that is no number as it is, for the schema to refuse.
func numeric(word string) any {
	if n, err := strconv.Atoi(word); err == nil {
		return float64(n)
	}
	return word
}

func (h *appHosting) runningConfig() string {
	var out strings.Builder
	line := func(when bool, format string, args ...any) {
		if when {
			fmt.Fprintf(&out, format+"\n", args...)
		}
	}
	line(h.enabled && h.d.profile.system == iosXE, "iox\n!")
	line(h.enabled && h.d.profile.system == nxOS, "feature app-hosting")
	for _, config := range dt.Entries(h.config, "apps", "app") {
		n, resource := networkOf(config), dt.At[dt.Object](config, "application-network-resource")
		appGig := strings.HasPrefix(n.vnic, "App")
		line(true, "app-hosting appid %s", config["application-name"])
		line(appGig, " app-vnic %s", n.vnic)
		line(!appGig && n.vnic != "", " app-vnic %s guest-interface %d", n.vnic, n.guest)
		line(n.vlan != 0, "  vlan %d guest-interface %d", n.vlan, n.guest)
		line(n.address != "", "   guest-ipaddress %s netmask %s", n.address, n.mask)
		gateway := cmp.Or(resource["virtualportgroup-application-default-gateway-1"], resource["management-application-gateway"])
		line(gateway != nil, " app-default-gateway %s guest-interface %d", gateway, n.guest)
		line(config["docker-resource"] == true, " app-resource docker")
		line(config["prepend-pkg-opts"] == true, "  prepend-pkg-opts")
		for _, option := range runOptionLines(config) {
			line(true, `  run-opts %v "%s"`, option["line-index"], dt.At[string](option, "line-run-opts"))
		}
		profile := dt.At[dt.Object](config, "application-resource-profile")
		line(profile["profile-name"] != nil, " app-resource profile %s", profile["profile-name"])
		for _, limit := range profileCommands {
			line(profile[limit.leaf] != nil, "  %s %v", limit.command, profile[limit.leaf])
		}
		line(resource["nameserver-0"] != nil, " name-server0 %s", resource["nameserver-0"])
		line(config["start"] == true, " start")
	}
	return out.String()
}
