---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.22.0
  name: packageinstalls.packaging.carvel.dev
spec:
  group: packaging.carvel.dev
  names:
    categories:
    - carvel
    kind: PackageInstall
    listKind: PackageInstallList
    plural: packageinstalls
    shortNames:
    - pkgi
    singular: packageinstall
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.packageRef.refName
      name: Package name
      type: string
    - jsonPath: .status.version
      name: Package version
      type: string
    - jsonPath: .status.friendlyDescription
      name: Description
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: PackageInstall installs one version of a package, with values.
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
            description: Which package to install and how to configure it.
            properties:
              canceled:
                description: Stops the current sync and later ones.
                type: boolean
              cluster:
                description: Another cluster to apply to, in place of a service account.
                properties:
                  kubeconfigSecretRef:
                    description: The Secret that holds the kubeconfig. The key defaults
                      to "value".
                    properties:
                      key:
                        description: The one key to read.
                        type: string
                      name:
                        description: The name of the Secret or ConfigMap, in the namespace
                          of this resource.
                        type: string
                    type: object
                  namespace:
                    description: The namespace there that holds the inventory and
                      objects that name none.
                    type: string
                type: object
              defaultNamespace:
                description: The namespace of rendered objects that name none. It
                  defaults to this resource's.
                type: string
              dependsOn:
                description: Apps or installs that must be ready before this one deploys,
                  and that are deleted after it.
                items:
                  description: Dependency names an App, or the install that has made
                    it.
                  properties:
                    name:
                      description: The name of the App or the install.
                      maxLength: 253
                      minLength: 1
                      type: string
                    namespace:
                      description: Its namespace. The default is that of the resource
                        that depends on it.
                      maxLength: 63
                      type: string
                    version:
                      description: Constraints that the version of its package must
                        meet, such as ">=1.2.0 <2.0.0".
                      maxLength: 1024
                      type: string
                  required:
                  - name
                  type: object
                maxItems: 100
                type: array
              noopDelete:
                description: Leaves the applied objects in place when this resource
                  is deleted.
                type: boolean
              packageRef:
                description: The package to install, from this namespace or the global
                  one.
                properties:
                  refName:
                    description: 'The package''s name: the spec.refName that all its
                      versions share.'
                    type: string
                  versionSelection:
                    description: Which versions may be installed. The highest that
                      matches is.
                    properties:
                      constraints:
                        description: A range such as ">=1.2.0 <2.0.0", "1.x" or one
                          exact version.
                        type: string
                      prereleases:
                        description: When present, prereleases may be picked.
                        properties:
                          identifiers:
                            description: Admits only prereleases with one of these
                              identifiers, such as "rc".
                            items:
                              type: string
                            type: array
                        type: object
                    type: object
                type: object
              paused:
                description: Stops later syncs and repairs.
                type: boolean
              previews:
                description: A slot for each open pull request.
                properties:
                  drafts:
                    description: Gives drafts a slot too.
                    type: boolean
                  forks:
                    description: Gives a pull request from a fork a slot too, but
                      only at a commit that a maintainer has approved.
                    type: boolean
                  gitea:
                    description: A repository on Gitea.
                    properties:
                      repository:
                        description: The repository, as OWNER/NAME. On GitLab the
                          owner may be a path of groups.
                        maxLength: 512
                        minLength: 3
                        type: string
                      secretRef:
                        description: The Secret that holds a token. The key defaults
                          to "token". Without one there is no comment and no commit
                          status.
                        properties:
                          key:
                            description: The one key to read.
                            type: string
                          name:
                            description: The name of the Secret or ConfigMap, in the
                              namespace of this resource.
                            type: string
                        type: object
                      url:
                        description: The server's address. It defaults to github.com,
                          gitlab.com or gitea.com.
                        maxLength: 2048
                        type: string
                    required:
                    - repository
                    type: object
                  github:
                    description: A repository on GitHub, or on GitHub Enterprise Server.
                    properties:
                      repository:
                        description: The repository, as OWNER/NAME. On GitLab the
                          owner may be a path of groups.
                        maxLength: 512
                        minLength: 3
                        type: string
                      secretRef:
                        description: The Secret that holds a token. The key defaults
                          to "token". Without one there is no comment and no commit
                          status.
                        properties:
                          key:
                            description: The one key to read.
                            type: string
                          name:
                            description: The name of the Secret or ConfigMap, in the
                              namespace of this resource.
                            type: string
                        type: object
                      url:
                        description: The server's address. It defaults to github.com,
                          gitlab.com or gitea.com.
                        maxLength: 2048
                        type: string
                    required:
                    - repository
                    type: object
                  gitlab:
                    description: A project on GitLab. Its merge requests count as
                      pull requests.
                    properties:
                      repository:
                        description: The repository, as OWNER/NAME. On GitLab the
                          owner may be a path of groups.
                        maxLength: 512
                        minLength: 3
                        type: string
                      secretRef:
                        description: The Secret that holds a token. The key defaults
                          to "token". Without one there is no comment and no commit
                          status.
                        properties:
                          key:
                            description: The one key to read.
                            type: string
                          name:
                            description: The name of the Secret or ConfigMap, in the
                              namespace of this resource.
                            type: string
                        type: object
                      url:
                        description: The server's address. It defaults to github.com,
                          gitlab.com or gitea.com.
                        maxLength: 2048
                        type: string
                    required:
                    - repository
                    type: object
                  interval:
                    description: 'The time between listings: 1m by default, and 5s
                      at least.'
                    pattern: ^(0|([0-9]{1,5}(\.[0-9]{1,9})?(ns|us|µs|ms|s|m|h)){1,3})$
                    type: string
                  labels:
                    description: Only a pull request that has all of these labels
                      gets a slot.
                    items:
                      type: string
                    maxItems: 100
                    type: array
                  limit:
                    description: The most previews at once, 10 by default. Those that
                      run keep their places.
                    format: int32
                    maximum: 1000
                    minimum: 1
                    type: integer
                  values:
                    description: |-
                      Values for each preview, on top of slotDefaults. In their strings, $(slot.name), $(slot.slug),
                      $(pr.number), $(pr.sha), $(pr.shortSha) and $(pr.branch) are replaced.
                    items:
                      description: |-
                        Values are an install's or a slot's values, with the steps that get them.
                        Exactly one source is set.
                      properties:
                        configMapRef:
                          description: 'A ConfigMap: each key is a values file.'
                          properties:
                            name:
                              description: The name of the Secret or ConfigMap, in
                                the namespace of this resource.
                              type: string
                          type: object
                        inline:
                          description: Values written in place.
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                        secretRef:
                          description: 'A Secret: each key, or the named one, is a
                            values file.'
                          properties:
                            key:
                              description: The one key to read.
                              type: string
                            name:
                              description: The name of the Secret or ConfigMap, in
                                the namespace of this resource.
                              type: string
                          type: object
                        templateSteps:
                          description: |-
                            The steps that get the values, by name or by index from 0. The default
                            is the first step that takes values.
                          items:
                            description: StepRef is a step's name, or its index in
                              decimal. JSON spells an index as a number.
                            x-kubernetes-int-or-string: true
                          type: array
                      type: object
                    type: array
                type: object
                x-kubernetes-validations:
                - message: needs one of github, gitlab or gitea
                  rule: '[has(self.github), has(self.gitlab), has(self.gitea)].exists_one(set,
                    set)'
              revisionHistoryLimit:
                description: How many revisions are kept, 10 by default. The latest
                  and the last good one always are.
                format: int32
                maximum: 1000
                minimum: 0
                type: integer
              rollback:
                description: What to do when a deploy fails.
                properties:
                  onFailure:
                    description: |-
                      When a deploy fails or times out, each slot that failed goes back to its last good revision.
                      The rejected inputs are not tried again until they change.
                    type: boolean
                type: object
              serviceAccountName:
                description: The service account, in this namespace, that reads and
                  writes the objects.
                type: string
              shared:
                description: Objects that every slot takes from the default slot.
                items:
                  description: SharedObject selects rendered objects that exist once
                    for all slots.
                  properties:
                    kind:
                      description: The object's kind, such as IngressClass.
                      type: string
                    name:
                      description: The object's name. Without it, every object of
                        the kind is shared.
                      type: string
                  required:
                  - kind
                  type: object
                type: array
              slotDefaults:
                description: What every slot but the default one starts from.
                properties:
                  values:
                    description: Values that go under each slot's own. In their strings,
                      $(slot.name) and $(slot.slug) are replaced.
                    items:
                      description: |-
                        Values are an install's or a slot's values, with the steps that get them.
                        Exactly one source is set.
                      properties:
                        configMapRef:
                          description: 'A ConfigMap: each key is a values file.'
                          properties:
                            name:
                              description: The name of the Secret or ConfigMap, in
                                the namespace of this resource.
                              type: string
                          type: object
                        inline:
                          description: Values written in place.
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                        secretRef:
                          description: 'A Secret: each key, or the named one, is a
                            values file.'
                          properties:
                            key:
                              description: The one key to read.
                              type: string
                            name:
                              description: The name of the Secret or ConfigMap, in
                                the namespace of this resource.
                              type: string
                          type: object
                        templateSteps:
                          description: |-
                            The steps that get the values, by name or by index from 0. The default
                            is the first step that takes values.
                          items:
                            description: StepRef is a step's name, or its index in
                              decimal. JSON spells an index as a number.
                            x-kubernetes-int-or-string: true
                          type: array
                      type: object
                    type: array
                type: object
              slots:
                additionalProperties:
                  description: Slot is one more variant of the perSlot steps.
                  properties:
                    pullRequest:
                      description: The pull request that the slot is the preview of.
                        The controller sets it, in the App alone.
                      properties:
                        branch:
                          description: The branch that is to be merged.
                          type: string
                        number:
                          description: The pull request's number.
                          format: int64
                          type: integer
                        sha:
                          description: The commit.
                          type: string
                      required:
                      - number
                      - sha
                      type: object
                    values:
                      description: Values on top of the install's. Without templateSteps
                        they go to the first perSlot step.
                      items:
                        description: |-
                          Values are an install's or a slot's values, with the steps that get them.
                          Exactly one source is set.
                        properties:
                          configMapRef:
                            description: 'A ConfigMap: each key is a values file.'
                            properties:
                              name:
                                description: The name of the Secret or ConfigMap,
                                  in the namespace of this resource.
                                type: string
                            type: object
                          inline:
                            description: Values written in place.
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                          secretRef:
                            description: 'A Secret: each key, or the named one, is
                              a values file.'
                            properties:
                              key:
                                description: The one key to read.
                                type: string
                              name:
                                description: The name of the Secret or ConfigMap,
                                  in the namespace of this resource.
                                type: string
                            type: object
                          templateSteps:
                            description: |-
                              The steps that get the values, by name or by index from 0. The default
                              is the first step that takes values.
                            items:
                              description: StepRef is a step's name, or its index
                                in decimal. JSON spells an index as a number.
                              x-kubernetes-int-or-string: true
                            type: array
                        type: object
                      type: array
                  type: object
                description: Variants that the package's perSlot steps render beside
                  the default one, by name.
                type: object
              syncPeriod:
                description: The time between syncs, 30s at least.
                pattern: ^(0|([0-9]{1,5}(\.[0-9]{1,9})?(ns|us|µs|ms|s|m|h)){1,3})$
                type: string
              values:
                description: Values for the package's steps. Later entries win.
                items:
                  description: |-
                    Values are an install's or a slot's values, with the steps that get them.
                    Exactly one source is set.
                  properties:
                    configMapRef:
                      description: 'A ConfigMap: each key is a values file.'
                      properties:
                        name:
                          description: The name of the Secret or ConfigMap, in the
                            namespace of this resource.
                          type: string
                      type: object
                    inline:
                      description: Values written in place.
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    secretRef:
                      description: 'A Secret: each key, or the named one, is a values
                        file.'
                      properties:
                        key:
                          description: The one key to read.
                          type: string
                        name:
                          description: The name of the Secret or ConfigMap, in the
                            namespace of this resource.
                          type: string
                      type: object
                    templateSteps:
                      description: |-
                        The steps that get the values, by name or by index from 0. The default
                        is the first step that takes values.
                      items:
                        description: StepRef is a step's name, or its index in decimal.
                          JSON spells an index as a number.
                        x-kubernetes-int-or-string: true
                      type: array
                  type: object
                type: array
              webhook:
                description: Lets a forge wake the App, at /hooks/NAMESPACE/NAME on
                  the controller's webhook address.
                properties:
                  secretRef:
                    description: The Secret that holds what the forge signs its requests
                      with. The key defaults to "secret".
                    properties:
                      key:
                        description: The one key to read.
                        type: string
                      name:
                        description: The name of the Secret or ConfigMap, in the namespace
                          of this resource.
                        type: string
                    type: object
                required:
                - secretRef
                type: object
            type: object
          status:
            description: The selected version, and the state of the App that the install
              generates.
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
              driftRepair:
                description: |-
                  When an edited or deleted object is put back: Immediate, or AtSync if the
                  controller may not watch one of the kinds or they are on another cluster.
                type: string
              friendlyDescription:
                description: The state in a few words.
                type: string
              lastAttemptedVersion:
                description: The version last handed to the App. A lower one is a
                  downgrade.
                type: string
              observedGeneration:
                description: The generation of the spec that this status describes.
                format: int64
                type: integer
              revision:
                description: The number of the revision that the objects are kept
                  at.
                type: integer
              slots:
                description: The default slot and then the others by name. It is empty
                  without slots.
                items:
                  description: SlotStatus reports on one slot.
                  properties:
                    message:
                      description: The error, or what is awaited.
                      type: string
                    name:
                      description: The slot's key in spec.slots, or "default".
                      type: string
                    objects:
                      description: How many objects the slot has in the cluster.
                      type: integer
                    slug:
                      description: The value of the berth.dev/slot label on the slot's
                        objects.
                      type: string
                    state:
                      description: Ready, Progressing or Failed. A slot that failed
                        to render keeps its last good objects.
                      type: string
                  required:
                  - name
                  - state
                  type: object
                type: array
              usefulErrorMessage:
                description: The whole of the last error.
                type: string
              version:
                description: The version that the selection picked.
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
