---
apiVersion: v1
kind: Thing
metadata:
  annotations:
    kbld.k14s.io/images: |
      - origins:
        - preresolved:
            url: mirror.invalid/side@DIGEST
        url: mirror.invalid/side@DIGEST
      - origins:
        - preresolved:
            url: mirror.invalid/web@DIGEST
        url: mirror.invalid/web@DIGEST
  name: thing
spec:
  asJSON: '{"image":"web:1","inner":{"side":"mirror.invalid/web@DIGEST"},"z":1}'
  asYAML: |
    ---
    image: mirror.invalid/web@DIGEST
    z: 1
    ---
    other: 2
  list:
  - at: mirror.invalid/web@DIGEST
  - at: web:1
    every: mirror.invalid/web@DIGEST
  - mirror.invalid/side@DIGEST
  listedKey: mirror.invalid/web@DIGEST
  skipped:
    image: web:1
