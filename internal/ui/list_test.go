package ui_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	"berth.dev/berth/internal/ui"
)

func TestTenThousandInstallsComeAPageAtATime(t *testing.T) {
	var renders []ui.Render
	for i := range 10_000 {
		app := &kappctrl.App{}
		app.Namespace = fmt.Sprintf("team-%d", i%10)
		app.Name = fmt.Sprintf("app-%04d", i)
		renders = append(renders, ui.Render{App: app})
	}
	source, err := ui.FromFiles("many", renders)
	check(t, err)
	s := serve(t, source)

	for view, want := range map[string]struct {
		rows int
		text string
	}{
		"/":                   {100, "1–100 of 10000"},
		"/?page=500":          {100, "9901–10000 of 10000"},
		"/?page=-1&q=TEAM-3":  {100, "1–100 of 1000"},
		"/?q=team-3+app-004":  {1, "app-0043"},
		"/?state=Failed":      {0, "No install matches"},
		"/?q=%00%ff&page=two": {0, "No install matches"},
	} {
		body := ask(t, http.MethodGet, s.at(view), "").body
		if rows := strings.Count(body, `<th scope="row">`); rows != want.rows || !strings.Contains(body, want.text) {
			t.Errorf("%s: %d rows, want %d and %q", view, rows, want.rows, want.text)
		}
	}
}
