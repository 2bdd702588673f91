# What kapp makes of rendered.yaml. APP is the app's label value, and <KEY> an association label.
apiVersion: v1
kind: ConfigMap
metadata:
  name: shop.app
  labels: {kapp.k14s.io/is-app: ""}
data:
  spec: |
    {"labelKey": "kapp.k14s.io/app", "labelValue": "APP", "usedGKs": [
      {"Group": "", "Kind": "ConfigMap"}, {"Group": "", "Kind": "Secret"}, {"Group": "", "Kind": "Service"},
      {"Group": "apps", "Kind": "Deployment"}, {"Group": "apps", "Kind": "StatefulSet"}, {"Group": "gone.example.com", "Kind": "Gone"}]}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: shop.app-change-abcde
  labels: {kapp.k14s.io/is-app-change: "", kapp.k14s.io/app-change-app-label: "APP"}
---
# A child that has inherited its parent's labels and annotations.
apiVersion: v1
kind: ConfigMap
metadata:
  name: child
  labels: {kapp.k14s.io/app: "APP"}
  annotations: {kapp.k14s.io/identity: v1;NS/apps/Deployment/web;apps/v1}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: conf-ver-1
  labels: {kapp.k14s.io/app: "APP", kapp.k14s.io/association: </ConfigMap/conf>}
  annotations: {kapp.k14s.io/identity: v1;NS//ConfigMap/conf-ver-1;v1, kapp.k14s.io/versioned: ""}
data: {first: earlier}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: conf-ver-2
  labels: {kapp.k14s.io/app: "APP", kapp.k14s.io/association: </ConfigMap/conf>}
  annotations: {kapp.k14s.io/identity: v1;NS//ConfigMap/conf-ver-2;v1, kapp.k14s.io/versioned: "", kapp.k14s.io/original: "{}"}
data: {first: a, second: b}
---
apiVersion: v1
kind: Secret
metadata:
  name: token
  labels: {kapp.k14s.io/app: "APP", kapp.k14s.io/association: </Secret/token>}
  annotations: {kapp.k14s.io/identity: v1;NS//Secret/token;v1, kapp.k14s.io/original: "{}"}
stringData: {k: v}
---
apiVersion: v1
kind: Service
metadata:
  name: web
  labels: {kapp.k14s.io/app: "APP", kapp.k14s.io/association: </Service/web>}
  annotations: {kapp.k14s.io/identity: v1;NS//Service/web;v1}
spec:
  type: NodePort
  selector: {app: web, kapp.k14s.io/app: "APP"}
  ports: [{port: 80}]
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  labels: &web {kapp.k14s.io/app: "APP", kapp.k14s.io/association: <apps/Deployment/web>}
  annotations:
    kapp.k14s.io/identity: v1;NS/apps/Deployment/web;apps/v1
    kapp.k14s.io/original: "{}"
    kapp.k14s.io/original-diff-md5: 58e0494c51d30eb3494f7c9198986bb9
spec:
  selector: {matchLabels: {app: web, kapp.k14s.io/app: "APP"}}
  template:
    metadata: {labels: {app: web, <<: *web}}
    spec:
      serviceAccountName: web
      containers:
      - name: main
        image: web:1
        ports: [{containerPort: 80}]
        envFrom: [{configMapRef: {name: conf-ver-2}}]
        env: [{name: KEPT, value: v}, {name: OLD, value: v}]
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: db
  labels: &db {kapp.k14s.io/app: "APP", kapp.k14s.io/association: <apps/StatefulSet/db>}
  annotations: {kapp.k14s.io/identity: v1;NS/apps/StatefulSet/db;apps/v1, kapp.k14s.io/original: "{}"}
spec:
  selector: {matchLabels: {app: db, kapp.k14s.io/app: "APP"}}
  template:
    metadata: {labels: {app: db, <<: *db}}
    spec: {containers: [{name: main, image: "db:1"}]}
  volumeClaimTemplates:
  - metadata: {name: data, labels: *db}
    spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
