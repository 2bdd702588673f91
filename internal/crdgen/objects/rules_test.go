package objects

import (
	"fmt"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"berth.dev/berth/internal/crdgen"
	"berth.dev/berth/internal/crdgen/compile"
)

// poolChecker returns a function that gives the faults of a Pool, or "<nil>".
func poolChecker(t *testing.T, options crdgen.Options) func(version, spec string) string {
	files, err := compile.Files(t.Context(), []string{"testdata/pool.proto"}, []string{"testdata"})
	if err != nil {
		t.Fatal(err)
	}
	return func(version, spec string) string {
		object := fmt.Sprintf("apiVersion: example.com/%s\nkind: Pool\nspec: %s", version, spec)
		_, err := Validate(files, options, Input{Name: "in", Data: []byte(object)})
		return fmt.Sprint(err)
	}
}

func expectFaults(t *testing.T, check func(version, spec string) string, version string, faults map[string]string) {
	t.Helper()
	for spec, want := range faults {
		if got := check(version, spec); !strings.Contains(got, want) || strings.Contains(got, "s3cret") {
			t.Errorf("%s: got %s\nwant %s", spec, got, want)
		}
	}
}

func TestRulesAreCheckedAtAnyDepthAndPlacedInTheDocument(t *testing.T) {
	expectFaults(t, poolChecker(t, crdgen.Options{}), "v1", map[string]string{
		`{max_size: 10, owners: {1: {email: a}}}`:   "<nil>",
		`{spares: [{}, {spares: [{maxSize: 11}]}]}`: "in:3:41: Pool: spec.spares[1].spares[0].maxSize: ",
		`{min_size: 2, max_size: 1}`:                "in:3:7: Pool: spec: min_size is above max_size [range]",
		`{owners: {"+07": {}}}`:                     `in:3:24: Pool: spec.owners["+07"].email: value is required`,
		`{owners: {0: {email: s3cret}}}`:            `spec.owners["0"]: the key: `,
		`{wait: 61s}`:                               "[duration.lte]",
		`{code: s3cret}`:                            "spec.code: is too long [short]",
		`{since: s3cret}`:                           "a buf.validate rule could not be evaluated",
	})
}

func TestRulesSeeTheDefaultsThatTheServerFillsIn(t *testing.T) {
	expectFaults(t, poolChecker(t, crdgen.Options{}), "v1", map[string]string{
		`{limits: {soft: 1}}`:          "<nil>",
		`{limits: {soft: 1, unit: b}}`: "spec.limits.unit: ",
		`{limits: {}}`:                 "spec.limits.soft: value is required",
	})
	expectFaults(t, poolChecker(t, crdgen.Options{Markers: true}), "v1", map[string]string{
		`{limits: {}}`:          "<nil>",
		`{limits: {burst: {}}}`: "spec.limits.burst: the required field unit is missing",
	})
}

func TestAnObjectIsHeldToItsOwnVersion(t *testing.T) {
	check := poolChecker(t, crdgen.Options{})
	expectFaults(t, check, "v1beta1", map[string]string{"abc": "<nil>", "abcd": "[string.max_len]", "{}": "expected a string"})
	expectFaults(t, check, "v1alpha1", map[string]string{"{}": `serves no version "v1alpha1"; write apiVersion: example.com/v1 or example.com/v1beta1`})
}

func TestKubernetesTypesAreReadAsInAManifest(t *testing.T) {
	const earlier = `{cpu: {string: 500m}, volumes: [{volumeSource: {configMap: {localObjectReference: {name: a}}}}]}`
	expectFaults(t, poolChecker(t, crdgen.Options{}), "v1", map[string]string{
		`{cpu: 500m, spares: [{cpu: 0.5}], volumes: [{name: etc, configMap: {name: a}}]}`: "<nil>",

		`{cpu: "1e-999999999"}`:                   "spec.cpu: expected a quantity",
		`{cpu: s3cret}`:                           "spec.cpu: expected a quantity",
		`{volumes: [{configMap: {}}]}`:            "spec.volumes[0]: needs a ConfigMap's name",
		`{volumes: [{configMap: {nme: s3cret}}]}`: `spec.volumes[0].configMap.nme: ConfigMapVolumeSource has no such field; did you mean "name"?`,
		earlier: "spec.volumes[0].volumeSource: Volume has no such field",
	})
	expectFaults(t, poolChecker(t, crdgen.Options{ProtojsonKubernetesTypes: true}), "v1", map[string]string{
		earlier:       "<nil>",
		`{cpu: 500m}`: "spec.cpu: expected an object",
	})
}

func TestAFileReadsTheSameHoweverItWasSaved(t *testing.T) {
	const clean = head + "spec:\n  title: |\n    é\n"
	crlf := strings.ReplaceAll(clean, "\n", "\r\n")
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(crlf)
	for _, text := range []string{"\ufeff" + clean, crlf, utf16} {
		result, err := validateFlow(t, text)
		if stripped, _ := result.Stripped(); err != nil || string(stripped) != clean {
			t.Errorf("%q: got %q, %v", text, stripped, err)
		}
	}
}
