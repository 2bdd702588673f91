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

func TestAfterARestartASyncKeepsItsTimeAndOverdueOnesAreSpreadOut(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		for _, c := range []struct{ age, period, earliest, latest time.Duration }{
			{age: 10 * time.Minute, period: time.Hour, earliest: 50 * time.Minute, latest: 50 * time.Minute},
			{age: 2 * time.Hour, period: time.Hour, earliest: 150 * time.Second, latest: 5 * time.Minute},
			{age: 9 * time.Minute, period: 30 * time.Second, earliest: 15 * time.Second, latest: 30 * time.Second},
			// The earlier controller's clock was ahead.
			{age: -time.Hour, period: 10 * time.Minute, earliest: 10 * time.Minute, latest: 10 * time.Minute},
		} {
			var s Schedule
			s.Resume("same", time.Now().Add(-c.age), c.period)
			if s.Due("same") || !s.Due("changed") {
				t.Errorf("%+v: only other inputs should be due at once", c)
			}
			if wait := s.Result(0).RequeueAfter; wait < c.earliest || wait > c.latest {
				t.Errorf("%+v: it waits %v", c, wait)
			}
		}
	})
}

func TestFailuresThatCouldNotBeReportedDoNotLengthenTheBackoff(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var s Schedule
		for range 10 {
			s.Begin("same", time.Hour)
			s.Fail()
			s.Expire()
		}
		s.Begin("same", time.Hour)
		s.Fail()
		if wait := s.Result(0).RequeueAfter; wait != time.Second {
			t.Errorf("it waits %v", wait)
		}
	})
}
