package helm

import (
	"context"
	"errors"
	"slices"
	"strings"

	"berth.dev/berth/internal/base/manifest"
	"berth.dev/berth/internal/packaging/render/generated"
)

// passwordsDemand is how Bitnami's charts refuse an upgrade that is not given
// their passwords as values, since under Helm it would draw new ones.
const passwordsDemand = "PASSWORDS ERROR: You must provide your current passwords"

// settle renders the chart with its generated values. It gets past the checks
// by which a chart protects those from Helm, if they are not in danger.
func (r *renderer) settle(ctx context.Context) (generated.Result, error) {
	settled, err := r.settleWith(ctx, r.in.Generated)
	if err == nil || !r.release.IsUpgrade || len(r.in.Cluster.Open()) > 0 {
		return settled, err
	}
	if strings.Contains(err.Error(), passwordsDemand) && r.in.Generated.Keep {
		r.waivesPasswords = true
		waived, waivedErr := r.settleWith(ctx, r.in.Generated)
		if waivedErr == nil && waived.New > 0 {
			// A password is neither kept nor in the cluster, which is what the chart warns of.
			return settled, err
		}
		settled = waived
		err = waivedErr
	}
	if err != nil && r.lookups.hidOne {
		return r.regenerateAsInstall(ctx)
	}
	return settled, err
}

func (r *renderer) settleWith(ctx context.Context, request generated.Request) (generated.Result, error) {
	return generated.Settle(r.templates(ctx), request, r.in.Cluster, r.in.Now)
}

// failUnlessPasswords is the function fail, less the demand for passwords.
func failUnlessPasswords(message string) (string, error) {
	if strings.Contains(message, passwordsDemand) {
		return "", nil
	}
	return "", errors.New(message)
}

// regenerateAsInstall serves a chart that refuses an upgrade in which lookup
// cannot find its Secret. It lets lookup find the one that an install would make.
func (r *renderer) regenerateAsInstall(ctx context.Context) (generated.Result, error) {
	upgrade := r.release
	r.release.IsUpgrade = false
	r.release.IsInstall = true
	request := r.in.Generated
	installed, err := r.settleWith(ctx, request)
	if err != nil {
		return installed, err
	}
	r.release = upgrade
	r.lookups.regenerated = map[string]manifest.Document{}
	for _, doc := range installed.Stream {
		if generated.IsSecret(doc) {
			r.lookups.regenerated[doc.Name] = doc
		}
	}
	request.Kept = slices.Concat(installed.Values, request.Kept)
	settled, err := r.settleWith(ctx, request)
	settled.Values = append(settled.Values, generated.Unused(installed.Values, settled.Values)...)
	return settled, err
}
