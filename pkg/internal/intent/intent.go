// Package intent turns layers of Network as Code into changes to a device:
// Resolve, then Intent.Translate, then Desired.Plan against what was read.
// It does no I/O, so a dry run and a real one use the same functions.
package intent

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"

	"github.com/netkubelet/netkubelet/api/v1alpha1"
	"github.com/netkubelet/netkubelet/pkg/internal/intent/internal/input"
	"github.com/netkubelet/netkubelet/pkg/internal/intent/internal/schema"
)

//go:generate go run ./internal/reference ../../../docs/intent-families.md

// Platform is the operating system that intent is written for.
type Platform struct{ schema *schema.Platform }

// The platforms.
var (
	IOSXE = Platform{schema.IOSXE}
	NXOS  = Platform{schema.NXOS}
)

// PlatformOf returns the platform of a CiscoDevice's driver.
func PlatformOf(driver v1alpha1.Driver) Platform {
	if driver == v1alpha1.DriverNXOS {
		return NXOS
	}
	return IOSXE
}

// Families returns the names of the platform's families, in the order in which they are written.
func (p Platform) Families() []string { return slices.Clone(p.schema.Families) }

// HasKey reports whether a source may have the key at its top.
func (p Platform) HasKey(key string) bool {
	return key == p.schema.Name || p.schema.Root.Field(key) != nil
}

// Layer is one source of intent.
type Layer struct {
	// Name says where the text came from, in errors.
	Name string
	// Text is YAML or JSON, of one document or several.
	Text []byte
	// Inline is set for the JSON of a Kubernetes object, whose numbers and booleans YAML 1.1 has already converted.
	Inline bool
	// Template, if set, makes the text's strings Go templates.
	Template *Template
	// Interfaces, if set, makes the text the settings of one interface, for each that is selected.
	Interfaces []InterfaceSelector
	// SecretFamily, if set, makes the text a Secret's fragment of that family.
	SecretFamily string
}

// Request is all that intent is resolved from.
type Request struct {
	Platform Platform
	// Device is the name to look for in a Network as Code envelope.
	Device string
	// Families are the managed ones. The rest of each layer is left out.
	Families []string
	// Layers are merged in order, and later ones win.
	Layers []Layer
}

// Intent is the merged and checked configuration of one device.
type Intent struct {
	platform *schema.Platform
	families []string
	skipped  []string
	// document holds the values from Secrets, and body does not.
	document   *input.Value
	body       []byte
	secrets    []string
	interfaces map[string]int
}

// Body is the intent as canonical JSON, without what came from Secrets. It can be read again as a Layer.
func (i *Intent) Body() []byte { return i.body }

// Families returns the managed families, in the order in which they are written.
func (i *Intent) Families() []string { return i.families }

// Skipped returns the families that the layers hold and that are not managed.
func (i *Intent) Skipped() []string { return i.skipped }

// Interfaces returns how many interfaces the named layer selected.
func (i *Intent) Interfaces(layer string) int { return i.interfaces[layer] }

// Hash identifies the body and the managed families.
func (i *Intent) Hash() string { return Digest(strings.Join(i.families, ","), string(i.body)) }

// Digest returns a short hash of texts that are not secret.
func Digest(texts ...string) string {
	hash := sha256.New()
	for _, text := range texts {
		fmt.Fprintf(hash, "%d:%s", len(text), text)
	}
	return hex.EncodeToString(hash.Sum(nil)[:8])
}
