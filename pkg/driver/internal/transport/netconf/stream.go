package netconf

import (
	"bytes"
	"fmt"
	"io"
	"sync"

	scrapli "github.com/scrapli/scrapligo/transport"

	"github.com/netkubelet/netkubelet/pkg/driver/internal/transport"
)

const (
	maxReplyBytes = 32 << 20
	endOfMessage  = "]]>]]>"
)

// stream is the transport under scrapligo. Left to itself, scrapligo spins while it waits for a reply,
// rescans the reply on every read, and cannot be closed after a read error. So the write that ends
// a request waits here for the whole reply, and reads only ever hand over complete messages.
type stream struct {
	ssh      *transport.SSHChannel
	messages chan []byte
	closed   chan struct{}
	close    sync.Once
	// awaiting is set between a request and the line break that scrapligo sends after it.
	awaiting bool
}

func newStream(ssh *transport.SSHChannel) *stream {
	return &stream{ssh: ssh, messages: make(chan []byte, 1), closed: make(chan struct{})}
}

func (s *stream) Open(*scrapli.Args) error { return nil }

func (s *stream) IsAlive() bool { return s.ssh.IsAlive() }

func (s *stream) Close() error {
	s.close.Do(func() { close(s.closed) })
	return s.ssh.Close()
}

func (s *stream) Read(int) ([]byte, error) {
	select {
	case message := <-s.messages:
		return message, nil
	case <-s.closed:
		return nil, io.EOF
	}
}

func (s *stream) Write(data []byte) error {
	if err := s.ssh.Write(data); err != nil {
		return err
	}
	awaiting := s.awaiting
	if s.awaiting = bytes.HasSuffix(data, []byte("</rpc>"+endOfMessage)); awaiting {
		return s.receive()
	}
	return nil
}

func (s *stream) receive() error {
	var message []byte
	for !bytes.HasSuffix(bytes.TrimRight(message, "\r\n "), []byte(endOfMessage)) {
		data, err := s.ssh.Read(32 << 10)
		if err != nil {
			return err
		}
		if message = append(message, data...); len(message) > maxReplyBytes {
			return fmt.Errorf("the reply is larger than %d MiB", maxReplyBytes>>20)
		}
	}
	s.messages <- message
	return nil
}
