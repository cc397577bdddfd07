package nxos

import (
	"cmp"
	"context"
	"strconv"
	"strings"

	opsv1alpha1 "github.com/netkubelet/netkubelet/api/ops/v1alpha1"
	"github.com/netkubelet/netkubelet/api/v1alpha1"
	"github.com/netkubelet/netkubelet/pkg/device"
)

type reporter struct{ session }

// OpenReporter is a device.Opener.
func OpenReporter(access *device.Access) (device.Reporter, error) {
	return openAs(access, func(s session) device.Reporter { return reporter{s} })
}

// Run gives each command a request of its own, since NX-API may stop at the first that fails.
func (r reporter) Run(ctx context.Context, commands []string) ([]v1alpha1.CommandOutput, error) {
	outputs := make([]v1alpha1.CommandOutput, len(commands))
	var lost error
	for i, command := range commands {
		if outputs[i].Command = command; lost != nil {
			outputs[i].Err = "not run: " + lost.Error()
			continue
		}
		printed, err := r.api.Show(ctx, command)
		switch class := device.ClassOf(err); {
		case err == nil:
			outputs[i].Output = printed[0]
		case class == device.Unsupported, class == device.Rejected, class == device.BadReply:
			outputs[i].Err = err.Error()
		case i == 0:
			return nil, err
		default:
			outputs[i].Err, lost = err.Error(), err
		}
	}
	return outputs, nil
}

// neighborTables says where each protocol keeps a link's parts.
var neighborTables = []struct{ protocol, command, table, name, local, address string }{
	{"CDP", "show cdp neighbors detail", "cdp_neighbor_detail_info", "device_id", "intf_id", "v4mgmtaddr"},
	{"LLDP", "show lldp neighbors detail", "nbor_detail", "sys_name", "l_port_id", "mgmt_addr"},
}

func (r reporter) Links(ctx context.Context) (device.Neighborhood, error) {
	around := device.Neighborhood{Via: opsv1alpha1.ViaCLI}
	for _, source := range neighborTables {
		rows, err := r.api.Table(ctx, source.command, source.table)
		switch class := device.ClassOf(err); {
		// A feature that is off has no commands, and LLDP reports an empty table as an error.
		case err == nil, class == device.Unsupported, strings.Contains(err.Error(), "No neighbour information"):
		case class == device.Rejected, class == device.BadReply:
			around.Unread = append(around.Unread, source.protocol)
		default:
			return device.Neighborhood{}, err
		}
		for _, row := range rows {
			name := cmp.Or(cell(row[source.name]), cell(row["chassis_id"]))
			around.Links = append(around.Links, opsv1alpha1.Link{
				Neighbor:        opsv1alpha1.Neighbor{Protocol: source.protocol, Name: name, Interface: cell(row[source.local])},
				RemoteInterface: cell(row["port_id"]), Address: cell(row[source.address]),
			})
		}
	}
	// The links are of use without the name.
	if system, err := r.api.Get(ctx, "sys", false); err == nil && len(system) > 0 {
		around.Hostname = system[0]["topSystem"].Attributes["name"]
	}
	return around, nil
}

// cell gives a value as text: the first of several, and nothing for one that the neighbour did not announce.
func cell(value any) string {
	switch value := value.(type) {
	case string:
		if value != "null" && value != "not advertised" {
			return value
		}
	case float64:
		return strconv.FormatFloat(value, 'f', -1, 64)
	case []any:
		if len(value) > 0 {
			return cell(value[0])
		}
	}
	return ""
}
