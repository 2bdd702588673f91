---
apiVersion: v1
kind: Service
metadata:
  name: berth-webhook
  namespace: {{ quote .Namespace }}
  labels:
    app.kubernetes.io/name: berth
spec:
  selector:
    app.kubernetes.io/name: berth
  ports:
  - name: http
    port: 80
    targetPort: webhook
