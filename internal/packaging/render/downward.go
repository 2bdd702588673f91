package render

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	"berth.dev/berth/internal/base/buildinfo"
	"berth.dev/berth/internal/base/suggest"
	"berth.dev/berth/internal/packaging/render/facts"
	"berth.dev/berth/internal/packaging/render/steps"
)

var (
	entryPath = regexp.MustCompile(`^metadata\.(labels|annotations)(?:\[['"](.*)['"]\]|\.(.+))$`)
	// Dots nest in an item's name, unless a backslash escapes them.
	nameElement = regexp.MustCompile(`(?:\\.|[^.])+`)
)

// downward is what downwardAPI items can read.
type downward struct {
	app     *kappctrl.App
	slot    steps.Slot
	cluster *facts.Inquiry
}

// values returns one values document for each item.
func (d downward) values(items []kappctrl.DownwardAPIItem) ([]byte, error) {
	var docs [][]byte
	for i, item := range items {
		value, err := d.value(item)
		if err == nil && !nameElement.MatchString(item.Name) {
			err = errors.New("needs a name")
		}
		if err != nil {
			return nil, fmt.Errorf("downwardAPI.items[%d]: %w", i, err)
		}
		doc, err := yaml.JSONToYAML(nest(item.Name, value))
		if err != nil {
			return nil, err
		}
		docs = append(docs, doc)
	}
	return bytes.Join(docs, []byte("---\n")), nil
}

func (d downward) value(item kappctrl.DownwardAPIItem) (json.RawMessage, error) {
	switch {
	case count(item.FieldPath != "", item.KubernetesVersion != nil, item.KappControllerVersion != nil, item.KubernetesAPIs != nil) != 1:
		return nil, errors.New("needs one of fieldPath, kubernetesVersion, kappControllerVersion or kubernetesAPIs")
	case item.KubernetesVersion != nil && item.KubernetesVersion.Version != "":
		return toJSON(item.KubernetesVersion.Version), nil
	case item.KubernetesVersion != nil:
		return toJSON(plainVersion(d.cluster.Version())), nil
	case item.KappControllerVersion != nil:
		return toJSON(cmp.Or(item.KappControllerVersion.Version, buildinfo.KappController)), nil
	case item.KubernetesAPIs != nil && len(item.KubernetesAPIs.GroupVersions) > 0:
		return toJSON(item.KubernetesAPIs.GroupVersions), nil
	case item.KubernetesAPIs != nil:
		return toJSON(groupVersions(d.cluster.APIs())), nil
	case item.FieldPath == "slot.name":
		return toJSON(d.slot.Name), nil
	case item.FieldPath == "slot.slug":
		return toJSON(d.slot.Slug), nil
	}
	return metadataField(d.app, item.FieldPath)
}

func metadataField(app *kappctrl.App, path string) (json.RawMessage, error) {
	entries := map[string]map[string]string{"labels": app.Labels, "annotations": app.Annotations}
	switch path {
	case "metadata.name":
		return toJSON(app.Name), nil
	case "metadata.namespace":
		return toJSON(app.Namespace), nil
	case "metadata.uid":
		return toJSON(app.UID), nil
	case "metadata.labels", "metadata.annotations":
		if all := entries[strings.TrimPrefix(path, "metadata.")]; all != nil {
			return toJSON(all), nil
		}
		return json.RawMessage("{}"), nil
	}
	match := entryPath.FindStringSubmatch(path)
	if match == nil {
		known := []string{"metadata.name", "metadata.namespace", "metadata.uid", "metadata.labels", "metadata.annotations", "slot.name", "slot.slug"}
		return nil, fmt.Errorf("fieldPath %q is not supported%s", path, suggest.Hint(path, known))
	}
	key := strings.ReplaceAll(match[2]+match[3], `\.`, ".")
	value, ok := entries[match[1]][key]
	if !ok {
		return nil, fmt.Errorf("%q not found among the App's %s; an install's %[2]s are not copied to its App", key, match[1])
	}
	return toJSON(value), nil
}

func toJSON[T ~string | []string | map[string]string | map[string]json.RawMessage](value T) json.RawMessage {
	data, _ := json.Marshal(value)
	return data
}

// count returns how many of the conditions hold.
func count(conditions ...bool) (n int) {
	for _, holds := range conditions {
		if holds {
			n++
		}
	}
	return n
}

// groupVersions leaves out the APIs that name a kind.
func groupVersions(apis []string) []string {
	return slices.DeleteFunc(append([]string{}, apis...), func(api string) bool {
		last := api[strings.LastIndex(api, "/")+1:]
		return last != strings.ToLower(last)
	})
}

// plainVersion returns 1.30.2 for v1.30.2-eks-1552ad0. To a template that compares
// versions, a provider's suffix would make the cluster older than 1.30.2.
func plainVersion(version string) string {
	version = strings.TrimPrefix(version, "v")
	if suffix := strings.IndexAny(version, "-+"); suffix >= 0 {
		return version[:suffix]
	}
	return version
}

func downwardItems(step kappctrl.Step) []kappctrl.DownwardAPIItem {
	var items []kappctrl.DownwardAPIItem
	for _, source := range steps.ValuesOf(step) {
		if source.DownwardAPI != nil {
			items = append(items, source.DownwardAPI.Items...)
		}
	}
	return items
}
