package intent

import (
	"errors"
	"fmt"
	"net/netip"
	"slices"
	"strconv"
	"strings"
	"text/template"
	"text/template/parse"

	"github.com/netkubelet/netkubelet/pkg/internal/intent/internal/input"
	"github.com/netkubelet/netkubelet/pkg/internal/spelling"
)

// Template declares the parameters of a layer, and gives their values.
type Template struct {
	Parameters []Parameter
	// Values is a JSON object.
	Values []byte
}

// Parameter is one input of a template. Its type is string, int, bool, ipv4, ipv6 or cidr.
type Parameter struct {
	Name, Type string
	Required   bool
	Default    *string
}

const maxExpansion = 16 << 10

var errExpansion = fmt.Errorf("it expands to more than %d bytes", maxExpansion)

// CheckTemplate reports what is wrong with a template whatever its values are.
func CheckTemplate(parameters []Parameter, text []byte) error {
	for _, p := range parameters {
		if p.Default != nil {
			if _, err := p.convert(&input.Value{Kind: input.Scalar, Text: *p.Default}); err != nil {
				return fmt.Errorf("the default of %w", err)
			}
		}
	}
	documents, err := input.Parse(text, input.Options{Inline: true})
	for _, document := range documents {
		if _, err := document.Rewrite(func(v *input.Value) (*input.Value, error) {
			_, err := parseTemplate(v.Text)
			return v, err
		}); err != nil {
			return err
		}
	}
	return err
}

// expand fills in each string by itself, so that a value can never add keys or items.
func (t *Template) expand(documents []*input.Value) ([]*input.Value, error) {
	data, err := t.data()
	if err != nil {
		return nil, err
	}
	total := 0
	all, err := (&input.Value{Kind: input.List, Items: documents}).Rewrite(func(v *input.Value) (*input.Value, error) {
		if !strings.Contains(v.Text, "{{") {
			return v, nil
		}
		parsed, err := parseTemplate(v.Text)
		if err != nil {
			return nil, err
		}
		var out boundedText
		if err := parsed.Execute(&out, data); err != nil {
			return nil, fmt.Errorf("expanding %.60q: %w", v.Text, err)
		}
		if total += len(out); total > input.MaxBytes {
			return nil, errors.New("the template expands too far")
		}
		if len(out) == 0 {
			return &input.Value{}, nil
		}
		return &input.Value{Kind: input.Scalar, Form: input.Plain, Text: string(out)}, nil
	})
	if err != nil {
		return nil, err
	}
	return all.Items, nil
}

func (t *Template) data() (map[string]any, error) {
	documents, err := input.Parse(t.Values, input.Options{Inline: true})
	if err != nil {
		return nil, fmt.Errorf("values: %w", err)
	}
	given := append(documents, &input.Value{})[0]
	data, names := map[string]any{}, []string{}
	for _, p := range t.Parameters {
		names = append(names, p.Name)
	}
	for _, key := range given.Keys {
		if !slices.Contains(names, key) {
			return nil, fmt.Errorf("values.%s is not a parameter; the nearest is %q", key, spelling.Nearest(key, names))
		}
	}
	for _, p := range t.Parameters {
		value := given.Get(p.Name)
		if value == nil && p.Default != nil {
			value = &input.Value{Kind: input.Scalar, Text: *p.Default}
		}
		switch {
		case value != nil:
			if data[p.Name], err = p.convert(value); err != nil {
				return nil, err
			}
		case p.Required:
			return nil, fmt.Errorf("parameter %s is required; give it in templateRefs[].values", p.Name)
		default:
			data[p.Name] = ""
		}
	}
	return data, nil
}

func (p Parameter) convert(v *input.Value) (any, error) {
	var value any = v.Text
	valid := v.Kind == input.Scalar
	switch address, _ := netip.ParseAddr(v.Text); p.Type {
	case "int":
		number, err := strconv.ParseInt(v.Text, 10, 64)
		value, valid = number, err == nil
	case "bool":
		value, valid = v.Text == "true", v.Text == "true" || v.Text == "false"
	case "ipv4":
		valid = address.Is4()
	case "ipv6":
		valid = address.Is6()
	case "cidr":
		_, err := netip.ParsePrefix(v.Text)
		valid = err == nil
	default:
		if v.Form == input.Converted {
			return nil, fmt.Errorf("parameter %s is a string, but YAML made a number or boolean of it; put it in quotes", p.Name)
		}
	}
	if !valid {
		return nil, fmt.Errorf("parameter %s (%.60q) is not of type %s", p.Name, v.Text, p.Type)
	}
	return value, nil
}

func parseTemplate(text string) (*template.Template, error) {
	parsed, err := template.New("value").Option("missingkey=error").Funcs(template.FuncMap{"printf": boundedPrintf}).Parse(text)
	if err == nil && parsed.Tree != nil && !bounded(parsed.Root) {
		err = errors.New("only parameters, if, comparisons and printf may be used")
	}
	if err != nil {
		return nil, fmt.Errorf("the template %.60q is not valid: %w", text, err)
	}
	return parsed, nil
}

// bounded rules out loops, recursion and variables, by which a short template could run for ever.
func bounded(node parse.Node) bool {
	all := func(nodes ...parse.Node) bool {
		return !slices.ContainsFunc(nodes, func(node parse.Node) bool { return !bounded(node) })
	}
	switch node := node.(type) {
	case *parse.ListNode:
		return node == nil || all(node.Nodes...)
	case *parse.IfNode:
		return all(node.Pipe, node.List, node.ElseList)
	case *parse.ActionNode:
		return bounded(node.Pipe)
	case *parse.PipeNode:
		return len(node.Decl) == 0 && !slices.ContainsFunc(node.Cmds, func(command *parse.CommandNode) bool { return !all(command.Args...) })
	case *parse.IdentifierNode:
		return slices.Contains([]string{"and", "or", "not", "eq", "ne", "lt", "le", "gt", "ge", "printf"}, node.Ident)
	case *parse.TextNode, *parse.FieldNode, *parse.StringNode, *parse.NumberNode, *parse.BoolNode:
		return true
	}
	return false
}

func boundedPrintf(format string, args ...any) (string, error) {
	const maxVerbs = 16
	if strings.Count(format, "%") > maxVerbs {
		return "", errExpansion
	}
	var out boundedText
	_, err := fmt.Fprintf(&out, format, args...)
	return string(out), err
}

type boundedText []byte

func (b *boundedText) Write(data []byte) (int, error) {
	if len(*b)+len(data) > maxExpansion {
		return 0, errExpansion
	}
	*b = append(*b, data...)
	return len(data), nil
}
