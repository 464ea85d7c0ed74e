package store

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

var (
	someStatuses = []string{Running, Waiting, Succeeded, Failed, Cancelled}
	someNames    = []string{"", "a", "o'b", "乙"}
)

func drawFilter(r *rapid.T) Filter {
	name := rapid.SampledFrom(append([]string{"", ""}, someNames...))
	return Filter{
		Status: rapid.SampledFrom(append([]string{"", ""}, someStatuses...)).Draw(r, "status"),
		Caller: name.Draw(r, "caller"), Session: name.Draw(r, "session"), Title: name.Draw(r, "title"),
		User: rapid.Ptr(name, true).Draw(r, "user"), Limit: rapid.IntRange(0, 5).Draw(r, "limit"),
		Before: rapid.SampledFrom([]string{"", "0600"}).Draw(r, "before"),
	}
}

func TestListFilters(t *testing.T) {
	s := open(t, newDir(t))
	var all []Run
	for i := range 5 * 256 {
		run := Run{
			ID: fmt.Sprintf("%04d", i), Status: someStatuses[i%5],
			Caller: someNames[i%4], User: someNames[i/4%4], Session: someNames[i/16%4], Title: someNames[i/64%4],
		}
		ended(t, s, Start{Run: run}, run.Status)
		all = append(all, run)
	}
	rapid.Check(t, func(r *rapid.T) {
		f := drawFilter(r)
		fits := func(want, got string) bool { return want == "" || want == got }
		var want []string
		for _, run := range slices.Backward(all) {
			if fits(f.Status, run.Status) && fits(f.Caller, run.Caller) && fits(f.Session, run.Session) && fits(f.Title, run.Title) &&
				(f.User == nil || *f.User == run.User) && (f.Before == "" || run.ID < f.Before) && (f.Limit == 0 || len(want) < f.Limit) {
				want = append(want, run.ID)
			}
		}
		if got := ids(t, s, f); !slices.Equal(got, want) {
			r.Fatalf("got %v, want %v", got, want)
		}
	})
}

func TestListFindsRunsByPartOfAText(t *testing.T) {
	s := open(t, newDir(t))
	for _, run := range []Run{
		{ID: "01", Title: "Refund order A1001", Caller: "support-bot", User: "Émile"},
		{ID: "02", Title: "给订单退款 50%!", Caller: "local", Session: "week_one"},
		{ID: "03", Title: "give 500", Caller: "local", Session: "weekXone"},
	} {
		ended(t, s, Start{Run: run}, Succeeded)
	}
	for _, words := range []string{"first C7", "A1002 C7"} {
		l := must(s.Take(t.Context(), "03"))
		l.SetSearchTerms(SearchTerms{Values: strings.Fields(words)})
		check(t, l.Finish(t.Context(), Waiting, true))
	}
	check(t, must(s.Take(t.Context(), "03")).GiveBack(t.Context()))
	for match, want := range map[string]string{
		"a100": "03 01", "c7 give": "03", "first": "",
		"a100 REFUND": "01", "Émil": "01", "bot": "01", "退款": "02", "50%": "02", "%!": "02", "k_o": "02", "week": "03 02", "refund local": "",
	} {
		if got := strings.Join(ids(t, s, Filter{Match: match}), " "); got != want {
			t.Errorf("%q finds %q, want %q", match, got, want)
		}
	}
}

// A list that sorts, or that looks for something rare by scanning, slows down as the journal grows.
func TestListUsesAnIndex(t *testing.T) {
	dir := newDir(t)
	ended(t, open(t, dir), named("a"), Succeeded)
	db := raw(t, dir)
	rapid.Check(t, func(r *rapid.T) {
		f := drawFilter(r)
		f.Orphaned = rapid.Bool().Draw(r, "orphaned")
		query, args := f.query()
		steps := must(db.Query("EXPLAIN QUERY PLAN "+query, args...))
		defer steps.Close()
		var plan, step string
		for steps.Next() {
			check(t, steps.Scan(new(int), new(int), new(int), &step))
			plan += step
		}
		rare := f.Caller+f.Session+f.Title != "" || f.Orphaned || f.User != nil && *f.User != "" || f.Status != "" && f.Status != Succeeded
		if strings.Contains(plan, "TEMP") || rare != strings.Contains(plan, "SEARCH runs USING INDEX runs_") {
			r.Fatalf("%s\n%s", query, plan)
		}
	})
}

func TestResolve(t *testing.T) {
	ctx, s := t.Context(), open(t, newDir(t))
	for _, id := range []string{"ab", "abc", "abd1", "b"} {
		ended(t, s, named(id), Succeeded)
	}
	for prefix, want := range map[string]string{"ab": "ab", "abd": "abd1", "b": "b"} {
		equal(t, must(s.Resolve(ctx, prefix)), want)
	}
	wantErr(t, errOf(s.Resolve(ctx, "a")), ErrAmbiguous)
	for _, prefix := range []string{"", "%", "a_", "*", "abd12", "\xff"} {
		wantErr(t, errOf(s.Resolve(ctx, prefix)), ErrNotFound)
	}
}

func TestAnOuterSearchPassesOverTheKeysInsideCards(t *testing.T) {
	s := open(t, newDir(t))
	ended(t, s, Start{Run: Run{ID: "1", Title: "loan"}}, Succeeded)
	l := begin(t, s, Start{Run: Run{ID: "2", Title: "loan"}})
	l.SetSearchTerms(SearchTerms{Values: []string{"red\ncar", "R6"}, Keys: []string{"open"}, InnerKeys: []string{"LN-1\nx", "LN-2"}})
	check(t, l.Finish(t.Context(), Succeeded, true))
	equal(t, must(s.InputValues(t.Context(), "2")), []string{"red car", "R6"})
	equal(t, ids(t, s, Filter{Match: "r6 open ln-1 ln-2"}), []string{"2"})
	for match, want := range map[string]string{"loan": "2 1", "r6 open": "2", "ln-1": "", "ln-2": ""} {
		equal(t, strings.Join(ids(t, s, Filter{Match: match, OuterOnly: true}), " "), want)
	}
}
