package intent

import (
	"bytes"
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"github.com/netkubelet/netkubelet/pkg/internal/intent/internal/input"
)

var jsonLiteral = regexp.MustCompile(`^(true|false|0|-?[1-9]\d*)$`)

func isLiteral(v *input.Value) bool { return v.Form != input.Quoted && jsonLiteral.MatchString(v.Text) }

func encode(b *bytes.Buffer, v *input.Value) {
	switch {
	case v.Kind == input.Null:
		b.WriteString("null")
	case v.Kind == input.Scalar && isLiteral(v):
		b.WriteString(v.Text)
	case v.Kind == input.Scalar:
		quoted, _ := json.Marshal(v.Text) // A string always encodes.
		b.Write(quoted)
	case v.Kind == input.List:
		encodeAll(b, "[]", len(v.Items), func(i int) { encode(b, v.Items[i]) })
	default:
		order := make([]int, len(v.Keys))
		for i := range order {
			order[i] = i
		}
		slices.SortFunc(order, func(a, b int) int { return strings.Compare(v.Keys[a], v.Keys[b]) })
		encodeAll(b, "{}", len(order), func(i int) {
			encode(b, &input.Value{Kind: input.Scalar, Form: input.Quoted, Text: v.Keys[order[i]]})
			b.WriteByte(':')
			encode(b, v.Items[order[i]])
		})
	}
}

func encodeAll(b *bytes.Buffer, brackets string, count int, item func(int)) {
	b.WriteByte(brackets[0])
	for i := range count {
		if i > 0 {
			b.WriteByte(',')
		}
		item(i)
	}
	b.WriteByte(brackets[1])
}
