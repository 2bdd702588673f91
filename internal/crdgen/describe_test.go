package crdgen_test

import (
	"math/rand/v2"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"berth.dev/berth/internal/crdgen"
	"berth.dev/berth/internal/crdgen/openapi"
)

func TestCommentsBecomeDescriptions(t *testing.T) {
	source := withSpec(`
		// A page.
		message Page {}

		// Detached.

		// First line. Still the first
		// and the second:
		//   - indented
		string lines = 1;
		//Tight
		//too.
		string tight = 2;
		/**
		 * A block.
		 */
		string block = 3;
		string trailing = 4; // Behind.
		// Before (-- one --) between (-- two
		// lines --) after.
		string linted = 5;
		repeated Page pages = 6;
		google.protobuf.Empty nothing = 7;
	`)
	for _, source := range []string{source, strings.ReplaceAll(source, "\n", "\r\n")} {
		b := build(t, source)
		for name, want := range map[string]openapi.Prose{
			"lines": "First line. Still the first\nand the second:\n  - indented", "tight": "Tight\ntoo.", "block": "A block.",
			"trailing": "Behind.", "linted": "Before between after.", "pages": "A page.", "nothing": "",
		} {
			if got := b.at("spec." + name).Description; got != want {
				t.Errorf("%s: got %q, want %q", name, got, want)
			}
		}
	}
	short := build(t, source, "--max-description-length=16")
	if lines, linted := short.at("spec.lines").Description, short.at("spec.linted").Description; lines != "First line." || linted != "Before between" {
		t.Errorf("shortened to %q and %q", lines, linted)
	}
}

func TestDescriptionListsTheValuesThatAnEnumMayTake(t *testing.T) {
	source := withSpec(`enum Shade { NONE = 0; DARK = 1; PALE = 2; }
		// The paint.
		Shade shade = 1;
		repeated Shade some = 2 [(buf.validate.field).repeated.items.enum.not_in = 0];`)
	b := build(t, source)
	wantAll(t, string(b.at("spec.shade").Description), "The paint.\n\nValid values: NONE, DARK, PALE.")
	wantAll(t, string(b.at("spec.some").Description), "Valid values: DARK, PALE.")
	if bare := build(t, source, "--no-descriptions"); strings.Contains(bare.yaml, "description") {
		t.Errorf("want no description:\n%s", bare.yaml)
	}
}

func TestUsersTextSurvivesYAML(t *testing.T) {
	r := random{rand.New(rand.NewPCG(1, 2))}
	pieces := []openapi.Prose{"y", "on", "null", "~", "1e3", "0o7", "1:30", "=", "<<", "#", ": ", "- ", "---", "'", `"`, `\`, "\n", " ", "\t", "\u2028", "\u0085", "日本", "{", "&a", "|", "2030-01-02"}
	b := build(t, proto3("message Spec { bool y = 1; bool on = 2; bool null = 3; }"+
		root(`additional_columns: {name: "A" type: CT_STRING json_path: ".spec"}`, "Spec spec = 1;")))
	column := &b.CRDs[0].Spec.Versions[0].Columns[0]
	for range 1500 {
		var text openapi.Prose
		for range 1 + r.IntN(4) {
			text += pickOne(r, pieces...)
		}
		b.at("spec").Description = text
		b.at("spec").Pattern = text
		column.Name = text
		column.Description = text
		b.CRDs[0].Metadata.Annotations = map[string]openapi.Prose{"note": text}
		printed, err := crdgen.Encode(crdgen.Options{}, b.Output)
		if err == nil {
			printed, err = yaml.YAMLToJSON(printed)
		}
		if err != nil {
			t.Fatalf("%q: %v", text, err)
		}
		if got, want := encode(t, decode(t, printed)), encode(t, decode(t, []byte(encode(t, b.CRDs[0])))); got != want {
			t.Fatalf("%q: kubectl would read\n%s\nand not\n%s", text, got, want)
		}
	}
}
