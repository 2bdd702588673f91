# Has the Prometheus Operator scrape berth's controller.
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  name: berth
  namespace: berth-system
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: berth
  # This makes the job "berth", which the rules expect.
  jobLabel: app.kubernetes.io/name
  podMetricsEndpoints:
  - port: metrics
    # A resource's own namespace must not be replaced by the pod's.
    honorLabels: true
