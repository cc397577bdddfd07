package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

const licensesFile = "THIRD_PARTY_LICENSES"

var noticeName = regexp.MustCompile(`(?i)^(licen[cs]e|copying|notice)`)

// licenses gathers the terms and notices of the modules that are compiled in, which ask to travel with the programs.
func (r release) licenses(target platform) ([]byte, error) {
	listed, err := r.goFor(target, "list", "-deps", "-f", "{{with .Module}}{{if not .Main}}{{.Path}} {{.Dir}}{{end}}{{end}}", "./cmd/...").Output()
	if err != nil {
		return nil, err
	}
	text := []byte("The programs contain these modules, and Go's standard library, whose terms are those of golang.org/x/sys.\n")
	for _, line := range slices.Compact(slices.Sorted(strings.Lines(string(listed)))) {
		module, folder, _ := strings.Cut(strings.TrimSpace(line), " ")
		entries, err := os.ReadDir(folder)
		if err != nil {
			return nil, err
		}
		entries = slices.DeleteFunc(entries, func(entry os.DirEntry) bool { return entry.IsDir() || !noticeName.MatchString(entry.Name()) })
		if len(entries) == 0 {
			return nil, fmt.Errorf("the module %s has no licence file; replace it with one that may be passed on", module)
		}
		for _, entry := range entries {
			terms, err := os.ReadFile(filepath.Join(folder, entry.Name()))
			if err != nil {
				return nil, err
			}
			text = fmt.Appendf(text, "\n==== %s: %s\n\n%s", module, entry.Name(), terms)
		}
	}
	return text, nil
}
