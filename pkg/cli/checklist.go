package cli

import (
	"slices"

	ops "github.com/netkubelet/netkubelet/api/ops/v1alpha1"
	"github.com/netkubelet/netkubelet/pkg/cli/internal/ui"
)

// checklist is what doctor and verify find.
type checklist struct {
	Checks []ops.Check `json:"checks"`
}

func (l *checklist) add(name string, result ops.CheckResult, message string) {
	l.Checks = append(l.Checks, ops.Check{Name: name, Result: result, Message: message})
}

func (l *checklist) has(result ops.CheckResult) bool {
	return slices.ContainsFunc(l.Checks, func(check ops.Check) bool { return check.Result == result })
}

func (l *checklist) table() string {
	rows := [][]string{{"CHECK", "RESULT", "DETAIL"}}
	for _, check := range l.Checks {
		rows = append(rows, []string{check.Name, string(check.Result), check.Message})
	}
	return ui.Table(rows)
}
