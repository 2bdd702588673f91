package fetch

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	"berth.dev/berth/internal/base/filetree"
	"berth.dev/berth/internal/packaging/fetch/cache"
	"berth.dev/berth/internal/packaging/fetch/gitclient"
	"berth.dev/berth/internal/packaging/fetch/web"
)

// gitOrigin is a git repository. Its revision is a commit.
type gitOrigin struct {
	*gitclient.Remote
	spec      kappctrl.Git
	selection *tagSelection
}

func (j *job) gitOrigin(spec kappctrl.Git) (origin, error) {
	selection, err := semverSelection("refSelection", spec.RefSelection)
	switch {
	case err != nil:
		return nil, err
	case selection != nil && spec.Ref != "":
		return nil, errors.New("has both ref and refSelection; remove one")
	case spec.Depth != nil && *spec.Depth < 0:
		return nil, errors.New("depth is negative; 0 means all of the history")
	}
	if err := j.credentials.expect(usernameKey, passwordKey, privateKeyKey, knownHostsKey); err != nil {
		return nil, err
	}
	client := gitclient.Client{
		Web: j.web, Patience: j.options.Patience, MaxBytes: filetree.MaxSize, Scratch: j.cache.Scratch, OwnKeys: j.credentials.own,
	}
	keys := gitclient.Credentials{
		Login:      j.credentials.login(web.Login{}),
		PrivateKey: j.credentials.file(privateKeyKey),
		KnownHosts: j.credentials.file(knownHostsKey),
	}
	remote, err := client.Open(spec.URL, keys)
	if err != nil {
		return nil, err
	}
	if remote.UsesSSH() && len(keys.PrivateKey) > 0 && len(keys.KnownHosts) == 0 {
		j.warn("Secret %s has no %s, so the server's host key is not checked", j.credentials.name, knownHostsKey)
	}
	return &gitOrigin{remote, spec, selection}, nil
}

func (o *gitOrigin) request() request {
	asked := request{
		content:  []string{o.spec.URL, o.spec.SubPath, strconv.FormatBool(o.spec.LFSSkipSmudge)},
		selector: fmt.Sprintf("%q %s", o.spec.Ref, o.selection),
	}
	if gitclient.IsCommit(o.spec.Ref) {
		asked.pin = strings.ToLower(o.spec.Ref)
	}
	return asked
}

func (o *gitOrigin) check(ctx context.Context, _ cache.Record) (at cache.Record, err error) {
	at.Name = o.spec.Ref
	ref := o.spec.Ref
	if o.selection != nil {
		tags, err := o.Tags(ctx)
		if err == nil {
			at.Name, err = o.selection.choose(tags)
		}
		if err != nil {
			return at, err
		}
		ref = "refs/tags/" + at.Name
	}
	at.Revision, err = o.Resolve(ctx, ref)
	return at, err
}

func (o *gitOrigin) download(ctx context.Context, at cache.Record) (filetree.Tree, error) {
	want := gitclient.Checkout{Commit: at.Revision, SubPath: o.spec.SubPath, KeepLFSPointers: o.spec.LFSSkipSmudge}
	if o.spec.Depth != nil {
		want.Depth = int(min(*o.spec.Depth, 1<<30))
	}
	return o.Checkout(ctx, want)
}
