//go:build unix

package store

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"
)

var (
	benchRecord  = []byte(`{"event":"done","path":"step","output":"` + strings.Repeat("x", 100) + `"}`)
	benchSources = NewSources(map[string][]byte{"a/b.yaml": []byte(strings.Repeat("# a card\n", 100))})
)

// reportCPU reports the processor time of all goroutines, which a busy machine changes less than the time that passes.
func reportCPU(b *testing.B) func() {
	used := func() int64 {
		var usage syscall.Rusage
		check(b, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
		return usage.Utime.Nano() + usage.Stime.Nano()
	}
	before := used()
	b.ResetTimer()
	return func() { b.ReportMetric(float64(used()-before)/float64(b.N), "cpu-ns/op") }
}

// oneCallRun is the n-th of a server's runs: one read of one of ten skills.
func oneCallRun(b *testing.B, s *Store, at time.Time, n int) {
	skill := "shop.skill_" + "0123456789"[n%10:][:1]
	l, _, err := s.Begin(b.Context(), Start{
		Run:    Run{ID: NewID(at), Caller: "bot", Title: skill, TraceID: "4bf92f3577b34da6a3ce929d0e0e4736", Started: at, Served: true},
		Header: benchRecord, Sources: benchSources,
	})
	if err == nil {
		for range 3 {
			l.Append(benchRecord)
		}
		l.Count(Call{Skill: skill, Version: "1.0.0", At: at, Duration: time.Duration(n%997) * time.Millisecond})
		l.SetSearchTerms(SearchTerms{Values: []string{"A1002", "Desk lamp", "2027-01-04"}})
		err = l.Finish(b.Context(), Succeeded, false)
	}
	if err != nil {
		b.Error(err)
	}
}

func spread(n int, do func(int)) {
	var workers sync.WaitGroup
	for first := range 32 {
		workers.Go(func() {
			for i := first; i < n; i += 32 {
				do(i)
			}
		})
	}
	workers.Wait()
}

func benchStore(b *testing.B) (*Store, *Log) {
	s := open(b, newDir(b))
	l := begin(b, s, named("bench"))
	check(b, l.Sync(b.Context()))
	return s, l
}

func BenchmarkServedRun(b *testing.B) {
	s, _ := benchStore(b)
	defer reportCPU(b)()
	spread(b.N, func(n int) { oneCallRun(b, s, time.Now(), n) })
	check(b, s.flush(b.Context()))
}

func BenchmarkReadStep(b *testing.B) {
	_, l := benchStore(b)
	defer reportCPU(b)()
	for range b.N {
		l.Append(benchRecord)
		l.Append(benchRecord)
		l.Count(Call{Skill: "shop.find"})
	}
	check(b, l.Flush(b.Context()))
}

func writeStep(b *testing.B, l *Log) {
	l.Append(benchRecord)
	check(b, l.Sync(b.Context()))
	l.Append(benchRecord)
	l.Count(Call{Skill: "shop.buy"})
	check(b, l.Flush(b.Context()))
}

func BenchmarkWriteStep(b *testing.B) {
	_, l := benchStore(b)
	defer reportCPU(b)()
	for range b.N {
		writeStep(b, l)
	}
}

func BenchmarkWriteStepsAtOnce(b *testing.B) {
	_, l := benchStore(b)
	defer reportCPU(b)()
	spread(b.N, func(int) { writeStep(b, l) })
}

// BenchmarkFsync is the floor under a write step.
func BenchmarkFsync(b *testing.B) {
	file := must(os.Create(filepath.Join(b.TempDir(), "file")))
	defer file.Close()
	for b.Loop() {
		must(file.WriteAt(benchRecord, 0))
		check(b, file.Sync())
	}
}

func BenchmarkCommand(b *testing.B) {
	command := func(b *testing.B, dir string) {
		s := Open(dir)
		must(s.Switches(b.Context()))
		oneCallRun(b, s, time.Now(), 0)
		check(b, s.Close())
	}
	b.Run("first", func(b *testing.B) {
		defer reportCPU(b)()
		for range b.N {
			command(b, newDir(b))
		}
	})
	b.Run("later", func(b *testing.B) {
		dir := newDir(b)
		command(b, dir)
		defer reportCPU(b)()
		for range b.N {
			command(b, dir)
		}
	})
	b.Run("pruning", func(b *testing.B) {
		dir := newDir(b)
		s := Open(dir)
		s.pruneAt = time.Now().Add(time.Hour)
		for n := range b.N * prunePiece {
			oneCallRun(b, s, time.Now().Add(-2*KeepRuns), n)
		}
		check(b, s.Close())
		execute(b, dir, "UPDATE runs SET ended = started")
		defer reportCPU(b)()
		for range b.N {
			command(b, dir)
		}
	})
}

func BenchmarkSwitches(b *testing.B) {
	s, _ := benchStore(b)
	ctx := b.Context()
	check(b, s.SetSwitch(ctx, "shop.buy", "disabled"))
	for b.Loop() {
		must(s.Switches(ctx))
	}
}

// BenchmarkQueries times queries on calls that are spread over four weeks.
func BenchmarkQueries(b *testing.B) {
	const weeks = 28 * 24 * time.Hour
	for _, calls := range []int{1000, 1000000} {
		b.Run(fmt.Sprint(calls), func(b *testing.B) {
			s, _ := benchStore(b)
			first := time.Now().Add(-weeks)
			for n := range calls {
				oneCallRun(b, s, first.Add(weeks/time.Duration(calls)*time.Duration(n)), n)
			}
			check(b, s.flush(b.Context()))
			for _, query := range []struct {
				name   string
				filter any
			}{
				{"list", Filter{Limit: 50}},
				{"list-skill", Filter{Title: "shop.skill_3", Limit: 50}},
				{"list-rare-caller", Filter{Caller: "nobody", Limit: 50}},
				{"list-no-match", Filter{Match: "absent", Limit: 50}},
				{"list-waiting", Filter{Status: Waiting, Caller: "bot", Limit: 50}},
				{"stats", StatsFilter{}},
				{"stats-week", StatsFilter{Since: time.Now().Add(-weeks / 4)}},
			} {
				b.Run(query.name, func(b *testing.B) {
					for b.Loop() {
						switch f := query.filter.(type) {
						case Filter:
							must(s.List(b.Context(), f))
						case StatsFilter:
							must(s.Stats(b.Context(), f))
						}
					}
				})
			}
		})
	}
}
