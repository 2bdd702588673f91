package helm

import (
	"bytes"
	"log"
	"regexp"
	"slices"
	"strings"
	"sync"
)

var (
	logLock sync.Mutex
	// Helm ends some lines with the whole value that it ignored.
	logNoise = regexp.MustCompile(`(?s)^(?:WARN |[wW]arning: )| \(.*`)
)

// captureLog returns what Helm logs while work runs. Helm writes to the
// process's logger, where a Secret's value would be seen unmasked.
func captureLog(work func()) []string {
	logLock.Lock()
	defer logLock.Unlock()
	defer log.SetOutput(log.Writer())
	defer log.SetFlags(log.Flags())
	var captured entries
	log.SetOutput(&captured)
	log.SetFlags(0)
	work()
	return captured
}

// entries relies on the logger making one write for each entry.
type entries []string

func (e *entries) Write(entry []byte) (int, error) {
	text := "Helm says: " + strings.TrimSpace(logNoise.ReplaceAllString(string(bytes.TrimSpace(entry)), ""))
	if !slices.Contains(*e, text) {
		*e = append(*e, text)
	}
	return len(entry), nil
}
