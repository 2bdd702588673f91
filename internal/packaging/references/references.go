package references

import (
	"cmp"
	"maps"
	"slices"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
)

// References returns each Secret and ConfigMap that fetching and rendering
// spec may read, once and in order. The kubeconfig's Secret is not among them.
func References(spec kappctrl.AppSpec) []Key {
	r := references{}
	for _, fetch := range spec.Fetch {
		r.inline(fetch.Inline)
		r.ref(Secret, fetch.Verify.Secret())
		if credentials := CredentialsOf(&fetch); credentials != nil {
			r.ref(Secret, *credentials)
		}
	}
	for _, step := range spec.Template {
		r.step(step)
	}
	for _, slot := range spec.Slots {
		r.values(slot.Values)
		if other := slot.Package; other != nil {
			for _, key := range References(kappctrl.AppSpec{Fetch: other.Fetch, Template: other.Template}) {
				r[key] = true
			}
		}
	}
	if spec.ValuesSchema != nil {
		r.values(spec.ValuesSchema.Values)
	}
	return slices.SortedFunc(maps.Keys(r), func(a, b Key) int {
		return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Name, b.Name))
	})
}

// CredentialsOf returns the field that names a fetch's Secret, to read or to
// set, and nil for a fetch that takes no credentials.
func CredentialsOf(fetch *kappctrl.Fetch) **kappctrl.Ref {
	return fetch.Credentials()
}

type references map[Key]bool

func (r references) ref(kind Kind, ref *kappctrl.Ref) {
	if ref != nil && ref.Name != "" {
		r[Key{kind, ref.Name}] = true
	}
}

func (r references) step(step kappctrl.Step) {
	if sources := step.ValuesFrom(); sources != nil {
		for _, source := range *sources {
			r.source(source)
		}
	}
	r.inline(step.InlineFiles())
	for _, ref := range step.SecretRefs() {
		r.ref(Secret, ref)
	}
}

func (r references) values(entries []kappctrl.Values) {
	for _, entry := range entries {
		r.source(entry.Source())
	}
}

func (r references) source(source kappctrl.ValuesSource) {
	r.ref(ConfigMap, source.ConfigMapRef)
	if source.SecretRef != nil {
		r.ref(Secret, &kappctrl.Ref{Name: source.SecretRef.Name})
	}
}

func (r references) inline(inline *kappctrl.Inline) {
	if inline == nil {
		return
	}
	for _, source := range inline.PathsFrom {
		if key, _, err := directoryOf(source); err == nil {
			r.ref(key.Kind, &kappctrl.Ref{Name: key.Name})
		}
	}
}
