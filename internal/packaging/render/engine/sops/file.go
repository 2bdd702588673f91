package sops

import (
	"bytes"
	"crypto/sha256"
	"crypto/sha512"
	"crypto/subtle"
	"errors"
	"fmt"
	"hash"
	"io"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"berth.dev/berth/internal/base/yamldoc"
)

// decryptFile returns what `sops decrypt` would print, and the values that were encrypted.
func decryptFile(data []byte, keys *keyring) (plain []byte, secrets []string, err error) {
	documents, err := parse(data)
	if err != nil {
		return nil, nil, err
	}
	meta, err := takeMetadata(documents)
	if err != nil {
		return nil, nil, err
	}
	opener, err := newOpener(meta, keys)
	if err != nil {
		return nil, nil, err
	}
	for _, document := range documents {
		if err := opener.open(document, nil); err != nil {
			return nil, nil, err
		}
	}
	if err := opener.checkMAC(); err != nil {
		return nil, nil, err
	}
	plain, err = format(documents)
	return plain, opener.secrets, err
}

// parse keeps the document nodes, which carry comments.
func parse(data []byte) ([]*yaml.Node, error) {
	if _, err := yamldoc.Parse(data); err != nil {
		return nil, err
	}
	text, err := yamldoc.Text(data)
	var documents []*yaml.Node
	for decoder := yaml.NewDecoder(bytes.NewReader(text)); err == nil; {
		node := new(yaml.Node)
		if err = decoder.Decode(node); err == nil {
			documents = append(documents, node)
		}
	}
	if !errors.Is(err, io.EOF) {
		return nil, yamldoc.SyntaxError(err)
	}
	return documents, nil
}

func format(documents []*yaml.Node) ([]byte, error) {
	var out bytes.Buffer
	encoder := yaml.NewEncoder(&out)
	for _, document := range documents {
		if encoder.Encode(document) != nil {
			return nil, errors.New("its plain text cannot be written as YAML")
		}
	}
	err := encoder.Close()
	return out.Bytes(), err
}

// opener decrypts nodes in place, and sums them for the MAC as it goes.
type opener struct {
	meta      metadata
	key       []byte
	encrypted scope
	sum       hash.Hash
	secrets   []string
}

func newOpener(meta metadata, keys *keyring) (o *opener, err error) {
	o = &opener{meta: meta, sum: sha512.New()}
	if o.encrypted, err = meta.scope(); err != nil {
		return nil, err
	}
	if meta.MACOnlyEncrypted {
		prefix := sha256.Sum256([]byte("sops"))
		o.sum.Write(prefix[:])
	}
	o.key, err = keys.dataKey(meta)
	return o, err
}

// boundTo is the context of the values at a path. Indexes of lists are no part of it.
func boundTo(path []string) string { return strings.Join(path, ":") + ":" }

func (o *opener) open(node *yaml.Node, path []string) error {
	o.openComments(node, path)
	switch node.Kind {
	case yaml.MappingNode:
		return o.openMap(node, path)
	case yaml.ScalarNode:
		return o.openScalar(node, path)
	case yaml.AliasNode:
		return &yamldoc.Error{Line: node.Line, Message: "an alias was added after the file was encrypted"}
	case yaml.SequenceNode:
		o.takeCommentItems(node, path)
	}
	for _, child := range node.Content {
		if err := o.open(child, path); err != nil {
			return err
		}
	}
	return nil
}

func (o *opener) openMap(node *yaml.Node, path []string) error {
	for i := 0; i+1 < len(node.Content); i += 2 {
		key, value := node.Content[i], node.Content[i+1]
		o.openComments(key, path)
		o.openComments(value, path)
		if err := o.open(value, append(path[:len(path):len(path)], key.Value)); err != nil {
			return err
		}
	}
	return nil
}

func (o *opener) openScalar(node *yaml.Node, path []string) error {
	if node.ShortTag() == "!!null" || node.Value == "" {
		return nil
	}
	if !o.encrypted(path, node.Value) {
		if !o.meta.MACOnlyEncrypted {
			o.sum.Write([]byte(signedText(node)))
		}
		return nil
	}
	value, err := unseal(o.key, node.Value, boundTo(path))
	var plain *yaml.Node
	if err == nil {
		plain, err = value.node()
	}
	if err != nil {
		return &yamldoc.Error{Line: node.Line, Message: fmt.Sprintf("the value of %s: %v", strings.Join(path, "."), err)}
	}
	node.Tag, node.Value, node.Style = plain.Tag, plain.Value, plain.Style
	o.sum.Write([]byte(signedText(plain)))
	o.secrets = append(o.secrets, value.text)
	return nil
}

func (o *opener) checkMAC() error {
	modified, timeErr := time.Parse(time.RFC3339, o.meta.LastModified)
	mac, macErr := unseal(o.key, o.meta.MAC, modified.Format(time.RFC3339))
	if timeErr != nil || macErr != nil || subtle.ConstantTimeCompare([]byte(mac.text), fmt.Appendf(nil, "%X", o.sum.Sum(nil))) != 1 {
		return errors.New("its MAC does not match, so it was changed after it was encrypted; edit it only with `sops edit`")
	}
	return nil
}
