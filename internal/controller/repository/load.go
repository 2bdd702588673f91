package repository

import (
	"context"
	"errors"
	"time"

	"berth.dev/berth/internal/base/mask"
	"berth.dev/berth/internal/controller/report"
	"berth.dev/berth/internal/packaging/catalog"
	"berth.dev/berth/internal/packaging/pipeline"
	"berth.dev/berth/internal/packaging/render"
)

// contents is a rendered repository.
type contents struct {
	digest   string
	offered  items
	warnings []string
	// masker hides what came from a Secret.
	masker mask.Masker
	// size is about how many bytes of memory it takes.
	size int
}

// load renders what was fetched, and records both stages in the status.
func (s *repositorySync) load(ctx context.Context, job *fetchJob) (contents, report.State) {
	if job.Err != nil {
		s.status.Fetch = report.Stage(job.Started, "", job.Err)
		return contents{}, report.Failed(report.FetchFailed, job.Err)
	}
	fetched := job.Result
	s.status.Fetch = report.Stage(job.Started, fetched.Summary(), nil)
	started := time.Now()
	offer, err := s.render(ctx, fetched)
	s.status.Template = report.Stage(started, "", err)
	if err != nil {
		return contents{}, report.Failed(report.TemplateFailed, err)
	}
	s.status.Warnings = report.Warnings(fetched.Warnings, offer.warnings)
	return offer, report.Succeeded()
}

func (s *repositorySync) render(ctx context.Context, fetched *pipeline.Fetched) (contents, error) {
	app, err := catalog.RepositoryApp(s.repository, fetched.Files)
	if err != nil {
		return contents{}, err
	}
	in := render.Inputs{App: app, Files: fetched.Files}
	digest := in.Digest()
	if kept, found := s.kept(s.key()); found && kept.digest == digest {
		return kept, nil
	}
	// Files that came from a Secret must be masked in errors.
	in.Store = fetched.Store
	result, err := s.Environment.Render(ctx, in)
	if err != nil {
		return contents{}, err
	}
	read, err := catalog.ReadRepository(s.repository, result.Objects)
	if err != nil {
		return contents{}, result.Masker.Error(err)
	}
	offer := contents{
		digest:   digest,
		offered:  newItems(read.Packages, read.Metadata),
		warnings: report.Warnings(result.Warnings, read.Warnings),
		masker:   result.Masker,
		size:     result.Objects.Size() + result.Masker.Size(),
	}
	if len(offer.offered) == 0 {
		return contents{}, errors.New("packages/ holds no Package or PackageMetadata; to remove them all, delete the PackageRepository")
	}
	s.keep(s.key(), offer)
	return offer, nil
}
