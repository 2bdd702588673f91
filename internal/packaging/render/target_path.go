package render

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"sigs.k8s.io/yaml"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	"berth.dev/berth/internal/packaging/references"
	"berth.dev/berth/internal/packaging/render/engine"
	"berth.dev/berth/internal/packaging/render/facts"
	"berth.dev/berth/internal/packaging/render/steps"
	"berth.dev/berth/internal/packaging/render/values"
)

const maxTargetDepth = 100

var listIndex = regexp.MustCompile(`\[\d+\]`)

// oneValue is what a source with a targetPath gives. Its JSON is nil if an optional source is missing.
type oneValue struct {
	json   json.RawMessage
	from   string
	secret bool
}

// readOne returns a file that has a source's one value at its targetPath.
func (r *run) readOne(source kappctrl.ValuesSource) ([]values.File, error) {
	if err := checkTargetPath(source.TargetPath); err != nil {
		return nil, err
	}
	var value oneValue
	var err error
	switch entry, key := entryOf(source); {
	case source.ObjectRef != nil:
		value, err = r.readField(r.fieldOf(*source.ObjectRef), source.Optional)
	case key != "":
		value, err = r.readKey(entry, key, source.Optional)
	default:
		err = errors.New("targetPath takes one value, so it needs secretRef.key, configMapRef.key or objectRef")
	}
	if err != nil || value.json == nil {
		return nil, err
	}
	if value.secret {
		// As JSON it is one scalar to the masker, whatever the text would mean as YAML.
		r.addSecrets(engine.Output{Secrets: [][]byte{value.json}})
	}
	text, err := yaml.JSONToYAML(nest(source.TargetPath, value.json))
	return []values.File{{Name: value.from, Text: text, Secret: value.secret, Generated: true, Integers: true}}, err
}

func checkTargetPath(path string) error {
	switch depth := len(nameElement.FindAllString(path, maxTargetDepth+1)); {
	case depth == 0:
		return errors.New("needs a targetPath, such as database.host, to say where the value goes")
	case depth > maxTargetDepth:
		return fmt.Errorf("targetPath is deeper than the limit of %d keys", maxTargetDepth)
	case listIndex.MatchString(path):
		return fmt.Errorf("targetPath %q names an item of a list, and lists replace each other whole; name a key of a map", path)
	}
	return nil
}

// nest puts a value below the keys of a path.
func nest(path string, value json.RawMessage) json.RawMessage {
	for _, element := range slices.Backward(nameElement.FindAllString(path, -1)) {
		value = toJSON(map[string]json.RawMessage{strings.ReplaceAll(element, `\.`, "."): value})
	}
	return value
}

// entryOf returns the Secret or ConfigMap that a source names, and its key. Both are empty for any other source.
func entryOf(source kappctrl.ValuesSource) (entry references.Key, key string) {
	switch {
	case source.SecretRef != nil:
		return references.Key{Kind: references.Secret, Name: source.SecretRef.Name}, source.SecretRef.Key
	case source.ConfigMapRef != nil:
		return references.Key{Kind: references.ConfigMap, Name: source.ConfigMapRef.Name}, source.ConfigMapRef.Key
	}
	return references.Key{}, ""
}

func (r *run) readKey(entry references.Key, key string, optional bool) (oneValue, error) {
	data, err := r.Store.Get(entry)
	text, found := data[key]
	from := r.entryName(entry) + ", key " + key
	switch {
	case !found && optional:
		return oneValue{}, nil
	case err != nil:
		return oneValue{}, err
	case !found:
		return oneValue{}, fmt.Errorf("%s", r.Store.MissingKey(entry, key))
	case !utf8.Valid(text):
		return oneValue{}, fmt.Errorf("%s is not UTF-8 text, so it cannot be a value; store it in base64", from)
	}
	return oneValue{json: toJSON(string(text)), from: from, secret: entry.Kind == references.Secret}, nil
}

func (r *run) readField(field facts.Field, optional bool) (oneValue, error) {
	if object := field.Object; object.APIVersion == "" || object.Kind == "" || object.Name == "" {
		return oneValue{}, errors.New("objectRef needs an apiVersion, a kind and a name")
	}
	if err := field.Check(); err != nil {
		return oneValue{}, fmt.Errorf("objectRef: %w", err)
	}
	cluster := r.newInquiry()
	answer, answered := cluster.Field(field)
	if !answered {
		return oneValue{}, r.ask(cluster.Open())
	}
	r.assume(cluster.Assumptions())
	value := oneValue{json: facts.ValueAt(answer.Object, field.Path), from: field.String(), secret: field.Object.IsSecret()}
	switch {
	// A refusal is never optional, or a lost permission would silently take the value away.
	case answer.Error != "":
		return oneValue{}, fmt.Errorf("%s cannot be read: %s", field, answer.Error)
	case value.json != nil || optional:
		return value, nil
	case answer.Found():
		return oneValue{}, fmt.Errorf("%s is not set, or is several fields; correct fieldPath, or set optional: true", field)
	case r.HasCluster:
		return oneValue{}, fmt.Errorf("%s: the object does not exist; name its App in dependsOn, or set optional: true", field)
	}
	return oneValue{}, fmt.Errorf("%s: there is no cluster to read it from; add the object to the input with -f", field)
}

func (in Inputs) fieldOf(ref kappctrl.ObjectRef) facts.Field {
	namespace := cmp.Or(ref.Namespace, in.ClusterNamespace, in.App.Namespace)
	return facts.Field{Object: Question{APIVersion: ref.APIVersion, Kind: ref.Kind, Namespace: namespace, Name: ref.Name}, Path: ref.FieldPath}
}

// ObjectFields returns the fields that the App's steps and slots take values from, in order.
func (in Inputs) ObjectFields() []facts.Field {
	var sources []kappctrl.ValuesSource
	for _, step := range in.App.Spec.Template {
		sources = append(sources, steps.ValuesOf(step)...)
	}
	for _, slot := range in.App.Spec.Slots {
		for _, entry := range slot.Values {
			sources = append(sources, entry.Source())
		}
	}
	var fields []facts.Field
	for _, source := range sources {
		if source.ObjectRef != nil {
			fields = append(fields, in.fieldOf(*source.ObjectRef))
		}
	}
	slices.SortFunc(fields, func(a, b facts.Field) int { return cmp.Compare(a.String(), b.String()) })
	return slices.Compact(fields)
}
