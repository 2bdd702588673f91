package forge

import (
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
)

// GitHub and GitLab cannot run here, so these servers answer as their documentation says.
// The controller's tests use a real Gitea.

const (
	token = "marker4711"
	sha   = "1234567890123456789012345678901234567890"
)

// dialect is how one forge spells a listing.
type dialect struct {
	previews func(*kappctrl.Forge) *kappctrl.Previews
	path     string
	pull     string
	// nextPage sets the header that leads to page 2.
	nextPage func(http.Header)
	// rateLimit is the prefix of its rate limit's headers.
	rateLimit string
}

var dialects = map[string]dialect{
	"github": {
		previews:  func(f *kappctrl.Forge) *kappctrl.Previews { return &kappctrl.Previews{GitHub: f} },
		path:      "/api/v3/repos/team/shop/pulls",
		pull:      `{"number": %d, "labels": [{"name": "preview"}], "head": {"ref": "fix", "sha": "` + sha + `", "repo": {"id": %d}}, "base": {"repo": {"id": 1}}}`,
		nextPage:  func(h http.Header) { h.Set("Link", `<http://forge.invalid/pulls?page=2>; rel="next"`) },
		rateLimit: "X-RateLimit-",
	},
	"gitlab": {
		previews:  func(f *kappctrl.Forge) *kappctrl.Previews { return &kappctrl.Previews{GitLab: f} },
		path:      "/api/v4/projects/team/shop/merge_requests",
		pull:      `{"iid": %d, "labels": ["preview"], "source_branch": "fix", "sha": "` + sha + `", "source_project_id": %d, "target_project_id": 1}`,
		nextPage:  func(h http.Header) { h.Set("X-Next-Page", "2") },
		rateLimit: "RateLimit-",
	},
}

func (d dialect) client(t *testing.T, handler http.HandlerFunc) *Client {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	client, err := New(d.previews(&kappctrl.Forge{URL: server.URL, Repository: "team/shop"}), token, http.DefaultTransport)
	if err != nil {
		t.Fatal(err)
	}
	return client
}

// list prints a page. Each pull request but the first is from a fork.
func (d dialect) list(numbers ...int) string {
	var pulls []string
	for _, number := range numbers {
		pulls = append(pulls, fmt.Sprintf(d.pull, number, number))
	}
	return "[" + strings.Join(pulls, ",") + "]"
}

func forEachDialect(t *testing.T, test func(*testing.T, dialect)) {
	for name, d := range dialects {
		t.Run(name, func(t *testing.T) { test(t, d) })
	}
}

func TestAListingFollowsPagesAndAsksAgainByETag(t *testing.T) {
	forEachDialect(t, func(t *testing.T, d dialect) {
		notModified := 0
		client := d.client(t, func(w http.ResponseWriter, r *http.Request) {
			page := r.URL.Query().Get("page")
			if sent := r.Header.Get("Authorization") + r.Header.Get("Private-Token"); r.URL.Path != d.path || !strings.Contains(sent, token) {
				t.Errorf("asked for %s with %q", r.URL, sent)
			}
			if r.Header.Get("If-None-Match") == `W/"`+page+`"` {
				notModified++
				w.WriteHeader(http.StatusNotModified)
				return
			}
			w.Header().Set("ETag", `W/"`+page+`"`)
			if page == "1" {
				d.nextPage(w.Header())
			}
			fmt.Fprint(w, d.list(int(page[0]-'0')))
		})
		for range 2 {
			open, err := client.OpenPulls(t.Context(), nil)
			want := fmt.Sprintf("map[1:{{1 %s fix} [preview] false false} 2:{{2 %[1]s fix} [preview] false true}]", sha)
			if got := fmt.Sprint(open); err != nil || got != want {
				t.Errorf("got %s, %v", got, err)
			}
		}
		if notModified != 2 {
			t.Errorf("%d pages were asked for by ETag", notModified)
		}
	})
}

func TestAPullRequestThatSlipsBetweenPagesIsNotTakenForClosed(t *testing.T) {
	forEachDialect(t, func(t *testing.T, d dialect) {
		// Number 1 closes after the first page is read, and so 2 moves onto that page.
		pages := []string{d.list(1), d.list(3), d.list(2), d.list(3)}
		client := d.client(t, func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Query().Get("page") == "1" {
				d.nextPage(w.Header())
			}
			fmt.Fprint(w, pages[0])
			pages = pages[1:]
		})
		open, err := client.OpenPulls(t.Context(), []int64{2})
		if _, found := open[2]; !found {
			t.Errorf("got %v, %v", slices.Collect(maps.Keys(open)), err)
		}
	})
}

func TestHalfAnAnswerIsAnErrorThatQuotesNothing(t *testing.T) {
	forEachDialect(t, func(t *testing.T, d dialect) {
		for _, answer := range []struct {
			status int
			body   string
		}{
			{200, ""}, {200, "null"}, {200, "<html>" + token}, {200, `{"message": "` + token + `"}`}, {200, d.list(1)[:30]},
			{200, "[{}]"}, {200, "[null]"}, {204, ""}, {304, ""}, {401, `{"message": "` + token + `"}`}, {404, ""}, {502, token},
		} {
			// The fault is on the second page, so a part of the list has arrived.
			client := d.client(t, func(w http.ResponseWriter, r *http.Request) {
				if r.URL.Query().Get("page") == "1" {
					d.nextPage(w.Header())
					fmt.Fprint(w, d.list(1))
					return
				}
				w.WriteHeader(answer.status)
				fmt.Fprint(w, answer.body)
			})
			if open, err := client.OpenPulls(t.Context(), nil); err == nil || open != nil || strings.Contains(err.Error(), token) {
				t.Errorf("%d %q gives %v, %v", answer.status, answer.body, open, err)
			}
		}
	})
}

func TestNoRequestIsMadeWhileTheRateLimitIsUsedUp(t *testing.T) {
	forEachDialect(t, func(t *testing.T, d dialect) {
		for name, header := range map[string]http.Header{
			"primary":   {d.rateLimit + "Remaining": {"0"}, d.rateLimit + "Reset": {fmt.Sprint(time.Now().Add(time.Hour).Unix())}},
			"secondary": {"Retry-After": {"3000"}},
		} {
			requests := 0
			client := d.client(t, func(w http.ResponseWriter, _ *http.Request) {
				requests++
				maps.Copy(w.Header(), header)
				w.WriteHeader(http.StatusTooManyRequests)
			})
			for range 3 {
				if _, err := client.OpenPulls(t.Context(), nil); err == nil || !strings.Contains(err.Error(), "rate limit is used up until") {
					t.Errorf("%s: got %v", name, err)
				}
			}
			if requests != 1 {
				t.Errorf("%s: %d requests", name, requests)
			}
		}
	})
}

func TestTheTokenFollowsNoRedirectToAnotherServer(t *testing.T) {
	forEachDialect(t, func(t *testing.T, d dialect) {
		other := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("the other server was asked") }))
		defer other.Close()
		client := d.client(t, func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, other.URL, http.StatusFound) })
		if _, err := client.OpenPulls(t.Context(), nil); err == nil {
			t.Error("no error")
		}
	})
}

// answering serves fixed bodies by the end of the path, and records what is written.
func answering(bodies map[string]string, written *[]string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodGet {
			body, _ := io.ReadAll(r.Body)
			_, path, _ := strings.Cut(r.URL.Path, "team/shop")
			*written = append(*written, r.Method+" "+path+" "+strings.TrimSpace(string(body)))
			fmt.Fprint(w, `{"id": 9}`)
			return
		}
		for end, body := range bodies {
			if strings.HasSuffix(r.URL.Path, end) {
				fmt.Fprint(w, body)
				return
			}
		}
		http.NotFound(w, r)
	}
}

func TestOnlyAMaintainersApprovalOfThePresentCommitCounts(t *testing.T) {
	review := func(user, state, commit string) string {
		return fmt.Sprintf(`{"user": {"login": %q}, "state": %q, "commit_id": %q}`, user, state, commit)
	}
	approval := func(user int, at string) string {
		return fmt.Sprintf(`{"approved_by": [{"user": {"id": %d}, "approved_at": "2026-01-01T%s:00Z"}]}`, user, at)
	}
	for _, c := range []struct {
		forge, path, body string
		want              bool
	}{
		{"github", "/reviews", "[" + review("maintainer", "APPROVED", sha) + "," + review("maintainer", "COMMENTED", sha) + "]", true},
		{"github", "/reviews", "[" + review("maintainer", "APPROVED", "earlier") + "]", false},
		{"github", "/reviews", "[" + review("maintainer", "APPROVED", sha) + "," + review("maintainer", "CHANGES_REQUESTED", sha) + "]", false},
		{"github", "/reviews", "[" + review("stranger", "APPROVED", sha) + "]", false},
		{"gitlab", "/approvals", approval(1, "12:05"), true},
		{"gitlab", "/approvals", approval(1, "11:55"), false},
		{"gitlab", "/approvals", approval(2, "12:05"), false},
		{"gitlab", "/approvals", approval(3, "12:05"), false},
	} {
		client := dialects[c.forge].client(t, answering(map[string]string{
			c.path:                   c.body,
			"/maintainer/permission": `{"permission": "write"}`,
			"/stranger/permission":   `{"permission": "read"}`,
			"/versions":              `[{"head_commit_sha": "` + sha + `", "created_at": "2026-01-01T12:00:00Z"}]`,
			"/members/all/1":         `{"access_level": 40}`,
			"/members/all/2":         `{"access_level": 20}`,
		}, nil))
		got, err := client.Approved(t.Context(), PullRequest{PullRequest: kappctrl.PullRequest{Number: 7, SHA: sha}})
		if got != c.want || err != nil {
			t.Errorf("%s %s: got %v, %v", c.forge, c.body, got, err)
		}
	}
}

func TestOneCommentIsEditedInPlaceAndAStrangersCopyIsLeftAlone(t *testing.T) {
	comments := `[{"id": 5, "body": "MARK\nplanted", "user": {"id": 2}, "author": {"id": 2}}, {"id": 6, "body": "MARK\nsame", "user": {"id": 1}, "author": {"id": 1}}]`
	for forge, want := range map[string][]string{
		"github": {
			`PATCH /issues/comments/6 {"body":"MARK\nnew"}`,
			`POST /issues/8/comments {"body":"MARK\nfirst"}`,
			`PATCH /issues/comments/9 {"body":"MARK\nsecond"}`,
			`POST /statuses/` + sha + ` {"state":"failure","description":"failed","context":"berth"}`,
		},
		"gitlab": {
			`PUT /merge_requests/7/notes/6 {"body":"MARK\nnew"}`,
			`POST /merge_requests/8/notes {"body":"MARK\nfirst"}`,
			`PUT /merge_requests/8/notes/9 {"body":"MARK\nsecond"}`,
			`POST /statuses/` + sha + ` {"state":"failed","name":"berth","description":"failed"}`,
		},
	} {
		var written []string
		bodies := map[string]string{"/user": `{"id": 1}`, "/7/comments": comments, "/7/notes": comments, "/8/comments": "[]", "/8/notes": "[]"}
		client := dialects[forge].client(t, answering(bodies, &written))
		for _, err := range []error{
			client.Comment(t.Context(), 7, "MARK", "same"),
			client.Comment(t.Context(), 7, "MARK", "new"),
			client.Comment(t.Context(), 8, "MARK", "first"),
			client.Comment(t.Context(), 8, "MARK", "second"),
			client.SetStatus(t.Context(), sha, Status{Name: "berth", State: Failure, Description: "failed"}),
		} {
			if err != nil {
				t.Fatal(err)
			}
		}
		if !slices.Equal(written, want) {
			t.Errorf("%s wrote:\n%s", forge, strings.Join(written, "\n"))
		}
	}
}

func TestAWebhookMustKnowTheSecret(t *testing.T) {
	// These are the example values of GitHub's documentation on validating deliveries.
	body, secret := []byte("Hello, World!"), []byte("It's a Secret to Everybody")
	const signature = "757107ea0eb2509fc211221cce984b8a37570b6d7586c22c46f4379c8b043e17"
	for _, c := range []struct {
		name, value string
		want        bool
	}{
		{"X-Hub-Signature-256", "sha256=" + signature, true},
		{"X-Gitea-Signature", signature, true},
		{"X-Gitlab-Token", string(secret), true},
		{"X-Hub-Signature-256", "sha256=0" + signature[1:], false},
		{"X-Gitlab-Token", "another", false},
		{"X-Other", signature, false},
	} {
		header := http.Header{}
		header.Set(c.name, c.value)
		if got := Signed(header, body, secret); got != c.want || Signed(header, body, nil) {
			t.Errorf("%s: %s gives %v", c.name, c.value, got)
		}
	}
}
