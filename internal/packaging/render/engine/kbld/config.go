package kbld

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/google/go-containerregistry/pkg/name"
	strictjson "sigs.k8s.io/json"
	"sigs.k8s.io/yaml"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	"berth.dev/berth/internal/base/manifest"
	"berth.dev/berth/internal/base/versions"
	"berth.dev/berth/internal/packaging/render/engine"
)

const (
	lockIDAnnotation      = "kbld.carvel.dev/id"
	lockOriginsAnnotation = "kbld.carvel.dev/origins"
)

// config is all of a run's Config documents and locks. The first match wins in each list.
type config struct {
	overrides []override
	rules     []searchRule
	resolved  map[string]string
}

type configDocument struct {
	APIVersion             string            `json:"apiVersion"`
	Kind                   string            `json:"kind"`
	Metadata               json.RawMessage   `json:"metadata"`
	MinimumRequiredVersion string            `json:"minimumRequiredVersion"`
	Overrides              []override        `json:"overrides"`
	SearchRules            []searchRule      `json:"searchRules"`
	Keys                   []string          `json:"keys"`
	Sources                []json.RawMessage `json:"sources"`
	Destinations           []json.RawMessage `json:"destinations"`
}

type override struct {
	imageMatcher

	NewImage    string   `json:"newImage"`
	Preresolved bool     `json:"preresolved"`
	Origins     []origin `json:"origins"`
	// TagSelection picks the tag of NewImage, which then has none.
	TagSelection *kappctrl.VersionSelection `json:"tagSelection"`
}

func (o override) check() error {
	switch {
	case o.imageMatcher == (imageMatcher{}) || o.NewImage == "":
		return errors.New("needs newImage, and image or imageRepo")
	case o.TagSelection == nil || o.Preresolved:
		return nil
	case o.TagSelection.Semver == nil:
		return errors.New(`needs semver in its tagSelection, such as {semver: {constraints: ">=1.0.0"}}`)
	}
	if _, err := name.NewRepository(o.NewImage); err != nil {
		return errors.New("has a tagSelection, so its newImage must be a repository with no tag or digest")
	}
	if _, err := versions.ParseRange(o.TagSelection.Semver.Constraints); err != nil {
		return fmt.Errorf("has a wrong tagSelection: %w", err)
	}
	return nil
}

type imagesLock struct {
	Images []struct {
		Image       string            `json:"image"`
		Annotations map[string]string `json:"annotations"`
	} `json:"images"`
}

func isConfig(doc manifest.Document) bool {
	return doc.APIVersion == "kbld.k14s.io/v1alpha1" &&
		slices.Contains([]string{"Config", "ImageOverrides", "ImageKeys", "Sources", "ImageDestinations"}, doc.Kind)
}

func readConfig(docs manifest.Stream, out *engine.Output) (c config, objects manifest.Stream, err error) {
	for _, doc := range docs {
		switch {
		case isConfig(doc):
			err = c.addConfig(doc, out)
		case doc.APIVersion == "imgpkg.carvel.dev/v1alpha1" && doc.Kind == "ImagesLock":
			err = c.addLock(doc)
		default:
			objects = append(objects, doc)
		}
		if err != nil {
			return c, nil, fmt.Errorf("a document of kind %s: %w", doc.Kind, err)
		}
	}
	c.rules = append(c.rules, ruleForKey("image"))
	return c, objects, nil
}

func (c *config) addConfig(doc manifest.Document, out *engine.Output) error {
	data, err := doc.JSON()
	if err != nil {
		return err
	}
	var parsed configDocument
	unknown, err := strictjson.UnmarshalStrict(data, &parsed, strictjson.DisallowUnknownFields)
	if err != nil {
		return err
	}
	for _, field := range unknown {
		out.Warnings = append(out.Warnings, fmt.Sprintf("kbld %s: %s is ignored", doc.Kind, field))
	}
	if len(parsed.Sources)+len(parsed.Destinations) > 0 {
		out.Warnings = append(out.Warnings, fmt.Sprintf("kbld %s: sources and destinations are ignored, because berth builds no images; build first, and ship the lock", doc.Kind))
	}
	for i, o := range parsed.Overrides {
		if err := o.check(); err != nil {
			return fmt.Errorf("overrides[%d] %w", i, err)
		}
	}
	if slices.ContainsFunc(parsed.SearchRules, func(r searchRule) bool { return r.KeyMatcher == nil && r.ValueMatcher == nil }) {
		return errors.New("each of searchRules needs a keyMatcher or a valueMatcher")
	}
	c.overrides = append(c.overrides, parsed.Overrides...)
	c.rules = append(c.rules, parsed.SearchRules...)
	for _, key := range parsed.Keys {
		c.rules = append(c.rules, ruleForKey(key))
	}
	return nil
}

func (c *config) addLock(doc manifest.Document) error {
	var lock imagesLock
	if err := yaml.Unmarshal(doc.Text, &lock); err != nil {
		return err
	}
	for i, entry := range lock.Images {
		digest, err := name.NewDigest(entry.Image)
		if err != nil {
			return fmt.Errorf("images[%d]: %q is not of the form NAME@sha256:DIGEST", i, entry.Image)
		}
		o := override{imageMatcher: imageMatcher{Image: entry.Annotations[lockIDAnnotation]}, NewImage: digest.Name(), Preresolved: true}
		if err := yaml.Unmarshal([]byte(entry.Annotations[lockOriginsAnnotation]), &o.Origins); err != nil {
			return fmt.Errorf("images[%d]: annotation %s: %w", i, lockOriginsAnnotation, err)
		}
		c.overrides = append(c.overrides, o)
	}
	return nil
}
