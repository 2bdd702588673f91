package sops

import (
	"crypto/aes"
	"crypto/cipher"
	"encoding/base64"
	"errors"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"

	"go.yaml.in/yaml/v3"
)

var sealedValue = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^ENC\[AES256_GCM,data:([^,]*),iv:([^,]+),tag:([^,]+),type:([a-z]+)\]$`)
})

func isSealed(text string) bool { return strings.HasPrefix(text, "ENC[AES256_GCM,") }

var errValue = errors.New("it was changed or moved after it was encrypted")

// plainValue is a decrypted scalar or comment, in the text that sops encrypts.
type plainValue struct {
	text, kind string
}

// unseal decrypts one ENC[...] value. context is what the value is bound to.
func unseal(key []byte, sealed, context string) (plainValue, error) {
	parts := sealedValue().FindStringSubmatch(sealed)
	if parts == nil {
		return plainValue{}, errors.New("it is not encrypted, though the file's metadata says that it must be")
	}
	data, dataErr := base64.StdEncoding.DecodeString(parts[1])
	nonce, nonceErr := base64.StdEncoding.DecodeString(parts[2])
	tag, tagErr := base64.StdEncoding.DecodeString(parts[3])
	block, keyErr := aes.NewCipher(key)
	if errors.Join(dataErr, nonceErr, tagErr, keyErr) != nil {
		return plainValue{}, errValue
	}
	gcm, err := cipher.NewGCMWithNonceSize(block, len(nonce))
	if err != nil {
		return plainValue{}, errValue
	}
	text, err := gcm.Open(nil, nonce, append(data, tag...), []byte(context))
	if err != nil {
		return plainValue{}, errValue
	}
	return plainValue{string(text), parts[4]}, nil
}

// node returns the value as YAML.
func (v plainValue) node() (*yaml.Node, error) {
	switch v.kind {
	case "str", "bytes":
		return encode(v.text, nil)
	case "int":
		return encode(strconv.ParseInt(v.text, 10, 64))
	case "float":
		return encode(strconv.ParseFloat(v.text, 64))
	case "bool":
		return encode(strconv.ParseBool(v.text))
	case "time":
		return encode(time.Parse(time.RFC3339Nano, v.text))
	}
	return nil, errValue
}

// encode drops the parser's error, which quotes the value.
func encode[T any](value T, err error) (*yaml.Node, error) {
	var node yaml.Node
	if err != nil || node.Encode(value) != nil {
		return nil, errValue
	}
	return &node, nil
}

// signedText is how a scalar enters the file's MAC.
func signedText(node *yaml.Node) string {
	var value any
	_ = node.Decode(&value)
	switch value := value.(type) {
	case string:
		return value
	case int:
		return strconv.Itoa(value)
	case float64:
		return strconv.FormatFloat(value, 'f', -1, 64)
	case bool:
		return map[bool]string{true: "True", false: "False"}[value]
	case time.Time:
		return value.Format(time.RFC3339Nano)
	}
	return node.Value
}
