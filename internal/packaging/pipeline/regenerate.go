package pipeline

import (
	"slices"
	"strings"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	"berth.dev/berth/internal/packaging/deploy/revision"
)

// annotatedSecrets returns the Secrets that the App's annotation has newly asked to regenerate.
// An entry is NAME or NAME@ANYTHING, and is acted on once, when it appears.
func annotatedSecrets(app *kappctrl.App, current *revision.Head) []string {
	// With no revision there is no telling whether an entry has been acted on.
	if current == nil {
		return nil
	}
	done := entriesOf(current.Basis.Regenerate)
	var secrets []string
	for _, entry := range entriesOf(app.Annotations[kappctrl.RegenerateAnnotation]) {
		if !slices.Contains(done, entry) {
			name, _, _ := strings.Cut(entry, "@")
			secrets = append(secrets, name)
		}
	}
	return secrets
}

func entriesOf(annotation string) []string {
	return strings.Fields(strings.ReplaceAll(annotation, ",", " "))
}
