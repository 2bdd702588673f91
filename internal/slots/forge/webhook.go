package forge

import (
	"crypto/subtle"
	"net/http"
	"strings"

	"github.com/google/go-github/v93/github"
)

// Signed reports whether a webhook's request comes from someone who knows the secret.
// GitHub and Gitea sign the body. GitLab sends the secret itself.
func Signed(header http.Header, body, secret []byte) bool {
	if len(secret) == 0 {
		return false
	}
	if token := header.Get("X-Gitlab-Token"); token != "" {
		return subtle.ConstantTimeCompare([]byte(token), secret) == 1
	}
	signature := header.Get(github.SHA256SignatureHeader)
	if bare := header.Get("X-Gitea-Signature"); bare != "" {
		signature = "sha256=" + bare
	}
	return strings.HasPrefix(signature, "sha256=") && github.ValidateSignature(signature, body, secret) == nil
}
