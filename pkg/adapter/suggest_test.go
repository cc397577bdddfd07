package adapter

import "testing"

func TestSuggest(t *testing.T) {
	for word, want := range map[string]string{
		"HostName":  "did you mean host_name?",
		"ohst_anme": "did you mean host_name?",
		"colour":    "known: host_name, site_id",
	} {
		if got := Suggest(word, []string{"host_name", "site_id"}); got != want {
			t.Errorf("%s: got %q, want %q", word, got, want)
		}
	}
}
