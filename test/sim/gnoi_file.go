package sim

import (
	"bytes"
	"context"
	"crypto/sha256"
	"io"
	"maps"
	"path"
	"slices"

	gnoifile "github.com/openconfig/gnoi/file"
	"github.com/openconfig/gnoi/types"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
)

type fileService struct {
	gnoifile.UnimplementedFileServer
	d *Device
}

func notFound(location string) error { return status.Error(codes.NotFound, noSuchFile(location)) }

func (f *fileService) Stat(_ context.Context, request *gnoifile.StatRequest) (*gnoifile.StatResponse, error) {
	d, reply := f.d, &gnoifile.StatResponse{}
	return reply, d.gnoi(func() error {
		target, ok := localPath(request.GetPath())
		if !ok || target != "" && d.files[target] == nil {
			return notFound(request.GetPath())
		}
		for _, name := range slices.Sorted(maps.Keys(d.files)) {
			if found := d.files[name]; name == target && !found.directory || path.Dir(name) == path.Clean(target) {
				reply.Stats = append(reply.Stats, &gnoifile.StatInfo{
					Path: d.profile.fileSystem + "/" + name, Size: uint64(found.size), LastModified: uint64(found.modified.UnixNano()), Permissions: 644,
				})
			}
		}
		return nil
	})
}

func (f *fileService) Remove(_ context.Context, request *gnoifile.RemoveRequest) (*gnoifile.RemoveResponse, error) {
	return &gnoifile.RemoveResponse{}, f.d.gnoi(func() error {
		if f.d.deleteFile(nil, []string{request.GetRemoteFile()}) != "" {
			return notFound(request.GetRemoteFile())
		}
		return nil
	})
}

func (f *fileService) Get(request *gnoifile.GetRequest, stream gnoifile.File_GetServer) error {
	var found *file
	if f.d.locked(func() { found = f.d.fileAt(request.GetRemoteFile()) }); found == nil || found.directory {
		return notFound(request.GetRemoteFile())
	}
	digest := sha256.New()
	for content, chunk := io.TeeReader(found.content(), digest), make([]byte, 64<<10); ; {
		count, _ := io.ReadFull(content, chunk)
		if count == 0 {
			return stream.Send(&gnoifile.GetResponse{Response: &gnoifile.GetResponse_Hash{Hash: &types.HashType{Method: types.HashType_SHA256, Hash: digest.Sum(nil)}}})
		}
		if err := stream.Send(&gnoifile.GetResponse{Response: &gnoifile.GetResponse_Contents{Contents: chunk[:count]}}); err != nil {
			return err
		}
	}
}

func (f *fileService) Put(stream gnoifile.File_PutServer) error {
	message, err := stream.Recv()
	location := message.GetOpen().GetRemoteFile()
	var content []byte
	for err == nil && message.GetHash() == nil && len(content) <= maxRequestBytes {
		message, err = stream.Recv()
		content = append(content, message.GetContents()...)
	}
	if sum := sha256.Sum256(content); err != nil || !bytes.Equal(message.GetHash().GetHash(), sum[:]) {
		return status.Error(codes.InvalidArgument, "the file does not end with its SHA-256")
	}
	received, _ := readFile(bytes.NewReader(content))
	return f.d.gnoi(func() error {
		name, ok := localPath(location)
		switch {
		case !ok || !f.d.isDirectory(path.Dir(name)):
			return notFound(location)
		case received.size > f.d.freeBytes():
			return status.Error(codes.FailedPrecondition, "Not enough space on device")
		}
		f.d.files[name] = received
		return stream.SendAndClose(&gnoifile.PutResponse{})
	})
}
