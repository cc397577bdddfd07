package cli

import (
	"strings"

	ops "github.com/netkubelet/netkubelet/api/ops/v1alpha1"
	"github.com/netkubelet/netkubelet/api/v1alpha1"
)

// hints give, for a reason whose message names fields of an object, the plugin's way to the same end.
var hints = map[string]string{
	v1alpha1.ReasonUntrusted:      "kubectl nk add DEVICE -n NAMESPACE --update --tls-fingerprint DIGEST, listing any pins that are to stay",
	v1alpha1.ReasonQuarantined:    "kubectl nk fence release DEVICE -n NAMESPACE",
	ops.RolloutAwaitingApproval:   "kubectl nk rollout approve OBJECT -n NAMESPACE",
	ops.ReasonHashMismatch:        "kubectl nk rollout approve OBJECT -n NAMESPACE",
	ops.ReasonDowngradeNotAllowed: "--allow-downgrade",
	ops.ReasonUnsavedConfig:       "--save-config or --force",
}

// hinted is the finding's message for a person to read.
func (f finding) hinted() string {
	hint := hints[f.Reason]
	// A controller, or an SSH host key, can be untrusted too.
	if hint == "" || f.Reason == v1alpha1.ReasonUntrusted && (f.Device == "" || !strings.Contains(f.Message, "spec.tls.fingerprints")) {
		return f.Message
	}
	return f.Message + " (with the plugin: " + strings.NewReplacer("DEVICE", f.Device, "OBJECT", f.Name, "NAMESPACE", f.Namespace).Replace(hint) + ")"
}
