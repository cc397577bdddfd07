package adapter

import (
	"strings"

	"github.com/netkubelet/netkubelet/pkg/internal/spelling"
)

// Suggest is advice on a word of the intent that is not known. It names the known word that was probably meant, or else all of them.
func Suggest(word string, known []string) string {
	best, least := "", 3
	for _, candidate := range known {
		if d := spelling.Distance(strings.ToLower(word), strings.ToLower(candidate)); d < least {
			best, least = candidate, d
		}
	}
	if best != "" {
		return "did you mean " + best + "?"
	}
	return "known: " + strings.Join(known, ", ")
}
