package controller_test

import (
	"bytes"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"code.gitea.io/sdk/gitea"
	corev1 "k8s.io/api/core/v1"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	"berth.dev/berth/internal/testbed"
	"berth.dev/berth/internal/testbed/giteaserver"
)

// forgeTest is an install whose previews come from a real Gitea. Its interval is so long that only the webhook makes it look.
type forgeTest struct {
	*tenant
	forge *giteaserver.Server
	hook  string
}

func (f forgeTest) manifest() string {
	previews := fmt.Sprintf(`previews: {gitea: {url: "%s", repository: team/shop, secretRef: {name: forge}}, forks: true, limit: 3, interval: 1h, `+
		`values: [{inline: {value: "$(pr.branch) $(pr.sha)"}}]}`, f.forge.URL)
	return install("shop", "shop.example.com", "1.0.0", previews, "webhook: {secretRef: {name: hook}}")
}

func newForgeTest(t *testing.T) forgeTest {
	f := forgeTest{tenant: exclusive(t), forge: giteaserver.Start(t)}
	address := testbed.Address(t).String()
	f.hook = "http://" + address + "/hooks/" + f.namespace + "/shop"
	f.start("--webhook-bind-address", address)
	f.apply(slotted(), secret("forge", "token", f.forge.Token+"\n"), secret("hook", "secret", "between-us"), f.manifest())
	f.awaitInstall("shop", kappctrl.Ready)
	_, _, err := f.forge.CreateRepoHook(giteaserver.Owner, giteaserver.Name, gitea.CreateHookOption{
		Type:   gitea.HookTypeGitea,
		Config: map[string]string{"url": f.hook, "content_type": "json", "secret": "between-us"},
		Events: []string{"pull_request", "pull_request_sync", "pull_request_review"},
		Active: true,
	})
	f.must(err)
	return f
}

// awaitComment waits until the pull request's comments, joined, end as wanted, and returns how many there are.
func (f forgeTest) awaitComment(number int64, texts ...string) (count int) {
	f.Helper()
	f.eventually(func() error {
		comments, _, err := f.forge.ListIssueComments(giteaserver.Owner, giteaserver.Name, number, gitea.ListIssueCommentOptions{})
		if count = len(comments); count == 0 {
			return fmt.Errorf("no comment (%w)", err)
		}
		for _, text := range texts {
			if last := comments[count-1].Body; !strings.Contains(last, text) {
				return fmt.Errorf("the comment lacks %q:\n%s", text, last)
			}
		}
		return nil
	})
	return count
}

func (f forgeTest) approve(as *gitea.Client, number int64, sha string) {
	f.Helper()
	_, _, err := as.CreatePullReview(giteaserver.Owner, giteaserver.Name, number, gitea.CreatePullReviewOptions{State: gitea.ReviewStateApproved, CommitID: sha})
	f.must(err)
}

func TestPullRequestsOnARealGiteaGetPreviews(t *testing.T) {
	f := newForgeTest(t)
	forge, team := f.forge, f.forge.Client
	const branch = `fix/"a"{{.Values}}$(slot.name)`
	first, sha := forge.Open(team, "team", branch, "A fix")
	f.awaitValue("shop-pr-1", branch+" "+sha)
	f.awaitComment(first, "is ready", sha)
	f.eventually(func() error {
		status, _, err := forge.GetCombinedStatus(giteaserver.Owner, giteaserver.Name, sha)
		if err != nil || status.State != gitea.StatusSuccess {
			return fmt.Errorf("the commit's status is %+v (%w)", status, err)
		}
		return nil
	})

	// A push moves the preview, and edits the one comment.
	sha = forge.Push(team, "team", branch)
	f.awaitValue("shop-pr-1", branch+" "+sha)
	if count := f.awaitComment(first, "is ready", sha); count != 1 {
		t.Errorf("there are %d comments", count)
	}

	// A draft and a fork get none. The pull request after them shows that they have been seen.
	forge.Open(team, "team", "draft", "WIP: not yet")
	stranger := forge.Stranger("stranger")
	fork, approvedSHA := forge.Open(stranger, "stranger", "theirs", "From outside")
	f.approve(forge.Stranger("friend"), fork, approvedSHA)
	_, sha = forge.Open(team, "team", "fourth", "Another")
	f.awaitValue("shop-pr-4", "fourth "+sha)
	if f.exists("shop-pr-2", &corev1.ConfigMap{}) || f.exists("shop-pr-3", &corev1.ConfigMap{}) {
		t.Fatal("a draft, or a fork that no maintainer has approved, has a preview")
	}

	// The fork runs at the commit that was approved, and stays there. With it the limit is reached.
	f.approve(team, fork, approvedSHA)
	f.awaitValue("shop-pr-3", "theirs "+approvedSHA)
	forge.Push(stranger, "stranger", "theirs")
	_, sha = forge.Open(team, "team", "fifth", "One too many")
	f.awaitInstall("shop", kappctrl.Ready, "the limit of 3 previews is reached")

	_, _, err := forge.EditPullRequest(giteaserver.Owner, giteaserver.Name, first, gitea.EditPullRequestOption{State: new(gitea.StateClosed)})
	f.must(err)
	f.awaitGone("shop-pr-1", &corev1.ConfigMap{})
	f.awaitValue("shop-pr-5", "fifth "+sha)
	f.awaitValue("shop-pr-3", "theirs "+approvedSHA)
	f.awaitComment(first, "has been removed")

	// The previews are the App's alone, and no difference from the install's file.
	f.mustBerth("", "slot", "set", "shop", "from-ci", "--wait")
	if slots := f.awaitInstall("shop", kappctrl.SlotsReady).Spec.Slots; len(slots) != 1 {
		t.Errorf("the install's slots are %v", slots)
	}
	f.agree(f.manifest())

	// A token that stops working removes no preview, and is not shown.
	f.apply(secret("forge", "token", "marker4711"))
	status := f.awaitInstall("shop", kappctrl.SlotsReady, "the server answers 401").Status
	f.post(http.Header{"X-Gitlab-Token": {"between-us"}}, nil, http.StatusAccepted)
	if seen := toJSON(status) + f.events(f.namespace) + f.controller.Log(); len(status.Slots) != 5 || strings.Contains(seen, "marker4711") || strings.Contains(seen, forge.Token) {
		t.Errorf("a preview has gone, or a token shows:\n%s", seen)
	}
	f.checkWebhookLimits()
}

func (f forgeTest) post(header http.Header, body []byte, want int) (got int) {
	f.Helper()
	request, err := http.NewRequestWithContext(f.Context(), http.MethodPost, f.hook, bytes.NewReader(body))
	f.must(err)
	request.Header = header
	response, err := http.DefaultClient.Do(request)
	f.must(err)
	defer response.Body.Close()
	if want != 0 && response.StatusCode != want {
		f.Errorf("the webhook answers %s, want %d", response.Status, want)
	}
	return response.StatusCode
}

func (f forgeTest) checkWebhookLimits() {
	signed := http.Header{"X-Gitlab-Token": {"between-us"}}
	f.post(http.Header{}, nil, http.StatusUnauthorized)
	f.post(http.Header{"X-Hub-Signature-256": {"sha256=00"}}, nil, http.StatusUnauthorized)
	f.post(signed, make([]byte, 25<<20+1), http.StatusRequestEntityTooLarge)
	for range 500 {
		if f.post(signed, nil, 0) == http.StatusTooManyRequests {
			return
		}
	}
	f.Error("500 requests in a row were all taken")
}
