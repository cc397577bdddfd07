package sim

import (
	"bytes"
	"fmt"
	"maps"
	"net/http"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/netkubelet/netkubelet/test/sim/internal/datatree"
)

var (
	copyLocation = datatree.Text(`(bootflash|harddisk|flash|nvram|ftp|https?|scp|tftp):.*|running-config|startup-config`)
	copyInput    = datatree.Container(datatree.Members{"source-drop-node-name destination-drop-node-name": copyLocation})
	deleteInput  = datatree.Container(datatree.Members{"filename-drop-node-name": datatree.Text(`(bootflash|harddisk|crashinfo|flash|nvram):.*`)})

	fileSystemSchema = datatree.Container(datatree.Members{
		"q-filesystem": datatree.List("fru slot bay chassis", datatree.Members{
			"fru slot bay chassis": datatree.State,
			"partitions": datatree.List("name", datatree.Members{
				"name total-size used-size used-percent disk-status is-primary is-writable": datatree.State,
				"partition-content": datatree.List("full-path", datatree.Members{"full-path size type modified-time": datatree.State}),
			}),
		}),
	})
)

func (d *Device) installFiles() {
	d.files["hello.tar"], _ = readFile(bytes.NewReader(helloPackage()))
	if d.profile.needsDescriptor {
		d.files["hello.tar"], _ = readFile(bytes.NewReader(IOxPackage("hello")))
	}
	d.handleState("Cisco-IOS-XE-platform-software-oper:cisco-platform-software", fileSystemSchema, d.fileSystemData)

	destination := func(input datatree.Object) string { return datatree.At[string](input, "destination-drop-node-name") }
	d.handleRPC("Cisco-IOS-XE-rpc:copy", rpc{input: copyInput, describe: destination, run: func(r *restRequest) restReply {
		source := datatree.At[string](r.body, "source-drop-node-name")
		if source == "" || destination(r.body) == "" {
			return restError(http.StatusBadRequest, "missing-element", "missing element: source-drop-node-name or destination-drop-node-name")
		}
		if problem := d.copyFile(source, destination(r.body)); problem != "" {
			return restError(http.StatusBadRequest, "invalid-value", "inconsistent value: "+problem)
		}
		return r.result(rpcSuccessful)
	}})
	filename := func(input datatree.Object) string { return datatree.At[string](input, "filename-drop-node-name") }
	d.handleRPC("Cisco-IOS-XE-rpc:delete", rpc{input: deleteInput, describe: filename, run: func(r *restRequest) restReply {
		if filename(r.body) == "" {
			return restError(http.StatusBadRequest, "missing-element", "missing element: filename-drop-node-name")
		}
		d.deleteFile(nil, []string{filename(r.body)})
		return r.result(rpcSuccessful)
	}})

	d.handleQuery(execMode, "dir", func(*Console, []string) string { return d.dir(d.profile.fileSystem) })
	d.handleQuery(execMode, "dir <path>", func(_ *Console, args []string) string { return d.dir(args[0]) })
	d.handleCommand(execMode, "delete <file>", d.deleteFile)
	d.handleCommand(execMode, "delete /force <file>", d.deleteFile)
	d.handleCommand(execMode, "copy <source> <destination>", func(_ *Console, args []string) string {
		if problem := d.copyFile(args[0], args[1]); problem != "" {
			return problem
		}
		return "[OK]"
	})
	d.handleCommand(execMode, "mkdir <path>", func(_ *Console, args []string) string {
		name, ok := localPath(args[0])
		if !ok || d.files[name] != nil || !d.isDirectory(path.Dir(name)) {
			return "%Error Creating dir " + args[0]
		}
		d.files[name] = &file{directory: true, size: 4096, modified: time.Now()}
		return "Created dir " + args[0]
	})
	d.handleQuery(execMode, "verify /sha512 <file>", func(_ *Console, args []string) string {
		if f := d.fileAt(args[0]); f != nil {
			return fmt.Sprintf(".Done!\nverify /sha512 (%s) = %s", args[0], f.sha512)
		}
		return noSuchFile(args[0])
	})
}

func (d *Device) fileSystemData() datatree.Object {
	var content []any
	for _, name := range slices.Sorted(maps.Keys(d.files)) {
		f, kind := d.files[name], "file"
		if f.directory {
			kind = "directory"
		}
		content = append(content, datatree.Object{
			"full-path": name, "size": strconv.FormatInt(f.size, 10), "type": kind, "modified-time": timestamp(f.modified.Truncate(time.Second)),
		})
	}
	total := d.profile.flashBytes
	used, health := total-d.freeBytes(), "healthy"
	if used == total {
		health = "critical"
	}
	return datatree.Object{"q-filesystem": []any{datatree.Object{
		"fru": "fru-rp", "slot": 0, "bay": 0, "chassis": -1,
		"partitions": []any{datatree.Object{
			"name": d.profile.fileSystem, "total-size": strconv.FormatInt(total>>10, 10), "used-size": strconv.FormatInt(used>>10, 10),
			"used-percent": used * 100 / total, "disk-status": health, "is-primary": true, "is-writable": true, "partition-content": content,
		}},
	}}}
}

func (d *Device) dir(location string) string {
	target, ok := localPath(location)
	if !ok || target != "" && d.files[target] == nil {
		return noSuchFile(location)
	}
	var out strings.Builder
	fmt.Fprintf(&out, "Directory of %s/%s\n\n", d.profile.fileSystem, target)
	for i, name := range slices.Sorted(maps.Keys(d.files)) {
		f, mode := d.files[name], "-rw-"
		if f.directory {
			mode = "drwx"
		}
		if path.Dir(name) == path.Clean(target) || name == target && !f.directory {
			fmt.Fprintf(&out, "%5d  %s %16d  %s  %s\n", i+11, mode, f.size, f.modified.UTC().Format("Jan _2 2006 15:04:05 +00:00"), path.Base(name))
		}
	}
	fmt.Fprintf(&out, "\n%d bytes total (%d bytes free)\n", d.profile.flashBytes, d.freeBytes())
	return out.String()
}
