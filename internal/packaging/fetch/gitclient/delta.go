package gitclient

import (
	"bufio"
	"encoding/binary"
	"errors"
	"io"
)

// The format is in gitformat-pack(5). go-git's PatchDelta needs the base in
// memory, and its ReaderFromDelta loses its place after a copy that goes backwards.

var errBadDelta = errors.New("a delta does not fit its base")

// readDeltaSizes reads the two sizes that open a delta, and returns that of the result.
func readDeltaSizes(delta *bufio.Reader, baseSize int64) (int64, error) {
	statedBase, err := binary.ReadUvarint(delta)
	if err != nil || statedBase != uint64(baseSize) {
		return 0, errBadDelta
	}
	result, err := binary.ReadUvarint(delta)
	if err != nil {
		return 0, errBadDelta
	}
	return int64(result), nil
}

// applyInstructions writes the size bytes that a delta makes of base.
func applyInstructions(out io.Writer, delta *bufio.Reader, base io.ReaderAt, size int64) error {
	buffer := make([]byte, min(size+1, 32<<10))
	for size > 0 {
		from, length, err := readInstruction(delta, base)
		if err != nil || length == 0 || length > size {
			return errBadDelta
		}
		copied, err := io.CopyBuffer(out, io.LimitReader(from, length), buffer)
		if err != nil {
			return err
		}
		if copied != length {
			return errBadDelta
		}
		size -= length
	}
	return nil
}

// readInstruction returns where the next bytes of the result come from, and how many they are.
func readInstruction(delta *bufio.Reader, base io.ReaderAt) (from io.Reader, length int64, err error) {
	const copyFromBase = 0x80
	opcode, err := delta.ReadByte()
	if err != nil {
		return nil, 0, err
	}
	if opcode&copyFromBase == 0 {
		return delta, int64(opcode), nil
	}
	// Each of the low seven bits says that a byte follows: four of the offset, then three of the length.
	var fields [8]byte
	for bit := range 7 {
		if opcode&(1<<bit) == 0 {
			continue
		}
		fields[bit], err = delta.ReadByte()
		if err != nil {
			return nil, 0, err
		}
	}
	offset := int64(binary.LittleEndian.Uint32(fields[:4]))
	length = int64(binary.LittleEndian.Uint32(fields[4:]))
	if length == 0 {
		length = 0x10000
	}
	return io.NewSectionReader(base, offset, length), length, nil
}
