# An application that connects to a database.
apiVersion: data.packaging.carvel.dev/v1alpha1
kind: Package
metadata: {name: client.example.com.1.0.0}
spec:
  refName: client.example.com
  version: 1.0.0
  template:
    spec:
      template: [{helmTemplate: {}}]
      fetch:
      - inline:
          paths:
            Chart.yaml: "{apiVersion: v2, name: client, version: 1.0.0}"
            templates/secret.yaml: |
              apiVersion: v1
              kind: Secret
              metadata: {name: {{ .Release.Name }}}
              stringData:
                url: "postgres://app:{{ .Values.database.password }}@{{ .Values.database.host }}"
