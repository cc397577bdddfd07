package restconf

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"

	"github.com/netkubelet/netkubelet/pkg/device"
)

const maxMessageLength = 1024

// Error is a device's refusal. Find it with errors.AsType; device.ClassOf gives its class.
type Error struct {
	Status  int    `json:"-"`
	Tag     string `json:"error-tag"`
	Path    string `json:"error-path"`
	Message string `json:"error-message"`
}

func (e *Error) Error() string {
	text := strings.TrimSpace(fmt.Sprintf("HTTP %d %s", e.Status, e.Tag))
	if e.Message != "" {
		text += ": " + e.Message
	}
	if e.Path != "" {
		text += " at " + e.Path
	}
	return text
}

// locked reports whether the device did nothing because its datastore is locked or being synchronised.
func (e *Error) locked() bool {
	message := strings.ToLower(e.Message)
	return e.Tag == "lock-denied" ||
		strings.Contains(message, "sync in progress") || strings.Contains(message, "sync is in progress") ||
		strings.Contains(message, "failed to acquire datastore lock") || strings.Contains(message, "database is locked")
}

type errorList struct {
	Error []Error `json:"error"`
}

type patchStatus struct {
	Errors errorList `json:"errors"`
	Edits  struct {
		Edit []struct {
			Errors errorList `json:"errors"`
		} `json:"edit"`
	} `json:"edit-status"`
}

// parseError takes the first error from any of the bodies that devices send.
func parseError(status int, body []byte) *Error {
	var reply struct {
		Qualified      errorList   `json:"ietf-restconf:errors"`
		Bare           errorList   `json:"errors"`
		QualifiedPatch patchStatus `json:"ietf-yang-patch:yang-patch-status"`
		BarePatch      patchStatus `json:"yang-patch-status"`
	}
	// The web server in front of RESTCONF answers in HTML; the status is then all there is.
	_ = json.Unmarshal(body, &reply)
	found := append(reply.Qualified.Error, reply.Bare.Error...)
	for _, patch := range []patchStatus{reply.QualifiedPatch, reply.BarePatch} {
		found = append(found, patch.Errors.Error...)
		for _, edit := range patch.Edits.Edit {
			found = append(found, edit.Errors.Error...)
		}
	}
	first := append(found, Error{})[0]
	first.Status, first.Tag, first.Message, first.Path = status, oneLine(first.Tag), oneLine(first.Message), oneLine(first.Path)
	return &first
}

func oneLine(text string) string {
	text = strings.Join(strings.Fields(text), " ")
	if len(text) > maxMessageLength {
		return strings.ToValidUTF8(text[:maxMessageLength], "") + "…"
	}
	return text
}

func (c *Client) refused(refusal *Error, writes bool) error {
	address, user := c.access.Spec.Address, c.access.Spec.Username
	unfinished := refusal.Status >= http.StatusInternalServerError || strings.Contains(refusal.Message, "application timeout")
	switch {
	case refusal.Status == http.StatusUnauthorized:
		return device.Errorf(device.Unauthorized, "%s refused the RESTCONF login of %s; check the username and the password in the Secret", address, user)
	case refusal.locked():
		return device.Errorf(device.Busy, "the datastore of %s is locked: %w", address, refusal)
	case refusal.Status == http.StatusForbidden:
		return device.Errorf(device.Rejected, "%s denied the request (%w); %s needs privilege 15", address, refusal, user)
	case refusal.Status == http.StatusNotFound:
		return device.Errorf(device.NotFound, "%w", refusal)
	case refusal.Status == http.StatusMethodNotAllowed, refusal.Status == http.StatusNotImplemented, refusal.Status == http.StatusUnsupportedMediaType:
		return device.Errorf(device.Unsupported, "%s does not support the request: %w", address, refusal)
	case unfinished && writes:
		return device.Errorf(device.OutcomeUnknown, "outcome unknown: %s answered %w", address, refusal)
	case unfinished:
		return device.Errorf(device.Unreachable, "RESTCONF on %s is not serving: %w", address, refusal)
	case refusal.Status < http.StatusBadRequest:
		return device.Errorf(device.Misconfigured, "%s answered with a redirect (%w); check the CiscoDevice's port and tls.enabled", address, refusal)
	}
	return device.Errorf(device.Rejected, "the device refused: %w", refusal)
}
