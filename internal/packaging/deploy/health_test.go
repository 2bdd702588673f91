package deploy_test

import (
	"strings"
	"testing"

	"berth.dev/berth/internal/packaging/deploy"
)

func TestAClaimThatBindsOnFirstUseDoesNotBlockItsUsers(t *testing.T) {
	f := newFixture(t)
	stack := func(name, mode string) []string {
		return []string{
			"{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: NS-" + name + "}, provisioner: example.com/disk, volumeBindingMode: " + mode + "}",
			"{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: " + annotated(name, "change-group: "+name) + "}, " +
				"spec: {storageClassName: NS-" + name + ", accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}",
			service(annotated(name, "change-rule: upsert after upserting "+name)),
		}
	}
	f.wantState(f.step(f.desired(stack("late", "WaitForFirstConsumer")...)), deploy.Ready)
	f.restart()
	f.wantState(f.check(), deploy.Ready)
	f.wantPresent("Service/late")

	other := f.neighbour("other")
	other.wantState(other.step(other.desired(stack("early", "Immediate")...)), deploy.Progressing, "PersistentVolumeClaim NS/early")
	f.wantAbsent("Service/early")
}

func TestAMissingObjectIsWaitedForAsAChange(t *testing.T) {
	f := newFixture(t)
	desired := f.desired(deployment(annotated("theirs", `exists: ""`), ""))
	if slot := f.step(desired).Slots[0]; slot.State != deploy.Progressing || !slot.Applying {
		t.Fatalf("while it is missing: %+v", slot)
	}
	f.create(deployment("theirs", ""))
	if slot := f.step(desired).Slots[0]; slot.State != deploy.Progressing || slot.Applying {
		t.Fatalf("while it is not ready: %+v", slot)
	}
}

func TestAJobThatExpiresIsReadyOnlyIfItSucceeded(t *testing.T) {
	f := newFixture(t)
	expiring := strings.Replace(job("migrate", "a"), "spec: {", "spec: {ttlSecondsAfterFinished: 3600, ", 1)
	desired := f.desired(expiring)
	f.step(desired)
	f.remove("Job/migrate")
	f.wantState(f.check(), deploy.Failed, "Job NS/migrate: was removed before it was seen to succeed")
	f.restart()
	f.wantState(f.step(desired), deploy.Failed, "before it was seen to succeed")

	desired.Retry = true
	f.step(desired)
	f.fail("Job/migrate")
	f.remove("Job/migrate")
	f.wantState(f.check(), deploy.Failed, "failed, and has been removed")

	f.step(desired)
	f.complete("Job/migrate")
	f.remove("Job/migrate")
	f.wantState(f.check(), deploy.Ready)
	f.restart()
	f.wantState(f.step(desired), deploy.Ready)
	f.wantAbsent("Job/migrate")
}

func TestDriftNamesTheOtherManager(t *testing.T) {
	f := newFixture(t)
	f.apply(deployment("web", ""))
	f.makeAvailable("Deployment/web")
	f.edit("Deployment/web", "spec: {replicas: 5}", "scale")
	result := f.check()
	f.wantState(result, deploy.Progressing, "Deployment NS/web: was edited by someone")
	f.wantText(result.Fight(), "Deployment NS/web keeps being changed by someone")
}
