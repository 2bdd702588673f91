package revision_test

import (
	"encoding/base64"
	"errors"
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"berth.dev/berth/internal/base/manifest"
	"berth.dev/berth/internal/base/mask"
	"berth.dev/berth/internal/packaging/cluster"
	"berth.dev/berth/internal/packaging/deploy/revision"
	testcluster "berth.dev/berth/internal/testbed/cluster"
)

func TestMain(m *testing.M) { testcluster.Main(m) }

// shelf is the store of one App on a real API server.
type shelf struct {
	*testing.T
	*revision.Store
	secrets cluster.Secrets
	app     string
}

func newShelf(t *testing.T, app string) shelf {
	connection, err := cluster.Connect(testcluster.Shared(t).Config)
	if err != nil {
		t.Fatal(err)
	}
	secrets, err := connection.Self().Secrets("default")
	if err != nil {
		t.Fatal(err)
	}
	return shelf{T: t, Store: revision.NewStore(secrets, "default", app), secrets: secrets, app: app}
}

func (s shelf) must(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func (s shelf) names() []string {
	s.Helper()
	list, err := s.secrets.Metadata.List(s.Context(), metav1.ListOptions{LabelSelector: revision.AppLabel + "=" + s.app})
	s.must(err)
	var names []string
	for _, secret := range list.Items {
		names = append(names, secret.Name)
	}
	return names
}

// sample returns a revision with about so many bytes that do not compress.
func sample(t *testing.T, number int, seed byte, size int) *revision.Revision {
	noise := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{seed}).Read(noise)
	objects, err := manifest.Parse(fmt.Appendf(nil, "apiVersion: v1\nkind: Secret\nmetadata: {name: db, labels: {a: \"<b>\"}}\nstringData: {password: hunter2, noise: %q} # ü\n",
		base64.StdEncoding.EncodeToString(noise)))
	if err != nil {
		t.Fatal(err)
	}
	return &revision.Revision{
		Record: revision.Record{
			Number:    number,
			Time:      time.Date(2026, 1, 2, 3, 4, 5, 0, time.UTC),
			Operation: revision.Install,
			Outcome:   revision.Outcome{State: revision.Deploying},
		},
		Basis:   revision.Basis{Inputs: "inputs", Images: map[string]string{"web:1": "web@sha256:1"}, Assumptions: []byte(`{}`)},
		Digest:  "digest",
		Objects: objects,
		Slots:   []revision.Slot{{Name: "default", Slug: "default"}},
		Memo:    []byte(`{"version":1}`),
	}
}

func TestARevisionOfAnySizeIsReadBackWhole(t *testing.T) {
	s := newShelf(t, "whole")
	for i, size := range []int{0, 800 << 10, 2 << 20} {
		written := sample(t, i+1, 0, size)
		s.must(s.Create(t.Context(), written))
		read, err := s.Latest(t.Context())
		s.must(err)
		if !reflect.DeepEqual(read, written) {
			t.Errorf("%d bytes: read %+v", size, read.Head())
		}
	}
	if names := s.names(); len(names) != 5 {
		t.Errorf("stored as %v", names)
	}
	if err := s.Create(t.Context(), sample(t, 1, 1, 10)); !errors.Is(err, revision.ErrTaken) {
		t.Errorf("a second revision 1 gives %v", err)
	}
	s.must(s.DeleteAll(t.Context()))
	if names := s.names(); len(names) > 0 {
		t.Errorf("left behind: %v", names)
	}
}

func TestARevisionKeepsNoSecretThatItsObjectsLack(t *testing.T) {
	s := newShelf(t, "discreet")
	written := sample(t, 1, 0, 0)
	written.Masker = mask.Masker{Secrets: [][]byte{[]byte("password: hunter2\nunused: swordfish"), []byte("a-git-token")}}
	s.must(s.Create(t.Context(), written))
	read, err := s.Load(t.Context(), 1)
	s.must(err)
	if got := read.Masker.Text("hunter2 swordfish a-git-token"); got != "*** swordfish a-git-token" {
		t.Errorf("the stored masker gives %q", got)
	}
}

func TestAMissingOrChangedPartIsNamed(t *testing.T) {
	s := newShelf(t, "damaged")
	s.must(s.Create(t.Context(), sample(t, 1, 0, 1<<20)))
	part, err := s.secrets.Get(t.Context(), s.names()[1], metav1.GetOptions{})
	s.must(err)
	expect := func(fault string) {
		t.Helper()
		_, err := s.Load(t.Context(), 1)
		if _, damaged := errors.AsType[*revision.DamagedError](err); !damaged || !strings.Contains(err.Error(), fault) {
			t.Errorf("got %v, want %q", err, fault)
		}
	}
	s.must(s.secrets.Delete(t.Context(), part.Name, metav1.DeleteOptions{}))
	expect("Secret default/" + part.Name + ": it is missing")

	part.ResourceVersion = ""
	part.Data["content"][100]++
	_, err = s.secrets.Create(t.Context(), part, metav1.CreateOptions{})
	s.must(err)
	expect("does not match its checksum")
}

func TestARevisionOfALaterFormatIsRefused(t *testing.T) {
	s := newShelf(t, "later")
	s.must(s.Create(t.Context(), sample(t, 1, 0, 0)))
	testcluster.Shared(t).Kubectl(t, "", "annotate", "--overwrite", "secret/later.berth.v1", `berth.dev/record={"format":2}`)
	if _, err := s.Latest(t.Context()); err == nil || !strings.Contains(err.Error(), "use a newer berth") {
		t.Errorf("got %v", err)
	}
}

func TestWhatACrashLeftIsNoRevisionAndIsPruned(t *testing.T) {
	s := newShelf(t, "crashed")
	// The first Secret is written last, so without it this is what a crash leaves.
	s.must(s.Create(t.Context(), sample(t, 1, 1, 1<<20)))
	s.must(s.secrets.Delete(t.Context(), "crashed.berth.v1", metav1.DeleteOptions{}))
	leftover := s.names()[0]
	listing, err := s.List(t.Context())
	if s.must(err); len(listing.History) > 0 || !listing.Leftovers {
		t.Errorf("listing = %+v", listing)
	}

	s.must(s.Create(t.Context(), sample(t, 1, 2, 1<<20)))
	s.must(s.Prune(t.Context(), 10))
	_, err = s.Load(t.Context(), 1)
	if names := s.names(); err != nil || len(names) != 2 || slices.Contains(names, leftover) {
		t.Errorf("left %v, which reads as %v", names, err)
	}
}
