package review

import (
	"bytes"
	"context"
	"encoding/base64"
	"reflect"
	"strings"

	"berth.dev/berth/internal/base/manifest"
	"berth.dev/berth/internal/cli/local"
	"berth.dev/berth/internal/packaging/deploy/revision"
	"berth.dev/berth/internal/packaging/pipeline"
)

// placeholder stands for text that differs between two renders of the same inputs.
const placeholder = "<random>"

// steadyRevision returns an App's objects without what is random in them. It is empty for an App that was not rendered.
// Generated values in Secrets need no placeholder: the later side was given those of the earlier, as a cluster would keep them.
func steadyRevision(ctx context.Context, app *local.App) (*revision.Revision, error) {
	if !app.Rendered() {
		return &revision.Revision{}, nil
	}
	steady := *app.Build.Revision
	again, err := app.Build.RenderWithOwnValues(ctx)
	if err != nil {
		return nil, err
	}
	if len(again.Objects) == len(steady.Objects) {
		steady.Objects = nil
		for i, doc := range app.Build.Revision.Objects {
			steady.Objects = append(steady.Objects, steadyDocument(doc, again.Objects[i]))
		}
	}
	objects, err := pipeline.WithAllTraffic(&steady)
	if err != nil {
		return nil, err
	}
	steady.Objects, err = objects.Flatten()
	return &steady, err
}

func steadyDocument(first, second manifest.Document) manifest.Document {
	if bytes.Equal(first.Text, second.Text) {
		return first
	}
	object, err := first.Unstructured()
	other, otherErr := second.Unstructured()
	if err != nil || otherErr != nil {
		return first
	}
	steadyValue(object.Object, other.Object)
	// A Secret's data must still be base64.
	if data, isMap := object.Object["data"].(map[string]any); isMap && first.Kind == "Secret" {
		for key, value := range data {
			if value == placeholder {
				data[key] = base64.StdEncoding.EncodeToString([]byte(placeholder))
			}
		}
	}
	// The rest of a name tells one Job from another.
	if first.Name != second.Name {
		object.SetName(commonWords(first.Name, second.Name) + placeholder)
	}
	steady, err := manifest.FromUnstructured(object)
	if err != nil {
		return first
	}
	return steady
}

// steadyValue returns first, with the placeholder wherever second differs. It changes first.
func steadyValue(first, second any) any {
	switch value := first.(type) {
	case map[string]any:
		others, _ := second.(map[string]any)
		for key, field := range value {
			value[key] = steadyValue(field, others[key])
		}
		return value
	case []any:
		if others, _ := second.([]any); len(others) == len(value) {
			for i, item := range value {
				value[i] = steadyValue(item, others[i])
			}
			return value
		}
	}
	if reflect.DeepEqual(first, second) {
		return first
	}
	return placeholder
}

// commonWords returns the whole words, each with its dash, that two names start with.
func commonWords(a, b string) string {
	common := ""
	for word := range strings.SplitAfterSeq(a, "-") {
		if !strings.HasSuffix(word, "-") || !strings.HasPrefix(b, common+word) {
			break
		}
		common += word
	}
	return common
}
