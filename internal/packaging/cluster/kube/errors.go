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

// Transient reports whether the same request may well succeed a little later:
// the server or a webhook was out of reach, or another writer came first.
func Transient(err error) bool {
	if _, answered := errors.AsType[*apierrors.StatusError](err); !answered {
		_, network := errors.AsType[*net.OpError](err)
		return network || errors.Is(err, io.EOF) || errors.Is(err, context.DeadlineExceeded) ||
			utilnet.IsProbableEOF(err) || utilnet.IsHTTP2ConnectionLost(err)
	}
	// An object that does not fit its schema also gets a 500, so the code alone is not enough.
	message := err.Error()
	return apierrors.IsConflict(err) ||
		apierrors.IsTooManyRequests(err) || apierrors.IsServiceUnavailable(err) ||
		apierrors.IsTimeout(err) || apierrors.IsServerTimeout(err) ||
		IsWebhookDown(err) ||
		strings.Contains(message, "etcdserver: leader changed") || strings.Contains(message, "etcdserver: request timed out")
}

// IsWebhookDown reports whether the server could not reach a webhook.
func IsWebhookDown(err error) bool {
	return apierrors.IsInternalError(err) && strings.Contains(err.Error(), "failed calling webhook") ||
		err != nil && strings.Contains(err.Error(), "conversion webhook for")
}

// IsMissingNamespace reports whether a write failed because the object's namespace does not exist.
func IsMissingNamespace(err error) bool {
	status, ok := errors.AsType[*apierrors.StatusError](err)
	return ok && apierrors.IsNotFound(err) && status.ErrStatus.Details != nil && status.ErrStatus.Details.Kind == "namespaces"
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
