// Package series turns the leaves of a stream into named, labelled and bounded series. It does no I/O.
package series

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/netkubelet/netkubelet/pkg/internal/datatree"
)

// Secrets are kept out three times over: only operational models are subscribed to, nothing is kept that lies
// below a name that suggests a secret, and text is exported only if it is a state or was asked for by its path.
var (
	openConfigRoots = []string{"interfaces", "components", "lldp", "lacp", "stp", "vlans", "network-instances", "system", "qos", "acl"}
	secretWords     = []string{
		"password", "passwords", "passwd", "pwd", "pass", "passphrase", "secret", "secrets", "key", "keys", "keystring", "keychain", "psk", "pmk", "pin",
		"token", "community", "communities", "credential", "credentials", "hash", "md5", "cookie",
		"env", "opt", "opts", "cmd", "command", "args", "url", "uri", "cli",
	}
	// An app's entry point and what its health probe printed can quote its Pod's Secrets.
	secretEndings = []string{"auth", "authentication", "key", "password", "secret", "entry-point", "probe-output", "probe-error"}
)

// ParsePath reads a subscription's path, and refuses one that could deliver configuration.
func ParsePath(text, origin string) (datatree.Path, error) {
	path, err := datatree.ParsePath(text)
	if err != nil {
		return nil, err
	}
	if len(path) == 0 {
		return nil, errors.New("it is empty")
	}
	hasModule := path[0].Module != ""
	switch {
	case origin == "openconfig" && hasModule:
		return nil, errors.New("origin openconfig takes no module's name; remove origin")
	case origin == "rfc7951" && !hasModule:
		return nil, errors.New("origin rfc7951 needs the module's name, as in /Cisco-IOS-XE-interfaces-oper:interfaces")
	case !slices.Contains([]string{"", "rfc7951", "openconfig"}, origin):
		// The device refuses a module as the origin, and takes it in the path.
		for i := 0; i < len(path) && path[i].Module == ""; i++ {
			path[i].Module = origin
		}
	}
	if !operational(path[0]) {
		return nil, fmt.Errorf("only state can be streamed: begin with a Cisco-IOS-XE-*-oper module, ietf-interfaces:interfaces-state, or OpenConfig's %s", strings.Join(openConfigRoots, ", "))
	}
	for i, step := range path {
		if step.Name != "*" && !datatree.ValidName(path.Qualified(i)) {
			return nil, fmt.Errorf("%q is not a YANG name", path.Qualified(i))
		}
		// Under the origin openconfig the device takes no module's name, not even that of an augmenting one.
		if path[0].Module == "" {
			path[i].Module = ""
		}
	}
	if name := withheld(path); name != "" {
		return nil, fmt.Errorf("%s may hold configuration or a secret, so it is never exported", name)
	}
	return path, nil
}

func operational(root datatree.Step) bool {
	if root.Name == "*" {
		return false
	}
	if root.Module == "" || strings.HasPrefix(root.Module, "openconfig-") {
		return slices.Contains(openConfigRoots, root.Name)
	}
	return strings.HasPrefix(root.Module, "Cisco-IOS-XE-") && (strings.HasSuffix(root.Module, "-oper") || strings.HasSuffix(root.Module, "-oper-v2")) ||
		root.Module == "ietf-interfaces" && root.Name == "interfaces-state"
}

// withheld returns the first name on the path that keeps it from being exported, if any does.
func withheld(path datatree.Path) string {
	for _, step := range path {
		if step.Name == "config" || suggestsSecret(step.Name) {
			return step.Name
		}
		for _, key := range step.Keys {
			if suggestsSecret(key.Name) {
				return key.Name
			}
		}
	}
	return ""
}

func suggestsSecret(name string) bool {
	name = strings.ToLower(name)
	for word := range strings.FieldsFuncSeq(name, func(r rune) bool { return r == '-' || r == '_' || r == '.' || r == ':' }) {
		if slices.Contains(secretWords, word) {
			return true
		}
	}
	return slices.ContainsFunc(secretEndings, func(ending string) bool { return strings.HasSuffix(name, ending) })
}

// bare writes a path without modules and keys, as mappings match it.
func bare(path datatree.Path) string {
	var text strings.Builder
	for _, step := range path {
		text.WriteByte('/')
		text.WriteString(step.Name)
	}
	return text.String()
}

// keyed writes a path without modules, which devices send for some updates and not for others.
func keyed(path datatree.Path) string {
	plain := slices.Clone(path)
	for i := range plain {
		plain[i].Module = ""
	}
	return plain.String()
}

// within reports whether a path, bare or keyed, is the other or lies below it.
func within(path, prefix string) bool {
	rest, found := strings.CutPrefix(path, prefix)
	return found && (rest == "" || rest[0] == '/' || rest[0] == '[')
}
