package sim

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"
)

// N9K is a Nexus 9300, which speaks NX-API REST.
const N9K Platform = "n9k"

const nxOS system = "NXOS"

// ExpiredTokens makes an NX-OS device forget its logins, once.
const ExpiredTokens FaultKind = "expired-tokens"

const tokenLifetime = 600 * time.Second

func init() {
	profiles[N9K] = profile{system: nxOS, model: "N9K-C9300v", version: "10.5(3)", members: 1, fileSystem: "bootflash:"}
	faultKinds[ExpiredTokens] = "an NX-OS device forgets its logins, once"
	extend(nxOS, installNXOS)
}

// nexus is the state of an NX-OS device.
type nexus struct {
	d                *Device
	running, startup managedObjects
	tokens           map[string]time.Time
}

func installNXOS(d *Device) {
	n := &nexus{d: d, running: factoryObjects(d.hostname), tokens: map[string]time.Time{}}
	d.onSave(func() { n.startup = n.running.clone() })
	d.onBoot(func() { n.adopt(n.startup.clone()); clear(n.tokens) })
	d.onFault(func(f Fault) {
		if f.Kind == ExpiredTokens {
			clear(n.tokens)
		}
	})
	d.handleHTTP("api", n.serveAPI)
	d.handleHTTP("ins", n.serveCommand)
	n.installCommands()
}

func (n *nexus) adopt(objects managedObjects) {
	n.running, n.d.hostname = objects, objects["sys"].attributes["name"]
}

// dmeObject is a managed object on the wire, under the name of its class.
type dmeObject map[string]dmeContent

type dmeContent struct {
	Attributes map[string]string `json:"attributes"`
	Children   []dmeObject       `json:"children,omitempty"`
}

func dmeError(status int, text string) (int, []dmeObject) {
	return status, []dmeObject{{"error": {Attributes: map[string]string{"code": fmt.Sprint(status), "text": text}}}}
}

func (n *nexus) serveAPI(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(http.MaxBytesReader(w, r.Body, maxRequestBytes))
	target := strings.TrimSuffix(strings.TrimPrefix(r.URL.Path, "/api/"), ".json")
	e := &Entry{Protocol: "nxapi", Operation: r.Method + " " + target, Query: r.URL.RawQuery}
	if !strings.HasPrefix(target, "aaa") {
		e.Body, e.Mutating = string(body), r.Method != http.MethodGet
	}
	var status int
	var objects []dmeObject
	if !n.d.serve(r.Context(), e, func() { status, objects = n.handle(w, r, e, target, body); e.Status = status }) {
		panic(http.ErrAbortHandler)
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(map[string]any{"totalCount": fmt.Sprint(len(objects)), "imdata": append([]dmeObject{}, objects...)})
}

func (n *nexus) handle(w http.ResponseWriter, r *http.Request, e *Entry, target string, body []byte) (int, []dmeObject) {
	var posted dmeObject
	if r.Method == http.MethodPost && (json.Unmarshal(body, &posted) != nil || len(posted) != 1) {
		return dmeError(http.StatusBadRequest, "the body must be one object whose attributes are strings")
	}
	if target == "aaaLogin" {
		if user := posted["aaaUser"].Attributes; !n.d.login(e, user["name"], user["pwd"]) {
			return dmeError(http.StatusUnauthorized, "Failed authentication")
		}
		return n.issueToken(w, target)
	}
	cookie, err := r.Cookie("APIC-cookie")
	if err != nil || time.Now().After(n.tokens[cookie.Value]) || n.d.faulty(RefusedLogin, *e) {
		return dmeError(http.StatusForbidden, "Need a valid webtoken cookie (named APIC-Cookie)")
	}
	kind, name, _ := strings.Cut(target, "/")
	subtree := r.URL.Query().Get("rsp-subtree") == "full"
	switch {
	case target == "aaaRefresh":
		return n.issueToken(w, target)
	case r.Method == http.MethodGet && (kind == "mo" || kind == "class"):
		return http.StatusOK, n.view().query(func(dn string, o *managedObject) bool {
			return kind == "mo" && dn == name || kind == "class" && o.class == name
		}, subtree)
	case kind != "mo" || r.Method != http.MethodPost && r.Method != http.MethodDelete:
		return dmeError(http.StatusBadRequest, "Request failed, unresolved class or method")
	case n.d.faulty(RefusedConfig, *e):
		// As on hardware, a refusal can come with status 200.
		_, refusal := dmeError(1, "Failed to apply the configuration")
		return http.StatusOK, refusal
	}
	changed := n.running.clone()
	if r.Method == http.MethodDelete {
		err = changed.remove(name)
	} else {
		err = changed.post(name, posted)
	}
	if err != nil {
		return dmeError(http.StatusBadRequest, err.Error())
	}
	if !n.d.faulty(IgnoredConfig, *e) {
		n.adopt(changed)
		n.d.unsaved = true
	}
	return http.StatusOK, nil
}

func (n *nexus) issueToken(w http.ResponseWriter, class string) (int, []dmeObject) {
	token := rand.Text()
	n.tokens[token] = time.Now().Add(tokenLifetime)
	http.SetCookie(w, &http.Cookie{Name: "APIC-cookie", Value: token, Path: "/"})
	return http.StatusOK, []dmeObject{{class: {Attributes: map[string]string{"token": token, "refreshTimeoutSeconds": "600"}}}}
}

// view is the configuration with the state that the device adds to it.
func (n *nexus) view() managedObjects {
	view, now := n.running.clone(), time.Now().Truncate(time.Second)
	up := int(now.Sub(n.d.bootTime).Seconds())
	system := view["sys"].attributes
	system["serial"], system["currentTime"] = n.d.serials[0], now.UTC().Format("2006-01-02T15:04:05.000+00:00")
	system["systemUpTime"] = fmt.Sprintf("%02d:%02d:%02d:%02d.000", up/86400, up/3600%24, up/60%60, up%60)
	view["sys/ch"] = &managedObject{"eqptCh", "sys", map[string]string{"model": n.d.profile.model, "ser": n.d.serials[0]}}
	view["sys/showversion"] = &managedObject{"sysmgrShowVersion", "sys", map[string]string{"nxosVersion": n.d.version}}
	return view
}
