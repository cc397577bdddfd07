package sim

import (
	"bufio"
	"fmt"
	"io"
	"path"
	"strings"
)

// serveSCP speaks the legacy protocol. As on hardware, it hangs up as soon as the file is through.
func (d *Device) serveSCP(session *sshSession) {
	words := strings.Fields(session.command)
	location, receiving := words[len(words)-1], strings.Contains(session.command, " -t ")
	input, problem := bufio.NewReader(session), ""
	answered := d.serve(session.ctx, &Entry{Protocol: "scp", User: session.user, Operation: session.command, Mutating: receiving}, func() {
		switch {
		case d.options.Quirks.NoSCP:
			problem = "Administratively disabled."
		case receiving:
			problem = d.receiveBySCP(session, input, location)
		default:
			problem = d.sendBySCP(session, input, location)
		}
	})
	switch {
	case !answered:
		session.drop()
	case problem != "":
		fmt.Fprintf(session, "\x01%s\n", problem)
	default:
		_, _ = session.Write([]byte{0})
	}
}

func (d *Device) receiveBySCP(session io.Writer, input *bufio.Reader, location string) (problem string) {
	name, ok := localPath(location)
	if !ok || !d.isDirectory(path.Dir(name)) || d.isDirectory(name) {
		return noSuchFile(location)
	}
	var received *file
	free := d.freeBytes()
	d.unlocked(func() {
		_, _ = session.Write([]byte{0})
		header, _ := input.ReadString('\n')
		var mode, size int64
		if _, err := fmt.Sscanf(header, "C%o %d", &mode, &size); err != nil {
			problem = "protocol error"
			return
		}
		if size > free {
			problem = "%Error writing " + location + " (Not enough space on device)"
			return
		}
		_, _ = session.Write([]byte{0})
		f, err := readFile(io.LimitReader(input, size))
		if end, endErr := input.ReadByte(); err != nil || endErr != nil || end != 0 || f.size != size {
			problem = "%Error writing " + location + " (I/O error)"
			return
		}
		received = f
	})
	if received != nil {
		d.files[name] = received
	}
	return problem
}

func (d *Device) sendBySCP(session io.Writer, input *bufio.Reader, location string) (problem string) {
	f := d.fileAt(location)
	if f == nil || f.directory {
		return noSuchFile(location)
	}
	d.unlocked(func() {
		_, _ = input.ReadByte()
		fmt.Fprintf(session, "C0644 %d %s\n", f.size, path.Base(strings.ReplaceAll(location, ":", "/")))
		if ready, err := input.ReadByte(); err == nil && ready == 0 {
			_, _ = io.Copy(session, f.content())
		}
	})
	return ""
}
