package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// SlotDefaults is what every slot but the default one starts from.
type SlotDefaults struct {
	// Values that go under each slot's own. In their strings, $(slot.name) and $(slot.slug) are replaced.
	Values []Values `json:"values,omitempty"`
}

// Previews gives each open pull request of a repository the slot pr-NUMBER. Exactly one forge is set.
// +kubebuilder:validation:XValidation:rule="[has(self.github), has(self.gitlab), has(self.gitea)].exists_one(set, set)",message="needs one of github, gitlab or gitea"
type Previews struct {
	// A repository on GitHub, or on GitHub Enterprise Server.
	GitHub *Forge `json:"github,omitempty"`
	// A project on GitLab. Its merge requests count as pull requests.
	GitLab *Forge `json:"gitlab,omitempty"`
	// A repository on Gitea.
	Gitea *Forge `json:"gitea,omitempty"`

	// Only a pull request that has all of these labels gets a slot.
	// +kubebuilder:validation:MaxItems=100
	Labels []string `json:"labels,omitempty"`
	// Gives drafts a slot too.
	Drafts bool `json:"drafts,omitempty"`
	// Gives a pull request from a fork a slot too, but only at a commit that a maintainer has approved.
	Forks bool `json:"forks,omitempty"`
	// The most previews at once, 10 by default. Those that run keep their places.
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=1000
	Limit int32 `json:"limit,omitempty"`
	// The time between listings: 1m by default, and 5s at least.
	// +kubebuilder:validation:Pattern=`^(0|([0-9]{1,5}(\.[0-9]{1,9})?(ns|us|µs|ms|s|m|h)){1,3})$`
	// +kubebuilder:validation:Type=string
	Interval *metav1.Duration `json:"interval,omitempty"`
	// Values for each preview, on top of slotDefaults. In their strings, $(slot.name), $(slot.slug),
	// $(pr.number), $(pr.sha), $(pr.shortSha) and $(pr.branch) are replaced.
	Values []Values `json:"values,omitempty"`
}

// Forge is a repository on a server that has pull requests.
type Forge struct {
	// The server's address. It defaults to github.com, gitlab.com or gitea.com.
	// +kubebuilder:validation:MaxLength=2048
	URL string `json:"url,omitempty"`
	// The repository, as OWNER/NAME. On GitLab the owner may be a path of groups.
	// +kubebuilder:validation:MinLength=3
	// +kubebuilder:validation:MaxLength=512
	Repository string `json:"repository"`
	// The Secret that holds a token. The key defaults to "token". Without one there is no comment and no commit status.
	SecretRef *KeyRef `json:"secretRef,omitempty"`
}

// PullRequest is the commit that a preview runs.
type PullRequest struct {
	// The pull request's number.
	Number int64 `json:"number"`
	// The commit.
	SHA string `json:"sha"`
	// The branch that is to be merged.
	Branch string `json:"branch,omitempty"`
}

// Webhook lets a forge say that something has changed, so that nobody waits for the next listing or sync.
type Webhook struct {
	// The Secret that holds what the forge signs its requests with. The key defaults to "secret".
	SecretRef KeyRef `json:"secretRef"`
}
