package datatree

import (
	"fmt"
	"testing"
)

func TestALongListIsSearchedAsAShortOneIs(t *testing.T) {
	for _, length := range []int{indexFrom - 1, 2 * indexFrom} {
		root := NewRoot()
		for i := range length {
			root.Add(Step{Name: "route", Keys: []Key{{Name: "prefix", Value: fmt.Sprint("p", i)}, {Name: "mask", Value: "m"}}}.Node())
		}
		for _, lookup := range []struct{ path, want string }{
			{"route", "p0"}, {"route[prefix=p3][mask=m]", "p3"}, {"route[mask=m][prefix=p4]", "p4"}, {"route[prefix=m][mask=p4]", ""}, {"route", "p0"},
		} {
			path, err := ParsePath(lookup.path)
			if got := root.Find(path).Text("prefix"); err != nil || got != lookup.want {
				t.Errorf("%s among %d: got %q, %v", lookup.path, length, got, err)
			}
		}
	}
}
