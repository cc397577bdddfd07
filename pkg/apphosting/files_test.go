package apphosting

import (
	"testing"

	"github.com/netkubelet/netkubelet/pkg/apphosting/internal/appid"
	"github.com/netkubelet/netkubelet/pkg/apphosting/internal/lifecycle"
	"github.com/netkubelet/netkubelet/pkg/apphosting/internal/podspec"
	"github.com/netkubelet/netkubelet/pkg/device"
)

const fetched = "nk0123abcd_0123456789abcdef01234567.tar"

func loopWithoutDevice() *loop {
	return &loop{host: &host{owner: appid.OwnerOf("installation")}, tracks: map[string]*lifecycle.Track{}, files: map[string]appFiles{}}
}

func configuredWith(download string) device.AppRecord {
	return device.AppRecord{Labels: map[string]string{podspec.LabelDownload: download}}
}

func TestOnlyAFetchedPackageGoesWithAnAppThatLostItsConfiguration(t *testing.T) {
	for reported, want := range map[string]string{
		"flash:" + fetched:           "flash:/" + fetched,
		"bootflash:/apps/" + fetched: "bootflash:/apps/" + fetched,
		"/bootflash/apps/" + fetched: "bootflash:/apps/" + fetched,
		"/mnt/sd3/" + fetched:        "",
		"flash:/my_" + fetched:       "",
		"flash:/hello.tar":           "",
	} {
		l := loopWithoutDevice()
		id := l.owner.ID("pod", 0, "web")
		l.inventory.Apps = map[string]device.App{id: {State: device.AppDeployed, Package: reported}}
		if l.recordFiles(nil); l.files[id].download != want {
			t.Errorf("%s: would remove %q, want %q", reported, l.files[id].download, want)
		}
	}
}

func TestAPackageOutlivesALostConfigurationUntilItsLastAppGoes(t *testing.T) {
	l := loopWithoutDevice()
	first, last, foreign := l.owner.ID("first", 0, "web"), l.owner.ID("last", 0, "web"), appid.OwnerOf("another").ID("pod", 0, "web")
	l.configs = map[string]device.AppRecord{
		first: configuredWith("flash:/" + fetched), last: configuredWith("bootflash:/" + fetched), foreign: configuredWith("flash:/theirs/" + fetched),
	}
	l.recordFiles(nil)
	l.configs = nil
	for _, id := range []string{first, last} {
		l.recordFiles(nil)
		jobs := l.removal(id, nil)
		if len(jobs) != 1 || jobs[0].step != lifecycle.Forget {
			t.Fatalf("the steps for %s are %+v", id, jobs)
		}
		j := jobs[0]
		if l.noteFiles(j); j.download == "" || j.shared != (id == first) {
			t.Errorf("%s has the package %q, shared: %v", id, j.download, j.shared)
		}
		delete(l.files, id)
	}
	if left := l.knownApps(); len(left) > 0 {
		t.Errorf("still known: %v", left)
	}
}

func TestMereFilesHoldADeviceOnlyWhileTheyCanBeRemoved(t *testing.T) {
	l := loopWithoutDevice()
	l.configs = map[string]device.AppRecord{l.owner.ID("pod", 0, "web"): configuredWith("flash:/" + fetched)}
	l.recordFiles(nil)
	if l.outage = (&outage{reason: reasonIOxDisabled}); len(l.remainingApps()) != 1 {
		t.Error("a configured app does not count with IOx off")
	}
	if l.configs = nil; len(l.remainingApps()) != 0 {
		t.Error("its package counts with IOx off")
	}
	if l.outage = nil; len(l.remainingApps()) != 1 {
		t.Error("its package does not count with IOx on")
	}
}
