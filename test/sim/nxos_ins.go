package sim

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
)

// serveCommand runs one command that came as JSON-RPC.
func (n *nexus) serveCommand(w http.ResponseWriter, r *http.Request) {
	if r.Header.Get("Content-Type") == "application/json" {
		n.serveINS(w, r)
		return
	}
	var call struct {
		ID     int
		Params struct{ Cmd string }
	}
	if r.Header.Get("Content-Type") != "application/json-rpc" || json.NewDecoder(http.MaxBytesReader(w, r.Body, maxRequestBytes)).Decode(&call) != nil {
		http.Error(w, "Bad Request", http.StatusBadRequest)
		return
	}
	output := ""
	e := &Entry{Protocol: "nxapi", Operation: "POST ins " + call.Params.Cmd, Mutating: !strings.HasPrefix(call.Params.Cmd, "show ")}
	if !n.d.serveHTTP(r, e, func() { output = n.d.Console().run(call.Params.Cmd) }) {
		http.Error(w, "Authorization Required", http.StatusUnauthorized)
		return
	}
	reply := map[string]any{"jsonrpc": "2.0", "id": call.ID, "result": map[string]string{"msg": output}}
	if strings.Contains(output, "% ") {
		delete(reply, "result")
		reply["error"] = map[string]any{"code": -32602, "message": "Invalid params", "data": map[string]string{"msg": output}}
		w.WriteHeader(http.StatusInternalServerError)
	}
	_ = json.NewEncoder(w).Encode(reply)
}

var unknownToINS = map[string]any{"code": "400", "msg": "Input CLI command error", "clierror": "% Invalid command at '^' marker.\n"}

// serveINS serves NX-API's own format. The output is an object for one command, and an array for several.
func (n *nexus) serveINS(w http.ResponseWriter, r *http.Request) {
	var call struct {
		API struct{ Version, Type, Input string } `json:"ins_api"`
	}
	if json.NewDecoder(http.MaxBytesReader(w, r.Body, maxRequestBytes)).Decode(&call) != nil || call.API.Version != "1.0" ||
		call.API.Type != "cli_conf" && call.API.Type != "cli_show_ascii" && call.API.Type != "cli_show" {
		http.Error(w, "Bad Request", http.StatusBadRequest)
		return
	}
	lines, console := strings.Split(call.API.Input, " ; "), n.d.Console()
	e := &Entry{Protocol: "nxapi", Operation: "POST ins " + lines[0], Body: call.API.Input, Mutating: call.API.Type == "cli_conf"}
	var outputs []map[string]any
	run := n.runForINS
	if call.API.Type == "cli_show" {
		run = n.showTable
	}
	loggedIn := n.d.serveHTTP(r, e, func() {
		if e.Mutating {
			console.run("configure terminal")
		}
		for _, line := range lines {
			if outputs = append(outputs, run(console, line)); outputs[len(outputs)-1]["code"] != "200" {
				return
			}
		}
	})
	if !loggedIn {
		http.Error(w, "Authorization Required", http.StatusUnauthorized)
		return
	}
	var output any = outputs
	if len(outputs) == 1 {
		output = outputs[0]
	}
	_ = json.NewEncoder(w).Encode(map[string]any{"ins_api": map[string]any{"type": call.API.Type, "version": "1.0", "sid": "eoc", "outputs": map[string]any{"output": output}}})
}

func (n *nexus) runForINS(console *Console, line string) map[string]any {
	// NX-OS takes exec commands in any mode, and has no commands of a feature that is off.
	if len(console.modes) > 0 && console.resolve(line).problem != "" {
		line = "do " + line
	}
	text := invalidInput
	if !strings.Contains(line, "show app-hosting") || stateOf[*appHosting](n.d).isEnabled() {
		text = console.run(line)
	}
	if strings.Contains(text, "% Invalid") || strings.Contains(text, "% Incomplete") {
		return unknownToINS
	}
	// A refusal comes with code 200.
	if strings.HasPrefix(text, "%") || strings.HasPrefix(text, "Invalid '") {
		text = fmt.Sprint("ERROR: ", strings.TrimLeft(text, "% "))
	}
	return map[string]any{"code": "200", "msg": "Success", "body": text}
}
