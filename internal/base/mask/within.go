package mask

import (
	"bytes"
	"slices"
)

// Within returns a masker that knows only those of m's values that occur in
// text. It masks messages about that text as m does, and can be stored beside
// the text without giving away anything more.
func (m Masker) Within(text []byte) Masker {
	if len(m.Secrets) == 0 {
		return Masker{}
	}
	found := scan(m.Secrets)
	slices.Sort(found.scalars)
	var narrowed Masker
	for _, scalar := range found.scalars {
		if bytes.Contains(text, []byte(scalar)) {
			narrowed.Secrets = append(narrowed.Secrets, []byte(scalar))
		}
	}
	for _, name := range slices.Concat(found.keys, m.Names) {
		if bytes.Contains(text, []byte(name)) {
			narrowed.Names = append(narrowed.Names, name)
		}
	}
	return narrowed
}

// Size returns about how many bytes of memory the masker takes.
func (m Masker) Size() int {
	size := 0
	for _, secret := range m.Secrets {
		size += len(secret)
	}
	return size
}

// With returns a masker that hides what either of two does.
func (m Masker) With(other Masker) Masker {
	return Masker{Secrets: slices.Concat(m.Secrets, other.Secrets), Names: slices.Concat(m.Names, other.Names)}
}
