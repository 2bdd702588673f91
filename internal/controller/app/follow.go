package app

import (
	"fmt"

	"berth.dev/berth/internal/controller/fieldwatch"
	"berth.dev/berth/internal/packaging/cluster"
	"berth.dev/berth/internal/packaging/render"
)

// followFields has the App synced when a field that it takes a value from changes.
func (s *appSync) followFields(in render.Inputs) {
	identity, _ := cluster.Identity(s.app.Spec.Settings)
	watchAs := fmt.Sprint(identity)
	// A kubeconfig may have new credentials under its old name.
	if s.target.Remote {
		watchAs += s.inputs
	}
	s.fields.Follow(s.lifetime, s.key, fieldwatch.Watcher{Identity: watchAs, Client: s.target.Client}, in.ObjectFields())
}
