package crdgen

import (
	"slices"
	"strings"

	"berth.dev/berth/internal/base/suggest"
	"berth.dev/berth/internal/crdgen/annotation"
	"berth.dev/berth/internal/crdgen/openapi"
	crdpb "berth.dev/berth/proto/protoc_gen_crd"
)

// FakeMergeKey is the property that generate-merge-keys adds.
const FakeMergeKey = "protoc-gen-crd-fake-merge-key"

type patchRule = hintRule[*crdpb.K8SPatch]

var mergeStrategies = []string{"merge", "replace", "retainKeys"}

// patchRules returns the hints for a field and, in a map, for its values. Either may be nil.
func (b *builder) patchRules(f *fieldInfo, p fieldPath) (whole, values *patchRule) {
	var own *patchRule
	if f.Patch != nil {
		own = &patchRule{hint: f.Patch, at: annotation.AtOption(f.FieldDescriptor, crdpb.E_K8SPatch)}
	}
	whole, values = b.patches.pick(f, p, own)
	if f.IsMap() && whole != own {
		values = whole // A map adds no step to a path, so its values have the same one.
	}
	return whole, values
}

// applyPatch checks a field's patch hints in every mode, and writes them in a client schema.
func (b *builder) applyPatch(s *openapi.Schema, f *fieldInfo, p fieldPath) {
	whole, values := b.patchRules(f, p)
	b.writePatch(s, f, whole)
	b.writePatch(s.Element(), f, values)

	isMerged := slices.Contains(strings.Split(s.PatchStrategy, ","), "merge")
	lacksKey := isMerged && s.PatchMergeKey == ""
	// A Struct or an Any is an object too, and has room for a key.
	holdsMessages := f.IsList() && s.Items.Type == openapi.Object
	if !lacksKey || !holdsMessages {
		return
	}
	if !b.options.GenerateMergeKeys {
		b.report.Warnf(whole.at, "kustomize cannot merge the messages of %s without a key; set merge_key, or use generate-merge-keys=true", f.Name())
		return
	}
	s.PatchMergeKey = FakeMergeKey
	s.Items.Set(FakeMergeKey, &openapi.Schema{Type: openapi.String, Description: "Identifies this item to kustomize. Give every item its own value."})
}

func (b *builder) writePatch(s *openapi.Schema, f *fieldInfo, r *patchRule) {
	if r == nil {
		return
	}
	key := b.mergeKey(f, r)
	strategy := r.hint.GetMergeStrategy()
	for word := range strings.SplitSeq(strategy, ",") {
		if strategy != "" && !slices.Contains(mergeStrategies, word) {
			b.report.Warnf(r.at, "merge_strategy %q is not one that kustomize knows%s", word, suggest.Hint(word, mergeStrategies))
		}
	}
	if b.options.Client {
		s.PatchMergeKey = key
		s.PatchStrategy = strategy
	}
}

// mergeKey returns a rule's key as the schema spells it.
func (b *builder) mergeKey(f *fieldInfo, r *patchRule) string {
	key := r.hint.GetMergeKey()
	// Any key may turn up in a Struct or an Any.
	takesAnyKey := f.scalar != nil && f.scalar.Type == openapi.Object
	if key == "" || key == FakeMergeKey || takesAnyKey {
		return key
	}
	message := b.messageOf(f.FieldDescriptor)
	field := b.findField(message, key)
	if field == nil {
		b.report.Warnf(r.at, "merge_key %q matches nothing in %s: %s", key, f.Name(), b.noSuchField(message, key))
		return key
	}
	return b.nameOf(field)
}
