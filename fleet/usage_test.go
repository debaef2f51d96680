package fleet

import (
	"fmt"
	"testing"
	"time"
	_ "time/tzdata"
)

func TestUsageKeysPeriodsInTheZone(t *testing.T) {
	kathmandu := time.FixedZone("", (5*60+45)*60)
	monday := time.Date(2027, 2, 1, 0, 0, 0, 0, kathmandu)
	for by, want := range map[Grouping]string{
		ByHour: "2027-01-31 23:00=1 2027-02-01 00:00=2 ", ByDay: "2027-01-31=1 2027-02-01=2 ",
		ByWeek: "2027-01-25=1 2027-02-01=2 ", ByMonth: "2027-01=1 2027-02=2 ",
	} {
		tally := NewTally(UsageQuery{By: by, Zone: ZoneOf(monday)})
		for _, after := range []time.Duration{-time.Millisecond, 0, time.Hour - time.Millisecond} {
			tally.Add(&Spender{}, &Charge{AtMilli: monday.Add(after).UnixMilli(), SafeUSD: 1})
		}
		got := ""
		for _, row := range tally.Usage().Rows {
			got += fmt.Sprint(row.Key, "=", row.USD, " ")
		}
		if got != want {
			t.Errorf("by %s: got %q, want %q", by, got, want)
		}
	}
}

func TestAZoneShowsWhatItsLocationDoes(t *testing.T) {
	for _, name := range []string{"UTC", "America/New_York", "Australia/Lord_Howe", "Africa/Casablanca"} {
		location, err := time.LoadLocation(name)
		if err != nil {
			t.Fatal(err)
		}
		now := time.Date(2029, 6, 1, 0, 0, 0, 0, location)
		zone := ZoneOf(now)
		for at := now.AddDate(-6, 0, 0); at.Before(now); at = at.Add(90 * time.Minute) {
			if got, want := zone.Clock(at).Format(time.DateTime), at.Format(time.DateTime); got != want {
				t.Fatalf("%s shows %s, want %s", name, got, want)
			}
		}
	}
}

func TestADayWhoseMidnightIsSkippedBeginsAtOne(t *testing.T) {
	santiago, _ := time.LoadLocation("America/Santiago")
	start, _ := ParseDay(time.DateOnly, "2026-09-06", santiago)
	if start.Format(time.DateTime) != "2026-09-06 01:00:00" {
		t.Error(start)
	}
}
