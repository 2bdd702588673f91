package sops

import (
	"strings"

	"go.yaml.in/yaml/v3"
)

// openComments decrypts a node's comments, which may be ytt annotations. The
// MAC does not cover comments, and one that does not open stays as it is.
func (o *opener) openComments(node *yaml.Node, path []string) {
	for _, comment := range []*string{&node.HeadComment, &node.LineComment, &node.FootComment} {
		if !strings.Contains(*comment, "#ENC[") {
			continue
		}
		lines := strings.Split(*comment, "\n")
		for i, line := range lines {
			if plain, ok := o.comment(strings.TrimPrefix(line, "#"), path); ok {
				lines[i] = plain
			}
		}
		*comment = strings.Join(lines, "\n")
	}
}

func (o *opener) comment(sealed string, path []string) (string, bool) {
	if !isSealed(sealed) || !strings.HasSuffix(sealed, ",type:comment]") {
		return "", false
	}
	value, err := unseal(o.key, sealed, boundTo(path))
	if err != nil {
		return "", false
	}
	plain := "#" + strings.ReplaceAll(value.text, "\n", "\n#")
	// Old passwords are kept in comments, and ytt quotes those that it does not know.
	o.secrets = append(o.secrets, plain)
	return plain, true
}

// takeCommentItems turns back into comments those that sops stored as items of a list.
func (o *opener) takeCommentItems(list *yaml.Node, path []string) {
	var items []*yaml.Node
	pending := ""
	for _, item := range list.Content {
		if plain, ok := o.comment(item.Value, path); ok {
			pending = joinComments(pending, plain)
			continue
		}
		item.HeadComment, pending = joinComments(pending, item.HeadComment), ""
		items = append(items, item)
	}
	if len(items) > 0 {
		last := items[len(items)-1]
		last.FootComment = joinComments(last.FootComment, pending)
	}
	list.Content = items
}

func joinComments(first, second string) string {
	return strings.Trim(first+"\n"+second, "\n")
}
