package crdgen

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"google.golang.org/protobuf/reflect/protoreflect"

	"berth.dev/berth/internal/crdgen/marker"
	"berth.dev/berth/internal/crdgen/openapi"
	"berth.dev/berth/internal/crdgen/scalar"
)

var (
	linterNote = regexp.MustCompile(`(?s)[ \t]*\(--.*?--\)`)
	blankLines = regexp.MustCompile(`\n{3,}`)
)

// descriptionAt returns the description of one use of a field, with the values of its enum.
func (b *builder) descriptionAt(f *fieldInfo, p fieldPath) openapi.Prose {
	// Below another spelling, the usual one has said it all.
	if !b.isDescribed(p) || p.choseOther {
		return ""
	}
	// A values schema lists them under `enum`, which a CRD cannot do for a name or a number.
	if f.enumNames == nil || b.dialect == scalar.Plain {
		return f.description
	}
	if !b.detail.listsEnumValues {
		b.omitsEnumValues = true
		return f.description
	}
	text := fmt.Sprintf("%s\n\nValid values: %s.", f.description, strings.Join(f.enumNames, ", "))
	return openapi.Prose(shorten(strings.TrimSpace(text), b.options.MaxDescriptionLength))
}

func (b *builder) isDescribed(p fieldPath) bool {
	limit := b.options.MaxDescriptionDepth
	return !b.options.NoDescriptions && (limit == 0 || p.depth <= limit)
}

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
	text := cmp.Or(b.prose(location.LeadingComments), b.prose(location.TrailingComments))
	return openapi.Prose(shorten(text, b.options.MaxDescriptionLength))
}

// prose returns a comment without linter notes, markers that are read, and the margin after its slashes.
func (b *builder) prose(comment string) string {
	comment = strings.ReplaceAll(strings.ToValidUTF8(comment, "\uFFFD"), "\r\n", "\n")
	comment = strings.TrimPrefix(comment, "*\n") // What is left of "/**".
	lines := strings.Split(linterNote.ReplaceAllString(comment, ""), "\n")
	if b.options.Markers {
		lines = slices.DeleteFunc(lines, marker.IsLine)
	}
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
