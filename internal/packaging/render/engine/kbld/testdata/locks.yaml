apiVersion: v1
kind: List
items:
- apiVersion: v1
  kind: Pod
  metadata: {name: web, annotations: null}
  spec:
    containers: [{image: "web:1"}, {image: "web:1"}, {image: "side:2"}, {image: "tools:3"}, {image: {not: text}}]
---
{apiVersion: v1, kind: Pod, metadata: {name: pinned}, spec: {image: "nginx:1@DIGEST"}}
---
{apiVersion: v1, kind: Service, metadata: {name: untouched}}
---
apiVersion: kbld.k14s.io/v1alpha1
kind: Config
overrides:
- {imageRepo: side, newImage: "mirror.invalid/side:9", preresolved: true}
---
apiVersion: imgpkg.carvel.dev/v1alpha1
kind: ImagesLock
images:
- image: mirror.invalid/web@DIGEST
  annotations:
    kbld.carvel.dev/id: web:1
    kbld.carvel.dev/origins: |
      - git: {remoteURL: here, sha: abc}
      - resolved: {tag: "1", url: "web:1"}
- image: mirror.invalid/loses-to-the-override@DIGEST
  annotations: {kbld.carvel.dev/id: "side:2"}
- image: mirror.invalid/tools@DIGEST
  annotations:
    kbld.carvel.dev/id: tools:3
    kbld.carvel.dev/origins: |
      - preresolved: {url: "mirror.invalid/tools@DIGEST"}
