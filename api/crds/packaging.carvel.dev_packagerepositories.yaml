---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.22.0
    packaging.carvel.dev/global-namespace: kapp-controller-packaging-global
  name: packagerepositories.packaging.carvel.dev
spec:
  group: packaging.carvel.dev
  names:
    categories:
    - carvel
    kind: PackageRepository
    listKind: PackageRepositoryList
    plural: packagerepositories
    shortNames:
    - pkgr
    singular: packagerepository
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    - jsonPath: .status.friendlyDescription
      name: Description
      type: string
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: PackageRepository makes the Packages in a source's packages/
          folder available in its namespace.
        properties:
          apiVersion:
            description: |-
              APIVersion defines the versioned schema of this representation of an object.
              Servers should convert recognized schemas to the latest internal value, and
              may reject unrecognized values.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#resources
            type: string
          kind:
            description: |-
              Kind is a string value representing the REST resource this object represents.
              Servers may infer this from the endpoint the client submits requests to.
              Cannot be updated.
              In CamelCase.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#types-kinds
            type: string
          metadata:
            type: object
          spec:
            description: Where the repository is, and how often to read it.
            properties:
              fetch:
                description: The source that holds the packages/ folder. Exactly one
                  kind of source is set.
                properties:
                  git:
                    description: A commit of a git repository.
                    properties:
                      depth:
                        description: How many commits to fetch; 0 is all of them.
                        format: int64
                        type: integer
                      forceHTTPBasicAuth:
                        description: Sends the login with every request. Otherwise
                          a login that is refused is followed by a try with none.
                        type: boolean
                      lfsSkipSmudge:
                        description: Keeps Git LFS pointers as they are.
                        type: boolean
                      ref:
                        description: A branch (origin/main), a tag or a commit.
                        type: string
                      refSelection:
                        description: Picks the highest tag that matches, in place
                          of ref.
                        properties:
                          semver:
                            description: Reads the tags as semantic versions, and
                              picks the highest that matches.
                            properties:
                              constraints:
                                description: A range such as ">=1.2.0 <2.0.0", "1.x"
                                  or one exact version.
                                type: string
                              prereleases:
                                description: When present, prereleases may be picked.
                                properties:
                                  identifiers:
                                    description: Admits only prereleases with one
                                      of these identifiers, such as "rc".
                                    items:
                                      type: string
                                    type: array
                                type: object
                            type: object
                        type: object
                      secretRef:
                        description: |-
                          A Secret with username and password for https, or with ssh-privatekey and ssh-knownhosts for
                          ssh.
                        properties:
                          key:
                            description: The one key to read. It counts only in a
                              configMapRef that gives values.
                            type: string
                          name:
                            description: The name of the Secret or ConfigMap, in the
                              namespace of this resource.
                            type: string
                        type: object
                      subPath:
                        description: The folder to keep.
                        type: string
                      url:
                        description: 'The repository''s address: https://, http://,
                          ssh:// or USER@HOST:PATH.'
                        type: string
                    type: object
                  http:
                    description: An archive at a URL.
                    properties:
                      secretRef:
                        description: A Secret with the keys username and password.
                        properties:
                          key:
                            description: The one key to read. It counts only in a
                              configMapRef that gives values.
                            type: string
                          name:
                            description: The name of the Secret or ConfigMap, in the
                              namespace of this resource.
                            type: string
                        type: object
                      sha256:
                        description: The checksum that the download must have.
                        type: string
                      subPath:
                        description: The folder to keep.
                        type: string
                      url:
                        description: |-
                          The http:// or https:// address. A tar or zip archive is unpacked, and anything else becomes one
                          file.
                        type: string
                    type: object
                  image:
                    description: The file system of an OCI image.
                    properties:
                      secretRef:
                        description: 'A Secret with the registry''s login: .dockerconfigjson,
                          or username and password, or token.'
                        properties:
                          key:
                            description: The one key to read. It counts only in a
                              configMapRef that gives values.
                            type: string
                          name:
                            description: The name of the Secret or ConfigMap, in the
                              namespace of this resource.
                            type: string
                        type: object
                      subPath:
                        description: The folder to keep.
                        type: string
                      tagSelection:
                        description: Picks the highest tag that matches. Leave the
                          tag out of url.
                        properties:
                          semver:
                            description: Reads the tags as semantic versions, and
                              picks the highest that matches.
                            properties:
                              constraints:
                                description: A range such as ">=1.2.0 <2.0.0", "1.x"
                                  or one exact version.
                                type: string
                              prereleases:
                                description: When present, prereleases may be picked.
                                properties:
                                  identifiers:
                                    description: Admits only prereleases with one
                                      of these identifiers, such as "rc".
                                    items:
                                      type: string
                                    type: array
                                type: object
                            type: object
                        type: object
                      url:
                        description: The image's reference, with a tag or a digest
                          unless tagSelection is set.
                        type: string
                    type: object
                  imgpkgBundle:
                    description: A bundle in a registry, as `berth push` and imgpkg
                      make.
                    properties:
                      image:
                        description: The bundle's reference, with a tag or a digest
                          unless tagSelection is set.
                        type: string
                      secretRef:
                        description: 'A Secret with the registry''s login: .dockerconfigjson,
                          or username and password, or token.'
                        properties:
                          key:
                            description: The one key to read. It counts only in a
                              configMapRef that gives values.
                            type: string
                          name:
                            description: The name of the Secret or ConfigMap, in the
                              namespace of this resource.
                            type: string
                        type: object
                      tagSelection:
                        description: Picks the highest tag that matches. Leave the
                          tag out of image.
                        properties:
                          semver:
                            description: Reads the tags as semantic versions, and
                              picks the highest that matches.
                            properties:
                              constraints:
                                description: A range such as ">=1.2.0 <2.0.0", "1.x"
                                  or one exact version.
                                type: string
                              prereleases:
                                description: When present, prereleases may be picked.
                                properties:
                                  identifiers:
                                    description: Admits only prereleases with one
                                      of these identifiers, such as "rc".
                                    items:
                                      type: string
                                    type: array
                                type: object
                            type: object
                        type: object
                    type: object
                  inline:
                    description: Files written in place, or kept in Secrets and ConfigMaps.
                    properties:
                      paths:
                        additionalProperties:
                          type: string
                        description: File contents by path.
                        type: object
                      pathsFrom:
                        description: Secrets and ConfigMaps whose keys become files.
                          Later ones win.
                        items:
                          description: InlineSource is a Secret or a ConfigMap whose
                            keys become files.
                          properties:
                            configMapRef:
                              description: A ConfigMap whose keys become files.
                              properties:
                                directoryPath:
                                  description: The folder that the files land in.
                                    The default is the top one.
                                  type: string
                                key:
                                  description: Takes this key alone, if it exists.
                                  type: string
                                name:
                                  description: The name of the Secret or ConfigMap,
                                    in the namespace of this resource.
                                  type: string
                              type: object
                            secretRef:
                              description: A Secret whose keys become files.
                              properties:
                                directoryPath:
                                  description: The folder that the files land in.
                                    The default is the top one.
                                  type: string
                                key:
                                  description: Takes this key alone, if it exists.
                                  type: string
                                name:
                                  description: The name of the Secret or ConfigMap,
                                    in the namespace of this resource.
                                  type: string
                              type: object
                          type: object
                        type: array
                    type: object
                  verify:
                    description: Whose signature the source must have. An inline or
                      http source cannot have one.
                    properties:
                      keyless:
                        description: The identity that a keyless cosign signature
                          must have.
                        properties:
                          issuer:
                            description: The OIDC issuer, exactly, such as https://token.actions.githubusercontent.com.
                            type: string
                          subject:
                            description: 'The certificate''s subject, exactly: an
                              email address or a workflow''s URL.'
                            type: string
                          subjectRegexp:
                            description: A regular expression that the whole subject
                              must match, in place of subject.
                            type: string
                          trustedRootSecretRef:
                            description: A Secret with the trusted_root.json that
                              lists the certificate authorities and logs to trust.
                            properties:
                              key:
                                description: The one key to read. It counts only in
                                  a configMapRef that gives values.
                                type: string
                              name:
                                description: The name of the Secret or ConfigMap,
                                  in the namespace of this resource.
                                type: string
                            type: object
                        type: object
                      secretRef:
                        description: A Secret of public keys for cosign, PGP or SSH,
                          one or more to each of its keys. A signature by any of them
                          counts.
                        properties:
                          key:
                            description: The one key to read. It counts only in a
                              configMapRef that gives values.
                            type: string
                          name:
                            description: The name of the Secret or ConfigMap, in the
                              namespace of this resource.
                            type: string
                        type: object
                    type: object
                type: object
                x-kubernetes-validations:
                - message: give exactly one of inline, image, imgpkgBundle, http,
                    git
                  optionalOldSelf: true
                  rule: '[has(self.inline), has(self.image), has(self.imgpkgBundle),
                    has(self.http), has(self.git)].exists_one(set, set) || (oldSelf.hasValue()
                    && !([has(oldSelf.value().inline), has(oldSelf.value().image),
                    has(oldSelf.value().imgpkgBundle), has(oldSelf.value().http),
                    has(oldSelf.value().git)].exists_one(set, set)))'
              paused:
                description: Stops later syncs.
                type: boolean
              syncPeriod:
                description: The time between syncs, 30s at least.
                pattern: ^(0|([0-9]{1,5}(\.[0-9]{1,9})?(ns|us|µs|ms|s|m|h)){1,3})$
                type: string
            required:
            - fetch
            type: object
          status:
            description: The outcome of the last sync.
            properties:
              conditions:
                description: |-
                  The state, for programs. The first condition is one of Carvel's five, and Ready is the one to
                  wait for.
                items:
                  description: Condition is one aspect of a resource's state.
                  properties:
                    lastTransitionTime:
                      description: When the condition's status last changed.
                      format: date-time
                      type: string
                    message:
                      description: Why, as text for people.
                      type: string
                    observedGeneration:
                      description: The generation of the spec that the condition describes.
                      format: int64
                      type: integer
                    reason:
                      description: Why, as one word in CamelCase.
                      type: string
                    status:
                      description: 'Whether the condition holds: True, False or Unknown.'
                      type: string
                    type:
                      description: |-
                        What the condition is about, such as Ready, SlotsReady, Reconciling, ReconcileSucceeded,
                        ReconcileFailed, Deleting or DeleteFailed.
                      type: string
                  required:
                  - status
                  - type
                  type: object
                type: array
              consecutiveReconcileFailures:
                description: How many syncs in a row have failed. A success resets
                  it.
                type: integer
              consecutiveReconcileSuccesses:
                description: |-
                  How many syncs in a row have succeeded. A failure resets it. While an App's syncs change
                  nothing, this and the times of the stages are brought up to date every ten minutes.
                type: integer
              deploy:
                description: The outcome of the last apply or deletion.
                properties:
                  error:
                    description: The first line of the error. The whole of it is in
                      stderr.
                    type: string
                  exitCode:
                    description: 1 if the stage failed, and otherwise 0.
                    type: integer
                  finished:
                    description: False while objects are still being written, awaited
                      or deleted.
                    type: boolean
                  kapp:
                    description: Where to find the applied objects.
                    properties:
                      associatedResources:
                        description: The label, namespaces and kinds of the applied
                          objects.
                        properties:
                          groupKinds:
                            description: The kinds of the applied objects.
                            items:
                              description: |-
                                GroupKind specifies a Group and a Kind, but does not force a version.  This is useful for identifying
                                concepts during lookup stages without having partially valid types
                              properties:
                                group:
                                  description: The API group, such as apps. It is empty for the core group.
                                  type: string
                                kind:
                                  description: The kind, such as Deployment.
                                  type: string
                              required:
                              - group
                              - kind
                              type: object
                            type: array
                          label:
                            description: A label selector that matches the applied
                              objects, for `kubectl get -l`.
                            type: string
                          namespaces:
                            description: The namespaces that hold applied objects.
                            items:
                              type: string
                            type: array
                        type: object
                    type: object
                  startedAt:
                    description: When the stage began.
                    format: date-time
                    type: string
                  stderr:
                    description: Why the stage failed. Long text is cut short.
                    type: string
                  stdout:
                    description: What the stage did. Long text is cut short.
                    type: string
                  updatedAt:
                    description: When this outcome was recorded.
                    format: date-time
                    type: string
                type: object
              fetch:
                description: The outcome of the last fetch of the sources.
                properties:
                  error:
                    description: The first line of the error. The whole of it is in
                      stderr.
                    type: string
                  exitCode:
                    description: 1 if the stage failed, and otherwise 0.
                    type: integer
                  startedAt:
                    description: When the stage began.
                    format: date-time
                    type: string
                  stderr:
                    description: Why the stage failed. Long text is cut short.
                    type: string
                  stdout:
                    description: What the stage did. Long text is cut short.
                    type: string
                  updatedAt:
                    description: When this outcome was recorded.
                    format: date-time
                    type: string
                type: object
              friendlyDescription:
                description: The state in a few words.
                type: string
              observedGeneration:
                description: The generation of the spec that this status describes.
                format: int64
                type: integer
              template:
                description: The outcome of the last render.
                properties:
                  error:
                    description: The first line of the error. The whole of it is in
                      stderr.
                    type: string
                  exitCode:
                    description: 1 if the stage failed, and otherwise 0.
                    type: integer
                  startedAt:
                    description: When the stage began.
                    format: date-time
                    type: string
                  stderr:
                    description: Why the stage failed. Long text is cut short.
                    type: string
                  stdout:
                    description: What the stage did. Long text is cut short.
                    type: string
                  updatedAt:
                    description: When this outcome was recorded.
                    format: date-time
                    type: string
                type: object
              usefulErrorMessage:
                description: The whole of the last error.
                type: string
              warnings:
                description: What was ignored, or may not do what its author meant.
                items:
                  type: string
                type: array
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}
