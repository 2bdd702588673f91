apiVersion: v1
kind: ConfigMap
metadata:
  name: conf
  annotations: {kapp.k14s.io/versioned: ""}
data:
  first: a
  second: b
---
apiVersion: v1
kind: Secret
metadata: {name: token}
stringData: {k: v}
---
apiVersion: v1
kind: Service
metadata: {name: web}
spec:
  type: NodePort
  selector: {app: web}
  ports: [{port: 80}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      serviceAccountName: web
      containers:
      - name: main
        image: web:1
        ports: [{containerPort: 80}]
        envFrom: [{configMapRef: {name: conf}}]
        env:
        - {name: KEPT, value: v}
        - {name: OLD, value: v}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: db}
spec:
  selector: {matchLabels: {app: db}}
  template:
    metadata: {labels: {app: db}}
    spec: {containers: [{name: main, image: "db:1"}]}
  volumeClaimTemplates:
  - metadata: {name: data}
    spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
