package imagepack

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"slices"
	"strconv"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"
)

const burstBytes = 8 << 10

// FromURL passes on what a server has, byte for byte.
func (r Registry) FromURL(ctx context.Context, url string) (Package, error) {
	client, size := &http.Client{Transport: r.transport()}, int64(0)
	open := func() (io.ReadCloser, error) {
		request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
		if err != nil {
			return nil, err
		}
		response, err := client.Do(request)
		if err != nil {
			return nil, err
		}
		if response.StatusCode != http.StatusOK || response.ContentLength < 0 {
			return nil, errors.Join(fmt.Errorf("%s answered HTTP %d; a package needs 200 and a Content-Length", url, response.StatusCode), response.Body.Close())
		}
		size = response.ContentLength
		return response.Body, nil
	}
	content, err := open()
	if err != nil {
		return Package{}, err
	}
	return Package{size, copying(open)}, content.Close()
}

// Throttled returns the package written at no more than that rate. Zero means no cap.
func (p Package) Throttled(ctx context.Context, bytesPerSecond int64) Package {
	if bytesPerSecond == 0 {
		return p
	}
	// A tenth of a second's worth keeps a coarse timer from lowering the rate.
	limiter := rate.NewLimiter(rate.Limit(bytesPerSecond), max(burstBytes, int(min(bytesPerSecond/10, 1<<30))))
	return Package{p.Size, func(w io.Writer) error { return p.Write(throttled{ctx, w, limiter}) }}
}

type throttled struct {
	ctx     context.Context
	to      io.Writer
	limiter *rate.Limiter
}

func (t throttled) Write(data []byte) (int, error) {
	for chunk := range slices.Chunk(data, burstBytes) {
		if err := t.limiter.WaitN(t.ctx, len(chunk)); err != nil {
			return 0, err
		}
		if _, err := t.to.Write(chunk); err != nil {
			return 0, err
		}
	}
	return len(data), nil
}

// Push hands the package to send as a stream.
func (p Package) Push(send func(content io.Reader) error) error {
	reader, writer := io.Pipe()
	defer reader.Close()
	go func() { writer.CloseWithError(p.Write(writer)) }()
	return send(reader)
}

// Serve offers the package at a URL that cannot be guessed, for as long as fetch runs. It listens
// only on the address by which this process reaches the device.
func (p Package) Serve(deviceAddress string, fetch func(url string) error) error {
	// Connecting a UDP socket sends nothing; it only picks the route.
	route, err := net.Dial("udp", deviceAddress)
	if err != nil {
		return err
	}
	defer route.Close()
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: route.LocalAddr().(*net.UDPAddr).IP})
	if err != nil {
		return err
	}
	path := "/" + rand.Text() + ".tar"
	var cause atomic.Pointer[error]
	server := &http.Server{ReadHeaderTimeout: time.Minute, Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != path {
			http.NotFound(w, r)
			return
		}
		w.Header().Set("Content-Length", strconv.FormatInt(p.Size, 10))
		if r.Method == http.MethodHead {
			return
		}
		if err := p.Write(w); err != nil {
			cause.Store(&err)
		}
	})}
	go func() { _ = server.Serve(listener) }()
	defer server.Close()
	if err = fetch("http://" + listener.Addr().String() + path); err != nil && cause.Load() != nil {
		return *cause.Load()
	}
	return err
}
