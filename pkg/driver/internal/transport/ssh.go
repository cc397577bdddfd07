// Package transport holds what the protocol clients below it share: HTTP, SSH and gRPC connections to a device.
package transport

import (
	"context"
	"fmt"
	"io"
	"net"
	"sync/atomic"
	"time"

	scrapli "github.com/scrapli/scrapligo/transport"
	"golang.org/x/crypto/ssh"

	"github.com/netkubelet/netkubelet/api/v1alpha1"
	"github.com/netkubelet/netkubelet/pkg/device"
)

const (
	sshLoginTimeout = 30 * time.Second
	terminalWidth   = 512
)

// SSHChannel is a logged-in shell or subsystem. Pass it to scrapligo's options.WithCustomTransport.
// Unlike scrapligo's standard transport, it dials through device.Access and cannot hang on a silent peer.
type SSHChannel struct {
	client *ssh.Client
	input  io.Writer
	output io.Reader
	closed atomic.Bool
}

// OpenSSH logs in on the port and starts the subsystem, or a terminal's shell if that is empty.
// The context bounds only the opening. Close unblocks any Read or Write.
func OpenSSH(ctx context.Context, access *device.Access, port v1alpha1.Port, subsystem string) (*SSHChannel, error) {
	if subsystem != "" {
		return openSSH(ctx, access, port, subsystem, func(session *ssh.Session) error { return session.RequestSubsystem(subsystem) })
	}
	return openSSH(ctx, access, port, "ssh", func(session *ssh.Session) error {
		if err := requestTerminal(session); err != nil {
			return err
		}
		return session.Shell()
	})
}

// OpenSSHCommand is OpenSSH for one command, without a terminal.
func OpenSSHCommand(ctx context.Context, access *device.Access, port v1alpha1.Port, command string) (*SSHChannel, error) {
	return openSSH(ctx, access, port, "ssh", func(session *ssh.Session) error { return session.Start(command) })
}

// OpenSSHTerminal runs one interactive command on a terminal. The device ends the session with the
// command, so there is never a prompt that later input could reach.
func OpenSSHTerminal(ctx context.Context, access *device.Access, port v1alpha1.Port, command string) (_ *SSHChannel, resize func(device.TerminalSize), _ error) {
	channel, err := openSSH(ctx, access, port, "ssh", func(session *ssh.Session) error {
		resize = func(size device.TerminalSize) { _ = session.WindowChange(size.Height, size.Width) }
		if err := requestTerminal(session); err != nil {
			return err
		}
		return session.Start(command)
	})
	return channel, resize, err
}

func requestTerminal(session *ssh.Session) error {
	return session.RequestPty("xterm", 0, terminalWidth, ssh.TerminalModes{ssh.ECHO: 1})
}

func openSSH(ctx context.Context, access *device.Access, port v1alpha1.Port, protocol string, begin func(*ssh.Session) error) (*SSHChannel, error) {
	var channel *SSHChannel
	err := access.Login.Try(ctx, protocol, func(credentials device.Credentials) error {
		conn, err := access.Dial(ctx, port)
		if err != nil {
			return err
		}
		opening, cancel := context.WithTimeout(ctx, sshLoginTimeout)
		defer cancel()
		disarm := context.AfterFunc(opening, func() { _ = conn.Close() })
		channel, err = startSSH(conn, access.HostPort(port), sshConfig(access, credentials), begin)
		if !disarm() {
			return device.Errorf(device.Unreachable, "%s did not finish the SSH login in time", access.HostPort(port))
		}
		if err != nil {
			_ = conn.Close()
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return channel, nil
}

func startSSH(conn net.Conn, address string, config *ssh.ClientConfig, begin func(*ssh.Session) error) (*SSHChannel, error) {
	secured, channels, requests, err := ssh.NewClientConn(conn, address, config)
	if err != nil {
		return nil, classifyHandshake(address, config.User, err)
	}
	channel := &SSHChannel{client: ssh.NewClient(secured, channels, requests)}
	if err := channel.start(begin); err != nil {
		return nil, device.Errorf(device.Unreachable, "%s took the SSH login but gave no session: %w", address, err)
	}
	return channel, nil
}

func (c *SSHChannel) start(begin func(*ssh.Session) error) error {
	session, err := c.client.NewSession()
	if err != nil {
		return err
	}
	if c.input, err = session.StdinPipe(); err != nil {
		return err
	}
	if c.output, err = session.StdoutPipe(); err != nil {
		return err
	}
	return begin(session)
}

// Open does nothing, because OpenSSH has done it.
func (c *SSHChannel) Open(*scrapli.Args) error { return nil }

// Close ends the connection, which frees the device's vty line.
func (c *SSHChannel) Close() error {
	if !c.closed.Swap(true) {
		_ = c.client.Close() // It fails only if the device has closed first.
	}
	return nil
}

// IsAlive reports whether neither side has closed the connection.
func (c *SSHChannel) IsAlive() bool { return !c.closed.Load() }

// Read returns up to size bytes of output.
func (c *SSHChannel) Read(size int) ([]byte, error) {
	data := make([]byte, size)
	count, err := c.output.Read(data)
	if err != nil {
		_ = c.Close()
	}
	return data[:count], err
}

// Output is for those that read without scrapligo.
func (c *SSHChannel) Output() io.Reader { return c.output }

// Write sends input.
func (c *SSHChannel) Write(data []byte) error {
	if _, err := c.input.Write(data); err != nil {
		return fmt.Errorf("the SSH connection closed: %w", err)
	}
	return nil
}
