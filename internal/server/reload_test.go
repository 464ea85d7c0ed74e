package server

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
)

var reloads = flag.Int("reloads", 10, "how many reloads TestReloadsUnderLoad makes")

func TestABrokenEditIsHeldBackAndLogged(t *testing.T) {
	t.Parallel()
	s := start(t, siteOptions{})
	holds(t, s.edit("shop/cached.yaml", "handler", "handlr"), "reload_held", "cached.yaml", "handlr")
	s.call("bot", "shop.cached", "").is(200, `"output":1`)
	holds(t, s.edit("skillrun.yaml", "skills:", "skils:"), "reload_held")
	s.call("bot", "shop.cached", "").is(200, `"output":1`)
}

// Every edit changes part, which a run calls before and after a pause. A swap of the folder changes both cards' era.
func TestReloadsUnderLoad(t *testing.T) {
	t.Parallel()
	const whole = `-- whole.yaml --
name: whole
description: Calls part twice.
handler: {workflow: {steps: [{id: a, skill: part, with: {n: 1}}, {skill: nap, after: a}, {id: b, skill: part, with: {n: 2}, after: nap}]}}
result: {same: '${{ steps.a.edit == steps.b.edit && steps.a.era == %d && steps.b.era == %[1]d }}', edit: '${{ steps.a.edit }}'}
-- nap.yaml --
{name: nap, description: Pauses., handler: {builtin: nap}}
`
	base, era, name := t.TempDir(), 0, "part.yaml"
	root := filepath.Join(base, "current")
	part := func(edit int) string {
		return fmt.Sprintf(
			"-- %s --\n{name: part, description: Tells its age., extra_input: drop, handler: {value: {era: %d, edit: %d}}}\n",
			name,
			era,
			edit,
		)
	}
	swap := func(edit int) {
		era = edit
		folder := filepath.Join(base, fmt.Sprint(edit))
		writeFiles(t, folder, fmt.Sprintf(whole, era)+part(edit))
		if err := os.Symlink(folder, root+".new"); err != nil {
			t.Skip(err)
		}
		must(t, os.Rename(root+".new", root))
	}
	swap(0)
	s := start(t, siteOptions{dir: root})
	var done atomic.Bool
	var calls atomic.Int64
	var load sync.WaitGroup
	defer func() { done.Store(true); load.Wait(); t.Logf("%d reloads, %d calls", *reloads, calls.Load()) }()
	for range 4 {
		load.Go(func() {
			for ; !done.Load() && !t.Failed(); calls.Add(1) {
				s.call("owner", "whole", "").is(200, `"same":true`)
			}
		})
	}
	for edit := 1; edit <= *reloads && !t.Failed(); edit++ {
		want := "msg=reload "
		switch edit % 5 {
		case 0:
			swap(edit)
		case 1:
			old := name
			name = fmt.Sprintf("part%d.yaml", edit)
			must(t, os.Rename(filepath.Join(root, old), filepath.Join(root, name)))
		case 2:
			writeFiles(t, root, part(edit)[:len(name)+30])
			want = "msg=reload_held "
		default:
			writeFiles(t, root, part(edit))
		}
		// A file that was seen half written is held back first.
		for line := ""; !strings.Contains(line, want); {
			line = <-s.reloads
		}
		if edit%5 == 0 || edit%5 > 2 {
			s.call("owner", "whole", "").is(200, fmt.Sprintf(`"edit":%d,"same":true`, edit))
		}
	}
}
