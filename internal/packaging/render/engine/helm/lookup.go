package helm

import (
	"bytes"
	"encoding/base64"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	chart "helm.sh/helm/v4/pkg/chart/v2"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/json"

	"berth.dev/berth/internal/base/manifest"
	"berth.dev/berth/internal/packaging/render/engine"
	"berth.dev/berth/internal/packaging/render/facts"
	"berth.dev/berth/internal/packaging/render/generated"
)

// lookups answers a chart's calls of lookup, and records them.
type lookups struct {
	isOn    bool
	cluster *facts.Inquiry
	// watched returns the volatile fields that the chart's templates name.
	watched func() []string

	// regenerate names the Secrets that lookup must not find, or the chart would take its old passwords from them.
	regenerate generated.Names
	hidOne     bool
	// regenerated has those Secrets as they will be, by name.
	regenerated map[string]manifest.Document

	record []engine.Lookup
	// secrets are the values of the Secrets that were asked for by name, and listed those that came in a list.
	secrets, listed [][]byte
	warnings        []string
}

func (s Step) newLookups(loaded *chart.Chart, in engine.Input) *lookups {
	watched := func() []string {
		isField := func(before, _ []byte) bool {
			return bytes.HasSuffix(before, []byte(".")) || bytes.HasSuffix(before, []byte(`"`))
		}
		return slices.DeleteFunc(slices.Clone(facts.VolatileFields), func(field string) bool { return !mentions(loaded, in, field, isField) })
	}
	return &lookups{isOn: s.Lifecycle, cluster: in.Cluster, watched: sync.OnceValue(watched), regenerate: in.Generated.Regenerate}
}

// function returns lookup for one pass. Each call gets a new copy, which the template may change.
func (l *lookups) function(pass *generated.Pass) func(apiVersion, kind, namespace, name string) (map[string]any, error) {
	return func(apiVersion, kind, namespace, name string) (map[string]any, error) {
		nothing := map[string]any{}
		question := facts.Question{APIVersion: apiVersion, Kind: kind, Namespace: namespace, Name: name}
		if !l.isOn {
			l.warn(fmt.Sprintf("the chart calls lookup for a %s, which finds nothing, so every render is a first install; %s", kind, lifecycleHint))
			return nothing, nil
		}
		if question.IsSecret() && l.regenerate.Has(namespace, name) {
			return l.regeneratedSecret(name)
		}
		answer, _ := l.cluster.Lookup(question, l.watched())
		if answer.Error != "" {
			return nothing, errors.New(answer.Error)
		}
		l.note(question, answer, pass)
		if !answer.Found() {
			return nothing, nil
		}
		var found map[string]any
		if json.Unmarshal(answer.Object, &found) != nil {
			return nothing, fmt.Errorf("the answer for %s is no JSON object", question)
		}
		return found, nil
	}
}

func (l *lookups) warn(warning string) {
	if !slices.Contains(l.warnings, warning) {
		l.warnings = append(l.warnings, warning)
	}
}

// note records an answer for explain, and a Secret's values for the mask.
func (l *lookups) note(question facts.Question, answer facts.Answer, pass *generated.Pass) {
	// An object this large is named in the revision, but not copied into it.
	const largestRecorded = 64 << 10
	isNew := !slices.ContainsFunc(l.record, func(earlier engine.Lookup) bool { return earlier.Question == question })
	if !isNew && !question.IsSecret() {
		return
	}
	noted := engine.Lookup{Question: question}
	for _, object := range answer.Objects(question) {
		noted.Found = append(noted.Found, path.Join(object.GetNamespace(), object.GetName()))
		if question.IsSecret() && !facts.IsRecord(question, object) {
			l.noteSecret(question, generated.DataOf(&object), isNew, pass)
		}
		if !question.IsList() && len(answer.Object) <= largestRecorded {
			unstructured.RemoveNestedField(object.Object, "metadata", "managedFields")
			noted.Object, _ = json.Marshal(object.Object)
		}
	}
	if isNew {
		l.record = append(l.record, noted)
	}
}

func (l *lookups) noteSecret(question facts.Question, data map[string]string, isNew bool, pass *generated.Pass) {
	for _, key := range slices.Sorted(maps.Keys(data)) {
		value := []byte(data[key])
		switch {
		case !question.IsList():
			pass.LookedUp(value)
			if isNew {
				l.secrets = append(l.secrets, value)
			}
		case isNew:
			l.listed = append(l.listed, value)
		}
	}
}

// secretsFor returns what must be masked in later messages about a chart's output.
// Of a list it keeps what the chart printed, so that a revision does not copy every Secret in sight.
func (l *lookups) secretsFor(rendered map[string]string) [][]byte {
	secrets := slices.Clone(l.secrets)
	if len(l.listed) == 0 {
		return secrets
	}
	output := []byte(strings.Join(slices.Collect(maps.Values(rendered)), "\n"))
	for _, value := range l.listed {
		if bytes.Contains(output, value) || bytes.Contains(output, base64.StdEncoding.AppendEncode(nil, value)) {
			secrets = append(secrets, value)
		}
	}
	return secrets
}

// regeneratedSecret returns a Secret as the cluster will hold it once it has new values, or else nothing.
func (l *lookups) regeneratedSecret(name string) (map[string]any, error) {
	l.hidOne = true
	doc, isRendered := l.regenerated[name]
	if !isRendered {
		return map[string]any{}, nil
	}
	object, err := doc.Unstructured()
	if err != nil {
		return nil, err
	}
	data := map[string]any{}
	for key, text := range generated.DataOf(object) {
		data[key] = base64.StdEncoding.EncodeToString([]byte(text))
	}
	object.Object["data"] = data
	delete(object.Object, "stringData")
	return object.Object, nil
}
