# A database of the operator's kind. Its password is generated once, and then kept.
apiVersion: kappctrl.k14s.io/v1alpha1
kind: App
metadata: {name: database}
spec:
  serviceAccountName: deployer
  dependsOn: [{name: operator}]
  template: [{helmTemplate: {}}]
  fetch:
  - inline:
      paths:
        Chart.yaml: "{apiVersion: v2, name: database, version: 1.0.0}"
        templates/all.yaml: |
          apiVersion: v1
          kind: Secret
          metadata: {name: database}
          stringData: {password: {{ randAlphaNum 24 | quote }}}
          ---
          apiVersion: platform.example.com/v1
          kind: Database
          metadata: {name: database}
          spec: {passwordSecret: database}
          ---
          apiVersion: v1
          kind: Service
          metadata: {name: database}
          spec:
            selector: {database: database}
            ports: [{port: 5432}]
