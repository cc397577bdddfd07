// Package controllers simulates Nexus Dashboard and SD-WAN Manager over HTTPS, with their traps.
package controllers

import (
	"cmp"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"maps"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/netkubelet/netkubelet/test/sim"
)

// Server is what both simulators share: a port, a login, sessions, a journal and faults.
// Handlers run one at a time.
type Server struct {
	http     *http.Server
	listener net.Listener
	routes   *http.ServeMux
	kinds    map[sim.FaultKind]string

	mu          sync.Mutex
	certificate tls.Certificate
	password    string
	// sessions maps live tokens to their XSRF tokens.
	sessions map[string]string
	journal  []sim.Entry
	faults   []*sim.Fault
	// current is the request being handled.
	current sim.Entry
}

// The faults of both simulators, beside sim.Offline, Slow, LostReply, LostRequest, RefusedLogin, Clear and sim.DamageKinds.
const (
	Throttle      sim.FaultKind = "throttle"
	ServerError   sim.FaultKind = "server-error"
	ExpireSession sim.FaultKind = "expire-session"
	TruncatedPage sim.FaultKind = "truncated-page"
	EmptyList     sim.FaultKind = "empty-inventory"
)

var commonFaults = map[sim.FaultKind]string{
	sim.Offline:      "every connection is dropped",
	sim.Slow:         "each request waits before it is handled",
	sim.LostReply:    "a write takes effect, then its connection drops",
	sim.LostRequest:  "a write's connection drops before it takes effect",
	sim.RefusedLogin: "every login is refused",
	Throttle:         "requests get status 429",
	ServerError:      "requests get status 500; aim it at one fabric with the operation",
	ExpireSession:    "all sessions end just before a request is handled",
	TruncatedPage:    "a page of the inventory is empty although entries remain",
	EmptyList:        "the inventory lists no devices",
	sim.Clear:        "ends all faults",
}

func newServer(host string, faults map[sim.FaultKind]string) (*Server, error) {
	listener, err := net.Listen("tcp", net.JoinHostPort(cmp.Or(host, "127.0.0.1"), "0"))
	if err != nil {
		return nil, err
	}
	s := &Server{listener: listener, routes: http.NewServeMux(), kinds: maps.Clone(commonFaults), password: sim.DefaultPassword, sessions: map[string]string{}}
	maps.Copy(s.kinds, faults)
	maps.Copy(s.kinds, sim.DamageKinds())
	s.http = &http.Server{Handler: s, ReadHeaderTimeout: time.Minute, ErrorLog: log.New(io.Discard, "", 0)}
	return s, s.ReplaceCertificate()
}

func (s *Server) start() {
	config := &tls.Config{MinVersion: tls.VersionTLS12, GetCertificate: func(*tls.ClientHelloInfo) (*tls.Certificate, error) {
		s.mu.Lock()
		defer s.mu.Unlock()
		return new(s.certificate), nil
	}}
	go func() { _ = s.http.Serve(tls.NewListener(s.listener, config)) }()
}

// Close stops the simulator.
func (s *Server) Close() { _ = s.http.Close() }

// URL is the endpoint.
func (s *Server) URL() string { return "https://" + s.listener.Addr().String() }

// ReplaceCertificate makes a new self-signed certificate for the simulator's address.
func (s *Server) ReplaceCertificate() error {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return err
	}
	template := &x509.Certificate{
		Subject: pkix.Name{CommonName: "simulated controller"}, IPAddresses: []net.IP{s.listener.Addr().(*net.TCPAddr).IP},
		NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().AddDate(1, 0, 0), IsCA: true, BasicConstraintsValid: true,
	}
	der, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	s.locked(func() { s.certificate = tls.Certificate{Certificate: [][]byte{der}, PrivateKey: key} })
	return err
}

// CA is the certificate in PEM.
func (s *Server) CA() (ca string) {
	s.locked(func() {
		ca = string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: s.certificate.Certificate[0]}))
	})
	return ca
}

// SetPassword changes the password of sim.DefaultUsername, and ends its sessions.
func (s *Server) SetPassword(password string) {
	s.locked(func() { s.password = password; clear(s.sessions) })
}

// Sessions counts the sessions that have not been logged out of.
func (s *Server) Sessions() (count int) {
	s.locked(func() { count = len(s.sessions) })
	return count
}

// Requests lists the journal's entries that match; see sim.Entry.Matches.
func (s *Server) Requests(operation string) (entries []sim.Entry) {
	s.locked(func() { entries = slices.Clone(s.journal) })
	return slices.DeleteFunc(entries, func(e sim.Entry) bool { return !e.Matches(operation) })
}

// Writes lists the requests that ask for a change. Logging in and out does not.
func (s *Server) Writes() []sim.Entry {
	return slices.DeleteFunc(s.Requests(""), func(e sim.Entry) bool { return !e.Mutating })
}

// Inject starts a fault.
func (s *Server) Inject(fault sim.Fault) error {
	if _, known := s.kinds[fault.Kind]; !known {
		return fmt.Errorf("unknown fault %q: choose one of %v", fault.Kind, slices.Sorted(maps.Keys(s.kinds)))
	}
	s.locked(func() {
		if s.faults = append(s.faults, &fault); fault.Kind == sim.Clear {
			s.faults = nil
		}
	})
	if fault.For > 0 {
		time.AfterFunc(fault.For, func() {
			s.locked(func() { s.faults = slices.DeleteFunc(s.faults, func(f *sim.Fault) bool { return f == &fault }) })
		})
	}
	return nil
}

func (s *Server) locked(f func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	f()
}

func (s *Server) fault(kind sim.FaultKind) *sim.Fault {
	for _, f := range s.faults {
		if f.Strikes(kind, s.current) {
			return f
		}
	}
	return nil
}

func (s *Server) faulty(kind sim.FaultKind) bool { return s.fault(kind) != nil }

func (s *Server) accepts(username, password string) bool {
	s.current.User = username
	s.current.LoginRefused = username != sim.DefaultUsername || password != s.password || s.faulty(sim.RefusedLogin)
	return !s.current.LoginRefused
}

func (s *Server) openSession() (token, xsrf string) {
	token, xsrf = rand.Text(), rand.Text()
	s.sessions[token] = xsrf
	return token, xsrf
}

// ServeHTTP applies the common faults around a route.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(http.MaxBytesReader(w, r.Body, 16<<20))
	r.Body = io.NopCloser(strings.NewReader(string(body)))
	entry := sim.Entry{Time: time.Now(), Protocol: "https", Operation: r.Method + " " + r.URL.Path, Query: r.URL.RawQuery}
	if entry.Mutating = r.Method != http.MethodGet && strings.HasPrefix(r.URL.Path, "/dataservice/"); entry.Mutating {
		entry.Body = string(body)
	}
	var delay time.Duration
	s.locked(func() {
		s.current = entry
		if slow := s.fault(sim.Slow); slow != nil {
			delay = cmp.Or(slow.Delay, 3*time.Second)
		}
	})
	time.Sleep(delay)
	reply, damage := s.handle(entry, r)
	if reply == nil {
		panic(http.ErrAbortHandler)
	}
	sim.SendReply(w, damage, reply)
}

// handle returns nil if the reply is lost.
func (s *Server) handle(entry sim.Entry, r *http.Request) (reply *httptest.ResponseRecorder, damage sim.FaultKind) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.current = entry; s.faulty(sim.Offline) {
		return nil, ""
	}
	defer func() { s.journal = append(s.journal[max(len(s.journal)-100_000, 0):], s.current) }()
	if s.faulty(ExpireSession) {
		clear(s.sessions)
	}
	reply = httptest.NewRecorder()
	switch {
	case s.faulty(sim.LostRequest):
		s.current.Fault = sim.LostRequest
		return nil, ""
	case s.faulty(Throttle):
		reply.Header().Set("Retry-After", "1")
		reply.WriteHeader(http.StatusTooManyRequests)
	case s.faulty(ServerError):
		http.Error(reply, "Internal Server Error", http.StatusInternalServerError)
	default:
		s.routes.ServeHTTP(reply, r)
	}
	if s.current.Status = reply.Code; s.faulty(sim.LostReply) {
		s.current.Fault = sim.LostReply
		return nil, ""
	}
	s.current.Fault = sim.ChooseDamage(s.faulty)
	return reply, s.current.Fault
}

func (s *Server) record(method, path, body string, header http.Header) (int, string) {
	request, reply := httptest.NewRequest(method, path, strings.NewReader(body)), httptest.NewRecorder()
	request.Header = header
	s.routes.ServeHTTP(reply, request)
	return reply.Code, reply.Body.String()
}
