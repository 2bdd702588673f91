---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: berth-controller
  namespace: {{ quote .Namespace }}
  labels:
    app.kubernetes.io/name: berth
spec:
  replicas: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: berth
  template:
    metadata:
      labels:
        app.kubernetes.io/name: berth
      annotations:
        kubectl.kubernetes.io/default-container: controller
    spec:
      serviceAccountName: berth-controller
      # The token is mounted by hand, so that the workers, which run templates, have none.
      automountServiceAccountToken: false
      enableServiceLinks: false
      nodeSelector:
        kubernetes.io/os: linux
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        fsGroup: 65532
        seccompProfile:
          type: RuntimeDefault
      containers:
      - name: controller
        image: {{ quote .Image }}
        args:
        - controller
        - run
        - --namespace={{ .Namespace }}
        - --packaging-global-namespace={{ .GlobalNamespace }}
        - --leader-elect
        - --worker-socket=/run/berth/worker.sock
        - --cache-dir=/var/cache/berth
        - --metrics-bind-address=:8080
        - --health-probe-bind-address=:8081
        - --log-format=json
        {{- if .Webhook }}
        - --webhook-bind-address=:8082
        {{- end }}
        env:
        - name: GOMEMLIMIT
          value: 850MiB
        ports:
        - name: metrics
          containerPort: 8080
        - name: probes
          containerPort: 8081
        {{- if .Webhook }}
        - name: webhook
          containerPort: 8082
        {{- end }}
        livenessProbe:
          httpGet:
            path: /healthz
            port: probes
          timeoutSeconds: 5
        readinessProbe:
          httpGet:
            path: /readyz
            port: probes
          timeoutSeconds: 5
        resources:
          requests:
            cpu: 100m
            memory: 128Mi
          limits:
            memory: 1Gi
        securityContext:
          allowPrivilegeEscalation: false
          readOnlyRootFilesystem: true
          capabilities:
            drop: [ALL]
        volumeMounts:
        - name: token
          mountPath: /var/run/secrets/kubernetes.io/serviceaccount
          readOnly: true
        - name: socket
          mountPath: /run/berth
        - name: cache
          mountPath: /var/cache/berth
        - name: tmp
          mountPath: /tmp
      - name: workers
        image: {{ quote .Image }}
        args:
        - controller
        - worker
        - --listen=/run/berth/worker.sock
        - --workers=4
        - --render-memory=512Mi
        resources:
          requests:
            cpu: 100m
            memory: 128Mi
          # Above what four workers may use, so that berth stops a runaway before the kernel stops them all.
          limits:
            memory: 2560Mi
        securityContext:
          allowPrivilegeEscalation: false
          readOnlyRootFilesystem: true
          capabilities:
            drop: [ALL]
        volumeMounts:
        - name: socket
          mountPath: /run/berth
      volumes:
      - name: socket
        emptyDir: {}
      - name: cache
        emptyDir: {}
      - name: tmp
        emptyDir: {}
      - name: token
        projected:
          sources:
          - serviceAccountToken:
              path: token
              expirationSeconds: 3607
          - configMap:
              name: kube-root-ca.crt
              items:
              - key: ca.crt
                path: ca.crt
          - downwardAPI:
              items:
              - path: namespace
                fieldRef:
                  fieldPath: metadata.namespace
