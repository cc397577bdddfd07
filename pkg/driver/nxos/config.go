package nxos

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/netkubelet/netkubelet/pkg/device"
	"github.com/netkubelet/netkubelet/pkg/driver/internal/transport/nxapi"
	"github.com/netkubelet/netkubelet/pkg/internal/datatree"
)

// In a path, a step is a class and a leaf is an attribute. relativeNames gives each class's part of a distinguished name.
var relativeNames = map[string]string{
	"topSystem": "sys", "ethpmEntity": "ethpm", "ethpmInst": "inst", "bdEntity": "bd", "l2BD": "bd",
	"interfaceEntity": "intf", "l1PhysIf": "phys",
	"fmEntity": "fm", "fmBgp": "bgp", "fmOspf": "ospf", "fmLacp": "lacp", "fmLldp": "lldp", "fmInterfaceVlan": "ifvlan",
}

// userFlags are the attributes of a port that the device ignores unless userCfgdFlags names them.
var userFlags = map[string]string{"adminSt": "admin_state", "layer": "admin_layer", "mtu": "admin_mtu"}

const unset = "DME_UNSET_PROPERTY_MARKER"

type configurator struct{ session }

// OpenConfigurator is a device.Opener for network intent.
func OpenConfigurator(access *device.Access) (device.Configurator, error) {
	return openAs(access, func(s session) device.Configurator { return configurator{s} })
}

func isClass(step datatree.Step) bool { return relativeNames[step.Name] != "" }

func distinguishedName(path datatree.Path) string {
	parts := make([]string, len(path))
	for i, step := range path {
		if parts[i] = relativeNames[step.Name]; len(step.Keys) > 0 {
			parts[i] += "-[" + step.Keys[0].Value + "]"
		}
	}
	return strings.Join(parts, "/")
}

func (c configurator) ReadConfig(ctx context.Context, paths []datatree.Path) (device.Config, error) {
	root := datatree.NewRoot()
	for _, path := range paths {
		subtree := isClass(path.Last())
		if !subtree {
			path = path[:len(path)-1]
		}
		objects, err := c.api.Get(ctx, distinguishedName(path), subtree)
		if err != nil {
			return device.Config{}, err
		}
		for _, object := range objects {
			addContent(root.Ensure(path), object[path.Last().Name])
		}
	}
	return device.Config{Root: root}, nil
}

func addContent(node *datatree.Node, content nxapi.Content) {
	for _, name := range slices.Sorted(maps.Keys(content.Attributes)) {
		if value := content.Attributes[name]; value != "" {
			node.AddLeaf(name, datatree.String, value)
		} else if name == "trunkVlans" {
			node.AddLeaf(name, datatree.String, "none")
		}
	}
	for _, child := range content.Children {
		for class, content := range child {
			addContent(node.AddLeaf(class, datatree.Container, ""), content)
		}
	}
}

func (c configurator) WriteConfig(ctx context.Context, edits []datatree.Edit, options device.WriteOptions) error {
	if options.Transactional || options.ConfirmWithin > 0 {
		return device.Errorf(device.Unsupported, "NX-API has neither transactions nor confirmed commits")
	}
	for _, edit := range edits {
		node := edit.Node
		switch last := edit.Path.Last(); {
		case edit.Operation == datatree.Remove && isClass(last):
			if err := c.api.Delete(ctx, distinguishedName(edit.Path)); err != nil {
				return err
			}
			continue
		case edit.Operation == datatree.Remove:
			root := datatree.NewRoot()
			root.Ensure(edit.Path[:len(edit.Path)-1]).AddLeaf(last.Name, datatree.String, unset)
			node = root.Children[0]
		}
		object, err := c.objectOf(ctx, datatree.Path{node.Step()}, node)
		if err == nil {
			err = c.api.Post(ctx, "sys", object)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (c configurator) objectOf(ctx context.Context, path datatree.Path, node *datatree.Node) (nxapi.Object, error) {
	content := nxapi.Content{Attributes: map[string]string{}}
	for _, child := range node.Children {
		if child.Type != datatree.Container {
			content.Attributes[child.Name] = child.Value
			continue
		}
		object, err := c.objectOf(ctx, path.Join(child.Step()), child)
		if err != nil {
			return nil, err
		}
		content.Children = append(content.Children, object)
	}
	if node.Name != "l1PhysIf" {
		return nxapi.Object{node.Name: content}, nil
	}
	if content.Attributes["trunkVlans"] == "none" {
		content.Attributes["trunkVlans"] = ""
	}
	return nxapi.Object{node.Name: content}, c.flag(ctx, distinguishedName(path), content.Attributes)
}

// flag sets userCfgdFlags for the attributes that are written. It keeps the port's other flags, which the write replaces.
func (c configurator) flag(ctx context.Context, dn string, attributes map[string]string) error {
	if !slices.ContainsFunc(slices.Collect(maps.Keys(attributes)), func(name string) bool { return userFlags[name] != "" }) {
		return nil
	}
	ports, err := c.api.Get(ctx, dn, false)
	if err != nil {
		return err
	}
	flags := map[string]bool{}
	for _, port := range ports {
		for flag := range strings.SplitSeq(port["l1PhysIf"].Attributes["userCfgdFlags"], ",") {
			flags[flag] = flag != ""
		}
	}
	for name, value := range attributes {
		flags[userFlags[name]] = userFlags[name] != "" && value != unset
	}
	maps.DeleteFunc(flags, func(_ string, set bool) bool { return !set })
	attributes["userCfgdFlags"] = strings.Join(slices.Sorted(maps.Keys(flags)), ",")
	return nil
}

// ConfirmConfig has nothing to do, since no change on NX-OS waits to be confirmed.
func (c configurator) ConfirmConfig(context.Context, string) error { return nil }

func (c configurator) SaveConfig(ctx context.Context) error {
	return c.api.Run(ctx, "copy running-config startup-config")
}
