package generated

import (
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"

	"golang.org/x/crypto/bcrypt"
)

// certificateParts is the number of parts of a value that is a certificate with its key.
const certificateParts = 2

// parseCertificate returns nil for a text that is no certificate.
func parseCertificate(text []byte) *x509.Certificate {
	block, _ := pem.Decode(text)
	if block == nil {
		return nil
	}
	parsed, err := x509.ParseCertificate(block.Bytes)
	if err != nil {
		return nil
	}
	return parsed
}

func lifeOf(certificate []byte) time.Duration {
	parsed := parseCertificate(certificate)
	if parsed == nil {
		return 0
	}
	return parsed.NotAfter.Sub(parsed.NotBefore)
}

// sameNames reports whether two certificates were made for the same hosts.
func sameNames(a, b *x509.Certificate) bool {
	names := func(certificate *x509.Certificate) string {
		return fmt.Sprint(certificate.Subject.CommonName, slices.Sorted(slices.Values(certificate.DNSNames)), certificate.IPAddresses)
	}
	return a != nil && b != nil && names(a) == names(b)
}

// fitsLive reports whether a value from the cluster could have come from a
// call's arguments. If not, a user has changed them, and that change must arrive.
func fitsLive(made *call, live *Value, arguments []reflect.Value) bool {
	text := string(live.Parts[0])
	// A draw that the cluster did not give back cannot be checked against.
	isUnknown := slices.ContainsFunc(made.draws(), func(source *call) bool {
		return source != made && !source.value.FromCluster && source.value.Serial == ""
	})
	switch made.id.name {
	case "bcrypt":
		return isUnknown || isHashOf(text, arguments[0].String())
	case "htpasswd":
		user, hash, _ := strings.Cut(text, ":")
		isSameUser := user == arguments[0].String()
		return isUnknown || (isSameUser && isHashOf(hash, arguments[1].String()))
	case "encryptAES":
		return isUnknown || decrypt(arguments[0].String(), text) == arguments[1].String()
	}
	return true
}

// isVouchedFor reports whether a certificate from the cluster goes with the
// authority that the call names. If nothing shows that authority, any will do.
func (p *Pass) isVouchedFor(made *call, live *Value, arguments []reflect.Value) bool {
	const authorityArgument = 4
	isHidden := slices.ContainsFunc(made.sources, func(source *call) bool { return p.hidden[source.id] })
	if !strings.HasPrefix(made.id.name, "genSignedCert") || isHidden {
		return true
	}
	authority := parseCertificate([]byte(textsIn(arguments[authorityArgument])[0]))
	return isSignedBy(parseCertificate(live.Parts[0]), authority)
}

// hiddenAuthorities returns the authorities whose own text is in none of a pass's objects.
func hiddenAuthorities(pass *Pass) map[callID]bool {
	hidden := map[callID]bool{}
	for _, draw := range pass.draws {
		if draw.family == "authority" {
			hidden[draw.id] = true
		}
	}
	var reveal func(shown *call)
	reveal = func(shown *call) {
		delete(hidden, shown.id)
		if !shown.isDraw() && !shown.isHash {
			for _, source := range shown.sources {
				reveal(source)
			}
		}
	}
	for _, doc := range pass.stream {
		if len(hidden) == 0 {
			break
		}
		for _, found := range pass.tokens.find(string(doc.Text)) {
			reveal(found.call)
		}
	}
	return hidden
}

func isSignedBy(certificate, authority *x509.Certificate) bool {
	if certificate == nil || authority == nil {
		return false
	}
	return authority.CheckSignature(certificate.SignatureAlgorithm, certificate.RawTBSCertificate, certificate.Signature) == nil
}

func isHashOf(hash, password string) bool {
	// A hash names its own cost, and checking one of cost 31 would take days.
	const highestCost = 14
	cost, err := bcrypt.Cost([]byte(hash))
	return err == nil && cost <= highestCost && bcrypt.CompareHashAndPassword([]byte(hash), []byte(password)) == nil
}

// decrypt returns "" for a text that the password does not open.
func decrypt(password, ciphertext string) (plaintext string) {
	// The library panics on the padding that a wrong password gives.
	defer func() { _ = recover() }()
	decryptAES, _ := library()["decryptAES"].(func(string, string) (string, error))
	plaintext, _ = decryptAES(password, ciphertext)
	return plaintext
}
