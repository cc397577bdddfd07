// Package spelling finds the word that was probably meant.
package spelling

import "strings"

// Nearest returns the known word that takes the fewest edits to reach from word.
func Nearest(word string, known []string) string {
	const longest = 64
	word = strings.ToLower(strings.ReplaceAll(word[:min(len(word), longest)], "-", "_"))
	best, least := "", 0
	for _, candidate := range known {
		lower := strings.ToLower(candidate)
		cost := 2 * Distance(word, lower)
		// An abbreviation is nearer than its length suggests.
		if len(word) > 1 && strings.Contains(lower, word) {
			cost = min(cost, 3)
		}
		if best == "" || cost < least {
			best, least = candidate, cost
		}
	}
	return best
}

// Distance counts insertions, deletions, substitutions and swaps of neighbours.
func Distance(a, b string) int {
	rows := make([][]int, len(a)+1)
	for i := range rows {
		rows[i] = make([]int, len(b)+1)
		for j := range rows[i] {
			if i == 0 || j == 0 {
				rows[i][j] = i + j
				continue
			}
			substitute := rows[i-1][j-1]
			if a[i-1] != b[j-1] {
				substitute++
			}
			rows[i][j] = min(substitute, rows[i-1][j]+1, rows[i][j-1]+1)
			if i > 1 && j > 1 && a[i-1] == b[j-2] && a[i-2] == b[j-1] {
				rows[i][j] = min(rows[i][j], rows[i-2][j-2]+1)
			}
		}
	}
	return rows[len(a)][len(b)]
}
