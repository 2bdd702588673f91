package ytt

import (
	"bytes"
	"fmt"
	"slices"

	"carvel.dev/ytt/pkg/cmd/template"
	"carvel.dev/ytt/pkg/yamlmeta"

	"berth.dev/berth/internal/packaging/render/values"
)

// defaults asks ytt for the data values that its files give: first the
// package's own, then what the inline files change.
func (s Step) defaults(sources []source) []values.Setting {
	own := slices.DeleteFunc(slices.Clone(sources), func(file source) bool { return file.isInline })
	settings := s.dataValues(own)
	if len(own) == len(sources) {
		return settings
	}
	before := map[string][]byte{}
	for _, setting := range settings {
		before[setting.Path.String()] = setting.Value
	}
	for _, setting := range s.dataValues(sources) {
		if !bytes.Equal(before[setting.Path.String()], setting.Value) {
			// An inline file may be a Secret, and may have computed the value from anything in it.
			setting.Secret = true
			settings = append(settings, setting)
		}
	}
	return settings
}

func (s Step) dataValues(sources []source) []values.Setting {
	options := s.options(nil)
	options.DataValuesFlags.Inspect = true
	options.DataValuesFlags.SkipValidation = true
	result, _ := runBesideOthers(func() template.Output { return run(options, sources) })
	if result.Err != nil || len(result.DocSet.Items) == 0 || result.DocSet.Items[0] == nil {
		return nil
	}
	paths := map[string]string{}
	for _, file := range sources {
		paths[file.name] = file.path
	}
	root, _ := result.DocSet.Items[0].Value.(*yamlmeta.Map)
	return flatten(root, nil, paths)
}

func flatten(node *yamlmeta.Map, prefix values.Path, paths map[string]string) (settings []values.Setting) {
	if node == nil {
		return nil
	}
	for _, item := range node.Items {
		path := prefix.Child(fmt.Sprint(item.Key))
		if inner, ok := item.Value.(*yamlmeta.Map); ok && len(inner.Items) > 0 {
			settings = append(settings, flatten(inner, path, paths)...)
			continue
		}
		var printed bytes.Buffer
		if yamlmeta.NewJSONPrinter(&printed).Print(&yamlmeta.Document{Value: item.Value}) != nil {
			continue
		}
		setting := values.Setting{Path: path, Value: bytes.TrimSpace(printed.Bytes()), Source: "the step's data values"}
		if at := item.Position; at.IsKnown() && paths[at.GetFile()] != "" {
			setting.Source = paths[at.GetFile()]
			setting.Line = at.LineNum()
		}
		settings = append(settings, setting)
	}
	return settings
}
