package native

import (
	"fmt"
	"strconv"
	"strings"
)

// VLANs is a set of VLAN numbers.
type VLANs [4095]bool

// ParseVLANs reads a list such as "1,10-20". What is not a VLAN counts as none.
func ParseVLANs(list string) *VLANs {
	var set VLANs
	set.Mark(list, true)
	return &set
}

// Mark adds the VLANs of a list, or takes them away.
func (v *VLANs) Mark(list string, member bool) {
	for item := range strings.SplitSeq(list, ",") {
		bounds := strings.SplitN(item, "-", 2)
		low, _ := strconv.Atoi(bounds[0])
		high, _ := strconv.Atoi(bounds[len(bounds)-1])
		for id := max(low, 1); id <= high && id < len(v); id++ {
			v[id] = member
		}
	}
}

// Format writes the set, with a range for every run of at least that many VLANs.
func (v *VLANs) Format(shortestRange int) string {
	var items, run []string
	for id := 1; id <= len(v); id++ {
		if id < len(v) && v[id] {
			run = append(run, strconv.Itoa(id))
			continue
		}
		if len(run) >= shortestRange {
			run = []string{fmt.Sprintf("%s-%s", run[0], run[len(run)-1])}
		}
		items, run = append(items, run...), nil
	}
	return strings.Join(items, ",")
}

// TrunkVLANs returns the VLANs that an interface's "allowed" container lets through.
func TrunkVLANs(allowed *Node) *VLANs {
	set := ParseVLANs("1-4094")
	for _, choices := range []string{"vlan", "vlan-v2/vlan-choices"} {
		if list := allowed.Text(choices + "/vlans"); list != "" || allowed.Get(choices+"/none") != nil {
			set = ParseVLANs(list)
		}
	}
	if list := allowed.Text("vlan-v2/except"); list != "" {
		set = ParseVLANs("1-4094")
		set.Mark(list, false)
	}
	for _, list := range allowed.Get("vlan-v2/add-vlans/add").Names() {
		set.Mark(list, true)
	}
	set.Mark(allowed.Text("vlan-v2/remove"), false)
	return set
}

func settleTrunk(allowed *Node) { SetTrunkVLANs(allowed, TrunkVLANs(allowed)) }

// SetTrunkVLANs stores a set as IOS does: add, remove and except are not kept, and a long list is split.
func SetTrunkVLANs(allowed *Node, set *VLANs) {
	const lineLength = 70
	list, choices := set.Format(3), "vlan"
	if allowed.Clear(); allowed.Knows("vlan-v2") {
		choices = "vlan-v2/vlan-choices"
	}
	switch list {
	case "1-4094":
		return
	case "":
		_ = allowed.Put(choices+"/none", "")
		return
	}
	for first := true; list != ""; first = false {
		line := list
		if len(list) > lineLength && allowed.Knows("vlan-v2") {
			line = list[:strings.LastIndexByte(list[:lineLength], ',')]
		}
		if list = strings.TrimPrefix(list[len(line):], ","); first {
			_ = allowed.Put(choices+"/vlans", line)
		} else {
			_, _ = allowed.Make("vlan-v2", "add-vlans", "add", line)
		}
	}
}
