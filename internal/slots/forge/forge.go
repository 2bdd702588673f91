// Package forge lists a repository's pull requests, and reports on them, through each forge's own client.
//
//	forge.go      what every forge offers, and paging
//	comment.go    the one comment that an App keeps on a pull request
//	transport.go  ETags, rate limits, and bounds on an answer
//	github.go, gitlab.go, gitea.go
//	webhook.go    the signatures of their webhooks
package forge

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"strings"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
)

// PullRequest is an open pull request. All of its text may come from a stranger.
type PullRequest struct {
	kappctrl.PullRequest
	Labels []string
	Draft  bool
	// Fork is true unless the commit is known to be on a branch of the repository itself.
	Fork bool
}

// State is how a preview fares, in the words of a commit status.
type State string

// The states.
const (
	Pending State = "pending"
	Success State = "success"
	Failure State = "failure"
)

// Status is a commit status.
type Status struct {
	// Name tells it from the statuses of other Apps and of CI.
	Name        string
	State       State
	Description string
	// URL is where the preview answers. It may be empty.
	URL string
}

// api is what differs between forges. Pages count from 1, and a next page of 0 means that there is none.
type api interface {
	// pulls returns a page of the open pull requests, oldest first. The page is nil if the answer held no list.
	pulls(ctx context.Context, page int) (pulls []PullRequest, next int, err error)
	// approved reports whether someone who may write to the repository has approved the pull request's present commit.
	approved(ctx context.Context, pull PullRequest) (bool, error)
	// ownComments returns those on a page that the token's user wrote.
	ownComments(ctx context.Context, number int64, page int) (comments []comment, next int, err error)
	// writeComment creates the comment if it has no ID, and otherwise edits it. It returns its ID.
	writeComment(ctx context.Context, number int64, c comment) (int64, error)
	setStatus(ctx context.Context, sha string, status Status) error
}

// Client talks to one repository as one user. One goroutine uses it at a time.
type Client struct {
	api       api
	transport *transport
	// commentIDs saves looking for the App's comment again, by pull request.
	commentIDs map[int64]int64
}

// Repository returns the forge that previews name, with the name of its field.
func Repository(previews *kappctrl.Previews) (field string, _ *kappctrl.Forge) {
	switch {
	case previews.GitHub != nil:
		return "github", previews.GitHub
	case previews.GitLab != nil:
		return "gitlab", previews.GitLab
	}
	return "gitea", previews.Gitea
}

// New returns a client, and makes no request. The token may be empty.
func New(previews *kappctrl.Previews, token string, network Network) (*Client, error) {
	field, forge := Repository(previews)
	if forge == nil {
		return nil, errors.New("needs one of github, gitlab or gitea")
	}
	if err := check(forge); err != nil {
		return nil, fmt.Errorf("%s: %w", field, err)
	}
	c := &Client{transport: newTransport(network), commentIDs: map[int64]int64{}}
	connect := map[string]func(kappctrl.Forge, string, *transport) (api, error){"github": newGitHub, "gitlab": newGitLab, "gitea": newGitea}
	var err error
	c.api, err = connect[field](*forge, token, c.transport)
	return c, err
}

var repositoryName = regexp.MustCompile(`^[\w.-]+(/[\w.-]+)+$`)

func check(forge *kappctrl.Forge) error {
	if !repositoryName.MatchString(forge.Repository) || strings.Contains(forge.Repository, "..") {
		return errors.New("write repository as OWNER/NAME, and give the server in url")
	}
	if forge.URL == "" {
		return nil
	}
	address, err := url.Parse(forge.URL)
	if err != nil || address.Scheme != "http" && address.Scheme != "https" || address.User != nil {
		return errors.New("url must start with https:// or http://, and hold no password; give a token with secretRef")
	}
	return nil
}

// maxPages bounds a listing: 10,000 pull requests on GitHub and GitLab, and half that on Gitea.
const maxPages = 100

// allPages follows a listing to its end. It also returns how many pages there were.
func allPages[T any](read func(page int) ([]T, int, error)) (all []T, pages int, _ error) {
	for page := 1; page != 0; pages++ {
		if pages == maxPages {
			return nil, 0, fmt.Errorf("the listing has more than %d pages", maxPages)
		}
		items, next, err := read(page)
		if err != nil {
			return nil, 0, err
		}
		all = append(all, items...)
		page = next
	}
	return all, pages, nil
}

var commit = regexp.MustCompile(`^[0-9a-f]{7,64}$`)

// OpenPulls returns all the open pull requests, or an error. wanted are numbers that are
// expected among them, and whose absence is only believed if it cannot be an effect of paging.
func (c *Client) OpenPulls(ctx context.Context, wanted []int64) (map[int64]PullRequest, error) {
	open := map[int64]PullRequest{}
	pages, err := c.list(ctx, open)
	if err != nil {
		return nil, err
	}
	for _, number := range wanted {
		// One that closes between two pages moves another onto the page that was already read.
		if _, found := open[number]; !found && pages > 1 {
			_, err = c.list(ctx, open)
			return open, err
		}
	}
	return open, nil
}

func (c *Client) list(ctx context.Context, into map[int64]PullRequest) (pages int, _ error) {
	pulls, pages, err := allPages(func(page int) ([]PullRequest, int, error) {
		pulls, next, err := c.api.pulls(ctx, page)
		if err == nil && pulls == nil {
			err = errors.New("the answer holds no list")
		}
		return pulls, next, err
	})
	if err != nil {
		return 0, c.transport.explain("listing the pull requests", err)
	}
	for _, pull := range pulls {
		if pull.Number < 1 || !commit.MatchString(pull.SHA) {
			return 0, errors.New("listing the pull requests: one of them has no number or no commit")
		}
		into[pull.Number] = pull
	}
	return pages, nil
}

// Approved reports whether a maintainer has approved a pull request at its present commit.
func (c *Client) Approved(ctx context.Context, pull PullRequest) (bool, error) {
	approved, err := c.api.approved(ctx, pull)
	return approved, c.transport.explain(fmt.Sprintf("reading the approvals of pull request %d", pull.Number), err)
}

// SetStatus sets a commit status.
func (c *Client) SetStatus(ctx context.Context, sha string, status Status) error {
	return c.transport.explain("setting a commit status", c.api.setStatus(ctx, sha, status))
}

// convert keeps a list that is nil, and so tells an empty list from none.
func convert[From, To any](items []From, one func(From) To) []To {
	if items == nil {
		return nil
	}
	converted := make([]To, len(items))
	for i, item := range items {
		converted[i] = one(item)
	}
	return converted
}
