package values

import (
	"encoding/json"
	"slices"
	"testing"
)

func FuzzResolve(f *testing.F) {
	f.Add([]byte("a: &x {b: [1, 'on'], c: {}}\nd: {<<: *x, c: .inf}\n---\na: {c: {e: ~}}\nd: 3\n---\nd: {}\n"))
	f.Fuzz(func(t *testing.T, text []byte) {
		settings, _ := File{Text: text}.Settings(nil)
		resolved := Resolve(settings)
		for i, setting := range resolved {
			if !json.Valid(setting.Value) {
				t.Errorf("%s is %s, which is not JSON", setting.Path, setting.Value)
			}
			if i > 0 && startsWith(setting.Path, resolved[i-1].Path) {
				t.Errorf("both %s and %s are in effect", resolved[i-1].Path, setting.Path)
			}
		}
		// explain shows each setting, as in effect or as overridden. An empty map may merge away.
		shown := 0
		for _, setting := range resolved {
			shown += countFilled(setting.history())
		}
		if want := countFilled(settings); shown != want {
			t.Errorf("%d of %d settings are accounted for", shown, want)
		}
	})
}

func startsWith(path, prefix Path) bool {
	return slices.Equal(path[:min(len(path), len(prefix))], prefix)
}

func countFilled(settings []Setting) int {
	return len(slices.DeleteFunc(slices.Clone(settings), func(s Setting) bool { return string(s.Value) == "{}" }))
}
