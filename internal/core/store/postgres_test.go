package store

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"net"
	"os"
	"reflect"
	"runtime"
	"strings"
	"testing"
	"testing/iotest"
	"testing/synctest"
	"time"

	"skillrun/internal/dev/testserver"
)

// TestPostgres holds PostgreSQL to the tests that say nothing of SQLite's files, and to what only it does.
func TestPostgres(t *testing.T) {
	server, addresses, local := testserver.Postgres(t), map[string]string{}, openIn
	defer func() { openIn = local }()
	openIn = func(t testing.TB, dir string) *Store {
		if addresses[dir] == "" {
			addresses[dir] = server.NewDatabase(t)
		}
		return must(OpenPostgres(addresses[dir], dir))
	}
	for _, test := range []func(*testing.T){
		TestARunIsReadBackByTheNextProcess, TestOneHolderAtATime, TestMail, TestListFilters, TestListFindsRunsByPartOfAText, TestResolve,
		TestRecordsKeepTheirOrder, TestAFinishedLogTakesNothingMore, TestACancelledRunIsStillRecorded, TestManyRunsAtOnce,
		TestARepeatedIDSpoilsNoOtherRun, TestIdempotencyKeys, TestPrune, TestSessions, TestASwitchIsSeenAtTheNextCall,
		TestStats, TestAnOrderIsBegunOnce, TestSeizing, TestACommitWhoseAnswerWasLostIsNotRepeated, sharesRates, keepsFiles, refusesANewerFormat, takesAnyText,
		TestQuotasAreCountedOnceForEachOwner, goesByTheServersClock, overridesAsynchronousCommits, givesUpOnSilence, isProbedWhereItIs,
		TestReplicasThatRaceStayExact, TestAnEventAndItsWaitNeverMissEachOther, goesOnBesideAStalledReplica,
		TestAStopReachesOnlyTheLeaseThatItWasMeantFor, TestOneOfTheReplicasThatRaceGetsACheckLock,
		TestCheckLocksAreTakenTogetherAndTellOfEarlierHolders, TestReplicasThatKnowACardByDifferentIDsStayExact,
		TestAnOuterSearchPassesOverTheKeysInsideCards, TestAnAgentThatHasNoConversationLeftIsKnownByItsTokens,
		TestUnclaimedEventsAreFoundByTopicAndCounted,
	} {
		name := runtime.FuncForPC(reflect.ValueOf(test).Pointer()).Name()
		t.Run(name[strings.LastIndex(name, ".")+1:], test)
	}
	t.Run("outlasts a crash of the server", func(t *testing.T) {
		s := open(t, newDir(t))
		l := begin(t, s, named("1"))
		add(l, "1")
		check(t, l.Sync(t.Context()))
		server.Kill()
		add(l, "2")
		err := l.Sync(t.Context())
		wantErr(t, err, errUnreachable)
		equal(t, strings.Contains(err.Error(), testserver.Password), false)
		server.Start()
		check(t, l.Finish(t.Context(), Succeeded, true))
		server.Kill()
		server.Start()
		wantRecords(t, s, "1", "1", "2")
	})
}

func sharesRates(t *testing.T) {
	dir := newDir(t)
	a, b := open(t, dir), open(t, dir)
	hours := func(s *Store, patience time.Duration) time.Duration {
		return must(s.Pace(t.Context(), "pay", 2, time.Hour, patience)).Round(time.Hour) / time.Hour
	}
	const long = 9 * time.Hour
	equal(
		t,
		[]time.Duration{hours(a, 0), hours(b, 0), hours(a, 0), hours(b, long), hours(a, long), hours(b, long)},
		[]time.Duration{0, 0, 1, 1, 1, 2},
	)
}

func keepsFiles(t *testing.T) {
	ctx, dir := t.Context(), newDir(t)
	here, there := Blobs{open(t, dir)}, Blobs{open(t, dir)}
	for _, size := range []int{0, 5, blobPart, 2*blobPart + 1} {
		content := bytes.Repeat([]byte("abcdefg"), size)[:size]
		ref := must(here.Put(ctx, "ana", bytes.NewReader(content)))
		file, gotSize, err := there.Open(ctx, "ana", ref)
		check(t, err)
		equal(t, gotSize == int64(size) && bytes.Equal(must(io.ReadAll(file)), content), true)
		_, _, err = there.Open(ctx, "bo", ref)
		wantErr(t, err, fs.ErrNotExist)
	}
	_, err := here.Put(ctx, "ana", io.MultiReader(strings.NewReader("half"), iotest.ErrReader(io.ErrUnexpectedEOF)))
	equal(t, errors.Is(err, io.ErrUnexpectedEOF) && rows(t, here.Store, "blobs") == 4, true)

	must(there.Store.Prune(ctx, time.Hour))
	equal(t, rows(t, here.Store, "blobs"), 4)
	running := begin(t, here.Store, named(NewID(time.Now())))
	check(t, running.Sync(ctx))
	must(there.Store.Prune(ctx, 0))
	equal(t, rows(t, here.Store, "blobs"), 4) // the run may have been given them
	check(t, running.Finish(ctx, Succeeded, true))
	must(there.Store.Prune(ctx, 0))
	equal(t, rows(t, here.Store, "blob_parts"), 0)
}

func refusesANewerFormat(t *testing.T) {
	dir := newDir(t)
	s := open(t, dir)
	check(t, s.write(t.Context(), synced, func(c *conn) error { return c.exec("UPDATE format SET version = 99") }))
	wantErr(t, s.SetSwitch(t.Context(), "pay", "disabled"), errNewer)
	wantErr(t, errOf(open(t, dir).List(t.Context(), Filter{})), errNewer)
}

func takesAnyText(t *testing.T) {
	s := open(t, newDir(t))
	ended(t, s, Start{Run: Run{ID: "1", Title: "a\x00\xff?"}}, Succeeded)
	equal(t, must(s.Read(t.Context(), "1")).Title, "a\uFFFD\uFFFD?")
}

// goesByTheServersClock has a machine whose clock is decades behind hold a run and a key, and cache a result.
func goesByTheServersClock(t *testing.T) {
	ctx, dir := t.Context(), newDir(t)
	s := open(t, dir)
	age := func(query string, by time.Duration) {
		check(t, s.write(ctx, synced, func(c *conn) error { return c.exec(query, int64(by)) }))
	}
	var beat int64
	synctest.Test(t, func(t *testing.T) {
		behind := open(t, dir)
		behind.CachePut("rate", []byte("7"), time.Hour)
		check(t, begin(t, behind, named("a")).Sync(t.Context()))
		equal(t, must(behind.Claim(t.Context(), OnceKey{Skill: "pay", Key: "key"}, "first", time.Hour)), "")
		check(t, behind.db.query(t.Context(), func(c *conn) error { return errOf(c.one("SELECT beat FROM holders", nil, &beat)) }))
	})
	isCached := func(s *Store) bool {
		_, _, found, err := s.CacheGet(ctx, "rate", time.Minute)
		return must(found, err)
	}
	equal(t, isCached(s), true)
	age("UPDATE cache SET stored = stored - ?", time.Minute)
	equal(t, isCached(s), false)
	equal(t, time.Since(fromNanos(beat)) < time.Hour, true)
	equal(t, must(s.Claim(ctx, OnceKey{Skill: "pay", Key: "key"}, "second", time.Hour)), "first")
	age("UPDATE claims SET expires = expires - ?", time.Hour)
	equal(t, must(s.Claim(ctx, OnceKey{Skill: "pay", Key: "key"}, "second", time.Hour)), "")

	distant := open(t, dir)
	old := begin(t, distant, named("b"))
	check(t, old.Sync(ctx))
	check(t, os.Remove(distant.owner.lock.Path()))
	wantErr(t, errOf(s.Take(ctx, "b")), ErrHeld)
	age("UPDATE holders SET beat = beat - ?", heartbeatTimeout)
	must(s.Take(ctx, "b"))
	add(old, "stale")
	wantErr(t, old.Sync(ctx), ErrLeaseLost)
}

func givesUpOnSilence(t *testing.T) {
	s := open(t, newDir(t))
	config := s.db.backend.(*postgres).config
	config.DialFunc = withPatience(new(net.Dialer).DialContext, time.Second)
	wantErr(t, s.db.query(t.Context(), func(c *conn) error { return c.script("SELECT pg_sleep(30)") }), errUnreachable)
	check(t, s.db.query(t.Context(), func(c *conn) error { return c.script("SELECT 1") }))
}

func overridesAsynchronousCommits(t *testing.T) {
	for given, want := range map[string]string{"off": "on", "remote_apply": "remote_apply"} {
		s, got := open(t, newDir(t)), ""
		s.db.backend.(*postgres).config.RuntimeParams["synchronous_commit"] = given
		check(t, s.db.query(t.Context(), func(c *conn) error { return errOf(c.one("SHOW synchronous_commit", nil, &got)) }))
		equal(t, got, want)
	}
}

func TestAWaitForALockInsideTheServerUsesPatienceUp(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		tries, d := 0, &database{backend: &postgres{}}
		wantErr(t, d.retryWhileLocked(t.Context(), func() error {
			tries++
			time.Sleep(lockWait)
			return &Error{Kind: errLocked}
		}), errLocked)
		equal(t, tries, 1)
	})
}
