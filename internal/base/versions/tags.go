package versions

import (
	"strings"

	"k8s.io/apimachinery/pkg/util/json"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
)

// TagQuery spells "the highest tag of a repository that meets a selection" as one
// text. It can stand in a list of image references, since none of those holds a space.
func TagQuery(repository string, selection kappctrl.SemverSelection) string {
	// A struct of strings always encodes.
	text, _ := json.Marshal(selection)
	readable := strings.NewReplacer(`\u003c`, "<", `\u003e`, ">").Replace(string(text))
	return repository + " " + readable
}

// ParseTagQuery reads what TagQuery wrote. It returns an image reference as it is, with false.
func ParseTagQuery(text string) (repository string, selection kappctrl.SemverSelection, ok bool) {
	repository, encoded, _ := strings.Cut(text, " ")
	if json.Unmarshal([]byte(encoded), &selection) != nil {
		return text, selection, false
	}
	return repository, selection, true
}
