# An operator, with the CRD that it serves.
apiVersion: kappctrl.k14s.io/v1alpha1
kind: App
metadata: {name: operator}
spec:
  serviceAccountName: deployer
  template: [{ytt: {}}]
  fetch:
  - inline:
      paths:
        all.yaml: |
          apiVersion: apiextensions.k8s.io/v1
          kind: CustomResourceDefinition
          metadata: {name: databases.platform.example.com}
          spec:
            group: platform.example.com
            names: {kind: Database, plural: databases}
            scope: Namespaced
            versions:
            - name: v1
              served: true
              storage: true
              schema:
                openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}
          ---
          apiVersion: apps/v1
          kind: Deployment
          metadata: {name: operator}
          spec:
            selector: {matchLabels: {app: operator}}
            template:
              metadata: {labels: {app: operator}}
              spec:
                containers: [{name: main, image: registry.example.com/operator:1.0.0}]
