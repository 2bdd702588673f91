package cli

import (
	"strings"
	"testing"
)

func TestATableKeepsEachRowToOneHarmlessLine(t *testing.T) {
	var out strings.Builder
	err := printColumns(&out, "  ", [][]string{
		{"NAME", "MESSAGE"},
		{"größe", "two\r\n\tlines \x1b[2J"},
		{"b", ""},
	})
	want := "  NAME   MESSAGE\n  größe  two lines [2J\n  b\n"
	if err != nil || out.String() != want {
		t.Errorf("got %q, %v; want %q", out.String(), err, want)
	}
}
