package render

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"

	"berth.dev/berth/internal/base/manifest"
	"berth.dev/berth/internal/packaging/render/generated"
)

// memoVersion is the version of the stored form. A field may be added without raising it.
const memoVersion = 1

// storedMemo is a Memo as JSON.
type storedMemo struct {
	Version     int         `json:"version"`
	Assumptions Assumptions `json:"assumptions,omitzero"`
	// Documents has each document once, however many steps and slots pass it on.
	Documents []storedDocument             `json:"documents,omitempty"`
	Steps     []storedStep                 `json:"steps,omitempty"`
	Unused    map[string][]generated.Value `json:"unused,omitempty"`
}

type storedStep struct {
	StepMemo

	// Stream has indexes into Documents.
	Stream []int `json:"stream,omitempty"`
}

// storedDocument has the document's text or, if it is one of the final objects, a digest of that.
type storedDocument struct {
	Object string `json:"object,omitempty"`
	Text   string `json:"text,omitempty"`

	// These save parsing the text.
	APIVersion  string            `json:"apiVersion,omitempty"`
	Kind        string            `json:"kind,omitempty"`
	Namespace   string            `json:"namespace,omitempty"`
	Name        string            `json:"name,omitempty"`
	Labels      map[string]string `json:"labels,omitempty"`
	Annotations map[string]string `json:"annotations,omitempty"`
}

// Encode returns the memo as bytes, uncompressed. A document that is among the
// render's objects is not stored again, so DecodeMemo needs those too.
func (m Memo) Encode(objects manifest.Stream) ([]byte, error) {
	final := byDigest(objects)
	stored := storedMemo{Version: memoVersion, Assumptions: m.Assumptions, Unused: m.Unused}
	indexes := map[string]int{}
	for _, made := range m.Steps {
		step := storedStep{StepMemo: made}
		for _, doc := range made.Output.Stream {
			digest := textDigest(doc)
			if _, seen := indexes[digest]; !seen {
				indexes[digest] = len(stored.Documents)
				stored.Documents = append(stored.Documents, storedForm(doc, digest, final))
			}
			step.Stream = append(step.Stream, indexes[digest])
		}
		stored.Steps = append(stored.Steps, step)
	}
	return json.Marshal(stored)
}

func storedForm(doc manifest.Document, digest string, final map[string]manifest.Document) storedDocument {
	if _, isFinal := final[digest]; isFinal {
		return storedDocument{Object: digest}
	}
	return storedDocument{
		Text:        string(doc.Text),
		APIVersion:  doc.APIVersion,
		Kind:        doc.Kind,
		Namespace:   doc.Namespace,
		Name:        doc.Name,
		Labels:      doc.Labels,
		Annotations: doc.Annotations,
	}
}

// errDamagedMemo quotes nothing, since a memo holds Secret data.
var errDamagedMemo = errors.New("the record of the last render is damaged")

// DecodeMemo reads what Encode wrote. No data gives the zero Memo. A step whose
// output is not all among the objects keeps its generated values, and runs again.
func DecodeMemo(data []byte, objects manifest.Stream) (Memo, error) {
	if len(data) == 0 {
		return Memo{}, nil
	}
	var stored storedMemo
	err := json.Unmarshal(data, &stored)
	if stored.Version > memoVersion {
		return Memo{}, fmt.Errorf("the record of the last render has version %d, and this berth reads up to %d; upgrade berth", stored.Version, memoVersion)
	}
	if err != nil || stored.Version < 1 {
		return Memo{}, errDamagedMemo
	}
	final := byDigest(objects)
	memo := Memo{Assumptions: stored.Assumptions, Unused: stored.Unused}
	for _, step := range stored.Steps {
		for _, index := range step.Stream {
			if index < 0 || index >= len(stored.Documents) {
				return Memo{}, errDamagedMemo
			}
			doc, found := stored.Documents[index].document(final)
			if !found {
				step.Key = ""
				continue
			}
			step.Output.Stream = append(step.Output.Stream, doc)
		}
		memo.Steps = append(memo.Steps, step.StepMemo)
	}
	for _, values := range memo.generatedBySlot() {
		if !generated.AreWhole(values) {
			return Memo{}, errDamagedMemo
		}
	}
	return memo, nil
}

func (d storedDocument) document(final map[string]manifest.Document) (doc manifest.Document, found bool) {
	if d.Object != "" {
		doc, found = final[d.Object]
		return doc, found
	}
	return manifest.Document{
		Text:        []byte(d.Text),
		APIVersion:  d.APIVersion,
		Kind:        d.Kind,
		Namespace:   d.Namespace,
		Name:        d.Name,
		Labels:      d.Labels,
		Annotations: d.Annotations,
	}, true
}

func byDigest(objects manifest.Stream) map[string]manifest.Document {
	docs := make(map[string]manifest.Document, len(objects))
	for _, doc := range objects {
		docs[textDigest(doc)] = doc
	}
	return docs
}

func textDigest(doc manifest.Document) string {
	sum := sha256.Sum256(doc.Text)
	return base64.RawStdEncoding.EncodeToString(sum[:18])
}
