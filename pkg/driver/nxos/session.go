// Package nxos drives NX-OS devices through NX-API.
package nxos

import (
	"github.com/netkubelet/netkubelet/pkg/device"
	"github.com/netkubelet/netkubelet/pkg/driver/internal/transport/nxapi"
)

// session is what every capability stands on.
type session struct{ api *nxapi.Client }

func (s session) Close() error { return s.api.Close() }

// openAs returns a new session as the one capability that its caller may have.
func openAs[Capability any](access *device.Access, as func(session) Capability) (none Capability, _ error) {
	api, err := nxapi.New(access)
	if err != nil {
		return none, err
	}
	return as(session{api}), nil
}
