// Package restconf is a RESTCONF (RFC 8040) client whose errors say whether a write may have happened.
package restconf

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/netkubelet/netkubelet/pkg/device"
	"github.com/netkubelet/netkubelet/pkg/driver/internal/transport"
)

// The media types of request bodies.
const (
	MediaData  = "application/yang-data+json"
	MediaPatch = "application/yang-patch+json"
)

const (
	protocol     = "restconf"
	readTimeout  = 30 * time.Second
	writeTimeout = 2 * time.Minute
)

// Client talks to one device. It is safe for concurrent use.
type Client struct {
	access *device.Access
	server *transport.HTTP
}

// New returns a client. It connects on first use.
func New(access *device.Access) (*Client, error) {
	server, err := transport.NewHTTP(access, "RESTCONF")
	if err != nil {
		return nil, err
	}
	return &Client{access: access, server: server}, nil
}

// Close drops idle connections. Requests in flight finish.
func (c *Client) Close() error { return c.server.Close() }

// Key encodes the keys of a list entry, for use after "=" in a path.
func Key(values ...string) string {
	encoded := make([]string, len(values))
	for i, value := range values {
		encoded[i] = strings.ReplaceAll(url.QueryEscape(value), "+", "%20")
	}
	return strings.Join(encoded, ",")
}

// Fields is the query that trims a reply, such as Fields("a;b(c)").
func Fields(selection string) string { return "?fields=" + Key(selection) }

// Request is one RESTCONF call.
type Request struct {
	Method string
	// Path is relative to the RESTCONF root and already encoded, such as "data/m:list=" + Key(name).
	Path string
	// Body is sent as JSON, unless it is nil.
	Body any
	// ContentType defaults to MediaData.
	ContentType string
	// Timeout bounds each attempt. It defaults to 30 s for a GET and 2 minutes otherwise.
	Timeout time.Duration
}

// Get decodes a data resource into reply, which an empty resource leaves untouched.
// An absent resource is a NotFound error.
func (c *Client) Get(ctx context.Context, path string, reply any) error {
	return c.Do(ctx, Request{Method: http.MethodGet, Path: "data/" + path}, reply)
}

// Post creates a child of a data resource.
func (c *Client) Post(ctx context.Context, path string, body any) error {
	return c.Do(ctx, Request{Method: http.MethodPost, Path: "data/" + path, Body: body}, nil)
}

// Put creates or replaces a data resource.
func (c *Client) Put(ctx context.Context, path string, body any) error {
	return c.Do(ctx, Request{Method: http.MethodPut, Path: "data/" + path, Body: body}, nil)
}

// Patch merges into a data resource.
func (c *Client) Patch(ctx context.Context, path string, body any) error {
	return c.Do(ctx, Request{Method: http.MethodPatch, Path: "data/" + path, Body: body}, nil)
}

// Delete removes a data resource, and succeeds if it is already absent.
func (c *Client) Delete(ctx context.Context, path string) error {
	err := c.Do(ctx, Request{Method: http.MethodDelete, Path: "data/" + path}, nil)
	if device.ClassOf(err) == device.NotFound {
		return nil
	}
	return err
}

// RPC calls an operation named as "module:name" and returns the "result" of its output, if any.
// IOS-XE reports some refusals in that text, with a nil error. Input may be nil, and timeout zero.
func (c *Client) RPC(ctx context.Context, name string, input any, timeout time.Duration) (string, error) {
	request := Request{Method: http.MethodPost, Path: "operations/" + name, Timeout: timeout}
	if input != nil {
		request.Body = map[string]any{name: input}
	}
	var reply map[string]struct {
		Result string `json:"result"`
	}
	err := c.Do(ctx, request, &reply)
	module, _, _ := strings.Cut(name, ":")
	return reply[module+":output"].Result, err
}

// Do sends a request and decodes the answer into reply, which may be nil. It repeats a request only
// when the device has said that it did nothing: the datastore was locked, or the password refused.
func (c *Client) Do(ctx context.Context, request Request, reply any) error {
	var body []byte
	if request.Body != nil {
		var err error
		if body, err = json.Marshal(request.Body); err != nil {
			return fmt.Errorf("encoding a RESTCONF request: %w", err)
		}
	}
	locked := func(err error) bool {
		refusal, ok := errors.AsType[*Error](err)
		return ok && refusal.locked()
	}
	return transport.WhileLocked(ctx, locked, func() error {
		return c.access.Login.Try(ctx, protocol, func(credentials device.Credentials) error {
			began := time.Now()
			err := c.attempt(ctx, request, body, credentials, reply)
			c.access.Record(ctx, protocol, began, err)
			return err
		})
	})
}

func (c *Client) attempt(ctx context.Context, request Request, body []byte, credentials device.Credentials, reply any) error {
	writes, timeout := request.Method != http.MethodGet, readTimeout
	if writes {
		timeout = writeTimeout
	}
	if request.Timeout > 0 {
		timeout = request.Timeout
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()

	message, err := http.NewRequestWithContext(ctx, request.Method, c.server.Root+"/restconf/"+request.Path, bytes.NewReader(body))
	if err != nil {
		return fmt.Errorf("building a RESTCONF request: %w", err)
	}
	message.SetBasicAuth(credentials.Username, credentials.Password)
	message.Header.Set("Accept", MediaData)
	if request.ContentType != "" {
		message.Header.Set("Content-Type", request.ContentType)
	} else if writes {
		message.Header.Set("Content-Type", MediaData)
	}

	status, answer, err := c.server.Exchange(message, writes)
	if err != nil && status != http.StatusUnauthorized {
		return err
	}
	if status >= http.StatusMultipleChoices {
		return c.refused(parseError(status, answer), writes)
	}
	if err := decode(answer, reply); err != nil {
		class := device.BadReply
		if writes {
			class = device.OutcomeUnknown
		}
		return device.Errorf(class, "%s sent a RESTCONF reply that cannot be read: %w", c.access.Spec.Address, err)
	}
	return nil
}

func decode(answer []byte, reply any) error {
	if len(answer) > transport.MaxReplyBytes {
		return fmt.Errorf("it is larger than %d MiB", transport.MaxReplyBytes>>20)
	}
	if reply == nil || len(bytes.TrimSpace(answer)) == 0 {
		return nil
	}
	decoder := json.NewDecoder(bytes.NewReader(answer))
	decoder.UseNumber()
	return decoder.Decode(reply)
}
