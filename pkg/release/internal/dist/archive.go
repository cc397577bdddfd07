package main

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"io/fs"
	"maps"
	"path"
	"regexp"
	"slices"
	"time"

	"github.com/netkubelet/netkubelet/charts"
)

type file struct {
	content    []byte
	executable bool
}

// A fixed time makes two builds of one commit the same, byte for byte.
var epoch = time.Date(2000, time.January, 1, 0, 0, 0, 0, time.UTC)

func readTree(from fs.FS, roots ...string) (files map[string]file, err error) {
	files = map[string]file{}
	for _, root := range roots {
		err = errors.Join(err, fs.WalkDir(from, root, func(name string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() {
				return err
			}
			content, err := fs.ReadFile(from, name)
			files[name] = file{content: content}
			return err
		}))
	}
	return files, err
}

// archive and compress write to memory, which does not fail.
func archive(folder string, files map[string]file) []byte {
	var packed bytes.Buffer
	writer := tar.NewWriter(&packed)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		header := &tar.Header{Name: path.Join(folder, name), Size: int64(len(files[name].content)), Mode: 0o644, ModTime: epoch}
		if files[name].executable {
			header.Mode = 0o755
		}
		_ = writer.WriteHeader(header)
		_, _ = writer.Write(files[name].content)
	}
	_ = writer.Close()
	return packed.Bytes()
}

func compress(content []byte) []byte {
	var packed bytes.Buffer
	writer := gzip.NewWriter(&packed)
	_, _ = writer.Write(content)
	_ = writer.Close()
	return packed.Bytes()
}

const chartFile = "netkubelet/Chart.yaml"

var versionLines = regexp.MustCompile(`(?m)^(version|appVersion): (.*)$`)

func chartVersion() string {
	text, _ := charts.Files.ReadFile(chartFile) // It is embedded.
	return string(versionLines.FindSubmatch(text)[2])
}

// chart gives the chart's files the release's version. Its appVersion is the image's default tag.
func (r release) chart() (map[string]file, error) {
	files, err := readTree(charts.Files, ".")
	files[chartFile] = file{content: versionLines.ReplaceAll(files[chartFile].content, []byte("$1: "+r.version))}
	return files, err
}
