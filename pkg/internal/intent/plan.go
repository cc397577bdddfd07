package intent

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/netkubelet/netkubelet/pkg/internal/datatree"
)

// Options is what a plan depends on besides the intent and the device.
type Options struct {
	// Inventory is the object's own, from its last pass.
	Inventory Inventory
	// Prune removes what is owned and no longer named. Without it, that is left on the device and let go.
	Prune bool
	// Others are the inventories of the other objects on the device, by name.
	Others map[string]Inventory
}

// Conflict is an entry that another object owns.
type Conflict struct{ Family, Path, Owner string }

// Plan is how a device differs from the intent, and the edits that end the difference.
type Plan struct {
	Changes []Change
	// Edits are in dependency order. They hold secrets.
	Edits     []datatree.Edit
	Conflicts []Conflict

	desired *Desired
	options Options
	named   []record
	// dropped are the records that are owned, no longer named, and still to be removed.
	dropped []record
	// differing holds the state of each difference, by id.
	differing map[string]string
	written   []*setting
	// unmet holds the ids of the records that the device does not match.
	unmet map[string]bool
}

// Plan compares the intent with what was read from the paths that Reads gave.
func (d *Desired) Plan(observed *datatree.Node, options Options) *Plan {
	p := &Plan{desired: d, options: options, named: d.records(), differing: map[string]string{}, unmet: map[string]bool{}}
	c := &comparison{Desired: d, observed: observed, secrets: options.Inventory.Secrets}
	others := p.findConflicts(observed)

	due, units, secret := map[*setting]bool{}, map[string]bool{}, map[string]bool{}
	for _, r := range options.Inventory.Owned {
		if r.Secret {
			secret[r.ID] = true
		}
	}
	for _, s := range d.settings {
		changes, state := c.differences(s)
		if len(changes) == 0 {
			continue
		}
		owned := d.id(s.unit(s.path()))
		if s.hasSecret() || s.private || secret[owned] {
			state = d.seal(state)
			for i := range changes {
				changes[i].Observed = hide(changes[i].Observed)
			}
		}
		if p.unmet[owned] = true; p.report(d.id(s.path()), state, changes) {
			continue
		}
		due[s] = true
		if parent := s.path()[:len(s.path())-1]; s.together || s.secret {
			units[parent.String()] = true
		}
	}
	for i, r := range p.named {
		p.named[i].Secret = r.Secret || secret[r.ID] && p.unmet[r.ID]
	}
	for _, s := range d.settings {
		accompanies := s.together || s.role == value && s.places[0].kind.Unchecked
		if due[s] || accompanies && len(units) > 0 && units[s.path()[:len(s.path())-1].String()] {
			p.written = append(p.written, s)
		}
	}
	for _, family := range d.platform.Families {
		p.Edits = append(p.Edits, c.edits(family, p.written)...)
	}
	if options.Prune {
		p.prune(c, others)
	}
	return p
}

// report adds the changes of one difference, and returns whether writing it has been given up.
func (p *Plan) report(id, state string, changes []Change) (stuck bool) {
	p.differing[id] = Digest(state)
	last := p.options.Inventory.Attempts[id]
	p.Changes = append(p.Changes, changes...)
	return last.State == p.differing[id] && last.Count >= maxAttempts
}

// findConflicts returns every node that other objects own or put things in.
func (p *Plan) findConflicts(observed *datatree.Node) nodeSet {
	all, exclusive := newNodeSet(), newNodeSet()
	for _, owner := range slices.Sorted(maps.Keys(p.options.Others)) {
		for _, r := range p.options.Others[owner].Owned {
			for _, id := range p.spellings(r.ID, observed) {
				all.add(id, owner)
				if r.exclusive() {
					exclusive.add(id, owner)
				}
			}
		}
	}
	if len(all.nodes) == 0 {
		return all
	}
	for _, r := range p.named {
		for _, id := range p.spellings(r.ID, observed) {
			owner := cmp.Or(exclusive.nodes[id], exclusive.over(id))
			if owner == "" && r.exclusive() {
				owner = all.atOrBelow(id)
			}
			if owner != "" && !r.Inside {
				p.Conflicts = append(p.Conflicts, Conflict{r.Family, display(p.desired.unseal(r.ID, observed)), owner})
				break
			}
		}
	}
	return all
}

// spellings returns an id and, if it is sealed, the id that an object with the key in clear would have.
func (p *Plan) spellings(id string, observed *datatree.Node) []string {
	if !strings.Contains(id, sealedPrefix) {
		return []string{id}
	}
	return []string{id, p.desired.unseal(id, observed).String()}
}

// Held returns the inventory of an object that writes nothing: it takes nothing new, and lets go
// of what it no longer names unless that is still to be pruned.
func (p *Plan) Held() Inventory {
	keep := map[string]bool{}
	for _, r := range slices.Concat(p.named, p.dropped) {
		keep[r.ID] = true
	}
	held := p.options.Inventory
	held.Owned = slices.DeleteFunc(slices.Clone(held.Owned), func(r record) bool { return !keep[r.ID] })
	return held
}

// Pruned returns what the object owned before this plan and prunes, whether or not the device still has it.
func (p *Plan) Pruned() Inventory {
	if !p.options.Prune {
		return Inventory{}
	}
	return Inventory{stored{Owned: recordsNotIn(p.options.Inventory.Owned, p.named)}}
}

// Claimed returns the inventory to store before the edits are sent, or when there are none.
func (p *Plan) Claimed() Inventory {
	before := p.options.Inventory
	claimed := Inventory{stored{Owned: slices.Concat(p.named, p.dropped), Secrets: map[string]string{}, Attempts: map[string]attempt{}}}
	for id, last := range before.Attempts {
		if p.differing[id] == last.State {
			claimed.Attempts[id] = last
		}
	}
	for _, s := range p.desired.settings {
		if !s.secret {
			continue
		}
		if id := p.desired.id(s.path()); before.Secrets[id] != "" {
			claimed.Secrets[id] = before.Secrets[id]
		}
	}
	return claimed
}

// Matched returns the inventory to store after a change that the device refused or undid. What was
// never written is not owned, so that pruning cannot remove the value that was there before.
func (p *Plan) Matched() Inventory {
	unmet := maps.Clone(p.unmet)
	for _, r := range p.options.Inventory.Owned {
		delete(unmet, r.ID)
	}
	return p.claimedLess(unmet)
}

// Unclaimed is Matched for a change that is found undone only later, when the stored inventory
// already holds its claims. It cannot tell those from older ones, so it gives up all that differ.
func (p *Plan) Unclaimed() Inventory { return p.claimedLess(p.unmet) }

func (p *Plan) claimedLess(unmet map[string]bool) Inventory {
	matched := p.Claimed()
	matched.Owned = slices.DeleteFunc(matched.Owned, func(r record) bool { return unmet[r.ID] })
	return matched
}

// Verify takes what was read after the device accepted the edits. The plan that it returns has no
// edits: what still differs is given up on. Pass reverted if the intent was applied before.
func (p *Plan) Verify(observed *datatree.Node, reverted bool) (*Plan, Inventory) {
	d, options := p.desired, p.options
	options.Inventory = p.Claimed()
	c := &comparison{Desired: d, observed: observed}
	for _, s := range p.written {
		if s.role == value && s.places[0].kind.Hashed {
			desired, stored := c.sides(s)
			options.Inventory.Secrets[d.id(s.path())] = d.seal(desired + "\x00" + stored)
		}
	}
	// A leaf that was removed may come back as a default that no model states, such as the host name.
	options.Inventory.Owned = slices.Concat(p.named, slices.DeleteFunc(slices.Clone(p.dropped), func(r record) bool { return r.Role == value }))
	for id, state := range d.Plan(observed, options).differing {
		options.Inventory.Attempts[id] = attempt{state, maxAttempts}
	}
	after := d.Plan(observed, options)
	inventory := after.Claimed()
	for id, state := range p.differing {
		if _, stuck := inventory.Attempts[id]; reverted && !stuck {
			inventory.Attempts[id] = attempt{state, options.Inventory.Attempts[id].Count + 1}
		}
	}
	return after, inventory
}
