package sdwan

import (
	"cmp"
	"context"
	"net/http"
	"net/url"

	"github.com/netkubelet/netkubelet/adapters/sdwan/internal/model"
	"github.com/netkubelet/netkubelet/pkg/adapter"
)

// walk is one pass over the intent. It reads each collection once.
type walk struct {
	client adapter.Client
	plan   adapter.Plan

	lists    map[string][]remoteList
	profiles map[string][]remoteProfile
	groups   []remoteGroup
	// memberships maps the IDs of groups to their members, by chassis number.
	memberships map[string]map[string]member

	// These hold what the intent defines, as it will be once applied.
	listIDs        map[string]string
	wantedProfiles map[model.ProfileRef]*profileState
	wantedGroups   map[string]*groupState
}

func invalid(format string, args ...any) error {
	return adapter.Errorf(adapter.InvalidIntent, format, args...)
}

func (manager) Sync(ctx context.Context, client adapter.Client, intent adapter.Intent, plan adapter.Plan) error {
	running, err := version(ctx, client)
	if err != nil {
		return err
	}
	wanted, err := model.Read(intent, parseRelease(running).atLeast(20, 18))
	if err != nil {
		return invalid("%v", err)
	}
	if len(wanted.Profiles)+len(wanted.Groups)+len(wanted.Routers) > 0 && !parseRelease(running).atLeast(20, 12) {
		return adapter.Errorf(adapter.IncompatibleAPI, "feature profiles, configuration groups and sites need SD-WAN Manager 20.12 or newer, and this is %.32s", running)
	}
	w := &walk{
		client: client, plan: plan, lists: map[string][]remoteList{}, profiles: map[string][]remoteProfile{}, memberships: map[string]map[string]member{},
		listIDs: map[string]string{}, wantedProfiles: map[model.ProfileRef]*profileState{}, wantedGroups: map[string]*groupState{},
	}
	if err := each(ctx, wanted.Lists, w.syncList); err != nil {
		return err
	}
	if err := each(ctx, wanted.Profiles, w.syncProfile); err != nil {
		return err
	}
	if err := each(ctx, wanted.Groups, w.syncGroup); err != nil {
		return err
	}
	return w.syncRouters(ctx, wanted.Routers)
}

func each[T any](ctx context.Context, items []T, sync func(context.Context, T) error) error {
	for _, item := range items {
		if err := sync(ctx, item); err != nil {
			return err
		}
	}
	return nil
}

func below(collection, id string) string { return collection + "/" + url.PathEscape(id) }

// save returns a write that replaces the object with that ID, or creates one if there is none.
func save(ctx context.Context, collection, id string, payload any) func(adapter.Writer) (string, error) {
	return func(writer adapter.Writer) (string, error) {
		if id != "" {
			return id, writer.Write(ctx, http.MethodPut, below(collection, id), payload, nil)
		}
		var created struct{ ID, ListID, ParcelID string }
		err := writer.Write(ctx, http.MethodPost, collection, payload, &created)
		id := cmp.Or(created.ParcelID, created.ListID, created.ID)
		if err == nil && id == "" {
			err = adapter.Errorf(adapter.UnexpectedReply, "the reply to POST %s holds no ID", collection)
		}
		return id, err
	}
}

// first returns the zero value if nothing matches.
func first[T any](items []T, matches func(T) bool) (found T) {
	for _, item := range items {
		if matches(item) {
			return item
		}
	}
	return found
}
