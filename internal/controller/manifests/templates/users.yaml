---
# Kubernetes adds these rules to its own roles view, edit and admin.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: berth-view
  labels:
    app.kubernetes.io/name: berth
    rbac.authorization.k8s.io/aggregate-to-view: "true"
    rbac.authorization.k8s.io/aggregate-to-edit: "true"
    rbac.authorization.k8s.io/aggregate-to-admin: "true"
rules:
- apiGroups: [kappctrl.k14s.io]
  resources: [apps, apps/status]
  verbs: [get, list, watch]
- apiGroups: [packaging.carvel.dev]
  resources: [packageinstalls, packageinstalls/status, packagerepositories, packagerepositories/status]
  verbs: [get, list, watch]
- apiGroups: [data.packaging.carvel.dev]
  resources: [packages, packagemetadatas]
  verbs: [get, list, watch]
---
# Bound to nobody, and part of no other role. Whoever may write an App can act
# as any service account of its namespace.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: berth-edit
  labels:
    app.kubernetes.io/name: berth
rules:
- apiGroups: [kappctrl.k14s.io]
  resources: [apps]
  verbs: [get, list, watch, create, update, patch, delete, deletecollection]
- apiGroups: [packaging.carvel.dev]
  resources: [packageinstalls, packagerepositories]
  verbs: [get, list, watch, create, update, patch, delete, deletecollection]
- apiGroups: [data.packaging.carvel.dev]
  resources: [packages, packagemetadatas]
  verbs: [get, list, watch, create, update, patch, delete, deletecollection]
---
# The global Packages are offered to every namespace, whose users need to see them.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: berth-global-packages
  namespace: {{ quote .GlobalNamespace }}
  labels:
    app.kubernetes.io/name: berth
rules:
- apiGroups: [data.packaging.carvel.dev]
  resources: [packages, packagemetadatas]
  verbs: [get, list, watch]
---
# Written even with no readers, so that applying it takes earlier ones away.
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: berth-global-packages
  namespace: {{ quote .GlobalNamespace }}
  labels:
    app.kubernetes.io/name: berth
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: berth-global-packages
subjects:
{{- range .GlobalReaders }}
- apiGroup: rbac.authorization.k8s.io
  kind: Group
  name: {{ quote . }}
{{- else }} []
{{- end }}
