package revision

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// A revision is the Secret APP.berth.vN, which has its Record and the first part
// of its content. Further parts are in Secrets APP.berth.vN.CHECKSUM.I. The first
// is written last, so a revision exists whole or not at all.
const (
	// SecretType marks the Secrets that hold revisions.
	SecretType corev1.SecretType = "berth.dev/revision"
	// AppLabel names the App. It differs from the label of the App's objects, since a revision is not one of them.
	AppLabel = "berth.dev/revision-of"

	numberLabel       = "berth.dev/revision"
	indexAnnotation   = "berth.dev/record"
	outcomeAnnotation = "berth.dev/outcome"
	contentKey        = "content"

	// partSize leaves room for the annotations within what etcd takes by default.
	partSize = 900 << 10
	maxParts = 64
)

// index is the annotation that describes a revision and leads to its parts.
type index struct {
	Format int `json:"format"`
	Record
	Parts    int    `json:"parts"`
	Checksum string `json:"checksum"`
}

func checksum(packed []byte) string { return fmt.Sprintf("%x", sha256.Sum256(packed)) }

// firstName returns the name of the Secret that has a revision's index.
func firstName(app string, number int) string { return app + ".berth.v" + strconv.Itoa(number) }

// partNames returns the names of the Secrets after the first. They hold the
// checksum, so that what a crash left behind cannot be taken for a part of the next attempt.
func (x index) partNames(app string) []string {
	var names []string
	for part := 2; part <= x.Parts; part++ {
		names = append(names, fmt.Sprintf("%s.%.10s.%d", firstName(app, x.Number), x.Checksum, part))
	}
	return names
}

// secretsOf returns the Secrets that hold a revision, with the one that has its index first.
func secretsOf(app string, r *Revision) ([]*corev1.Secret, error) {
	packed, err := encode(r)
	if err != nil {
		return nil, err
	}
	parts := slices.Collect(slices.Chunk(packed, partSize))
	if len(parts) > maxParts {
		return nil, fmt.Errorf("it needs %d Secrets, and the limit is %d; split the App", len(parts), maxParts)
	}
	x := index{Format: formatVersion, Record: r.Record, Parts: len(parts), Checksum: checksum(packed)}
	names := append([]string{firstName(app, x.Number)}, x.partNames(app)...)
	var secrets []*corev1.Secret
	for i, part := range parts {
		secrets = append(secrets, &corev1.Secret{
			ObjectMeta: metav1.ObjectMeta{
				Name:   names[i],
				Labels: map[string]string{AppLabel: app, numberLabel: strconv.Itoa(x.Number)},
			},
			Type:      SecretType,
			Immutable: new(true),
			Data:      map[string][]byte{contentKey: part},
		})
	}
	text, err := json.Marshal(x)
	secrets[0].Annotations = map[string]string{indexAnnotation: string(text)}
	return secrets, err
}

// NewerFormatError says that a later release of berth wrote a revision.
type NewerFormatError struct{ Secret string }

func (e *NewerFormatError) Error() string {
	return "the revision in Secret " + e.Secret + " has a format that this berth cannot read; use a newer berth"
}

// indexOf reads the annotations of a revision's first Secret. If they are
// damaged, the index has only the number, and no parts.
func indexOf(secret metav1.Object, number int) (index, error) {
	annotations := secret.GetAnnotations()
	var x index
	err := json.Unmarshal([]byte(annotations[indexAnnotation]), &x)
	if x.Format > formatVersion {
		return index{}, &NewerFormatError{Secret: secret.GetNamespace() + "/" + secret.GetName()}
	}
	if err != nil || x.Number != number || x.Parts < 1 || x.Parts > maxParts {
		outcome := Outcome{State: Failed, Message: "its record is damaged"}
		return index{Record: Record{Number: number, Outcome: outcome}}, nil
	}
	if json.Unmarshal([]byte(annotations[outcomeAnnotation]), &x.Outcome) != nil {
		x.Outcome = Outcome{State: Deploying}
	}
	return x, nil
}

// numberOf returns the number of the revision that a Secret belongs to, or zero.
func numberOf(secret metav1.Object) int {
	number, _ := strconv.Atoi(secret.GetLabels()[numberLabel])
	return number
}
