---
apiVersion: v1
kind: Pod
metadata:
  annotations:
    kbld.k14s.io/images: |
      - origins:
        - preresolved:
            url: mirror.invalid/side:9
        url: mirror.invalid/side:9
      - origins:
        - preresolved:
            url: mirror.invalid/tools@DIGEST
        url: mirror.invalid/tools@DIGEST
      - origins:
        - git:
            dirty: false
            remoteURL: here
            sha: abc
        - resolved:
            tag: "1"
            url: web:1
        - preresolved:
            url: mirror.invalid/web@DIGEST
        url: mirror.invalid/web@DIGEST
  name: web
spec:
  containers:
  - image: mirror.invalid/web@DIGEST
  - image: mirror.invalid/web@DIGEST
  - image: mirror.invalid/side:9
  - image: mirror.invalid/tools@DIGEST
  - image:
      not: text
---
apiVersion: v1
kind: Pod
metadata:
  annotations:
    kbld.k14s.io/images: |
      null
  name: pinned
spec:
  image: index.docker.io/library/nginx@DIGEST
---
apiVersion: v1
kind: Service
metadata:
  name: untouched
