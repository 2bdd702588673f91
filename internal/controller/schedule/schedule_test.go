package schedule

import (
	"slices"
	"testing"
	"testing/synctest"
	"time"
)

func TestFailuresBackOffUpToThePeriodAndNewInputsStartAgain(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var s Schedule
		fail := func(inputs string) time.Duration {
			if !s.Due(inputs) {
				t.Fatal("not due after the wait that it asked for")
			}
			s.Begin(inputs, 10*time.Second)
			s.Fail()
			wait := s.Result(0).RequeueAfter
			if s.Due(inputs) {
				t.Fatal("due again at once")
			}
			time.Sleep(wait)
			return wait / time.Second
		}
		waits := []time.Duration{fail("a"), fail("a"), fail("a"), fail("a"), fail("a"), fail("b")}
		if want := []time.Duration{1, 2, 4, 8, 10, 1}; !slices.Equal(waits, want) {
			t.Errorf("waits = %d, want %d", waits, want)
		}
		for range 100 {
			if wait := fail("b"); wait < 1 || wait > 10 {
				t.Fatalf("waits %d s", wait)
			}
		}
	})
}
