package render

import (
	"bytes"
	"errors"
	"slices"
	"strings"

	"berth.dev/berth/internal/packaging/render/engine"
	"berth.dev/berth/internal/packaging/render/generated"
)

// addSecrets masks, from now on, what a step decrypted, looked up or generated.
func (r *run) addSecrets(out engine.Output) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.masker.Secrets = append(r.masker.Secrets, out.Secrets...)
	r.masker.Secrets = append(r.masker.Secrets, generated.Secrets(out.Generated)...)
	for _, name := range out.SecretFiles {
		data, _ := out.Files.Read(name)
		r.decrypted = append(r.decrypted, data)
	}
}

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

// masked returns an engine's error with no Secret value in it, indented below the step's title.
func (r *run) masked(err error) error {
	if _, own := errors.AsType[engine.OwnError](err); own {
		return err
	}
	message := r.maskAll([]string{strings.TrimSpace(err.Error())})[0]
	return errors.New(strings.ReplaceAll(message, "\n", "\n  "))
}

func (r *run) maskAll(messages []string) []string {
	if len(messages) == 0 {
		return nil
	}
	r.mu.Lock()
	hide := r.masker.Func()
	r.mu.Unlock()
	masked := make([]string, len(messages))
	for i, message := range messages {
		masked[i] = hide(message)
	}
	return masked
}
