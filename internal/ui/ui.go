// Package ui is the read-only page that `berth ui` serves. Go renders every
// view whole, so each has its own address and works without scripts. A small
// script asks for the same address again, and swaps in what has changed.
//
//   - source.go says what the views need. cluster.go answers from a cluster, and files.go from a render.
//   - server.go routes requests, and guard.go refuses those that are not the user's.
//   - page.go wraps a view in the layout, or shows its loading or error state.
//   - list.go, overview.go, values.go, history.go, diff.go, previews.go, object.go
//     and graph.go each make the data of one view, for the template of that name.
//   - trouble.go is the panel that gives the cause, and drawing.go lays out a graph.
//   - secrets.go hides Secrets' values.
//
// All text goes through html/template, which keeps it text. Nothing here runs before New is called.
package ui

import (
	"embed"
	"html/template"
	"net/url"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/duration"

	"berth.dev/berth/internal/fleet"
)

//go:embed templates/*.html static/*
var embedded embed.FS

// parseTemplates reads the templates, with links that carry the token.
func parseTemplates(token string) (*template.Template, error) {
	return template.New("").Funcs(template.FuncMap{
		"link":    func(path string, query ...string) string { return link(token, path, query...) },
		"install": installPath,
		"age":     age,
		"tone":    tone,
		"token":   func() string { return token },
	}).ParseFS(embedded, "templates/*.html")
}

// link returns an address of this server. query is names and values in turn, and an empty value is left out.
//
// The token is in every address, and not in a cookie: a browser sends the
// cookies of 127.0.0.1 to every port, and so to any other program that listens there.
func link(token, path string, query ...string) string {
	values := url.Values{tokenParameter: {token}}
	for i := 0; i+1 < len(query); i += 2 {
		if query[i+1] != "" {
			values.Set(query[i], query[i+1])
		}
	}
	return path + "?" + values.Encode()
}

// installPath returns the path of an install's overview, or of one of its other views.
func installPath(key fleet.Key, view ...string) string {
	parts := []string{"/installs", url.PathEscape(key.Namespace), url.PathEscape(key.Name)}
	return strings.Join(append(parts, view...), "/")
}

// age says how long ago a time was. It does not count seconds, which would redraw the page at each look.
func age(since time.Time) string {
	switch elapsed := time.Since(since); {
	case since.IsZero():
		return ""
	case elapsed < time.Minute:
		return "<1m"
	default:
		return duration.ShortHumanDuration(elapsed)
	}
}

// tone returns the style sheet's class for a state, which may be any text from the cluster.
func tone(state string) string {
	switch state {
	case "Ready", "Succeeded":
		return "good"
	case "Failed", missingState:
		return "bad"
	case "Progressing", "Waiting", "Deleting", "Deploying", "Drifted":
		return "busy"
	}
	return "idle"
}
