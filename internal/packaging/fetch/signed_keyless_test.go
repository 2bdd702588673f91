package fetch_test

import (
	"crypto"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/sha256"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/asn1"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"testing"
	"time"

	"github.com/cyberphone/json-canonicalization/go/src/webpki.org/jsoncanonicalizer"
	"github.com/digitorus/timestamp"
	"github.com/sigstore/sigstore/pkg/cryptoutils"

	"berth.dev/berth/internal/testbed/registry"
)

const (
	issuer   = "https://issuer.example.com"
	workflow = "https://git.example.com/shop/release.yml@refs/tags/v1"
	keyless  = bundle + ", verify: {keyless: {issuer: %q, %s, trustedRootSecretRef: {name: root}}}"
)

// signedAt is when the test's log and timestamp authority say that they saw a signature.
var signedAt = time.Now().Add(-time.Hour)

// authority stands in for the parts of Sigstore: a certificate authority, a timestamp authority and a log.
type authority struct {
	key  *ecdsa.PrivateKey
	root *x509.Certificate
}

func newAuthority() authority {
	a := authority{key: must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))}
	a.root = &x509.Certificate{
		Subject: pkix.Name{CommonName: "test"}, IsCA: true, BasicConstraintsValid: true, KeyUsage: x509.KeyUsageCertSign,
		NotBefore: signedAt.Add(-time.Hour), NotAfter: signedAt.Add(24 * time.Hour),
	}
	a.root = a.issue(a.root, a.key.Public())
	return a
}

func (a authority) issue(template *x509.Certificate, to crypto.PublicKey) *x509.Certificate {
	return must(x509.ParseCertificate(must(x509.CreateCertificate(rand.Reader, template, a.root, to, a.key))))
}

func asPEM(certificates ...*x509.Certificate) string {
	return string(must(cryptoutils.MarshalCertificatesToPEM(certificates)))
}

// certify gives a key the certificate that Fulcio would, from just before signedAt.
func (a authority) certify(publicPEM string, lifetime time.Duration) string {
	return asPEM(a.issue(&x509.Certificate{
		URIs:            []*url.URL{must(url.Parse(workflow))},
		ExtraExtensions: []pkix.Extension{{Id: asn1.ObjectIdentifier{1, 3, 6, 1, 4, 1, 57264, 1, 1}, Value: []byte(issuer)}},
		KeyUsage:        x509.KeyUsageDigitalSignature,
		ExtKeyUsage:     []x509.ExtKeyUsage{x509.ExtKeyUsageCodeSigning},
		NotBefore:       signedAt.Add(-time.Minute),
		NotAfter:        signedAt.Add(lifetime),
	}, must(cryptoutils.UnmarshalPEMToPublicKey([]byte(publicPEM)))))
}

// startTimestamps returns the address of an RFC 3161 authority, and its chain.
func (a authority) startTimestamps(t *testing.T) (address, chain string) {
	key := must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))
	onlyTimestamps := must(asn1.Marshal([]asn1.ObjectIdentifier{{1, 3, 6, 1, 5, 5, 7, 3, 8}}))
	certificate := a.issue(&x509.Certificate{
		Subject: pkix.Name{CommonName: "timestamps"}, NotBefore: a.root.NotBefore, NotAfter: a.root.NotAfter,
		ExtraExtensions: []pkix.Extension{{Id: asn1.ObjectIdentifier{2, 5, 29, 37}, Critical: true, Value: onlyTimestamps}},
	}, key.Public())
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		request := must(timestamp.ParseRequest(must(io.ReadAll(r.Body))))
		stamp := timestamp.Timestamp{
			HashAlgorithm: request.HashAlgorithm, HashedMessage: request.HashedMessage, Nonce: request.Nonce,
			Time: signedAt, Policy: asn1.ObjectIdentifier{1, 2, 3}, AddTSACertificate: request.Certificates,
		}
		w.Header().Set("Content-Type", "application/timestamp-reply")
		must(w.Write(must(stamp.CreateResponseWithOpts(certificate, key, crypto.SHA256))))
	}))
	t.Cleanup(server.Close)
	return server.URL, asPEM(certificate, a.root)
}

// startLog returns the address of a log that promises to include each entry, as Rekor does, and its public key.
func (a authority) startLog(t *testing.T) (address, public string) {
	logID := sha256.Sum256(must(x509.MarshalPKIXPublicKey(a.key.Public())))
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body := base64.StdEncoding.EncodeToString(must(jsoncanonicalizer.Transform(must(io.ReadAll(r.Body)))))
		entry := fmt.Sprintf(`"body":%q,"integratedTime":%d,"logID":"%x","logIndex":7`, body, signedAt.Unix(), logID)
		digest := sha256.Sum256([]byte("{" + entry + "}"))
		promise := must(json.Marshal(must(ecdsa.SignASN1(rand.Reader, a.key, digest[:]))))
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(http.StatusCreated)
		fmt.Fprintf(w, `{"entry": {%s, "verification": {"signedEntryTimestamp": %s}}}`, entry, promise)
	}))
	t.Cleanup(server.Close)
	return server.URL, string(must(cryptoutils.MarshalPublicKeyToPEM(a.key.Public())))
}

func TestKeylessSignatures(t *testing.T) {
	t.Parallel()
	r := registry.Start(t)
	c := newClient(t, r.Server)
	cosign := newCosign(t, r)
	ca := newAuthority()
	public := cosign.newKey("short-lived")
	timestamps, timestampChain := ca.startTimestamps(t)
	log, logKey := ca.startLog(t)
	for file, text := range map[string]string{
		"ca.pem": asPEM(ca.root), "other-ca.pem": asPEM(newAuthority().root), "timestamps.pem": timestampChain, "log.pub": logKey,
		"valid.pem": ca.certify(public, 5*time.Hour), "ended.pem": ca.certify(public, 10*time.Minute),
	} {
		cosign.write(file, text)
	}
	trust := func(ca string, services ...string) {
		args := append([]string{"trusted-root", "create", "--fulcio=url=https://ca.invalid,certificate-chain=" + ca}, services...)
		c.secret("root", files{"trusted_root.json": cosign.run(args...)})
	}
	publish := func(name, certificate string, options ...string) string {
		pinned := r.Put(t, name+":1", bundleOf(files{"name": name}))
		cosign.sign("short-lived", pinned, append(options, "--certificate="+certificate, "--certificate-chain=ca.pem")...)
		return pinned
	}
	subject := fmt.Sprintf("subject: %q", workflow)
	signer := workflow + " (keyless, issuer " + issuer + ")"

	for i, format := range []string{asSigTag, asBundle} {
		valid := publish(fmt.Sprint("valid", i), "valid.pem", format)
		ended := publish(fmt.Sprint("ended", i), "ended.pem", format)
		trust("other-ca.pem")
		c.fails(wrong+": its certificate is from no authority in Secret demo/root", keyless, valid, issuer, subject)
		trust("ca.pem")
		c.fails(wrong, keyless, valid, "https://other.example.com", subject)
		c.fails(wrong, keyless, valid, issuer, "subject: https://git.example.com/shop")
		c.fails(wrong, keyless, valid, issuer, "subjectRegexp: 'git.example.com/.*'")
		c.signedBy(signer, keyless, valid, issuer, subject)
		c.signedBy(signer, keyless, valid, issuer, "subjectRegexp: 'https://git.example.com/shop/.*'")
		c.fails(expired, keyless, ended, issuer, subject)
	}

	// A timestamp or a log shows that a certificate was valid when it signed. A root that lists one demands it.
	unlogged := publish("unlogged", "valid.pem", asSigTag)
	stamped := publish("stamped", "ended.pem", asSigTag, "--timestamp-server-url="+timestamps)
	c.fails(expired, keyless, stamped, issuer, subject)
	trust("ca.pem", "--tsa=url=https://timestamps.invalid,certificate-chain=timestamps.pem")
	c.signedBy(signer, keyless, stamped, issuer, subject)
	c.fails(wrong, keyless, unlogged, issuer, subject)

	logged := publish("logged", "ended.pem", asSigTag, "--tlog-upload=true", "--rekor-url="+log)
	trust("ca.pem", "--rekor=url=https://log.invalid,public-key=log.pub,start-time=2020-01-01T00:00:00Z")
	c.signedBy(signer, keyless, logged, issuer, subject)
	c.fails("log inclusion", keyless, unlogged, issuer, subject)

	moved := r.Put(t, "logged:2", bundleOf(files{"a": "2"}))
	copySignatures(t, r, logged, moved, ".sig")
	c.fails(otherContent, keyless, moved, issuer, subject)
}
