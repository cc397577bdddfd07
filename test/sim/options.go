package sim

import (
	"crypto/tls"
	"time"
)

// The login of a device whose options name none.
const (
	DefaultUsername = "admin"
	DefaultPassword = "lab-password"
)

// Options describe a device. The zero value is a Catalyst 9300 on free loopback ports.
type Options struct {
	// Name is the host name.
	Name     string
	Platform Platform
	// Version replaces the platform's software version.
	Version string
	// Serials are the members' serial numbers, the active one first. By default they are unique in the process.
	Serials            []string
	Username, Password string

	// Host is the address to listen on.
	Host string
	// Ports that are zero are chosen by the system.
	Ports Ports
	// PlainHTTP turns TLS off on Ports.HTTP.
	PlainHTTP bool
	// Certificate replaces the self-signed certificate, which has no SAN.
	Certificate *tls.Certificate

	// VerifySignatures makes the device refuse unsigned packages until told otherwise.
	VerifySignatures bool
	// DownloadAnywhere lets the device copy files from hosts other than loopback.
	DownloadAnywhere bool
	// KeepReplies stores RESTCONF replies in the journal.
	KeepReplies bool
	// Realistic selects the delays measured on hardware.
	Realistic bool
	// Timings replaces the delays that are not zero in it.
	Timings Timings
	Quirks  Quirks
}

// Ports holds one TCP port for each protocol.
type Ports struct {
	// HTTP carries RESTCONF or NX-API.
	HTTP    int `json:"http"`
	SSH     int `json:"ssh"`
	NETCONF int `json:"netconf"`
	// GRPC carries gNMI and gNOI.
	GRPC int `json:"grpc"`
}

// Timings say how long the device takes over each step.
type Timings struct {
	ConfigWrite, Install, Activate, Start, Stop, Deactivate, Uninstall time.Duration
	// DHCP is the time from an app's start to its lease.
	DHCP time.Duration
	// Sync is how long writes are refused after a change on the command line.
	Sync time.Duration
	// Boot is how long a reload keeps the device off the network, and IOx how much longer app hosting takes.
	Boot, IOx time.Duration
	// ImageAdd is an install add, and ImageActivate the time from an activation to its reload.
	ImageAdd, ImageActivate time.Duration
}

// Quirks select behaviour that differs between devices, or that nobody has confirmed on hardware.
type Quirks struct {
	// ActivateEndsStopped leaves an activated app in STOPPED instead of ACTIVATED.
	ActivateEndsStopped bool
	// InstallBlocks answers an install only once the app is DEPLOYED.
	InstallBlocks bool
	// RefuseEditOfActiveApp refuses changes to an activated app's configuration. By default they are deferred.
	RefuseEditOfActiveApp bool
	// AppsStayDownAfterReload resumes only the apps that are configured with start.
	AppsStayDownAfterReload bool
	// EmptyListIsNotFound answers 404 instead of 204 for a list without entries.
	EmptyListIsNotFound bool
	// BareErrorRoot names the root of error bodies "errors".
	BareErrorRoot bool
	// NoYANGPatch leaves RESTCONF without transactions of several edits.
	NoYANGPatch bool
	// NoCandidateDatastore makes NETCONF write to running, as on a device out of the box.
	NoCandidateDatastore bool
	// RefuseInputWrapper refuses the "input" wrapper of RFC 8040 on the app-hosting RPC.
	RefuseInputWrapper bool
	// RefuseVerificationChange accepts the signature setting but goes on as before.
	RefuseVerificationChange bool
	// NoGNOI answers Unimplemented to all of gNOI, and Unprovisioned leaves only its Cert service working.
	NoGNOI, Unprovisioned bool
	// NoSCP stands for a device without "ip scp server enable".
	NoSCP bool
	// BundleMode boots from a bundle, so that no image can be installed.
	BundleMode bool
	// ReloadNeverAnswers takes the network down before the reply to a reload has left.
	ReloadNeverAnswers bool
}

// Delays are the Timings that a device with these options has.
func (o Options) Delays() Timings {
	pick := func(given, quick, measured time.Duration) time.Duration {
		switch {
		case given != 0:
			return given
		case o.Realistic:
			return measured
		}
		return quick
	}
	const ms, s = time.Millisecond, time.Second
	t := o.Timings
	return Timings{
		ConfigWrite: pick(t.ConfigWrite, 5*ms, 1500*ms),
		Install:     pick(t.Install, 150*ms, 5*s),
		Activate:    pick(t.Activate, 20*ms, s),
		Start:       pick(t.Start, 40*ms, 13*s),
		Stop:        pick(t.Stop, 20*ms, 5*s),
		Deactivate:  pick(t.Deactivate, 10*ms, s),
		Uninstall:   pick(t.Uninstall, 50*ms, 4*s),
		DHCP:        pick(t.DHCP, 50*ms, 3*s),
		Sync:        pick(t.Sync, 50*ms, 10*s),
		Boot:        pick(t.Boot, 2*s, 180*s),
		IOx:         pick(t.IOx, s, 120*s),

		ImageAdd:      pick(t.ImageAdd, 200*ms, 112*s),
		ImageActivate: pick(t.ImageActivate, 300*ms, 282*s),
	}
}
