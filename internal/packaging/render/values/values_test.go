package values

import (
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"

	"helm.sh/helm/v4/pkg/chart/v2/loader"
	"sigs.k8s.io/yaml"

	"berth.dev/berth/internal/testbed/random"
)

func listed(t *testing.T, f File, err error) string {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
	settings, err := f.Settings(nil)
	if err != nil {
		t.Fatalf("%v in %q", err, f.Text)
	}
	var lines []string
	for _, s := range settings {
		lines = append(lines, fmt.Sprintf("%d %s=%s", s.Line, s.Path, s.Value))
	}
	return strings.Join(lines, "; ")
}

func TestAPartKeepsItsLinesScalarsAndAliases(t *testing.T) {
	f := File{Text: []byte("common: &c {tier: web}\n\nweb:\n  mode: 0755\n  flag: 'on'\n  labels: *c\n---\nweb:\n  text: |\n    a\n    b\nlast: 1.10\n")}
	under, err := f.Under("web")
	if got, want := listed(t, under, err), `4 mode=493; 5 flag="on"; 6 labels.tier="web"; 9 text="a\nb\n"`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	without, err := f.Without([]string{"web"})
	if got, want := listed(t, without, err), `1 common.tier="web"; 12 last=1.1`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if text := string(under.Text) + string(without.Text); !strings.Contains(text, "0755") || !strings.Contains(text, "1.10") {
		t.Errorf("scalars are not as written in %q", text)
	}
}

func TestUnderAndWithoutShareOutEveryValue(t *testing.T) {
	random.Each(t, 300, func(r random.Source) {
		inner, rest := r.Map(3), r.Map(3)
		whole := maps.Clone(rest)
		whole["web"] = inner
		text, _ := yaml.Marshal(whole)
		under, _ := File{Text: text}.Under("web")
		without, _ := File{Text: text}.Without([]string{"web"})
		for i, part := range []File{under, without} {
			got, want := map[string]any{}, []map[string]any{inner, rest}[i]
			if err := yaml.Unmarshal(part.Text, &got); err != nil || len(got)+len(want) > 0 && !reflect.DeepEqual(got, want) {
				t.Errorf("%q reads as %v (%v), want %v", part.Text, got, err, want)
			}
		}
	})
}

func TestResolveMergesAsHelmDoes(t *testing.T) {
	random.Each(t, 500, func(r random.Source) {
		var settings []Setting
		merged := map[string]any{}
		for range 3 {
			next := r.Map(3)
			merged = loader.MergeMaps(merged, next)
			settings = append(settings, settingsOf(next)...)
		}
		var got, want []string
		for _, s := range Resolve(settings) {
			got = append(got, s.Path.String()+"="+string(s.Value))
		}
		for _, s := range settingsOf(merged) {
			want = append(want, s.Path.String()+"="+string(s.Value))
		}
		if !slices.Equal(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
	})
}

func settingsOf(parsed map[string]any) []Setting {
	text, _ := json.Marshal(parsed)
	settings, _ := File{Text: text}.Settings(nil)
	return settings
}

func TestResolveRemembersWhatWasOverridden(t *testing.T) {
	settings, _ := File{Text: []byte("a: {b: 1}\n---\na: {b: 2}\n---\na: 3\n")}.Settings(nil)
	resolved := Resolve(settings)
	if len(resolved) != 1 || len(resolved[0].Overrode) != 2 || resolved[0].Overrode[0].Line != 3 || resolved[0].Overrode[1].Line != 1 {
		t.Errorf("got %+v", resolved)
	}
}

func FuzzWithout(f *testing.F) {
	f.Add([]byte("a: &x {b: [1, 'on', ~]}\nc:\n  <<: *x\n---\nd: |\n  text\n"))
	f.Add([]byte("a: {<<: {}}\n"))
	f.Fuzz(func(t *testing.T, text []byte) {
		whole, err := File{Text: text, Generated: true}.Checked()
		if err != nil {
			return
		}
		part, err := whole.Without(nil)
		if got, want := listed(t, part, err), listed(t, whole, nil); got != want {
			t.Errorf("%q: got %s, want %s", part.Text, got, want)
		}
	})
}
