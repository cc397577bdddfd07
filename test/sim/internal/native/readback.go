package native

import (
	"fmt"
	"strconv"
	"strings"
)

// Settle turns what a client wrote into what the device shows once IOS has had it.
// config and before are native containers.
func Settle(config, before *Node) {
	config.Walk(func(n *Node) {
		switch n.Schema.Name {
		case "allowed":
			settleTrunk(n)
		case "motd", "login", "exec":
			settleBanner(n.At("banner"))
			if n.At("wait-start") != nil {
				rename(n, "wait-start", "start-stop")
			}
		case "community-well-known":
			settleCommunities(n)
		case "route-map-without-order-seq":
			if n.At("operation") == nil {
				_ = n.Put("operation", "permit")
			}
		case "bgp":
			if n.Schema.Keys != nil && n.Get("bgp/log-neighbor-changes") == nil {
				_ = n.Put("bgp/log-neighbor-changes", "true")
			}
		}
	})
	settleSecrets(config)
	config.Tidy()
	for older, newer := range twins {
		mirror(config, before, older, newer)
	}
	config.Tidy()
}

// twins are deprecated nodes with their successors. The device shows both.
var twins = map[string]string{
	"ip/domain/name":              "ip/domain/name-container/name-no-vrf",
	"ip/name-server/no-vrf":       "ip/name-server/no-vrf-ordered",
	"logging/buffered/size-value": "logging/buffered-config/common-config/buffered/size-value",
}

func mirror(config, before *Node, from, to string) {
	if !config.Knows(to) {
		return
	}
	if !config.Get(to).Equal(before.Get(to)) {
		from, to = to, from
	}
	if config.Delete(Parts(to)...); config.Get(from) != nil {
		twin, _ := config.Make(Parts(to)...)
		twin.Absorb(config.Get(from))
	}
}

func rename(parent *Node, from, to string) {
	content := parent.At(from)
	renamed, _ := parent.Make(to)
	renamed.Absorb(content)
}

func settleBanner(banner *Node) {
	if banner == nil {
		return
	}
	var text strings.Builder
	for line := range strings.Lines(strings.TrimRight(banner.Value, "\n ")) {
		text.WriteString(strings.TrimRight(line, " \n") + "\n")
	}
	banner.Value = text.String()
}

func settleCommunities(lists *Node) {
	for _, name := range lists.Names() {
		for _, value := range lists.At(name).Names() {
			var as, number uint32
			if _, err := fmt.Sscanf(value, "%d:%d", &as, &number); err == nil {
				lists.Delete(name, value)
				_, _ = lists.Make(name, strconv.FormatUint(uint64(as<<16|number), 10))
			}
		}
	}
}
