package cli

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"strings"
	"time"

	"github.com/spf13/cobra"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/netkubelet/netkubelet/api/v1alpha1"
	"github.com/netkubelet/netkubelet/pkg/cli/internal/cluster"
	"github.com/netkubelet/netkubelet/pkg/cli/internal/inventory"
	"github.com/netkubelet/netkubelet/pkg/cli/internal/manifests"
	"github.com/netkubelet/netkubelet/pkg/cli/internal/text"
)

// enrolment is what add was asked for.
type enrolment struct {
	file, passwordFile                string
	dryRun, showSecrets, update, wait bool
	timeout                           *time.Duration

	// existing reads the devices that an update changes. It is nil otherwise.
	existing *cluster.Client
	devices  []inventory.Device
	// pooled counts the devices of each pool.
	pooled map[string]int
	// secrets are those whose password was given.
	secrets []*corev1.Secret
}

func (a *app) add() *cobra.Command {
	e := &enrolment{pooled: map[string]int{}}
	command := &cobra.Command{
		Use:   "add (NAME --address ADDRESS --username USER | -f INVENTORY.csv)",
		Short: "Enrol a device, or a CSV inventory",
		Long: `Create CiscoDevices, and wait until each is Ready or says why not. If one row is wrong, nothing is created.

An inventory needs the columns name and address. Each flag that describes a device can be a column too, and the flag then fills
the empty cells. A column "label:KEY" gives a label, and a column "password" gives each device a Secret NAME-credentials.

No password is taken as an argument. Name a Secret that exists, or have it created with --password-file.
A Secret that exists is never changed.`,
		Example: "  kubectl nk add sw1 --address 192.0.2.10 --username netkubelet --tls-fingerprint DIGEST --password-file -\n" +
			"  kubectl nk add -f inventory.csv --username netkubelet --pool campus --dry-run > devices.yaml",
		Args: takes(0, 1), ValidArgsFunction: cobra.NoFileCompletions,
	}
	flags := command.Flags()
	for _, field := range inventory.Fields {
		switch {
		case field.Switch:
			flags.Bool(field.Name, false, field.Help)
		case field.Name == inventory.Labels:
			flags.StringSlice(field.Name, nil, field.Help)
		case field.Help != "":
			flags.String(field.Name, "", field.Help)
		}
	}
	flags.StringVarP(&e.file, "filename", "f", "", "a CSV inventory, or - for standard input")
	flags.StringVar(&e.passwordFile, "password-file", "", "create the Secret with the password in this file; - reads standard input, or asks on a terminal")
	flags.BoolVar(&e.dryRun, "dry-run", false, "print the manifests, without a cluster")
	flags.BoolVar(&e.showSecrets, "show-secrets", false, "with --dry-run, also print the Secrets, passwords included")
	flags.BoolVar(&e.update, "update", false, "change the devices that exist to what is given; other fields stay")
	flags.BoolVar(&e.wait, "wait", true, "wait until each device is Ready or says why not")
	offer(command, "driver", string(v1alpha1.DriverXE), string(v1alpha1.DriverNXOS))
	offer(command, "transport", "restconf", "netconf", "gnmi")
	e.timeout = timeoutFlag(command, 5*time.Minute, "the devices")
	a.outputFlag(command)
	command.RunE = func(command *cobra.Command, args []string) (err error) {
		ctx := command.Context()
		if e.showSecrets && !e.dryRun {
			return errors.New("--show-secrets goes with --dry-run")
		}
		if e.update && !e.dryRun {
			if e.existing, err = a.connection.Connect(); err != nil {
				return err
			}
		}
		if err := a.readDevices(ctx, e, defaultsFrom(command), args); err != nil {
			return err
		}
		if e.dryRun {
			return a.printEnrolment(e)
		}
		c, err := a.connection.Connect()
		if err != nil {
			return err
		}
		return a.enrol(ctx, c, e)
	}
	return command
}

func defaultsFrom(command *cobra.Command) map[string]string {
	defaults := map[string]string{}
	for _, field := range inventory.Fields {
		if flag := command.Flags().Lookup(field.Name); flag != nil && flag.Changed {
			defaults[field.Name] = flag.Value.String()
		}
	}
	labels, _ := command.Flags().GetStringSlice(inventory.Labels) // The flag exists.
	defaults[inventory.Labels] = strings.Join(labels, ",")
	return defaults
}

func (a *app) readRows(e *enrolment, defaults map[string]string, args []string) ([]inventory.Row, error) {
	switch {
	case (e.file == "") == (len(args) == 0):
		return nil, errors.New("give either a device's name or -f with an inventory")
	case e.file == "" && defaults[inventory.Address] == "" && strings.HasSuffix(strings.ToLower(args[0]), ".csv"):
		return nil, fmt.Errorf("to read an inventory, write -f %s", args[0])
	case e.file == "":
		return []inventory.Row{{Cells: map[string]string{inventory.Name: args[0]}}}, nil
	case e.file == "-" && e.passwordFile == "-":
		return nil, errors.New("standard input can carry the inventory or the password, not both")
	case defaults[inventory.Address] != "":
		return nil, errors.New("--address does not go with -f, since each device has its own")
	}
	data, err := text.Read(e.file, a.In)
	if err != nil {
		return nil, err
	}
	sheet, err := inventory.Read(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", text.Name(e.file), err)
	}
	if len(sheet.Ignored) > 0 {
		a.Warnf("these columns are not used: %q; to make one a label, head it label:KEY", sheet.Ignored)
	}
	return sheet.Rows, nil
}

// readDevices reports every row that is wrong, not only the first.
func (a *app) readDevices(ctx context.Context, e *enrolment, defaults map[string]string, args []string) error {
	rows, err := a.readRows(e, defaults, args)
	if err != nil {
		return err
	}
	if defaults[inventory.Password], err = a.readPassword(ctx, e.passwordFile); err != nil {
		return err
	}
	var problems []error
	lines := map[string]int{}
	for _, row := range rows {
		for _, problem := range e.addRow(ctx, row, defaults, lines) {
			if e.file != "" {
				problem = fmt.Errorf("%s: line %d: %w", text.Name(e.file), row.Line, problem)
			}
			problems = append(problems, problem)
		}
	}
	return errors.Join(problems...)
}

// addRow keeps in lines where each name and each address was first seen.
func (e *enrolment) addRow(ctx context.Context, row inventory.Row, defaults map[string]string, lines map[string]int) []error {
	defaults, err := e.withExisting(ctx, row, defaults)
	if err != nil {
		return []error{err}
	}
	if e.file == "" && (defaults[inventory.Address] == "" || defaults["username"] == "") {
		return []error{errors.New("a device needs --address and --username, unless it exists in the namespace and --update is given without --dry-run")}
	}
	device, err := row.Device(defaults)
	if err != nil {
		return []error{err}
	}
	problems := manifests.Check(ctx, typed(device.CiscoDevice))
	for _, unique := range [][2]string{{"name", device.Name}, {"address and port", fmt.Sprint(strings.ToLower(device.Spec.Address), " ", device.Spec.HTTPPort())}} {
		if first, taken := lines[unique[0]+unique[1]]; taken {
			problems = append(problems, fmt.Errorf("line %d has the same %s", first, unique[0]))
		} else {
			lines[unique[0]+unique[1]] = row.Line
		}
	}
	if worker := device.Spec.Worker; worker != nil {
		if e.pooled[worker.Pool]++; e.pooled[worker.Pool] == v1alpha1.MaxPoolSize+1 {
			problems = append(problems, fmt.Errorf("a pool holds %d devices and this is one more; spread the rows over several with a column named pool", v1alpha1.MaxPoolSize))
		}
	}
	e.devices = append(e.devices, device)
	password := device.Password()
	if password == "" {
		return problems
	}
	for _, secret := range e.secrets {
		if secret.Name == device.Spec.CredentialSecretRef.Name && secret.StringData["password"] != password {
			return append(problems, errors.New("an earlier row gives the same Secret another password"))
		} else if secret.Name == device.Spec.CredentialSecretRef.Name {
			return problems
		}
	}
	e.secrets = append(e.secrets, &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Name: device.Spec.CredentialSecretRef.Name}, StringData: map[string]string{"password": password}})
	return problems
}

// withExisting has a device that is updated keep its address and user, where neither the row nor the flags give them.
func (e *enrolment) withExisting(ctx context.Context, row inventory.Row, defaults map[string]string) (map[string]string, error) {
	given := func(field string) bool { return row.Cells[field] != "" || defaults[field] != "" }
	name := strings.ToLower(row.Cells[inventory.Name])
	if e.existing == nil || given(inventory.Address) && given("username") || len(validation.IsDNS1123Subdomain(name)) > 0 {
		return defaults, nil
	}
	device := &v1alpha1.CiscoDevice{}
	if err := e.existing.Get(ctx, client.ObjectKey{Namespace: e.existing.Namespace, Name: name}, device); err != nil {
		return defaults, client.IgnoreNotFound(err)
	}
	kept := map[string]string{inventory.Address: device.Spec.Address, "username": device.Spec.Username}
	maps.Copy(kept, defaults)
	return kept, nil
}

func (a *app) readPassword(ctx context.Context, path string) (password string, err error) {
	asked := false
	switch path {
	case "":
		return "", nil
	case "-":
		password, asked, err = a.Password(ctx, "The devices' password: ")
	}
	if !asked {
		var data []byte
		if data, err = text.Read(path, a.In); err != nil {
			// Someone may have given the password itself.
			return "", errors.New("cannot read the file that --password-file names; it takes a path, or - for standard input")
		}
		if password = text.Decode(data); text.Damaged(password) {
			return "", errors.New("the password is not ASCII and its file is not Unicode; save it as UTF-8")
		}
	}
	if password = strings.TrimRight(password, "\r\n"); err == nil && (password == "" || strings.ContainsAny(password, "\r\n")) {
		err = errors.New("the password must be one line, and not empty")
	}
	return password, err
}

func (a *app) printEnrolment(e *enrolment) error {
	var objects []client.Object
	for _, secret := range e.secrets {
		if e.showSecrets {
			objects = append(objects, secret)
		} else {
			a.Notef("Secret %s is not printed; --show-secrets prints it, password included", secret.Name)
		}
	}
	for _, device := range e.devices {
		objects = append(objects, device.CiscoDevice)
	}
	for _, object := range objects {
		object.SetNamespace(a.connection.GivenNamespace())
	}
	return a.printManifests(objects...)
}
