package cli

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"berth.dev/berth/internal/fleet"
	"berth.dev/berth/internal/packaging/deploy"
	"berth.dev/berth/internal/packaging/deploy/cause"
	"berth.dev/berth/internal/packaging/deploy/health"
)

// statusReport is the output of status -o json.
type statusReport struct {
	Apps []appStatus `json:"apps"`
}

type appStatus struct {
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
	// State is the worst of the App's own and its slots'.
	State deploy.State `json:"state"`
	// Reason and Message are the controller's, when the App itself is not ready.
	Reason   string         `json:"reason,omitempty"`
	Message  string         `json:"message,omitempty"`
	Version  string         `json:"version,omitempty"`
	Revision int            `json:"revision,omitempty"`
	Slots    []slotState    `json:"slots"`
	Objects  []objectStatus `json:"objects"`
	// SignedSources describes each source whose signature was checked, with its signer.
	SignedSources []string `json:"signedSources,omitempty"`
	// Notes is the NOTES.txt of the App's charts.
	Notes string `json:"notes,omitempty"`

	title string
	// unready says why the state is not Ready.
	unready    string
	ownFailure bool
}

type slotState struct {
	Name  string       `json:"name"`
	State deploy.State `json:"state"`
	// Message is set for a slot that the controller has failed, as for its render.
	Message string `json:"message,omitempty"`
}

type objectStatus struct {
	objectName
	State   deploy.State `json:"state"`
	Drifted bool         `json:"drifted,omitempty"`
	Message string       `json:"message,omitempty"`
	Cause   cause.Cause  `json:"cause,omitzero"`
}

func newAppStatus(title string, found fleet.Resources, objects fleet.Objects) appStatus {
	summary := found.Summary.With(objects)
	result := objects.Result.WithCauses(objects.Causes)
	status := appStatus{
		Namespace: summary.Namespace,
		Name:      summary.Name,
		State:     result.State(),
		Version:   summary.Version,
		Revision:  summary.Revision,
		Slots:     []slotState{},
		Objects:   []objectStatus{},
		title:     title,
		unready:   result.Summary(),
	}
	for _, slot := range result.Slots {
		status.Slots = append(status.Slots, slotState{Name: slot.Name, State: slot.State})
		for _, o := range result.Objects {
			if o.Slot != slot.Name {
				continue
			}
			name := objectName{Group: o.ID.Group, Kind: o.ID.Kind, Namespace: o.ID.Namespace, Name: o.ID.Name, Slot: o.Slot}
			status.Objects = append(status.Objects, objectStatus{name, o.State, o.Drifted, o.Message, objects.Causes[o.ID]})
		}
	}
	if found.Summary.Kind != fleet.Applied {
		status.addReported(found.Summary)
	} else if summary.Reason != "" {
		status.addReported(summary)
	}
	return status
}

// addReported adds what the controller or the history says. A render that fails leaves the
// old objects in place, so their health alone would call the App ready.
func (s *appStatus) addReported(reported fleet.Install) {
	for _, slot := range reported.Slots {
		if deploy.State(slot.State) == deploy.Failed {
			s.failSlot(slot.Name, slot.Message)
		}
	}
	if reported.State == fleet.Ready {
		return
	}
	s.Reason = reported.Reason
	s.Message = reported.Cause
	s.ownFailure = reported.OwnFailure()
	switch reported.State {
	case fleet.Failed:
		s.State = deploy.Failed
	case fleet.Paused:
		// A pause says nothing against the objects.
		return
	default:
		s.State = health.Worse(s.State, deploy.Progressing)
	}
	if s.ownFailure || s.unready == "" {
		s.unready = cmp.Or(reported.Cause, string(reported.State))
	}
}

func (s *appStatus) failSlot(name, message string) {
	failed := slotState{Name: name, State: deploy.Failed, Message: message}
	if at := slices.IndexFunc(s.Slots, func(slot slotState) bool { return slot.Name == name }); at >= 0 {
		s.Slots[at] = failed
	} else {
		s.Slots = append(s.Slots, failed)
	}
	s.State = deploy.Failed
	s.unready = cmp.Or(s.unready, "slot "+name+": "+message)
}

var stateStyles = map[deploy.State]style{deploy.Ready: green, deploy.Progressing: yellow, deploy.Failed: red}

func (r statusReport) print(w io.Writer) error {
	for i, app := range r.Apps {
		if i > 0 {
			fmt.Fprintln(w)
		}
		if err := app.print(w); err != nil {
			return err
		}
		printNotes(w, app.Notes)
	}
	return nil
}

func (s appStatus) print(w io.Writer) error {
	heading := paint(w, bold, s.title) + ": " + paint(w, stateStyles[s.State], string(s.State))
	if s.Reason != "" {
		heading += " (" + oneLine(s.Reason) + ")"
	}
	fmt.Fprintln(w, heading)
	printIndented(w, s.Message)
	for _, source := range s.SignedSources {
		printIndented(w, source)
	}
	for _, slot := range s.Slots {
		if slot.Message != "" && slot.Message != s.Message {
			printIndented(w, "slot "+slot.Name+": "+slot.Message)
		}
	}
	if len(s.Objects) == 0 {
		return nil
	}
	if err := printColumns(w, "  ", s.rows()); err != nil {
		return err
	}

	var unread []string
	for _, object := range s.Objects {
		unread = append(unread, object.Cause.Unread...)
	}
	if len(unread) > 0 {
		slices.Sort(unread)
		printIndented(w, "A deeper cause may be in kinds that you may not read: "+strings.Join(slices.Compact(unread), ", "))
	}
	return nil
}

func (s appStatus) rows() [][]string {
	rows := [][]string{{"SLOT", "KIND", "NAMESPACE", "NAME", "STATE", "MESSAGE"}}
	for _, o := range s.Objects {
		state := string(o.State)
		if o.Drifted {
			state = "Drifted"
		}
		rows = append(rows, []string{o.Slot, o.Kind, cmp.Or(o.Namespace, "-"), o.Name, state, o.Message})
	}
	if len(s.Slots) <= 1 {
		for i, row := range rows {
			rows[i] = row[1:]
		}
	}
	return rows
}
