// Package manifests reads files as kubectl does, and checks netkubelet's objects against the chart's CRDs without a cluster.
package manifests

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	yamlv3 "go.yaml.in/yaml/v3"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/netkubelet/netkubelet/pkg/cli/internal/cluster"
	"github.com/netkubelet/netkubelet/pkg/cli/internal/text"
	"github.com/netkubelet/netkubelet/pkg/internal/intent"
)

// Place is where something stands.
type Place struct {
	File string `json:"file"`
	Line int    `json:"line,omitempty"`
	// Name is the object's, with its kind.
	Name string `json:"object,omitempty"`
}

func (p Place) String() string {
	where := p.File
	if p.Line > 0 {
		where += fmt.Sprint(":", p.Line)
	}
	if p.Name != "" {
		where += ": " + p.Name
	}
	return where
}

// Problem is something wrong with a file.
type Problem struct {
	Place
	Message string `json:"message"`
}

func (p Problem) Error() string { return fmt.Sprintf("%s: %s", p.Place, p.Message) }

// Document is a valid object of ours with its defaults, or a ConfigMap.
type Document struct {
	Place
	Object client.Object
}

// Source is a file of bare intent, with no apiVersion or kind.
type Source struct {
	Place
	Text []byte
}

// Set is what some files hold.
type Set struct {
	Documents []Document
	Sources   []Source
	Problems  []Problem
	// Foreign counts the objects of other kinds.
	Foreign int
	// Secrets says where Secrets stand among those. Their content is not kept.
	Secrets []Place

	namespace string
}

// Load reads files, folders with all below them, and "-". Objects without a namespace get the one given.
func Load(ctx context.Context, paths []string, stdin io.Reader, namespace string) (*Set, error) {
	files, err := expand(paths)
	if err != nil {
		return nil, err
	}
	set := &Set{namespace: namespace}
	for _, path := range files {
		data, err := text.Read(path, stdin)
		if err != nil {
			return nil, err
		}
		set.addFile(ctx, text.Name(path), data, slices.Contains(paths, path))
	}
	return set, nil
}

func expand(paths []string) (files []string, err error) {
	for _, path := range paths {
		if info, err := os.Stat(path); err != nil || !info.IsDir() {
			if !slices.Contains(files, path) {
				files = append(files, path)
			}
			continue
		}
		found := false
		// The separator makes the walk follow a link to a folder.
		root := filepath.Clean(path) + string(filepath.Separator)
		err := filepath.WalkDir(root, func(below string, entry fs.DirEntry, err error) error {
			switch {
			case err != nil || below == root:
			case strings.HasPrefix(entry.Name(), ".") && entry.IsDir():
				return fs.SkipDir
			case !entry.IsDir() && !strings.HasPrefix(entry.Name(), ".") && slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(filepath.Ext(below))):
				if found = true; !slices.Contains(files, below) {
					files = append(files, below)
				}
			}
			return err
		})
		if err == nil && !found {
			err = fmt.Errorf("the folder %s has no .yaml, .yml or .json file", path)
		}
		if err != nil {
			return nil, err
		}
	}
	return files, nil
}

func (s *Set) problem(at Place, err error) { s.Problems = append(s.Problems, Problem{at, err.Error()}) }

var (
	objectKey = regexp.MustCompile(`(?im)(^[\s{-]*|["'])(apiVersion|kind)["']?\s*:`)
	separator = regexp.MustCompile(`^---\s*(#.*)?\s*$`)
)

func (s *Set) addFile(ctx context.Context, file string, data []byte, named bool) {
	content := text.Decode(data)
	if text.Damaged(content) {
		s.problem(Place{File: file}, errors.New("it is neither UTF-8, nor UTF-16 with a byte order mark; save it as UTF-8"))
		return
	}
	switch {
	case objectKey.MatchString(content):
	case named || mayBeIntent(content):
		s.Sources = append(s.Sources, Source{Place{File: file}, []byte(content)})
		return
	default:
		s.Foreign++
		return
	}
	lines, start := slices.Collect(strings.Lines(content)), 0
	for end := 0; end <= len(lines); end++ {
		if end == len(lines) || separator.MatchString(lines[end]) {
			s.addDocument(ctx, Place{File: file, Line: start + 1}, strings.Join(lines[start:end], ""))
			start = end + 1
		}
	}
}

// mayBeIntent is false for what else a folder holds, such as Helm values and patches: a map with none of intent's keys.
func mayBeIntent(content string) bool {
	var top map[string]any
	if yaml.Unmarshal([]byte(content), &top) != nil {
		return true
	}
	for key := range top {
		for _, platform := range []intent.Platform{intent.IOSXE, intent.NXOS} {
			if platform.HasKey(key) {
				return true
			}
		}
	}
	return false
}

func (s *Set) addDocument(ctx context.Context, at Place, document string) {
	// The padding makes the parser's line numbers those of the file.
	padded := []byte(strings.Repeat("\n", at.Line-1) + document)
	var content any
	encoded, err := yaml.YAMLToJSON(padded)
	if err == nil {
		// Of a key that stands twice, kubectl would silently keep the last.
		err = yamlv3.Unmarshal(padded, new(any))
	}
	if err == nil {
		err = json.Unmarshal(encoded, &content)
	}
	if err != nil {
		s.problem(Place{File: at.File}, explainSyntax(err, padded))
	} else if content != nil {
		s.addObject(ctx, at, content)
	}
}

// explainSyntax borrows the intent parser's advice on tabs, fences and the like.
func explainSyntax(err error, document []byte) error {
	if _, advice := intent.Check(intent.IOSXE, "", intent.Layer{Text: document}); advice != nil && strings.Contains(advice.Error(), "not valid YAML") {
		return errors.New(strings.TrimPrefix(advice.Error(), ": "))
	}
	return errors.New("not valid YAML: " + strings.Join(strings.Fields(strings.TrimPrefix(err.Error(), "yaml: ")), " "))
}

func (s *Set) addObject(ctx context.Context, at Place, content any) {
	fields, _ := content.(map[string]any)
	object := &unstructured.Unstructured{Object: fields}
	if object.GetKind() == "" || object.GetAPIVersion() == "" {
		s.problem(at, errors.New("a document needs the keys apiVersion and kind, spelt so"))
		return
	}
	if items, isList := fields["items"].([]any); isList {
		for _, item := range items {
			s.addObject(ctx, at, item)
		}
		return
	}
	at.Name = strings.TrimSpace(object.GetKind() + " " + object.GetName())
	var typed runtime.Object = &corev1.ConfigMap{}
	switch {
	case ours(object):
		problems := validate(ctx, object)
		for _, problem := range problems {
			s.problem(at, problem)
		}
		if len(problems) > 0 {
			return
		}
		typed, _ = cluster.Scheme.New(object.GroupVersionKind()) // It has a CRD, so it has a type.
	case object.GetKind() != "ConfigMap" || object.GetAPIVersion() != "v1":
		if s.Foreign++; object.GetKind() == "Secret" {
			s.Secrets = append(s.Secrets, at)
		}
		return
	}
	if object.GetNamespace() == "" && object.GetKind() != "IOSXEConfigDefaults" {
		object.SetNamespace(s.namespace)
	}
	encoded, err := object.MarshalJSON()
	if err == nil {
		err = json.Unmarshal(encoded, typed)
	}
	if err != nil {
		s.problem(at, err)
		return
	}
	document := Document{at, typed.(client.Object)}
	if first := s.find(client.ObjectKeyFromObject(document.Object), document.Object); first != nil && object.GetName() != "" {
		s.problem(at, fmt.Errorf("it is also at %s:%d, and only the last would count", first.File, first.Line))
		return
	}
	s.Documents = append(s.Documents, document)
}
