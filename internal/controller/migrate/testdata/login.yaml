# An install that differs: kapp-controller ignored secretRef.key and read both keys.
apiVersion: packaging.carvel.dev/v1alpha1
kind: PackageInstall
metadata:
  name: login
  namespace: shop
  finalizers: [finalizers.packageinstall.packaging.carvel.dev/delete]
spec:
  serviceAccountName: deployer
  packageRef: {refName: login.example.com, versionSelection: {constraints: 2.0.0}}
  values: [{secretRef: {name: login-values, key: a.yaml}}]
---
apiVersion: v1
kind: Secret
metadata: {name: login-values, namespace: shop}
stringData:
  a.yaml: "password: marker-new"
  b.yaml: "{password: marker-old, debug: true}"
---
apiVersion: kappctrl.k14s.io/v1alpha1
kind: App
metadata:
  name: login
  namespace: shop
  finalizers: [finalizers.kapp-ctrl.k14s.io/delete]
  annotations: {packaging.carvel.dev/package-ref-name: login.example.com, packaging.carvel.dev/package-version: 2.0.0}
spec:
  serviceAccountName: deployer
  fetch:
  - inline:
      paths:
        all.yml: |
          #@ load("@ytt:data", "data")
          apiVersion: v1
          kind: ConfigMap
          metadata: {name: login}
          data:
            mode: #@ "debug" if hasattr(data.values, "debug") else "plain"
          ---
          apiVersion: v1
          kind: Secret
          metadata: {name: login}
          stringData:
            password: #@ data.values.password
  template: [{ytt: {valuesFrom: [{secretRef: {name: login-values}}]}}]
  deploy: [{kapp: {}}]
---
apiVersion: v1
kind: ConfigMap
metadata: {name: login.app, namespace: shop, labels: {kapp.k14s.io/is-app: ""}}
data:
  spec: '{"labelKey":"kapp.k14s.io/app","labelValue":"302","lastChange":{"namespaces":["shop"]},"usedGKs":[{"Group":"","Kind":"ConfigMap"},{"Group":"","Kind":"Secret"}]}'
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: login
  namespace: shop
  labels: {kapp.k14s.io/app: "302", kapp.k14s.io/association: v1.1d31bccce111e99c5b122c57373ec459}
  annotations:
    kapp.k14s.io/identity: v1;shop//ConfigMap/login;v1
data: {mode: debug}
---
apiVersion: v1
kind: Secret
metadata:
  name: login
  namespace: shop
  labels: {kapp.k14s.io/app: "302", kapp.k14s.io/association: v1.b1385d0cdb7524d8763437c35c0ff37b}
  annotations:
    kapp.k14s.io/identity: v1;shop//Secret/login;v1
    kapp.k14s.io/original: '{"stringData":{"password":"marker-old"}}'
stringData: {password: marker-old}
