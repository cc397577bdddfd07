// Package nxapi is a client for NX-API REST, whose errors say whether a write may have happened.
package nxapi

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/netkubelet/netkubelet/pkg/device"
	"github.com/netkubelet/netkubelet/pkg/driver/internal/transport"
)

const (
	protocol       = "nxapi"
	requestTimeout = time.Minute
	// A token is thought to last 600 s.
	refreshAfter = 480 * time.Second
)

// Object is a managed object under the name of its class, which is the map's only key.
type Object map[string]Content

// Content is what a managed object holds.
type Content struct {
	Attributes map[string]string `json:"attributes"`
	Children   []Object          `json:"children,omitempty"`
}

// Client talks to one device. It is safe for concurrent use.
type Client struct {
	access *device.Access
	server *transport.HTTP

	mu     sync.Mutex
	token  string
	issued time.Time
}

// New returns a client. It logs in on first use.
func New(access *device.Access) (*Client, error) {
	server, err := transport.NewHTTP(access, "NX-API")
	if err != nil {
		return nil, err
	}
	return &Client{access: access, server: server}, nil
}

// Close drops idle connections.
func (c *Client) Close() error { return c.server.Close() }

// Get reads the object with a distinguished name, with all below it if subtree is set. An absent object gives none.
func (c *Client) Get(ctx context.Context, dn string, subtree bool) ([]Object, error) {
	r := request{method: http.MethodGet, path: "/api/mo/" + dn + ".json"}
	if subtree {
		r.path += "?rsp-subtree=full&rsp-prop-include=config-only"
	}
	return c.withToken(ctx, r)
}

// Post merges into the object with a distinguished name.
func (c *Client) Post(ctx context.Context, dn string, object Object) error {
	_, err := c.withToken(ctx, request{method: http.MethodPost, path: "/api/mo/" + dn + ".json", body: object, writes: true})
	return err
}

// Delete removes an object.
func (c *Client) Delete(ctx context.Context, dn string) error {
	_, err := c.withToken(ctx, request{method: http.MethodDelete, path: "/api/mo/" + dn + ".json", writes: true})
	return err
}

// Run sends one command through the JSON-RPC interface, which takes the login itself and no token.
func (c *Client) Run(ctx context.Context, command string) error {
	call := map[string]any{"jsonrpc": "2.0", "method": "cli", "id": 1, "params": map[string]any{"cmd": command, "version": 1}}
	return c.access.Login.Try(ctx, protocol, func(login device.Credentials) error {
		_, err := c.send(ctx, request{method: http.MethodPost, path: "/ins", body: call, writes: true, login: &login})
		return err
	})
}

type request struct {
	method, path string
	body         any
	writes       bool
	token        string
	login        *device.Credentials
	// whole, if set, receives a reply in NX-API's own format, which may take as long as timeout.
	whole   any
	timeout time.Duration
}

// withToken logs in again, once, if the device has forgotten the token.
func (c *Client) withToken(ctx context.Context, r request) (objects []Object, err error) {
	for range 2 {
		if r.token, err = c.tokenOtherThan(ctx, r.token); err != nil {
			return nil, err
		}
		if objects, err = c.send(ctx, r); device.ClassOf(err) != device.Unauthorized {
			break
		}
	}
	return objects, err
}

func (c *Client) tokenOtherThan(ctx context.Context, refused string) (string, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.token != "" && c.token != refused {
		if time.Since(c.issued) < refreshAfter || c.obtain(ctx, "aaaRefresh", request{method: http.MethodGet, token: c.token}) == nil {
			return c.token, nil
		}
	}
	c.token = ""
	err := c.access.Login.Try(ctx, protocol, func(login device.Credentials) error {
		user := Object{"aaaUser": {Attributes: map[string]string{"name": login.Username, "pwd": login.Password}}}
		return c.obtain(ctx, "aaaLogin", request{method: http.MethodPost, body: user})
	})
	return c.token, err
}

func (c *Client) obtain(ctx context.Context, class string, r request) error {
	r.path = "/api/" + class + ".json"
	objects, err := c.send(ctx, r)
	if err != nil {
		return err
	}
	if len(objects) == 0 || objects[0][class].Attributes["token"] == "" {
		return device.Errorf(device.BadReply, "%s gave no NX-API token; check the driver, the port, and that feature nxapi is on", c.access.Spec.Address)
	}
	c.token, c.issued = objects[0][class].Attributes["token"], time.Now()
	return nil
}

func (c *Client) send(ctx context.Context, r request) (objects []Object, err error) {
	defer func(began time.Time) { c.access.Record(ctx, protocol, began, err) }(time.Now())
	ctx, cancel := context.WithTimeout(ctx, cmp.Or(r.timeout, requestTimeout))
	defer cancel()
	message, err := c.build(ctx, r)
	if err != nil {
		return nil, err
	}
	status, answer, err := c.server.Exchange(message, r.writes)
	if status == http.StatusUnauthorized || status == http.StatusForbidden {
		return nil, device.Errorf(device.Unauthorized, "%s refused the NX-API login of %s; check the username and the password in the Secret",
			c.access.Spec.Address, c.access.Spec.Username)
	}
	if err != nil {
		return nil, err
	}
	var reply struct {
		Objects []Object `json:"imdata"`
		Error   *struct {
			Message string
			Data    struct{ Msg string }
		}
	}
	err = json.NewDecoder(bytes.NewReader(answer)).Decode(cmp.Or[any](r.whole, &reply))
	// A login reply also holds attributes that are not strings, which nothing here needs.
	if mistyped, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && (r.whole != nil || strings.Contains(mistyped.Field, "attributes")) {
		err = nil
	}
	if len(answer) > transport.MaxReplyBytes {
		err = errors.New("the reply is too large")
	}
	// A read without its list would pass for one of an absent object.
	if err == nil && r.method == http.MethodGet && reply.Objects == nil {
		err = errors.New("the reply holds no imdata")
	}
	// The device reports some refusals with status 200.
	for _, object := range reply.Objects {
		if problem, failed := object["error"]; failed {
			return nil, device.Errorf(device.Rejected, "the device refused: %s (code %s)", problem.Attributes["text"], problem.Attributes["code"])
		}
	}
	switch {
	case reply.Error != nil:
		return nil, device.Errorf(device.Rejected, "the device refused: %s %s", reply.Error.Message, reply.Error.Data.Msg)
	case status >= http.StatusInternalServerError:
		return nil, c.server.Unanswered(fmt.Errorf("HTTP %d", status), r.writes)
	case r.writes && (err != nil || status != http.StatusOK):
		return nil, c.server.Unanswered(fmt.Errorf("HTTP %d without a readable reply", status), true)
	case err != nil || status != http.StatusOK:
		return nil, device.Errorf(device.BadReply, "%s answered HTTP %d without an NX-API reply of at most %d MiB; check the driver, the port, and that feature nxapi is on",
			c.access.Spec.Address, status, transport.MaxReplyBytes>>20)
	}
	return reply.Objects, nil
}

func (c *Client) build(ctx context.Context, r request) (*http.Request, error) {
	var body bytes.Buffer
	if r.body != nil {
		if err := json.NewEncoder(&body).Encode(r.body); err != nil {
			return nil, err
		}
	}
	message, err := http.NewRequestWithContext(ctx, r.method, c.server.Root+r.path, &body)
	if err != nil {
		return nil, err
	}
	message.Header.Set("Content-Type", "application/json")
	if r.token != "" {
		message.Header.Set("Cookie", "APIC-cookie="+r.token)
	}
	if r.login != nil {
		if r.whole == nil {
			message.Header.Set("Content-Type", "application/json-rpc")
		}
		message.SetBasicAuth(r.login.Username, r.login.Password)
	}
	return message, nil
}
