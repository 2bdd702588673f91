package revision

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"berth.dev/berth/internal/packaging/cluster"
	"berth.dev/berth/internal/packaging/cluster/kube"
)

// Store reads and writes the revisions of one App, as that App's identity.
type Store struct {
	secrets cluster.Secrets
	// namespace holds the Secrets, and app is the App's name as a label can hold it.
	namespace, app string
}

// NewStore returns the store of an App. It makes no request.
func NewStore(secrets cluster.Secrets, namespace, app string) *Store {
	return &Store{secrets: secrets, namespace: namespace, app: app}
}

// ErrTaken means that another writer stored a revision of the same number first.
var ErrTaken = errors.New("another apply of this App stored a revision meanwhile")

// DamagedError says that a revision cannot be read whole.
type DamagedError struct {
	Number int
	// Secret is the part that is at fault, and Fault says how.
	Secret, Fault string
}

func (e *DamagedError) Error() string {
	return fmt.Sprintf("revision %d is damaged: Secret %s: %s", e.Number, e.Secret, e.Fault)
}

// Listing is what the metadata of an App's Secrets says.
type Listing struct {
	History History
	// Leftovers is true if a crash has left parts that belong to no revision.
	Leftovers bool

	// names gives the Secrets that are there for each number, and strays those among them that are leftovers.
	names  map[int][]string
	strays []string
}

// List reads the history. It makes one request, and reads no content.
func (s *Store) List(ctx context.Context) (Listing, error) {
	secrets, err := s.list(ctx)
	if err != nil {
		return Listing{}, err
	}
	listing := Listing{names: map[int][]string{}}
	known := map[string]bool{}
	for i := range secrets {
		secret := &secrets[i]
		number := numberOf(secret)
		listing.names[number] = append(listing.names[number], secret.Name)
		if secret.Name != firstName(s.app, number) {
			continue
		}
		x, err := indexOf(secret, number)
		if err != nil {
			return Listing{}, err
		}
		listing.History = append(listing.History, x.Record)
		for _, name := range append(x.partNames(s.app), secret.Name) {
			known[name] = true
		}
	}
	slices.SortFunc(listing.History, func(a, b Record) int { return cmp.Compare(a.Number, b.Number) })
	listing.markSuperseded()
	listing.findLeftovers(known)
	return listing, nil
}

func (l *Listing) markSuperseded() {
	for i := range len(l.History) - 1 {
		if outcome := &l.History[i].Outcome; outcome.State == Deploying {
			outcome.State = Superseded
		}
	}
}

func (l *Listing) findLeftovers(known map[string]bool) {
	latest := l.History.Latest()
	for number, names := range l.names {
		for _, name := range names {
			if known[name] {
				continue
			}
			l.Leftovers = true
			// Someone may be storing a later revision at this moment.
			if latest != nil && number <= latest.Number {
				l.strays = append(l.strays, name)
			}
		}
	}
}

func (s *Store) list(ctx context.Context) ([]metav1.PartialObjectMetadata, error) {
	list, err := s.secrets.Metadata.List(ctx, metav1.ListOptions{LabelSelector: AppLabel + "=" + s.app})
	if err != nil {
		return nil, fmt.Errorf("listing the App's revisions: %w", err)
	}
	return list.Items, nil
}

// Load reads a revision. It returns a *DamagedError if a part is missing or is not what was written.
func (s *Store) Load(ctx context.Context, number int) (*Revision, error) {
	name := firstName(s.app, number)
	first, err := s.part(ctx, number, name)
	if err != nil {
		return nil, err
	}
	x, err := indexOf(first, number)
	if err != nil {
		return nil, err
	}
	if x.Parts == 0 {
		return nil, s.damaged(number, name, "its annotation "+indexAnnotation+" cannot be read")
	}
	packed := first.Data[contentKey]
	for _, name := range x.partNames(s.app) {
		part, err := s.part(ctx, number, name)
		if err != nil {
			return nil, err
		}
		packed = append(packed, part.Data[contentKey]...)
	}
	if checksum(packed) != x.Checksum {
		return nil, s.damaged(number, name, "its content does not match its checksum")
	}
	loaded, err := decode(packed, x.Record)
	if err != nil {
		return nil, s.damaged(number, name, err.Error())
	}
	return loaded, nil
}

// Lacks reports whether the server says that there is no revision of a number.
func (s *Store) Lacks(ctx context.Context, number int) bool {
	_, err := s.secrets.Metadata.Get(ctx, firstName(s.app, number), metav1.GetOptions{})
	return apierrors.IsNotFound(err)
}

func (s *Store) part(ctx context.Context, number int, name string) (*corev1.Secret, error) {
	secret, err := s.secrets.Get(ctx, name, metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		return nil, s.damaged(number, name, "it is missing")
	}
	if err != nil {
		return nil, fmt.Errorf("reading revision %d: %w", number, err)
	}
	return secret, nil
}

func (s *Store) damaged(number int, name, fault string) error {
	return &DamagedError{Number: number, Secret: s.namespace + "/" + name, Fault: fault}
}

// Latest reads the newest revision. It returns nil if there is none, or if the App may not read Secrets.
func (s *Store) Latest(ctx context.Context) (*Revision, error) {
	listing, err := s.List(ctx)
	if apierrors.IsForbidden(err) {
		return nil, nil
	}
	latest := listing.History.Latest()
	if latest == nil {
		return nil, err
	}
	return s.Load(ctx, latest.Number)
}

// Create stores a new revision, or returns ErrTaken.
func (s *Store) Create(ctx context.Context, r *Revision) error {
	number := r.Record.Number
	secrets, err := secretsOf(s.app, r)
	if err != nil {
		return fmt.Errorf("storing revision %d: %w", number, err)
	}
	for i, secret := range slices.Backward(secrets) {
		_, err := s.secrets.Create(ctx, secret, metav1.CreateOptions{FieldManager: kube.FieldManager})
		exists := apierrors.IsAlreadyExists(err)
		if exists && i == 0 {
			return ErrTaken
		}
		// A later part that exists has the same checksum, and so the same content.
		if err != nil && !exists {
			return fmt.Errorf("storing revision %d: %w", number, err)
		}
	}
	return nil
}

// SetOutcome records how a revision's deploy went. A revision that has gone meanwhile needs none.
func (s *Store) SetOutcome(ctx context.Context, number int, outcome Outcome) error {
	text, err := json.Marshal(outcome)
	if err != nil {
		return err
	}
	var change metav1.PartialObjectMetadata
	change.Annotations = map[string]string{outcomeAnnotation: string(text)}
	patch, err := json.Marshal(change)
	if err != nil {
		return err
	}
	options := metav1.PatchOptions{FieldManager: kube.FieldManager}
	_, err = s.secrets.Metadata.Patch(ctx, firstName(s.app, number), types.MergePatchType, patch, options)
	if err != nil && !apierrors.IsNotFound(err) {
		return fmt.Errorf("recording the outcome of revision %d: %w", number, err)
	}
	return nil
}
