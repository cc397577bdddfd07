package transport

import (
	"errors"
	"net"
	"slices"
	"strings"

	"golang.org/x/crypto/ssh"

	"github.com/netkubelet/netkubelet/api/v1alpha1"
	"github.com/netkubelet/netkubelet/pkg/device"
)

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
