package kube

import (
	"context"
	"errors"
	"io"
	"net"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	utilnet "k8s.io/apimachinery/pkg/util/net"
)

// errStray404 is for a 404 that says nothing of any object, and so must not be taken to mean that one is gone.
var errStray404 = errors.New("the answer was a 404 that does not seem to come from the API server; " +
	"check the server's address, and any proxy in front of it")

// isUnknownPath tells a 404 for a whole path, which a proxy or a kind that has gone may give, from the API server's for one object.
func isUnknownPath(err error) bool {
	status, ok := errors.AsType[*apierrors.StatusError](err)
	if !ok || !apierrors.IsNotFound(err) {
		return false
	}
	details := status.ErrStatus.Details
	return details == nil || details.Name == "" || apierrors.IsUnexpectedServerError(err)
}

// ErrStarting stands for a 403 from a server that has yet to read who may do what.
var ErrStarting = errors.New("the API server refused a request while it was not ready")

// Transient reports whether the same request may well succeed a little later:
// the server or a webhook was out of reach, or another writer came first.
func Transient(err error) bool {
	if _, answered := errors.AsType[*apierrors.StatusError](err); !answered {
		return unreachable(err)
	}
	busy := apierrors.IsTooManyRequests(err) || apierrors.IsServiceUnavailable(err)
	slow := apierrors.IsTimeout(err) || apierrors.IsServerTimeout(err)
	// An object that does not fit its schema also gets a 500, so the code alone is not enough.
	etcdTrouble := strings.Contains(err.Error(), "etcdserver: leader changed") || strings.Contains(err.Error(), "etcdserver: request timed out")
	return busy || slow || etcdTrouble || apierrors.IsConflict(err) || IsWebhookDown(err)
}

// unreachable reports whether a request got no answer from the API server.
func unreachable(err error) bool {
	_, network := errors.AsType[*net.OpError](err)
	cutOff := errors.Is(err, io.EOF) || utilnet.IsProbableEOF(err) || utilnet.IsHTTP2ConnectionLost(err)
	return network || cutOff || errors.Is(err, context.DeadlineExceeded) || errors.Is(err, errStray404) || errors.Is(err, ErrStarting)
}

// IsWebhookDown reports whether the server could not reach a webhook.
func IsWebhookDown(err error) bool {
	if err == nil {
		return false
	}
	admission := apierrors.IsInternalError(err) && strings.Contains(err.Error(), "failed calling webhook")
	conversion := strings.Contains(err.Error(), "conversion webhook for")
	return admission || conversion
}

// IsMissingNamespace reports whether a write failed because the object's namespace does not exist.
func IsMissingNamespace(err error) bool {
	status, ok := errors.AsType[*apierrors.StatusError](err)
	if !ok || !apierrors.IsNotFound(err) {
		return false
	}
	details := status.ErrStatus.Details
	return details != nil && details.Kind == "namespaces"
}

type warningsKey struct{}

// WithWarnings returns a context whose requests hand the server's warnings to warn.
func WithWarnings(ctx context.Context, warn func(string)) context.Context {
	return context.WithValue(ctx, warningsKey{}, warn)
}

type warningsToContext struct{}

func (warningsToContext) HandleWarningHeaderWithContext(ctx context.Context, _ int, _, text string) {
	if warn, ok := ctx.Value(warningsKey{}).(func(string)); ok {
		warn(text)
	}
}
