package gitclient

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp/capability"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp/sideband"
)

// version is how a client asks for a version of git's protocol. go-git has only
// version 0, so the little that berth needs of gitprotocol-v2(5) is written here.
type version string

const (
	version0 version = ""
	version2 version = "version=2"
)

// The two packets that hold no text: the end of a message, and of a section in it.
const (
	flushPacket     = "0000"
	delimiterPacket = "0001"
)

// A refusal is the server's own word that it will not do what was asked.
type refusal struct{ message string }

func (e *refusal) Error() string { return fmt.Sprintf("the server said: %.300q", e.message) }

var errSHA256 = errors.New("the repository uses SHA-256 object names, which berth does not support")

func packet(line string) string { return fmt.Sprintf("%04x%s\n", len(line)+5, line) }

// readPacket returns a packet's text. A flush or a delimiter has none.
func readPacket(stream io.Reader) (string, error) {
	var prefix [4]byte
	if _, err := io.ReadFull(stream, prefix[:]); err != nil {
		return "", err
	}
	length, err := strconv.ParseUint(string(prefix[:]), 16, 16)
	if err != nil {
		return "", errors.New("the server does not answer as a git repository does")
	}
	text := make([]byte, max(int(length)-len(prefix), 0))
	if _, err := io.ReadFull(stream, text); err != nil {
		return "", err
	}
	line := strings.TrimSuffix(string(text), "\n")
	if message, refused := strings.CutPrefix(line, "ERR "); refused {
		return "", &refusal{message}
	}
	return line, nil
}

// skipSection reads up to and including the next flush.
func skipSection(stream io.Reader) error {
	for {
		line, err := readPacket(stream)
		if err != nil || line == "" {
			return err
		}
	}
}

// features are what a server of version 2 can do.
type features struct{ shallow bool }

// readFeatures returns nil for a greeting that is not in version 2.
func readFeatures(greeting io.Reader) (*features, error) {
	line, err := readPacket(greeting)
	// Over HTTP, some servers first name the service, in a section of its own.
	if strings.HasPrefix(line, "# service=") && skipSection(greeting) == nil {
		line, err = readPacket(greeting)
	}
	if strings.Contains(line, "object-format=sha256") {
		return nil, errSHA256
	}
	if line != "version 2" {
		if _, refused := errors.AsType[*refusal](err); refused {
			return nil, err
		}
		return nil, nil
	}
	var offered features
	for line != "" {
		line, err = readPacket(greeting)
		if line == "object-format=sha256" {
			return nil, errSHA256
		}
		if options, isFetch := strings.CutPrefix(line, "fetch="); isFetch {
			offered.shallow = slices.Contains(strings.Fields(options), "shallow")
		}
	}
	return &offered, err
}

func (f features) fetchRequest(want plumbing.Hash, depth int) []byte {
	message := packet("command=fetch") + delimiterPacket
	message += packet("no-progress") + packet("ofs-delta") + packet("want "+want.String())
	if f.shallow {
		message += packet("deepen " + strconv.Itoa(depth))
	}
	return []byte(message + packet("done") + flushPacket)
}

// packInVersion2 passes over the sections that come before the pack.
func packInVersion2(answer io.Reader) (io.Reader, error) {
	buffered := bufio.NewReader(answer)
	for {
		line, err := readPacket(buffered)
		if errors.Is(err, io.EOF) {
			// Some servers only hang up on a commit that they will not send.
			return nil, &refusal{"no pack"}
		}
		if err != nil {
			return nil, err
		}
		if line == "packfile" {
			return sideband.NewDemuxer(sideband.Sideband64k, buffered), nil
		}
	}
}

func readRefs(greeting io.Reader) (*packp.AdvRefs, error) {
	refs := packp.NewAdvRefs()
	err := refs.Decode(bufio.NewReader(greeting))
	if errors.Is(err, packp.ErrEmptyAdvRefs) || (err == nil && refs.IsEmpty()) {
		return nil, errNoCommits
	}
	if err != nil {
		return nil, fmt.Errorf("reading the list of refs: %w", err)
	}
	return refs, nil
}

func uploadRequest(offered *capability.List, wants []plumbing.Hash, depth int) *packp.UploadRequest {
	request := packp.NewUploadRequestFromCapabilities(offered)
	// A thin pack leans on objects that the client has, and berth has none.
	request.Capabilities.Delete(capability.ThinPack)
	request.Wants = wants
	if offered.Supports(capability.NoProgress) {
		_ = request.Capabilities.Set(capability.NoProgress)
	}
	if depth > 0 && offered.Supports(capability.Shallow) {
		_ = request.Capabilities.Set(capability.Shallow)
		request.Depth = packp.DepthCommits(depth)
	}
	return request
}

func encodeUploadRequest(request *packp.UploadRequest) ([]byte, error) {
	var message bytes.Buffer
	if err := request.Encode(&message); err != nil {
		return nil, fmt.Errorf("asking for a pack: %w", err)
	}
	message.WriteString(packet("done"))
	return message.Bytes(), nil
}

func packInVersion0(request *packp.UploadRequest, answer io.Reader) (io.Reader, error) {
	response := packp.NewUploadPackResponse(&packp.UploadPackRequest{UploadRequest: *request})
	if err := response.Decode(io.NopCloser(answer)); err != nil {
		return nil, err
	}
	switch {
	case request.Capabilities.Supports(capability.Sideband64k):
		return sideband.NewDemuxer(sideband.Sideband64k, response), nil
	case request.Capabilities.Supports(capability.Sideband):
		return sideband.NewDemuxer(sideband.Sideband, response), nil
	}
	return response, nil
}
