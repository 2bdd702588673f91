package forge

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"slices"
	"time"

	gitlab "gitlab.com/gitlab-org/api/client-go/v3"
	"golang.org/x/time/rate"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
)

type gitLab struct {
	client  *gitlab.Client
	project string
	// self is the ID of the token's user, once that has been asked.
	self int64
}

func newGitLab(forge kappctrl.Forge, token string, t *transport) (api, error) {
	client, err := gitlab.NewClient(token,
		gitlab.WithBaseURL(cmp.Or(forge.URL, "https://gitlab.com")),
		gitlab.WithHTTPClient(t.client()),
		// The transport minds the rate limit, and the next listing is the retry.
		gitlab.WithoutRetries(),
		gitlab.WithCustomLimiter(rate.NewLimiter(rate.Inf, 0)))
	return &gitLab{client: client, project: forge.Repository}, err
}

func gitLabPage(page int) gitlab.ListOptions {
	return gitlab.ListOptions{Page: int64(page), PerPage: pageSize}
}

func (g *gitLab) pulls(ctx context.Context, page int) ([]PullRequest, int, error) {
	options := &gitlab.ListProjectMergeRequestsOptions{ListOptions: gitLabPage(page), State: new("opened"), OrderBy: new("created_at"), Sort: new("asc")}
	// The client's own ListProjectMergeRequests panics on a null in the list.
	path := "projects/" + gitlab.PathEscape(g.project) + "/merge_requests"
	listing, err := g.client.NewRequest(http.MethodGet, path, options, []gitlab.RequestOptionFunc{gitlab.WithContext(ctx)})
	if err != nil {
		return nil, 0, err
	}
	var requests []*gitlab.BasicMergeRequest
	response, err := g.client.Do(listing, &requests)
	if err != nil {
		return nil, 0, err
	}
	// A merge request has no commit until GitLab has prepared it, and none if its branch has gone.
	requests = slices.DeleteFunc(requests, func(request *gitlab.BasicMergeRequest) bool {
		return request != nil && request.IID > 0 && request.SHA == ""
	})
	return convert(requests, func(request *gitlab.BasicMergeRequest) PullRequest {
		if request == nil {
			return PullRequest{}
		}
		return PullRequest{
			PullRequest: kappctrl.PullRequest{Number: request.IID, SHA: request.SHA, Branch: request.SourceBranch},
			Labels:      request.Labels,
			Draft:       request.Draft,
			Fork:        request.SourceProjectID != request.TargetProjectID,
		}
	}), int(response.NextPage), nil
}

// approved goes by time, because GitLab's approvals name no commit and may outlast a push.
func (g *gitLab) approved(ctx context.Context, pull PullRequest) (bool, error) {
	approvals, _, err := g.client.MergeRequestApprovals.GetConfiguration(g.project, pull.Number, gitlab.WithContext(ctx))
	if err != nil || len(approvals.ApprovedBy) == 0 {
		return false, err
	}
	pushed, err := g.pushedAt(ctx, pull)
	if pushed == nil {
		return false, err
	}
	for _, approval := range approvals.ApprovedBy {
		if approval == nil || approval.User == nil || approval.ApprovedAt == nil || !approval.ApprovedAt.After(*pushed) {
			continue
		}
		member, _, err := g.client.ProjectMembers.GetInheritedProjectMember(g.project, approval.User.ID, gitlab.WithContext(ctx))
		if errors.Is(err, gitlab.ErrNotFound) {
			continue
		}
		if err != nil {
			return false, err
		}
		if member.AccessLevel >= gitlab.DeveloperPermissions {
			return true, nil
		}
	}
	return false, nil
}

// pushedAt returns when the merge request came to its commit, or nil if it has moved on.
func (g *gitLab) pushedAt(ctx context.Context, pull PullRequest) (*time.Time, error) {
	// Versions come newest first.
	versions, _, err := g.client.MergeRequests.GetMergeRequestDiffVersions(g.project, pull.Number, nil, gitlab.WithContext(ctx))
	if len(versions) == 0 || versions[0] == nil || versions[0].HeadCommitSHA != pull.SHA {
		return nil, err
	}
	return versions[0].CreatedAt, nil
}

func (g *gitLab) ownComments(ctx context.Context, number int64, page int) ([]comment, int, error) {
	if g.self == 0 {
		self, _, err := g.client.Users.CurrentUser(gitlab.WithContext(ctx))
		if err != nil {
			return nil, 0, err
		}
		g.self = self.ID
	}
	options := &gitlab.ListMergeRequestNotesOptions{ListOptions: gitLabPage(page)}
	notes, response, err := g.client.Notes.ListMergeRequestNotes(g.project, number, options, gitlab.WithContext(ctx))
	if err != nil {
		return nil, 0, err
	}
	var own []comment
	for _, note := range notes {
		if note != nil && note.Author.ID == g.self {
			own = append(own, comment{id: note.ID, body: note.Body})
		}
	}
	return own, int(response.NextPage), nil
}

func (g *gitLab) writeComment(ctx context.Context, number int64, c comment) (int64, error) {
	if c.id != 0 {
		_, _, err := g.client.Notes.UpdateMergeRequestNote(g.project, number, c.id, &gitlab.UpdateMergeRequestNoteOptions{Body: &c.body}, gitlab.WithContext(ctx))
		return c.id, err
	}
	note, _, err := g.client.Notes.CreateMergeRequestNote(g.project, number, &gitlab.CreateMergeRequestNoteOptions{Body: &c.body}, gitlab.WithContext(ctx))
	if err != nil {
		return 0, err
	}
	return note.ID, nil
}

func (g *gitLab) setStatus(ctx context.Context, sha string, status Status) error {
	states := map[State]gitlab.BuildStateValue{Pending: gitlab.Running, Success: gitlab.Success, Failure: gitlab.Failed}
	options := &gitlab.SetCommitStatusOptions{State: states[status.State], Name: &status.Name, Description: &status.Description}
	if status.URL != "" {
		options.TargetURL = &status.URL
	}
	_, response, err := g.client.Commits.SetCommitStatus(g.project, sha, options, gitlab.WithContext(ctx))
	// GitLab refuses to start a status that is running already, as it is after our own restart.
	if status.State == Pending && response != nil && response.StatusCode == http.StatusBadRequest {
		return nil
	}
	return err
}
