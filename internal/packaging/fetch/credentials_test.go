package fetch_test

import (
	"bytes"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"berth.dev/berth/internal/testbed/gitserver"
	"berth.dev/berth/internal/testbed/registry"
	"berth.dev/berth/internal/testbed/webserver"
)

func TestTheKeysOfARegistrySecret(t *testing.T) {
	r := registry.StartWithTokens(t)
	pinned := r.Put(t, "team/app:1", imageOf(files{"a": "1"}))
	good := fmt.Sprintf(`{"username": %q, "password": %q}`, webserver.Username, webserver.Password)
	config := func(auths string) files {
		replace := strings.NewReplacer("HOST", r.Host(), "GOOD", good, "BAD", `{"username": "u", "password": "wrong-word"}`)
		return files{".dockerconfigjson": `{"auths": {` + replace.Replace(auths) + `}}`}
	}
	c := newClient(t, r.Server)
	for _, secret := range []files{
		{"username": webserver.Username + "\n", "password": webserver.Password + "\n", "hostname": r.Host()},
		{"token": "short-lived-token"},
		{".dockerconfigjson": string(r.DockerConfig())},
		{".dockerconfigjson": "\ufeff" + string(r.DockerConfig())},
		{"username": asPowerShellSaves(webserver.Username), "password": asPowerShellSaves(webserver.Password)},
		{".dockercfg": fmt.Sprintf(`{%q: %s}`, r.Host(), good)},
		config(`"https://HOST/v1/": GOOD`),
		config(`"HOST": BAD, "HOST/team": GOOD, "HOST/team/ap": BAD`),
		config(`"*` + strings.TrimPrefix(r.Host(), "127") + `": GOOD`),
	} {
		c.secret("login", secret)
		c.gives(files{"a": "1"}, image, pinned)
	}
	for _, secret := range []files{
		{}, config(""), config(`"HOST/other": GOOD`), config(`"127.0.0.*": GOOD`),
		{"username": webserver.Username, "password": webserver.Password, "hostname": "other.invalid"},
	} {
		c.secret("login", secret)
		c.fails("401 Unauthorized\n  Secret demo/login has no login for "+r.Host()+"/team/app", image, pinned)
	}
	c.secret("login", config(`"HOST": BAD`))
	c.fails("401 Unauthorized\n  check the address, and the credentials in Secret demo/login", image, pinned)
	c.secret("login", files{".dockerconfigjson": webserver.Password})
	c.fails("no valid Docker config", image, pinned)
}

func TestADockerCredentialHelperServesOnlyWithOwnCredentials(t *testing.T) {
	r := registry.Start(t)
	c := newClient(t, r.Server)
	pinned, dir := r.Put(t, "app:1", imageOf(files{"a": "1"})), t.TempDir()
	helper := fmt.Sprintf("#!/bin/sh\necho '{\"Username\": %q, \"Secret\": %q}'\n", webserver.Username, webserver.Password)
	must(0, os.WriteFile(filepath.Join(dir, "docker-credential-test"), []byte(helper), 0o700))
	must(0, os.WriteFile(filepath.Join(dir, "config.json"), []byte(`{"credsStore": "test"}`), 0o600))
	t.Setenv("HOME", dir)
	t.Setenv("DOCKER_CONFIG", dir)
	t.Setenv("PATH", dir)

	c.options.OwnCredentials = true
	result := c.gives(files{"a": "1"}, "image: {url: %q, secretRef: {name: absent}}", pinned)
	if len(result.Warnings) != 1 || !strings.Contains(result.Warnings[0], "Secret demo/absent not found") {
		t.Errorf("warnings: %q", result.Warnings)
	}
	c.options.OwnCredentials = false
	c.fails("401", "image: {url: %q}", pinned)
}

func TestTheCacheServesAPrivateSourceOnlyToHoldersOfItsCredentials(t *testing.T) {
	r, repositories, charts := registry.Start(t), gitserver.Start(t), startChartRepository(t, "1.0.0")
	repo := repositories.Create(t, "app")
	c, downloads := startDownloads(t, []byte("1"))
	c.secret("guess", files{"username": webserver.Username, "password": "guess"})
	online := c.fetcher()
	c.options.Offline = true
	offline := c.fetcher()
	for _, fetch := range []string{
		fmt.Sprintf(bundle, r.Put(t, "app:1", bundleOf(files{"a": "1"}))),
		fmt.Sprintf(image, r.Host()+"/app:1"),
		fmt.Sprintf(git, repo.URL, "ref: '"+repo.Commit(files{"a": "1"})+"'"),
		fmt.Sprintf(download, downloads.URL+"/a", "sha256: 6b86b273ff34fce19d6b804eff5a3f5747ada4eaa22f1d49c01e52ddb7875b4b"),
		fmt.Sprintf(chart, "1.0.0", charts.URL),
	} {
		must(online.Fetch(t.Context(), appSpec("%s", fetch), c.secrets, nil))
		must(offline.Fetch(t.Context(), appSpec("%s", fetch), c.secrets, nil))
		for _, other := range []string{"guess", "''"} {
			spec := appSpec("%s", strings.Replace(fetch, "name: login", "name: "+other, 1))
			if _, err := online.Fetch(t.Context(), spec, c.secrets, nil); err == nil || !strings.Contains(err.Error(), "401") {
				t.Errorf("%s with Secret %s: %v", fetch, other, err)
			}
			if _, err := offline.Fetch(t.Context(), spec, c.secrets, nil); err == nil {
				t.Errorf("%s with Secret %s was served offline", fetch, other)
			}
		}
	}
	for _, path := range c.cached() {
		if bytes.Contains(must(os.ReadFile(path)), []byte(webserver.Password)) {
			t.Errorf("%s holds the password", path)
		}
	}
}

// redirectTo sends requests whose path holds part to a new server, which
// answers them as origin would have, and fails the test if it sees a credential.
func redirectTo(t *testing.T, origin *webserver.Server, part string) *webserver.Server {
	var inner http.Handler
	other := webserver.Start(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "" || r.Header.Get("Referer") != "" {
			t.Errorf("%s got the headers %q", r.URL, r.Header)
		}
		r.SetBasicAuth(webserver.Username, webserver.Password)
		inner.ServeHTTP(w, r)
	}))
	origin.SetFault(onFirst(100, part, func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		inner = next
		http.Redirect(w, r, other.URL+r.URL.RequestURI(), http.StatusTemporaryRedirect)
	}))
	return other
}

func TestACredentialDoesNotFollowARedirectToAnotherHost(t *testing.T) {
	c, downloads := startDownloads(t, []byte("1"))
	r, repositories := registry.Start(t), gitserver.Start(t)
	repo := repositories.Create(t, "app")
	repo.Commit(files{"a": "1"})
	pinned := r.Put(t, "app:1", imageOf(files{"a": "1"}))
	for fetch, other := range map[string]*webserver.Server{
		fmt.Sprintf(download, downloads.URL+"/a?token=x", ""): redirectTo(t, downloads, "/a"),
		fmt.Sprintf(image, pinned):                            redirectTo(t, r.Server, "/blobs/"),
		fmt.Sprintf(git, repo.URL, ""):                        redirectTo(t, repositories.Server, "/info/refs"),
	} {
		c.gives(files{"a": "1"}, "%s", fetch)
		if len(other.Requests()) == 0 {
			t.Errorf("%s was not redirected", fetch)
		}
	}
}

func TestARedirectToPlainHTTPIsRefused(t *testing.T) {
	plain := httptest.NewServer(http.NotFoundHandler())
	defer plain.Close()
	server := webserver.Start(t, http.RedirectHandler(plain.URL+"/a?signature="+webserver.Password, http.StatusFound))
	newClient(t, server).fails("refused a redirect from https", download, server.URL+"/a", "")
}

func TestMessagesHoldNoCredential(t *testing.T) {
	r := registry.Start(t)
	c := newClient(t, r.Server)
	withLogin := "https://" + webserver.Username + ":" + webserver.Password + "@" + r.Host()
	c.fails("404", "http: {url: %q}", withLogin+"/a?token="+webserver.Password)
	c.fails("404", "git: {url: %q}", withLogin+"/a")
	c.fails("404", "helmChart: {name: a, repository: {url: %q}}", withLogin)
	c.fails("must look like", "http: {url: %q}", withLogin+"/%zz")
	r.SetFault(onFirst(100, "/manifests/", func(w http.ResponseWriter, req *http.Request, _ http.Handler) {
		http.Error(w, "sent "+webserver.Password+" in "+req.Header.Get("Authorization"), http.StatusBadRequest)
	}))
	c.fails("sent *** in Basic ***", image, r.Host()+"/app:1")
}

func TestAnIdentityTokenIsNotPostedOnToAnotherHost(t *testing.T) {
	r := registry.StartWithTokens(t)
	c := newClient(t, r.Server)
	other := redirectTo(t, r.Server, "/token")
	c.secret("login", files{"identity-token": webserver.Password})
	c.fails(other.Host(), image, r.Host()+"/app:1")
	c.costs(other)
}
