package sdwan

import (
	"context"
	"maps"
	"math"
	"slices"

	"github.com/netkubelet/netkubelet/adapters/sdwan/internal/mapping"
	"github.com/netkubelet/netkubelet/adapters/sdwan/internal/model"
	"github.com/netkubelet/netkubelet/pkg/adapter"
)

const (
	commitTimer        = "pseudo_commit_timer"
	defaultCommitTimer = 300
)

// variableTypes maps the variables that a group has to their types.
type variableTypes map[string]mapping.Type

var (
	// systemVariables are those of every group.
	systemVariables = variableTypes{
		"system_ip": mapping.IPv4, "host_name": mapping.Pattern("a host name", `\S{1,128}`), "site_id": mapping.Uint32,
		commitTimer: mapping.Integer(0, math.MaxUint32), "ipv6_strict_control": mapping.Boolean,
	}
	schemaTypes = map[string]mapping.Type{
		"string": mapping.AnyText, "boolean": mapping.Boolean, "array": mapping.ListOf(untyped),
		"integer": mapping.Integer(math.MinInt64, math.MaxInt64), "number": mapping.Decimal(-math.MaxFloat64, math.MaxFloat64),
	}
	untyped = mapping.Type{Name: "a value or a list", Convert: func(value any) (any, bool) {
		_, isMapping := value.(mapping.Object)
		return value, !isMapping
	}}
)

// variableTypes takes the names from the profiles while the Manager's schema does not yet show the
// intent, so that a misspelt variable is refused before anything is written.
func (w *walk) variableTypes(ctx context.Context, group *groupState) (variableTypes, error) {
	var schema []struct {
		Variables []struct {
			Schema struct {
				Properties map[string]struct {
					Properties struct{ Value struct{ Type any } }
				}
			}
		}
	}
	if group.id != "" {
		if err := w.client.Get(ctx, group.path("variables/schema"), &schema); err != nil {
			return nil, err
		}
	}
	declared := variableTypes{}
	for _, part := range schema {
		for _, variable := range part.Variables {
			for name, property := range variable.Schema.Properties {
				kind, _ := property.Properties.Value.Type.(string)
				declared[name] = schemaTypes[kind]
			}
		}
	}
	names := slices.Collect(maps.Keys(declared))
	if group.changed {
		// The region belongs to the network's hierarchy, and to no parcel.
		names = slices.DeleteFunc(names, func(name string) bool { return name != "region-id" })
		for _, profile := range group.profiles {
			more, err := w.profileVariables(ctx, profile)
			if err != nil {
				return nil, err
			}
			names = append(names, more...)
		}
		if group.id == "" {
			names = append(names, "region-id")
		}
	}
	types := variableTypes{}
	for _, name := range names {
		if types[name] = declared[name]; types[name].Convert == nil {
			types[name] = untyped
		}
	}
	maps.Copy(types, systemVariables)
	return types, nil
}

// values returns all of a router's variables as they are to be sent, and names those that change.
func (types variableTypes) values(router model.Router, actual map[string]any) (values map[string]any, changed []string, err error) {
	values = map[string]any{commitTimer: defaultCommitTimer}
	for name, value := range actual {
		if _, known := types[name]; known {
			values[name] = value
		}
	}
	for _, name := range slices.Sorted(maps.Keys(router.Variables)) {
		kind, known := types[name]
		if !known {
			return nil, nil, invalid("%s.device_variables has %s, which configuration group %s does not use (%s)",
				router.Path, name, router.Group, adapter.Suggest(name, slices.Sorted(maps.Keys(types))))
		}
		if values[name], known = kind.Convert(router.Variables[name]); !known {
			return nil, nil, invalid("%s.device_variables.%s must be %s", router.Path, name, kind.Name)
		}
		if !mapping.Same(values[name], actual[name]) {
			changed = append(changed, name)
		}
	}
	for _, name := range []string{"system_ip", "host_name", "site_id"} {
		if values[name] == nil {
			return nil, nil, invalid("%s.device_variables.%s is missing", router.Path, name)
		}
	}
	return values, changed, nil
}
