# A stopped kapp-controller that `kapp deploy` installed. The CRDs have its
# names, and no schema.
apiVersion: v1
kind: Namespace
metadata: {name: kapp-controller}
---
apiVersion: v1
kind: Namespace
metadata:
  name: kapp-controller-packaging-global
  labels: {kapp.k14s.io/app: "100"}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: kapp-controller
  namespace: kapp-controller
  annotations: {kapp-controller.carvel.dev/version: v0.53.0}
spec:
  replicas: 0
  selector: {matchLabels: {app: kapp-controller}}
  template:
    metadata: {labels: {app: kapp-controller}}
    spec: {containers: [{name: controller, image: kapp-controller}]}
---
# Its Service does not exist, so the group is unavailable.
apiVersion: apiregistration.k8s.io/v1
kind: APIService
metadata: {name: v1alpha1.data.packaging.carvel.dev}
spec:
  group: data.packaging.carvel.dev
  version: v1alpha1
  groupPriorityMinimum: 100
  versionPriority: 100
  service: {name: packaging-api, namespace: kapp-controller}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: apps.kappctrl.k14s.io
  labels: {kapp.k14s.io/app: "100"}
spec:
  group: kappctrl.k14s.io
  names: {kind: App, plural: apps}
  scope: Namespaced
  versions:
  - {name: v1alpha1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: packageinstalls.packaging.carvel.dev
  labels: {kapp.k14s.io/app: "100"}
spec:
  group: packaging.carvel.dev
  names: {kind: PackageInstall, plural: packageinstalls}
  scope: Namespaced
  versions:
  - {name: v1alpha1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: packagerepositories.packaging.carvel.dev
  labels: {kapp.k14s.io/app: "100"}
spec:
  group: packaging.carvel.dev
  names: {kind: PackageRepository, plural: packagerepositories}
  scope: Namespaced
  versions:
  - {name: v1alpha1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: internalpackages.internal.packaging.carvel.dev
  labels: {kapp.k14s.io/app: "100"}
spec:
  group: internal.packaging.carvel.dev
  names: {kind: InternalPackage, plural: internalpackages}
  scope: Namespaced
  versions:
  - {name: v1alpha1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: internalpackagemetadatas.internal.packaging.carvel.dev
  labels: {kapp.k14s.io/app: "100"}
spec:
  group: internal.packaging.carvel.dev
  names: {kind: InternalPackageMetadata, plural: internalpackagemetadatas}
  scope: Namespaced
  versions:
  - {name: v1alpha1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}
