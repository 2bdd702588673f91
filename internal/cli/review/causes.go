package review

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"berth.dev/berth/internal/base/manifest"
	"berth.dev/berth/internal/cli/input"
	"berth.dev/berth/internal/cli/local"
	"berth.dev/berth/internal/packaging/render"
	"berth.dev/berth/internal/packaging/render/steps"
	"berth.dev/berth/internal/packaging/render/values"
)

// causes are the differences between the inputs of one App. A cause names a value, and never gives it.
type causes struct {
	pair
	values []changedValue
	// version is empty if the package's version is the same.
	version string
	// onlyValues is true if nothing but values differs.
	onlyValues bool
}

type changedValue struct {
	// text is the new value as a template would print it. It is empty for one that is gone.
	text, description string
}

func newCauses(p pair, files *input.Set) *causes {
	c := &causes{pair: p}
	if before, after := p.before.Package, p.after.Package; before != nil && after != nil && before.Spec.Version != after.Spec.Version {
		c.version = fmt.Sprintf("the package's version, from %s to %s", before.Spec.Version, after.Spec.Version)
	}
	sameFiles := p.before.Inputs.Files.Digest() == p.after.Inputs.Files.Digest()
	c.onlyValues = c.version == "" && sameFiles && len(p.before.Inputs.App.Spec.Template) == len(p.after.Inputs.App.Spec.Template)

	earlier := map[string]values.Setting{}
	var order []string
	eachValue(p.before, func(key string, setting values.Setting) {
		earlier[key] = setting
		order = append(order, key)
	})
	eachValue(p.after, func(key string, setting values.Setting) {
		old, had := earlier[key]
		delete(earlier, key)
		if !had || !bytes.Equal(old.Value, setting.Value) {
			c.add(printed(setting.Value), fmt.Sprintf("the value %s, in %s", setting.Path, locate(p.after, files, setting)))
		}
	})
	for _, key := range order {
		if gone, found := earlier[key]; found {
			c.add("", fmt.Sprintf("the value %s, which is no longer set", gone.Path))
		}
	}
	return c
}

// add notes a value once, though each slot has it.
func (c *causes) add(text, description string) {
	if changed := (changedValue{text, description}); !slices.Contains(c.values, changed) {
		c.values = append(c.values, changed)
	}
}

func eachValue(app *local.App, visit func(key string, setting values.Setting)) {
	for _, step := range app.Result.Trace.Steps {
		for _, value := range step.Values {
			visit(fmt.Sprint(step.Index, " ", step.Slot, " ", value.Path), value.Setting)
		}
	}
}

func printed(value json.RawMessage) string {
	var text string
	if json.Unmarshal(value, &text) != nil {
		return string(value)
	}
	return text
}

// dataSource is how a render names one key of a Secret or a ConfigMap.
var dataSource = regexp.MustCompile(`^((?:Secret|ConfigMap) \S+), key (.+)$`)

// locate returns the file and the line of a value, or else its source as a render names it.
func locate(app *local.App, files *input.Set, setting values.Setting) string {
	if match := dataSource.FindStringSubmatch(setting.Source); match != nil {
		return cmp.Or(files.LocateData(match[1], match[2], setting.Line), setting.Source)
	}
	if strings.HasPrefix(setting.Source, "inline values") {
		kind := "App "
		if app.Install != nil {
			kind = "PackageInstall "
		}
		return cmp.Or(files.LocateInline(kind+nameOf(app), setting.Path), app.Position, setting.Source)
	}
	if setting.Line > 0 {
		return fmt.Sprintf("%s:%d", setting.Source, setting.Line)
	}
	return setting.Source
}

// of returns the fields in which an object differs, each with its cause.
func (c *causes) of(before, after manifest.Document) []Field {
	var fields []Field
	step := c.firstStepThatDiffers(after.ID())
	for _, difference := range manifest.Compare(before, after) {
		fields = append(fields, Field{Path: difference.Path, Cause: cmp.Or(c.valueIn(difference), c.soleValue(), c.version, step)})
	}
	return fields
}

// valueIn returns the changed value that a field has gained the text of. A longer one is the surer.
func (c *causes) valueIn(difference manifest.Difference) string {
	var best changedValue
	for _, value := range c.values {
		encoded := base64.StdEncoding.EncodeToString([]byte(value.text))
		// A short value, such as 1, may be in a longer text by chance.
		const distinctive = 3
		isPart := len(value.text) >= distinctive && strings.Contains(difference.After, value.text) && !strings.Contains(difference.Before, value.text)
		if (difference.After == value.text || difference.After == encoded || isPart) && len(value.text) > len(best.text) {
			best = value
		}
	}
	return best.description
}

// soleValue returns the one difference between the inputs, which must then be the cause of everything.
func (c *causes) soleValue() string {
	if c.onlyValues && len(c.values) == 1 {
		return c.values[0].description
	}
	return ""
}

// firstStepThatDiffers names the step after which an object is first not what it was.
func (c *causes) firstStepThatDiffers(id manifest.ID) string {
	textAfter := func(step render.StepTrace) []byte {
		if at := slices.IndexFunc(step.After, func(doc manifest.Document) bool { return doc.ID() == id }); at >= 0 {
			return step.After[at].Text
		}
		return nil
	}
	earlier := c.before.Result.Trace.Steps
	for _, step := range c.after.Result.Trace.Steps {
		text := textAfter(step)
		at := slices.IndexFunc(earlier, func(old render.StepTrace) bool { return old.Index == step.Index && old.Slot == step.Slot })
		if text != nil && (at < 0 || !bytes.Equal(textAfter(earlier[at]), text)) {
			return steps.List(c.after.Inputs.App.Spec.Template).Title(step.Index)
		}
	}
	return ""
}
