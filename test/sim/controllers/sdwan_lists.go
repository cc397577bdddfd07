package controllers

import (
	"net/http"
	"slices"
	"strings"
	"time"
)

const maxListName = 32

// listTypes holds each list's type as the Manager spells it back, and the members of its entries.
var listTypes = map[string]string{
	"site": "siteId", "vpn": "vpn", "dataPrefix": "ipPrefix", "prefix": "ipPrefix ge le", "color": "color", "app": "app appFamily",
	"dataIpv6Prefix": "ipv6Prefix", "ipv6prefix": "ipv6Prefix ge le", "tloc": "tloc color encap preference",
	"sla": "latency loss jitter appProbeClass fallbackBestTunnel", "class": "queue", "policer": "burst rate exceed",
	"appProbe": "forwardingClass map", "community": "community", "expandedCommunity": "community", "extCommunity": "community",
	"preferredColorGroup": "primaryPreference secondaryPreference tertiaryPreference",
}

func (m *SDWAN) routeLists() {
	m.lists = map[string][]object{"sla": {{
		"listId": m.newID(), "name": "Default", "type": "sla", "owner": "system", "readOnly": true,
		"entries": []any{object{"latency": "300", "loss": "25", "jitter": "100"}},
	}}}
	for kind := range listTypes {
		path := strings.ToLower(kind)
		url := " /template/policy/list/" + path
		find := func(r *http.Request) int {
			return slices.IndexFunc(m.lists[path], func(list object) bool { return list["listId"] == r.PathValue("id") })
		}
		m.route("GET"+url, func(*http.Request, object) any {
			return object{"header": object{}, "data": append([]object{}, m.lists[path]...)}
		})
		m.route("POST"+url, func(_ *http.Request, body object) any {
			if slices.ContainsFunc(m.lists[path], func(list object) bool { return list["name"] == body["name"] }) {
				return refusal("Duplicate policy list entry")
			}
			list, problem := m.checkList(kind, m.newID(), body)
			if problem != "" {
				return problem
			}
			m.lists[path] = append(m.lists[path], list)
			return object{"listId": list["listId"]}
		})
		m.route(strings.TrimSpace(url)+"/{id}", func(r *http.Request, body object) any {
			switch i := find(r); {
			case i < 0:
				return refusal("Failed to find specified resource")
			case r.Method == http.MethodGet:
				return m.lists[path][i]
			case m.lists[path][i]["readOnly"] == true:
				return refusal("The list is read-only")
			case r.Method == http.MethodDelete:
				m.lists[path] = slices.Delete(m.lists[path], i, i+1)
			default:
				list, problem := m.checkList(kind, r.PathValue("id"), body)
				if problem != "" {
					return problem
				}
				m.lists[path][i] = list
			}
			return nil
		})
	}
}

func (m *SDWAN) checkList(kind, id string, body object) (object, refusal) {
	name, entries := text(body, "name"), objects(body, "entries")
	if name == "" || len(entries) == 0 || !strings.EqualFold(text(body, "type"), kind) {
		return nil, "A list needs a name, entries and its own type"
	}
	for _, entry := range entries {
		for member, value := range entry {
			if _, isNumber := value.(float64); isNumber || value == nil || !slices.Contains(strings.Fields(listTypes[kind]), member) {
				return nil, refusal("Invalid entry member " + member)
			}
		}
		if class := entry["appProbeClass"]; class != nil && !slices.ContainsFunc(m.lists["appprobe"], func(list object) bool { return list["listId"] == class }) {
			return nil, "Invalid app probe class"
		}
	}
	if len(name) > maxListName {
		name = name[:maxListName-4] + "_" + id[len(id)-3:]
	}
	// Nobody has shown that a Manager keeps the order, so this one does not.
	slices.Reverse(entries)
	return object{
		"listId": id, "name": name, "type": kind, "description": text(body, "description"), "entries": entries,
		"lastUpdated": time.Now().UnixMilli(), "owner": "admin", "readOnly": false, "version": "0", "infoTag": "",
		"referenceCount": 0, "references": []any{}, "isActivatedByVsmart": false,
	}, ""
}
