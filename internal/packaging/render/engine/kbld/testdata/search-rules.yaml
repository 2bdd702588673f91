apiVersion: v1
kind: Thing
metadata: {name: thing}
spec:
  asJSON: '{"z": 1, "image": "web:1", "inner": {"side": "web:1"}}'
  asYAML: "z: 1\nimage: web:1\n---\nother: 2\n"
  skipped: {image: "web:1"}
  list: [{at: "web:1"}, {at: "web:1", every: "web:1"}, "side:7"]
  listedKey: web:1
---
apiVersion: kbld.k14s.io/v1alpha1
kind: Config
keys: [listedKey]
searchRules:
- {keyMatcher: {name: asJSON}, updateStrategy: {json: {searchRules: [{keyMatcher: {name: side}}]}}}
- {keyMatcher: {name: asYAML}, updateStrategy: {yaml: {searchRules: [{keyMatcher: {name: image}}]}}}
- {keyMatcher: {path: [spec, skipped, image]}, updateStrategy: {none: {}}}
- {keyMatcher: {path: [spec, list, {index: 0}, at]}}
- {keyMatcher: {path: [spec, list, {allIndexes: true}, every]}}
- {valueMatcher: {imageRepo: side}}
overrides:
- {image: "web:1", newImage: "mirror.invalid/web@DIGEST", preresolved: true}
- {imageRepo: side, newImage: "mirror.invalid/side@DIGEST", preresolved: true}
