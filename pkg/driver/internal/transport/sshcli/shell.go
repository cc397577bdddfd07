// Package sshcli runs commands on a device's command line, and copies files by SCP.
package sshcli

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"sync/atomic"
	"time"

	"github.com/scrapli/scrapligo/driver/generic"
	"github.com/scrapli/scrapligo/driver/options"
	"github.com/scrapli/scrapligo/util"

	"github.com/netkubelet/netkubelet/pkg/device"
	"github.com/netkubelet/netkubelet/pkg/driver/internal/transport"
)

// maxOutputBytes bounds what is read for one command.
const maxOutputBytes = 8 << 20

const (
	openTimeout    = 30 * time.Second
	commandTimeout = 5 * time.Minute
	// scrapligo polls, so a longer delay than its own saves a great deal of CPU.
	readDelay = 2 * time.Millisecond
)

// errTooLong is the cause when a command prints more than maxOutputBytes.
var errTooLong = fmt.Errorf("the output is longer than %d MiB; narrow it with | include or | section", maxOutputBytes>>20)

// A prompt ends what has been read, which keeps most banner lines from passing for one.
var anyPrompt = regexp.MustCompile(`(?m)^[\w.@/:-]{1,63}[#>]\z`)

// Shell is one login in privileged mode. It takes one of the device's few vty lines, so always close it.
type Shell struct {
	access  *device.Access
	channel *meteredChannel
	driver  *generic.Driver
}

// Open logs in and turns paging off.
func Open(ctx context.Context, access *device.Access) (*Shell, error) {
	channel, err := transport.OpenSSH(ctx, access, access.Spec.SSHPort(), "")
	if err != nil {
		return nil, err
	}
	s := &Shell{access: access, channel: &meteredChannel{SSHChannel: channel}}
	s.driver, err = generic.NewDriver(access.Spec.Address, options.WithCustomTransport(s.channel), options.WithAuthBypass(),
		options.WithPromptPattern(anyPrompt), options.WithReadDelay(readDelay), options.WithTimeoutOps(openTimeout))
	if err != nil {
		return nil, errors.Join(err, channel.Close())
	}
	if err := s.prepare(ctx); err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

func (s *Shell) prepare(ctx context.Context) error {
	opening, cancel := context.WithTimeout(ctx, openTimeout)
	defer cancel()
	err := s.driver.Open()
	var greeting []byte
	if err == nil {
		greeting, err = s.driver.Channel.ReadUntilPrompt(opening)
	}
	if err != nil {
		return device.Errorf(device.Unreachable, "%s took the SSH login but showed no prompt", s.access.Spec.Address)
	}
	prompt := string(anyPrompt.Find(greeting))
	if !strings.HasSuffix(prompt, "#") {
		return device.Errorf(device.Rejected, "%s logs in without privileges; it needs privilege 15", s.access.Spec.Username)
	}
	// From here on, a line of output that merely looks like a prompt is not one.
	s.driver.Channel.PromptPattern = regexp.MustCompile(`(?m)^` + regexp.QuoteMeta(prompt) + `\s*\z`)
	for _, command := range []string{"terminal length 0", "terminal width 512"} {
		if _, err := s.Run(ctx, command); err != nil {
			return err
		}
	}
	s.driver.Channel.TimeoutOps = commandTimeout
	return nil
}

// Close logs out.
func (s *Shell) Close() {
	// Closing the connection first ends scrapligo's reader, which it would otherwise wait for.
	_ = s.channel.Close()
	_ = s.driver.Close()
}

// Run returns what a command that changes nothing printed. After an error the Shell is of no further use.
func (s *Shell) Run(ctx context.Context, command string) (string, error) {
	return s.send(ctx, command, device.Unreachable)
}

// Change is Run for a command that changes the device, so that no answer is an unknown outcome.
func (s *Shell) Change(ctx context.Context, command string) (string, error) {
	return s.send(ctx, command, device.OutcomeUnknown)
}

func (s *Shell) send(ctx context.Context, command string, unanswered device.Class) (output string, err error) {
	if strings.ContainsFunc(command, func(r rune) bool { return r < ' ' || r > '~' || r == '?' }) {
		return "", device.Errorf(device.Rejected, "a command must be one line of printable ASCII without '?'")
	}
	defer func(began time.Time) { s.access.Record(ctx, "ssh", began, err) }(time.Now())
	defer context.AfterFunc(ctx, func() { _ = s.channel.Close() })()
	s.channel.read.Store(0)
	printed, err := s.driver.Channel.SendInput(command)
	switch {
	case err == nil:
		return string(printed), nil
	case s.channel.read.Load() > maxOutputBytes:
		return "", device.Errorf(device.BadReply, "%w", errTooLong)
	case errors.Is(err, util.ErrTimeoutError) || ctx.Err() != nil:
		return "", device.Errorf(unanswered, "%s did not finish the command in time", s.access.Spec.Address)
	}
	return "", device.Errorf(unanswered, "%s closed the SSH connection during the command", s.access.Spec.Address)
}

// Refusal returns the line with which IOS refused a command, or nothing.
func Refusal(output string) string {
	lines := strings.Split(strings.TrimSpace(output), "\n")
	// Log messages begin with "%" too, so only a short output counts.
	if len(lines) > 4 {
		return ""
	}
	for _, line := range lines {
		if strings.HasPrefix(line, "% ") || strings.HasPrefix(line, "%Error") {
			return line
		}
	}
	return ""
}

// meteredChannel hangs up on a command that prints too much.
type meteredChannel struct {
	*transport.SSHChannel
	read atomic.Int64
}

func (c *meteredChannel) Read(size int) ([]byte, error) {
	data, err := c.SSHChannel.Read(size)
	if c.read.Add(int64(len(data))) > maxOutputBytes {
		return nil, errors.Join(errTooLong, c.Close())
	}
	return data, err
}
