# An install that berth renders as kapp-controller did.
apiVersion: packaging.carvel.dev/v1alpha1
kind: PackageInstall
metadata:
  name: web
  namespace: shop
  finalizers: [finalizers.packageinstall.packaging.carvel.dev/delete]
spec:
  serviceAccountName: deployer
  packageRef: {refName: web.example.com, versionSelection: {constraints: 1.0.0+build.1}}
---
apiVersion: kappctrl.k14s.io/v1alpha1
kind: App
metadata:
  name: web
  namespace: shop
  finalizers: [finalizers.kapp-ctrl.k14s.io/delete]
  annotations: {packaging.carvel.dev/package-ref-name: web.example.com, packaging.carvel.dev/package-version: 1.0.0+build.1}
spec:
  serviceAccountName: deployer
  fetch:
  - inline:
      paths:
        all.yml: |
          {apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {selector: {matchLabels: {app: web}},
            template: {metadata: {labels: {app: web}}, spec: {containers: [{name: web, image: web, envFrom: [{configMapRef: {name: settings}}]}]}}}}
          ---
          {apiVersion: v1, kind: ConfigMap, metadata: {name: settings, annotations: {kapp.k14s.io/versioned: ""}}, data: {greeting: hello}}
  template: [{ytt: {}}]
  deploy: [{kapp: {}}]
---
apiVersion: v1
kind: ConfigMap
metadata: {name: web.app, namespace: shop, labels: {kapp.k14s.io/is-app: ""}}
data:
  spec: '{"labelKey":"kapp.k14s.io/app","labelValue":"301","lastChange":{"namespaces":["shop"]},"usedGKs":[{"Group":"","Kind":"ConfigMap"},{"Group":"apps","Kind":"Deployment"}]}'
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: settings-ver-3
  namespace: shop
  labels: {kapp.k14s.io/app: "301", kapp.k14s.io/association: v1.7855387f3ac3e2c7ff72965e199a4d42}
  annotations:
    kapp.k14s.io/identity: v1;shop//ConfigMap/settings-ver-3;v1
    kapp.k14s.io/versioned: ""
data: {greeting: hello}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  namespace: shop
  labels: {kapp.k14s.io/app: "301", kapp.k14s.io/association: v1.58709037a068491f151c6dd89ab5737f}
  annotations:
    kapp.k14s.io/identity: v1;shop/apps/Deployment/web;apps/v1
    kapp.k14s.io/original: '{}'
spec:
  selector: {matchLabels: {app: web, kapp.k14s.io/app: "301"}}
  template:
    metadata:
      labels: {app: web, kapp.k14s.io/app: "301", kapp.k14s.io/association: v1.58709037a068491f151c6dd89ab5737f}
    spec: {containers: [{name: web, image: web, envFrom: [{configMapRef: {name: settings-ver-3}}]}]}
