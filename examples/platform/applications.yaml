# One package, installed twice. Each install takes the database's password and address.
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
