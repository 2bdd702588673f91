package forge

import (
	"cmp"
	"context"
	"strings"

	"code.gitea.io/sdk/gitea"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
)

type giteaServer struct {
	client      *gitea.Client
	owner, name string
	// self is the ID of the token's user, once that has been asked.
	self int64
}

func newGitea(forge kappctrl.Forge, token string, t *transport) (api, error) {
	// With no version given, the client does not ask the server for one.
	client, err := gitea.NewClient(cmp.Or(forge.URL, "https://gitea.com"), gitea.SetHTTPClient(t.client()), gitea.SetToken(token), gitea.SetGiteaVersion(""))
	owner, name, _ := strings.Cut(forge.Repository, "/")
	return &giteaServer{client: client, owner: owner, name: name}, err
}

// with returns the client, whose methods take no context of their own.
func (g *giteaServer) with(ctx context.Context) *gitea.Client {
	g.client.SetContext(ctx)
	return g.client
}

func giteaPage(page int) gitea.ListOptions { return gitea.ListOptions{Page: page, PageSize: pageSize} }

func (g *giteaServer) pulls(ctx context.Context, page int) ([]PullRequest, int, error) {
	options := gitea.ListPullRequestsOptions{ListOptions: giteaPage(page), State: gitea.StateOpen, Sort: "oldest"}
	pulls, response, err := g.with(ctx).ListRepoPullRequests(g.owner, g.name, options)
	if err != nil {
		return nil, 0, err
	}
	return convert(pulls, func(pull *gitea.PullRequest) PullRequest {
		if pull == nil || pull.Head == nil || pull.Base == nil {
			return PullRequest{}
		}
		head := pull.Head
		sameRepository := head.Repository != nil && pull.Base.Repository != nil && head.Repository.ID == pull.Base.Repository.ID
		// With AGit anyone who can read the repository opens a pull request in it, which then has no branch.
		hasBranch := !strings.HasPrefix(head.Ref, "refs/")
		return PullRequest{
			PullRequest: kappctrl.PullRequest{Number: pull.Index, SHA: head.Sha, Branch: head.Ref},
			Labels:      convert(pull.Labels, func(label *gitea.Label) string { return cmp.Or(label, &gitea.Label{}).Name }),
			Draft:       pull.Draft,
			Fork:        !sameRepository || !hasBranch,
		}
	}), response.NextPage, nil
}

func (g *giteaServer) approved(ctx context.Context, pull PullRequest) (bool, error) {
	// This listing has no Link header, so it ends with an empty page.
	reviews, _, err := allPages(func(page int) ([]*gitea.PullReview, int, error) {
		reviews, _, err := g.with(ctx).ListPullReviews(g.owner, g.name, pull.Number, gitea.ListPullReviewsOptions{ListOptions: giteaPage(page)})
		if len(reviews) == 0 {
			return nil, 0, err
		}
		return reviews, page + 1, err
	})
	for _, review := range reviews {
		// A review is official if it is its author's last, and they may write to the repository.
		if review != nil && review.Official && !review.Dismissed && review.State == gitea.ReviewStateApproved && review.CommitID == pull.SHA {
			return true, nil
		}
	}
	return false, err
}

func (g *giteaServer) ownComments(ctx context.Context, number int64, page int) ([]comment, int, error) {
	if g.self == 0 {
		self, _, err := g.with(ctx).GetMyUserInfo()
		if err != nil {
			return nil, 0, err
		}
		g.self = self.ID
	}
	comments, response, err := g.with(ctx).ListIssueComments(g.owner, g.name, number, gitea.ListIssueCommentOptions{ListOptions: giteaPage(page)})
	if err != nil {
		return nil, 0, err
	}
	var own []comment
	for _, c := range comments {
		if c != nil && c.Poster != nil && c.Poster.ID == g.self {
			own = append(own, comment{id: c.ID, body: c.Body})
		}
	}
	return own, response.NextPage, nil
}

func (g *giteaServer) writeComment(ctx context.Context, number int64, c comment) (int64, error) {
	if c.id != 0 {
		_, _, err := g.with(ctx).EditIssueComment(g.owner, g.name, c.id, gitea.EditIssueCommentOption{Body: c.body})
		return c.id, err
	}
	created, _, err := g.with(ctx).CreateIssueComment(g.owner, g.name, number, gitea.CreateIssueCommentOption{Body: c.body})
	if err != nil {
		return 0, err
	}
	return created.ID, nil
}

func (g *giteaServer) setStatus(ctx context.Context, sha string, status Status) error {
	options := gitea.CreateStatusOption{Context: status.Name, State: gitea.StatusState(status.State), Description: status.Description, TargetURL: status.URL}
	_, _, err := g.with(ctx).CreateStatus(g.owner, g.name, sha, options)
	return err
}
