apiVersion: packaging.carvel.dev/v1alpha1
kind: PackageInstall
metadata:
  name: shop
spec:
  serviceAccountName: deployer
  packageRef:
    refName: shop.example.com
    versionSelection:
      constraints: 1.0.0
  values:
  - inline:
      host: shop.example.com
    templateSteps: [web]
  previews:
    github:
      repository: team/shop
      secretRef:
        name: forge
    labels: [preview]
    values:
    - inline:
        host: $(slot.slug).shop.example.com
        tag: $(pr.sha)
