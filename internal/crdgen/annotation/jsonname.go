package annotation

import (
	"strings"
	"unicode"
)

// JSONName returns the JSON name that protobuf derives from a field's name.
func JSONName(name string) string {
	words := strings.Split(name, "_")
	for i, word := range words {
		if i > 0 && word != "" {
			words[i] = string(unicode.ToUpper(rune(word[0]))) + word[1:]
		}
	}
	return strings.Join(words, "")
}
