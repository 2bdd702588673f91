# A repository as kapp-controller leaves it, and a Package that someone added by hand.
apiVersion: packaging.carvel.dev/v1alpha1
kind: PackageRepository
metadata:
  name: main
  namespace: kapp-controller-packaging-global
  finalizers: [finalizers.packaging.carvel.dev/delete, example.com/other]
spec:
  paused: true
  fetch: {inline: {paths: {packages/none.yml: ""}}}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: main.pkgr, namespace: kapp-controller-packaging-global, labels: {kapp.k14s.io/is-app: ""}}
data:
  spec: '{"labelKey":"kapp.k14s.io/app","labelValue":"200","lastChange":{"namespaces":["kapp-controller-packaging-global"]},"usedGKs":[{"Group":"data.packaging.carvel.dev","Kind":"Package"}]}'
---
apiVersion: v1
kind: ConfigMap
metadata: {name: main.pkgr-change-x7k2p, namespace: kapp-controller-packaging-global, labels: {kapp.k14s.io/is-app-change: ""}}
---
# No repository has this name, so it is someone's own kapp app.
apiVersion: v1
kind: ConfigMap
metadata: {name: unrelated.pkgr, namespace: kapp-controller-packaging-global, labels: {kapp.k14s.io/is-app: ""}}
data:
  spec: '{"labelKey":"kapp.k14s.io/app","labelValue":"201","lastChange":{"namespaces":["kapp-controller-packaging-global"]},"usedGKs":[]}'
---
apiVersion: internal.packaging.carvel.dev/v1alpha1
kind: InternalPackageMetadata
metadata:
  name: web.example.com
  namespace: kapp-controller-packaging-global
  # As early releases left it, with no annotation for the repository.
  labels: {kapp.k14s.io/app: "200"}
spec: {displayName: Web}
---
apiVersion: internal.packaging.carvel.dev/v1alpha1
kind: InternalPackage
metadata:
  name: etim4bj5f1gmqs3cckn66rrd5ooisc1e60lm4tb9dhi2sc8 # web.example.com.1.0.0+build.1
  namespace: kapp-controller-packaging-global
  labels: {kapp.k14s.io/app: "200", tier: front}
  annotations:
    kapp.k14s.io/disable-original: ""
    packaging.carvel.dev/package-repository-ref: kapp-controller-packaging-global/main
spec:
  refName: web.example.com
  version: 1.0.0+build.1
  releasedAt: null
  valuesSchema: {openAPIv3: null}
  template:
    spec:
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
apiVersion: internal.packaging.carvel.dev/v1alpha1
kind: InternalPackage
metadata:
  name: dhnmeqbe5pingobde1m6abj3dtmische60n30 # login.example.com.2.0.0
  namespace: shop
spec:
  refName: login.example.com
  version: 2.0.0
  template:
    spec:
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
      template: [{ytt: {}}]
      deploy: [{kapp: {}}]
