package kbld

import (
	"os"
	"slices"
	"strings"
	"testing"

	"berth.dev/berth/internal/base/manifest"
	"berth.dev/berth/internal/packaging/render/engine"
)

const digest = "sha256:aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa"

func run(t *testing.T, step Step, text string) (engine.Output, error) {
	stream, err := manifest.Parse([]byte(strings.ReplaceAll(text, "DIGEST", digest)))
	if err != nil {
		return engine.Output{}, err
	}
	return step.Run(t.Context(), engine.Input{Stream: stream, HasStream: true})
}

// Each NAME.want.yaml is what kbld itself prints for NAME.yaml.
func TestOutputIsThatOfKbld(t *testing.T) {
	for _, name := range []string{"locks", "search-rules"} {
		input, _ := os.ReadFile("testdata/" + name + ".yaml")
		want, _ := os.ReadFile("testdata/" + name + ".want.yaml")
		out, err := run(t, Step{}, string(input))
		if got := strings.ReplaceAll(string(out.Stream.YAML()), digest, "DIGEST"); err != nil || got == "" || got != string(want) {
			t.Errorf("%s: got (%v):\n%s", name, err, got)
		}
	}
}

func TestATagIsLeftUntilSomeoneResolvesIt(t *testing.T) {
	const pod = "{kind: Pod, a: {image: 'web:1'}, b: {image: ''}}"
	out, err := run(t, Step{}, pod)
	if err != nil || !slices.Equal(out.UnresolvedImages, []string{"web:1"}) || len(out.Notes) != 1 || out.Stream[0].Annotations != nil {
		t.Fatalf("got %+v, %v", out, err)
	}
	out, _ = run(t, Step{Resolved: map[string]string{"web:1": "web@" + digest}}, pod)
	want := "- origins:\n  - resolved:\n      tag: \"1\"\n      url: web:1\n  url: web@" + digest + "\n"
	if got := out.Stream[0].Annotations[Annotation]; got != want || len(out.UnresolvedImages) > 0 {
		t.Errorf("got %q", got)
	}
}

func TestWhatAConfigAsksInVainGetsAWarning(t *testing.T) {
	out, err := run(t, Step{}, "{apiVersion: kbld.k14s.io/v1alpha1, kind: Config, sources: [{image: a, path: .}], overides: []}")
	if got := strings.Join(out.Warnings, "\n"); err != nil || !strings.Contains(got, `"overides"`) || !strings.Contains(got, "builds no images") {
		t.Errorf("got %q, %v", got, err)
	}
}

func FuzzRun(f *testing.F) {
	for _, name := range []string{"locks", "search-rules"} {
		input, _ := os.ReadFile("testdata/" + name + ".yaml")
		f.Add(string(input))
	}
	f.Fuzz(func(t *testing.T, text string) {
		if out, err := run(t, Step{}, text); err == nil && slices.ContainsFunc(out.Stream, isConfig) {
			t.Errorf("a Config is left in %s", out.Stream.YAML())
		}
	})
}

func TestTagSelectionAsksTheCallerForTheHighestTag(t *testing.T) {
	const config = "{apiVersion: kbld.k14s.io/v1alpha1, kind: Config, overrides: [{image: web, newImage: r.test:5000/web, tagSelection: {semver: {constraints: '<2.0.0'}}}]}"
	const query = `r.test:5000/web {"constraints":"<2.0.0"}`
	out, err := run(t, Step{}, config+"\n---\n{kind: Pod, image: web}")
	if err != nil || !slices.Equal(out.UnresolvedImages, []string{query}) || len(out.Warnings) > 0 {
		t.Fatalf("got %+v, %v", out, err)
	}
	out, _ = run(t, Step{Resolved: map[string]string{query: "r.test:5000/web:1.10.0@" + digest}}, config+"\n---\n{kind: Pod, image: web}")
	want := "- origins:\n  - resolved:\n      tag: 1.10.0\n      url: r.test:5000/web:1.10.0\n  url: r.test:5000/web@" + digest + "\n"
	if got := out.Stream[0].Annotations[Annotation]; got != want || !strings.Contains(string(out.Stream[0].Text), "image: r.test:5000/web@") {
		t.Errorf("got %s", out.Stream.YAML())
	}
	for wrong, want := range map[string]string{
		strings.Replace(config, "5000/web", "5000/web:1", 1):                  "no tag or digest",
		strings.Replace(config, "<2.0.0", "newest", 1):                        "wrong tagSelection",
		strings.Replace(config, "{semver: {constraints: '<2.0.0'}}", "{}", 1): "needs semver",
	} {
		if _, err := run(t, Step{}, wrong); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
