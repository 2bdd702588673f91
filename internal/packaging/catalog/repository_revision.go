package catalog

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
)

// RevisionAnnotation orders different Packages, or PackageMetadata, of one name.
const RevisionAnnotation = "packaging.carvel.dev/revision"

// Supersedes says whether offered replaces existing, a *Package or
// *PackageMetadata of the same name from elsewhere. Identical ones coexist, so
// existing stays. Otherwise the higher revision wins, and a tie is an error.
func Supersedes(offered, existing metav1.Object) (bool, error) {
	differing := differingFields(offered, existing)
	if len(differing) == 0 {
		return false, nil
	}
	theirs, theirErr := revisionOf(existing)
	ours, ourErr := revisionOf(offered)
	if err := errors.Join(ourErr, theirErr); err != nil {
		return false, err
	}
	order := slices.Compare(ours, theirs)
	if order == 0 {
		where := "another of that name"
		if repository := existing.GetAnnotations()[RepositoryAnnotation]; repository != "" {
			where += " from PackageRepository " + repository
		}
		return false, fmt.Errorf("it differs from %s in %s; remove one, or give one a higher %s annotation",
			where, strings.Join(differing, ", "), RevisionAnnotation)
	}
	return order > 0, nil
}

// Identical compares two Packages, or two PackageMetadata, by what their authors wrote.
func Identical(a, b metav1.Object) bool {
	return len(differingFields(a, b)) == 0
}

// differingFields names the fields in which two Packages, or two PackageMetadata, differ. It gives none of their values.
func differingFields(a, b metav1.Object) []string {
	var fields []string
	if !maps.Equal(authored(a.GetLabels()), authored(b.GetLabels())) {
		fields = append(fields, "metadata.labels")
	}
	if !maps.Equal(authored(a.GetAnnotations()), authored(b.GetAnnotations())) {
		fields = append(fields, "metadata.annotations")
	}
	specA := specOf(a)
	specB := specOf(b)
	for _, name := range sets.List(sets.KeySet(specA).Union(sets.KeySet(specB))) {
		if !reflect.DeepEqual(specA[name], specB[name]) {
			fields = append(fields, "spec."+name)
		}
	}
	return fields
}

func authored(entries map[string]string) map[string]string {
	entries = maps.Clone(entries)
	maps.DeleteFunc(entries, func(key, _ string) bool {
		domain, _, _ := strings.Cut(key, "/")
		return key == RepositoryAnnotation || slices.Contains([]string{"berth.dev", "kapp.k14s.io", "kbld.k14s.io"}, domain)
	})
	return entries
}

// specOf goes through JSON because a schema is raw text, whose key order an API server does not keep.
func specOf(object metav1.Object) map[string]any {
	var parsed struct{ Spec map[string]any }
	text, _ := json.Marshal(object)
	_ = json.Unmarshal(text, &parsed)
	return parsed.Spec
}

// revisionOf returns no numbers for an object with no revision, which is lower than any.
func revisionOf(object metav1.Object) (numbers []uint64, _ error) {
	text, ok := object.GetAnnotations()[RevisionAnnotation]
	if !ok {
		return nil, nil
	}
	for part := range strings.SplitSeq(text, ".") {
		number, err := strconv.ParseUint(part, 10, 64)
		if err != nil {
			return nil, fmt.Errorf("the annotation %s is %q; write numbers joined by dots, such as 2 or 1.3", RevisionAnnotation, text)
		}
		numbers = append(numbers, number)
	}
	return numbers, nil
}
