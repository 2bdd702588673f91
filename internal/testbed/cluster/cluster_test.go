package cluster

import (
	"net"
	"slices"
	"strings"
	"testing"
)

func TestObjectsSurviveARestartAndRequestsAreLogged(t *testing.T) {
	c := New(t)
	c.Kubectl(t, "", "create", "configmap", "kept", "--from-literal=a=b")
	if err := c.RestartAPIServer(); err != nil {
		t.Fatal(err)
	}
	if got := c.Kubectl(t, "", "get", "configmap", "kept", "-o", "jsonpath={.data.a}"); got != "b" {
		t.Errorf("after a restart the value is %q", got)
	}
	created := func(r Request) bool { return r.Writes() && r.ObjectRef.Name == "kept" }
	if !slices.ContainsFunc(c.Requests(t), created) {
		t.Error("the audit log lacks the create")
	}
}

func TestAServerThatCannotStartSaysWhy(t *testing.T) {
	c := New(t)
	server := c.plane.APIServer
	if err := server.Stop(); err != nil {
		t.Fatal(err)
	}
	squatter, err := net.Listen("tcp", server.HostPort())
	if err != nil {
		t.Fatal(err)
	}
	defer squatter.Close()
	err = c.RestartAPIServer()
	if err == nil || !strings.Contains(err.Error(), "address already in use") {
		t.Errorf("got %v", err)
	}
}
