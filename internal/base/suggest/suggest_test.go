package suggest

import "testing"

func TestHint(t *testing.T) {
	known := []string{"values", "valuesFrom", "paths"}
	for name, want := range map[string]string{
		"valeusFrom": `; did you mean "valuesFrom"?`,
		"PATHS":      `; did you mean "paths"?`,
		"qqqqq":      `; the nearest known name is "paths"`,
	} {
		if got := Hint(name, known); got != want {
			t.Errorf("Hint(%q) = %q, want %q", name, got, want)
		}
	}
	if got := Hint("x", nil); got != "" {
		t.Errorf("with no names, got %q", got)
	}
}
