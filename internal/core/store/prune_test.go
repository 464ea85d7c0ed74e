package store

import (
	"fmt"
	"math"
	"os"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func TestPrune(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, s := t.Context(), open(t, newDir(t))
		kept := map[string][]byte{"shared.yaml": []byte("shared"), "new.yaml": []byte("new")}
		old := NewSources(map[string][]byte{"shared.yaml": []byte("shared"), "copy.yaml": []byte("shared"), "old.yaml": []byte("old")})
		keyed := Start{Run: Run{ID: "1"}, Sources: old, Key: "k"}
		ended(t, s, keyed, Succeeded, "1")
		ended(t, s, Start{Run: Run{ID: "2"}, Sources: old}, Failed, "1")
		ended(t, s, Start{Run: Run{ID: "3"}, Sources: NewSources(kept)}, Cancelled)
		ended(t, s, Start{Run: Run{ID: "4", Session: "read"}, Sources: NewSources(kept)}, Waiting)
		ended(t, s, named("5"), Running)
		searchable := must(s.Take(ctx, "3"))
		searchable.SetSearchTerms(SearchTerms{Values: []string{"A1002"}})
		check(t, searchable.Finish(ctx, Cancelled, true))
		equal(t, rows(t, s, "run_inputs"), 1)
		long := begin(t, s, named("6"))
		for _, id := range []string{"idle", "read", "written"} {
			check(t, s.Remember(ctx, Session{ID: id}, "early", []byte("1")))
		}
		equal(t, rows(t, s, "files"), 3)

		time.Sleep(time.Hour)
		check(t, long.Finish(ctx, Succeeded, true))
		ended(t, s, named("7"), Succeeded)
		check(t, s.Remember(ctx, Session{ID: "written"}, "late", []byte("1")))
		equal(t, must(s.Prune(ctx, math.MaxInt64)), 0)
		equal(t, must(s.Prune(ctx, time.Minute)), 3)

		equal(t, ids(t, s, Filter{}), []string{"7", "6", "5", "4"})
		equal(t, must(s.Files(ctx, "4")), kept)
		for table, want := range map[string]int{"files": 2, "source_paths": 2, "sources": 1, "chunks": 0, "run_inputs": 0} {
			equal(t, rows(t, s, table), want)
		}
		for id, want := range map[string]int{"idle": 0, "read": 1, "written": 2} {
			equal(t, len(must(s.Recall(ctx, Session{ID: id}))), want)
		}

		// The key is free, and sources that were pruned are stored again.
		begin(t, s, keyed)
		equal(t, string(must(s.Files(ctx, "1"))["old.yaml"]), "old")
	})
}

func TestOldRunsGoByThemselvesInPieces(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		dir := newDir(t)
		// command journals some runs as one process, and returns how many the journal then has.
		command := func(runs int) int {
			s := Open(dir)
			for range runs {
				ended(t, s, named(NewID(time.Now())), Succeeded)
			}
			check(t, s.Close())
			return rows(t, open(t, dir), "runs")
		}
		equal(t, command(prunePiece+10), prunePiece+10)
		time.Sleep(KeepRuns - time.Minute)
		equal(t, command(1), prunePiece+11)
		time.Sleep(30 * time.Minute)
		equal(t, command(1), prunePiece+12) // the last look was under an hour ago
		time.Sleep(30 * time.Minute)
		equal(t, command(0), prunePiece+12) // a command that writes nothing prunes nothing
		equal(t, command(1), 13)
		equal(t, command(1), 4)

		server := open(t, dir)
		time.Sleep(KeepRuns + time.Hour)
		ended(t, server, named(NewID(time.Now())), Succeeded)
		time.Sleep(time.Second)
		equal(t, rows(t, server, "runs"), 1)
	})
}

func TestPruneGivesSpaceBack(t *testing.T) {
	dir := newDir(t)
	s := open(t, dir)
	for i := range 2500 {
		ended(t, s, named(fmt.Sprint(i)), Succeeded, strings.Repeat("x", 4000))
	}
	equal(t, must(s.Prune(t.Context(), 0)), 2500)
	check(t, s.Close())
	size, fresh := must(os.Stat(journal(dir))).Size(), must(os.Stat(journal(usedJournal(t)))).Size()
	if size > fresh+16<<10 {
		t.Errorf("the empty journal has %d bytes, and a new one %d", size, fresh)
	}
}
