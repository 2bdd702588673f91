package kbld

import (
	"cmp"
	"reflect"
	"slices"
	"strings"

	"github.com/google/go-containerregistry/pkg/name"
	"sigs.k8s.io/yaml"

	"berth.dev/berth/internal/base/versions"
)

type imageState int

const (
	pinned imageState = iota
	tagged
	malformed
)

// image is what a reference became, in the form of the annotation.
type image struct {
	URL     string   `json:"url"`
	Origins []origin `json:"origins,omitempty"`
	state   imageState
	// query is what the caller must look up for a tagged image.
	query string
}

// origin is one step in an image's history. One field is set.
type origin struct {
	Git *struct {
		RemoteURL string   `json:"remoteURL"`
		SHA       string   `json:"sha"`
		Dirty     bool     `json:"dirty"`
		Tags      []string `json:"tags,omitempty"`
	} `json:"git,omitempty"`
	Local *struct {
		Path string `json:"path"`
	} `json:"local,omitempty"`
	Tagged *struct {
		Tags []string `json:"tags"`
	} `json:"tagged,omitempty"`
	PlatformSelected map[string]string `json:"platformSelected,omitempty"`
	Resolved         *reference        `json:"resolved,omitempty"`
	Preresolved      *reference        `json:"preresolved,omitempty"`
}

type reference struct {
	URL string `json:"url"`
	Tag string `json:"tag,omitempty"`
}

// imageMatcher matches a whole reference, or one without its tag and digest.
type imageMatcher struct {
	Image     string `json:"image"`
	ImageRepo string `json:"imageRepo"`
}

func (m imageMatcher) matches(url string) bool {
	if m.Image != "" {
		return m.Image == url
	}
	repository, _, _ := strings.Cut(url, "@")
	if colon := strings.LastIndex(repository, ":"); colon > strings.LastIndex(repository, "/") {
		repository = repository[:colon]
	}
	return m.ImageRepo != "" && m.ImageRepo == repository
}

func (c config) resolve(url string) image {
	if at := slices.IndexFunc(c.overrides, func(o override) bool { return o.matches(url) }); at >= 0 {
		o := c.overrides[at]
		switch {
		case o.Preresolved:
			return image{URL: o.NewImage, Origins: withPreresolved(o.Origins, o.NewImage)}
		case o.TagSelection != nil:
			return c.selectTag(url, o)
		}
		url = o.NewImage
	}
	parsed, err := name.ParseReference(url)
	if err != nil {
		return image{URL: url, state: malformed}
	}
	if _, isDigest := parsed.(name.Digest); isDigest {
		return image{URL: parsed.Name()}
	}
	if digest, ok := c.resolved[url]; ok {
		return image{URL: digest, Origins: []origin{{Resolved: &reference{URL: url, Tag: parsed.Identifier()}}}}
	}
	return image{URL: url, state: tagged, query: url}
}

// selectTag returns the image whose tag the caller has picked. Until then, the
// reference stays as it was written, since newImage alone would mean "latest".
func (c config) selectTag(url string, o override) image {
	query := versions.TagQuery(o.NewImage, *o.TagSelection.Semver)
	answer, isResolved := c.resolved[query]
	if !isResolved {
		return image{URL: url, state: tagged, query: query}
	}
	withTag, digest, _ := strings.Cut(answer, "@")
	colon := strings.LastIndex(withTag, ":")
	if colon < 0 {
		return image{URL: answer, state: malformed}
	}
	tag := withTag[colon+1:]
	selected := &reference{URL: o.NewImage + ":" + tag, Tag: tag}
	return image{URL: withTag[:colon] + "@" + digest, Origins: []origin{{Resolved: selected}}}
}

// withPreresolved records the lock as an origin, unless an earlier run of kbld did.
func withPreresolved(origins []origin, url string) []origin {
	if slices.ContainsFunc(origins, func(o origin) bool { return o.Preresolved != nil && o.Preresolved.URL == url }) {
		return origins
	}
	return append(slices.Clip(origins), origin{Preresolved: &reference{URL: url}})
}

// annotation lists each pinned image that has a history, once. With none kbld writes "null".
func annotation(images []image) (string, error) {
	var listed []image
	for _, found := range images {
		if len(found.Origins) > 0 && !slices.ContainsFunc(listed, func(other image) bool { return reflect.DeepEqual(other, found) }) {
			listed = append(listed, found)
		}
	}
	slices.SortStableFunc(listed, func(a, b image) int { return cmp.Compare(a.URL, b.URL) })
	text, err := yaml.Marshal(listed)
	return string(text), err
}
