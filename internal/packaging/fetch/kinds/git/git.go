// Package git fetches one commit of a git repository. gitclient speaks the protocol.
package git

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
	"berth.dev/berth/internal/packaging/fetch/signature"
	"berth.dev/berth/internal/packaging/fetch/source"
	"berth.dev/berth/internal/packaging/fetch/web"
)

// The keys of a Secret for ssh.
const (
	privateKeyKey = "ssh-privatekey"
	knownHostsKey = "ssh-knownhosts"
)

// repository is a ref of a git repository. Its revision is a commit.
type repository struct {
	remote    *gitclient.Remote
	spec      *kappctrl.Git
	selection *source.Selection
}

// Open checks a git fetch. It makes no request.
func Open(job *source.Job, spec *kappctrl.Git) (source.Source, error) {
	selection, err := source.SemverSelection("refSelection", spec.RefSelection)
	switch {
	case err != nil:
		return nil, err
	case selection != nil && spec.Ref != "":
		return nil, errors.New("has both ref and refSelection; remove one")
	case spec.Depth != nil && *spec.Depth < 0:
		return nil, errors.New("depth is negative; 0 means all of the history")
	}
	secret := job.Credentials
	if err := secret.Expect(source.UsernameKey, source.PasswordKey, privateKeyKey, knownHostsKey); err != nil {
		return nil, err
	}
	client := gitclient.Client{
		Web:       job.Web,
		Patience:  job.Patience,
		Budget:    job.Budget,
		Scratch:   job.Scratch,
		OwnKeys:   secret.Own,
		ForceAuth: spec.ForceHTTPBasicAuth,
	}
	if spec.Depth != nil {
		client.Depth = int(min(*spec.Depth, 1<<30))
	}
	var inURL web.Login
	if address, err := web.ParseURL(spec.URL); err == nil {
		inURL = web.LoginIn(address)
	}
	credentials := gitclient.Credentials{
		Login:      secret.Login(inURL),
		PrivateKey: secret.File(privateKeyKey),
		KnownHosts: secret.File(knownHostsKey),
	}
	remote, err := client.Open(spec.URL, credentials)
	if err != nil {
		return nil, err
	}
	trustsAnyHost := len(credentials.PrivateKey) > 0 && len(credentials.KnownHosts) == 0
	if remote.UsesSSH() && trustsAnyHost {
		job.Warn("Secret %s has no %s, so the server's host key is not checked", secret.Name, knownHostsKey)
	}
	return &repository{remote: remote, spec: spec, selection: selection}, nil
}

func (r *repository) String() string { return r.remote.String() }

func (r *repository) Request() source.Request {
	request := source.Request{
		Content:  []string{r.spec.URL, r.spec.SubPath, strconv.FormatBool(r.spec.LFSSkipSmudge)},
		Selector: fmt.Sprintf("%q %s", r.spec.Ref, r.selection),
	}
	if gitclient.IsCommit(r.spec.Ref) {
		request.Pin = strings.ToLower(r.spec.Ref)
	} else {
		request.Name = r.spec.Ref
	}
	return request
}

func (r *repository) Check(ctx context.Context, last cache.Record) (cache.Record, error) {
	name, ref, err := r.choose(ctx)
	if err != nil {
		return cache.Record{}, err
	}
	target, err := r.remote.Resolve(ctx, ref)
	if err != nil {
		return cache.Record{}, err
	}
	at := cache.Record{Name: name}
	if target.IsWhole() {
		at.Revision = target.Commit
		at.Tag = target.Tag
		at.TagObject = target.TagObject
		return at, nil
	}
	// An abbreviated hash, or a ref such as main~1, takes a download to work out.
	at.Base = target.Commit
	if at.Base == last.Base {
		return last, nil
	}
	at.Revision, err = r.remote.Find(ctx, target)
	return at, err
}

// choose returns the ref as a user would name it, and as the server does.
func (r *repository) choose(ctx context.Context) (name, ref string, err error) {
	if r.selection == nil {
		return r.spec.Ref, r.spec.Ref, nil
	}
	tags, err := r.remote.Tags(ctx)
	if err != nil {
		return "", "", err
	}
	name, err = r.selection.Choose(tags)
	return name, "refs/tags/" + name, err
}

func (r *repository) Download(ctx context.Context, at cache.Record) (filetree.Tree, error) {
	return r.remote.Checkout(ctx, gitclient.Checkout{
		Commit:          at.Revision,
		SubPath:         r.spec.SubPath,
		KeepLFSPointers: r.spec.LFSSkipSmudge,
	})
}

func (r *repository) Subject(at cache.Record) signature.Subject {
	return signature.Subject{Revision: at.Revision, Tag: at.Tag}
}

// Signatures returns the commit, and the annotated tag if one was asked for.
// Each holds its own signature. The download that brings them serves the checkout too.
func (r *repository) Signatures(ctx context.Context, at cache.Record) ([]signature.Signature, error) {
	var found []signature.Signature
	// The tag goes first, because its download brings the commit along.
	for _, hash := range []string{at.TagObject, at.Revision} {
		if hash == "" {
			continue
		}
		text, isTag, err := r.remote.Object(ctx, hash)
		if err != nil {
			return nil, err
		}
		format := signature.GitCommit
		if isTag {
			format = signature.GitTag
		}
		found = append(found, signature.Signature{Format: format, Data: text})
	}
	return found, nil
}
