package signature

import "fmt"

// Reason is why a check failed. Of several signatures, the one with the highest
// Reason came closest to passing, and so is the one to report.
type Reason int

// The reasons, from the farthest to the closest.
const (
	Missing Reason = iota
	Wrong
	Expired
	OtherContent
)

var headlines = map[Reason]string{
	Missing:      "the signature is missing",
	Wrong:        "the signature is wrong",
	Expired:      "the signature has expired",
	OtherContent: "the signature is valid, but for other content",
}

// Failure is a check that failed.
type Failure struct {
	Reason Reason
	Detail string
}

func (f *Failure) Error() string { return headlines[f.Reason] + ": " + f.Detail }

func missing(subject Subject) *Failure {
	if subject.Chart != "" {
		return &Failure{Missing, fmt.Sprintf("version %s is not signed: it has no .prov file", subject.Version)}
	}
	return &Failure{Missing, subject.Revision + " is not signed"}
}

func malformed(what string) *Failure {
	return &Failure{Wrong, what + " is malformed"}
}

// noKeyMatches says so when there is not even a key of the right kind, which is the likelier mistake.
func (t *Trust) noKeyMatches(kind string, keysOfKind int) *Failure {
	if keysOfKind == 0 {
		return &Failure{Wrong, fmt.Sprintf("it was made with a key for %s, and %s has no key of that kind", kind, t.origin)}
	}
	return &Failure{Wrong, "it does not match any key of " + t.origin}
}

func otherContent(signer, signed, wanted string) *Failure {
	return &Failure{OtherContent, fmt.Sprintf("%s signed %.200s, and the source is %s", signer, signed, wanted)}
}
