package sim

import (
	"slices"
	"strings"
	"time"
	"unicode"
)

const (
	maxJournalEntries = 100_000
	maxJournalText    = 256 << 10
)

// Entry is one request that the device received over the network.
type Entry struct {
	Time     time.Time `json:"time"`
	Protocol string    `json:"protocol"`
	// Operation reads like "GET Cisco-IOS-XE-arp-oper:arp-data" or "POST Cisco-IOS-XE-rpc:app-hosting start web".
	Operation string `json:"operation"`
	// Mutating is true if the request asks for a change, whether or not it was granted.
	Mutating     bool   `json:"mutating"`
	User         string `json:"user,omitempty"`
	LoginRefused bool   `json:"loginRefused,omitempty"`
	// Overlapped is true if the request is mutating and arrived while another such was in progress.
	Overlapped bool   `json:"overlapped,omitempty"`
	Query      string `json:"query,omitempty"`
	Body       string `json:"body,omitempty"`
	// Status is the HTTP status, once the request has been handled.
	Status int    `json:"status,omitempty"`
	Reply  string `json:"reply,omitempty"`
	// Fault is what kept the request or its reply from getting through, if anything did.
	Fault FaultKind `json:"fault,omitempty"`
}

// CarriedOut says that the request got as far as its handler.
func (e Entry) CarriedOut() bool {
	return !e.LoginRefused && e.Fault != LostRequest && e.Fault != Hang && e.Fault != PowerCycle
}

// Matches says whether the operation contains text at the start of a word, so that "install"
// does not match "uninstall". The empty text matches all.
func (e Entry) Matches(text string) bool {
	for i := range len(e.Operation) + 1 {
		if strings.HasPrefix(e.Operation[i:], text) && (i == 0 || !unicode.IsLetter(rune(e.Operation[i-1])) || !unicode.IsLetter(rune(text[0]))) {
			return true
		}
	}
	return false
}

type journal struct {
	entries []*Entry
	writing int
}

// Journal lists the requests received, oldest first.
func (d *Device) Journal() []Entry { return d.Requests("") }

// Requests lists the entries whose operation matches; see Entry.Matches.
func (d *Device) Requests(operation string) []Entry {
	d.mu.Lock()
	defer d.mu.Unlock()
	var entries []Entry
	for _, e := range d.journal.entries {
		if e.Matches(operation) {
			entries = append(entries, *e)
		}
	}
	return entries
}

// Writes lists the mutating entries.
func (d *Device) Writes() []Entry {
	return slices.DeleteFunc(d.Journal(), func(e Entry) bool { return !e.Mutating })
}

// OnRequest calls observe for each request before it is handled. observe may block the request,
// and may call the device's methods.
func (d *Device) OnRequest(observe func(Entry)) {
	d.locked(func() { d.observers = append(d.observers, observe) })
}
