package ui

import (
	"context"
	"strings"

	"berth.dev/berth/internal/base/manifest"
)

// objectView is one object as it was rendered.
type objectView struct {
	ID     manifest.ID
	Origin string
	YAML   string
}

func (s *Server) object(ctx context.Context, r request) (content, error) {
	id := manifest.ID{
		Group:     r.query.Get("group"),
		Kind:      r.query.Get("kind"),
		Namespace: r.query.Get("namespace"),
		Name:      r.query.Get("name"),
	}
	manifests, err := s.source.Manifests(ctx, r.key)
	if err != nil {
		return nil, err
	}
	hide, err := hider(manifests)
	if err != nil {
		return nil, err
	}
	objects, err := manifests.Objects.Flatten()
	if err != nil {
		return nil, manifests.Masker.Error(err)
	}
	object, ok := findRendered(objects, id)
	if !ok {
		return nil, emptyError(id.String() + " is not in " + manifests.Origin + ". It may be left from an earlier one.")
	}
	text, err := hiddenYAML(object, hide)
	return objectView{ID: id, Origin: manifests.Origin, YAML: text}, err
}

// findRendered finds the document that an applied object came from. A deploy
// may have given the object a namespace, and a versioned one a longer name.
func findRendered(objects manifest.Stream, id manifest.ID) (found manifest.Document, ok bool) {
	unversioned, _, _ := strings.Cut(id.Name, "-ver-")
	best := 0
	for _, object := range objects {
		rendered := object.ID()
		if rendered.Group != id.Group || rendered.Kind != id.Kind {
			continue
		}
		likeness := 0
		switch {
		case rendered == id:
			return object, true
		case rendered.Name == id.Name && rendered.Namespace == "":
			likeness = 3
		case rendered.Name == id.Name:
			likeness = 2
		case rendered.Name == unversioned:
			likeness = 1
		}
		if likeness > best {
			best = likeness
			found = object
		}
	}
	return found, best > 0
}
