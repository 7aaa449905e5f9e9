package aggregate

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

func folderOf(t *testing.T, files map[string]string) Folder {
	t.Helper()
	dir := t.TempDir()
	for name, content := range files {
		must(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600))
	}
	return Read(dir)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

var friday = time.Date(2026, time.February, 6, 10, 7, 0, 0, time.UTC)

func TestSchedulesMeanWhatTheyMeanToPgCron(t *testing.T) {
	for schedule, want := range map[string]string{
		"*/30 * * * *": "02-06 10:30:00",
		"@daily":       "02-07 00:00:00",
		"20 seconds":   "02-06 10:07:20",
		"0 9 * * 7":    "02-08 09:00:00",
		"0 9 * * 6-7":  "02-07 09:00:00",
		"0 9 * * mon":  "02-09 09:00:00",
		"0 12 $ * *":   "02-28 12:00:00",
	} {
		when, err := parseSchedule(schedule)
		must(t, err)
		if got := when.Next(friday).Format("01-02 15:04:05"); got != want {
			t.Errorf("%q fires at %s, want %s", schedule, got, want)
		}
	}
	for _, bad := range []string{"", "hourly", "61 * * * *", "* * * *", "0 seconds", "TZ=UTC", "* * * * * *"} {
		if _, err := parseSchedule(bad); err == nil {
			t.Errorf("%q was accepted", bad)
		}
	}
}

func FuzzSchedule(f *testing.F) {
	for _, seed := range []string{"*/30 * * * *", "0 12 $ 2 *", "1 1 * * 1-7", "@every 1s", "5 seconds"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, schedule string) {
		if when, err := parseSchedule(schedule); err == nil {
			if next := when.Next(friday); !next.IsZero() && !next.After(friday) {
				t.Fatalf("fires at %s, in the past", next)
			}
		}
	})
}

func TestReadTakesFilesAsTheyAreSaved(t *testing.T) {
	f := folderOf(t, map[string]string{
		"b.SQL":               "\xff\xfeS\x00E\x00L\x00",
		"a.sql":               "\ufeffSEL",
		"010_chain_daily.sql": "",
		"._a.sql":             "\x00\x05",
		"a.sql~":              "old",
		"latin1.sql":          "-- caf\xe9",
		"huge.sql":            strings.Repeat(" ", maxScriptBytes+1),
		scheduleFile:          "\ufeffrefresh:\r\n  good: {sql: SELECT 1, schedule: '@daily'}\r\n  bad: {sql: SELECT 1, schedule: often}\r\n  idle: {schedule: '@daily'}\r\n",
	})
	var got []string
	for _, s := range f.Scripts {
		got = append(got, s.Name+":"+s.SQL[:min(len(s.SQL), 3)])
	}
	if want := []string{"010_chain_daily.sql:", "020_provider_monthly.sql:-- ", "a.sql:SEL", "b.SQL:SEL"}; !slices.Equal(got, want) {
		t.Errorf("scripts %q, want %q", got, want)
	}
	if len(f.Jobs) != 1 || f.Jobs[0].Name != "good" || f.listsJobs {
		t.Errorf("jobs %v, complete %v", f.Jobs, f.listsJobs)
	}
	want := []string{"huge.sql: larger than", "latin1.sql: not UTF-8", `refresh.bad: schedule "often"`, "refresh.idle: has no sql"}
	if !slices.EqualFunc(f.Problems, want, strings.Contains) {
		t.Errorf("problems %q, want %q", f.Problems, want)
	}
}

func TestReadWithoutAFolder(t *testing.T) {
	if f := Read(""); len(f.Scripts) != 0 {
		t.Errorf("no folder gave %v", f.Scripts)
	}
	absent, checkout := Read(filepath.Join(t.TempDir(), "absent")), Read("../../aggregates")
	if len(absent.Scripts) == 0 || !slices.Equal(absent.Scripts, checkout.Scripts) {
		t.Errorf("an absent folder gave %v, the checkout's %v", absent.Scripts, checkout.Scripts)
	}
	if len(absent.Warnings) != 1 || !strings.Contains(absent.Warnings[0], "absent does not exist") {
		t.Errorf("a folder that was asked for and is absent gave the warnings %q", absent.Warnings)
	}
	if faults := slices.Concat(absent.Problems, checkout.Problems, checkout.Warnings, Read("./aggregates").Warnings); len(faults) > 0 {
		t.Errorf("faults: %q", faults)
	}
}
