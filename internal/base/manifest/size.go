package manifest

// Size returns about how many bytes of memory the stream takes.
func (s Stream) Size() int {
	// This stands for a document's names, labels and annotations.
	const headSize = 512
	size := 0
	for _, doc := range s {
		size += len(doc.Text) + headSize
	}
	return size
}
