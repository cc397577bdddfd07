package nxos

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/netkubelet/netkubelet/pkg/device"
)

type factsReader struct{ session }

// OpenFacts is a device.Opener for the health probe.
func OpenFacts(access *device.Access) (device.FactsReader, error) {
	return openAs(access, func(s session) device.FactsReader { return factsReader{s} })
}

func (r factsReader) Facts(ctx context.Context) (device.Facts, error) {
	found := map[string]map[string]string{}
	for _, dn := range []string{"sys", "sys/ch", "sys/showversion"} {
		objects, err := r.api.Get(ctx, dn, false)
		if err != nil {
			return device.Facts{}, err
		}
		for _, object := range objects {
			for class, content := range object {
				found[class] = content.Attributes
			}
		}
	}
	serial := strings.TrimSpace(found["eqptCh"]["ser"])
	if serial == "" {
		return device.Facts{}, device.Errorf(device.BadReply, "the device lists no chassis with a serial number; it may still be starting")
	}
	return device.Facts{
		Serials: []string{serial},
		Model:   strings.TrimSpace(found["eqptCh"]["model"]),
		Version: strings.TrimSpace(found["sysmgrShowVersion"]["nxosVersion"]),
		// Every Nexus that hosts apps is x86.
		Architecture: "amd64",
		BootTime:     bootTime(found["topSystem"]),
	}, nil
}

// bootTime works on the device's own clock. It is zero if that cannot be read.
func bootTime(system map[string]string) time.Time {
	var days, hours, minutes, seconds int
	now, errNow := time.Parse(time.RFC3339, system["currentTime"])
	_, errUp := fmt.Sscanf(system["systemUpTime"], "%d:%d:%d:%d", &days, &hours, &minutes, &seconds)
	if errNow != nil || errUp != nil {
		return time.Time{}
	}
	return now.Truncate(time.Second).Add(-time.Duration(((days*24+hours)*60+minutes)*60+seconds) * time.Second)
}
