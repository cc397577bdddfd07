package nxapi

import (
	"context"
	"encoding/json"
	"net/http"
	"strings"
	"time"

	"github.com/netkubelet/netkubelet/pkg/device"
)

// Show runs commands that change nothing, and returns what each printed. A command that the device does not know is Unsupported.
func (c *Client) Show(ctx context.Context, commands ...string) ([]string, error) {
	return texts(c.commands(ctx, "cli_show_ascii", requestTimeout, commands))
}

// Table runs a show command, and returns the rows of its TABLE_name. NX-OS leaves out a table that has none.
func (c *Client) Table(ctx context.Context, command, name string) (rows []map[string]any, err error) {
	bodies, err := c.commands(ctx, "cli_show", requestTimeout, []string{command})
	if err != nil {
		return nil, err
	}
	for _, body := range objects(bodies[0]) {
		for _, table := range objects(body["TABLE_"+name]) {
			rows = append(rows, objects(table["ROW_"+name])...)
		}
	}
	return rows, nil
}

// objects takes a list, or the bare object that stands for a list of one.
func objects(value any) (found []map[string]any) {
	switch value := value.(type) {
	case map[string]any:
		found = append(found, value)
	case []any:
		for _, item := range value {
			found = append(found, objects(item)...)
		}
	}
	return found
}

func texts(bodies []any, err error) (printed []string, _ error) {
	for _, body := range bodies {
		text, _ := body.(string)
		printed = append(printed, text)
	}
	return printed, err
}

// Configure runs commands in configuration mode, and returns what each printed. It stops at the first that fails.
func (c *Client) Configure(ctx context.Context, timeout time.Duration, commands ...string) ([]string, error) {
	return texts(c.commands(ctx, "cli_conf", timeout, commands))
}

type commandOutput struct {
	Code, Msg, CLIError string
	// Body is text, or an object: an empty one, unless a table was asked for.
	Body any
}

func (c *Client) commands(ctx context.Context, kind string, timeout time.Duration, commands []string) (bodies []any, err error) {
	if strings.ContainsFunc(strings.Join(commands, ""), func(r rune) bool { return r < ' ' || r > '~' || r == ';' }) {
		return nil, device.Errorf(device.Rejected, "a command must be one line of printable ASCII without a semicolon")
	}
	var reply struct {
		API struct {
			Outputs struct{ Output json.RawMessage }
		} `json:"ins_api"`
	}
	r := request{method: http.MethodPost, path: "/ins", writes: kind == "cli_conf", timeout: timeout, whole: &reply, body: map[string]any{"ins_api": map[string]string{
		"version": "1.0", "type": kind, "chunk": "0", "sid": "1", "input": strings.Join(commands, " ; "), "output_format": "json",
	}}}
	err = c.access.Login.Try(ctx, protocol, func(login device.Credentials) error {
		r.login = &login
		_, err := c.send(ctx, r)
		return err
	})
	if err != nil {
		return nil, err
	}
	// One output is an object, and several are an array.
	outputs := make([]commandOutput, 1)
	if json.Unmarshal(reply.API.Outputs.Output, &outputs[0]) != nil {
		_ = json.Unmarshal(reply.API.Outputs.Output, &outputs) // An unreadable one has no code.
	}
	for _, output := range outputs {
		text, _ := output.Body.(string)
		switch {
		case output.Code == "400":
			return nil, device.Errorf(device.Unsupported, "the device does not know a command: %s", strings.TrimSpace(output.Msg))
		case strings.HasPrefix(strings.TrimSpace(text), "ERROR:") || output.Code != "200" && output.Code != "":
			return nil, device.Errorf(device.Rejected, "the device refused: %s", strings.TrimSpace(text+output.CLIError))
		case output.Code != "":
			bodies = append(bodies, output.Body)
		}
	}
	if len(bodies) != len(commands) {
		return nil, c.server.Unanswered(device.Errorf(device.BadReply, "NX-API answered %d of %d commands", len(bodies), len(commands)), r.writes)
	}
	return bodies, nil
}
