package source

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"net"
	"net/http"
	"regexp"
	"strings"

	"github.com/google/go-containerregistry/pkg/v1/remote/transport"

	"berth.dev/berth/internal/packaging/fetch/web"
)

// shownError is an error with a message that is safe to print.
type shownError struct {
	message string
	cause   error
}

func (e shownError) Error() string { return e.message }
func (e shownError) Unwrap() error { return e.cause }

// Reword returns an error that shows message, and still matches cause.
func Reword(message string, cause error) error { return shownError{message, cause} }

// Libraries quote addresses, and a redirect's may be signed.
var addressWithSecrets = regexp.MustCompile(`(https?://)(?:[^/\s"]*@)?([^\s"?]*)(?:\?[^\s"]*)?`)

// Explain takes the credentials out of an error, and adds what to do about it.
func (j *Job) Explain(err error) error {
	message := err.Error()
	// The registry library adds the failure of its second try, over plain HTTP.
	if untrusted, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		message = upTo(message, untrusted)
	} else if failure, ok := errors.AsType[*net.OpError](err); ok && web.Unreachable(err) {
		message = upTo(message, failure)
	}
	message = addressWithSecrets.ReplaceAllString(strings.TrimSpace(message), "$1$2")
	message = j.Credentials.hide(message)
	if hint := j.hint(err); hint != "" {
		message += "\n  " + hint
	}
	return shownError{message, err}
}

// upTo cuts a message after its first mention of cause.
func upTo(message string, cause error) string {
	if before, _, found := strings.Cut(message, cause.Error()); found {
		return before + cause.Error()
	}
	return message
}

func (j *Job) hint(err error) string {
	_, untrusted := errors.AsType[x509.UnknownAuthorityError](err)
	_, fromRegistry := errors.AsType[*transport.Error](err)
	status := StatusOf(err)
	refusedOverSSH := strings.Contains(err.Error(), "ssh: unable to authenticate")
	refused := status == http.StatusUnauthorized || status == http.StatusForbidden || refusedOverSSH
	// Only the command line has credentials of its own, and its settings have other names.
	own := j.Credentials.Own
	switch {
	case untrusted && own:
		return "if a private CA signed its certificate, pass the CA's with --ca-cert FILE"
	case untrusted:
		return "if a private CA signed its certificate, add the CA's to caCerts in kapp-controller-config"
	case errors.Is(err, http.ErrSchemeMismatch) && own:
		return "if this is a registry without TLS, allow that with --insecure-host HOST"
	case errors.Is(err, http.ErrSchemeMismatch):
		return "if this is a registry without TLS, list it under dangerousSkipTLSVerify in kapp-controller-config"
	case refused && j.Credentials.lastUncovered() != "":
		return "Secret " + j.Credentials.Name + " has no login for " + j.Credentials.lastUncovered() + "; add one, or check the address"
	case refused && j.Credentials.Name != "":
		return "check the address, and the credentials in Secret " + j.Credentials.Name
	case refused && own && fromRegistry:
		return "check the address, or log in with `docker login`"
	case refused:
		return "check the address, or name a Secret with credentials in secretRef"
	}
	return j.Remedy
}

// StatusOf returns the HTTP status behind an error, or 0.
func StatusOf(err error) int {
	if failure, ok := errors.AsType[*transport.Error](err); ok {
		return failure.StatusCode
	}
	if failure, ok := errors.AsType[*web.StatusError](err); ok {
		return failure.Code
	}
	return 0
}
