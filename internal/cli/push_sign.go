package cli

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"golang.org/x/term"

	"berth.dev/berth/internal/base/bounded"
	"berth.dev/berth/internal/packaging/fetch/signature"
)

// passwordVariable is where cosign looks for a key's password too.
const passwordVariable = "COSIGN_PASSWORD"

// readSigningKey reads a private key from a file, or from the variable that env://NAME names.
func readSigningKey(place string, streams Streams) (*signature.PrivateKey, error) {
	text, err := readKeyText(place)
	if err != nil {
		return nil, err
	}
	askedForPassword := false
	key, err := signature.ParsePrivateKey(text, func() ([]byte, error) {
		askedForPassword = true
		return readKeyPassword(streams)
	})
	if err != nil && askedForPassword {
		return nil, fmt.Errorf("%w; check the password, which %s may give", err, passwordVariable)
	}
	return key, err
}

func readKeyText(place string) ([]byte, error) {
	variable, inEnvironment := strings.CutPrefix(place, "env://")
	switch {
	case inEnvironment && os.Getenv(variable) == "":
		return nil, fmt.Errorf("the variable %s is empty", variable)
	case inEnvironment:
		return []byte(os.Getenv(variable)), nil
	case strings.Contains(place, "PRIVATE KEY"):
		// The error of a file that does not exist would print the key.
		return nil, errors.New("this is a key's text; give the name of its file, or env://NAME")
	case strings.Contains(place, "://"):
		return nil, errors.New("only a file or env://NAME can hold the key; for a key service, push and then run `cosign sign`")
	}
	return bounded.ReadFile(place, maxTrustFileSize)
}

// readKeyPassword asks only at a terminal. Elsewhere no variable means the empty password.
func readKeyPassword(streams Streams) ([]byte, error) {
	password, isSet := os.LookupEnv(passwordVariable)
	keyboard, isFile := streams.In.(*os.File)
	if isSet || !isFile || !term.IsTerminal(int(keyboard.Fd())) {
		return []byte(password), nil
	}
	fmt.Fprint(streams.Err, "Password of the private key: ")
	defer fmt.Fprintln(streams.Err)
	return term.ReadPassword(int(keyboard.Fd()))
}
