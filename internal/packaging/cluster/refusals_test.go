package cluster_test

import (
	"testing"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"berth.dev/berth/internal/packaging/cluster"
	testcluster "berth.dev/berth/internal/testbed/cluster"
)

func TestAServerThatIsStartingIsNotTakenToRefuse(t *testing.T) {
	plane := testcluster.New(t)
	plane.Kubectl(t, "", "create", "role", "reader", "--namespace=default", "--verb=list", "--resource=secrets")
	plane.Kubectl(t, "", "create", "rolebinding", "reader", "--namespace=default", "--role=reader", "--user=reader")
	config := *plane.Config
	config.Impersonate.UserName = "reader"
	connection, err := cluster.Connect(&config)
	if err != nil {
		t.Fatal(err)
	}
	list := func(namespace string) error {
		secrets, err := connection.Self().Secrets(namespace)
		if err == nil {
			_, err = secrets.List(t.Context(), metav1.ListOptions{})
		}
		return err
	}
	if err := list("kube-system"); !apierrors.IsForbidden(err) {
		t.Fatalf("a true refusal gave %v", err)
	}

	restarted := make(chan error, 1)
	go func() { restarted <- plane.RestartAPIServer() }()
	for ; len(restarted) == 0; time.Sleep(time.Millisecond) {
		if err := list("default"); apierrors.IsForbidden(err) {
			t.Error(err)
		}
	}
	if err := <-restarted; err != nil {
		t.Fatal(err)
	}
}
