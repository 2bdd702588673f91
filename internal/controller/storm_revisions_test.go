package controller_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/watch"
	"sigs.k8s.io/controller-runtime/pkg/client"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	"berth.dev/berth/internal/packaging/deploy/revision"
	"berth.dev/berth/internal/testbed/random"
)

// killAtNextRevision kills the controller as soon as it has stored a revision, and so before it has applied all of it.
func (s *storm) killAtNextRevision() {
	options := []client.ListOption{client.InNamespace(s.namespace), client.HasLabels{revision.AppLabel}}
	known := s.revisionSecrets()
	changes, err := s.admin.Watch(s.Context(), &corev1.SecretList{}, options...)
	s.must(err)
	defer changes.Stop()
	s.created++
	s.edit(fmt.Sprint("shop", s.created))
	for change := range changes.ResultChan() {
		if secret, ok := change.Object.(*corev1.Secret); ok && change.Type == watch.Added && !slices.Contains(known, secret.Name) {
			break
		}
	}
	s.killController()
}

// rollBackOne upgrades an install and takes that back, perhaps while the controller is down.
func (s *storm) rollBackOne() {
	name := random.Pick(s.random, slices.Sorted(maps.Keys(s.shops))...)
	s.edit(name)
	s.awaitObjects()
	// The version and the values arrive apart, so an edit may have made two revisions. This one makes one.
	good := s.shops[name]
	changed := good
	changed.parts++
	s.apply(changed.manifests())
	s.shops[name] = changed
	s.awaitObjects()
	number := s.awaitLatestRevision(name) - 1

	down := s.random.IntN(2) == 0
	if down {
		s.controller.Kill()
	}
	s.Log("rolling back", name, "to", number)
	s.mustBerth("", "rollback", "--name", name, "--to", fmt.Sprint(number), "--yes")
	if down {
		s.startController()
	}
	s.tamper(name)
	s.awaitApp(name, kappctrl.ReconcileFailed, kappctrl.RolledBack)
	s.shops[name] = good
}

// awaitLatestRevision waits until an App is ready at the last revision that it has stored, and returns its number.
func (s *storm) awaitLatestRevision(name string) (number int) {
	s.eventually(func() error {
		number = s.awaitApp(name, kappctrl.Ready).Status.Revision
		if later := fmt.Sprint(name, ".berth.v", number+1); slices.Contains(s.revisionSecrets(), later) {
			return fmt.Errorf("the status does not tell of %s", later)
		}
		return nil
	})
	return number
}

// awaitNoOrphanedRevision waits until each revision belongs to an install, and each history is within its limit.
func (s *storm) awaitNoOrphanedRevision() {
	// The limit is three, and the last good revision may be one more.
	const most = 4
	s.eventually(func() error {
		counts := map[string]int{}
		for _, secret := range s.revisionSecrets() {
			name, _, _ := strings.Cut(secret, ".")
			counts[name]++
			if _, installed := s.shops[name]; !installed || counts[name] > most {
				return fmt.Errorf("Secret %s is left over, among %v", secret, s.revisionSecrets())
			}
		}
		return nil
	})
}
