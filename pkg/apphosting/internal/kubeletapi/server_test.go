package kubeletapi

import (
	"context"
	"net"
	"net/netip"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
)

// A search from the start would try every port in use for each Node of a pool.
func TestTheSearchForAPortGoesOnFromTheLast(t *testing.T) {
	server, err := NewServer(nil, "127.0.0.1", false)
	if err != nil {
		t.Fatal(err)
	}
	serve := func(ctx context.Context) netip.AddrPort {
		endpoint, err := server.Serve(ctx, &Node{Name: "sw1"})
		if err != nil {
			t.Fatal(err)
		}
		return endpoint
	}
	served, stop := context.WithCancel(t.Context())
	first := serve(served)
	stop()
	err = wait.PollUntilContextTimeout(t.Context(), 10*time.Millisecond, time.Minute, true, func(context.Context) (bool, error) {
		listener, refusal := net.Listen("tcp", first.String())
		return refusal == nil && listener.Close() == nil, nil
	})
	if err != nil {
		t.Fatalf("%s stays in use after its Node has gone: %v", first, err)
	}
	if second := serve(t.Context()); second.Port() <= first.Port() {
		t.Errorf("after %s came %s", first, second)
	}
}
