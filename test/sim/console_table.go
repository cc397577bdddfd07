package sim

import (
	"slices"
	"strings"
	"sync"
)

// command is one line of the command table.
type command struct {
	mode     string
	syntax   []string
	mutating bool
	run      commandHandler
}

// commandHandler gets the values of the syntax's placeholders and returns the output.
type commandHandler func(c *Console, args []string) string

// handleCommand adds a command that may change the device. The syntax holds keywords, which users
// may abbreviate, "<name>" for one word, and at the end "<name...>" for the rest of the line.
// Of the commands that fit a line, the one with the most keywords wins, then the one added last.
func (d *Device) handleCommand(mode, syntax string, run commandHandler) {
	d.commands = append(d.commands, command{mode, tokens(syntax), true, run})
}

// handleQuery adds a command that changes nothing on the device.
func (d *Device) handleQuery(mode, syntax string, run commandHandler) {
	d.commands = append(d.commands, command{mode, tokens(syntax), false, run})
}

var sharedTokens sync.Map

// tokens splits a syntax once for all devices.
func tokens(syntax string) []string {
	split, ok := sharedTokens.Load(syntax)
	if !ok {
		split, _ = sharedTokens.LoadOrStore(syntax, strings.Fields(syntax))
	}
	return split.([]string)
}

// match is a line's command, or the problem with the line.
type match struct {
	command command
	args    []string
	filter  string
	// depth is the number of modes that stay open for the command.
	depth   int
	problem string
	column  int
}

func (d *Device) lookUp(mode, line string) match {
	spans := wordPattern.FindAllStringIndex(line, -1)
	best, bestScore, ambiguous := match{problem: invalidInput}, -1, false
	for _, candidate := range d.commands {
		if candidate.mode != mode {
			continue
		}
		args, used, score, complete := candidate.fit(line, spans)
		switch {
		case complete && used == len(spans) && score >= bestScore:
			ambiguous = score == bestScore && !slices.Equal(candidate.keywords(), best.command.keywords())
			best, bestScore = match{command: candidate, args: args}, score
		case bestScore >= 0:
		case used == len(spans):
			best = match{problem: "% Incomplete command.\n", column: len(line)}
		case best.problem == invalidInput:
			best.column = max(best.column, spans[used][0])
		}
	}
	if ambiguous {
		return match{problem: "% Ambiguous command:  \"" + strings.TrimSpace(line) + "\"\n"}
	}
	return best
}

// fit says how many of the line's words the syntax takes, and whether that is all of the syntax.
func (c command) fit(line string, spans [][]int) (args []string, used, score int, complete bool) {
	for _, token := range c.syntax {
		if used == len(spans) {
			return nil, used, 0, false
		}
		word := line[spans[used][0]:spans[used][1]]
		switch {
		case strings.HasSuffix(token, "...>"):
			return append(args, strings.TrimSpace(line[spans[used][0]:])), len(spans), score, true
		case token[0] == '<':
			args = append(args, word)
			score++
		case strings.EqualFold(token, word):
			score += 101
		case strings.HasPrefix(strings.ToLower(token), strings.ToLower(word)):
			score += 100
		default:
			return nil, used, 0, false
		}
		used++
	}
	return args, used, score, true
}

func (c command) keywords() []string {
	return slices.DeleteFunc(slices.Clone(c.syntax), func(token string) bool { return token[0] == '<' })
}
