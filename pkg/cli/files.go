package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/netkubelet/netkubelet/pkg/cli/internal/cluster"
	"github.com/netkubelet/netkubelet/pkg/cli/internal/manifests"
)

func filesFlag(command *cobra.Command) *[]string {
	files := command.Flags().StringArrayP("filename", "f", nil, "a file, a folder with all below it, or - for standard input; repeat it for several")
	_ = command.MarkFlagRequired("filename") // The flag exists.
	return files
}

// readValid reads files for the cluster, and fails on any problem.
func (a *app) readValid(ctx context.Context, c *cluster.Client, paths []string) (*manifests.Set, error) {
	set, err := manifests.Load(ctx, paths, a.In, c.Namespace)
	if err != nil {
		return nil, err
	}
	var problems []error
	for _, problem := range set.Problems {
		problems = append(problems, problem)
	}
	for _, document := range set.Documents {
		if given, own := a.connection.GivenNamespace(), document.Object.GetNamespace(); given != "" && own != "" && own != given {
			problems = append(problems, fmt.Errorf("%s: its namespace is %s, and -n says %s; leave one of them out", document.Place, own, given))
		}
	}
	return set, errors.Join(problems...)
}
