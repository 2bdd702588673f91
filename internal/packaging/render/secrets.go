package render

import (
	"bytes"
	"slices"

	"berth.dev/berth/internal/base/filetree"
	"berth.dev/berth/internal/packaging/render/engine/sops"
)

func (r *run) hasSecrets() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return len(r.masker.Secrets) > 0
}

// isSecret reports whether a fetched file came from a Secret, or was decrypted.
func (r *run) isSecret(data []byte) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	same := func(secret []byte) bool { return bytes.Equal(secret, data) }
	return slices.ContainsFunc(r.masker.Secrets, same) || slices.ContainsFunc(r.decrypted, same)
}

// decrypt runs a sops step. What it decrypts is masked from then on.
func (r *run) decrypt(c *call) (filetree.Tree, error) {
	result, err := sops.Tree(c.input.Files, *r.steps[c.index].Sops, r.Store)
	if err != nil {
		return filetree.Tree{}, err
	}
	c.warnings = result.Warnings
	r.mu.Lock()
	defer r.mu.Unlock()
	r.masker.Secrets = append(r.masker.Secrets, result.Secrets...)
	for _, name := range result.Decrypted {
		data, _ := result.Files.Read(name)
		r.decrypted = append(r.decrypted, data)
	}
	return result.Files, nil
}
