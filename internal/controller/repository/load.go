package repository

import (
	"context"
	"errors"
	"time"

	"berth.dev/berth/internal/base/mask"
	"berth.dev/berth/internal/controller/prepare"
	"berth.dev/berth/internal/controller/pullsecret"
	"berth.dev/berth/internal/controller/report"
	"berth.dev/berth/internal/packaging/catalog"
	"berth.dev/berth/internal/packaging/render"
)

// contents is a rendered repository.
type contents struct {
	digest   string
	offered  items
	warnings []string
	// masker hides what came from a Secret.
	masker mask.Masker
}

// load fetches and renders the repository, and records both stages in the status.
func (p *pass) load(ctx context.Context) (contents, report.State) {
	started := time.Now()
	fetched, err := p.fetch(ctx)
	p.status.Fetch = report.Stage(started, fetched.Summary(), err)
	if err != nil {
		return contents{}, report.Failed(report.FetchFailed, err)
	}
	started = time.Now()
	offer, err := p.render(ctx, fetched)
	p.status.Template = report.Stage(started, "", err)
	if err != nil {
		return contents{}, report.Failed(report.TemplateFailed, err)
	}
	p.status.Warnings = report.Warnings(fetched.Warnings, offer.warnings)
	return offer, report.Succeeded()
}

func (p *pass) fetch(ctx context.Context) (prepare.Fetched, error) {
	spec := catalog.RepositoryFetch(p.repository)
	_, placeholders := pullsecret.Assign(p.repository.Name, spec.Fetch)
	if err := pullsecret.Create(ctx, p.Client, p.repository, placeholders); err != nil {
		return prepare.Fetched{}, err
	}
	return p.Preparer.Fetch(ctx, p.repository, spec)
}

func (p *pass) render(ctx context.Context, fetched prepare.Fetched) (contents, error) {
	app, err := catalog.RepositoryApp(p.repository, fetched.Files)
	if err != nil {
		return contents{}, err
	}
	in := render.Inputs{App: app, Files: fetched.Files}
	digest := in.Digest()
	if kept, found := p.contents.Get(p.key()); found && kept.digest == digest {
		return kept, nil
	}
	// Files that came from a Secret must be masked in errors.
	in.Store = fetched.Store
	result, err := p.Preparer.Render(ctx, in)
	if err != nil {
		return contents{}, err
	}
	read, err := catalog.ReadRepository(p.repository, result.Objects)
	if err != nil {
		return contents{}, result.Masker.Error(err)
	}
	offer := contents{digest, newItems(read.Packages, read.Metadata), report.Warnings(result.Warnings, read.Warnings), result.Masker}
	if len(offer.offered) == 0 {
		return contents{}, errors.New("packages/ holds no Package or PackageMetadata; to remove them all, delete the PackageRepository")
	}
	p.contents.Put(p.key(), offer, prepare.Size(result))
	return offer, nil
}
