package intent_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/netkubelet/netkubelet/pkg/device"
	"github.com/netkubelet/netkubelet/pkg/internal/datatree"
	"github.com/netkubelet/netkubelet/pkg/internal/intent"
	"github.com/netkubelet/netkubelet/test/sim"
)

func onEveryTransport(t *testing.T, test func(*rig)) {
	t.Parallel()
	for _, transport := range transports {
		t.Run(transport, func(t *testing.T) {
			t.Parallel()
			test(newRig(t, transport, sim.Options{}))
		})
	}
}

func TestADeviceConfiguredByHandIsAdoptedWithoutAWrite(t *testing.T) {
	onEveryTransport(t, func(r *rig) {
		r.configure("ip routing", "vtp mode server", "vlan 10", "name users", "vlan 899", "ip name-server 2001:db8:0:0::53",
			"username ops privilege 15 secret ops-word", "banner motd #Staff only  ", "#", "logging trap warnings",
			"ip access-list extended WEB", "10 permit tcp any any eq 80 dscp 46",
			"route-map OUT permit 10", "set community 1:1",
			"router bgp 65546", "neighbor 192.0.2.2 remote-as 65546", "neighbor 192.0.2.2 password bgp-word",
			"router ospf 1", "network 10.0.0.0 0.0.0.255 area 0.0.0.1",
			"interface Gi1/0/1", "switchport trunk allowed vlan except 999", "ipv6 address 2001:db8::a/64")
		r.shows("eq www dscp ef", "set community 65537", "allowed vlan 1-998,1000-4094", "2001:DB8::A/64")
		r.lacks("vlan 899")
		r.settled(r.desire(`
system: {ip_name_servers: ["2001:db8::53"], mtu: 1500, ipv6_unicast_routing: false}
vlan: {vlans: [{id: 1}, {id: 10, name: users}, {id: 899}]}
aaa: {usernames: [{name: ops, privilege: 15, secret: ops-word}]}
banner: {motd: Staff only}
logging: {trap_severity: 4}
cdp: {run: true, timer: 60}
access_lists: {extended: [{name: WEB, entries: [{sequence: 10, action: permit, protocol: 6, source: {any: true}, destination: {any: true, port: 80}, dscp: 46}]}]}
route_maps: [{name: OUT, entries: [{seq: 10, set: {communities: ["1:1"]}}]}]
routing:
  bgp: {as_number: 65546, neighbors: [{ip: 192.0.2.2, remote_as: 1.10, password: bgp-word}]}
  ospf_processes: [{id: 1, networks: [{ip: 10.0.0.0, wildcard: 0.0.0.255, area: 1}]}]
interfaces:
  ethernets:
    - type: GigabitEthernet
      id: 1/0/1
      ipv6: {addresses: [{prefix: "2001:db8:0::a/64"}]}
      switchport: {enable: true, trunk_allowed_vlans: {vlans: {ranges: [{from: 1000, to: 4094}, {from: 1, to: 998}]}}}
    - {type: GigabitEthernet, id: 1/0/2, switchport: {access_vlan: 1, trunk_allowed_vlans: {all: true}}}
`))
		config, err := r.session.ReadConfig(r.t.Context(), r.desire("vlan: {vlans: [{id: 10}]}").Reads(intent.Inventory{}))
		if err != nil || len(config.Warnings) != 1 || !strings.Contains(config.Warnings[0], "vtp mode transparent") {
			r.t.Errorf("VTP's server mode is reported as %v, %v", config.Warnings, err)
		}
	})
}

func observed(t testing.TB, native string) *datatree.Node {
	root := datatree.NewRoot()
	if err := root.AddJSON([]byte(`{"Cisco-IOS-XE-native:native":` + native + `}`)); err != nil {
		t.Fatal(err)
	}
	return root
}

func desire(t testing.TB, version, source string) *intent.Desired {
	resolved, err := resolve(file(source))
	if err != nil {
		t.Fatal(err)
	}
	return resolved.Translate(intent.Target{Version: version})
}

func TestReadBack(t *testing.T) {
	const portfast = "interfaces: {port_channels: [{id: 1, spanning_tree: {portfast: true}}]}"
	for _, c := range []struct {
		source, native string
		differs        bool
	}{
		// The hashes are the examples that hashcat publishes for these types.
		{"system: {enable_secret: hashcat}", `{"enable": {"secret": {"type": "9", "secret": "$9$2MJBozw/9R3UsU$2lFhcKvpghcyw8deP25GOfyZaagyUOGBymkryvOdfo6"}}}`, false},
		{"system: {enable_secret: hashcat}", `{"enable": {"secret": {"type": "8", "secret": "$8$TnGX/fE4KGHOVU$pEhnEvxrvaynpi8j4f.EMHr6M.FzU8xnZnBr/tJdFWk"}}}`, false},
		{"system: {enable_secret: another}", `{"enable": {"secret": {"type": "8", "secret": "$8$TnGX/fE4KGHOVU$pEhnEvxrvaynpi8j4f.EMHr6M.FzU8xnZnBr/tJdFWk"}}}`, true},
		{"ntp: {authentication_keys: [{number: 1, key: cisco}]}", `{"ntp": {"authentication-key": [{"number": 1, "md5-cfg": "094F471A1A0A", "encryption-type": 7}]}}`, false},
		{"system: {ip_domain_name: a.net}", `{"ip": {"domain": {"name": "a.net"}}}`, false},
		{"system: {ip_domain_name: a.net}", `{"ip": {"domain": {"name-container": {"name-no-vrf": "a.net"}}}}`, false},
		{portfast, `{"interface": {"Port-channel": [{"name": 1, "spanning-tree": {"portfast": {}}}]}}`, false},
		{portfast, `{"interface": {"Port-channel": [{"name": 1, "spanning-tree": {"portfast": {"disable": [null]}}}]}}`, true},
		{"routing: {ospf_processes: [{id: 1, passive_interface_default: false}]}", `{"router": {"router-ospf": {"ospf": {"process-id": [{"id": 1, "passive-interface": {"default": false}}]}}}}`, false},
		{"system: {ip_name_servers: [10.0.0.1, 10.0.0.2]}", `{"ip": {"name-server": {"no-vrf": ["10.0.0.2", "10.0.0.1"]}}}`, true},
	} {
		for _, version := range []string{"17.9.4", "17.18.1", "26.1.1"} {
			if changes := desire(t, version, c.source).Plan(observed(t, c.native), intent.Options{}).Changes; len(changes) > 0 != c.differs {
				t.Errorf("%s on %s against %s: %+v", c.source, version, c.native, changes)
			}
		}
	}
}

func TestAnUpgradeThatMovesAPathPrunesNothing(t *testing.T) {
	const source = "{system: {ip_domain_name: a.net}, aaa: {tacacs: {servers: [{name: T, ip: 10.0.0.1}]}}}"
	const server = `[{"name": "T", "address": {"ipv4": "10.0.0.1"}}]`
	both := observed(t, `{"ip": {"domain": {"name": "a.net", "name-container": {"name-no-vrf": "a.net"}}}, "tacacs": {"server": `+server+`, "server-ordered": {"server": `+server+`}}}`)
	before := desire(t, "17.12", source).Plan(both, intent.Options{}).Claimed()
	if plan := desire(t, "17.18", source).Plan(both, intent.Options{Inventory: before, Prune: true}); len(plan.Edits) > 0 {
		t.Errorf("the plan is %+v", plan.Changes)
	}
}

func TestPruningLeavesWhatIsNotOurs(t *testing.T) {
	r := newRig(t, "restconf", sim.Options{})
	r.configure("ip routing", "router bgp 1", "neighbor 10.0.0.9 remote-as 9", "interface Vlan 5", "ip address 10.5.0.1 255.255.255.0", "vlan 5")
	theirs := r.plan(r.desire("interfaces: {loopbacks: [{id: 1, mtu: 1500}]}")).Claimed()
	r.options.Others = map[string]intent.Inventory{"theirs": theirs}
	r.converge(r.desire(`
vlan: {vlans: [{id: 10, name: kept}, {id: 20}]}
routing: {bgp: {as_number: 1, neighbors: [{ip: 10.0.0.1, remote_as: 2}]}}
spanning_tree: {vlans: [{id: 10, priority: 4096}]}
aaa: {new_model: true}
interfaces: {vlans: [{id: 5, description: ours}], loopbacks: [{id: 1, description: ours}, {id: 2}]}`))

	r.converge(r.desire("vlan: {vlans: [{id: 10}]}"))
	r.shows("vlan 5\n", "vlan 10\n", "neighbor 10.0.0.9", "interface Vlan5\n ip address", "interface Loopback1", "meraki-fqdn-dns", "aaa new-model")
	r.lacks("kept", "vlan 20", "neighbor 10.0.0.1", "ours", "Loopback2", "spanning-tree vlan")

	r.options.Prune = false
	r.settled(r.desire("{}"))
	r.options.Prune = true
	r.settled(r.desire("{}"))
	r.shows("vlan 10\n")
}

func TestConflicts(t *testing.T) {
	const port = "interfaces: {ethernets: [{type: GigabitEthernet, id: 1/0/1, %s}]}"
	const vlanName = `native: [{path: "/Cisco-IOS-XE-native:native/vlan/Cisco-IOS-XE-vlan:vlan-list[id=10]/name", value: x}]`
	for _, c := range []struct{ first, second, conflict string }{
		{"vlan: {vlans: [{id: 10, name: a}]}", "vlan: {vlans: [{id: 10, shutdown: true}]}", "vlan/vlan-list[id=10]"},
		{"vlan: {vlans: [{id: 10}]}", "vlan: {vlans: [{id: 100}]}", ""},
		{"vlan: {vlans: [{id: 10}]}", vlanName, "vlan/vlan-list[id=10]"},
		{vlanName, "vlan: {vlans: [{id: 10}]}", "vlan/vlan-list[id=10]"},
		{fmt.Sprintf(port, "description: a"), fmt.Sprintf(port, "mtu: 9000"), ""},
		{fmt.Sprintf(port, "switchport: {mode: access}"), fmt.Sprintf(port, "switchport: {mode: trunk}"), "switchport/mode"},
		{"snmp_server: {snmp_communities: [{name: word}]}", "snmp_server: {snmp_communities: [{name: word}]}", "community-config[name=(secret)]"},
		{"routing: {bgp: {as_number: 1, neighbors: [{ip: 10.0.0.1}]}}", "routing: {bgp: {as_number: 1, neighbors: [{ip: 10.0.0.2}]}}", ""},
	} {
		first := desire(t, "", c.first).Plan(datatree.NewRoot(), intent.Options{}).Claimed()
		conflicts := desire(t, "", c.second).Plan(datatree.NewRoot(), intent.Options{Others: map[string]intent.Inventory{"first": first}}).Conflicts
		if len(conflicts) > 0 != (c.conflict != "") || c.conflict != "" && (!strings.Contains(conflicts[0].Path, c.conflict) || conflicts[0].Owner != "first") {
			t.Errorf("%s, then %s: %+v", c.first, c.second, conflicts)
		}
	}
}

func TestWhatCameFromASecretIsHiddenUntilItIsGone(t *testing.T) {
	const word = "s3cr3t"
	device := observed(t, `{"snmp-server": {"location": "`+word+`", "community-config": [{"name": "`+word+`"}]}}`)
	resolved, err := resolve(secret("snmp_server", "{location: "+word+", snmp_communities: [{name: "+word+"}]}"))
	if err != nil {
		t.Fatal(err)
	}
	options := intent.Options{Prune: true, Inventory: resolved.Translate(intent.Target{}).Plan(device, intent.Options{}).Claimed()}
	for range 2 {
		plan := desire(t, "", "snmp_server: {location: public}").Plan(device, options)
		if shown := fmt.Sprint(plan.Changes, plan.Claimed(), plan.Redact("cannot remove "+word)); len(plan.Changes) != 2 || strings.Contains(shown, word) {
			t.Errorf("shown: %s", shown)
		}
		options.Inventory = plan.Claimed()
	}
}

func TestNativeDriftShowsNoPasswordOfTheDevice(t *testing.T) {
	const word = "s3cr3t"
	device := observed(t, `{"hostname": "shown", "enable": {"password": {"secret": "`+word+`"}},
		"snmp-server": {"community-config": [{"name": "`+word+`"}]}, "crypto": {"pre-shared-key": {"local": "`+word+`"}}}`)
	for path, want := range map[string]string{
		"enable/password/secret": intent.Hidden, "snmp-server/community-config/name": intent.Hidden,
		"crypto/pre-shared-key/local": intent.Hidden, "hostname": "shown",
	} {
		plan := desire(t, "", "native: [{path: /Cisco-IOS-XE-native:native/"+path+", value: 1234}]").Plan(device, intent.Options{})
		if len(plan.Changes) != 1 || plan.Changes[0].Observed != want {
			t.Errorf("%s: %+v, want %s observed", path, plan.Changes, want)
		}
	}
}

func TestARefusedChangeOwnsOnlyWhatMatched(t *testing.T) {
	device := observed(t, `{"hostname": "theirs", "vlan": {"vlan-list": [{"id": 10}]}}`)
	desired := desire(t, "", "{system: {hostname: ours}, vlan: {vlans: [{id: 10}]}}")
	plan := desired.Plan(device, intent.Options{})
	for when, owned := range map[string]intent.Inventory{
		"at once": plan.Matched(), "after a restart": desired.Plan(device, intent.Options{Inventory: plan.Claimed()}).Unclaimed(),
	} {
		if changes := desire(t, "", "{}").Plan(device, intent.Options{Inventory: owned, Prune: true}).Changes; len(changes) != 1 || changes[0].Family != "vlan" {
			t.Errorf("%s: deleting the object would remove %+v", when, changes)
		}
	}
}

func TestAValueThatKeepsChangingBackIsLeftAlone(t *testing.T) {
	r := newRig(t, "restconf", sim.Options{})
	desired := r.desire("cdp: {timer: 30, holdtime: 90}")
	r.converge(desired)
	for range 10 {
		r.configure("no cdp timer")
		r.apply(desired)
	}
	if plan := r.plan(desired); len(plan.Changes) != 1 || len(plan.Edits) > 0 || len(r.Writes()) != 3 {
		t.Fatalf("after %d writes the changes are %+v, with %d edits", len(r.Writes()), plan.Changes, len(plan.Edits))
	}
	r.configure("cdp timer 31")
	r.converge(desired)
}

func TestAChangeIsOneTransactionAndWaitsOutLocks(t *testing.T) {
	onEveryTransport(t, func(r *rig) {
		const acl = "access_lists: {standard: [{name: A, entries: [{sequence: %d, action: permit, any: true}]}]}\n"
		r.Inject(sim.Fault{Kind: sim.Lock, Count: 1})
		r.Inject(sim.Fault{Kind: sim.Sync, Count: 1})
		r.converge(r.desire(fmt.Sprintf(acl, 10)))

		r.OnRequest(func(sim.Entry) {
			if !strings.Contains(r.runningConfig(), "permit any") {
				r.t.Error("the ACL was empty midway")
			}
		})
		r.converge(r.desire(fmt.Sprintf(acl, 20)))
		before := r.runningConfig()
		plan := r.plan(r.desire(fmt.Sprintf(acl, 30) + "interfaces: {loopbacks: [{id: 1, vrf_forwarding: NONE}]}"))
		err := r.session.WriteConfig(r.t.Context(), plan.Edits, device.WriteOptions{Transactional: true})
		if device.ClassOf(err) != device.Rejected || r.runningConfig() != before {
			r.t.Errorf("a refused change gives %v and leaves\n%s", err, r.runningConfig())
		}
	})
}

func TestDependenciesAreWrittenInOrderWithoutATransaction(t *testing.T) {
	r := newRig(t, "restconf", sim.Options{Quirks: sim.Quirks{NoYANGPatch: true}})
	r.lifeCycle(familyCase{Family: "vrf", Intent: "vrfs: [{name: A}]", Drift: []string{"no vrf definition A"}})
	before := r.runningConfig()
	r.converge(r.desire(`
routing: {bgp: {as_number: 1}}
interfaces:
  ethernets: [{type: GigabitEthernet, id: 1/0/1, port_channel_id: 1, port_channel_mode: active}]
  port_channels: [{id: 1, switchport: {enable: false}, vrf_forwarding: A, ipv4: {address: 10.0.0.1, address_mask: 255.0.0.0}}]
vrfs: [{name: A, address_family_ipv4: {enable: true}}]
system: {ip_routing: true}`))
	if r.converge(r.desire("{}")); r.runningConfig() != before {
		t.Errorf("pruning left\n%s", r.runningConfig())
	}
}

func TestAChangeThatCutsManagementIsNotConfirmed(t *testing.T) {
	t.Parallel()
	r := newRig(t, "netconf", sim.Options{})
	plan := r.plan(r.desire("interfaces: {ethernets: [{type: GigabitEthernet, id: 0/0, shutdown: true}]}"))
	if err := r.session.WriteConfig(t.Context(), plan.Edits, device.WriteOptions{ConfirmWithin: time.Second, Token: "t"}); !errors.Is(err, device.ErrNotConfirmed) {
		t.Fatal(err)
	}
	var unread error
	if wait.PollUntilContextTimeout(t.Context(), 100*time.Millisecond, 2*time.Minute, true, func(ctx context.Context) (bool, error) {
		_, unread = r.session.ReadConfig(ctx, []datatree.Path{plan.Edits[0].Path})
		return unread == nil, nil
	}) != nil {
		t.Fatalf("the device did not come back: %v", unread)
	}
	r.lacks("shutdown")
}

// From any earlier intent and hand edits, one pass reaches the next intent, and a second writes nothing.
func TestRandomHistoriesConverge(t *testing.T) {
	onEveryTransport(t, func(r *rig) {
		random := rand.New(rand.NewPCG(3, 4))
		some := func(separator string, item func(n int) string) string {
			items := []string{item(1 + random.IntN(2))}
			for _, n := range random.Perm(5)[:random.IntN(5)] {
				items = append(items, item(n+3))
			}
			return strings.Join(items, separator)
		}
		pick := func(options ...string) string { return options[random.IntN(len(options))] }
		for range 15 {
			r.configure(pick("no vlan 13", "ip name-server 10.9.9.9", "ip access-list standard A\n99 deny any", "interface Gi1/0/1\nswitchport trunk allowed vlan add 77"))
			var vlans []string
			desired := r.desire(fmt.Sprintf(`
vlan: {vlans: [%s]}
access_lists: {standard: [{name: A, entries: [%s]}]}
interfaces: {ethernets: [{type: GigabitEthernet, id: 1/0/1, switchport: {mode: %s, trunk_allowed_vlans: {vlans: {ids: [%s]}}}}]}
system: {ip_name_servers: [%s]}`,
				some(",", func(n int) string {
					vlans = append(vlans, fmt.Sprint("1", n))
					return fmt.Sprintf("{id: 1%d, %s}", n, pick("", "shutdown: true", fmt.Sprint("name: v", n)))
				}),
				some(",", func(n int) string {
					return fmt.Sprintf("{sequence: %d, action: %s, %s}", n, pick("permit", "deny"), pick("any: true", "host: 10.0.0.1", "host: 10.0.0.1, log: true"))
				}),
				pick("access", "trunk"), some(",", strconv.Itoa), some(",", func(n int) string { return fmt.Sprint("10.0.0.", n) })))
			r.converge(desired)
			r.settled(desired)
			slices.Sort(vlans)
			if got := regexp.MustCompile(`(?m)^vlan (\d+)$`).FindAllString(r.runningConfig(), -1); strings.Join(got, ",") != "vlan "+strings.Join(vlans, ",vlan ") {
				r.t.Fatalf("the device has %v, and the intent %v", got, vlans)
			}
		}
	})
}
