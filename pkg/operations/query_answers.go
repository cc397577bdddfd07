package operations

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	opsv1alpha1 "github.com/netkubelet/netkubelet/api/ops/v1alpha1"
	"github.com/netkubelet/netkubelet/api/v1alpha1"
	"github.com/netkubelet/netkubelet/pkg/device"
	"github.com/netkubelet/netkubelet/pkg/operations/internal/output"
)

func commandsOf(operation opsv1alpha1.Operation) []string {
	args := cmp.Or(operation.Args, &opsv1alpha1.OperationArgs{})
	switch operation.Kind {
	case opsv1alpha1.OperationConfigDiff:
		if args.Baseline != "" {
			return []string{"show running-config"}
		}
		return []string{"show running-config", "show startup-config"}
	case opsv1alpha1.OperationPacketCapture:
		return []string{"show monitor capture " + cmp.Or(args.Name, args.Capture) + " buffer brief"}
	}
	commands := slices.Clone(operation.Commands)
	if args.Command != "" {
		commands = append(commands, args.Command)
	}
	for line := range strings.Lines(args.Commands) {
		if strings.TrimSpace(line) != "" {
			commands = append(commands, line)
		}
	}
	return trimmed(commands)
}

// trimmed drops the line break that a YAML block leaves at the end of a command.
func trimmed(commands []string) []string {
	result := make([]string, len(commands))
	for i, command := range commands {
		result[i] = strings.TrimSpace(command)
	}
	return result
}

func answer(ctx context.Context, reporter device.Reporter, operation opsv1alpha1.Operation) (opsv1alpha1.Via, []v1alpha1.CommandOutput, error) {
	session, ok := reporter.(device.Inspector)
	if !ok && operation.Kind != opsv1alpha1.OperationShowCommand {
		return "", nil, errOnlyReports
	}
	inputs := cmp.Or(operation.GNOI, &opsv1alpha1.OperationInputs{})
	var reply device.Answer
	var err error
	switch operation.Kind {
	case opsv1alpha1.OperationShowCommand, opsv1alpha1.OperationPacketCapture, opsv1alpha1.OperationConfigDiff:
		commands := commandsOf(operation)
		if len(commands) == 0 {
			return "", nil, device.Errorf(device.Rejected, "the operation holds no command")
		}
		outputs, err := reporter.Run(ctx, commands)
		if operation.Kind == opsv1alpha1.OperationConfigDiff && err == nil {
			outputs = diff(outputs, operation)
		}
		return opsv1alpha1.ViaCLI, outputs, err
	case opsv1alpha1.OperationFileGet:
		return readFile(ctx, session, inputs.File)
	case opsv1alpha1.OperationPing:
		reply, err = session.Ping(ctx, *inputs.Ping)
	case opsv1alpha1.OperationTraceroute:
		reply, err = session.Traceroute(ctx, *inputs.Traceroute)
	case opsv1alpha1.OperationTime:
		reply, err = session.Time(ctx)
	case opsv1alpha1.OperationFileStat:
		reply, err = session.ListPath(ctx, inputs.File.Path)
	case opsv1alpha1.OperationCertGet:
		reply, err = session.Certificates(ctx)
	case opsv1alpha1.OperationCanGenerateCSR:
		reply, err = session.CanGenerateCSR(ctx, cmp.Or(cmp.Or(inputs.Cert, &opsv1alpha1.CSRQuery{}).KeySize, 2048))
	case opsv1alpha1.OperationRebootStatus:
		reply, err = session.RebootStatus(ctx)
	case opsv1alpha1.OperationOSVerify:
		reply, err = session.VerifyOS(ctx)
	}
	if err != nil {
		return reply.Via, nil, err
	}
	return reply.Via, []v1alpha1.CommandOutput{{Command: string(operation.Kind), Output: reply.Text}}, nil
}

func diff(outputs []v1alpha1.CommandOutput, operation opsv1alpha1.Operation) []v1alpha1.CommandOutput {
	for _, out := range outputs {
		if out.Err != "" {
			return []v1alpha1.CommandOutput{out}
		}
	}
	if len(outputs) > 1 {
		return []v1alpha1.CommandOutput{{Command: string(operation.Kind), Output: output.Diff("startup-config", outputs[1].Output, outputs[0].Output)}}
	}
	return []v1alpha1.CommandOutput{{Command: string(operation.Kind), Output: output.Diff("baseline", operation.Args.Baseline, outputs[0].Output)}}
}

func readFile(ctx context.Context, session device.Inspector, file *opsv1alpha1.FileQuery) (opsv1alpha1.Via, []v1alpha1.CommandOutput, error) {
	head := output.NewHead(int(cmp.Or(file.MaxBytes, 256<<10)))
	via, err := session.ReadFile(ctx, file.Path, head)
	if err != nil && !errors.Is(err, output.ErrFull) {
		return via, nil, err
	}
	out, binary := head.Output(file.Path)
	if binary && strings.HasPrefix(file.Path, "nvram:") {
		return via, nil, device.Errorf(device.Rejected, "%s is not text, so the secrets that nvram: holds could not be redacted from it", file.Path)
	}
	return via, []v1alpha1.CommandOutput{out}, nil
}
