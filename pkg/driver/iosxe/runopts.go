package iosxe

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/netkubelet/netkubelet/pkg/device"
)

const (
	maxRunOptionLines = 30
	maxRunOptionLine  = 235
)

var (
	envName   = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_.-]*$`)
	bareValue = regexp.MustCompile(`^[A-Za-z0-9_.:/-]+$`)
)

// RunOptions packs an app's Docker options into the device's numbered lines. NX-OS runs the same IOx, and takes
// the same lines. Its errors never quote an environment value, which may come from a Secret.
func RunOptions(app device.AppConfig) ([]string, error) {
	var plain [][2]string
	add := func(flag string, values ...string) {
		for _, value := range values {
			plain = append(plain, [2]string{flag, value})
		}
	}
	if app.Hostname != "" {
		add("--hostname=", app.Hostname)
	}
	for _, key := range slices.Sorted(maps.Keys(app.Labels)) {
		add("--label "+key+"=", app.Labels[key])
	}
	add("--dns-search=", app.DNS.Searches...)
	add("--dns-option=", app.DNS.Options...)
	add("--add-host=", app.DNS.Hosts...)
	for _, mount := range app.Mounts {
		if strings.Contains(mount.Source+mount.Path, ":") {
			return nil, fmt.Errorf("the mount at %q cannot be passed to the device, because of its colon", mount.Path)
		}
		add("-v ", sharedStorage+mount.Source+":"+mount.Path+map[bool]string{true: ":ro"}[mount.ReadOnly])
	}
	var options []string
	for _, option := range plain {
		if !bareValue.MatchString(option[1]) || len(option[0]+option[1]) > maxRunOptionLine {
			return nil, fmt.Errorf("the run option %q is unsafe or too long for the device; use letters, digits and _.:/- only", option[0]+option[1])
		}
		options = append(options, option[0]+option[1])
	}
	for _, variable := range app.Env {
		option, err := envOption(variable)
		if err != nil {
			return nil, err
		}
		options = append(options, option)
	}

	var lines []string
	for _, option := range options {
		if last := len(lines) - 1; last >= 0 && len(lines[last])+1+len(option) <= maxRunOptionLine {
			lines[last] += " " + option
		} else {
			lines = append(lines, option)
		}
	}
	if len(lines) > maxRunOptionLines {
		return nil, fmt.Errorf("the run options are too long: they need %d lines and the device has %d of %d characters; use fewer or shorter environment variables",
			len(lines), maxRunOptionLines, maxRunOptionLine)
	}
	return lines, nil
}

func envOption(variable device.EnvVar) (string, error) {
	if !envName.MatchString(variable.Name) {
		return "", fmt.Errorf("the environment variable name %q is unsafe in the device's run options; use letters, digits, '_', '.' and '-'", variable.Name)
	}
	if what := unsafeText(variable.Value); what != "" {
		return "", fmt.Errorf("environment variable %s holds %s, which is unsafe in the device's run options; remove it or encode the value, for example in base64", variable.Name, what)
	}
	option := "-e " + variable.Name + "='" + variable.Value + "'"
	if len(option) > maxRunOptionLine {
		return "", fmt.Errorf("environment variable %s is too long: its run option needs %d characters and the device allows %d; shorten or split it",
			variable.Name, len(option), maxRunOptionLine)
	}
	return option, nil
}

// unsafeText names what in value could end its quotes, or be interpreted by IOS or IOx on the way.
func unsafeText(value string) string {
	for _, r := range value {
		switch {
		case r == '\n' || r == '\r':
			return "a line break"
		case r < ' ' || r > '~':
			return "a character outside printable ASCII"
		case strings.ContainsRune("'\"`", r):
			return "a quotation mark"
		case r == '\\':
			return "a backslash"
		case r == '?':
			return "a question mark"
		}
	}
	if strings.Contains(value, "$(") {
		return `"$("`
	}
	return ""
}

// LabelsIn reads labels back from run options, skipping quoted text so that a value cannot pose as one.
func LabelsIn(options string) map[string]string {
	var unquoted strings.Builder
	for i, part := range strings.Split(options, "'") {
		if i%2 == 0 {
			unquoted.WriteString(part)
		}
	}
	labels := map[string]string{}
	words := strings.Fields(unquoted.String())
	for i := 1; i < len(words); i++ {
		if key, value, found := strings.Cut(words[i], "="); found && words[i-1] == "--label" {
			labels[key] = value
		}
	}
	return labels
}
