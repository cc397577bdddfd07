package iosxe

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/uuid"

	opsv1alpha1 "github.com/netkubelet/netkubelet/api/ops/v1alpha1"
	"github.com/netkubelet/netkubelet/pkg/device"
	"github.com/netkubelet/netkubelet/pkg/driver/internal/transport/restconf"
	"github.com/netkubelet/netkubelet/pkg/driver/internal/transport/sshcli"
	"github.com/netkubelet/netkubelet/pkg/internal/version"
)

const (
	installModule = "Cisco-IOS-XE-install-rpc:"
	// validationPatience is how long an idle device may stay silent about an image. An add takes about two minutes.
	validationPatience = 3 * time.Minute
)

type installedVersion struct {
	Version   string `json:"version"`
	Extension string `json:"version-extension"`
	State     string `json:"current"`
	Packages  []struct {
		State string `json:"package-state"`
	} `json:"install-package-state-info"`
}

// added also passes a version that stays "in progress" after a finished add, as on 17.18.
func (v installedVersion) added() bool {
	if v.State != "install-version-state-in-progress" {
		return v.State == "install-version-state-present" || v.State == "install-version-state-installed"
	}
	for _, found := range v.Packages {
		if found.State != "install-state-added" {
			return false
		}
	}
	return len(v.Packages) > 0
}

// Software reads what each member runs and has installed.
func (r *observer) Software(ctx context.Context) (device.Software, error) {
	var reply struct {
		Locations []struct {
			Slot     int                `json:"slot"`
			Chassis  int                `json:"chassis"`
			Versions []installedVersion `json:"install-version-info"`
			State    struct {
				Activity string `json:"sys-activity"`
				BootMode string `json:"boot-mode"`
			} `json:"oper-state"`
		} `json:"Cisco-IOS-XE-install-oper:install-location-information"`
	}
	selection := restconf.Fields("fru;slot;bay;chassis;install-version-info;oper-state")
	if err := r.rest.Get(ctx, "Cisco-IOS-XE-install-oper:install-oper-data/install-location-information"+selection, &reply); err != nil {
		return device.Software{}, err
	}
	software := device.Software{InstallMode: true}
	for _, location := range reply.Locations {
		software.InstallMode = software.InstallMode && location.State.BootMode != "install-boot-mode-bundle"
		software.Busy = software.Busy || strings.HasSuffix(location.State.Activity, "-in-progress")
		member := device.SoftwareMember{Name: fmt.Sprintf("chassis %d slot %d", max(location.Chassis, 1), location.Slot)}
		for _, found := range location.Versions {
			name := strings.TrimSuffix(found.Version+"."+found.Extension, ".")
			switch {
			case found.State == "install-version-state-provisioned-uncommitted":
				member.Running, member.Committed = name, false
			case found.State == "install-version-state-provisioned-committed" && member.Running == "":
				member.Running, member.Committed = name, true
			case !found.added():
				continue
			}
			member.Installed = append(member.Installed, name)
		}
		if member.Running != "" {
			software.Members = append(software.Members, member)
		}
	}
	if len(software.Members) == 0 && software.InstallMode {
		return software, device.ErrNoSoftware
	}
	return software, nil
}

// InstallImage streams by gNOI OS, or else copies the image by SCP and adds it with the install RPC.
func (o *operator) InstallImage(ctx context.Context, image device.Image) (opsv1alpha1.Via, string, error) {
	if has, err := o.hasOSService(ctx); err != nil {
		return opsv1alpha1.ViaGNOI, "", err
	} else if has {
		validated, err := o.gnoi.Install(ctx, image.Content, image.Size, o.addWatcher(image.Version))
		return opsv1alpha1.ViaGNOI, validated, err
	}
	if image.Size < 0 {
		return opsv1alpha1.ViaNone, "", device.Errorf(device.Unsupported, "without gNOI OS the image goes by SCP, which needs its size, and the server sent no Content-Length")
	}
	path := "flash:/netkubelet_" + image.Version + ".bin"
	if err := sshcli.Put(ctx, o.access, path, image.Content, image.Size, 0o644); err != nil {
		if _, statErr := o.StatFile(ctx, path); statErr == nil {
			err = errors.Join(err, fileWriter{o.rest}.RemoveFile(ctx, path))
		}
		return opsv1alpha1.ViaSCP, "", err
	}
	return opsv1alpha1.ViaSCP, "", o.InstallFile(ctx, path)
}

// addWatcher returns a test of whether there is no point in waiting longer for Validated.
func (o *operator) addWatcher(target string) func(context.Context) bool {
	var idleSince time.Time
	return func(ctx context.Context) bool {
		software, err := o.Software(ctx)
		if err != nil || software.Busy {
			idleSince = time.Time{}
			return false
		}
		// The first idle look may be in the gap before the add begins, or before Validated arrives.
		if idleSince.IsZero() {
			idleSince = time.Now()
			return false
		}
		holdsTarget := func(member device.SoftwareMember) bool {
			return slices.ContainsFunc(member.Installed, func(name string) bool { return version.Matches(name, target) })
		}
		return slices.ContainsFunc(software.Members, holdsTarget) || time.Since(idleSince) > validationPatience
	}
}

func (o *operator) installRPC(name string, input map[string]string) device.Call {
	input["uuid"] = string(uuid.NewUUID())
	return o.rpcCall(installModule+name, input)
}

// InstallFile begins an install add.
func (o *operator) InstallFile(ctx context.Context, path string) error {
	return o.installRPC("install", map[string]string{"path": path}).Send(ctx)
}

// PlanActivate uses gNOI OS, or else the activate RPC, which the device undoes unless Commit follows.
func (o *operator) PlanActivate(ctx context.Context, name string) (device.Call, error) {
	if has, err := o.hasOSService(ctx); has || err != nil {
		return gnoiCall(err, func(ctx context.Context) error { return o.gnoi.Activate(ctx, name) })
	}
	return o.installRPC("activate", map[string]string{"version": name}), nil
}

// Commit makes the running version permanent.
func (o *operator) Commit(ctx context.Context) error {
	return o.installRPC("install-commit", map[string]string{}).Send(ctx)
}
