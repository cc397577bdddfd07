package sim

import (
	"context"
	"time"

	gnoisystem "github.com/openconfig/gnoi/system"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
)

// processes are those that KillProcess finds, by pid.
var processes = map[uint32]string{4201: "nginx", 4202: "pubd", 4203: "ndbmand"}

type systemService struct {
	gnoisystem.UnimplementedSystemServer
	d *Device
}

func (s *systemService) Time(context.Context, *gnoisystem.TimeRequest) (*gnoisystem.TimeResponse, error) {
	return &gnoisystem.TimeResponse{Time: uint64(time.Now().UnixNano())}, nil
}

func (s *systemService) Reboot(_ context.Context, request *gnoisystem.RebootRequest) (*gnoisystem.RebootResponse, error) {
	d := s.d
	return &gnoisystem.RebootResponse{}, d.gnoi(func() error {
		switch method := request.GetMethod(); {
		case method == gnoisystem.RebootMethod_UNKNOWN || method == gnoisystem.RebootMethod_NSF:
			return status.Errorf(codes.Unimplemented, "method %s is not supported", method)
		case d.unsaved && !request.GetForce():
			return status.Error(codes.FailedPrecondition, "System configuration has been modified")
		case method == gnoisystem.RebootMethod_HALT || method == gnoisystem.RebootMethod_POWERDOWN:
			// Only a power cycle brings it back.
			d.after(replyTime, func() {
				d.booting = true
				d.dropConnections()
			})
		default:
			stateOf[*reloads](d).schedule(time.Duration(request.GetDelay()), request.GetMessage())
		}
		return nil
	})
}

func (s *systemService) RebootStatus(context.Context, *gnoisystem.RebootStatusRequest) (*gnoisystem.RebootStatusResponse, error) {
	reply := &gnoisystem.RebootStatusResponse{}
	return reply, s.d.gnoi(func() error {
		r := stateOf[*reloads](s.d)
		if reply.Count, reply.Active = r.count, !r.due.IsZero(); reply.Active {
			reply.When, reply.Wait, reply.Reason = uint64(r.due.UnixNano()), uint64(max(time.Until(r.due), 0)), r.reason
		}
		return nil
	})
}

func (s *systemService) CancelReboot(context.Context, *gnoisystem.CancelRebootRequest) (*gnoisystem.CancelRebootResponse, error) {
	return &gnoisystem.CancelRebootResponse{}, s.d.gnoi(func() error {
		stateOf[*reloads](s.d).due = time.Time{}
		return nil
	})
}

func (s *systemService) KillProcess(_ context.Context, request *gnoisystem.KillProcessRequest) (*gnoisystem.KillProcessResponse, error) {
	if request.GetSignal() == gnoisystem.KillProcessRequest_SIGNAL_UNSPECIFIED {
		return nil, status.Error(codes.InvalidArgument, "a signal is required")
	}
	for pid, name := range processes {
		if pid == request.GetPid() || name == request.GetName() {
			return &gnoisystem.KillProcessResponse{}, nil
		}
	}
	return nil, status.Error(codes.NotFound, "no such process")
}

func (s *systemService) Ping(request *gnoisystem.PingRequest, stream gnoisystem.System_PingServer) error {
	answers, valid := answersPings(request.GetDestination())
	if !valid {
		return status.Error(codes.InvalidArgument, "unrecognized host")
	}
	const trip = int64(time.Millisecond)
	summary := &gnoisystem.PingResponse{Source: request.GetDestination(), Sent: max(request.GetCount(), 1)}
	for answers && summary.Received < summary.Sent {
		summary.Received++
		summary.MinTime, summary.AvgTime, summary.MaxTime = trip, trip, trip
		if err := stream.Send(&gnoisystem.PingResponse{Source: summary.Source, Time: trip, Bytes: 64, Sequence: summary.Received}); err != nil {
			return err
		}
	}
	return stream.Send(summary)
}

func (s *systemService) Traceroute(request *gnoisystem.TracerouteRequest, stream gnoisystem.System_TracerouteServer) error {
	answers, valid := answersPings(request.GetDestination())
	last := &gnoisystem.TracerouteResponse{Hop: 2, Address: request.GetDestination(), Rtt: int64(2 * time.Millisecond)}
	switch {
	case !valid:
		return status.Error(codes.InvalidArgument, "unrecognized host")
	case !answers:
		last = &gnoisystem.TracerouteResponse{Hop: 2, State: gnoisystem.TracerouteResponse_NONE}
	}
	for _, reply := range []*gnoisystem.TracerouteResponse{{DestinationAddress: request.GetDestination()}, {Hop: 1, Address: "198.51.100.1", Rtt: int64(time.Millisecond)}, last} {
		if err := stream.Send(reply); err != nil {
			return err
		}
	}
	return nil
}
