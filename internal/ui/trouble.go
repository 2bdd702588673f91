package ui

import (
	"cmp"
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	"berth.dev/berth/internal/fleet"
	"berth.dev/berth/internal/packaging/deploy/cause"
)

// trouble is the panel at the top of an unhealthy install: the first thing to read.
type trouble struct {
	State    string
	Headline string
	Message  string
	// Path leads from one of the install's objects down to the fault.
	Path []cause.Link
	// Command is what to run next, if one suggests itself.
	Command string
	// Blocker is the install at the bottom of a wait for dependencies.
	Blocker *fleet.Install
	// Unread names the kinds that might say more.
	Unread string
}

// headlines says in words what the Ready condition's reasons mean.
var headlines = map[string]string{
	"FetchFailed":               "Its sources cannot be fetched",
	"TemplateFailed":            "Its templates fail",
	"DeployFailed":              "Its deploy failed",
	kappctrl.RolledBack:         "Its deploy failed, and was rolled back",
	kappctrl.DependencyNotReady: "It waits for a dependency",
	"NoVersionSelected":         "No version of its package fits",
	"InvalidInstall":            "The install does not fit its package",
	"DeleteFailed":              "It cannot be deleted",
	"Reconciling":               "It is not ready yet",
	"Deleting":                  "It is being deleted",
}

// troubleOf returns nil while there is nothing to say.
func troubleOf(install Install, dependencies graph) *trouble {
	summary := install.Summary
	t := &trouble{
		State:    string(summary.State),
		Headline: cmp.Or(headlines[summary.Reason], string(summary.State)),
		Message:  summary.Cause,
	}
	switch {
	case summary.State == fleet.Waiting:
		t.Blocker = dependencies.blocker(summary.Key)
		return t
	case summary.OwnFailure():
		return t
	case t.addDeepest(install):
		return t
	case summary.Cause == "":
		return nil
	case summary.State == fleet.Ready:
		t.State = string(fleet.Progressing)
		t.Headline = "Production is ready, and another slot is not"
	}
	return t
}

// addDeepest makes the first cause that was found the panel's subject, and reports whether there is one.
// It also covers a pod that has begun to fail since the controller last looked.
func (t *trouble) addDeepest(install Install) bool {
	result := install.Objects.Result
	for _, slot := range result.Slots {
		// A preview's pod must not distract from a failure of production.
		isPreview := slot.Name != kappctrl.DefaultSlot
		if isPreview && install.Summary.State != fleet.Ready {
			return false
		}
		for _, object := range result.Objects {
			found := install.Objects.Causes[object.ID]
			if object.Slot != slot.Name {
				continue
			}
			t.Unread = cmp.Or(t.Unread, strings.Join(found.Unread, ", "))
			if !found.Found() {
				continue
			}
			deepest := found.Deepest()
			t.State = string(fleet.Failed)
			t.Headline = cmp.Or(deepest.Reason, t.Headline)
			if isPreview {
				t.Headline += " in the slot " + slot.Name
			}
			t.Message = deepest.Message
			t.Path = found.Path
			t.Command = nextCommand(deepest)
			return true
		}
	}
	return false
}

// nextCommand suggests what shows more. People paste it into a shell, so it
// takes only names that a shell has no meaning for.
func nextCommand(fault cause.Link) string {
	kind := strings.ToLower(fault.Kind)
	for _, word := range []string{kind, fault.Namespace, fault.Name, cmp.Or(fault.Container, "none")} {
		if len(validation.IsDNS1123Subdomain(word)) > 0 {
			return ""
		}
	}
	if !fault.Crashed {
		return fmt.Sprintf("kubectl -n %s describe %s %s", fault.Namespace, kind, fault.Name)
	}
	command := fmt.Sprintf("kubectl -n %s logs %s -c %s", fault.Namespace, fault.Name, fault.Container)
	if fault.Reason == "CrashLoopBackOff" || fault.Reason == "Restarted" {
		command += " --previous"
	}
	return command
}
