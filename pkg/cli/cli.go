// Package cli is `kubectl nk`. It speaks only to the Kubernetes API, with the user's own rights.
package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/go-logr/logr"
	"github.com/spf13/cobra"
	"k8s.io/klog/v2"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/netkubelet/netkubelet/pkg/cli/internal/cluster"
	"github.com/netkubelet/netkubelet/pkg/cli/internal/ui"
	"github.com/netkubelet/netkubelet/pkg/release"
)

//go:generate go run ./internal/reference ../../docs/reference/cli.md

// completionProgram is the name under which kubectl asks a plugin for completions.
const completionProgram = "kubectl_complete-nk"

// annotationVerdict marks a command whose exit code 1 is an answer, so that its errors take 2.
const annotationVerdict = "verdict"

var givesVerdict = map[string]string{annotationVerdict: "true"}

// errFindings ends a command with exit code 1, once it has shown what it found.
var errFindings = errors.New("findings")

// app is what the commands share.
type app struct {
	*ui.Terminal
	connection cluster.Flags
}

// Run runs the command line, whose first word is the program's name, and returns the exit code.
func Run(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	log.SetLogger(logr.Discard())
	klog.SetLogger(logr.Discard())
	root := Command(stdin, stdout, stderr)
	if strings.HasPrefix(filepath.Base(args[0]), completionProgram) {
		args = slices.Insert(slices.Clone(args), 1, cobra.ShellCompRequestCmd)
	}
	root.SetArgs(args[1:])
	command, err := root.ExecuteContextC(ctx)
	switch {
	case err == nil:
		return 0
	case errors.Is(err, errFindings):
		return 1
	}
	fmt.Fprintln(stderr, "error:", ui.Clean(cluster.Explain(err).Error()))
	switch {
	case ctx.Err() != nil:
		return 130
	case command.Annotations[annotationVerdict] != "":
		return 2
	}
	return 1
}

// Command returns the tree of commands.
func Command(stdin io.Reader, stdout, stderr io.Writer) *cobra.Command {
	a := &app{Terminal: ui.New(stdin, stdout, stderr)}
	root := &cobra.Command{
		Use:   "kubectl-nk",
		Short: "Work with the Cisco devices of a netkubelet cluster",
		Long: `Work with the Cisco devices of a netkubelet cluster.

It speaks only to the Kubernetes API, with your own rights, and needs no device password.
Data goes to standard output, and progress to standard error.`,
		Annotations:  map[string]string{cobra.CommandDisplayNameAnnotation: "kubectl nk"},
		Version:      release.Version(),
		SilenceUsage: true, SilenceErrors: true,
	}
	root.SetVersionTemplate(thisBuild().String() + "\n")
	root.SetIn(stdin)
	root.SetOut(stdout)
	root.SetErr(stderr)
	root.SetFlagErrorFunc(func(command *cobra.Command, err error) error {
		return fmt.Errorf("%w; see `%s --help`", err, command.CommandPath())
	})
	// Cobra would make the same checks next, and name no way on.
	root.PersistentPreRunE = func(command *cobra.Command, _ []string) error {
		if err := cmp.Or(command.ValidateRequiredFlags(), command.ValidateFlagGroups()); err != nil {
			return fmt.Errorf("%w; the form is `%s`, and --help says more", err, command.UseLine())
		}
		return nil
	}
	a.connection.Add(root.PersistentFlags())
	a.completeConnection(root)
	// The kubeconfig flags would bury each command's own.
	root.SetUsageTemplate(strings.Replace(root.UsageTemplate(), "Global Flags:\n{{.InheritedFlags.FlagUsages | trimTrailingWhitespaces}}",
		"It also takes kubectl's flags, such as -n, --context and --kubeconfig: see `kubectl nk --help`.", 1))
	root.AddCommand(a.status(), a.add(), a.doctor(), a.lint(), a.diff(), a.importIntent(), a.show(), a.reboot(), a.upgrade(),
		a.rollout(), a.fence(), a.grant(), a.verify(), a.topology(), a.version(), a.completion())
	return root
}

// connected adapts a command that needs the cluster.
func (a *app) connected(run func(context.Context, *cluster.Client, []string) error) func(*cobra.Command, []string) error {
	return func(command *cobra.Command, args []string) error {
		c, err := a.connection.Connect()
		if err != nil {
			return err
		}
		return run(command.Context(), c, args)
	}
}

// outputFlag adds -o, with further formats if the command has any.
func (a *app) outputFlag(command *cobra.Command, more ...string) {
	formats := append(more, "json", "yaml")
	command.Flags().VarP(a.FormatFlag(formats), "output", "o", "print as "+strings.Join(formats, ", "))
	offer(command, "output", formats...)
}

func timeoutFlag(command *cobra.Command, byDefault time.Duration, of string) *time.Duration {
	return command.Flags().Duration("timeout", byDefault, "how long to wait for "+of+"; 0 means for ever")
}

func yesFlag(command *cobra.Command) *bool {
	return command.Flags().BoolP("yes", "y", false, "go ahead without asking")
}

// takes checks the number of arguments, and shows the command's form if it is wrong. A negative most is no bound.
func takes(least, most int) cobra.PositionalArgs {
	return func(command *cobra.Command, args []string) error {
		if len(args) < least || most >= 0 && len(args) > most {
			return fmt.Errorf("got %d arguments; the form is: %s", len(args), command.UseLine())
		}
		return nil
	}
}

// group is a command that only holds others. Unlike cobra's own, it fails on a misspelt one.
func group(name, summary string, members ...*cobra.Command) *cobra.Command {
	command := &cobra.Command{Use: name, Short: summary, Args: cobra.NoArgs, RunE: func(command *cobra.Command, _ []string) error { return command.Help() }}
	command.AddCommand(members...)
	return command
}

type build struct {
	Version  string `json:"version"`
	Platform string `json:"platform"`
}

func thisBuild() build { return build{release.Version(), runtime.GOOS + "/" + runtime.GOARCH} }

func (b build) String() string { return "kubectl-nk " + b.Version + " " + b.Platform }

func (a *app) version() *cobra.Command {
	command := &cobra.Command{
		Use: "version", Short: "Print the plugin's version", Long: "Print the plugin's version, as `kubectl nk --version` does.", Args: takes(0, 0),
		RunE: func(*cobra.Command, []string) error {
			return a.Print(thisBuild(), func() { a.Printf("%s\n", thisBuild()) })
		},
	}
	a.outputFlag(command)
	return command
}
