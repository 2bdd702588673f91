package helm

import (
	"io"
	"log"
	"regexp"
	"slices"
	"strings"
	"sync"
)

var (
	logLock sync.Mutex
	// logPlace is the FILE:LINE of an entry. One that was begun before the capture has none.
	logPlace = regexp.MustCompile(`^.*?\.go:\d+: `)
	// Helm ends some lines with the whole value that it ignored.
	logNoise = regexp.MustCompile(`(?s)^(?:WARN |[wW]arning: )| \(.*`)
)

// captureLog returns what Helm logs while work merges values. Helm writes to the
// process's logger, where a Secret's value would be seen unmasked.
func captureLog(work func()) []string {
	logLock.Lock()
	defer logLock.Unlock()
	defer log.SetOutput(log.Writer())
	defer log.SetFlags(log.Flags())
	captured := &mergeLog{others: log.Writer()}
	log.SetOutput(captured)
	log.SetFlags(log.Llongfile)
	work()
	return captured.notes
}

// mergeLog keeps the entries of a merge of values. Other steps run meanwhile,
// and what they log must not become this chart's warning.
type mergeLog struct {
	notes  []string
	others io.Writer
}

// Write relies on the logger making one write for each entry.
func (m *mergeLog) Write(entry []byte) (int, error) {
	place := string(logPlace.Find(entry))
	message := string(entry[len(place):])
	// Charts are loaded outside the lock, so what the loader says is about another.
	isMerge := strings.Contains(place, "helm.sh/helm/") && !strings.Contains(place, "/loader/")
	if !isMerge {
		_, err := io.WriteString(m.others, message)
		return len(entry), err
	}
	note := "Helm says: " + strings.TrimSpace(logNoise.ReplaceAllString(message, ""))
	if !slices.Contains(m.notes, note) {
		m.notes = append(m.notes, note)
	}
	return len(entry), nil
}
