package v1alpha1

// Fetch is one source of files. Exactly one source is set.
type Fetch struct {
	// The folder that the files land in.
	Path string `json:"path,omitempty"`

	// Files written in place, or kept in Secrets and ConfigMaps.
	Inline *Inline `json:"inline,omitempty"`
	// The file system of an OCI image.
	Image *Image `json:"image,omitempty"`
	// A bundle in a registry, as `berth push` and imgpkg make.
	ImgpkgBundle *ImgpkgBundle `json:"imgpkgBundle,omitempty"`
	// An archive or a plain file at a URL.
	HTTP *HTTP `json:"http,omitempty"`
	// A commit of a git repository.
	Git *Git `json:"git,omitempty"`
	// A chart in a Helm repository or an OCI registry.
	HelmChart *HelmChart `json:"helmChart,omitempty"`

	// Whose signature the source must have. An inline or http source cannot have one.
	Verify *Verify `json:"verify,omitempty"`
}

// Inline is files written in place, or kept in Secrets and ConfigMaps.
type Inline struct {
	// File contents by path.
	Paths map[string]string `json:"paths,omitempty"`
	// Secrets and ConfigMaps whose keys become files. Later ones win.
	PathsFrom []InlineSource `json:"pathsFrom,omitempty"`
}

// Credentials implements SourceSpec.
func (*Inline) Credentials() **Ref { return nil }

// InlineSource is a Secret or a ConfigMap whose keys become files.
type InlineSource struct {
	// A Secret whose keys become files.
	SecretRef *DirectoryRef `json:"secretRef,omitempty"`
	// A ConfigMap whose keys become files.
	ConfigMapRef *DirectoryRef `json:"configMapRef,omitempty"`
}

// DirectoryRef names a Secret or ConfigMap and the folder that its keys land in.
type DirectoryRef struct {
	// The name of the Secret or ConfigMap, in the namespace of this resource.
	Name string `json:"name,omitempty"`
	// The folder that the files land in. The default is the top one.
	DirectoryPath string `json:"directoryPath,omitempty"`
	// Takes this key alone, if it exists.
	Key string `json:"key,omitempty"`
}

// Image is the file system of an OCI image.
type Image struct {
	// The image's reference, with a tag or a digest unless tagSelection is set.
	URL string `json:"url,omitempty"`
	// Picks the highest tag that matches. Leave the tag out of url.
	TagSelection *VersionSelection `json:"tagSelection,omitempty"`
	// A Secret with the registry's login: .dockerconfigjson, or username and password, or token.
	SecretRef *Ref `json:"secretRef,omitempty"`
	// The folder to keep.
	SubPath string `json:"subPath,omitempty"`
}

// Credentials implements SourceSpec.
func (i *Image) Credentials() **Ref { return &i.SecretRef }

func (*Image) takesPullSecret() {}

// ImgpkgBundle is a bundle in a registry, as `berth push` and imgpkg make.
type ImgpkgBundle struct {
	// The bundle's reference, with a tag or a digest unless tagSelection is set.
	Image string `json:"image,omitempty"`
	// Picks the highest tag that matches. Leave the tag out of image.
	TagSelection *VersionSelection `json:"tagSelection,omitempty"`
	// A Secret with the registry's login: .dockerconfigjson, or username and password, or token.
	SecretRef *Ref `json:"secretRef,omitempty"`
}

// Credentials implements SourceSpec.
func (b *ImgpkgBundle) Credentials() **Ref { return &b.SecretRef }

func (*ImgpkgBundle) takesPullSecret() {}

// HTTP is a tar, tgz or zip archive, or a plain file.
type HTTP struct {
	// The http:// or https:// address. A tar or zip archive is unpacked, and anything else becomes one
	// file.
	URL string `json:"url,omitempty"`
	// The checksum that the download must have.
	SHA256 string `json:"sha256,omitempty"`
	// A Secret with the keys username and password.
	SecretRef *Ref `json:"secretRef,omitempty"`
	// The folder to keep.
	SubPath string `json:"subPath,omitempty"`
}

// Credentials implements SourceSpec.
func (h *HTTP) Credentials() **Ref { return &h.SecretRef }

// Git is a commit of a git repository.
type Git struct {
	// The repository's address: https://, http://, ssh:// or USER@HOST:PATH.
	URL string `json:"url,omitempty"`
	// A branch (origin/main), a tag or a commit.
	Ref string `json:"ref,omitempty"`
	// Picks the highest tag that matches, in place of ref.
	RefSelection *VersionSelection `json:"refSelection,omitempty"`
	// A Secret with username and password for https, or with ssh-privatekey and ssh-knownhosts for
	// ssh.
	SecretRef *Ref `json:"secretRef,omitempty"`
	// The folder to keep.
	SubPath string `json:"subPath,omitempty"`
	// Keeps Git LFS pointers as they are.
	LFSSkipSmudge bool `json:"lfsSkipSmudge,omitempty"`
	// Sends the login with every request. Otherwise a login that is refused is followed by a try with none.
	ForceHTTPBasicAuth bool `json:"forceHTTPBasicAuth,omitempty"`
	// How many commits to fetch; 0 is all of them.
	Depth *int64 `json:"depth,omitempty"`
}

// Credentials implements SourceSpec.
func (g *Git) Credentials() **Ref { return &g.SecretRef }

// HelmChart is a chart in a Helm repository or an OCI registry.
type HelmChart struct {
	// The chart's name in the repository.
	Name string `json:"name,omitempty"`
	// A version or a range. It defaults to the latest.
	Version string `json:"version,omitempty"`
	// Where the chart is published.
	Repository *HelmRepository `json:"repository,omitempty"`
}

// Credentials implements SourceSpec.
func (c *HelmChart) Credentials() **Ref {
	if c.Repository == nil {
		return nil
	}
	return &c.Repository.SecretRef
}

// HelmRepository is the URL of a chart index, or an oci:// prefix.
type HelmRepository struct {
	// The address of the folder that holds index.yaml, or oci://HOST/PATH.
	URL string `json:"url,omitempty"`
	// A Secret with username and password, or with any registry login for oci://.
	SecretRef *Ref `json:"secretRef,omitempty"`
	// Accepts a chart that does not match its digest in index.yaml, as Helm does.
	IgnoreIndexDigest bool `json:"ignoreIndexDigest,omitempty"`
}

// VersionSelection picks a tag or ref.
type VersionSelection struct {
	// Reads the tags as semantic versions, and picks the highest that matches.
	Semver *SemverSelection `json:"semver,omitempty"`
}

// SemverSelection picks the highest version that meets its constraints.
type SemverSelection struct {
	// A range such as ">=1.2.0 <2.0.0", "1.x" or one exact version.
	Constraints string `json:"constraints,omitempty"`
	// When present, prereleases may be picked.
	Prereleases *Prereleases `json:"prereleases,omitempty"`
}

// Prereleases admits prerelease versions.
type Prereleases struct {
	// Admits only prereleases with one of these identifiers, such as "rc".
	Identifiers []string `json:"identifiers,omitempty"`
}
