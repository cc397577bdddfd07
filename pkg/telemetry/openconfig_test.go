package telemetry

import (
	"fmt"
	"net"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/openconfig/gnmi/proto/gnmi"
	"google.golang.org/grpc"
	"google.golang.org/protobuf/encoding/prototext"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/testing/protocmp"

	config "github.com/netkubelet/netkubelet/api/config/v1alpha1"
	"github.com/netkubelet/netkubelet/api/v1alpha1"
	"github.com/netkubelet/netkubelet/pkg/device"
	"github.com/netkubelet/netkubelet/pkg/driver/iosxe"
	"github.com/netkubelet/netkubelet/pkg/telemetry/internal/series"
)

// script stands in for the simulator, which has no OpenConfig models. It sends its notifications and ends the stream.
type script struct {
	gnmi.UnimplementedGNMIServer
	notifications []*gnmi.Notification
	asked         atomic.Pointer[gnmi.SubscribeRequest]
}

func (s *script) Subscribe(stream gnmi.GNMI_SubscribeServer) error {
	request, err := stream.Recv()
	s.asked.Store(request)
	for i := 0; err == nil && i < len(s.notifications); i++ {
		err = stream.Send(&gnmi.SubscribeResponse{Response: &gnmi.SubscribeResponse_Update{Update: s.notifications[i]}})
	}
	return err
}

func (s *script) open(t *testing.T) device.Streamer {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	server := grpc.NewServer()
	gnmi.RegisterGNMIServer(server, s)
	go func() { _ = server.Serve(listener) }()
	t.Cleanup(server.Stop)
	streamer, err := iosxe.OpenStreamer(&device.Access{Login: device.Credentials{}, Spec: &v1alpha1.CiscoDeviceSpec{
		Address: "127.0.0.1", TLS: &v1alpha1.DeviceTLS{Enabled: new(false)}, GNMI: &v1alpha1.ProtocolPort{Port: v1alpha1.Port(listener.Addr().(*net.TCPAddr).Port)},
	}})
	if err != nil {
		t.Fatal(err)
	}
	return streamer
}

func message[T proto.Message](t *testing.T, into T, text string) T {
	if err := prototext.Unmarshal([]byte(text), into); err != nil {
		t.Fatal(err)
	}
	return into
}

func TestOpenConfigBecomesSeries(t *testing.T) {
	const (
		port     = `origin: "openconfig" elem {name: "interfaces"} elem {name: "interface" key {key: "name" value: "Gi1/0/1"}}`
		counters = `elem {name: "state"} elem {name: "counters"}`
		labels   = "[{description uplink} {interface_name Gi1/0/1}"
	)
	want := []string{
		"iosxe_interfaces_interface_ethernet_state_counters_in_crc_errors_total" + labels + "] 2",
		"iosxe_interfaces_interface_state_counters_in_octets_total" + labels + "] 5e+09",
		"iosxe_interfaces_interface_state_oper_status_info" + labels + " {value UP}] 1",
	}
	for encoding, updates := range map[string]string{
		"PROTO": `
			update {path {` + counters + ` elem {name: "in-octets"}} val {uint_val: 5000000000}}
			update {path {elem {name: "ethernet"} ` + counters + ` elem {name: "in-crc-errors"}} val {uint_val: 2}}
			update {path {elem {name: "state"} elem {name: "oper-status"}} val {string_val: "UP"}}
			update {path {elem {name: "state"} elem {name: "description"}} val {string_val: "uplink"}}
			update {path {elem {name: "config"} elem {name: "mtu"}} val {uint_val: 1500}}
			update {path {elem {name: "subinterfaces"} elem {name: "subinterface" key {key: "index" value: "0"}} ` + counters + ` elem {name: "in-pkts"}} val {uint_val: 1}}`,
		"JSON_IETF": fmt.Sprintf("update {val {json_ietf_val: %q}}", `{"name": "Gi1/0/1", "config": {"mtu": 1500},
			"state": {"description": "uplink", "oper-status": "UP", "counters": {"in-octets": "5000000000"}},
			"subinterfaces": {"subinterface": [{"index": 0, "state": {"counters": {"in-pkts": "1"}}}]},
			"openconfig-if-ethernet:ethernet": {"state": {"counters": {"in-crc-errors": "2"}}}}`),
	} {
		t.Run(encoding, func(t *testing.T) {
			request, err := requestFor(config.TelemetrySubscription{StreamMode: config.StreamSample, Encoding: encoding, Paths: []string{
				"/interfaces/interface[name=Gi1/0/1]", "/interfaces/interface[name=Gi1/0/1]/openconfig-if-ethernet:ethernet",
			}})
			if err != nil {
				t.Fatal(err)
			}
			mapping, err := series.NewMapping(config.TelemetryMapping{ResourceAttributes: []config.ResourceAttribute{{Path: "/interfaces/interface/state/description", Key: "description"}}})
			if err != nil {
				t.Fatal(err)
			}
			store := &series.Store{Mapping: mapping, Paths: request.Paths, Limit: 100, Room: &atomic.Int64{}}
			store.Room.Store(100)
			peer := &script{notifications: []*gnmi.Notification{
				message(t, &gnmi.Notification{}, "prefix {"+port+"} "+updates),
				message(t, &gnmi.Notification{}, "prefix {"+port+`} delete {elem {name: "subinterfaces"} elem {name: "subinterface" key {key: "index" value: "0"}}}`),
			}}
			err = peer.open(t).Subscribe(t.Context(), request, func(notification device.Notification) { store.Apply(notification, time.Now()) })
			if !strings.Contains(err.Error(), "the device ended the stream") {
				t.Fatal(err)
			}

			asked := message(t, &gnmi.SubscriptionList{}, fmt.Sprintf(`encoding: %s subscription {path {%s} %s} subscription {path {%[2]s elem {name: "ethernet"}} %[3]s}`,
				encoding, port, "mode: SAMPLE sample_interval: 30000000000"))
			if diff := cmp.Diff(asked, peer.asked.Load().GetSubscribe(), protocmp.Transform()); diff != "" {
				t.Errorf("the device was asked for something else:\n%s", diff)
			}
			var got []string
			for _, one := range store.Snapshot(time.Now()) {
				got = append(got, fmt.Sprintf("%s%v %v", one.Name, one.Labels, one.Value))
			}
			if diff := cmp.Diff(want, got); diff != "" {
				t.Error(diff)
			}
		})
	}
}
