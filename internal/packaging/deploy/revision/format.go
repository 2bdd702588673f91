package revision

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"berth.dev/berth/internal/base/manifest"
	"berth.dev/berth/internal/base/mask"
)

const (
	// formatVersion rises when an older berth would misread what a newer one wrote.
	formatVersion = 1
	// maxInflated bounds a revision before it is compressed.
	maxInflated = 512 << 20
)

// content is a revision as it is stored: gzipped JSON. Its Record is in an annotation.
type content struct {
	Basis    Basis    `json:"basis"`
	Digest   string   `json:"digest"`
	Objects  []object `json:"objects"`
	Slots    []Slot   `json:"slots,omitempty"`
	Warnings []string `json:"warnings,omitempty"`
	Helm     Helm     `json:"helm,omitzero"`
	// Hidden are the values to mask in messages, and Names the words to leave readable.
	Hidden [][]byte `json:"hidden,omitempty"`
	Names  []string `json:"names,omitempty"`
	// Memo is JSON already, and compresses best as such.
	Memo json.RawMessage `json:"memo,omitempty"`
}

// object is a document with its head, so that reading a revision parses no YAML.
type object struct {
	Text        string            `json:"text"`
	APIVersion  string            `json:"apiVersion,omitempty"`
	Kind        string            `json:"kind,omitempty"`
	Namespace   string            `json:"namespace,omitempty"`
	Name        string            `json:"name,omitempty"`
	Labels      map[string]string `json:"labels,omitempty"`
	Annotations map[string]string `json:"annotations,omitempty"`
}

func encode(r *Revision) ([]byte, error) {
	// The App's Secrets also hold credentials and keys that no object has. Those must not
	// be copied to where the revision goes, which may be another cluster.
	masker := r.Masker.Within(r.Objects.YAML())
	stored := content{
		Basis:    r.Basis,
		Digest:   r.Digest,
		Slots:    r.Slots,
		Warnings: r.Warnings,
		Hidden:   masker.Secrets,
		Names:    masker.Names,
		Memo:     r.Memo,
		Helm:     r.Helm,
	}
	for _, doc := range r.Objects {
		stored.Objects = append(stored.Objects, object{
			Text:        string(doc.Text),
			APIVersion:  doc.APIVersion,
			Kind:        doc.Kind,
			Namespace:   doc.Namespace,
			Name:        doc.Name,
			Labels:      doc.Labels,
			Annotations: doc.Annotations,
		})
	}
	text, err := json.Marshal(stored)
	if err != nil {
		return nil, err
	}
	if len(text) > maxInflated {
		return nil, fmt.Errorf("it is larger than %d MiB; split the App", maxInflated>>20)
	}
	var packed bytes.Buffer
	writer := gzip.NewWriter(&packed)
	_, err = writer.Write(text)
	err = errors.Join(err, writer.Close())
	return packed.Bytes(), err
}

// errUnreadable quotes nothing, because the decoder's own message could show a Secret's value.
var errUnreadable = errors.New("its content is not what berth wrote")

func decode(packed []byte, record Record) (*Revision, error) {
	reader, err := gzip.NewReader(bytes.NewReader(packed))
	if err != nil {
		return nil, errUnreadable
	}
	var stored content
	if json.NewDecoder(io.LimitReader(reader, maxInflated)).Decode(&stored) != nil {
		return nil, errUnreadable
	}
	r := &Revision{
		Record:   record,
		Basis:    stored.Basis,
		Digest:   stored.Digest,
		Slots:    stored.Slots,
		Warnings: stored.Warnings,
		Masker:   mask.Masker{Secrets: stored.Hidden, Names: stored.Names},
		Memo:     stored.Memo,
		Helm:     stored.Helm,
	}
	for _, o := range stored.Objects {
		r.Objects = append(r.Objects, manifest.Document{
			Text:        []byte(o.Text),
			APIVersion:  o.APIVersion,
			Kind:        o.Kind,
			Namespace:   o.Namespace,
			Name:        o.Name,
			Labels:      o.Labels,
			Annotations: o.Annotations,
		})
	}
	return r, nil
}
