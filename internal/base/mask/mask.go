// Package mask hides Secret values in messages that berth did not write: an
// engine's, or the API server's. It cannot know a value that a template has
// transformed, other than by base64.
//
// scan.go lists what the secrets hold, in each spelling that a program prints.
// spans.go finds those texts in a message, and mask.go replaces them.
package mask

import (
	"errors"
	"regexp"
	"strings"
)

// Hidden stands in for a Secret's value.
const Hidden = "***"

// Masker knows one App's secrets. The zero Masker changes nothing.
type Masker struct {
	// Secrets are whole files: the values of Secrets' keys, and decrypted text.
	Secrets [][]byte
	// Names stay readable even when a secret is a part of them.
	Names []string
}

// Error returns an error with err's message, masked. It does not wrap err.
func (m Masker) Error(err error) error {
	if err == nil {
		return nil
	}
	return errors.New(m.Text(err.Error()))
}

// Text returns message without the lines that it quotes from a secret, and
// with each secret scalar hidden.
func (m Masker) Text(message string) string {
	if len(m.Secrets) == 0 {
		return message
	}
	return m.Func()(message)
}

// Func is Text for many messages: it reads the secrets once.
func (m Masker) Func() func(message string) string {
	found := scan(m.Secrets)
	names := append(found.keys, m.Names...)
	return func(message string) string {
		return hide(dropQuotedLines(message, found.lines), found.scalars, names)
	}
}

// ytt quotes source as `12 | text`, sometimes after a file's name.
var quotedLine = regexp.MustCompile(`(?m)^(.*?\d+ \| )(.*)$`)

func dropQuotedLines(message string, secretLines map[string]bool) string {
	return quotedLine.ReplaceAllStringFunc(message, func(line string) string {
		parts := quotedLine.FindStringSubmatch(line)
		if secretLines[strings.TrimSpace(parts[2])] {
			return parts[1] + Hidden
		}
		return line
	})
}

// hide replaces each run of secret bytes with one Hidden, so overlapping secrets leave nothing behind.
func hide(message string, scalars, names []string) string {
	kept := keptSpans(message, names)
	hidden := make([]bool, len(message))
	for _, scalar := range scalars {
		for _, at := range occurrences(message, scalar) {
			recognisable := len(scalar) >= distinctive || at.isWord(message)
			if !recognisable || kept.cover(at) {
				continue
			}
			for i := at.start; i < at.end; i++ {
				hidden[i] = true
			}
		}
	}
	var out strings.Builder
	for i := range len(message) {
		if !hidden[i] {
			out.WriteByte(message[i])
		} else if i == 0 || !hidden[i-1] {
			out.WriteString(Hidden)
		}
	}
	return out.String()
}
