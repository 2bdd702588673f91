# An App whose values are gone, so that it cannot be compared.
apiVersion: kappctrl.k14s.io/v1alpha1
kind: App
metadata:
  name: broken
  namespace: shop
  finalizers: [finalizers.kapp-ctrl.k14s.io/delete]
spec:
  serviceAccountName: deployer
  fetch:
  - inline:
      paths:
        all.yml: |
          {apiVersion: v1, kind: ConfigMap, metadata: {name: broken}}
  template: [{ytt: {valuesFrom: [{secretRef: {name: gone}}]}}]
  deploy: [{kapp: {}}]
---
apiVersion: v1
kind: ConfigMap
metadata: {name: broken.app, namespace: shop, labels: {kapp.k14s.io/is-app: ""}}
data:
  spec: '{"labelKey":"kapp.k14s.io/app","labelValue":"303","lastChange":{"namespaces":["shop"]},"usedGKs":[{"Group":"","Kind":"ConfigMap"}]}'
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: broken
  namespace: shop
  labels: {kapp.k14s.io/app: "303", kapp.k14s.io/association: v1.cd845baeb39bc82c240228981e08e8ff}
  annotations:
    kapp.k14s.io/identity: v1;shop//ConfigMap/broken;v1
---
# One that kapp never deployed.
apiVersion: kappctrl.k14s.io/v1alpha1
kind: App
metadata:
  name: fresh
  namespace: shop
  finalizers: [finalizers.kapp-ctrl.k14s.io/delete]
spec:
  serviceAccountName: deployer
  fetch:
  - inline:
      paths:
        all.yml: |
          {apiVersion: v1, kind: ConfigMap, metadata: {name: fresh}}
  template: [{ytt: {}}]
  deploy: [{kapp: {}}]
