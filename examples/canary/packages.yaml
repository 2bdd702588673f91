apiVersion: data.packaging.carvel.dev/v1alpha1
kind: Package
metadata:
  name: shop.example.com.1.0.0
spec:
  refName: shop.example.com
  version: 1.0.0
  template:
    spec:
      fetch:
      - git:
          url: https://git.example.com/team/shop
          ref: v1.0.0
          subPath: examples/canary/files
      template:
      - name: database
        ytt:
          paths: [database.yaml]
      - name: web
        perSlot: true
        helmTemplate:
          path: web
      deploy:
      - kapp: {}
---
apiVersion: data.packaging.carvel.dev/v1alpha1
kind: Package
metadata:
  name: shop.example.com.2.0.0
spec:
  refName: shop.example.com
  version: 2.0.0
  template:
    spec:
      fetch:
      - git:
          url: https://git.example.com/team/shop
          ref: v2.0.0
          subPath: examples/canary/files
      template:
      - name: database
        ytt:
          paths: [database.yaml]
      - name: web
        perSlot: true
        helmTemplate:
          path: web
      deploy:
      - kapp: {}
