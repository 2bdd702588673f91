package inventory

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/validation"

	"berth.dev/berth/internal/packaging/cluster/kube"
)

// version1 must stay readable for ever.
const version1 = `{"version":1,"digest":"sha256:1","options":"2","settled":true,"slots":{"default":"3"},"changed":"2026-01-02T03:04:05Z",` +
	`"kapp":{"configMap":"shop.app","labelKey":"kapp.k14s.io/app","labelValue":"17"},"objects":[` +
	`{"apiVersion":"batch/v1","kind":"Job","namespace":"demo","name":"a-ver-2","slot":"default","mode":"createOnly","uid":"4","pending":true,` +
	`"text":"5","references":"6","fields":"7","base":"a","version":2,` +
	`"sequence":{"groups":["g"],"rules":[{"onDelete":true,"before":true,"groupDeleted":true,"group":"h","optional":true}],"unranked":true},` +
	`"wait":{"conditionMatchers":[{"type":"Done","status":"True","success":true,"timeout":"1m0s"}]},` +
	`"finished":true,"expires":true,"seen":{"resourceVersion":"8","state":"Ready"}}]}`

func plain(text string) *corev1.ConfigMap {
	return &corev1.ConfigMap{Data: map[string]string{plainKey: text}}
}

func TestVersion1IsReadAndWrittenUnchanged(t *testing.T) {
	inv, err := decode(plain(version1))
	if err != nil {
		t.Fatal(err)
	}
	inv.Entries[0].Message = "a message is never stored"
	var written corev1.ConfigMap
	if err := inv.encode(&written); err != nil || written.Data[plainKey] != version1 {
		t.Errorf("%v: %s", err, written.Data[plainKey])
	}
}

func TestWhatCannotBeReadIsRefused(t *testing.T) {
	for want, configMap := range map[string]*corev1.ConfigMap{
		"use a newer berth": plain(`{"version": 2, "objects": {}}`),
		"damaged":           {BinaryData: map[string][]byte{compressedKey: []byte("text")}},
		"is no inventory":   {Data: map[string]string{"settings": "a user's own"}},
	} {
		if _, err := decode(configMap); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func incompressible(objects int) *Inventory {
	random := rand.New(rand.NewPCG(1, 2))
	hex := func(words int) (text string) {
		for range words {
			text += fmt.Sprintf("%016x", random.Uint64())
		}
		return text
	}
	inv := &Inventory{Changed: time.Unix(1, 0)}
	for range objects {
		inv.Entries = append(inv.Entries, Entry{
			Ref:  kube.Ref{APIVersion: "v1", Kind: "ConfigMap", Namespace: hex(1), Name: hex(4)},
			Slot: hex(1), UID: types.UID(hex(2)), Text: hex(1), Fields: hex(1), References: hex(1), Seen: Seen{ResourceVersion: hex(1)},
		})
	}
	Sort(inv.Entries)
	return inv
}

func TestFiveThousandObjectsFit(t *testing.T) {
	inv := incompressible(5000)
	var configMap corev1.ConfigMap
	if err := inv.encode(&configMap); err != nil {
		t.Fatal(err)
	}
	read, err := decode(&configMap)
	if err != nil || !read.SameRecord(inv) || read.Find(inv.Entries[1234].ID()).UID != inv.Entries[1234].UID {
		t.Errorf("it did not come back as it was: %v", err)
	}
	if err := incompressible(12000).encode(&configMap); !strings.Contains(fmt.Sprint(err), "split the App") {
		t.Errorf("got %v", err)
	}
}

func TestLongNamesFitALabelAndStayDistinct(t *testing.T) {
	long := strings.Repeat("a", 45) + "." + strings.Repeat("b", 200)
	first, second := NewOwner("demo", long+"1"), NewOwner("demo", long+"2")
	if first == second || validation.IsValidLabelValue(first.Name) != nil || validation.IsDNS1123Subdomain(first.Ref().Name) != nil || first.Ref().Name != Name(long+"1") {
		t.Errorf("%s and %s", first, second)
	}
}

func FuzzDecode(f *testing.F) {
	f.Add(version1)
	f.Fuzz(func(t *testing.T, text string) {
		inv, err := decode(plain(text))
		if err != nil {
			return
		}
		for _, entry := range inv.Entries {
			if inv.Find(entry.ID()) == nil {
				t.Errorf("%s cannot be found", entry.Ref)
			}
		}
	})
}
