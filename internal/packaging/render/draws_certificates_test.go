package render

import (
	"crypto/tls"
	"crypto/x509"
	"strings"
	"testing"
	"time"
)

// The authority's certificate is in a ConfigMap alone, as a webhook's is in its configuration.
var webhookChart = `{{ $ca := genCA "ca" 3650 }}{{ $cert := genSignedCert "web" nil (list .Values.host) 90 $ca }}` +
	secret("tls", "crt: {{ quote $cert.Cert }}", "key: {{ quote $cert.Key }}") + configMap("trust", "ca: {{ b64enc $ca.Cert }}", "pem: {{ quote $ca.Cert }}")

func wantValidCertificate(i *install, host string) {
	i.t.Helper()
	data := i.data("Secret/tls")
	pair, err := tls.X509KeyPair([]byte(data["crt"]), []byte(data["key"]))
	if err != nil {
		i.t.Fatal(err)
	}
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM([]byte(i.data("ConfigMap/trust")["pem"]))
	if _, err := pair.Leaf.Verify(x509.VerifyOptions{DNSName: host, Roots: roots}); err != nil {
		i.t.Error(err)
	}
}

func TestACertificateIsRenewedByAgeAndByItsArguments(t *testing.T) {
	t.Parallel()
	const day = 24 * time.Hour
	i := newInstall(t, webhookChart)
	i.Now = time.Now()
	before := i.deploy("{host: a.test}").snapshot()

	i.Now = i.Now.Add(59 * day)
	if !i.stands() {
		t.Error("it is due after 59 of 90 days")
	}
	i.deploy("{host: a.test, other: 1}").wantChanged(before)

	i.Now = i.Now.Add(2 * day)
	if i.stands() {
		t.Error("it is not due after 61 of 90 days")
	}
	i.deploy("{host: a.test, other: 1}").wantChanged(before, "Secret/tls")
	if wantValidCertificate(i, "a.test"); !i.stands() {
		t.Error("the renewed certificate is due")
	}
	before = i.snapshot()
	i.deploy("{host: b.test}").wantChanged(before, "Secret/tls")
	wantValidCertificate(i, "b.test")
}

func TestAnAuthorityWhoseKeyIsLostServesUntilItMustSign(t *testing.T) {
	t.Parallel()
	i := newInstall(t, webhookChart)
	before := i.deployAsHelm("{host: a.test}").snapshot()
	i.deploy("{host: a.test}").wantChanged(before)
	i.deploy("{host: a.test, other: 1}").wantChanged(before)
	i.deploy("{host: b.test}").wantChanged(before, "ConfigMap/trust", "Secret/tls")
	wantValidCertificate(i, "b.test")

	changed := newInstall(t, webhookChart).deployAsHelm("{host: a.test}")
	wantValidCertificate(changed.deploy("{host: b.test}"), "b.test")
}

func TestKeysAreOfTheKindThatHelmMakes(t *testing.T) {
	t.Parallel()
	i := newInstall(t, `{{ $ca := genCA "ca" 1 }}`+secret("a", "key: {{ quote $ca.Key }}")+configMap("a", `key: {{ genPrivateKey "ed25519" | quote }}`)).deploy("{}")
	if !strings.HasPrefix(i.data("Secret/a")["key"], "-----BEGIN RSA PRIVATE") || !strings.HasPrefix(i.data("ConfigMap/a")["key"], "-----BEGIN PRIVATE") {
		t.Errorf("got %v", i.snapshot())
	}
}

func TestACertificateWhoseAuthorityIsNowhereIsTakenOverUntilThatIsShown(t *testing.T) {
	t.Parallel()
	hidden, _, _ := strings.Cut(webhookChart, configMap("trust")[:40])
	i := newInstall(t, hidden)
	before := i.deployAsHelm("{host: a.test}").snapshot()
	i.deploy("{host: a.test}").wantChanged(before)
	i.deploy("{host: a.test, other: 1}").wantChanged(before)
	i.files["chart/templates/all.yaml"] = webhookChart
	wantValidCertificate(i.deploy("{host: a.test}"), "a.test")
}
