---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.22.0
  name: apps.kappctrl.k14s.io
spec:
  group: kappctrl.k14s.io
  names:
    categories:
    - carvel
    kind: App
    listKind: AppList
    plural: apps
    singular: app
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.friendlyDescription
      name: Description
      type: string
    - jsonPath: .status.deploy.startedAt
      name: Since-Deploy
      type: date
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: App fetches files, renders them through its template steps, and
          keeps the result applied.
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
            description: What to render and where to apply it.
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
              deploy:
                description: How the objects are applied.
                items:
                  description: Deploy says how objects are applied.
                  properties:
                    kapp:
                      description: Settings for applying, in the terms of Carvel's
                        kapp. Use {} for the defaults.
                      properties:
                        delete:
                          description: Settings for deleting.
                          properties:
                            rawOptions:
                              description: |-
                                Flags of the kapp command, such as --wait-timeout=5m for delete. One that has no effect in berth
                                gets a warning.
                              items:
                                type: string
                              type: array
                          type: object
                        inspect:
                          description: When present, the status lists the applied
                            objects.
                          properties:
                            rawOptions:
                              description: |-
                                Flags of the kapp command, such as --wait-timeout=5m for delete. One that has no effect in berth
                                gets a warning.
                              items:
                                type: string
                              type: array
                          type: object
                        intoNs:
                          description: Moves every namespaced object to this namespace.
                          type: string
                        mapNs:
                          description: Moves objects between namespaces, each entry
                            as FROM=TO.
                          items:
                            type: string
                          type: array
                        rawOptions:
                          description: Flags of `kapp deploy`, such as --wait-timeout=5m.
                          items:
                            type: string
                          type: array
                      type: object
                  type: object
                type: array
              fetch:
                description: Where the files come from. Several fetches land under
                  their path, or else their index.
                items:
                  description: Fetch is one source of files. Exactly one source is
                    set.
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
                              description: The one key to read. It counts only in
                                a configMapRef that gives values.
                              type: string
                            name:
                              description: The name of the Secret or ConfigMap, in
                                the namespace of this resource.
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
                    helmChart:
                      description: A chart in a Helm repository or an OCI registry.
                      properties:
                        name:
                          description: The chart's name in the repository.
                          type: string
                        repository:
                          description: Where the chart is published.
                          properties:
                            ignoreIndexDigest:
                              description: Accepts a chart that does not match its
                                digest in index.yaml, as Helm does.
                              type: boolean
                            secretRef:
                              description: A Secret with username and password, or
                                with any registry login for oci://.
                              properties:
                                key:
                                  description: The one key to read. It counts only
                                    in a configMapRef that gives values.
                                  type: string
                                name:
                                  description: The name of the Secret or ConfigMap,
                                    in the namespace of this resource.
                                  type: string
                              type: object
                            url:
                              description: The address of the folder that holds index.yaml,
                                or oci://HOST/PATH.
                              type: string
                          type: object
                        version:
                          description: A version or a range. It defaults to the latest.
                          type: string
                      type: object
                    http:
                      description: An archive or a plain file at a URL.
                      properties:
                        secretRef:
                          description: A Secret with the keys username and password.
                          properties:
                            key:
                              description: The one key to read. It counts only in
                                a configMapRef that gives values.
                              type: string
                            name:
                              description: The name of the Secret or ConfigMap, in
                                the namespace of this resource.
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
                              description: The one key to read. It counts only in
                                a configMapRef that gives values.
                              type: string
                            name:
                              description: The name of the Secret or ConfigMap, in
                                the namespace of this resource.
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
                              description: The one key to read. It counts only in
                                a configMapRef that gives values.
                              type: string
                            name:
                              description: The name of the Secret or ConfigMap, in
                                the namespace of this resource.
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
                      description: Files written in place, or kept in Secrets and
                        ConfigMaps.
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
                    path:
                      description: The folder that the files land in.
                      type: string
                    verify:
                      description: Whose signature the source must have. An inline
                        or http source cannot have one.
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
                                  description: The one key to read. It counts only
                                    in a configMapRef that gives values.
                                  type: string
                                name:
                                  description: The name of the Secret or ConfigMap,
                                    in the namespace of this resource.
                                  type: string
                              type: object
                          type: object
                        secretRef:
                          description: A Secret of public keys for cosign, PGP or
                            SSH, one or more to each of its keys. A signature by any
                            of them counts.
                          properties:
                            key:
                              description: The one key to read. It counts only in
                                a configMapRef that gives values.
                              type: string
                            name:
                              description: The name of the Secret or ConfigMap, in
                                the namespace of this resource.
                              type: string
                          type: object
                      type: object
                  type: object
                maxItems: 1000
                type: array
                x-kubernetes-validations:
                - message: a fetch has more than one kind of source; give each a fetch
                    of its own
                  optionalOldSelf: true
                  rule: oldSelf.hasValue() || self.all(f, [has(f.inline), has(f.image),
                    has(f.imgpkgBundle), has(f.http), has(f.git), has(f.helmChart)].filter(set,
                    set).size() <= 1)
                - message: a fetch has more than one kind of source; give each a fetch
                    of its own
                  rule: self.all(f, [has(f.inline), has(f.image), has(f.imgpkgBundle),
                    has(f.http), has(f.git), has(f.helmChart)].filter(set, set).size()
                    <= 1) || !(oldSelf.all(f, [has(f.inline), has(f.image), has(f.imgpkgBundle),
                    has(f.http), has(f.git), has(f.helmChart)].filter(set, set).size()
                    <= 1))
              noopDelete:
                description: Leaves the applied objects in place when this resource
                  is deleted.
                type: boolean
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
                          description: 'A ConfigMap: each key, or the named one, is
                            a values file.'
                          properties:
                            key:
                              description: The one key to read. It counts only in
                                a configMapRef that gives values.
                              type: string
                            name:
                              description: The name of the Secret or ConfigMap, in
                                the namespace of this resource.
                              type: string
                          type: object
                        inline:
                          description: Values written in place.
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                        integers:
                          description: Gives a chart the whole numbers of inline as
                            integers, as Helm's --set does. From a values file it
                            gets floats.
                          type: boolean
                        objectRef:
                          description: One field of an object, for targetPath.
                          properties:
                            apiVersion:
                              description: The object's API version, such as v1.
                              type: string
                            fieldPath:
                              description: The field in JSONPath, such as spec.ports[0].port.
                              type: string
                            kind:
                              description: The object's kind, such as Service.
                              type: string
                            name:
                              description: The object's name.
                              type: string
                            namespace:
                              description: The object's namespace. The default is
                                the App's.
                              type: string
                          type: object
                        optional:
                          description: Allows the Secret, ConfigMap or object to be
                            missing, and the named key or field too.
                          type: boolean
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
                        targetPath:
                          description: 'Puts one value at this path, in which dots
                            nest: the text of the named key, or the field of objectRef.'
                          type: string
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
                          description: 'A ConfigMap: each key, or the named one, is
                            a values file.'
                          properties:
                            key:
                              description: The one key to read. It counts only in
                                a configMapRef that gives values.
                              type: string
                            name:
                              description: The name of the Secret or ConfigMap, in
                                the namespace of this resource.
                              type: string
                          type: object
                        inline:
                          description: Values written in place.
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                        integers:
                          description: Gives a chart the whole numbers of inline as
                            integers, as Helm's --set does. From a values file it
                            gets floats.
                          type: boolean
                        objectRef:
                          description: One field of an object, for targetPath.
                          properties:
                            apiVersion:
                              description: The object's API version, such as v1.
                              type: string
                            fieldPath:
                              description: The field in JSONPath, such as spec.ports[0].port.
                              type: string
                            kind:
                              description: The object's kind, such as Service.
                              type: string
                            name:
                              description: The object's name.
                              type: string
                            namespace:
                              description: The object's namespace. The default is
                                the App's.
                              type: string
                          type: object
                        optional:
                          description: Allows the Secret, ConfigMap or object to be
                            missing, and the named key or field too.
                          type: boolean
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
                        targetPath:
                          description: 'Puts one value at this path, in which dots
                            nest: the text of the named key, or the field of objectRef.'
                          type: string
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
                    package:
                      description: What the slot's version fetches and runs. The controller
                        sets it, in the App alone.
                      properties:
                        fetch:
                          description: Where its files come from.
                          items:
                            description: Fetch is one source of files. Exactly one
                              source is set.
                            properties:
                              git:
                                description: A commit of a git repository.
                                properties:
                                  depth:
                                    description: How many commits to fetch; 0 is all
                                      of them.
                                    format: int64
                                    type: integer
                                  forceHTTPBasicAuth:
                                    description: Sends the login with every request.
                                      Otherwise a login that is refused is followed
                                      by a try with none.
                                    type: boolean
                                  lfsSkipSmudge:
                                    description: Keeps Git LFS pointers as they are.
                                    type: boolean
                                  ref:
                                    description: A branch (origin/main), a tag or
                                      a commit.
                                    type: string
                                  refSelection:
                                    description: Picks the highest tag that matches,
                                      in place of ref.
                                    properties:
                                      semver:
                                        description: Reads the tags as semantic versions,
                                          and picks the highest that matches.
                                        properties:
                                          constraints:
                                            description: A range such as ">=1.2.0
                                              <2.0.0", "1.x" or one exact version.
                                            type: string
                                          prereleases:
                                            description: When present, prereleases
                                              may be picked.
                                            properties:
                                              identifiers:
                                                description: Admits only prereleases
                                                  with one of these identifiers, such
                                                  as "rc".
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
                                        description: The one key to read. It counts
                                          only in a configMapRef that gives values.
                                        type: string
                                      name:
                                        description: The name of the Secret or ConfigMap,
                                          in the namespace of this resource.
                                        type: string
                                    type: object
                                  subPath:
                                    description: The folder to keep.
                                    type: string
                                  url:
                                    description: 'The repository''s address: https://,
                                      http://, ssh:// or USER@HOST:PATH.'
                                    type: string
                                type: object
                              helmChart:
                                description: A chart in a Helm repository or an OCI
                                  registry.
                                properties:
                                  name:
                                    description: The chart's name in the repository.
                                    type: string
                                  repository:
                                    description: Where the chart is published.
                                    properties:
                                      ignoreIndexDigest:
                                        description: Accepts a chart that does not
                                          match its digest in index.yaml, as Helm
                                          does.
                                        type: boolean
                                      secretRef:
                                        description: A Secret with username and password,
                                          or with any registry login for oci://.
                                        properties:
                                          key:
                                            description: The one key to read. It counts
                                              only in a configMapRef that gives values.
                                            type: string
                                          name:
                                            description: The name of the Secret or
                                              ConfigMap, in the namespace of this
                                              resource.
                                            type: string
                                        type: object
                                      url:
                                        description: The address of the folder that
                                          holds index.yaml, or oci://HOST/PATH.
                                        type: string
                                    type: object
                                  version:
                                    description: A version or a range. It defaults
                                      to the latest.
                                    type: string
                                type: object
                              http:
                                description: An archive or a plain file at a URL.
                                properties:
                                  secretRef:
                                    description: A Secret with the keys username and
                                      password.
                                    properties:
                                      key:
                                        description: The one key to read. It counts
                                          only in a configMapRef that gives values.
                                        type: string
                                      name:
                                        description: The name of the Secret or ConfigMap,
                                          in the namespace of this resource.
                                        type: string
                                    type: object
                                  sha256:
                                    description: The checksum that the download must
                                      have.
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
                                    description: 'A Secret with the registry''s login:
                                      .dockerconfigjson, or username and password,
                                      or token.'
                                    properties:
                                      key:
                                        description: The one key to read. It counts
                                          only in a configMapRef that gives values.
                                        type: string
                                      name:
                                        description: The name of the Secret or ConfigMap,
                                          in the namespace of this resource.
                                        type: string
                                    type: object
                                  subPath:
                                    description: The folder to keep.
                                    type: string
                                  tagSelection:
                                    description: Picks the highest tag that matches.
                                      Leave the tag out of url.
                                    properties:
                                      semver:
                                        description: Reads the tags as semantic versions,
                                          and picks the highest that matches.
                                        properties:
                                          constraints:
                                            description: A range such as ">=1.2.0
                                              <2.0.0", "1.x" or one exact version.
                                            type: string
                                          prereleases:
                                            description: When present, prereleases
                                              may be picked.
                                            properties:
                                              identifiers:
                                                description: Admits only prereleases
                                                  with one of these identifiers, such
                                                  as "rc".
                                                items:
                                                  type: string
                                                type: array
                                            type: object
                                        type: object
                                    type: object
                                  url:
                                    description: The image's reference, with a tag
                                      or a digest unless tagSelection is set.
                                    type: string
                                type: object
                              imgpkgBundle:
                                description: A bundle in a registry, as `berth push`
                                  and imgpkg make.
                                properties:
                                  image:
                                    description: The bundle's reference, with a tag
                                      or a digest unless tagSelection is set.
                                    type: string
                                  secretRef:
                                    description: 'A Secret with the registry''s login:
                                      .dockerconfigjson, or username and password,
                                      or token.'
                                    properties:
                                      key:
                                        description: The one key to read. It counts
                                          only in a configMapRef that gives values.
                                        type: string
                                      name:
                                        description: The name of the Secret or ConfigMap,
                                          in the namespace of this resource.
                                        type: string
                                    type: object
                                  tagSelection:
                                    description: Picks the highest tag that matches.
                                      Leave the tag out of image.
                                    properties:
                                      semver:
                                        description: Reads the tags as semantic versions,
                                          and picks the highest that matches.
                                        properties:
                                          constraints:
                                            description: A range such as ">=1.2.0
                                              <2.0.0", "1.x" or one exact version.
                                            type: string
                                          prereleases:
                                            description: When present, prereleases
                                              may be picked.
                                            properties:
                                              identifiers:
                                                description: Admits only prereleases
                                                  with one of these identifiers, such
                                                  as "rc".
                                                items:
                                                  type: string
                                                type: array
                                            type: object
                                        type: object
                                    type: object
                                type: object
                              inline:
                                description: Files written in place, or kept in Secrets
                                  and ConfigMaps.
                                properties:
                                  paths:
                                    additionalProperties:
                                      type: string
                                    description: File contents by path.
                                    type: object
                                  pathsFrom:
                                    description: Secrets and ConfigMaps whose keys
                                      become files. Later ones win.
                                    items:
                                      description: InlineSource is a Secret or a ConfigMap
                                        whose keys become files.
                                      properties:
                                        configMapRef:
                                          description: A ConfigMap whose keys become
                                            files.
                                          properties:
                                            directoryPath:
                                              description: The folder that the files
                                                land in. The default is the top one.
                                              type: string
                                            key:
                                              description: Takes this key alone, if
                                                it exists.
                                              type: string
                                            name:
                                              description: The name of the Secret
                                                or ConfigMap, in the namespace of
                                                this resource.
                                              type: string
                                          type: object
                                        secretRef:
                                          description: A Secret whose keys become
                                            files.
                                          properties:
                                            directoryPath:
                                              description: The folder that the files
                                                land in. The default is the top one.
                                              type: string
                                            key:
                                              description: Takes this key alone, if
                                                it exists.
                                              type: string
                                            name:
                                              description: The name of the Secret
                                                or ConfigMap, in the namespace of
                                                this resource.
                                              type: string
                                          type: object
                                      type: object
                                    type: array
                                type: object
                              path:
                                description: The folder that the files land in.
                                type: string
                              verify:
                                description: Whose signature the source must have.
                                  An inline or http source cannot have one.
                                properties:
                                  keyless:
                                    description: The identity that a keyless cosign
                                      signature must have.
                                    properties:
                                      issuer:
                                        description: The OIDC issuer, exactly, such
                                          as https://token.actions.githubusercontent.com.
                                        type: string
                                      subject:
                                        description: 'The certificate''s subject,
                                          exactly: an email address or a workflow''s
                                          URL.'
                                        type: string
                                      subjectRegexp:
                                        description: A regular expression that the
                                          whole subject must match, in place of subject.
                                        type: string
                                      trustedRootSecretRef:
                                        description: A Secret with the trusted_root.json
                                          that lists the certificate authorities and
                                          logs to trust.
                                        properties:
                                          key:
                                            description: The one key to read. It counts
                                              only in a configMapRef that gives values.
                                            type: string
                                          name:
                                            description: The name of the Secret or
                                              ConfigMap, in the namespace of this
                                              resource.
                                            type: string
                                        type: object
                                    type: object
                                  secretRef:
                                    description: A Secret of public keys for cosign,
                                      PGP or SSH, one or more to each of its keys.
                                      A signature by any of them counts.
                                    properties:
                                      key:
                                        description: The one key to read. It counts
                                          only in a configMapRef that gives values.
                                        type: string
                                      name:
                                        description: The name of the Secret or ConfigMap,
                                          in the namespace of this resource.
                                        type: string
                                    type: object
                                type: object
                            type: object
                          type: array
                        template:
                          description: Its steps. The slot runs those that are perSlot.
                          items:
                            description: Step is one template step. Exactly one engine
                              is set.
                            properties:
                              cue:
                                description: Exports a CUE package as YAML.
                                properties:
                                  inputExpression:
                                    description: Where the values are unified, in
                                      the form of `cue export --path`.
                                    type: string
                                  outputExpression:
                                    description: What to export, in the form of `cue
                                      export --expression`.
                                    type: string
                                  paths:
                                    description: Files and packages to load; "-" is
                                      the previous step's output.
                                    items:
                                      type: string
                                    type: array
                                  valuesFrom:
                                    description: Values to unify with the package.
                                      Two that disagree are an error.
                                    items:
                                      description: ValuesSource gives one step values.
                                        Exactly one source is set.
                                      properties:
                                        configMapRef:
                                          description: 'A ConfigMap: each key, or
                                            the named one, is a values file.'
                                          properties:
                                            key:
                                              description: The one key to read. It
                                                counts only in a configMapRef that
                                                gives values.
                                              type: string
                                            name:
                                              description: The name of the Secret
                                                or ConfigMap, in the namespace of
                                                this resource.
                                              type: string
                                          type: object
                                        downwardAPI:
                                          description: Facts about the App, the slot
                                            and the cluster.
                                          properties:
                                            items:
                                              description: The facts to give, one
                                                value each.
                                              items:
                                                description: DownwardAPIItem is one
                                                  value. Exactly one fact is set.
                                                properties:
                                                  fieldPath:
                                                    description: A field of the App's
                                                      metadata, or slot.name or slot.slug.
                                                    type: string
                                                  kappControllerVersion:
                                                    description: The kapp-controller
                                                      version that berth counts as.
                                                      Use {} for the real one.
                                                    properties:
                                                      version:
                                                        description: The version to
                                                          use, such as 1.34.0. Without
                                                          it the real one is used.
                                                        type: string
                                                    type: object
                                                  kubernetesAPIs:
                                                    description: The list of the cluster's
                                                      API versions. Use {} for the
                                                      real one.
                                                    properties:
                                                      groupVersions:
                                                        description: The API versions
                                                          to use, such as monitoring.coreos.com/v1.
                                                          Without them the cluster's
                                                          are used.
                                                        items:
                                                          type: string
                                                        type: array
                                                    type: object
                                                  kubernetesVersion:
                                                    description: The cluster's Kubernetes
                                                      version. Use {} for the real
                                                      one.
                                                    properties:
                                                      version:
                                                        description: The version to
                                                          use, such as 1.34.0. Without
                                                          it the real one is used.
                                                        type: string
                                                    type: object
                                                  name:
                                                    description: The value's key.
                                                      Dots nest.
                                                    type: string
                                                type: object
                                              type: array
                                          type: object
                                        inline:
                                          description: Values written in place.
                                          type: object
                                          x-kubernetes-preserve-unknown-fields: true
                                        integers:
                                          description: Gives a chart the whole numbers
                                            of inline as integers, as Helm's --set
                                            does. From a values file it gets floats.
                                          type: boolean
                                        objectRef:
                                          description: One field of an object, for
                                            targetPath.
                                          properties:
                                            apiVersion:
                                              description: The object's API version,
                                                such as v1.
                                              type: string
                                            fieldPath:
                                              description: The field in JSONPath,
                                                such as spec.ports[0].port.
                                              type: string
                                            kind:
                                              description: The object's kind, such
                                                as Service.
                                              type: string
                                            name:
                                              description: The object's name.
                                              type: string
                                            namespace:
                                              description: The object's namespace.
                                                The default is the App's.
                                              type: string
                                          type: object
                                        optional:
                                          description: Allows the Secret, ConfigMap
                                            or object to be missing, and the named
                                            key or field too.
                                          type: boolean
                                        path:
                                          description: A fetched file; "-" is the
                                            previous step's output.
                                          type: string
                                        secretRef:
                                          description: 'A Secret: each key, or the
                                            named one, is a values file.'
                                          properties:
                                            key:
                                              description: The one key to read.
                                              type: string
                                            name:
                                              description: The name of the Secret
                                                or ConfigMap, in the namespace of
                                                this resource.
                                              type: string
                                          type: object
                                        targetPath:
                                          description: 'Puts one value at this path,
                                            in which dots nest: the text of the named
                                            key, or the field of objectRef.'
                                          type: string
                                        under:
                                          description: Takes only the contents of
                                            this top-level key.
                                          type: string
                                        without:
                                          description: Leaves out these top-level
                                            keys.
                                          items:
                                            type: string
                                          type: array
                                      type: object
                                    type: array
                                type: object
                              helmTemplate:
                                description: Renders a Helm chart.
                                properties:
                                  keepReleaseName:
                                    description: The same as keepReleaseName on the
                                      step.
                                    type: boolean
                                  keepStream:
                                    description: The same as keepStream on the step.
                                    type: boolean
                                  kubernetesAPIs:
                                    description: Pins the additions to .Capabilities.APIVersions.
                                    properties:
                                      groupVersions:
                                        description: The API versions to use, such
                                          as monitoring.coreos.com/v1. Without them
                                          the cluster's are used.
                                        items:
                                          type: string
                                        type: array
                                    type: object
                                  kubernetesVersion:
                                    description: Pins .Capabilities.KubeVersion.
                                    properties:
                                      version:
                                        description: The version to use, such as 1.34.0.
                                          Without it the real one is used.
                                        type: string
                                    type: object
                                  lifecycle:
                                    description: 'Treats the chart as Helm does: hooks
                                      run, lookup reads the cluster, and .Release
                                      knows an upgrade.'
                                    type: boolean
                                  name:
                                    description: The release's name. It defaults to
                                      the App's.
                                    type: string
                                  namespace:
                                    description: The release's namespace. It defaults
                                      to the App's.
                                    type: string
                                  path:
                                    description: The chart's folder or archive.
                                    type: string
                                  slotHooks:
                                    description: 'With lifecycle: runs the hooks of
                                      every slot, and not only those of the default
                                      slot.'
                                    type: boolean
                                  test:
                                    description: 'With lifecycle: runs the chart''s
                                      tests as a part of each deploy.'
                                    type: boolean
                                  valuesFrom:
                                    description: Values on top of the chart's own.
                                      Later entries win.
                                    items:
                                      description: ValuesSource gives one step values.
                                        Exactly one source is set.
                                      properties:
                                        configMapRef:
                                          description: 'A ConfigMap: each key, or
                                            the named one, is a values file.'
                                          properties:
                                            key:
                                              description: The one key to read. It
                                                counts only in a configMapRef that
                                                gives values.
                                              type: string
                                            name:
                                              description: The name of the Secret
                                                or ConfigMap, in the namespace of
                                                this resource.
                                              type: string
                                          type: object
                                        downwardAPI:
                                          description: Facts about the App, the slot
                                            and the cluster.
                                          properties:
                                            items:
                                              description: The facts to give, one
                                                value each.
                                              items:
                                                description: DownwardAPIItem is one
                                                  value. Exactly one fact is set.
                                                properties:
                                                  fieldPath:
                                                    description: A field of the App's
                                                      metadata, or slot.name or slot.slug.
                                                    type: string
                                                  kappControllerVersion:
                                                    description: The kapp-controller
                                                      version that berth counts as.
                                                      Use {} for the real one.
                                                    properties:
                                                      version:
                                                        description: The version to
                                                          use, such as 1.34.0. Without
                                                          it the real one is used.
                                                        type: string
                                                    type: object
                                                  kubernetesAPIs:
                                                    description: The list of the cluster's
                                                      API versions. Use {} for the
                                                      real one.
                                                    properties:
                                                      groupVersions:
                                                        description: The API versions
                                                          to use, such as monitoring.coreos.com/v1.
                                                          Without them the cluster's
                                                          are used.
                                                        items:
                                                          type: string
                                                        type: array
                                                    type: object
                                                  kubernetesVersion:
                                                    description: The cluster's Kubernetes
                                                      version. Use {} for the real
                                                      one.
                                                    properties:
                                                      version:
                                                        description: The version to
                                                          use, such as 1.34.0. Without
                                                          it the real one is used.
                                                        type: string
                                                    type: object
                                                  name:
                                                    description: The value's key.
                                                      Dots nest.
                                                    type: string
                                                type: object
                                              type: array
                                          type: object
                                        inline:
                                          description: Values written in place.
                                          type: object
                                          x-kubernetes-preserve-unknown-fields: true
                                        integers:
                                          description: Gives a chart the whole numbers
                                            of inline as integers, as Helm's --set
                                            does. From a values file it gets floats.
                                          type: boolean
                                        objectRef:
                                          description: One field of an object, for
                                            targetPath.
                                          properties:
                                            apiVersion:
                                              description: The object's API version,
                                                such as v1.
                                              type: string
                                            fieldPath:
                                              description: The field in JSONPath,
                                                such as spec.ports[0].port.
                                              type: string
                                            kind:
                                              description: The object's kind, such
                                                as Service.
                                              type: string
                                            name:
                                              description: The object's name.
                                              type: string
                                            namespace:
                                              description: The object's namespace.
                                                The default is the App's.
                                              type: string
                                          type: object
                                        optional:
                                          description: Allows the Secret, ConfigMap
                                            or object to be missing, and the named
                                            key or field too.
                                          type: boolean
                                        path:
                                          description: A fetched file; "-" is the
                                            previous step's output.
                                          type: string
                                        secretRef:
                                          description: 'A Secret: each key, or the
                                            named one, is a values file.'
                                          properties:
                                            key:
                                              description: The one key to read.
                                              type: string
                                            name:
                                              description: The name of the Secret
                                                or ConfigMap, in the namespace of
                                                this resource.
                                              type: string
                                          type: object
                                        targetPath:
                                          description: 'Puts one value at this path,
                                            in which dots nest: the text of the named
                                            key, or the field of objectRef.'
                                          type: string
                                        under:
                                          description: Takes only the contents of
                                            this top-level key.
                                          type: string
                                        without:
                                          description: Leaves out these top-level
                                            keys.
                                          items:
                                            type: string
                                          type: array
                                      type: object
                                    type: array
                                type: object
                              installValues:
                                description: Which of an install's values the step
                                  receives when they name no steps.
                                properties:
                                  under:
                                    description: The top-level key whose contents
                                      the step receives.
                                    type: string
                                required:
                                - under
                                type: object
                              kbld:
                                description: Replaces image references by digests,
                                  from locks, overrides or the registry.
                                properties:
                                  paths:
                                    description: Files and folders to read; "-", the
                                      default, is the previous step's output.
                                    items:
                                      type: string
                                    type: array
                                type: object
                              keepReleaseName:
                                description: 'For a perSlot helm step: gives every
                                  slot the same release name.'
                                type: boolean
                              keepStream:
                                description: 'For a helm step: passes the earlier
                                  steps'' objects on beside its own.'
                                type: boolean
                              kustomize:
                                description: Builds a kustomization.
                                properties:
                                  path:
                                    description: The folder that holds the kustomization
                                      file.
                                    type: string
                                type: object
                              name:
                                description: A name by which templateSteps may address
                                  the step.
                                type: string
                              perSlot:
                                description: Runs the step once for each slot.
                                type: boolean
                              shared:
                                description: 'For a perSlot step: objects that every
                                  slot takes from the default slot.'
                                items:
                                  description: SharedObject selects rendered objects
                                    that exist once for all slots.
                                  properties:
                                    kind:
                                      description: The object's kind, such as IngressClass.
                                      type: string
                                    name:
                                      description: The object's name. Without it,
                                        every object of the kind is shared.
                                      type: string
                                  required:
                                  - kind
                                  type: object
                                type: array
                              sops:
                                description: Decrypts *.sops.yml and *.sops.yaml files
                                  in place, for the steps after it.
                                properties:
                                  age:
                                    description: The age identities to decrypt with.
                                    properties:
                                      privateKeysSecretRef:
                                        description: A Secret whose entries, under
                                          any keys, hold the private keys.
                                        properties:
                                          key:
                                            description: The one key to read. It counts
                                              only in a configMapRef that gives values.
                                            type: string
                                          name:
                                            description: The name of the Secret or
                                              ConfigMap, in the namespace of this
                                              resource.
                                            type: string
                                        type: object
                                    type: object
                                  paths:
                                    description: Files and folders to decrypt. The
                                      default is all of them.
                                    items:
                                      type: string
                                    type: array
                                  pgp:
                                    description: The armored PGP private keys to decrypt
                                      with. They must have no passphrase.
                                    properties:
                                      privateKeysSecretRef:
                                        description: A Secret whose entries, under
                                          any keys, hold the private keys.
                                        properties:
                                          key:
                                            description: The one key to read. It counts
                                              only in a configMapRef that gives values.
                                            type: string
                                          name:
                                            description: The name of the Secret or
                                              ConfigMap, in the namespace of this
                                              resource.
                                            type: string
                                        type: object
                                    type: object
                                type: object
                              ytt:
                                description: Renders ytt templates and overlays.
                                properties:
                                  fileMarks:
                                    description: Marks in the form of ytt's --file-mark.
                                    items:
                                      type: string
                                    type: array
                                  ignoreUnknownComments:
                                    description: 'Allows comments that start with
                                      neither #! nor #@ in templates.'
                                    type: boolean
                                  inline:
                                    description: More files, read after paths.
                                    properties:
                                      paths:
                                        additionalProperties:
                                          type: string
                                        description: File contents by path.
                                        type: object
                                      pathsFrom:
                                        description: Secrets and ConfigMaps whose
                                          keys become files. Later ones win.
                                        items:
                                          description: InlineSource is a Secret or
                                            a ConfigMap whose keys become files.
                                          properties:
                                            configMapRef:
                                              description: A ConfigMap whose keys
                                                become files.
                                              properties:
                                                directoryPath:
                                                  description: The folder that the
                                                    files land in. The default is
                                                    the top one.
                                                  type: string
                                                key:
                                                  description: Takes this key alone,
                                                    if it exists.
                                                  type: string
                                                name:
                                                  description: The name of the Secret
                                                    or ConfigMap, in the namespace
                                                    of this resource.
                                                  type: string
                                              type: object
                                            secretRef:
                                              description: A Secret whose keys become
                                                files.
                                              properties:
                                                directoryPath:
                                                  description: The folder that the
                                                    files land in. The default is
                                                    the top one.
                                                  type: string
                                                key:
                                                  description: Takes this key alone,
                                                    if it exists.
                                                  type: string
                                                name:
                                                  description: The name of the Secret
                                                    or ConfigMap, in the namespace
                                                    of this resource.
                                                  type: string
                                              type: object
                                          type: object
                                        type: array
                                    type: object
                                  paths:
                                    description: Files and folders to read; "-" is
                                      the previous step's output.
                                    items:
                                      type: string
                                    type: array
                                  strict:
                                    description: Allows only ytt's strict subset of
                                      YAML.
                                    type: boolean
                                  valuesFrom:
                                    description: Data values, as ytt's --data-values-file
                                      gives them. Later entries win.
                                    items:
                                      description: ValuesSource gives one step values.
                                        Exactly one source is set.
                                      properties:
                                        configMapRef:
                                          description: 'A ConfigMap: each key, or
                                            the named one, is a values file.'
                                          properties:
                                            key:
                                              description: The one key to read. It
                                                counts only in a configMapRef that
                                                gives values.
                                              type: string
                                            name:
                                              description: The name of the Secret
                                                or ConfigMap, in the namespace of
                                                this resource.
                                              type: string
                                          type: object
                                        downwardAPI:
                                          description: Facts about the App, the slot
                                            and the cluster.
                                          properties:
                                            items:
                                              description: The facts to give, one
                                                value each.
                                              items:
                                                description: DownwardAPIItem is one
                                                  value. Exactly one fact is set.
                                                properties:
                                                  fieldPath:
                                                    description: A field of the App's
                                                      metadata, or slot.name or slot.slug.
                                                    type: string
                                                  kappControllerVersion:
                                                    description: The kapp-controller
                                                      version that berth counts as.
                                                      Use {} for the real one.
                                                    properties:
                                                      version:
                                                        description: The version to
                                                          use, such as 1.34.0. Without
                                                          it the real one is used.
                                                        type: string
                                                    type: object
                                                  kubernetesAPIs:
                                                    description: The list of the cluster's
                                                      API versions. Use {} for the
                                                      real one.
                                                    properties:
                                                      groupVersions:
                                                        description: The API versions
                                                          to use, such as monitoring.coreos.com/v1.
                                                          Without them the cluster's
                                                          are used.
                                                        items:
                                                          type: string
                                                        type: array
                                                    type: object
                                                  kubernetesVersion:
                                                    description: The cluster's Kubernetes
                                                      version. Use {} for the real
                                                      one.
                                                    properties:
                                                      version:
                                                        description: The version to
                                                          use, such as 1.34.0. Without
                                                          it the real one is used.
                                                        type: string
                                                    type: object
                                                  name:
                                                    description: The value's key.
                                                      Dots nest.
                                                    type: string
                                                type: object
                                              type: array
                                          type: object
                                        inline:
                                          description: Values written in place.
                                          type: object
                                          x-kubernetes-preserve-unknown-fields: true
                                        integers:
                                          description: Gives a chart the whole numbers
                                            of inline as integers, as Helm's --set
                                            does. From a values file it gets floats.
                                          type: boolean
                                        objectRef:
                                          description: One field of an object, for
                                            targetPath.
                                          properties:
                                            apiVersion:
                                              description: The object's API version,
                                                such as v1.
                                              type: string
                                            fieldPath:
                                              description: The field in JSONPath,
                                                such as spec.ports[0].port.
                                              type: string
                                            kind:
                                              description: The object's kind, such
                                                as Service.
                                              type: string
                                            name:
                                              description: The object's name.
                                              type: string
                                            namespace:
                                              description: The object's namespace.
                                                The default is the App's.
                                              type: string
                                          type: object
                                        optional:
                                          description: Allows the Secret, ConfigMap
                                            or object to be missing, and the named
                                            key or field too.
                                          type: boolean
                                        path:
                                          description: A fetched file; "-" is the
                                            previous step's output.
                                          type: string
                                        secretRef:
                                          description: 'A Secret: each key, or the
                                            named one, is a values file.'
                                          properties:
                                            key:
                                              description: The one key to read.
                                              type: string
                                            name:
                                              description: The name of the Secret
                                                or ConfigMap, in the namespace of
                                                this resource.
                                              type: string
                                          type: object
                                        targetPath:
                                          description: 'Puts one value at this path,
                                            in which dots nest: the text of the named
                                            key, or the field of objectRef.'
                                          type: string
                                        under:
                                          description: Takes only the contents of
                                            this top-level key.
                                          type: string
                                        without:
                                          description: Leaves out these top-level
                                            keys.
                                          items:
                                            type: string
                                          type: array
                                      type: object
                                    type: array
                                type: object
                            type: object
                          type: array
                        version:
                          description: The version that was picked.
                          type: string
                      required:
                      - version
                      type: object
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
                    ref:
                      description: Runs the perSlot steps on this branch, tag or commit
                        of the first git source.
                      maxLength: 1024
                      type: string
                    ttl:
                      description: Removes the slot once it has not changed for this
                        long.
                      pattern: ^(0|([0-9]{1,5}(\.[0-9]{1,9})?(ns|us|µs|ms|s|m|h)){1,3})$
                      type: string
                    values:
                      description: Values on top of the install's. Without templateSteps
                        they go to the first perSlot step.
                      items:
                        description: |-
                          Values are an install's or a slot's values, with the steps that get them.
                          Exactly one source is set.
                        properties:
                          configMapRef:
                            description: 'A ConfigMap: each key, or the named one,
                              is a values file.'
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
                          inline:
                            description: Values written in place.
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                          integers:
                            description: Gives a chart the whole numbers of inline
                              as integers, as Helm's --set does. From a values file
                              it gets floats.
                            type: boolean
                          objectRef:
                            description: One field of an object, for targetPath.
                            properties:
                              apiVersion:
                                description: The object's API version, such as v1.
                                type: string
                              fieldPath:
                                description: The field in JSONPath, such as spec.ports[0].port.
                                type: string
                              kind:
                                description: The object's kind, such as Service.
                                type: string
                              name:
                                description: The object's name.
                                type: string
                              namespace:
                                description: The object's namespace. The default is
                                  the App's.
                                type: string
                            type: object
                          optional:
                            description: Allows the Secret, ConfigMap or object to
                              be missing, and the named key or field too.
                            type: boolean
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
                          targetPath:
                            description: 'Puts one value at this path, in which dots
                              nest: the text of the named key, or the field of objectRef.'
                            type: string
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
                    version:
                      description: Runs the perSlot steps of this version of the install's
                        package. Other steps stay at the install's.
                      maxLength: 1024
                      type: string
                    weight:
                      description: Sends this percentage of the traffic of the default
                        slot's HTTPRoutes and GRPCRoutes to the slot, while it is
                        ready.
                      format: int32
                      maximum: 100
                      minimum: 0
                      type: integer
                  type: object
                description: Variants that the perSlot steps render beside the default
                  one, by name.
                type: object
              syncPeriod:
                description: The time between syncs, 30s at least.
                pattern: ^(0|([0-9]{1,5}(\.[0-9]{1,9})?(ns|us|µs|ms|s|m|h)){1,3})$
                type: string
              template:
                description: The steps that turn the files into objects, in order.
                items:
                  description: Step is one template step. Exactly one engine is set.
                  properties:
                    cue:
                      description: Exports a CUE package as YAML.
                      properties:
                        inputExpression:
                          description: Where the values are unified, in the form of
                            `cue export --path`.
                          type: string
                        outputExpression:
                          description: What to export, in the form of `cue export
                            --expression`.
                          type: string
                        paths:
                          description: Files and packages to load; "-" is the previous
                            step's output.
                          items:
                            type: string
                          type: array
                        valuesFrom:
                          description: Values to unify with the package. Two that
                            disagree are an error.
                          items:
                            description: ValuesSource gives one step values. Exactly
                              one source is set.
                            properties:
                              configMapRef:
                                description: 'A ConfigMap: each key, or the named
                                  one, is a values file.'
                                properties:
                                  key:
                                    description: The one key to read. It counts only
                                      in a configMapRef that gives values.
                                    type: string
                                  name:
                                    description: The name of the Secret or ConfigMap,
                                      in the namespace of this resource.
                                    type: string
                                type: object
                              downwardAPI:
                                description: Facts about the App, the slot and the
                                  cluster.
                                properties:
                                  items:
                                    description: The facts to give, one value each.
                                    items:
                                      description: DownwardAPIItem is one value. Exactly
                                        one fact is set.
                                      properties:
                                        fieldPath:
                                          description: A field of the App's metadata,
                                            or slot.name or slot.slug.
                                          type: string
                                        kappControllerVersion:
                                          description: The kapp-controller version
                                            that berth counts as. Use {} for the real
                                            one.
                                          properties:
                                            version:
                                              description: The version to use, such
                                                as 1.34.0. Without it the real one
                                                is used.
                                              type: string
                                          type: object
                                        kubernetesAPIs:
                                          description: The list of the cluster's API
                                            versions. Use {} for the real one.
                                          properties:
                                            groupVersions:
                                              description: The API versions to use,
                                                such as monitoring.coreos.com/v1.
                                                Without them the cluster's are used.
                                              items:
                                                type: string
                                              type: array
                                          type: object
                                        kubernetesVersion:
                                          description: The cluster's Kubernetes version.
                                            Use {} for the real one.
                                          properties:
                                            version:
                                              description: The version to use, such
                                                as 1.34.0. Without it the real one
                                                is used.
                                              type: string
                                          type: object
                                        name:
                                          description: The value's key. Dots nest.
                                          type: string
                                      type: object
                                    type: array
                                type: object
                              inline:
                                description: Values written in place.
                                type: object
                                x-kubernetes-preserve-unknown-fields: true
                              integers:
                                description: Gives a chart the whole numbers of inline
                                  as integers, as Helm's --set does. From a values
                                  file it gets floats.
                                type: boolean
                              objectRef:
                                description: One field of an object, for targetPath.
                                properties:
                                  apiVersion:
                                    description: The object's API version, such as
                                      v1.
                                    type: string
                                  fieldPath:
                                    description: The field in JSONPath, such as spec.ports[0].port.
                                    type: string
                                  kind:
                                    description: The object's kind, such as Service.
                                    type: string
                                  name:
                                    description: The object's name.
                                    type: string
                                  namespace:
                                    description: The object's namespace. The default
                                      is the App's.
                                    type: string
                                type: object
                              optional:
                                description: Allows the Secret, ConfigMap or object
                                  to be missing, and the named key or field too.
                                type: boolean
                              path:
                                description: A fetched file; "-" is the previous step's
                                  output.
                                type: string
                              secretRef:
                                description: 'A Secret: each key, or the named one,
                                  is a values file.'
                                properties:
                                  key:
                                    description: The one key to read.
                                    type: string
                                  name:
                                    description: The name of the Secret or ConfigMap,
                                      in the namespace of this resource.
                                    type: string
                                type: object
                              targetPath:
                                description: 'Puts one value at this path, in which
                                  dots nest: the text of the named key, or the field
                                  of objectRef.'
                                type: string
                              under:
                                description: Takes only the contents of this top-level
                                  key.
                                type: string
                              without:
                                description: Leaves out these top-level keys.
                                items:
                                  type: string
                                type: array
                            type: object
                          type: array
                      type: object
                    helmTemplate:
                      description: Renders a Helm chart.
                      properties:
                        keepReleaseName:
                          description: The same as keepReleaseName on the step.
                          type: boolean
                        keepStream:
                          description: The same as keepStream on the step.
                          type: boolean
                        kubernetesAPIs:
                          description: Pins the additions to .Capabilities.APIVersions.
                          properties:
                            groupVersions:
                              description: The API versions to use, such as monitoring.coreos.com/v1.
                                Without them the cluster's are used.
                              items:
                                type: string
                              type: array
                          type: object
                        kubernetesVersion:
                          description: Pins .Capabilities.KubeVersion.
                          properties:
                            version:
                              description: The version to use, such as 1.34.0. Without
                                it the real one is used.
                              type: string
                          type: object
                        lifecycle:
                          description: 'Treats the chart as Helm does: hooks run,
                            lookup reads the cluster, and .Release knows an upgrade.'
                          type: boolean
                        name:
                          description: The release's name. It defaults to the App's.
                          type: string
                        namespace:
                          description: The release's namespace. It defaults to the
                            App's.
                          type: string
                        path:
                          description: The chart's folder or archive.
                          type: string
                        slotHooks:
                          description: 'With lifecycle: runs the hooks of every slot,
                            and not only those of the default slot.'
                          type: boolean
                        test:
                          description: 'With lifecycle: runs the chart''s tests as
                            a part of each deploy.'
                          type: boolean
                        valuesFrom:
                          description: Values on top of the chart's own. Later entries
                            win.
                          items:
                            description: ValuesSource gives one step values. Exactly
                              one source is set.
                            properties:
                              configMapRef:
                                description: 'A ConfigMap: each key, or the named
                                  one, is a values file.'
                                properties:
                                  key:
                                    description: The one key to read. It counts only
                                      in a configMapRef that gives values.
                                    type: string
                                  name:
                                    description: The name of the Secret or ConfigMap,
                                      in the namespace of this resource.
                                    type: string
                                type: object
                              downwardAPI:
                                description: Facts about the App, the slot and the
                                  cluster.
                                properties:
                                  items:
                                    description: The facts to give, one value each.
                                    items:
                                      description: DownwardAPIItem is one value. Exactly
                                        one fact is set.
                                      properties:
                                        fieldPath:
                                          description: A field of the App's metadata,
                                            or slot.name or slot.slug.
                                          type: string
                                        kappControllerVersion:
                                          description: The kapp-controller version
                                            that berth counts as. Use {} for the real
                                            one.
                                          properties:
                                            version:
                                              description: The version to use, such
                                                as 1.34.0. Without it the real one
                                                is used.
                                              type: string
                                          type: object
                                        kubernetesAPIs:
                                          description: The list of the cluster's API
                                            versions. Use {} for the real one.
                                          properties:
                                            groupVersions:
                                              description: The API versions to use,
                                                such as monitoring.coreos.com/v1.
                                                Without them the cluster's are used.
                                              items:
                                                type: string
                                              type: array
                                          type: object
                                        kubernetesVersion:
                                          description: The cluster's Kubernetes version.
                                            Use {} for the real one.
                                          properties:
                                            version:
                                              description: The version to use, such
                                                as 1.34.0. Without it the real one
                                                is used.
                                              type: string
                                          type: object
                                        name:
                                          description: The value's key. Dots nest.
                                          type: string
                                      type: object
                                    type: array
                                type: object
                              inline:
                                description: Values written in place.
                                type: object
                                x-kubernetes-preserve-unknown-fields: true
                              integers:
                                description: Gives a chart the whole numbers of inline
                                  as integers, as Helm's --set does. From a values
                                  file it gets floats.
                                type: boolean
                              objectRef:
                                description: One field of an object, for targetPath.
                                properties:
                                  apiVersion:
                                    description: The object's API version, such as
                                      v1.
                                    type: string
                                  fieldPath:
                                    description: The field in JSONPath, such as spec.ports[0].port.
                                    type: string
                                  kind:
                                    description: The object's kind, such as Service.
                                    type: string
                                  name:
                                    description: The object's name.
                                    type: string
                                  namespace:
                                    description: The object's namespace. The default
                                      is the App's.
                                    type: string
                                type: object
                              optional:
                                description: Allows the Secret, ConfigMap or object
                                  to be missing, and the named key or field too.
                                type: boolean
                              path:
                                description: A fetched file; "-" is the previous step's
                                  output.
                                type: string
                              secretRef:
                                description: 'A Secret: each key, or the named one,
                                  is a values file.'
                                properties:
                                  key:
                                    description: The one key to read.
                                    type: string
                                  name:
                                    description: The name of the Secret or ConfigMap,
                                      in the namespace of this resource.
                                    type: string
                                type: object
                              targetPath:
                                description: 'Puts one value at this path, in which
                                  dots nest: the text of the named key, or the field
                                  of objectRef.'
                                type: string
                              under:
                                description: Takes only the contents of this top-level
                                  key.
                                type: string
                              without:
                                description: Leaves out these top-level keys.
                                items:
                                  type: string
                                type: array
                            type: object
                          type: array
                      type: object
                    installValues:
                      description: Which of an install's values the step receives
                        when they name no steps.
                      properties:
                        under:
                          description: The top-level key whose contents the step receives.
                          type: string
                      required:
                      - under
                      type: object
                    kbld:
                      description: Replaces image references by digests, from locks,
                        overrides or the registry.
                      properties:
                        paths:
                          description: Files and folders to read; "-", the default,
                            is the previous step's output.
                          items:
                            type: string
                          type: array
                      type: object
                    keepReleaseName:
                      description: 'For a perSlot helm step: gives every slot the
                        same release name.'
                      type: boolean
                    keepStream:
                      description: 'For a helm step: passes the earlier steps'' objects
                        on beside its own.'
                      type: boolean
                    kustomize:
                      description: Builds a kustomization.
                      properties:
                        path:
                          description: The folder that holds the kustomization file.
                          type: string
                      type: object
                    name:
                      description: A name by which templateSteps may address the step.
                      type: string
                    perSlot:
                      description: Runs the step once for each slot.
                      type: boolean
                    shared:
                      description: 'For a perSlot step: objects that every slot takes
                        from the default slot.'
                      items:
                        description: SharedObject selects rendered objects that exist
                          once for all slots.
                        properties:
                          kind:
                            description: The object's kind, such as IngressClass.
                            type: string
                          name:
                            description: The object's name. Without it, every object
                              of the kind is shared.
                            type: string
                        required:
                        - kind
                        type: object
                      type: array
                    sops:
                      description: Decrypts *.sops.yml and *.sops.yaml files in place,
                        for the steps after it.
                      properties:
                        age:
                          description: The age identities to decrypt with.
                          properties:
                            privateKeysSecretRef:
                              description: A Secret whose entries, under any keys,
                                hold the private keys.
                              properties:
                                key:
                                  description: The one key to read. It counts only
                                    in a configMapRef that gives values.
                                  type: string
                                name:
                                  description: The name of the Secret or ConfigMap,
                                    in the namespace of this resource.
                                  type: string
                              type: object
                          type: object
                        paths:
                          description: Files and folders to decrypt. The default is
                            all of them.
                          items:
                            type: string
                          type: array
                        pgp:
                          description: The armored PGP private keys to decrypt with.
                            They must have no passphrase.
                          properties:
                            privateKeysSecretRef:
                              description: A Secret whose entries, under any keys,
                                hold the private keys.
                              properties:
                                key:
                                  description: The one key to read. It counts only
                                    in a configMapRef that gives values.
                                  type: string
                                name:
                                  description: The name of the Secret or ConfigMap,
                                    in the namespace of this resource.
                                  type: string
                              type: object
                          type: object
                      type: object
                    ytt:
                      description: Renders ytt templates and overlays.
                      properties:
                        fileMarks:
                          description: Marks in the form of ytt's --file-mark.
                          items:
                            type: string
                          type: array
                        ignoreUnknownComments:
                          description: 'Allows comments that start with neither #!
                            nor #@ in templates.'
                          type: boolean
                        inline:
                          description: More files, read after paths.
                          properties:
                            paths:
                              additionalProperties:
                                type: string
                              description: File contents by path.
                              type: object
                            pathsFrom:
                              description: Secrets and ConfigMaps whose keys become
                                files. Later ones win.
                              items:
                                description: InlineSource is a Secret or a ConfigMap
                                  whose keys become files.
                                properties:
                                  configMapRef:
                                    description: A ConfigMap whose keys become files.
                                    properties:
                                      directoryPath:
                                        description: The folder that the files land
                                          in. The default is the top one.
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
                                        description: The folder that the files land
                                          in. The default is the top one.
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
                        paths:
                          description: Files and folders to read; "-" is the previous
                            step's output.
                          items:
                            type: string
                          type: array
                        strict:
                          description: Allows only ytt's strict subset of YAML.
                          type: boolean
                        valuesFrom:
                          description: Data values, as ytt's --data-values-file gives
                            them. Later entries win.
                          items:
                            description: ValuesSource gives one step values. Exactly
                              one source is set.
                            properties:
                              configMapRef:
                                description: 'A ConfigMap: each key, or the named
                                  one, is a values file.'
                                properties:
                                  key:
                                    description: The one key to read. It counts only
                                      in a configMapRef that gives values.
                                    type: string
                                  name:
                                    description: The name of the Secret or ConfigMap,
                                      in the namespace of this resource.
                                    type: string
                                type: object
                              downwardAPI:
                                description: Facts about the App, the slot and the
                                  cluster.
                                properties:
                                  items:
                                    description: The facts to give, one value each.
                                    items:
                                      description: DownwardAPIItem is one value. Exactly
                                        one fact is set.
                                      properties:
                                        fieldPath:
                                          description: A field of the App's metadata,
                                            or slot.name or slot.slug.
                                          type: string
                                        kappControllerVersion:
                                          description: The kapp-controller version
                                            that berth counts as. Use {} for the real
                                            one.
                                          properties:
                                            version:
                                              description: The version to use, such
                                                as 1.34.0. Without it the real one
                                                is used.
                                              type: string
                                          type: object
                                        kubernetesAPIs:
                                          description: The list of the cluster's API
                                            versions. Use {} for the real one.
                                          properties:
                                            groupVersions:
                                              description: The API versions to use,
                                                such as monitoring.coreos.com/v1.
                                                Without them the cluster's are used.
                                              items:
                                                type: string
                                              type: array
                                          type: object
                                        kubernetesVersion:
                                          description: The cluster's Kubernetes version.
                                            Use {} for the real one.
                                          properties:
                                            version:
                                              description: The version to use, such
                                                as 1.34.0. Without it the real one
                                                is used.
                                              type: string
                                          type: object
                                        name:
                                          description: The value's key. Dots nest.
                                          type: string
                                      type: object
                                    type: array
                                type: object
                              inline:
                                description: Values written in place.
                                type: object
                                x-kubernetes-preserve-unknown-fields: true
                              integers:
                                description: Gives a chart the whole numbers of inline
                                  as integers, as Helm's --set does. From a values
                                  file it gets floats.
                                type: boolean
                              objectRef:
                                description: One field of an object, for targetPath.
                                properties:
                                  apiVersion:
                                    description: The object's API version, such as
                                      v1.
                                    type: string
                                  fieldPath:
                                    description: The field in JSONPath, such as spec.ports[0].port.
                                    type: string
                                  kind:
                                    description: The object's kind, such as Service.
                                    type: string
                                  name:
                                    description: The object's name.
                                    type: string
                                  namespace:
                                    description: The object's namespace. The default
                                      is the App's.
                                    type: string
                                type: object
                              optional:
                                description: Allows the Secret, ConfigMap or object
                                  to be missing, and the named key or field too.
                                type: boolean
                              path:
                                description: A fetched file; "-" is the previous step's
                                  output.
                                type: string
                              secretRef:
                                description: 'A Secret: each key, or the named one,
                                  is a values file.'
                                properties:
                                  key:
                                    description: The one key to read.
                                    type: string
                                  name:
                                    description: The name of the Secret or ConfigMap,
                                      in the namespace of this resource.
                                    type: string
                                type: object
                              targetPath:
                                description: 'Puts one value at this path, in which
                                  dots nest: the text of the named key, or the field
                                  of objectRef.'
                                type: string
                              under:
                                description: Takes only the contents of this top-level
                                  key.
                                type: string
                              without:
                                description: Leaves out these top-level keys.
                                items:
                                  type: string
                                type: array
                            type: object
                          type: array
                      type: object
                  type: object
                maxItems: 1000
                type: array
                x-kubernetes-validations:
                - message: a step has more than one engine; give each a step of its
                    own
                  optionalOldSelf: true
                  rule: oldSelf.hasValue() || self.all(s, [has(s.helmTemplate), has(s.ytt),
                    has(s.cue), has(s.kbld), has(s.sops), has(s.kustomize)].filter(set,
                    set).size() <= 1)
                - message: a step has more than one engine; give each a step of its
                    own
                  rule: self.all(s, [has(s.helmTemplate), has(s.ytt), has(s.cue),
                    has(s.kbld), has(s.sops), has(s.kustomize)].filter(set, set).size()
                    <= 1) || !(oldSelf.all(s, [has(s.helmTemplate), has(s.ytt), has(s.cue),
                    has(s.kbld), has(s.sops), has(s.kustomize)].filter(set, set).size()
                    <= 1))
              valuesSchema:
                description: A schema to check values against before rendering.
                properties:
                  enforce:
                    description: Makes values that do not fit an error, and not a
                      warning.
                    type: boolean
                  openAPIv3:
                    description: An OpenAPI v3 schema object.
                    nullable: true
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  values:
                    description: The values to check, as a PackageInstall lists them.
                      Slots' values are always checked.
                    items:
                      description: |-
                        Values are an install's or a slot's values, with the steps that get them.
                        Exactly one source is set.
                      properties:
                        configMapRef:
                          description: 'A ConfigMap: each key, or the named one, is
                            a values file.'
                          properties:
                            key:
                              description: The one key to read. It counts only in
                                a configMapRef that gives values.
                              type: string
                            name:
                              description: The name of the Secret or ConfigMap, in
                                the namespace of this resource.
                              type: string
                          type: object
                        inline:
                          description: Values written in place.
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                        integers:
                          description: Gives a chart the whole numbers of inline as
                            integers, as Helm's --set does. From a values file it
                            gets floats.
                          type: boolean
                        objectRef:
                          description: One field of an object, for targetPath.
                          properties:
                            apiVersion:
                              description: The object's API version, such as v1.
                              type: string
                            fieldPath:
                              description: The field in JSONPath, such as spec.ports[0].port.
                              type: string
                            kind:
                              description: The object's kind, such as Service.
                              type: string
                            name:
                              description: The object's name.
                              type: string
                            namespace:
                              description: The object's namespace. The default is
                                the App's.
                              type: string
                          type: object
                        optional:
                          description: Allows the Secret, ConfigMap or object to be
                            missing, and the named key or field too.
                          type: boolean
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
                        targetPath:
                          description: 'Puts one value at this path, in which dots
                            nest: the text of the named key, or the field of objectRef.'
                          type: string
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
            x-kubernetes-validations:
            - message: a fetch has no source; give it one of inline, image, imgpkgBundle,
                http, git, helmChart
              optionalOldSelf: true
              rule: oldSelf.hasValue() || !has(self.fetch) || self.fetch.all(f, has(f.inline)
                || has(f.image) || has(f.imgpkgBundle) || has(f.http) || has(f.git)
                || has(f.helmChart))
            - message: a fetch has no source; give it one of inline, image, imgpkgBundle,
                http, git, helmChart
              rule: '!has(self.fetch) || self.fetch.all(f, has(f.inline) || has(f.image)
                || has(f.imgpkgBundle) || has(f.http) || has(f.git) || has(f.helmChart))
                || !(!has(oldSelf.fetch) || oldSelf.fetch.all(f, has(f.inline) ||
                has(f.image) || has(f.imgpkgBundle) || has(f.http) || has(f.git) ||
                has(f.helmChart)))'
            - message: a step has no engine; give it one of helmTemplate, ytt, cue,
                kbld, sops, kustomize
              optionalOldSelf: true
              rule: oldSelf.hasValue() || !has(self.template) || self.template.all(s,
                has(s.helmTemplate) || has(s.ytt) || has(s.cue) || has(s.kbld) ||
                has(s.sops) || has(s.kustomize))
            - message: a step has no engine; give it one of helmTemplate, ytt, cue,
                kbld, sops, kustomize
              rule: '!has(self.template) || self.template.all(s, has(s.helmTemplate)
                || has(s.ytt) || has(s.cue) || has(s.kbld) || has(s.sops) || has(s.kustomize))
                || !(!has(oldSelf.template) || oldSelf.template.all(s, has(s.helmTemplate)
                || has(s.ytt) || has(s.cue) || has(s.kbld) || has(s.sops) || has(s.kustomize)))'
          status:
            description: What the controller last saw and did.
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
              driftRepair:
                description: |-
                  When an edited or deleted object is put back: Immediate, or AtSync if the
                  controller may not watch one of the kinds or they are on another cluster.
                type: string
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
              inspect:
                description: |-
                  The applied objects with their health, in stdout. It is present only if spec.deploy has
                  kapp.inspect.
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
              managedAppName:
                description: |-
                  The name of kapp's record of the App, as kapp-controller wrote it. berth neither sets nor reads
                  it.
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
                    address:
                      description: The URL of the first host that the slot's Ingresses
                        or routes name.
                      type: string
                    changedAt:
                      description: When the slot's entry in the spec last changed.
                        Its ttl counts from then.
                      format: date-time
                      type: string
                    digest:
                      description: Identifies that entry.
                      type: string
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
                      description: Ready, Progressing, Failed or Expired. A slot that
                        failed to render keeps its last good objects.
                      type: string
                    version:
                      description: The version of the package, or the git ref, that
                        the slot runs.
                      type: string
                  required:
                  - name
                  - state
                  type: object
                type: array
              syncedInputs:
                description: |-
                  Identifies the App, and the versions of its Secrets and ConfigMaps, as of the sync that made it
                  ready. While it matches, a controller that starts does not sync the App before its time.
                type: string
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
