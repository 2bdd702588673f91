package local

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"regexp"

	"helm.sh/helm/v4/pkg/helmpath"
	"sigs.k8s.io/yaml"

	"berth.dev/berth/internal/base/yamldoc"
)

// repositoryAndChart matches REPO/CHART, and no path that starts with a dot or a slash.
var repositoryAndChart = regexp.MustCompile(`^\w[^/]*/[^/]+$`)

// helmRepositories is the file that `helm repo add` writes. Helm's own reader of it
// would link Helm's registry client, and two dozen more packages, for these four fields.
type helmRepositories struct {
	Repositories []struct {
		Name     string `json:"name"`
		URL      string `json:"url"`
		Username string `json:"username"`
		Password string `json:"password"`
	} `json:"repositories"`
}

// helmRepositoryURL returns the address of a repository in Helm's own list, with its login.
func helmRepositoryURL(name string) (string, error) {
	file := cmp.Or(os.Getenv("HELM_REPOSITORY_CONFIG"), helmpath.ConfigPath("repositories.yaml"))
	text, err := readBounded(file)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", fmt.Errorf("the list of Helm's repositories cannot be read: %w", err)
	}
	var list helmRepositories
	// The parser's message could quote a password.
	if yaml.Unmarshal(yamldoc.UTF8(text), &list) != nil {
		return "", fmt.Errorf("%s is not a list of repositories as Helm writes it", file)
	}
	for _, repository := range list.Repositories {
		if repository.Name != name {
			continue
		}
		address, err := url.Parse(repository.URL)
		if err != nil {
			return "", fmt.Errorf("%s gives the repository %s an address that is not a URL", file, name)
		}
		if repository.Username != "" || repository.Password != "" {
			address.User = url.UserPassword(repository.Username, repository.Password)
		}
		return address.String(), nil
	}
	return "", fmt.Errorf("%s has no repository %s; add it with `helm repo add`, or give --repo URL", file, name)
}
