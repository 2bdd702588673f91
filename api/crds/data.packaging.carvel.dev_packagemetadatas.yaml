---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.22.0
  name: packagemetadatas.data.packaging.carvel.dev
spec:
  group: data.packaging.carvel.dev
  names:
    kind: PackageMetadata
    listKind: PackageMetadataList
    plural: packagemetadatas
    shortNames:
    - pkgm
    singular: packagemetadata
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.displayName
      name: Display Name
      type: string
    - jsonPath: .spec.categories
      name: Categories
      type: string
    - jsonPath: .spec.shortDescription
      name: Short Description
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: PackageMetadata describes all versions of a package. Its name
          is their refName.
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
            description: What a catalogue shows of the package.
            properties:
              categories:
                description: Words that a catalogue groups packages by, such as "database".
                items:
                  type: string
                type: array
              displayName:
                description: The name to show to people, such as "PostgreSQL".
                type: string
              iconSVGBase64:
                description: An SVG icon in base64, for catalogues that show one.
                type: string
              longDescription:
                description: What the package is, at length.
                type: string
              maintainers:
                description: Who looks after the package.
                items:
                  description: Maintainer is someone who looks after a package.
                  properties:
                    name:
                      description: The name of a person or a team.
                      type: string
                  type: object
                type: array
              providerName:
                description: The organization that publishes the package.
                type: string
              shortDescription:
                description: What the package is, in one line.
                type: string
              supportDescription:
                description: Where users get help, and on what terms.
                type: string
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources: {}
