package sim

import (
	"cmp"
	"time"

	"github.com/netkubelet/netkubelet/test/sim/internal/datatree"
)

var errRefusedConfig = &datatree.Error{Tag: "invalid-value", Message: "inconsistent value: Device refused one or more commands"}

// configRefusal says why the configuration cannot be written now: a sync, a lock or a fault.
func (d *Device) configRefusal(e Entry) *datatree.Error {
	if err := d.syncRefusal(e); err != nil {
		return err
	}
	if err := d.lockRefusal(e); err != nil {
		return err
	}
	if d.faulty(RefusedConfig, e) {
		return errRefusedConfig
	}
	return nil
}

func (d *Device) syncRefusal(e Entry) *datatree.Error {
	if time.Now().Before(d.syncUntil) || d.faulty(Sync, e) {
		return &datatree.Error{Tag: "in-use", Message: "sync in progress"}
	}
	return nil
}

func (d *Device) lockRefusal(e Entry) *datatree.Error {
	if d.lockedBy != "" || d.faulty(Lock, e) {
		return &datatree.Error{Tag: "lock-denied", Message: "the configuration database is locked by session " + cmp.Or(d.lockedBy, "21 yang_mgmt_infra")}
	}
	return nil
}
