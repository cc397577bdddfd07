package sim

import (
	"bytes"
	"cmp"
	"encoding/json"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"github.com/netkubelet/netkubelet/test/sim/internal/datatree"
)

const (
	yangJSON        = "application/yang-data+json"
	maxRequestBytes = 16 << 20
	hostMeta        = "<XRD xmlns='http://docs.oasis-open.org/ns/xri/xrd-1.0'>\n    <Link rel='restconf' href='/restconf'/>\n</XRD>\n"
)

// restRequest is a RESTCONF request whose login, media type and JSON syntax have been accepted.
// A write to data has also passed configRefusal, and holds the configuration lock.
type restRequest struct {
	method string
	// path begins with the route's root.
	path  []datatree.Step
	query url.Values
	// body is, for an RPC, the input without its wrapper.
	body datatree.Object
	// wrapper is the member that held an RPC's input, if any.
	wrapper string
	entry   *Entry
}

// restReply is a status and a value to send as JSON, or an error.
type restReply struct {
	status int
	body   any
	err    *datatree.Error
}

type restHandler func(*restRequest) restReply

// rpc is an operation. Its input may come wrapped in "input", wrapped in the RPC's name, or bare.
type rpc struct {
	// input, if set, is checked before run.
	input    *datatree.Node
	readOnly bool
	// describe, if set, gives the words that the journal adds to the operation. It runs on unchecked input.
	describe func(input datatree.Object) string
	run      restHandler
}

func restError(status int, tag, message string) restReply {
	return restReply{status: status, err: &datatree.Error{Tag: tag, Message: message}}
}

func refusal(err *datatree.Error) restReply {
	status := http.StatusBadRequest
	switch {
	case err == datatree.ErrNotFound:
		status = http.StatusNotFound
	case err.Tag == "data-exists" || err.Tag == "lock-denied" || err.Tag == "in-use":
		status = http.StatusConflict
	}
	return restReply{status: status, err: err}
}

// result is the reply of an RPC whose output is one text.
func (r *restRequest) result(text string) restReply {
	return restReply{status: http.StatusOK, body: datatree.Object{r.path[0].Module + ":output": datatree.Object{"result": text}}}
}

func (d *Device) installRESTCONF() {
	d.handleHTTP("restconf", d.serveRESTCONF)
	d.handleHTTP(".well-known", func(w http.ResponseWriter, r *http.Request) {
		switch {
		case !d.serveHTTP(r, &Entry{Protocol: "restconf", Operation: r.Method + " " + r.URL.Path}, func() {}):
			_, _ = w.Write(d.encodeReply(w, accessDenied))
		case r.URL.Path != "/.well-known/host-meta":
			http.NotFound(w, r)
		default:
			w.Header().Set("Content-Type", "application/xrd+xml")
			_, _ = io.WriteString(w, hostMeta)
		}
	})
	d.handleRPC("cisco-ia:save-config", rpc{input: datatree.Container(nil), run: func(r *restRequest) restReply {
		if err := d.lockRefusal(*r.entry); err != nil {
			return refusal(err)
		}
		d.saveConfig()
		return r.result("Save running-config successful")
	}})
	d.handleRPC("cisco-ia:is-syncing", rpc{input: datatree.Container(nil), readOnly: true, run: func(r *restRequest) restReply {
		output := datatree.Object{"result": "No sync in progress", "syncing": false}
		if d.syncRefusal(*r.entry) != nil {
			output = datatree.Object{"result": "Sync in progress", "syncing": true}
		}
		return restReply{status: http.StatusOK, body: datatree.Object{"cisco-ia:output": output}}
	}})
}

var accessDenied = restError(http.StatusUnauthorized, "access-denied", "")

func (d *Device) serveRESTCONF(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxRequestBytes))
	if err != nil {
		http.Error(w, "Request Entity Too Large", http.StatusRequestEntityTooLarge)
		return
	}
	e := &Entry{Protocol: "restconf", Query: r.URL.RawQuery, Body: string(body)}
	handle := d.routeRESTCONF(r, body, e)
	reply := accessDenied
	d.serveHTTP(r, e, func() { reply = handle() })
	encoded := d.encodeReply(w, reply)
	d.locked(func() {
		if e.Status = reply.status; d.options.KeepReplies {
			e.Reply = string(encoded)
		}
	})
	_, _ = w.Write(encoded)
}

// routeRESTCONF describes the request in e and returns what handles it. It runs without the lock.
func (d *Device) routeRESTCONF(r *http.Request, body []byte, e *Entry) func() restReply {
	refuse := func(reply restReply) func() restReply { return func() restReply { return reply } }
	area, target, _ := strings.Cut(strings.TrimPrefix(r.URL.EscapedPath(), "/restconf/"), "/")
	e.Operation = r.Method + " " + cmp.Or(target, r.URL.Path)
	e.Mutating = r.Method != http.MethodGet && r.Method != http.MethodHead && r.Method != http.MethodOptions

	// net/url refuses the bare semicolons of "fields".
	query, queryErr := url.ParseQuery(strings.ReplaceAll(r.URL.RawQuery, ";", "%3B"))
	path, pathErr := datatree.ParsePath(target)
	request := &restRequest{method: r.Method, path: path, query: query, entry: e}
	accept := cmp.Or(r.Header.Get("Accept"), "*/*")
	switch {
	case queryErr != nil || pathErr != nil:
		return refuse(restError(http.StatusBadRequest, "malformed-message", "malformed URI"))
	case !strings.Contains(accept, yangJSON) && !strings.Contains(accept, "*/*"):
		return refuse(restError(http.StatusNotAcceptable, "invalid-value", "No acceptable mime-type supported. Got: "+accept))
	case len(body) > 0 && !strings.HasPrefix(r.Header.Get("Content-Type"), mediaType(target)):
		return refuse(restError(http.StatusUnsupportedMediaType, "malformed-message", "Unsupported media type: "+r.Header.Get("Content-Type")))
	case len(body) > 0 && json.Unmarshal(body, &request.body) != nil:
		return refuse(restError(http.StatusBadRequest, "malformed-message", "Bad JSON"))
	}
	root := path[0].Qualified()
	if handler, ok := d.dataRoutes[root]; ok && area == "data" {
		return func() restReply { return d.serveData(request, handler) }
	}
	operation, ok := d.rpcRoutes[root]
	if !ok || area != "operations" || len(path) > 1 {
		return refuse(refusal(datatree.ErrNotFound))
	}
	for _, wrapper := range []string{root, path[0].Module + ":input", "input"} {
		if input, ok := request.body[wrapper].(datatree.Object); ok && len(request.body) == 1 {
			request.body, request.wrapper = input, wrapper
			break
		}
	}
	if operation.describe != nil {
		e.Operation = strings.TrimSpace(e.Operation + " " + operation.describe(request.body))
	}
	e.Mutating = e.Mutating && !operation.readOnly
	return func() restReply { return d.serveRPC(request, operation) }
}

// mediaType is that of a body sent to the target. The datastore itself takes only YANG-Patch.
func mediaType(target string) string {
	if target == "" {
		return yangPatch
	}
	return yangJSON
}

var methodNotAllowed = restError(http.StatusMethodNotAllowed, "operation-not-supported", "method not allowed")

func (d *Device) serveRPC(r *restRequest, operation rpc) restReply {
	if r.method != http.MethodPost {
		return methodNotAllowed
	}
	if operation.input != nil {
		input, err := operation.input.Check("/"+r.path[0].Qualified(), r.body)
		if err != nil {
			return refusal(err)
		}
		r.body = input.(datatree.Object)
	}
	if !operation.readOnly {
		if err := d.syncRefusal(*r.entry); err != nil {
			return refusal(err)
		}
	}
	return operation.run(r)
}

func (d *Device) serveData(r *restRequest, handler restHandler) restReply {
	switch r.method {
	case http.MethodGet, http.MethodHead:
		return handler(r)
	case http.MethodPost, http.MethodPut, http.MethodPatch, http.MethodDelete:
	default:
		return methodNotAllowed
	}
	if strings.HasSuffix(r.path[0].Module, "-oper") {
		return methodNotAllowed
	}
	if err := d.configRefusal(*r.entry); err != nil {
		return refusal(err)
	}
	d.lockedBy = "18 yang_mgmt_infra"
	if !d.work(d.timings.ConfigWrite) {
		return restReply{}
	}
	d.lockedBy = ""
	reply := handler(r)
	d.unsaved = d.unsaved || reply.err == nil
	return reply
}

// read answers a GET from a tree, which the schema describes from the route's root on.
func (d *Device) read(r *restRequest, schema *datatree.Node, tree datatree.Object) restReply {
	value, node, err := schema.Read(tree, r.path[1:])
	if err != nil {
		return refusal(err)
	}
	selection, err := node.ParseFields(r.query.Get("fields"))
	if err != nil {
		return refusal(err)
	}
	depth := -1
	for name, values := range r.query {
		number, _ := strconv.Atoi(values[0])
		switch {
		case name == "depth" && number > 0:
			depth = number
		case name == "depth" && values[0] == "unbounded", name == "fields", name == "content", name == "with-defaults":
		default:
			return restError(http.StatusBadRequest, "invalid-value", "invalid query parameter: "+name)
		}
	}
	switch value = datatree.Trim(value, selection, depth); {
	case value != nil:
		return restReply{status: http.StatusOK, body: datatree.Object{r.path[0].Module + ":" + r.path[len(r.path)-1].Name: value}}
	case d.options.Quirks.EmptyListIsNotFound:
		return refusal(datatree.ErrNotFound)
	}
	return restReply{status: http.StatusNoContent}
}

// handleState serves operational data that is built for each request.
func (d *Device) handleState(root string, schema *datatree.Node, build func() datatree.Object) {
	d.stateModels[root] = stateModel{schema, build}
	d.handleData(root, func(r *restRequest) restReply { return d.read(r, schema, build()) })
}

// encodeReply sends the header and returns the body. It runs without the lock.
func (d *Device) encodeReply(w http.ResponseWriter, reply restReply) []byte {
	if reply.err != nil {
		detail := datatree.Object{"error-type": "application", "error-tag": reply.err.Tag}
		if reply.status == http.StatusUnauthorized {
			detail["error-type"] = "protocol"
			w.Header().Set("WWW-Authenticate", `Basic realm="restconf"`)
		}
		if reply.err.Path != "" {
			detail["error-path"] = reply.err.Path
		}
		if reply.err.Message != "" {
			detail["error-message"] = reply.err.Message
		}
		root := "ietf-restconf:errors"
		if d.options.Quirks.BareErrorRoot {
			root = "errors"
		}
		reply.body = datatree.Object{root: datatree.Object{"error": []any{detail}}}
	}
	var encoded bytes.Buffer
	if reply.body != nil {
		encoder := json.NewEncoder(&encoded)
		encoder.SetIndent("", "  ")
		encoder.SetEscapeHTML(false)
		if err := encoder.Encode(reply.body); err != nil {
			panic(err)
		}
		w.Header().Set("Content-Type", yangJSON)
	}
	w.WriteHeader(reply.status)
	return encoded.Bytes()
}
