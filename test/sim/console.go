package sim

import (
	"context"
	"regexp"
	"slices"
	"strings"
	"time"
)

// The two modes of every console. Sub-modes are named as their prompts are, such as "config-if".
const (
	execMode   = "exec"
	configMode = "config"
)

// invalidInput is what a command returns to refuse its arguments; the console adds the marker.
const invalidInput = "% Invalid input detected at '^' marker.\n"

// Console is one privileged command-line session.
type Console struct {
	device *Device
	// modes is empty in exec mode. Otherwise it begins with config mode.
	modes []consoleMode
	// question and answer are set while a command waits for a reply.
	question string
	answer   func(reply string) string
	changed  bool
	// length is the terminal's page length; zero turns paging off.
	length int
	// loggedOut is set by "exit" in exec mode.
	loggedOut bool
}

type consoleMode struct {
	name string
	// subject is what the sub-mode configures.
	subject any
}

// Console opens a session.
func (d *Device) Console() *Console { return &Console{device: d, length: 24} }

// CLI types lines on a new console, and returns what they print. The journal does not record them.
func (d *Device) CLI(lines ...string) string {
	console := d.Console()
	var output strings.Builder
	for _, text := range lines {
		for line := range strings.SplitSeq(text, "\n") {
			output.WriteString(console.Run(line))
		}
	}
	d.locked(func() {
		if console.answer != nil {
			output.WriteString(console.question + "\n")
		}
		console.leaveConfig()
	})
	return output.String()
}

// Prompt is what the device shows while it waits for the next line.
func (c *Console) Prompt() (prompt string) {
	c.device.locked(func() { prompt = c.prompt() })
	return prompt
}

// Run types one line. The output is empty or ends with a newline.
func (c *Console) Run(line string) (output string) {
	c.device.locked(func() { output = c.run(line) })
	return output
}

// runRemote is Run for a line that came over the network: it passes through serve, and takes the lock.
func (c *Console) runRemote(ctx context.Context, protocol, user, line string) (output string, answer bool) {
	e := &Entry{Protocol: protocol, User: user, Operation: strings.TrimSpace(line)}
	if e.Operation == "" && c.answer == nil {
		return "", true
	}
	c.device.locked(func() { e.Mutating = c.answer == nil && c.resolve(line).command.mutating })
	answer = c.device.serve(ctx, e, func() { output = c.run(line) })
	return output, answer
}

// enter opens a sub-mode below the current one.
func (c *Console) enter(mode string, subject any) {
	c.modes = append(c.modes, consoleMode{mode, subject})
}

// subject is what the current sub-mode was entered with.
func (c *Console) subject() any { return c.modes[len(c.modes)-1].subject }

// ask makes question the prompt, and hands the next line to answer.
func (c *Console) ask(question string, answer func(reply string) string) {
	c.question, c.answer = question, answer
}

func (c *Console) prompt() string {
	switch {
	case c.answer != nil:
		return c.question
	case len(c.modes) == 0:
		return c.device.hostname + "#"
	}
	return c.device.hostname + "(" + c.modes[len(c.modes)-1].name + ")#"
}

func (c *Console) leaveConfig() {
	if c.changed {
		c.device.syncUntil = time.Now().Add(c.device.timings.Sync)
	}
	c.modes, c.changed = nil, false
}

func (c *Console) run(line string) string {
	if c.device.booting {
		return "% The system is restarting\n"
	}
	if answer := c.answer; answer != nil {
		c.answer = nil
		return terminated(answer(strings.TrimSpace(line)))
	}
	if text := strings.TrimSpace(line); text == "" || text[0] == '!' {
		return ""
	}
	m, modes := c.resolve(line), slices.Clone(c.modes)
	marker := strings.Repeat(" ", len(c.prompt())+m.column) + "^\n"
	output := m.problem
	if output == "" {
		if m.command.mode != execMode {
			c.modes = c.modes[:m.depth]
		}
		output = terminated(m.command.run(c, m.args))
	}
	switch {
	case output == invalidInput:
		c.modes = modes
		return marker + invalidInput
	case m.command.mutating && m.command.mode != execMode && !strings.HasPrefix(output, "%"):
		c.changed, c.device.unsaved = true, true
	case m.filter != "" && m.problem == "":
		return filterOutput(output, m.filter)
	}
	return output
}

func terminated(output string) string {
	if output == "" || strings.HasSuffix(output, "\n") {
		return output
	}
	return output + "\n"
}

var (
	execInConfig = regexp.MustCompile(`^\s*do\s`)
	showWithPipe = regexp.MustCompile(`^(\s*(?:sh|dir|more)[^|]*)\|(.*)$`)
	wordPattern  = regexp.MustCompile(`\S+`)
)

// resolve looks in the current mode and then, as IOS does, in those that enclose it.
func (c *Console) resolve(line string) match {
	if prefix := execInConfig.FindString(line); len(c.modes) == 0 || prefix != "" {
		line = strings.Repeat(" ", len(prefix)) + line[len(prefix):]
		filter := ""
		if parts := showWithPipe.FindStringSubmatch(line); parts != nil {
			line, filter = parts[1], parts[2]
		}
		m := c.device.lookUp(execMode, line)
		m.filter = filter
		return m
	}
	switch strings.TrimSpace(line) {
	case "end":
		return match{command: command{run: func(c *Console, _ []string) string { c.leaveConfig(); return "" }}}
	case "exit":
		return match{depth: len(c.modes) - 1, command: command{run: func(c *Console, _ []string) string {
			if len(c.modes) == 0 {
				c.leaveConfig()
			}
			return ""
		}}}
	}
	var first match
	for depth := len(c.modes); depth > 0; depth-- {
		m := c.device.lookUp(c.modes[depth-1].name, line)
		if m.depth = depth; m.problem == "" {
			return m
		} else if depth == len(c.modes) {
			first = m
		}
	}
	return first
}
