package iosxe

import (
	"context"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/openconfig/gnoi/system"

	opsv1alpha1 "github.com/netkubelet/netkubelet/api/ops/v1alpha1"
	"github.com/netkubelet/netkubelet/pkg/device"
	"github.com/netkubelet/netkubelet/pkg/driver/internal/transport/sshcli"
)

func byGNOI(err error, lines ...string) (device.Answer, error) {
	return device.Answer{Via: opsv1alpha1.ViaGNOI, Text: strings.Join(lines, "\n")}, err
}

func option[T comparable](keyword string, value T) string {
	if value == *new(T) {
		return ""
	}
	return fmt.Sprintf(" %s %v", keyword, value)
}

func nanoseconds(millis int32) int64 { return int64(millis) * int64(time.Millisecond) }

func wholeSeconds(millis int32) int32 { return (millis + 999) / 1000 }

// Ping has the device ping.
func (i *inspector) Ping(ctx context.Context, ping opsv1alpha1.Ping) (device.Answer, error) {
	count := ping.Count
	if count == 0 {
		count = 5 // Some servers take zero to mean for ever.
	}
	replies, err := i.gnoi.Ping(ctx, &system.PingRequest{
		Destination: string(ping.Destination), Source: string(ping.Source), Count: count, Size: ping.Size,
		Interval: nanoseconds(ping.IntervalMillis), Wait: nanoseconds(ping.WaitMillis),
	})
	if lacksGNOI(err) {
		if ping.IntervalMillis != 0 {
			return device.Answer{}, noEquivalent(err, "intervalMillis")
		}
		return i.command(ctx, "ping "+string(ping.Destination)+option("source", ping.Source)+option("repeat", ping.Count)+
			option("size", ping.Size)+option("timeout", wholeSeconds(ping.WaitMillis)))
	}
	var lines []string
	for _, reply := range replies {
		if reply.GetSent() == 0 {
			lines = append(lines, fmt.Sprintf("%d bytes from %s: seq=%d time=%s", reply.GetBytes(), reply.GetSource(), reply.GetSequence(), time.Duration(reply.GetTime())))
		} else {
			lines = append(lines, fmt.Sprintf("%d sent, %d received, round-trip min/avg/max = %s/%s/%s", reply.GetSent(), reply.GetReceived(),
				time.Duration(reply.GetMinTime()), time.Duration(reply.GetAvgTime()), time.Duration(reply.GetMaxTime())))
		}
	}
	return byGNOI(err, lines...)
}

// Traceroute has the device trace a route.
func (i *inspector) Traceroute(ctx context.Context, trace opsv1alpha1.Traceroute) (device.Answer, error) {
	replies, err := i.gnoi.Traceroute(ctx, &system.TracerouteRequest{
		Destination: string(trace.Destination), Source: string(trace.Source), MaxTtl: trace.MaxHops, Wait: nanoseconds(trace.WaitMillis),
		L4Protocol: system.TracerouteRequest_L4Protocol(system.TracerouteRequest_L4Protocol_value[trace.Protocol]),
	})
	if lacksGNOI(err) {
		if trace.Protocol != "" && trace.Protocol != "UDP" {
			return device.Answer{}, noEquivalent(err, "protocol %s", trace.Protocol)
		}
		return i.command(ctx, "traceroute "+string(trace.Destination)+" numeric"+option("timeout", wholeSeconds(trace.WaitMillis))+
			option("ttl 1", trace.MaxHops)+option("source", trace.Source))
	}
	var lines []string
	for _, reply := range replies {
		switch {
		case reply.GetHop() == 0:
			lines = append(lines, "Tracing the route to "+reply.GetDestinationAddress())
		case reply.GetState() != system.TracerouteResponse_DEFAULT:
			lines = append(lines, fmt.Sprintf("%3d %s %s", reply.GetHop(), reply.GetAddress(), reply.GetState()))
		default:
			lines = append(lines, fmt.Sprintf("%3d %s %s", reply.GetHop(), reply.GetAddress(), time.Duration(reply.GetRtt())))
		}
	}
	return byGNOI(err, lines...)
}

func utc(t time.Time) string { return t.UTC().Format(time.RFC3339) }

// Time reads the device's clock.
func (i *inspector) Time(ctx context.Context) (device.Answer, error) {
	now, err := i.gnoi.Time(ctx)
	if lacksGNOI(err) {
		state, err := i.System(ctx)
		return device.Answer{Via: opsv1alpha1.ViaRESTCONF, Text: utc(state.Now)}, err
	}
	return byGNOI(err, utc(now))
}

// ListPath describes a file or directory.
func (i *inspector) ListPath(ctx context.Context, path string) (device.Answer, error) {
	files, err := i.gnoi.Stat(ctx, path)
	if lacksGNOI(err) {
		// RESTCONF can look a file up without SSH, but cannot list a directory within bounds.
		if file, err := i.StatFile(ctx, path); err == nil && !file.Directory {
			return device.Answer{Via: opsv1alpha1.ViaRESTCONF, Text: fmt.Sprintf("%s %d bytes, modified %s", path, file.Size, utc(file.Modified))}, nil
		}
		return i.command(ctx, "dir "+path)
	}
	var lines []string
	for _, file := range files {
		lines = append(lines, fmt.Sprintf("%s %d bytes, modified %s", file.GetPath(), file.GetSize(), utc(time.Unix(0, int64(file.GetLastModified())))))
	}
	return byGNOI(err, lines...)
}

// ReadFile copies a file from the device.
func (i *inspector) ReadFile(ctx context.Context, path string, content io.Writer) (opsv1alpha1.Via, error) {
	if has, err := i.hasFileService(ctx, path); err != nil {
		return opsv1alpha1.ViaGNOI, err
	} else if has {
		return opsv1alpha1.ViaGNOI, i.gnoi.Get(ctx, path, content)
	}
	return opsv1alpha1.ViaSCP, sshcli.Get(ctx, i.access, path, content)
}

// Certificates lists the device's certificates.
func (i *inspector) Certificates(ctx context.Context) (device.Answer, error) {
	held, err := i.gnoi.Certificates(ctx)
	if lacksGNOI(err) {
		return i.command(ctx, "show crypto pki certificates")
	}
	var lines []string
	for _, info := range held {
		description := "unreadable"
		if parsed, err := parseCertificates(info.GetCertificate().GetCertificate()); err == nil {
			description = fmt.Sprintf("%s, issued by %s, expires %s, SHA-256 %s", parsed[0].Subject, parsed[0].Issuer, utc(parsed[0].NotAfter), device.Fingerprint(parsed[0]))
		}
		lines = append(lines, info.GetCertificateId()+": "+description)
	}
	return byGNOI(err, lines...)
}

// CanGenerateCSR asks whether the device can make an RSA key of that size.
func (i *inspector) CanGenerateCSR(ctx context.Context, keyBits int32) (device.Answer, error) {
	can, err := i.gnoi.CanGenerateCSR(ctx, uint32(keyBits))
	if lacksGNOI(err) {
		return device.Answer{}, noEquivalent(err, "GNOICanGenerateCSR")
	}
	return byGNOI(err, fmt.Sprintf("canGenerate: %v", can))
}

// RebootStatus describes a scheduled reboot, or the last one.
func (i *inspector) RebootStatus(ctx context.Context) (device.Answer, error) {
	status, err := i.gnoi.RebootStatus(ctx)
	if lacksGNOI(err) {
		found, err := i.hardware(ctx)
		return device.Answer{Via: opsv1alpha1.ViaRESTCONF, Text: fmt.Sprintf("bootTime: %s\nlastReason: %s\nunsavedConfig: %v",
			utc(found.System.BootTime), found.System.RebootReason, found.System.UnsavedConfig)}, err
	}
	return byGNOI(err, fmt.Sprintf("active: %v\nwait: %s\nreason: %s\ncount: %d", status.GetActive(), time.Duration(status.GetWait()), status.GetReason(), status.GetCount()))
}

// VerifyOS reads the running version.
func (i *inspector) VerifyOS(ctx context.Context) (device.Answer, error) {
	reply, err := i.gnoi.Verify(ctx)
	if lacksGNOI(err) {
		facts, err := i.Facts(ctx)
		return device.Answer{Via: opsv1alpha1.ViaRESTCONF, Text: "version: " + facts.Version}, err
	}
	if failure := reply.GetActivationFailMessage(); failure != "" {
		return byGNOI(err, "version: "+reply.GetVersion(), "activationFailure: "+failure)
	}
	return byGNOI(explainProvisioning(err), "version: "+reply.GetVersion())
}
