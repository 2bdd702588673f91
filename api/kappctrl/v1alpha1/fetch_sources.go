package v1alpha1

import (
	"reflect"
	"strings"
)

// SourceSpec is the settings of one kind of source. A field of Fetch whose type
// has this method is a kind of source; no list of them needs to be kept.
// +kubebuilder:object:generate=false
type SourceSpec interface {
	// Credentials returns the field that names the source's Secret, to read or to set. It is nil if there is no such field.
	Credentials() **Ref
}

// Sources returns the sources that are set, by the names of their fields. A valid Fetch has exactly one.
func (f Fetch) Sources() map[string]SourceSpec {
	sources := map[string]SourceSpec{}
	for field, value := range reflect.ValueOf(f).Fields() {
		spec, isSource := reflect.TypeAssert[SourceSpec](value)
		if isSource && !value.IsNil() {
			name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
			sources[name] = spec
		}
	}
	return sources
}

// Credentials is that of the fetch's one source, and nil if it has none or several.
func (f Fetch) Credentials() **Ref {
	if source := f.onlySource(); source != nil {
		return source.Credentials()
	}
	return nil
}

// TakesPullSecret says whether the source gets the namespace's image pull
// credentials when it names no Secret, as it does under kapp-controller.
func (f Fetch) TakesPullSecret() bool {
	_, takes := f.onlySource().(interface{ takesPullSecret() })
	return takes
}

func (f Fetch) onlySource() SourceSpec {
	sources := f.Sources()
	for _, source := range sources {
		if len(sources) == 1 {
			return source
		}
	}
	return nil
}
