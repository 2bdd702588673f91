package crdgen

import (
	"cmp"
	"regexp"
	"strings"

	"google.golang.org/protobuf/reflect/protoreflect"

	"berth.dev/berth/internal/crdgen/openapi"
)

var (
	linterNote = regexp.MustCompile(`(?s)[ \t]*\(--.*?--\)`)
	blankLines = regexp.MustCompile(`\n{3,}`)
)

// describeField prefers a field's comment to that of its message or enum.
func (b *builder) describeField(field protoreflect.FieldDescriptor) openapi.Prose {
	if own := b.describe(field); own != "" {
		return own
	}
	var named protoreflect.Descriptor = elementOf(field).Enum()
	if message := elementOf(field).Message(); message != nil {
		named = message
	}
	if named == nil {
		return ""
	}
	return b.describe(named)
}

func (b *builder) describe(d protoreflect.Descriptor) openapi.Prose {
	// protobuf's own comments are pages about other languages, and vary with the compiler.
	if b.options.NoDescriptions || d.ParentFile().Package() == "google.protobuf" {
		return ""
	}
	location := d.ParentFile().SourceLocations().ByDescriptor(d)
	text := cmp.Or(prose(location.LeadingComments), prose(location.TrailingComments))
	return openapi.Prose(shorten(text, b.options.MaxDescriptionLength))
}

// prose returns a comment without linter notes and the margin after its slashes.
func prose(comment string) string {
	comment = strings.ReplaceAll(strings.ToValidUTF8(comment, "\uFFFD"), "\r\n", "\n")
	comment = strings.TrimPrefix(comment, "*\n") // What is left of "/**".
	lines := strings.Split(linterNote.ReplaceAllString(comment, ""), "\n")
	for i, line := range lines {
		lines[i] = strings.TrimRight(strings.TrimPrefix(line, " "), " \t")
	}
	return strings.TrimSpace(blankLines.ReplaceAllString(strings.Join(lines, "\n"), "\n\n"))
}

// shorten cuts text to limit characters, at the end of a sentence or a word if it can.
func shorten(text string, limit uint) string {
	characters := []rune(text)
	if limit == 0 || uint(len(characters)) <= limit {
		return text
	}
	head := string(characters[:limit+1])
	if end := max(strings.LastIndex(head, ". "), strings.LastIndex(head, ".\n")); end > 0 {
		return head[:end+1]
	}
	if end := strings.LastIndexAny(head, " \n"); end > 0 {
		return strings.TrimSpace(head[:end])
	}
	return string(characters[:limit])
}
