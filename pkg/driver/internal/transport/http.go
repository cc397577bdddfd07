package transport

import (
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"sync/atomic"
	"time"

	"github.com/netkubelet/netkubelet/pkg/device"
)

// MaxReplyBytes bounds every HTTP reply.
const MaxReplyBytes = 16 << 20

// A write on a connection that the device has just closed has an unknown outcome, so we close first.
const idleTimeout = 45 * time.Second

// HTTP reaches a device's web server. It is safe for concurrent use.
type HTTP struct {
	// Root is the server's URL, without a path.
	Root string

	access *device.Access
	api    string
	client *http.Client
}

// NewHTTP connects on first use. Errors call the interface by the name api.
func NewHTTP(access *device.Access, api string) (*HTTP, error) {
	port := access.Spec.HTTPPort()
	connections := &http.Transport{
		DialContext:            func(ctx context.Context, _, _ string) (net.Conn, error) { return access.Dial(ctx, port) },
		TLSHandshakeTimeout:    15 * time.Second,
		IdleConnTimeout:        idleTimeout,
		MaxResponseHeaderBytes: 64 << 10,
	}
	scheme := "http"
	if access.Spec.UsesTLS() {
		config, err := access.TLSConfig()
		if err != nil {
			return nil, err
		}
		scheme, connections.TLSClientConfig = "https", config
	}
	return &HTTP{Root: scheme + "://" + access.HostPort(port), access: access, api: api, client: &http.Client{
		Transport: connections,
		// Following a redirect would send a write, and the password, a second time.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}, nil
}

// Close drops idle connections. Requests in flight finish.
func (h *HTTP) Close() error {
	h.client.CloseIdleConnections()
	return nil
}

// Exchange sends a request once, and fails only if no complete reply comes. A body that is too large is cut one byte past MaxReplyBytes.
// One that breaks off still has its status: a refused login must count, or the password would be tried until the account locks.
func (h *HTTP) Exchange(request *http.Request, writes bool) (status int, body []byte, err error) {
	// Asking for a connection again means that net/http knows the last one carried nothing.
	var connected atomic.Bool
	response, err := h.client.Do(request.WithContext(httptrace.WithClientTrace(request.Context(), &httptrace.ClientTrace{
		GetConn: func(string) { connected.Store(false) },
		GotConn: func(httptrace.GotConnInfo) { connected.Store(true) },
	})))
	if err != nil {
		return 0, nil, h.Unanswered(err, writes && connected.Load())
	}
	defer response.Body.Close()
	if body, err = io.ReadAll(io.LimitReader(response.Body, MaxReplyBytes+1)); err != nil {
		return response.StatusCode, nil, h.Unanswered(err, writes)
	}
	return response.StatusCode, body, nil
}

// Unanswered classifies a request that got no usable reply.
func (h *HTTP) Unanswered(err error, mayHaveWritten bool) error {
	// The URL and the socket's addresses vary between attempts, and would make every failure look new.
	if request, ok := errors.AsType[*url.Error](err); ok {
		err = request.Err
	}
	if !mayHaveWritten && device.ClassOf(err) != device.Unclassified {
		return err
	}
	if socket, ok := errors.AsType[*net.OpError](err); ok {
		err = socket.Err
	}
	cause := err.Error()
	if errors.Is(err, context.DeadlineExceeded) {
		cause = "timed out"
	}
	if mayHaveWritten {
		return device.Errorf(device.OutcomeUnknown, "outcome unknown: %s did not answer a request that was sent (%s)", h.access.Spec.Address, cause)
	}
	return device.Errorf(device.Unreachable, "no %s answer from %s (%s)", h.api, h.access.HostPort(h.access.Spec.HTTPPort()), cause)
}
