package render

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"

	"sigs.k8s.io/yaml"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	"berth.dev/berth/internal/packaging/references"
	"berth.dev/berth/internal/packaging/render/engine"
	"berth.dev/berth/internal/packaging/render/steps"
	"berth.dev/berth/internal/packaging/render/values"
)

// gatherValues gives a call its values: the step's, and then the slot's.
func (r *run) gatherValues(c *call) error {
	var deliveries []steps.Delivery
	for i, source := range steps.ValuesOf(c.setup.Step) {
		field := cmp.Or(r.Fields[ValuesIndex{c.index, i}], fmt.Sprintf("valuesFrom[%d]", i))
		deliveries = append(deliveries, steps.Delivery{Step: c.index, Source: source, Field: field})
	}
	for _, delivery := range append(deliveries, c.slot.Values...) {
		if delivery.Step != c.index {
			continue
		}
		files, err := r.deliver(c, delivery)
		if err != nil {
			return err
		}
		c.input.Values = append(c.input.Values, files...)
	}
	return nil
}

// deliver returns the part of a source that is meant for the step.
func (r *run) deliver(c *call, delivery steps.Delivery) ([]values.File, error) {
	files, err := r.read(c, delivery.Source, delivery.Field)
	if err != nil {
		return nil, err
	}
	for i, file := range files {
		if err := c.checkHeader(file); err != nil {
			return nil, err
		}
		if files[i], err = partFor(delivery.Source, file); err != nil {
			return nil, err
		}
	}
	return files, nil
}

// partFor applies a source's under and without to one of its files.
func partFor(source kappctrl.ValuesSource, file values.File) (values.File, error) {
	var err error
	if source.Under != "" {
		file, err = file.Under(source.Under)
	}
	if err == nil && len(source.Without) > 0 {
		file, err = file.Without(source.Without)
	}
	return file, err
}

// read returns a source's files, whole and checked.
func (r *run) read(c *call, source kappctrl.ValuesSource, field string) (files []values.File, err error) {
	switch {
	case count(source.SecretRef != nil, source.ConfigMapRef != nil, source.ObjectRef != nil, source.Path != "", source.DownwardAPI != nil, source.Inline != nil) != 1:
		return nil, fmt.Errorf("%s needs one of secretRef, configMapRef, objectRef, path, downwardAPI or inline", field)
	case source.TargetPath != "" || source.ObjectRef != nil:
		files, err = r.readOne(source)
	case source.SecretRef != nil || source.ConfigMapRef != nil:
		files, err = r.readEntry(c, source)
	case source.Path == engine.StreamPath:
		files, err = r.readStream(c)
	case source.Path != "":
		files, err = r.readPath(c, source.Path)
	case source.DownwardAPI != nil:
		files = []values.File{{Name: "downwardAPI in " + field, Generated: true}}
		cluster := r.newInquiry()
		files[0].Text, err = downward{app: r.App, slot: c.slot, cluster: cluster}.values(source.DownwardAPI.Items)
		r.assume(cluster.Assumptions())
	default:
		files = []values.File{{Name: "inline values in " + field, Generated: true, Integers: source.Integers}}
		files[0].Text, err = yaml.JSONToYAML(source.Inline.Raw)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", field, err)
	}
	for i := range files {
		if files[i], err = files[i].Checked(); err != nil {
			return nil, err
		}
	}
	return files, nil
}

func (r *run) readEntry(c *call, source kappctrl.ValuesSource) (files []values.File, err error) {
	entry, key := entryOf(source)
	data, err := r.Store.Get(entry)
	keys, found := data.Select(key)
	if source.Optional && (err != nil || !found) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	if !found {
		c.setup.Warn("%s; every key is read", r.Store.MissingKey(entry, key))
	}
	for _, key := range keys {
		file := values.File{Name: r.entryName(entry) + ", key " + key, Text: data[key], Secret: entry.Kind == references.Secret}
		if flag, ok := r.Flags[entry.Name]; ok {
			file.Name = flag.Name
			file.Assignment = flag.Assignment
			file.Syntax = flag.Syntax
			file.Generated = flag.Assignment != ""
		}
		files = append(files, file)
	}
	return files, nil
}

func (r *run) entryName(entry references.Key) string {
	return fmt.Sprintf("%s %s/%s", entry.Kind, r.Store.Namespace, entry.Name)
}

func (r *run) readStream(c *call) ([]values.File, error) {
	if !c.input.HasStream {
		return nil, engine.ErrNoStream
	}
	c.valuesReadStream = true
	stream := c.input.Stream
	if steps.KeepsStream(c.setup.Step) {
		_, stream = partition(stream)
	}
	// An earlier step may have computed these from any Secret.
	return []values.File{{Name: "the previous step's output", Text: stream.YAML(), Generated: true, Secret: r.hasSecrets()}}, nil
}

func (r *run) readPath(c *call, name string) (files []values.File, err error) {
	selected, err := engine.Select(c.input.Files, name, ".yml", ".yaml")
	for _, file := range selected {
		files = append(files, values.File{Name: file.Path, Text: file.Data, Secret: r.isSecret(file.Data)})
	}
	return files, err
}

var dataValuesHeader = regexp.MustCompile(`(?m)^#@data/values\b`)

// checkHeader catches a ytt file that was given as plain values.
func (c *call) checkHeader(file values.File) error {
	if !dataValuesHeader.Match(file.Text) {
		return nil
	}
	problem := file.Name + " starts with #@data/values, which makes it a ytt file, but it is read as plain values\n  " +
		"remove that line, or annotate the install with ext.packaging.carvel.dev/ytt-data-values-overlays and send it to a ytt step"
	if c.kind.ReadsDataValuesHeader {
		return errors.New(problem)
	}
	c.setup.Warn("%s", problem)
	return nil
}
