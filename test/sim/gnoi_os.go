package sim

import (
	"context"
	"io"

	gnoios "github.com/openconfig/gnoi/os"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
)

const progressStep = 5 << 20

type osService struct {
	gnoios.UnimplementedOSServer
	d *Device
}

func (o *osService) Verify(context.Context, *gnoios.VerifyRequest) (*gnoios.VerifyResponse, error) {
	reply := &gnoios.VerifyResponse{VerifyStandby: &gnoios.VerifyStandby{
		State: &gnoios.VerifyStandby_StandbyState{StandbyState: &gnoios.StandbyState{State: gnoios.StandbyState_UNSUPPORTED}},
	}}
	return reply, o.d.gnoi(func() error {
		reply.Version = stateOf[*software](o.d).running[0]
		return nil
	})
}

// Activate never answers an activation that it begins, and reloads despite no_reboot.
func (o *osService) Activate(ctx context.Context, request *gnoios.ActivateRequest) (*gnoios.ActivateResponse, error) {
	refusal := &gnoios.ActivateError{Type: gnoios.ActivateError_NON_EXISTENT_VERSION}
	return &gnoios.ActivateResponse{Response: &gnoios.ActivateResponse_ActivateError{ActivateError: refusal}}, o.d.gnoi(func() error {
		switch s := stateOf[*software](o.d); {
		case s.busy:
			refusal.Type, refusal.Detail = gnoios.ActivateError_UNSPECIFIED, "another install operation is in progress"
		case s.activate(request.GetVersion(), true):
			return o.d.stayQuiet(ctx)
		}
		return nil
	})
}

func (o *osService) Install(stream gnoios.OS_InstallServer) error {
	first, err := stream.Recv()
	if err != nil {
		return err
	}
	d, request := o.d, first.GetTransferRequest()
	refuse := func(kind gnoios.InstallError_Type) error {
		return stream.Send(&gnoios.InstallResponse{Response: &gnoios.InstallResponse_InstallError{InstallError: &gnoios.InstallError{Type: kind}}})
	}
	return d.gnoi(func() error {
		s, entry := stateOf[*software](d), Entry{Protocol: "gnoi", Operation: "/gnoi.os.OS/Install"}
		switch {
		case request == nil:
			return status.Error(codes.InvalidArgument, "the first message must be a TransferRequest")
		case s.busy:
			return refuse(gnoios.InstallError_INSTALL_IN_PROGRESS)
		case int64(request.GetPackageSize()) > d.freeBytes():
			return refuse(gnoios.InstallError_TOO_LARGE)
		}
		var image *file
		d.unlocked(func() {
			if err = stream.Send(&gnoios.InstallResponse{Response: &gnoios.InstallResponse_TransferReady{TransferReady: &gnoios.TransferReady{}}}); err == nil {
				image, err = readFile(&transfer{stream: stream})
			}
		})
		if err != nil {
			return err
		}
		// The add carries on when the client has gone.
		if s.busy = true; !d.work(d.timings.ImageAdd) {
			return status.Error(codes.Unavailable, "")
		}
		version := s.add(image, entry)
		if version == "" {
			return refuse(gnoios.InstallError_INTEGRITY_FAIL)
		}
		d.files["gNOI_iosxe_"+version+".bin"] = image
		if d.faulty(LostValidated, entry) {
			return d.stayQuiet(stream.Context())
		}
		return stream.Send(&gnoios.InstallResponse{Response: &gnoios.InstallResponse_Validated{Validated: &gnoios.Validated{Version: version}}})
	})
}

// transfer reads an image from the stream. It ends well only after TransferEnd and the client's half-close.
type transfer struct {
	stream   gnoios.OS_InstallServer
	pending  []byte
	received uint64
	ended    bool
	err      error
}

func (t *transfer) Read(buffer []byte) (int, error) {
	for len(t.pending) == 0 && t.err == nil {
		var message *gnoios.InstallRequest
		if message, t.err = t.stream.Recv(); t.err == io.EOF && !t.ended { //nolint:errorlint // gRPC returns it bare.
			t.err = status.Error(codes.Aborted, "the transfer has no end")
		}
		t.pending, t.ended = message.GetTransferContent(), t.ended || message.GetTransferEnd() != nil
		steps := t.received / progressStep
		if t.received += uint64(len(t.pending)); t.received/progressStep > steps {
			progress := &gnoios.TransferProgress{BytesReceived: t.received / progressStep * progressStep}
			t.err = t.stream.Send(&gnoios.InstallResponse{Response: &gnoios.InstallResponse_TransferProgress{TransferProgress: progress}})
		}
	}
	if t.err != nil {
		return 0, t.err
	}
	count := copy(buffer, t.pending)
	t.pending = t.pending[count:]
	return count, nil
}
