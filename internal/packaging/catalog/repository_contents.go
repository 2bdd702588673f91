package catalog

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	kjson "sigs.k8s.io/json"

	datapackaging "berth.dev/berth/api/datapackaging/v1alpha1"
	packaging "berth.dev/berth/api/packaging/v1alpha1"
	"berth.dev/berth/internal/base/manifest"
	"berth.dev/berth/internal/base/versions"
)

// RepositoryAnnotation holds NAMESPACE/NAME of the repository that an object came from.
const RepositoryAnnotation = "packaging.carvel.dev/package-repository-ref"

const packagesAPIVersion = "data.packaging.carvel.dev/v1alpha1"

// RepositoryContents are objects that an API server accepts, in the repository's namespace.
type RepositoryContents struct {
	Packages []datapackaging.Package
	Metadata []datapackaging.PackageMetadata
	Warnings []string
}

// ReadRepository keeps the Packages and PackageMetadata of a rendered RepositoryApp.
func ReadRepository(repository *packaging.PackageRepository, stream manifest.Stream) (RepositoryContents, error) {
	reader := repositoryReader{repository: repository, warned: map[string]bool{}}
	var packages namedSet[datapackaging.Package, *datapackaging.Package]
	var metadata namedSet[datapackaging.PackageMetadata, *datapackaging.PackageMetadata]
	for _, document := range stream {
		var err error
		switch document.APIVersion + " " + document.Kind {
		case packagesAPIVersion + " Package":
			var object datapackaging.Package
			if err = reader.readPackage(document, &object); err == nil {
				err = packages.add(object)
			}
		case packagesAPIVersion + " PackageMetadata":
			var object datapackaging.PackageMetadata
			if err = reader.readMetadata(document, &object); err == nil {
				err = metadata.add(object)
			}
		default:
			reader.warnOnce(document, fmt.Sprintf("kind %q of %q is dropped; a repository holds Package and PackageMetadata of %s",
				document.Kind, document.APIVersion, packagesAPIVersion))
		}
		if err != nil {
			return RepositoryContents{}, fmt.Errorf("%s %s: %w", document.Kind, document.Name, err)
		}
	}
	return RepositoryContents{packages.items, metadata.items, reader.warnings}, nil
}

type repositoryReader struct {
	repository *packaging.PackageRepository
	warned     map[string]bool
	warnings   []string
}

func (r *repositoryReader) readPackage(document manifest.Document, object *datapackaging.Package) error {
	if err := r.decode(document, object); err != nil {
		return err
	}
	if object.Spec.RefName == "" {
		return errors.New("spec.refName is missing")
	}
	if _, err := versions.Parse(object.Spec.Version); err != nil {
		return fmt.Errorf("spec.version: %w", err)
	}
	object.Name = ObjectName(cmp.Or(object.Name, object.Spec.RefName+"."+object.Spec.Version))
	return r.adopt(&object.ObjectMeta)
}

func (r *repositoryReader) readMetadata(document manifest.Document, object *datapackaging.PackageMetadata) error {
	if err := r.decode(document, object); err != nil {
		return err
	}
	return r.adopt(&object.ObjectMeta)
}

// decode only warns of an unknown field: a repository may be written for a newer version.
func (r *repositoryReader) decode(document manifest.Document, into metav1.Object) error {
	text, err := document.JSON()
	if err != nil {
		return err
	}
	unknown, err := kjson.UnmarshalStrict(text, into, kjson.DisallowUnknownFields)
	for _, field := range unknown {
		r.warnOnce(document, field.Error()+" is dropped")
	}
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return fmt.Errorf("%s cannot be a %s; write %s", wrong.Field, strings.NewReplacer("array", "list", "object", "map").Replace(wrong.Value), spelling(wrong.Type))
	}
	if wrong, ok := errors.AsType[*time.ParseError](err); ok {
		return fmt.Errorf("the time %q must be written as in 2026-01-02T15:04:05Z", wrong.Value)
	}
	return err
}

func spelling(field reflect.Type) string {
	switch field.Kind() {
	case reflect.String:
		return "a string, in quotes"
	case reflect.Slice:
		return "a list"
	case reflect.Map, reflect.Struct:
		return "a map"
	case reflect.Bool:
		return "true or false"
	}
	return "a whole number"
}

// warnOnce names only the first document with a fault that every version may share.
func (r *repositoryReader) warnOnce(document manifest.Document, fault string) {
	if key := document.Kind + fault; !r.warned[key] {
		r.warned[key] = true
		r.warnings = append(r.warnings, fmt.Sprintf("%s %s: %s", document.Kind, document.Name, fault))
	}
}

// adopt keeps of an object's metadata only what is its author's to set.
func (r *repositoryReader) adopt(meta *metav1.ObjectMeta) error {
	if len(validation.IsDNS1123Subdomain(meta.Name)) > 0 {
		return errors.New("metadata.name must be lower-case letters, digits, - and ., as in app.example.com")
	}
	*meta = metav1.ObjectMeta{Name: meta.Name, Namespace: r.repository.Namespace, Labels: meta.Labels, Annotations: meta.Annotations}
	metav1.SetMetaDataAnnotation(meta, RepositoryAnnotation, r.repository.Namespace+"/"+r.repository.Name)
	_, err := revisionOf(meta)
	return err
}

var notInNames = regexp.MustCompile(`[^a-z0-9]*[^a-z0-9.-][^a-z0-9]*|-*\.[-.]+|-+\.`)

// ObjectName returns the name under which a Package is stored. A valid name is
// kept. In any other, such as one with a version's "+", what is not allowed
// becomes "-", and a digest of the original keeps 1.0.0+a apart from 1.0.0-a.
func ObjectName(name string) string {
	if len(validation.IsDNS1123Subdomain(name)) == 0 {
		return name
	}
	sum := sha256.Sum256([]byte(name))
	stem := notInNames.ReplaceAllString(strings.ToLower(name), "-")
	stem = strings.Trim(stem[:min(len(stem), validation.DNS1123SubdomainMaxLength-9)], "-.")
	return strings.TrimPrefix(fmt.Sprintf("%s-%x", stem, sum[:4]), "-")
}

// namedSet holds the best of the objects that share a name, in the order of first sight.
type namedSet[T any, P interface {
	*T
	metav1.Object
}] struct {
	items []T
	index map[string]int
}

func (s *namedSet[T, P]) add(object T) error {
	name := P(&object).GetName()
	i, seen := s.index[name]
	if !seen {
		if s.index == nil {
			s.index = map[string]int{}
		}
		s.index[name] = len(s.items)
		s.items = append(s.items, object)
		return nil
	}
	wins, err := Supersedes(P(&object), P(&s.items[i]))
	if wins {
		s.items[i] = object
	}
	return err
}
