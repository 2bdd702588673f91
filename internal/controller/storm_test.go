package controller_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	packaging "berth.dev/berth/api/packaging/v1alpha1"
	"berth.dev/berth/internal/controller/controllertest"
	"berth.dev/berth/internal/testbed"
	"berth.dev/berth/internal/testbed/cluster"
	"berth.dev/berth/internal/testbed/random"
)

// TestRandomFaultsLeaveNoDiffAndNoOrphan takes BERTH_FAULT_SEED and
// BERTH_FAULT_ROUNDS. With BERTH_RACE=1 the controller has the race detector.
// The seed fixes the edits and the faults, but not what each fault interrupts.
func TestRandomFaultsLeaveNoDiffAndNoOrphan(t *testing.T) {
	program := testbed.Program(t, "berth")
	// Before the test is parallel, so that the compiler starves no other.
	if number(t, "BERTH_RACE", 0) == 1 {
		program = controllertest.BuildWithRaceDetector(t)
	}
	t.Parallel()
	seed := number(t, "BERTH_FAULT_SEED", 1)
	t.Log("the seed is", seed)
	s := &storm{
		tenant: newTenant(t, newSite(t, cluster.New(t))), program: program,
		random: random.Source{Rand: rand.New(rand.NewPCG(seed, 0))}, shops: map[string]shop{},
	}
	s.apply(shopPackage(1), shopPackage(2))
	s.startController()

	faults := []func(){s.killController, s.killWorkers, s.killAtNextRevision, s.killWorkers, s.killAtNextRevision, s.restartServer}
	for round := range int(number(t, "BERTH_FAULT_ROUNDS", uint64(len(faults)))) {
		if round%len(faults) == 0 {
			s.random.Shuffle(len(faults), func(i, j int) { faults[i], faults[j] = faults[j], faults[i] })
		}
		s.interrupt(s.editSome, faults[round%len(faults)])
		s.awaitObjects()
		s.rollBackOne()
		s.awaitObjects()
		s.awaitNoOrphanedRevision()
	}

	for _, shop := range s.shops {
		s.eventually(func() error { return s.diff(shop) })
	}
	// Whatever an inventory has lost shows now, earlier versions included.
	for name := range s.shops {
		s.remove(name)
	}
	s.awaitObjects()
	if left := s.kubectl("get", "apps,pkgi,configmaps", "-o=name") + strings.Join(s.revisionSecrets(), " "); left != "" {
		t.Errorf("left behind:\n%s", left)
	}
}

func number(t *testing.T, variable string, fallback uint64) uint64 {
	text := os.Getenv(variable)
	if text == "" {
		return fallback
	}
	value, err := strconv.ParseUint(text, 10, 31)
	if err != nil {
		t.Fatalf("%s is %q: it must be a whole number", variable, text)
	}
	return value
}

// storm edits installs at random, and knows what they should come to.
type storm struct {
	*tenant
	program string
	random  random.Source
	shops   map[string]shop
	created int
	edits   int
}

func (s *storm) startController() {
	controller := controllertest.StartProgram(s, s.program, s.kubeconfig)
	s.controller = controller
	s.Cleanup(func() {
		controller.Kill()
		log := controller.Log()
		if strings.Contains(log, controllertest.RaceReport) || strings.Contains(log, "panic") {
			s.Error("the controller raced or panicked")
		}
		if s.Failed() {
			s.Log(log)
		}
	})
	s.eventually(func() error { return controller.Probe("/readyz") })
}

func (s *storm) killController() {
	s.Log("killing the controller")
	s.controller.Kill()
	s.editSome()
	s.startController()
}

func (s *storm) killWorkers() {
	workers := s.controller.Workers()
	s.Log("killing", len(workers), "workers")
	for _, pid := range workers {
		if worker, err := os.FindProcess(pid); err == nil {
			_ = worker.Kill()
		}
	}
}

func (s *storm) restartServer() {
	s.Log("restarting the API server")
	s.must(s.cluster.RestartAPIServer())
}

// interrupt has a fault strike a few writes into the work that some edits cause.
func (s *storm) interrupt(edit, fault func()) {
	fromAnywhere := &client.ListOptions{Namespace: s.namespace, Raw: &metav1.ListOptions{ResourceVersion: "0"}}
	changes, err := s.admin.Watch(s.Context(), &corev1.ConfigMapList{}, fromAnywhere)
	s.must(err)
	defer changes.Stop()
	await := func(events int, quiet time.Duration) {
		for range events {
			select {
			case <-changes.ResultChan():
			case <-time.After(quiet):
				return
			}
		}
	}
	// A watch begins with what is there.
	await(1000, 50*time.Millisecond)
	edit()
	await(1, 5*time.Second)
	await(s.random.IntN(10), 500*time.Millisecond)
	fault()
}

func (s *storm) editSome() {
	for range 2 + s.random.IntN(3) {
		names := slices.Sorted(maps.Keys(s.shops))
		switch choice := s.random.IntN(10); {
		case len(names) < 3:
			// A new name, since an install that is still going would take the edit with it.
			s.created++
			s.edit(fmt.Sprint("shop", s.created))
		case choice < 1:
			s.remove(random.Pick(s.random, names...))
		case choice < 3:
			s.tamper(random.Pick(s.random, names...))
		default:
			s.edit(random.Pick(s.random, names...))
		}
	}
}

func (s *storm) edit(name string) {
	next := randomShop(s.random, name)
	s.Logf("applying %+v", next)
	s.edits++
	next.edit = s.edits
	s.shops[name] = next
	s.apply(next.manifests())
}

func (s *storm) remove(name string) {
	s.Log("deleting", name)
	delete(s.shops, name)
	s.delete(name, &packaging.PackageInstall{})
}

// tamper edits or deletes one of an install's objects, if it is there yet.
func (s *storm) tamper(name string) {
	s.Log("tampering with", name)
	object := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: s.namespace, Name: name + "-part-0"}}
	if s.random.IntN(2) == 0 {
		s.must(client.IgnoreNotFound(s.admin.Delete(s.Context(), object)))
	} else {
		s.must(client.IgnoreNotFound(s.admin.Patch(s.Context(), object, client.RawPatch(client.Merge.Type(), []byte(`{"data":{"value":"tampered"}}`)))))
	}
}

// awaitObjects waits until the cluster has just what the installs call for. It does not trust an inventory.
func (s *storm) awaitObjects() {
	var want []string
	for _, shop := range s.shops {
		want = append(want, shop.objects()...)
	}
	slices.Sort(want)
	s.eventually(func() error {
		applied := client.HasLabels{"berth.dev/app"}
		got := slices.Concat(
			s.list("kappctrl.k14s.io/v1alpha1", "App"),
			s.list("packaging.carvel.dev/v1alpha1", "PackageInstall"),
			s.list("v1", "ConfigMap", applied),
			s.list("v1", "Service", applied),
			s.list("rbac.authorization.k8s.io/v1", "ClusterRole", applied),
		)
		got = slices.DeleteFunc(got, func(object string) bool { return strings.Contains(object, "-ver-") })
		if slices.Sort(got); !slices.Equal(got, want) {
			return fmt.Errorf("the cluster has\n%s\nwant\n%s", got, want)
		}
		return nil
	})
}

// list returns KIND/NAME=VALUE for each object of a kind. The storm has its cluster to itself.
func (s *storm) list(apiVersion, kind string, options ...client.ListOption) (objects []string) {
	var list unstructured.UnstructuredList
	list.SetAPIVersion(apiVersion)
	list.SetKind(kind + "List")
	s.must(s.admin.List(s.Context(), &list, options...))
	for _, item := range list.Items {
		value, _, _ := unstructured.NestedString(item.Object, "data", "value")
		objects = append(objects, kind+"/"+item.GetName()+"="+value)
	}
	return objects
}

func (s *storm) diff(shop shop) error {
	diff := s.cluster.Command(s, "berth", "diff", "-n", s.namespace, "-f", "-")
	diff.Stdin = strings.NewReader(shop.manifests())
	if output, err := diff.CombinedOutput(); err != nil {
		return fmt.Errorf("berth diff: %w\n%s", err, output)
	}
	return nil
}
