package render

import (
	"bytes"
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
	"berth.dev/berth/internal/packaging/render/steps"
)

var (
	entryPath = regexp.MustCompile(`^metadata\.(labels|annotations)(?:\[['"](.*)['"]\]|\.(.+))$`)
	// Dots nest in an item's name, unless a backslash escapes them.
	nameElement = regexp.MustCompile(`(?:\\.|[^.])+`)
)

// downwardValues returns one values document for each item.
func downwardValues(in Inputs, slot steps.Slot, items []kappctrl.DownwardAPIItem) ([]byte, error) {
	var docs [][]byte
	for i, item := range items {
		value, err := downwardValue(in, slot, item)
		if err == nil && !nameElement.MatchString(item.Name) {
			err = errors.New("needs a name")
		}
		if err != nil {
			return nil, fmt.Errorf("downwardAPI.items[%d]: %w", i, err)
		}
		for _, element := range slices.Backward(nameElement.FindAllString(item.Name, -1)) {
			value = toJSON(map[string]json.RawMessage{strings.ReplaceAll(element, `\.`, "."): value})
		}
		doc, err := yaml.JSONToYAML(value)
		if err != nil {
			return nil, err
		}
		docs = append(docs, doc)
	}
	return bytes.Join(docs, []byte("---\n")), nil
}

func downwardValue(in Inputs, slot steps.Slot, item kappctrl.DownwardAPIItem) (json.RawMessage, error) {
	switch {
	case count(item.FieldPath != "", item.KubernetesVersion != nil, item.KappControllerVersion != nil, item.KubernetesAPIs != nil) != 1:
		return nil, errors.New("needs one of fieldPath, kubernetesVersion, kappControllerVersion or kubernetesAPIs")
	case item.KubernetesVersion != nil:
		return toJSON(pinnedOr(item.KubernetesVersion, strings.TrimPrefix(in.Cluster.version(), "v"))), nil
	case item.KappControllerVersion != nil:
		return toJSON(pinnedOr(item.KappControllerVersion, buildinfo.KappController)), nil
	case item.KubernetesAPIs != nil && len(item.KubernetesAPIs.GroupVersions) > 0:
		return toJSON(item.KubernetesAPIs.GroupVersions), nil
	case item.KubernetesAPIs != nil:
		return toJSON(in.Cluster.groupVersions()), nil
	case item.FieldPath == "slot.name":
		return toJSON(slot.Name), nil
	case item.FieldPath == "slot.slug":
		return toJSON(slot.Slug), nil
	}
	return metadataField(in.App, item.FieldPath)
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

func pinnedOr(pin *kappctrl.PinnedVersion, actual string) string {
	if pin != nil && pin.Version != "" {
		return pin.Version
	}
	return actual
}

func count(conditions ...bool) (n int) {
	for _, holds := range conditions {
		if holds {
			n++
		}
	}
	return n
}

func (c Cluster) version() string {
	if c.Version == "" {
		return "v" + buildinfo.Kubernetes
	}
	return c.Version
}

// groupVersions leaves out the entries that name a kind.
func (c Cluster) groupVersions() []string {
	return slices.DeleteFunc(append([]string{}, c.APIs...), func(api string) bool {
		last := api[strings.LastIndex(api, "/")+1:]
		return last != strings.ToLower(last)
	})
}
