package local

import (
	"context"
	"crypto/sha256"
	"encoding/json"

	"berth.dev/berth/internal/packaging/catalog"
	"berth.dev/berth/internal/packaging/render"
)

// Fingerprint identifies all that the user's files and flags say of an App. It fetches nothing.
func (p *Plan) Fingerprint(ctx context.Context, app *App) ([sha256.Size]byte, error) {
	resource := app.Inputs.App
	keys := catalog.References(resource.Spec)
	store, err := p.Pipeline.References(ctx, resource.Namespace, keys)
	if err != nil {
		return [sha256.Size]byte{}, err
	}
	hash := sha256.New()
	// Plain data always encodes.
	encoder := json.NewEncoder(hash)
	_ = encoder.Encode(resource)
	for _, key := range keys {
		_ = encoder.Encode(store.Entries[key])
	}
	// The render reports slots that cannot be expanded.
	expanded := *resource
	expanded.Spec, _ = catalog.ExpandSlots(resource.Spec)
	for _, field := range (render.Inputs{App: &expanded}).ObjectFields() {
		_ = encoder.Encode(p.objectInFiles(field.Object))
	}
	standIns := map[int]string{}
	for index, files := range p.standIns {
		standIns[index] = files.Digest()
	}
	_ = encoder.Encode(standIns)
	return [sha256.Size]byte(hash.Sum(nil)), nil
}
