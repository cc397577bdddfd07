package sim

import (
	"fmt"
	"net/netip"
	"strconv"
	"strings"
)

// answersPings is the simulated network: nothing is sent, and everything answers but 203.0.113.0/24.
func answersPings(destination string) (answers, valid bool) {
	address, err := netip.ParseAddr(destination)
	return !netip.MustParsePrefix("203.0.113.0/24").Contains(address), err == nil
}

// probeOptions reads the options of ping or traceroute, given how many values each takes.
func probeOptions(line string, known map[string]int) (destination string, options map[string]int, ok bool) {
	words, options := strings.Fields(line), map[string]int{}
	for i := 1; i < len(words); i++ {
		values, found := known[words[i]]
		if !found || i+values >= len(words) {
			return "", nil, false
		}
		options[words[i]], _ = strconv.Atoi(words[i+values])
		i += values
	}
	return words[0], options, true
}

func (d *Device) installProbes() {
	const unknownHost = "% Unrecognized host or address, or protocol not running."
	d.handleQuery(execMode, "ping <destination...>", func(_ *Console, args []string) string {
		destination, options, ok := probeOptions(args[0], map[string]int{"source": 1, "repeat": 1, "size": 1, "timeout": 1})
		answers, valid := answersPings(destination)
		count := 5
		if given, set := options["repeat"]; set {
			count = given
		}
		switch {
		case !ok || count < 1 || count > 100_000:
			return invalidInput
		case !valid:
			return unknownHost
		}
		header := fmt.Sprintf("Type escape sequence to abort.\nSending %d, %d-byte ICMP Echos to %s, timeout is %d seconds:\n", count, max(options["size"], 100), destination, max(options["timeout"], 2))
		if !answers {
			return fmt.Sprintf("%s%s\nSuccess rate is 0 percent (0/%d)", header, strings.Repeat(".", count), count)
		}
		return fmt.Sprintf("%s%s\nSuccess rate is 100 percent (%d/%[3]d), round-trip min/avg/max = 1/1/1 ms", header, strings.Repeat("!", count), count)
	})
	d.handleQuery(execMode, "traceroute <destination...>", func(_ *Console, args []string) string {
		destination, _, ok := probeOptions(args[0], map[string]int{"numeric": 0, "source": 1, "timeout": 1, "probe": 1, "ttl": 2})
		answers, valid := answersPings(destination)
		last := "  2 " + destination + " 2 msec 2 msec 2 msec"
		switch {
		case !ok:
			return invalidInput
		case !valid:
			return unknownHost
		case !answers:
			last = "  2  *  *  *"
		}
		return "Type escape sequence to abort.\nTracing the route to " + destination + "\nVRF info: (vrf in name/id, vrf out name/id)\n  1 198.51.100.1 1 msec 1 msec 1 msec\n" + last
	})

	captures := map[string]bool{}
	d.handleCommand(execMode, "monitor capture <name> start", func(_ *Console, args []string) string {
		captures[args[0]] = true
		return "Started capture point : " + args[0]
	})
	d.handleQuery(execMode, "show monitor capture <name> buffer brief", func(_ *Console, args []string) string {
		if !captures[args[0]] {
			return "% Capture " + args[0] + " does not exist"
		}
		return "    1   0.000000 198.51.100.1 -> 224.0.0.5    OSPF 94 Hello Packet\n    2   0.412000 198.51.100.2 -> 224.0.0.5    OSPF 94 Hello Packet"
	})
	d.handleQuery(execMode, "more <file>", func(_ *Console, args []string) string {
		if f := d.fileAt(args[0]); f != nil {
			return string(f.head)
		}
		return noSuchFile(args[0])
	})
}
