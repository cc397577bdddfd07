package sdwan

import (
	"cmp"
	"context"
	"strings"

	"github.com/netkubelet/netkubelet/adapters/sdwan/internal/mapping"
	"github.com/netkubelet/netkubelet/adapters/sdwan/internal/model"
	"github.com/netkubelet/netkubelet/pkg/adapter"
)

type remoteList struct {
	ListID, Name, Description, Owner string
	ReadOnly, IsActivatedByVsmart    bool
	Entries                          []any
}

const listsPath = root + "/template/policy/list/"

func (w *walk) findList(ctx context.Context, path, name string) (remoteList, error) {
	if _, read := w.lists[path]; !read {
		var reply struct{ Data *[]remoteList }
		if err := w.client.Get(ctx, listsPath+path, &reply); err != nil {
			return remoteList{}, err
		}
		if reply.Data == nil {
			return remoteList{}, adapter.Errorf(adapter.UnexpectedReply, "the reply to GET %s holds no list", listsPath+path)
		}
		w.lists[path] = *reply.Data
	}
	return first(w.lists[path], func(list remoteList) bool { return list.Name == name }), nil
}

// singular turns a key such as "sla_classes " into "sla class ".
var singular = strings.NewReplacer("classes ", "class ", "s ", " ", "_", " ")

func (w *walk) syncList(ctx context.Context, list model.List) error {
	key := singular.Replace(list.Kind+" ") + list.Name
	if err := w.resolveProbeClass(ctx, key, list.Entries[0].(mapping.Object)); err != nil {
		return err
	}
	remote, err := w.findList(ctx, list.Path, list.Name)
	if err != nil {
		return err
	}
	object := adapter.Object{Key: key, ID: remote.ListID}
	if !mapping.Same(list.Entries, remote.Entries) {
		object.Differences = []string{"entries"}
	}
	if remote.ReadOnly || remote.Owner == "system" {
		object.Fixed = "is built into SD-WAN Manager"
	} else if remote.IsActivatedByVsmart && len(object.Differences) > 0 {
		object.Fixed = "is part of the active centralized policy, which would have to be pushed again"
	}
	payload := mapping.Object{"name": list.Name, "type": list.Type, "description": remote.Description, "entries": mapping.Merge(list.Entries, remote.Entries)}
	w.listIDs[list.Path+"/"+list.Name], err = w.plan.Ensure(ctx, object, save(ctx, listsPath+list.Path, remote.ListID, payload))
	return err
}

// resolveProbeClass replaces the name of an app probe class by its ID.
func (w *walk) resolveProbeClass(ctx context.Context, key string, entry mapping.Object) error {
	const path = "appprobe"
	name, refers := entry[model.ProbeClassMember].(string)
	if !refers {
		return nil
	}
	id, inIntent := w.listIDs[path+"/"+name]
	if !inIntent {
		remote, err := w.findList(ctx, path, name)
		if id = remote.ListID; id == "" {
			return cmp.Or(err, invalid("%s names the app probe class %s, which is neither in the intent nor on SD-WAN Manager", key, name))
		}
	}
	entry[model.ProbeClassMember] = cmp.Or(id, "planned")
	return nil
}
