package helmchart

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
)

// The names of an index's charts serve only for a hint, so not all need be kept.
const (
	maxChartNames = 20_000
	maxNameLength = 250
)

func appendName(names []string, name string) []string {
	if len(names) >= maxChartNames || len(name) > maxNameLength {
		return names
	}
	return append(names, name)
}

// cutYAML streams an index in block style. It returns an index that has only
// one chart, or nothing, and the names of the charts that it passed.
func cutYAML(index io.Reader, chart string) (part []byte, charts []string) {
	lines := bufio.NewScanner(index)
	lines.Buffer(nil, 1<<20)
	for lines.Scan() {
		if string(bytes.TrimRight(lines.Bytes(), " ")) == "entries:" {
			break
		}
	}
	// The first line below "entries:" shows how far the charts' names are indented.
	nameIndent := -1
	for lines.Scan() {
		line := lines.Bytes()
		content := bytes.TrimLeft(line, " ")
		indent := len(line) - len(content)
		isBlank := len(content) == 0 || content[0] == '#'
		if nameIndent < 0 && !isBlank {
			nameIndent = indent
		}
		if !isBlank && indent == 0 {
			break
		}
		if !isBlank && indent == nameIndent && content[0] != '-' {
			if part != nil {
				break
			}
			key, _, _ := bytes.Cut(content, []byte(":"))
			name := string(bytes.Trim(key, `"' `))
			charts = appendName(charts, name)
			if name == chart {
				part = []byte("entries:\n")
			}
		}
		if part != nil {
			part = append(append(part, line...), '\n')
		}
		if len(part) > maxParsed {
			return nil, charts
		}
	}
	if lines.Err() != nil {
		// Half of a chart's versions could give the wrong one.
		return nil, nil
	}
	return part, charts
}

// cutJSON is cutYAML for what `helm repo index --json` writes.
func cutJSON(index io.Reader, chart string) (part []byte, charts []string) {
	rationed := &io.LimitedReader{R: index}
	decoder := json.NewDecoder(rationed)
	// eachField calls visit with the decoder at each value of an object, until visit returns false.
	eachField := func(visit func(name string) bool) {
		rationed.N = maxParsed
		if start, _ := decoder.Token(); start != json.Delim('{') {
			return
		}
		for decoder.More() {
			rationed.N = maxParsed
			key, _ := decoder.Token()
			name, isName := key.(string)
			if !isName || !visit(name) {
				return
			}
		}
	}
	var value json.RawMessage
	visitChart := func(name string) bool {
		charts = appendName(charts, name)
		if decoder.Decode(&value) != nil {
			charts = nil
			return false
		}
		if name == chart {
			part = fmt.Appendf(nil, `{"entries": {%q: %s}}`, chart, value)
		}
		return part == nil
	}
	eachField(func(name string) bool {
		if name == "entries" {
			eachField(visitChart)
			return false
		}
		return decoder.Decode(&value) == nil
	})
	return part, charts
}
