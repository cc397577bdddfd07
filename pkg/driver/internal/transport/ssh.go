// Package transport holds what the protocol clients below it share: HTTP, SSH and gRPC connections to a device.
package transport

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"slices"
	"strings"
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
		if err := session.RequestPty("xterm", 0, terminalWidth, ssh.TerminalModes{ssh.ECHO: 1}); err != nil {
			return err
		}
		return session.Shell()
	})
}

// OpenSSHCommand is OpenSSH for one command, without a terminal.
func OpenSSHCommand(ctx context.Context, access *device.Access, port v1alpha1.Port, command string) (*SSHChannel, error) {
	return openSSH(ctx, access, port, "ssh", func(session *ssh.Session) error { return session.Start(command) })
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

func classifyHandshake(address, user string, err error) error {
	if device.ClassOf(err) != device.Unclassified {
		return errors.Unwrap(err)
	}
	if strings.Contains(err.Error(), "unable to authenticate") {
		return device.Errorf(device.Unauthorized, "%s refused the SSH login of %s", address, user)
	}
	if mismatch, ok := errors.AsType[*ssh.AlgorithmNegotiationError](err); ok {
		return device.Errorf(device.Misconfigured, "%s offers no SSH %s that is safe; upgrade it or set spec.ssh.allowLegacyAlgorithms", address, mismatch.What)
	}
	return device.Errorf(device.Unreachable, "%s closed the connection during the SSH login", address)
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

func sshConfig(access *device.Access, credentials device.Credentials) *ssh.ClientConfig {
	settings := access.Spec.SSH
	if settings == nil {
		settings = &v1alpha1.DeviceSSH{}
	}
	algorithms := ssh.SupportedAlgorithms()
	if settings.AllowLegacyAlgorithms {
		legacy := ssh.InsecureAlgorithms()
		algorithms.KeyExchanges = append(algorithms.KeyExchanges, legacy.KeyExchanges...)
		algorithms.Ciphers = append(algorithms.Ciphers, legacy.Ciphers...)
		algorithms.MACs = append(algorithms.MACs, legacy.MACs...)
		algorithms.HostKeys = append(algorithms.HostKeys, legacy.HostKeys...)
	}
	return &ssh.ClientConfig{
		Config:            ssh.Config{KeyExchanges: algorithms.KeyExchanges, Ciphers: algorithms.Ciphers, MACs: algorithms.MACs},
		User:              credentials.Username,
		Auth:              passwordOnce(credentials.Password),
		HostKeyAlgorithms: pinnedTypesFirst(algorithms.HostKeys, settings.HostKeys),
		HostKeyCallback: func(address string, _ net.Addr, key ssh.PublicKey) error {
			return checkHostKey(settings, address, key)
		},
	}
}

// passwordOnce offers both methods but sends the password by only one, so that a refusal counts once against the account.
func passwordOnce(password string) []ssh.AuthMethod {
	sent := false
	take := func() (string, error) {
		if sent {
			return "", errors.New("unable to authenticate")
		}
		sent = true
		return password, nil
	}
	return []ssh.AuthMethod{
		ssh.PasswordCallback(take),
		ssh.KeyboardInteractive(func(_, _ string, questions []string, _ []bool) ([]string, error) {
			if len(questions) == 0 {
				return nil, nil
			}
			answer, err := take()
			return slices.Repeat([]string{answer}, len(questions)), err
		}),
	}
}

// pinnedTypesFirst makes a device that holds several keys present the one that is pinned.
func pinnedTypesFirst(algorithms, pins []string) []string {
	rank := func(algorithm string) int {
		if strings.HasPrefix(algorithm, "rsa-sha2-") {
			algorithm = ssh.KeyAlgoRSA
		}
		if slices.ContainsFunc(pins, func(pin string) bool { return strings.HasPrefix(pin, algorithm+" ") }) {
			return 0
		}
		return 1
	}
	slices.SortStableFunc(algorithms, func(a, b string) int { return rank(a) - rank(b) })
	return algorithms
}

func checkHostKey(settings *v1alpha1.DeviceSSH, address string, key ssh.PublicKey) error {
	presented := ssh.FingerprintSHA256(key)
	matches := func(pin string) bool {
		if pinned, _, _, _, err := ssh.ParseAuthorizedKey([]byte(pin)); err == nil {
			pin = ssh.FingerprintSHA256(pinned)
		}
		return strings.TrimSuffix(pin, "=") == presented
	}
	if settings.InsecureSkipVerify || slices.ContainsFunc(settings.HostKeys, matches) {
		return nil
	}
	return device.Errorf(device.Untrusted, "%s presented an SSH host key that is not pinned; if the device's own %s key is %s, add that to spec.ssh.hostKeys",
		address, key.Type(), presented)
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
