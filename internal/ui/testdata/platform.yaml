# A small platform: a database, a shop with two previews that needs it, and three Apps.
# MARKER stands in each place that the page must never show.
apiVersion: data.packaging.carvel.dev/v1alpha1
kind: Package
metadata: {name: shop.example.com.2.4.0, namespace: shop}
spec:
  refName: shop.example.com
  version: 2.4.0
  template:
    spec:
      fetch:
      - inline:
          paths:
            chart/Chart.yaml: "{apiVersion: v2, name: shop, version: 2.4.0}"
            chart/values.yaml: |
              image: registry.example.com/shop/web:2.4.0
              replicas: 1
              host: shop.example.com
              banner: Welcome
              database: {password: "", pool: 10}
              apiKey: ""
            chart/templates/all.yaml: |
              apiVersion: apps/v1
              kind: Deployment
              metadata: {name: {{ .Release.Name }}}
              spec:
                replicas: {{ .Values.replicas }}
                selector: {matchLabels: {app: {{ .Release.Name }}}}
                template:
                  metadata: {labels: {app: {{ .Release.Name }}}}
                  spec:
                    containers:
                    - name: main
                      image: {{ .Values.image }}
                      env:
                      - {name: DATABASE, value: "postgres://shop:{{ .Values.database.password }}@postgres.data"}
              ---
              apiVersion: v1
              kind: Service
              metadata: {name: {{ .Release.Name }}}
              spec: {selector: {app: {{ .Release.Name }}}, ports: [{port: 80}]}
              ---
              apiVersion: networking.k8s.io/v1
              kind: Ingress
              metadata: {name: {{ .Release.Name }}}
              spec:
                tls: [{hosts: [{{ .Values.host }}]}]
                rules:
                - host: {{ .Values.host }}
                  http: {paths: [{path: /, pathType: Prefix, backend: {service: {name: {{ .Release.Name }}, port: {number: 80}}}}]}
              ---
              apiVersion: v1
              kind: ConfigMap
              metadata: {name: {{ .Release.Name }}}
              data: {banner: {{ .Values.banner | toJson }}}
              ---
              apiVersion: v1
              kind: Secret
              metadata: {name: {{ .Release.Name }}}
              stringData: {session: MARKER-of-the-chart, password: {{ .Values.database.password }}}
              data: {apiKey: {{ .Values.apiKey | b64enc }}}
            overlay/team.yaml: |
              #@ load("@ytt:overlay", "overlay")
              #@overlay/match by=overlay.all, expects="1+"
              ---
              metadata:
                #@overlay/match missing_ok=True
                annotations: {team: payments}
      template:
      - {name: chart, perSlot: true, helmTemplate: {path: chart}}
      - {name: overlay, ytt: {paths: ["-", overlay]}}
      deploy: [{kapp: {}}]
---
apiVersion: v1
kind: Secret
metadata: {name: web-values, namespace: shop}
stringData:
  values.yaml: "database: {password: MARKER-first}"
---
apiVersion: packaging.carvel.dev/v1alpha1
kind: PackageInstall
metadata: {name: web, namespace: shop}
spec:
  serviceAccountName: deployer
  packageRef: {refName: shop.example.com, versionSelection: {constraints: 2.x}}
  dependsOn: [{name: postgres, namespace: data}]
  values:
  - secretRef: {name: web-values}
  - inline: {replicas: 3, apiKey: MARKER-inline, banner: <img src=x onerror="document.title='hacked'">}
  slots:
    pr-412: {values: [{inline: {host: pr-412.shop.example.com, replicas: 1, image: "registry.example.com/shop/web:pr-412"}}]}
    pr-418: {values: [{inline: {host: pr-418.shop.example.com, replicas: 1, image: "registry.example.com/shop/web:pr-418"}}]}
---
apiVersion: kappctrl.k14s.io/v1alpha1
kind: App
metadata: {name: postgres, namespace: data}
spec:
  serviceAccountName: deployer
  fetch: [{inline: {paths: {all.yaml: "{apiVersion: v1, kind: ConfigMap, metadata: {name: postgres}}"}}}]
  template: [{ytt: {}}]
  deploy: [{kapp: {}}]
---
apiVersion: kappctrl.k14s.io/v1alpha1
kind: App
metadata: {name: checkout, namespace: shop}
spec:
  serviceAccountName: deployer
  dependsOn: [{name: web}, {name: postgres, namespace: data}]
  fetch: [{inline: {paths: {all.yaml: "{apiVersion: v1, kind: ConfigMap, metadata: {name: checkout}}"}}}]
  template: [{ytt: {}}]
  deploy: [{kapp: {}}]
---
apiVersion: kappctrl.k14s.io/v1alpha1
kind: App
metadata: {name: backup, namespace: data}
spec:
  serviceAccountName: deployer
  dependsOn: [{name: postgres}]
  fetch: [{inline: {paths: {all.yaml: "{apiVersion: v1, kind: ConfigMap, metadata: {name: backup}}"}}}]
  template: [{ytt: {}}]
  deploy: [{kapp: {}}]
---
apiVersion: kappctrl.k14s.io/v1alpha1
kind: App
metadata: {name: reports, namespace: data}
spec:
  serviceAccountName: deployer
  fetch:
  - inline:
      paths:
        all.yaml: |
          #@ load("@ytt:assert", "assert")
          #@ assert.fail("<script>document.title='hacked'</script><b>set a schedule</b>")
  template: [{ytt: {}}]
  deploy: [{kapp: {}}]
