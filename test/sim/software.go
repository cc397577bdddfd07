package sim

import (
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"time"

	dt "github.com/netkubelet/netkubelet/test/sim/internal/datatree"
)

// The faults of an upgrade. Those of a boot spare an activation of the version that ran before.
const (
	WrongVersion  FaultKind = "wrong-version"
	BootFallback  FaultKind = "boot-fallback"
	StuckMember   FaultKind = "stuck-member"
	LostValidated FaultKind = "lost-validated"
	FailedAdd     FaultKind = "failed-add"
)

const strayVersion = "17.99.01.0.1.1700000000"

var (
	imageHeader = regexp.MustCompile(`CW_FULL_VERSION=\$(\d+\.\d+\.\d+[a-z]?(?:\.\d+)*)\.\.`)
	leadingZero = regexp.MustCompile(`\b0+(\d)`)
)

// software is the install manager. All its versions are in the long form.
type software struct {
	d         *Device
	running   []string
	installed []string
	// committed is what a reload returns to, and previous what ran before the last activation.
	committed, previous string
	// next is what the coming boot starts.
	next       string
	nextByGNOI bool
	busy       bool
}

func init() {
	faultKinds[WrongVersion] = "an activation boots another version than the one asked for"
	faultKinds[BootFallback] = "an activated version fails to boot, and the device returns to the old one"
	faultKinds[StuckMember] = "the last member of a stack stays on its old version"
	faultKinds[LostValidated] = "gNOI installs an image but never sends Validated"
	faultKinds[FailedAdd] = "software images fail their integrity check"
	extend(iosXE, (*Device).installSoftware)
}

var installSchema = dt.Container(dt.Members{
	"install-location-information": dt.List("fru slot bay chassis", dt.Members{
		"fru slot bay chassis": dt.State,
		"install-version-info": dt.List("version version-extension", dt.Members{
			"version version-extension current src-filename": dt.State,
			"install-package-state-info":                     dt.List("package-type pkg-dir pkg-name", dt.Members{"package-type pkg-dir pkg-name package-state": dt.State}),
		}),
		"oper-state": dt.Container(dt.Members{"sys-activity boot-mode": dt.State}),
	}),
})

func (d *Device) installSoftware() {
	first := LongVersion(d.version)
	s := &software{d: d, running: slices.Repeat([]string{first}, d.profile.members), installed: []string{first}, committed: first}
	d.attach(s)
	d.onBoot(s.boot)
	d.handleState("Cisco-IOS-XE-install-oper:install-oper-data", installSchema, s.operData)
	d.handleQuery(execMode, "show install summary", func(*Console, []string) string { return s.summary() })

	// These have no output, and report what goes wrong later only in the operational data.
	handle := func(name, argument string, run func(r *restRequest, value string) (problem string)) {
		input := dt.Container(dt.Members{strings.TrimSpace("uuid " + argument): dt.String})
		describe := func(body dt.Object) string { return dt.At[string](body, argument) }
		d.handleRPC("Cisco-IOS-XE-install-rpc:"+name, rpc{input: input, describe: describe, run: func(r *restRequest) restReply {
			if r.body["uuid"] == nil || argument != "" && r.body[argument] == nil {
				return restError(http.StatusBadRequest, "missing-element", "missing element: uuid or "+argument)
			}
			problem := "another install operation is in progress"
			if !s.busy {
				problem = run(r, describe(r.body))
			}
			if problem != "" {
				return restError(http.StatusBadRequest, "invalid-value", "inconsistent value: "+problem)
			}
			return restReply{status: http.StatusNoContent}
		}})
	}
	handle("install", "path", func(r *restRequest, location string) string {
		f, entry := d.fileAt(location), *r.entry
		s.busy = true
		d.after(d.timings.ImageAdd, func() { s.add(f, entry) })
		return ""
	})
	handle("activate", "version", func(_ *restRequest, version string) string {
		if !s.activate(version, false) {
			return "version " + version + " is not installed"
		}
		return ""
	})
	handle("install-commit", "", func(*restRequest, string) string {
		s.committed = s.running[0]
		return ""
	})
}

// add ends an install add, and returns the image's version or nothing.
func (s *software) add(image *file, e Entry) string {
	s.busy = false
	if image == nil || s.d.options.Quirks.BundleMode || s.d.faulty(FailedAdd, e) {
		return ""
	}
	match := imageHeader.FindSubmatch(image.head[:min(len(image.head), 1024)])
	if match == nil {
		return ""
	}
	version := LongVersion(string(match[1]))
	if !slices.Contains(s.installed, version) {
		s.installed = append(s.installed, version)
	}
	return version
}

// activate takes only the long form, and reloads whatever the state of the configuration.
func (s *software) activate(version string, byGNOI bool) bool {
	if !slices.Contains(s.installed, version) {
		return false
	}
	s.busy = true
	s.d.after(s.d.timings.ImageActivate, func() {
		s.next, s.nextByGNOI = version, byGNOI
		s.d.reload("Image Install")
	})
	return true
}

func (s *software) boot() {
	d, before, target := s.d, slices.Clone(s.running), s.next
	s.busy, s.next = false, ""
	strikes := func(kind FaultKind) bool { return target != s.previous && d.faulty(kind, Entry{}) }
	booted := target
	switch {
	case target == "" && s.running[0] == s.committed:
		return
	case target == "" || strikes(BootFallback):
		booted = s.committed
	case strikes(WrongVersion):
		booted = strayVersion
		s.installed = append(slices.DeleteFunc(s.installed, func(version string) bool { return version == booted }), booted)
	}
	s.running = slices.Repeat([]string{booted}, len(before))
	if last := len(before) - 1; target != "" && last > 0 && strikes(StuckMember) {
		s.running[last] = before[last]
	}
	if booted != before[0] {
		s.previous = before[0]
	}
	if s.nextByGNOI {
		s.committed = booted
	} else if booted != s.committed {
		d.after(2*time.Hour, func() {
			if s.running[0] != s.committed {
				d.reload("Auto abort timer expired")
			}
		})
	}
	d.version = leadingZero.ReplaceAllString(strings.Join(strings.Split(booted, ".")[:3], "."), "$1")
}

// state is the letter that "show install summary" gives a version on a member.
func (s *software) state(member int, version string) string {
	switch {
	case s.running[member] != version:
		return "I"
	case member > 0 && version != s.running[0] || version == s.committed:
		return "C"
	}
	return "U"
}

func (s *software) operData() dt.Object {
	activity, mode := "install-no-activity", "install-boot-mode-install"
	if s.busy {
		activity = "install-install-in-progress"
	}
	installed := s.installed
	if s.d.options.Quirks.BundleMode {
		mode, installed = "install-boot-mode-bundle", nil
	}
	var locations []any
	for member := range min(len(s.running), len(s.d.serials)) {
		var versions []any
		for _, version := range installed {
			// As on 17.18, an added version stays "in progress".
			states := map[string][2]string{
				"I": {"in-progress", "added"}, "U": {"provisioned-uncommitted", "act-uncommitted"}, "C": {"provisioned-committed", "committed"},
			}[s.state(member, version)]
			cut := strings.LastIndex(version, ".")
			versions = append(versions, dt.Object{
				"version": version[:cut], "version-extension": version[cut+1:], "current": "install-version-state-" + states[0], "src-filename": "gNOI_iosxe_.bin",
				"install-package-state-info": []any{dt.Object{
					"package-type": "install-pkg-pkg", "pkg-dir": "/flash/", "pkg-name": "rpbase." + version + ".pkg", "package-state": "install-state-" + states[1],
				}},
			})
		}
		locations = append(locations, dt.Object{
			"fru": "fru-rp", "slot": 0, "bay": 0, "chassis": member + 1,
			"install-version-info": versions, "oper-state": dt.Object{"sys-activity": activity, "boot-mode": mode},
		})
	}
	return dt.Object{"install-location-information": locations}
}

func (s *software) summary() string {
	var out strings.Builder
	for member := range s.running {
		fmt.Fprintf(&out, "[ %s ] Installed Package(s) Information:\nType  St   Filename/Version\n%s\n", s.d.memberName(member), strings.Repeat("-", 80))
		for _, version := range s.installed {
			fmt.Fprintf(&out, "IMG   %s    %s\n", s.state(member, version), version[:strings.LastIndex(version, ".")])
		}
		out.WriteString("\n")
	}
	return out.String()
}
