package sim

import (
	"context"

	"github.com/openconfig/gnoi/factory_reset"
)

type resetService struct {
	factory_reset.UnimplementedFactoryResetServer
	d *Device
}

func (r *resetService) Start(_ context.Context, request *factory_reset.StartRequest) (*factory_reset.StartResponse, error) {
	reply := &factory_reset.StartResponse{}
	return reply, r.d.gnoi(func() error {
		if request.GetFactoryOs() {
			reply.Response = &factory_reset.StartResponse_ResetError{ResetError: &factory_reset.ResetError{FactoryOsUnsupported: true, Detail: "the running image is kept"}}
			return nil
		}
		reply.Response = &factory_reset.StartResponse_ResetSuccess{ResetSuccess: &factory_reset.ResetSuccess{}}
		r.d.factoryReset()
		return nil
	})
}
