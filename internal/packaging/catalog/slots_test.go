package catalog

import (
	"encoding/json"
	"math/rand/v2"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
)

func slottedSpec(t *testing.T, fields string) (spec kappctrl.AppSpec) {
	t.Helper()
	if err := yaml.UnmarshalStrict([]byte("template: [{perSlot: true, helmTemplate: {}}]\n"+fields), &spec); err != nil {
		t.Fatal(err)
	}
	return spec
}

func TestASlotGetsTheDefaultsThenThePreviewsValuesThenItsOwn(t *testing.T) {
	spec := slottedSpec(t, `
slotDefaults: {values: [{inline: {host: "$(slot.slug).test", "$(slot.name)": [12345678901234567, "$$(HOME)"]}}, {secretRef: {name: "db-$(slot.slug)"}}]}
previews: {values: [{inline: {tag: "$(pr.shortSha)", number: "$(pr.number)"}}]}
slots:
  Fix_1: {values: [{inline: {own: "$(slot.name)"}}]}
  pr-7: {pullRequest: {number: 7, sha: "1234567890"}}
`)
	expanded, err := ExpandSlots(spec)
	if err != nil {
		t.Fatal(err)
	}
	for slot, want := range map[string]string{
		"Fix_1": `[{"inline":{"Fix_1":[12345678901234567,"$(HOME)"],"host":"fix-1.test"}},{"secretRef":{"name":"db-fix-1"}},{"inline":{"own":"$(slot.name)"}}]`,
		"pr-7":  `[{"inline":{"host":"pr-7.test","pr-7":[12345678901234567,"$(HOME)"]}},{"secretRef":{"name":"db-pr-7"}},{"inline":{"number":"7","tag":"1234567"}}]`,
	} {
		if got, _ := json.Marshal(expanded.Slots[slot].Values); string(got) != want {
			t.Errorf("%s has\n%s, want\n%s", slot, got, want)
		}
	}
	if len(spec.Slots["pr-7"].Values) > 0 {
		t.Error("the spec itself was changed")
	}
}

func TestAVariableThatHasNoValueIsAnError(t *testing.T) {
	for fields, want := range map[string]string{
		`slotDefaults: {values: [{inline: {a: "$(slot.slugg)"}}]}`:                  "spec.slotDefaults.values[0]: $(slot.slugg) is no variable",
		`previews: {values: [{inline: {}}, {inline: {a: "$(pr.title)"}}]}`:          "spec.previews.values[1]: $(pr.title) is no variable",
		"slotDefaults: {values: [{inline: {a: $(pr.sha)}}]}\nslots: {blue: {}}":     "slot blue: spec.slotDefaults.values[0]: $(pr.sha) has no value",
		`slotDefaults: {values: [{inline: {a: b}, templateSteps: [no-such-step]}]}`: "no-such-step",
	} {
		if _, err := ExpandSlots(slottedSpec(t, fields)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", fields, err, want)
		}
	}
}

func TestABranchsNameStaysTextWhateverItHolds(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	pieces := []string{`"`, `\`, "}", ", a: ", "\n", "$(pr.sha)", "$$(", "$1", "{{ .Values }}", "null", "1e3", "ü", "<b>"}
	spec := slottedSpec(t, `previews: {values: [{inline: {branch: "$(pr.branch)"}}]}`)
	for range 300 {
		branch := ""
		for range 1 + random.IntN(4) {
			branch += pieces[random.IntN(len(pieces))]
		}
		spec.Slots = map[string]kappctrl.Slot{"pr-1": {PullRequest: &kappctrl.PullRequest{Number: 1, Branch: branch}}}
		expanded, err := ExpandSlots(spec)
		if err != nil {
			t.Fatal(err)
		}
		var got map[string]string
		if err := json.Unmarshal(expanded.Slots["pr-1"].Values[0].Inline.Raw, &got); err != nil || len(got) != 1 || got["branch"] != branch {
			t.Fatalf("%q became %q (%v)", branch, got, err)
		}
	}
}
