package ui

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"berth.dev/berth/internal/fleet"
)

// pageSize keeps the list as quick with 10,000 installs as with 100.
const pageSize = 100

// listView is one page of the installs that match a search.
type listView struct {
	Search string
	// State is the state that the list is narrowed to, if any.
	State string
	// Total counts every install, and Found those that match the search, whatever their state.
	Total  int
	Found  int
	Counts []stateCount

	Installs []fleet.Install
	// First and Last number the rows from 1, among the Matching ones.
	First    int
	Last     int
	Matching int
	// Previous and Next are pages' numbers, or empty.
	Previous string
	Next     string

	Stale    string
	Warnings []string
}

type stateCount struct {
	State string
	Count int
}

func (s *Server) list(ctx context.Context, r request) (content, error) {
	snapshot, stale, err := s.snapshot(ctx)
	if err != nil {
		return nil, err
	}
	v := listView{
		Search:   r.query.Get("q"),
		State:    r.query.Get("state"),
		Total:    len(snapshot.Installs),
		Stale:    stale,
		Warnings: snapshot.Warnings,
	}
	words := strings.Fields(strings.ToLower(v.Search))
	var matching []*fleet.Install
	for i := range snapshot.Installs {
		install := &snapshot.Installs[i]
		if !matches(install, words) {
			continue
		}
		v.count(string(install.State))
		if v.State == "" || v.State == string(install.State) {
			matching = append(matching, install)
		}
	}
	// A page that is no number is the first.
	number, _ := strconv.Atoi(r.query.Get("page"))
	v.turnTo(number, matching)
	return v, nil
}

// matches reports whether each word is somewhere in the install's row.
func matches(install *fleet.Install, words []string) bool {
	if len(words) == 0 {
		return true
	}
	return containsAll(words, install.String(), install.Package, install.Version, string(install.State), install.Reason, install.Cause)
}

// containsAll reports whether each word, which is in lower case, is in one of the texts.
func containsAll(words []string, texts ...string) bool {
	all := strings.ToLower(strings.Join(texts, "\n"))
	for _, word := range words {
		if !strings.Contains(all, word) {
			return false
		}
	}
	return true
}

// count meets the states in the list's own order, so the failing ones come first here too.
func (v *listView) count(state string) {
	v.Found++
	at := slices.IndexFunc(v.Counts, func(c stateCount) bool { return c.State == state })
	if at < 0 {
		v.Counts = append(v.Counts, stateCount{State: state, Count: 1})
		return
	}
	v.Counts[at].Count++
}

// turnTo shows a page, or the nearest that exists: the list may shrink while someone reads it.
func (v *listView) turnTo(number int, matching []*fleet.Install) {
	pages := (len(matching) + pageSize - 1) / pageSize
	number = max(1, min(number, pages))
	v.Matching = len(matching)
	v.First = (number-1)*pageSize + 1
	v.Last = min(number*pageSize, len(matching))
	for _, install := range matching[v.First-1 : v.Last] {
		v.Installs = append(v.Installs, *install)
	}
	if number > 1 {
		v.Previous = strconv.Itoa(number - 1)
	}
	if number < pages {
		v.Next = strconv.Itoa(number + 1)
	}
}
