apiVersion: sites.example.com/v1
kind: Site
metadata:
  name: blog
spec:
  image: nginx:1.29
  replicas: 2
  limits: {cpu: 500m, memory: 128Mi}
