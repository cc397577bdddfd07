package cli_test

import (
	"os"
	"runtime"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/netkubelet/netkubelet/pkg/cli"
	"github.com/netkubelet/netkubelet/pkg/release"
)

// run has no cluster to find.
func run(t *testing.T, stdin, line string) (code int, stdout, stderr string) {
	t.Setenv("KUBECONFIG", os.DevNull)
	var out, err strings.Builder
	code = cli.Run(t.Context(), append([]string{"kubectl-nk"}, strings.Fields(line)...), strings.NewReader(stdin), &out, &err)
	return code, out.String(), err.String()
}

func TestOfflineCommands(t *testing.T) {
	const config = "apiVersion: config.cisco.vk/v1alpha1\nkind: IOSXEConfig\nmetadata: {name: a}\nspec:\n  deviceRef: {name: sw1}\n  managedFamilies: [vlan, static_route]\n  source:\n    inline: "
	const add = "add -f - --dry-run --username u"
	version := "kubectl-nk " + release.Version() + " " + runtime.GOOS + "/" + runtime.GOARCH + "\n"
	for _, test := range []struct {
		line, stdin string
		code        int
		want        string
	}{
		{"version", "", 0, version},
		{"--version", "", 0, version},
		{"version -o yaml", "", 0, "platform: " + runtime.GOOS + "/" + runtime.GOARCH + "\nversion: "},
		{"upgrade sw1 --version 17.18.3 --preinstalled", "", 1, "no cluster is configured"},
		{"completion bash", "", 0, "__start_kubectl-nk"},
		{"rollout aprove x", "", 1, "unknown command"},
		{"lint -f ../../docs/examples", "", 0, "no problem"},
		{"lint -f absent.yaml", "", 2, "no such file"},
		{"lint -f -", config + "{vlan: {vlans: [{id: 10}]}}", 0, "no problem"},
		{"lint -f -", config + "{vlan: {vlans: [{id: 10, nmae: x}]}}", 1, `the nearest is "name"`}, //nolint:misspell // The slip is the input.
		{"lint -f -", config + "{routing: {static_routes: [{prefix: 10.0.0.0, mask: 255.0.0.0}]}}", 1, "needs the key next_hops"},
		{"lint -f -", config + "{}\n  deviceGroups: [access]", 0, `IOSXEDeviceGroupConfig "access" is not in the files`},
		{"lint -f -", config + "{vlan: {vlans: [{id: 5000}]}}\n  deviceGroups: [access]", 1, "from 1 to 4094"},
		{"lint -f -", config + "{}\n  driftPolicey: report", 1, "spec.driftPolicey is not a known field"},
		{"lint -f -", config + "{}\n  managedFamilies: [ntp]", 1, "line 9"},
		{"lint -f -", "apiVersion: cisco.vk/v1alpha1\nkind: CiscoDevice\nmetadata: {name: a}\nspec: {driver: XE, address: a, username: u, password: hush}", 1, "inline password is refused"},
		{"lint -f -", "vlan: {vlans: [{id: 5000}]}", 1, "from 1 to 4094"},
		{"diff -f -", config + "{}", 2, "no cluster is configured"},
		{"add sw1 --address 192.0.2.1 --username u --password hush", "", 1, "unknown flag"},
		{"add sw1 --address 192.0.2.1 --username u --password-file - --dry-run", "hush\n", 0, "is not printed"},
		{add, "name,address,password\nsw1,192.0.2.1,hush", 0, "name: sw1-credentials"},
		{add + " --show-secrets", "name,address,password\nsw1,192.0.2.1,shown", 0, "password: shown"},
		{add, "name,address,password\nsw1,hush!,192.0.2.1", 1, "line 2: spec.address: must be an IP address"},
		{add, "name,address\nsw1,192.0.2.1\n\nSW1,192.0.2.2", 1, "line 4: line 2 has the same name"},
		{add, "name,address\nsw1,192.0.2.1,extra", 1, "line 2: it has a value in column 3"},
		{add, "name,address,notes\nsw1,192.0.2.1,\"rack\nsw2,192.0.2.2,x", 1, "line 2: a quote is not closed"},
		{add, "name,address,password\nsw1,192.0.2.1,hush\xe9", 1, "line 2: column 3 is not ASCII"},
		{add, "name,address,notes\nsw1,192.0.2.1,caf\xe9", 0, "name: sw1"},
		{add, "password,name,address\n#hush,sw1,192.0.2.1", 0, "name: sw1-credentials"},
		{add, "name,address,label:site\nsw1,192.0.2.1,Main Library", 1, `line 2: label site cannot be "Main Library"`},
		{"add campus.csv", "", 1, "write -f campus.csv"},
		{"add sw1 --username u", "", 1, "a device needs --address"},
		{"lint sw1.yaml", "", 2, "the form is `kubectl nk lint -f FILE"},
		{"upgrade sw1 --version 17.18.3", "", 1, "(--url URL | --device-file PATH | --preinstalled)"},
		{add, "sw1,192.0.2.1", 1, "no row has the headings"},
	} {
		code, stdout, stderr := run(t, test.stdin, test.line)
		if all := stdout + stderr; code != test.code || !strings.Contains(all, test.want) || strings.Contains(all, "hush") {
			t.Errorf("%s on %q: exit %d, want %d and %q:\n%s", test.line, test.stdin, code, test.code, test.want, all)
		}
	}
}

func TestInventoryAsSpreadsheetsSaveIt(t *testing.T) {
	sample, err := os.ReadFile("../../docs/examples/inventory.csv")
	if err != nil {
		t.Fatal(err)
	}
	plain := string(sample)
	heading, rows, _ := strings.Cut(plain, "\n")
	code, want, stderr := run(t, plain, "add -f - --dry-run")
	if code != 0 || strings.Count(want, "kind: CiscoDevice") != 3 || !strings.Contains(want, "vlan: 200") || !strings.Contains(want, "role: distribution") {
		t.Fatal(want, stderr)
	}
	wide := []byte{0xff, 0xfe}
	for _, unit := range utf16.Encode([]rune(strings.ReplaceAll(plain, ",", "\t"))) {
		wide = append(wide, byte(unit), byte(unit>>8))
	}
	for name, variant := range map[string]string{
		"semicolons, a BOM and CRLF": "\ufeffsep=;\r\n" + strings.NewReplacer(",", ";", "\n", "\r\n").Replace(plain),
		"a title and empty rows":     "Switches, 19\" racks\n,,,\n\n" + strings.ReplaceAll(plain, "\n", "\n,,,\n"),
		"capitals and padding":       strings.ToUpper(heading) + "\n" + strings.NewReplacer(",", " ,\u00a0", "floor", "Floor", "200", "200.0").Replace(rows),
		"an exponent":                strings.ReplaceAll(plain, "200", "2.00E+02"),
		"a wrapped heading":          strings.Replace(plain, "address", "\"IP\naddress\"", 1),
		"Unicode text":               string(wide),
	} {
		if _, got, stderr := run(t, variant, "add -f - --dry-run"); got != want {
			t.Errorf("%s: %s%s", name, got, stderr)
		}
	}
}
