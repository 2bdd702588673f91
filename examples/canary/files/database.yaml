# All slots share this, since its step is not perSlot.
apiVersion: v1
kind: Service
metadata:
  name: database
spec:
  type: ExternalName
  externalName: postgres.example.com
