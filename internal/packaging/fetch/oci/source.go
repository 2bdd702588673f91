package oci

import (
	"context"
	"fmt"

	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"

	"berth.dev/berth/internal/base/filetree"
	"berth.dev/berth/internal/packaging/fetch/cache"
	"berth.dev/berth/internal/packaging/fetch/signature"
	"berth.dev/berth/internal/packaging/fetch/source"
)

// Spec is what a kind of source asks of a registry.
type Spec struct {
	Reference string
	// Selection picks the tag, if Reference has none.
	Selection *source.Selection
	// Variant is whatever changes the result of Unpack.
	Variant string
	Unpack  func(context.Context, Pulled) (filetree.Tree, error)
}

// Pulled is an image whose manifest has arrived.
type Pulled struct {
	Client Client
	Image  v1.Image
	At     name.Digest
}

// Source is an image, a bundle or a chart in a registry. Its revision is a manifest's digest.
type Source struct {
	Client    Client
	spec      Spec
	reference name.Reference
}

// Open checks a spec. It makes no request.
func Open(job *source.Job, spec Spec) (source.Source, error) {
	reference, err := ParseReference(spec.Reference)
	if err != nil {
		return nil, err
	}
	if err := job.Credentials.Expect(secretKeys...); err != nil {
		return nil, err
	}
	if spec.Selection != nil && HasTagOrDigest(spec.Reference) {
		return nil, fmt.Errorf("%s has a tag or digest, and a selection of versions too; remove one", spec.Reference)
	}
	client := Client{Job: job, Home: reference.Context().RegistryStr()}
	return &Source{Client: client, spec: spec, reference: reference}, nil
}

func (s *Source) String() string { return s.reference.Context().Name() }

// Request implements source.Source.
func (s *Source) Request() source.Request {
	request := source.Request{Content: []string{s.String(), s.spec.Variant}}
	pinned, isPinned := s.reference.(name.Digest)
	switch {
	case isPinned:
		request.Pin = pinned.DigestStr()
	case s.spec.Selection != nil:
		request.Selector = "select " + s.spec.Selection.Text
	default:
		request.Selector = "tag " + s.reference.Identifier()
		request.Name = s.reference.Identifier()
	}
	return request
}

// Check implements source.Source.
func (s *Source) Check(ctx context.Context, _ cache.Record) (cache.Record, error) {
	tag, err := s.tag(ctx)
	if err != nil {
		return cache.Record{}, err
	}
	digest, err := s.Client.Digest(ctx, s.reference.Context().Tag(tag))
	return cache.Record{Name: tag, Revision: digest}, err
}

func (s *Source) tag(ctx context.Context) (string, error) {
	if s.spec.Selection == nil {
		return s.reference.Identifier(), nil
	}
	tags, err := s.Client.tags(ctx, s.reference.Context())
	if err != nil {
		return "", err
	}
	return s.spec.Selection.Choose(tags)
}

// Download pulls by digest, so a tag that moves meanwhile changes nothing.
func (s *Source) Download(ctx context.Context, at cache.Record) (filetree.Tree, error) {
	pinned := s.reference.Context().Digest(at.Revision)
	image, err := s.Client.Image(ctx, pinned)
	if err != nil {
		return filetree.Tree{}, err
	}
	return s.spec.Unpack(ctx, Pulled{Client: s.Client, Image: image, At: pinned})
}

// Subject implements source.Signed.
func (s *Source) Subject(at cache.Record) signature.Subject {
	return signature.Subject{Revision: at.Revision}
}

// Signatures implements source.Signed.
func (s *Source) Signatures(ctx context.Context, at cache.Record) ([]signature.Signature, error) {
	return s.Client.signatures(ctx, s.reference.Context().Digest(at.Revision))
}
