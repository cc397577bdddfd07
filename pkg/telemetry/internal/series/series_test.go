package series

import (
	"fmt"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"sigs.k8s.io/yaml"

	configv1alpha1 "github.com/netkubelet/netkubelet/api/config/v1alpha1"
	"github.com/netkubelet/netkubelet/pkg/device"
	"github.com/netkubelet/netkubelet/pkg/internal/datatree"
)

var start = time.Unix(1_000_000, 0)

func path(t *testing.T, text string) datatree.Path {
	parsed, err := datatree.ParsePath(text)
	if err != nil {
		t.Fatal(err)
	}
	return parsed
}

func mapping(t *testing.T, text string) (*Mapping, error) {
	var spec configv1alpha1.TelemetryMapping
	if err := yaml.UnmarshalStrict([]byte("{"+text+"}"), &spec); err != nil {
		t.Fatal(err)
	}
	return NewMapping(spec)
}

func newStore(t *testing.T, spec string) *Store {
	m, err := mapping(t, spec)
	if err != nil {
		t.Fatal(err)
	}
	s := &Store{Mapping: m, Paths: []datatree.Path{path(t, "/m:t")}, Limit: 100, Room: &atomic.Int64{}}
	s.Room.Store(100)
	return s
}

// send takes "path value" pairs, separated by commas.
func send(t *testing.T, s *Store, at time.Time, leaves string) {
	var notification device.Notification
	for leaf := range strings.SplitSeq(leaves, ", ") {
		where, text, _ := strings.Cut(leaf, " ")
		notification.Leaves = append(notification.Leaves, device.Leaf{Path: path(t, where), Text: text})
	}
	s.Apply(notification, at)
}

func expect(t *testing.T, s *Store, at time.Time, want string) {
	t.Helper()
	var lines []string
	for _, one := range s.Snapshot(at) {
		lines = append(lines, fmt.Sprintf("%s%v %v", strings.TrimPrefix(one.Name, namePrefix), one.Labels, one.Value))
	}
	if got := strings.Join(lines, ", "); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestLeavesBecomeSeries(t *testing.T) {
	for name, c := range map[string]struct{ mapping, leaves, want string }{
		"types":          {"", "/m:t/i[name=1/0]/in-octets 7, /t/load 0.5, /t/on true", "t_i_in_octets_total[{i_name 1/0}] 7, t_load[] 0.5, t_on[] 1"},
		"text":           {"", "/t/oper-status up, /t/description hello, /t/word inf", "t_oper_status_info[{value up}] 1"},
		"secrets":        {"", "/t/password 1234, /t/psk/state x, /t/config/mtu 9, /t/s[community=public]/count 1, /t/auth 1234, /t/presharedkey 1234, /native/a 1", ""},
		"longest alias":  {"pathAliases: [{prefix: '/m:t', rename: a}, {prefix: /t/b, rename: x.y}]", "/t/b/c 1, /t/bc 2", "x_y_c[] 1, a_bc[] 2"},
		"aliased as one": {"pathAliases: [{prefix: /t/a, rename: x}, {prefix: /t/b, rename: x}]", "/t/a 1, /t/b 2", "x[] 1"},
		"overrides":      {"metricTypeOverrides: [{prefix: /t, type: sum}, {prefix: /t/g, type: gauge}]", "/t/a 1, /t/g/drops 2, /t/g/total 3", "t_a_total[] 1, t_g_drops[] 2, t_g_total_value[] 3"},
		"label clash":    {"", "/t/device[namespace=x]/a 1", "t_device_a[{device_namespace_ x}] 1"},
		"nameless keys":  {"", "/t/_[_=x][__=y]/a 1", "t_a[{key x} {key_ y}] 1"},
		"long path":      {"", "/t/i[n=" + strings.Repeat("x", maxPathBytes) + "]/a 1", ""},
		"path filter":    {"filter: {wirePath: {allow: ['/m:t/i/*'], deny: ['*[n=Vl*]*']}}", "/t/i[n=Gi1/0]/a 1, /t/i[n=Vl1]/a 2, /t/b 3", "t_i_a[{i_n Gi1/0}] 1"},
		"name filter":    {"filter: {metricName: {allow: [iosxe_t_a, 't.b*']}}", "/t/a 1, /t/bb 2, /t/c 3", "t_a[] 1, t_bb[] 2"},
		"attributes": {"resourceAttributes: [{path: /t/i/about, key: if.about}, {path: /t/host, key: host}]",
			"/t/i[n=1]/q[n=0]/a 1, /t/i[n=1]/about uplink, /t/i[n=2]/a 2, /t/host h", "t_i_q_a[{host h} {i_n 1} {if_about uplink} {q_n 0}] 1, t_i_a[{host h} {i_n 2}] 2"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newStore(t, c.mapping)
			send(t, s, start, c.leaves)
			expect(t, s, start, c.want)
		})
	}
}

func TestSeriesAreCappedAndGoWhenStale(t *testing.T) {
	s := newStore(t, "")
	s.Limit, s.Lifetime = 2, time.Minute
	send(t, s, start, "/t/i[n=1]/a 1, /t/i[n=10]/a 2, /t/c 3")
	send(t, s, start.Add(40*time.Second), "/t/i[n=10]/a 4")
	expect(t, s, start.Add(40*time.Second), "t_i_a[{i_n 10}] 4, t_i_a[{i_n 1}] 1")
	if held, dropped, capped := s.Usage(start); held != 2 || dropped != 1 || !capped {
		t.Errorf("held %d, dropped %d, capped %v", held, dropped, capped)
	}
	later := start.Add(70 * time.Second)
	expect(t, s, later, "t_i_a[{i_n 10}] 4")
	if _, _, capped := s.Usage(start.Add(calmPeriod)); capped {
		t.Error("still capped with room to spare")
	}

	send(t, s, later, "/t/i[n=1]/a 5")
	s.Apply(device.Notification{Deleted: []datatree.Path{path(t, "/m:t/i[n=1]")}}, later)
	expect(t, s, later, "t_i_a[{i_n 10}] 4")
	if s.Clear(); s.Room.Load() != 100 {
		t.Errorf("an empty store leaves room for %d", s.Room.Load())
	}
	s.Room.Store(0)
	send(t, s, later, "/t/a 1")
	expect(t, s, later, "")
}

func TestOnlyStateCanBeAskedFor(t *testing.T) {
	const oper = "Cisco-IOS-XE-interfaces-oper"
	for _, c := range []struct{ path, origin, want string }{
		{"/" + oper + ":interfaces/interface[name=Gi1/0/1]", "", "/" + oper + ":interfaces/interface[name=Gi1/0/1]"},
		{"interfaces/*", oper, "/" + oper + ":interfaces/*"},
		{"/interfaces/interface/state", "openconfig", "/interfaces/interface/state"},
		{"/interfaces/interface/config", "", "config may hold"},
		{"/system/aaa/authentication/users", "", "authentication may hold"},
		{"/native/username", "", "only state"},
		{"/Cisco-IOS-XE-native:native", oper, "only state"},
		{"/Cisco-IOS-XE-app-hosting-cfg:app-hosting-cfg-data", "", "only state"},
		{"/ietf-interfaces:interfaces", "", "only state"},
		{"/*", "", "only state"},
		{"/*", oper, "only state"},
		{"/interfaces/../native", oper, "not a YANG name"},
		{"/interfaces", "rfc7951", "needs the module"},
		{"/", "", "empty"},
	} {
		got, err := ParsePath(c.path, c.origin)
		if err == nil && got.String() != c.want || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s from %q: got %s, %v", c.path, c.origin, got, err)
		}
	}
	for _, attribute := range []string{
		"{path: /t/docker-run-opts, key: a}", "{path: /t/pkg-run-opt, key: a}", "{path: /t/entry-point, key: a}", "{path: /t/last-health-probe-output, key: a}",
		"{path: /t/a, key: device}", "{path: '/t[', key: a}",
	} {
		if _, err := mapping(t, "resourceAttributes: ["+attribute+"]"); err == nil {
			t.Errorf("%s was taken", attribute)
		}
	}
}
