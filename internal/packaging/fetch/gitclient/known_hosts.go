package gitclient

import (
	"bytes"
	"errors"
	"net"
	"os"

	"github.com/skeema/knownhosts"
	"golang.org/x/crypto/ssh"
)

var errKnownHosts = errors.New("it is not in the format of a known_hosts file; make it with ssh-keyscan")

// readKnownHosts goes through a file in dir, because the library reads nothing else. Host keys are public.
func readKnownHosts(text []byte, dir string) (*knownhosts.HostKeyDB, error) {
	entries, err := readableEntries(text)
	if err != nil {
		return nil, err
	}
	file, err := os.CreateTemp(dir, "known_hosts-")
	if err != nil {
		return nil, err
	}
	defer os.Remove(file.Name())
	_, err = file.Write(entries)
	if err := errors.Join(err, file.Close()); err != nil {
		return nil, err
	}
	known, err := knownhosts.NewDB(file.Name())
	if err != nil {
		return nil, errKnownHosts
	}
	return known, nil
}

// nameInKnownHosts returns the address to check a host key under. Like ssh, it
// falls back to the bare host name if there is no entry for [HOST]:PORT.
func nameInKnownHosts(known *knownhosts.HostKeyDB, address string) string {
	host, _, err := net.SplitHostPort(address)
	if err != nil || len(known.HostKeys(address)) > 0 {
		return address
	}
	return net.JoinHostPort(host, "22")
}

// readableEntries passes over lines that hold no key of a known type, as ssh
// does. The library would refuse the whole file. A damaged revocation is not
// passed over, since that would trust its key.
func readableEntries(text []byte) (entries []byte, _ error) {
	for line := range bytes.Lines(text) {
		fields := bytes.Fields(line)
		if len(fields) == 0 || fields[0][0] == '#' {
			continue
		}
		// Hosts, type and key, after a marker if there is one. The rest is a comment.
		length := 3
		if fields[0][0] == '@' {
			length++
		}
		entry := append(bytes.Join(fields[:min(len(fields), length)], []byte(" ")), '\n')
		if _, _, _, _, _, err := ssh.ParseKnownHosts(entry); err == nil {
			entries = append(entries, entry...)
		} else if string(fields[0]) == "@revoked" {
			return nil, errKnownHosts
		}
	}
	return entries, nil
}
