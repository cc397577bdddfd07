package series

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	configv1alpha1 "github.com/netkubelet/netkubelet/api/config/v1alpha1"
	"github.com/netkubelet/netkubelet/pkg/internal/datatree"
)

// namePrefix begins every name, so that no alias can pose as a metric of netkubelet's own.
const namePrefix = "iosxe_"

const (
	maxLabelValue = 256
	counterSuffix = "_total"
	stateSuffix   = "_info"
	stateLabel    = "value"
)

// ReservedLabels say where a series came from, in this order.
var ReservedLabels = []string{"device_namespace", "device", "telemetry", "subscription"}

var counterEndings = []string{"octets", "octets-64", "pkts", "packets", "errors", "discards", "drops", "protos", "flaps", "errors-64", "discards-64", "protos-64"}

// Label is one label of a series.
type Label struct{ Name, Value string }

// Mapping is an object's spec.mapping, ready for use.
type Mapping struct {
	aliases, types prefixes
	// attributes gives the label for a bare path.
	attributes   map[string]string
	paths, names filter
}

// NewMapping says which path of the spec is wrong, if one is.
func NewMapping(spec configv1alpha1.TelemetryMapping) (*Mapping, error) {
	m := &Mapping{aliases: prefixes{}, types: prefixes{}, attributes: map[string]string{}}
	var failure error
	parse := func(field, text string) datatree.Path {
		path, err := datatree.ParsePath(text)
		if err != nil {
			failure = fmt.Errorf("mapping.%s: %s: %w", field, text, err)
		}
		return path
	}
	for _, alias := range spec.PathAliases {
		m.aliases[bare(parse("pathAliases", alias.Prefix))] = alias.Rename
	}
	for _, override := range spec.MetricTypeOverrides {
		m.types[bare(parse("metricTypeOverrides", override.Prefix))] = override.Type
	}
	for _, attribute := range spec.ResourceAttributes {
		path, label := parse("resourceAttributes", attribute.Path), identifier(attribute.Key)
		if name := withheld(path); name != "" {
			failure = fmt.Errorf("mapping.resourceAttributes: %s may hold configuration or a secret, so it is never exported", name)
		} else if reserved(label) {
			failure = fmt.Errorf("mapping.resourceAttributes: the key %s is taken by netkubelet; choose another", attribute.Key)
		}
		m.attributes[bare(path)] = label
	}
	// Only a colon before any key ends a module's name.
	module := regexp.MustCompile(`(^|/)[A-Za-z*][-A-Za-z0-9_.*]*:`)
	m.paths = newFilter(spec.Filter.WirePath, "/?", func(glob string) string { return strings.TrimPrefix(module.ReplaceAllString(glob, "$1"), "/") })
	m.names = newFilter(spec.Filter.MetricName, "(?:"+namePrefix+")?", strings.NewReplacer("-", "_", ".", "_", "/", "_").Replace)
	return m, failure
}

// describe gives a leaf its name and labels. It reports false for one that is filtered out, or is text that is no state.
func (m *Mapping) describe(path datatree.Path, id string, numeric bool) (s Series, ok bool) {
	plain, leaf := bare(path), path.Last().Name
	if !m.paths.passes(plain, id) || !numeric && !isState(leaf) {
		return s, false
	}
	prefix, alias := m.aliases.longest(plain)
	s.Name = namePrefix + strings.TrimPrefix(identifier(alias+plain[len(prefix):]), namePrefix)
	if _, kind := m.types.longest(plain); kind != "" {
		s.Counter = numeric && kind == configv1alpha1.MetricTypeSum
	} else {
		s.Counter = numeric && slices.ContainsFunc(counterEndings, func(ending string) bool { return strings.HasSuffix(leaf, ending) })
	}
	// The suffix follows from the type alone. One name with two types would fail the worker's whole scrape.
	switch {
	case s.Counter:
		s.Name = strings.TrimSuffix(s.Name, counterSuffix) + counterSuffix
	case !numeric:
		s.Name += stateSuffix
	case strings.HasSuffix(s.Name, counterSuffix) || strings.HasSuffix(s.Name, stateSuffix):
		s.Name += "_value"
	}
	for _, step := range path {
		for _, key := range step.Keys {
			// Prometheus refuses a name that begins with a digit or two underscores.
			label := Label{cmp.Or(identifier(step.Name+"_"+key.Name), "key"), labelValue(key.Value)}
			if label.Name[0] <= '9' {
				label.Name = "_" + label.Name
			}
			for reserved(label.Name) || hasLabel(s.Labels, label.Name) {
				label.Name += "_"
			}
			s.Labels = append(s.Labels, label)
		}
	}
	return s, m.names.passes(s.Name)
}

func isState(leaf string) bool {
	return strings.HasSuffix(leaf, "status") || strings.HasSuffix(leaf, "state")
}

func reserved(label string) bool {
	return label == stateLabel || slices.Contains(ReservedLabels, label)
}

func hasLabel(labels []Label, name string) bool {
	return slices.ContainsFunc(labels, func(label Label) bool { return label.Name == name })
}

func labelValue(text string) string {
	return strings.Clone(strings.ToValidUTF8(text[:min(len(text), maxLabelValue)], ""))
}

// identifier joins the runs of letters and digits with underscores.
func identifier(text string) string {
	return strings.Join(strings.FieldsFunc(text, func(r rune) bool {
		return (r < 'a' || r > 'z') && (r < 'A' || r > 'Z') && (r < '0' || r > '9')
	}), "_")
}

// number reads numbers and booleans, and not words such as "inf" that ParseFloat would.
func number(text string) (float64, bool) {
	switch {
	case text == "true":
		return 1, true
	case text == "false":
		return 0, true
	case strings.Trim(text, "0123456789.eE+-") != "":
		return 0, false
	}
	value, err := strconv.ParseFloat(text, 64)
	return value, err == nil
}

// prefixes holds values by bare path.
type prefixes map[string]string

func (p prefixes) longest(path string) (prefix, value string) {
	for end := len(path); end >= 0; end = strings.LastIndexByte(path[:end], '/') {
		if value, ok := p[path[:end]]; ok {
			return path[:end], value
		}
	}
	return "", ""
}

type filter struct{ allow, deny *regexp.Regexp }

func newFilter(globs configv1alpha1.Globs, optionalStart string, normalise func(string) string) filter {
	compile := func(globs []string) *regexp.Regexp {
		if len(globs) == 0 {
			return nil
		}
		var patterns []string
		for _, glob := range globs {
			patterns = append(patterns, strings.ReplaceAll(regexp.QuoteMeta(normalise(glob)), `\*`, ".*"))
		}
		return regexp.MustCompile("(?s)^" + optionalStart + "(?:" + strings.Join(patterns, "|") + ")$")
	}
	return filter{compile(globs.Allow), compile(globs.Deny)}
}

func (f filter) passes(spellings ...string) bool {
	return (f.allow == nil || slices.ContainsFunc(spellings, f.allow.MatchString)) && (f.deny == nil || !slices.ContainsFunc(spellings, f.deny.MatchString))
}
