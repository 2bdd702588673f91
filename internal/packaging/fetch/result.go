package fetch

import (
	"cmp"
	"fmt"
	"path"
	"strconv"
	"strings"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	"berth.dev/berth/internal/base/filetree"
)

// Result is an App's files.
type Result struct {
	Files filetree.Tree
	// Sources has an entry for each of spec.fetch.
	Sources  []Fetched
	Warnings []string
}

// Fetched says where one fetch's files came from. It holds no credential.
type Fetched struct {
	// Kind is the fetch's field, such as "git", or "local" for a stand-in.
	Kind     string `json:"kind"`
	Location string `json:"location,omitempty"`
	// Name is the tag, ref or chart version that was chosen.
	Name string `json:"name,omitempty"`
	// Revision is a digest or a commit.
	Revision string `json:"revision,omitempty"`
	// Signer is whose signature was checked, and empty if none was asked for.
	Signer string `json:"signer,omitempty"`
	// Digest identifies the files that the fetch gave, whatever its kind. It is the same in every release of berth.
	Digest string `json:"digest,omitempty"`
	// Empty says that no file has any content.
	Empty bool `json:"empty,omitempty"`
}

const signedBy = "signed by"

// NamesSigner says whether a source's description, as a status or a revision keeps it, has a signer.
func NamesSigner(description string) bool { return strings.Contains(description, " "+signedBy+" ") }

func (f Fetched) String() string {
	words := []string{f.Kind, f.Location, f.Name, f.Revision}
	if f.Signer != "" {
		words = append(words, signedBy, f.Signer)
	}
	// This drops the parts that are empty, and keeps the whole on one line.
	return strings.Join(strings.Fields(strings.Join(words, " ")), " ")
}

// Summary has a line for each fetch. It changes only when a source does, so it suits a status.
func (r Result) Summary() string {
	lines := make([]string, len(r.Sources))
	for i, source := range r.Sources {
		lines[i] = fmt.Sprintf("fetch %d: %s", i, source)
	}
	return strings.Join(lines, "\n")
}

// part is the outcome of one fetch.
type part struct {
	files    filetree.Tree
	from     Fetched
	warnings []string
}

func assemble(fetches []kappctrl.Fetch, parts []part) (Result, error) {
	var result Result
	for i, p := range parts {
		p.from.Digest = p.files.Digest()
		p.from.Empty = p.files.IsEmpty()
		result.Sources = append(result.Sources, p.from)
		for _, warning := range p.warnings {
			result.Warnings = append(result.Warnings, fmt.Sprintf("fetch %d: %s", i, warning))
		}
	}
	if len(parts) == 1 && fetches[0].Path == "" {
		result.Files = parts[0].files
		return result, nil
	}
	files, err := place(fetches, parts)
	if err != nil {
		return Result{}, err
	}
	result.Files = files
	return result, nil
}

// place puts each fetch under its path, or else its index.
func place(fetches []kappctrl.Fetch, parts []part) (filetree.Tree, error) {
	var all filetree.Builder
	owners := map[string]int{}
	for i, p := range parts {
		dir, err := filetree.Clean(cmp.Or(fetches[i].Path, strconv.Itoa(i)))
		if err == nil {
			err = all.AddTree(dir, p.files)
		}
		if err != nil {
			return filetree.Tree{}, fmt.Errorf("fetch %d: %w", i, err)
		}
		for _, name := range p.files.Paths() {
			name = path.Join(dir, name)
			if owner, taken := owners[name]; taken {
				return filetree.Tree{}, fmt.Errorf("fetch %d and fetch %d both have the file %q; give them different paths", owner, i, name)
			}
			owners[name] = i
		}
	}
	return all.Tree()
}
