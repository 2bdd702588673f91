package forge

import (
	"context"
	"net/http"
	"net/url"
	"strings"

	"github.com/google/go-github/v93/github"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
)

// pageSize is the largest that GitHub and GitLab allow. Gitea lowers it to its own limit.
const pageSize = 100

type gitHub struct {
	client      *github.Client
	owner, name string
	// self is the token's user, once that has been asked.
	self *github.User
}

func newGitHub(forge kappctrl.Forge, token string, t *transport) (api, error) {
	options := []github.ClientOptionsFunc{github.WithHTTPClient(t.client()), github.WithDisableRateLimitCheck()}
	if token != "" {
		options = append(options, github.WithAuthToken(token))
	}
	if address, _ := url.Parse(forge.URL); forge.URL != "" && address.Host != "github.com" {
		options = append(options, github.WithEnterpriseURLs(forge.URL, forge.URL))
	}
	client, err := github.NewClient(options...)
	owner, name, _ := strings.Cut(forge.Repository, "/")
	return &gitHub{client: client, owner: owner, name: name}, err
}

func (g *gitHub) pulls(ctx context.Context, page int) ([]PullRequest, int, error) {
	options := &github.PullRequestListOptions{State: "open", Sort: "created", Direction: "asc"}
	options.ListOptions = github.ListOptions{Page: page, PerPage: pageSize}
	pulls, response, err := g.client.PullRequests.List(ctx, g.owner, g.name, options)
	if err != nil {
		return nil, 0, err
	}
	return convert(pulls, func(pull *github.PullRequest) PullRequest {
		head := pull.GetHead()
		return PullRequest{
			PullRequest: kappctrl.PullRequest{Number: int64(pull.GetNumber()), SHA: head.GetSHA(), Branch: head.GetRef()},
			Labels:      convert(pull.GetLabels(), (*github.Label).GetName),
			Draft:       pull.GetDraft(),
			// A fork that has been deleted has no repository.
			Fork: head.GetRepo() == nil || head.GetRepo().GetID() != pull.GetBase().GetRepo().GetID(),
		}
	}), response.NextPage, nil
}

func (g *gitHub) approved(ctx context.Context, pull PullRequest) (bool, error) {
	reviews, _, err := allPages(func(page int) ([]*github.PullRequestReview, int, error) {
		reviews, response, err := g.client.PullRequests.ListReviews(ctx, g.owner, g.name, int(pull.Number), &github.ListOptions{Page: page, PerPage: pageSize})
		if err != nil {
			return nil, 0, err
		}
		return reviews, response.NextPage, nil
	})
	if err != nil {
		return false, err
	}
	// Reviews come oldest first, and a user's last verdict stands.
	approves := map[string]bool{}
	for _, review := range reviews {
		if state := review.GetState(); state != "COMMENTED" && state != "PENDING" {
			approves[review.GetUser().GetLogin()] = state == "APPROVED" && review.GetCommitID() == pull.SHA
		}
	}
	// Anyone may approve a pull request of a public repository.
	for user, approved := range approves {
		if !approved {
			continue
		}
		level, _, err := g.client.Repositories.GetPermissionLevel(ctx, g.owner, g.name, user)
		if err != nil {
			return false, err
		}
		// The role "maintain" is reported as "write".
		if permission := level.GetPermission(); permission == "write" || permission == "admin" {
			return true, nil
		}
	}
	return false, nil
}

func (g *gitHub) ownComments(ctx context.Context, number int64, page int) ([]comment, int, error) {
	if err := g.learnSelf(ctx); err != nil {
		return nil, 0, err
	}
	options := &github.IssueListCommentsOptions{ListOptions: github.ListOptions{Page: page, PerPage: pageSize}}
	comments, response, err := g.client.Issues.ListComments(ctx, g.owner, g.name, int(number), options)
	if err != nil {
		return nil, 0, err
	}
	var own []comment
	for _, c := range comments {
		isApp := g.self.GetID() == 0 && c.GetUser().GetType() == "Bot"
		if isApp || g.self.GetID() != 0 && c.GetUser().GetID() == g.self.GetID() {
			own = append(own, comment{id: c.GetID(), body: c.GetBody()})
		}
	}
	return own, response.NextPage, nil
}

func (g *gitHub) learnSelf(ctx context.Context) error {
	if g.self != nil {
		return nil
	}
	self, response, err := g.client.Users.Get(ctx, "")
	// The token of a GitHub App has no user, and comments as a bot.
	if response != nil && response.StatusCode == http.StatusForbidden && response.Rate.Remaining > 0 {
		g.self = &github.User{}
		return nil
	}
	g.self = self
	return err
}

func (g *gitHub) writeComment(ctx context.Context, number int64, c comment) (int64, error) {
	request := github.IssueCommentRequest{Body: c.body}
	if c.id != 0 {
		_, _, err := g.client.Issues.UpdateComment(ctx, g.owner, g.name, c.id, request)
		return c.id, err
	}
	created, _, err := g.client.Issues.CreateComment(ctx, g.owner, g.name, int(number), request)
	return created.GetID(), err
}

func (g *gitHub) setStatus(ctx context.Context, sha string, status Status) error {
	request := github.RepoStatus{Context: &status.Name, State: new(string(status.State)), Description: &status.Description}
	if status.URL != "" {
		request.TargetURL = &status.URL
	}
	_, _, err := g.client.Repositories.CreateStatus(ctx, g.owner, g.name, sha, request)
	return err
}
