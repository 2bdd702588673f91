package cause_test

import (
	"slices"
	"strings"
	"testing"

	"k8s.io/client-go/rest"

	"berth.dev/berth/internal/packaging/cluster/kube"
	"berth.dev/berth/internal/packaging/deploy/cause"
	"berth.dev/berth/internal/testbed/cluster"
	"berth.dev/berth/internal/testbed/scene"
)

func TestMain(m *testing.M) { cluster.Main(m) }

const (
	unschedulable = `conditions: [{type: PodScheduled, status: "False", reason: Unschedulable, message: "0/3 nodes are available"}]`
	usesClaim     = `volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]`
	claim         = `{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data},
		spec: {storageClassName: fast, accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}`
	overQuota = `conditions: [{type: ReplicaFailure, status: "True", reason: FailedCreate, message: "exceeded quota: small"}]`
)

// Each case sets up what a node and the controllers would, and returns the object to ask about.
var cases = map[string]struct {
	setUp func(s scene.Scene) scene.Object
	// want is the path's kinds, and then the cause as text.
	want string
}{
	"an image that cannot be pulled": {
		func(s scene.Scene) scene.Object {
			web := s.Workload("Deployment", "web")
			s.Pod(s.ReplicaSet(web, "web-1"), "web-1-a", "", scene.Waiting("ImagePullBackOff", "no such image"))
			return web
		},
		"Deployment ReplicaSet Pod; ImagePullBackOff in Pod NS/web-1-a: container main: no such image",
	},
	"a crash, without what the container wrote": {
		func(s scene.Scene) scene.Object {
			db := s.Workload("StatefulSet", "db")
			s.Pod(db, "db-0", "", `conditions: [{type: Ready, status: "True"}]`)
			s.Pod(db, "db-1", "", scene.Container(`state: {waiting: {reason: CrashLoopBackOff}},
				lastState: {terminated: {exitCode: 137, reason: OOMKilled, message: the log}}`))
			return db
		},
		"StatefulSet Pod; CrashLoopBackOff in Pod NS/db-1: container main exited with code 137 (OOMKilled: it ran out of memory)",
	},
	"a Job's failed init container": {
		func(s scene.Scene) scene.Object {
			job := s.Workload("Job", "migrate")
			status := strings.Replace(scene.Container(`state: {terminated: {exitCode: 3, reason: Error}}`), "containerStatuses", "initContainerStatuses", 1)
			s.Pod(job, "migrate-a", "initContainers: [{name: setup, image: a}]", strings.Replace(status, "main", "setup", 1))
			return job
		},
		"Job Pod; Error in Pod NS/migrate-a: container setup exited with code 3",
	},
	"a pod that cannot be placed": {
		func(s scene.Scene) scene.Object {
			agent := s.Workload("DaemonSet", "agent")
			s.Pod(agent, "agent-a", "", unschedulable)
			return agent
		},
		"DaemonSet Pod; Unschedulable in Pod NS/agent-a: 0/3 nodes are available",
	},
	"an unbound claim": {
		func(s scene.Scene) scene.Object {
			db := s.Workload("StatefulSet", "db")
			s.Pod(db, "db-0", usesClaim, unschedulable)
			s.Event(s.Create(claim), "Warning", "ProvisioningFailed", "no such class")
			return db
		},
		"StatefulSet Pod PersistentVolumeClaim; ProvisioningFailed in PersistentVolumeClaim NS/data: is not bound to a volume of the storage class fast: no such class",
	},
	"a claim that only waits for its pod": {
		func(s scene.Scene) scene.Object {
			s.Event(s.Create(claim), "Normal", "WaitForFirstConsumer", "waiting")
			return s.Pod(s.Workload("StatefulSet", "db"), "db-0", usesClaim, unschedulable)
		},
		"Pod; Unschedulable: 0/3 nodes are available",
	},
	"a quota, from a condition": {
		func(s scene.Scene) scene.Object {
			web := s.Workload("Deployment", "web")
			s.SetStatus(s.ReplicaSet(web, "web-1"), overQuota)
			return web
		},
		"Deployment ReplicaSet; FailedCreate in ReplicaSet NS/web-1: exceeded quota: small",
	},
	"a quota, from an event": {
		func(s scene.Scene) scene.Object {
			db := s.Workload("StatefulSet", "db")
			s.Event(db, "Warning", "FailedCreate", "exceeded quota:\n  small")
			return db
		},
		"StatefulSet; FailedCreate: exceeded quota: small",
	},
	"a warning that progress has overtaken": {
		func(s scene.Scene) scene.Object {
			db := s.Workload("StatefulSet", "db")
			s.Event(db, "Warning", "FailedCreate", "exceeded quota")
			s.Event(db, "Normal", "SuccessfulCreate", "created")
			return db
		},
		"; ",
	},
	"a volume that will not mount, with a Secret's value hidden": {
		func(s scene.Scene) scene.Object {
			pod := s.Pod(s.Workload("StatefulSet", "db"), "db-0", "nodeName: a", scene.Waiting("ContainerCreating", ""))
			s.Event(pod, "Warning", "FailedMount", "bad option hunter2")
			return pod
		},
		"Pod; FailedMount: bad option ***",
	},
	"an old rollout's pod": {
		func(s scene.Scene) scene.Object {
			web := s.Workload("Deployment", "web")
			s.Pod(s.ReplicaSet(web, "web-old"), "web-old-a", "", scene.Waiting("ImagePullBackOff", "mended since"))
			s.Pod(s.ReplicaSet(web, "web-new"), "web-new-a", "", scene.Waiting("ContainerCreating", ""))
			return web
		},
		"; ",
	},
	"an operator's workload": {
		func(s scene.Scene) scene.Object {
			database := s.CustomResource("main")
			db := s.Workload("StatefulSet", "db", database)
			s.Pod(db, "db-0", "", scene.Waiting("CreateContainerConfigError", `secret "login" not found`))
			return database
		},
		`Widget StatefulSet Pod; CreateContainerConfigError in Pod NS/db-0: container main: secret "login" not found`,
	},
}

func TestTheDeepestCauseIsFound(t *testing.T) {
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := scene.New(t, cluster.Shared(t))
			found := find(t, s.Cluster.Config, c.setUp(s))
			var kinds []string
			for _, link := range found.Path {
				kinds = append(kinds, link.Kind)
			}
			got := strings.Join(kinds, " ") + "; " + found.String()
			if want := strings.ReplaceAll(c.want, "NS", s.Namespace); got != want {
				t.Errorf("got  %s\nwant %s", got, want)
			}
		})
	}
}

func TestThePathEndsAtWhatTheClientMayRead(t *testing.T) {
	t.Parallel()
	s := scene.New(t, cluster.Shared(t))
	web := s.Workload("Deployment", "web")
	s.SetStatus(web, overQuota)
	s.Pod(s.ReplicaSet(web, "web-1"), "web-1-a", "", scene.Waiting("ImagePullBackOff", "no such image"))

	found := find(t, s.User("deployments"), web)
	if found.String() != "FailedCreate: exceeded quota: small" || !slices.Equal(found.Unread, []string{"ReplicaSet"}) {
		t.Errorf("got %+v", found)
	}
}

func find(t *testing.T, config *rest.Config, object scene.Object) cause.Cause {
	client, err := kube.NewClient(config, nil, kube.NewKinds())
	if err != nil {
		t.Fatal(err)
	}
	return cause.Find(t.Context(), client, kube.RefOf(object), strings.NewReplacer("hunter2", "***").Replace)
}
