# One package, installed twice. Each install takes the database's password and address.
apiVersion: data.packaging.carvel.dev/v1alpha1
kind: Package
metadata: {name: client.example.com.1.0.0}
spec:
  refName: client.example.com
  version: 1.0.0
  template:
    spec:
      template: [{helmTemplate: {}}]
      fetch:
      - inline:
          paths:
            Chart.yaml: "{apiVersion: v2, name: client, version: 1.0.0}"
            templates/secret.yaml: |
              apiVersion: v1
              kind: Secret
              metadata: {name: {{ .Release.Name }}}
              stringData:
                url: "postgres://app:{{ .Values.database.password }}@{{ .Values.database.host }}"
---
apiVersion: packaging.carvel.dev/v1alpha1
kind: PackageInstall
metadata: {name: shop}
spec:
  serviceAccountName: deployer
  packageRef: {refName: client.example.com, versionSelection: {constraints: 1.0.0}}
  dependsOn: [{name: database}]
  values:
  - secretRef: {name: database, key: password}
    targetPath: database.password
  - objectRef: {apiVersion: v1, kind: Service, name: database, fieldPath: spec.clusterIP}
    targetPath: database.host
---
apiVersion: packaging.carvel.dev/v1alpha1
kind: PackageInstall
metadata: {name: billing}
spec:
  serviceAccountName: deployer
  packageRef: {refName: client.example.com, versionSelection: {constraints: 1.0.0}}
  dependsOn: [{name: database}]
  values:
  - secretRef: {name: database, key: password}
    targetPath: database.password
  - objectRef: {apiVersion: v1, kind: Service, name: database, fieldPath: spec.clusterIP}
    targetPath: database.host
