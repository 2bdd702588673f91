package migrate

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"berth.dev/berth/internal/controller/report"
	"berth.dev/berth/internal/controller/repository"
)

const (
	kappPrefix           = "kapp.k14s.io/"
	kappAppLabel         = kappPrefix + "app"
	kappAssociationLabel = kappPrefix + "association"
	kappRecordLabel      = kappPrefix + "is-app"
	kappHistoryLabel     = kappPrefix + "is-app-change"

	recordSuffix = ".pkgr"
	historyInfix = ".pkgr-change-"

	repositoryFinalizer = repository.Finalizer
)

// repositoryState is the repositories, and the ConfigMaps that kapp kept for them.
type repositoryState struct {
	repositories []metav1.PartialObjectMetadata
	records      []corev1.ConfigMap
	history      []corev1.ConfigMap
}

func readRepositories(ctx context.Context, c cluster) (state repositoryState, err error) {
	if state.repositories, err = listAs[metav1.PartialObjectMetadata](ctx, c, repositories, ""); err != nil {
		return state, err
	}
	if state.records, err = state.kappConfigMaps(ctx, c, kappRecordLabel, func(name, repository string) bool {
		return name == repository+recordSuffix
	}); err != nil {
		return state, err
	}
	state.history, err = state.kappConfigMaps(ctx, c, kappHistoryLabel, func(name, repository string) bool {
		return strings.HasPrefix(name, repository+historyInfix)
	})
	return state, err
}

func (s repositoryState) kappConfigMaps(ctx context.Context, c cluster, label string, belongs func(name, repository string) bool) ([]corev1.ConfigMap, error) {
	all, err := listAs[corev1.ConfigMap](ctx, c, configMaps, label)
	return slices.DeleteFunc(all, func(configMap corev1.ConfigMap) bool {
		return !slices.ContainsFunc(s.repositories, func(repository metav1.PartialObjectMetadata) bool {
			return repository.Namespace == configMap.Namespace && belongs(configMap.Name, repository.Name)
		})
	}), err
}

// byKappLabel maps the value of kapp's app label to the repository that it stands for.
func (s repositoryState) byKappLabel() map[string]types.NamespacedName {
	owners := map[string]types.NamespacedName{}
	for _, record := range s.records {
		var spec struct {
			LabelValue string `json:"labelValue"`
		}
		if json.Unmarshal([]byte(record.Data["spec"]), &spec) == nil && spec.LabelValue != "" {
			owners[spec.LabelValue] = types.NamespacedName{Namespace: record.Namespace, Name: strings.TrimSuffix(record.Name, recordSuffix)}
		}
	}
	return owners
}

// deleteRecords must follow the copying of Packages, which then name their repository themselves.
func (s repositoryState) deleteRecords(c cluster) step {
	obsolete := slices.Concat(s.history, s.records)
	if len(obsolete) == 0 {
		return step{}
	}
	return step{"delete " + counted(len(obsolete), "ConfigMap") + " that kapp kept for repositories", func(ctx context.Context) error {
		return forEach(ctx, obsolete, func(ctx context.Context, configMap *corev1.ConfigMap) error {
			return c.delete(ctx, configMaps, configMap)
		})
	}}
}

func (s repositoryState) replaceFinalizers(c cluster) step {
	outdated := slices.DeleteFunc(slices.Clone(s.repositories), func(repository metav1.PartialObjectMetadata) bool {
		return !slices.Contains(repository.Finalizers, report.ObsoleteFinalizer)
	})
	if len(outdated) == 0 {
		return step{}
	}
	return step{"replace " + counted(len(outdated), "obsolete finalizer") + " on repositories", func(ctx context.Context) error {
		return forEach(ctx, outdated, func(ctx context.Context, repository *metav1.PartialObjectMetadata) error {
			finalizers := slices.DeleteFunc(slices.Clone(repository.Finalizers), func(name string) bool { return name == report.ObsoleteFinalizer })
			// An object that is being deleted can gain no finalizer.
			if repository.DeletionTimestamp == nil && !slices.Contains(finalizers, repositoryFinalizer) {
				finalizers = append(finalizers, repositoryFinalizer)
			}
			return c.patch(ctx, repositories, key(repository), metadataPatch{ResourceVersion: repository.ResourceVersion, Finalizers: finalizers})
		})
	}}
}
