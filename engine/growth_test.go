package engine

import (
	"context"
	"fmt"
	"runtime"
	"strings"
	"testing"

	"skillrun/engine/skill"
	"skillrun/internal/base/files"
	"skillrun/internal/base/value"
	"skillrun/internal/core/dag"
)

// expectLinearWork counts allocations, which unlike time do not depend on the machine's load.
func expectLinearWork(t *testing.T, size int, work func(size int)) {
	t.Helper()
	allocations := func(size int) float64 {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		work(size)
		runtime.ReadMemStats(&after)
		return float64(after.Mallocs - before.Mallocs)
	}
	if growth := allocations(4*size) / allocations(size); growth > 8 {
		t.Errorf("four times the input took %.1f times the work", growth)
	}
}

// worldWithSheets has a skill that returns its text as a CSV file, whose rows its card reads.
func worldWithSheets(t *testing.T) *world {
	onlyLocally(t)
	w := journalledWorld(t, "-- write --\neffect: write\n-- sheet --\noutput: {type: array, items: {properties: {id: {type: integer}}}}\n")
	w.Files = &files.Keeper{Store: &files.Folder{Path: t.TempDir()}}
	w.on("sheet", func(ctx context.Context, call *skill.Call) (skill.Response, error) {
		file, err := w.Files.Save(ctx, skill.Caller{}, files.File{Name: "ids.csv"}, strings.NewReader(value.Text(call.Input["text"])), 1<<10)
		return skill.Response{Body: file.Value()}, err
	})
	return w
}

func TestABatchWhoseItemsEachReadAFileTakesLinearWork(t *testing.T) {
	w := worldWithSheets(t)
	expectLinearWork(t, 15, func(size int) {
		w.exec(fmt.Sprintf(`mode: sequential
steps:
- id: each
  for_each: '${{ map(1..%d, {n: #}) }}'
  steps:
  - {id: rows, skill: sheet, with: {text: "id\n${{ item.n }}"}}
  - {id: all, skill: write, with: {rows: '${{ steps.rows }}'}}
  - {id: one, skill: write, for_each: '${{ steps.rows }}'}`, size)).is(dag.Succeeded)
	})
}

func TestAFileThatIsReadLaterDoesNotChangeABatchsRows(t *testing.T) {
	worldWithSheets(t).exec(`steps:
- {id: first, skill: sheet, with: {text: "id\n7"}}
- {id: each, for_each: '${{ steps.first }}', skill: sheet, with: {text: "id\n6\n7"}}
result: ${{ map(outcomes.each, .row) }}`).gives("[2]")
}

func TestAPlanOfManyWritesTakesLinearWork(t *testing.T) {
	onlyLocally(t)
	w := journalledWorld(t, "-- write --\neffect: write\n")
	expectLinearWork(t, 150, func(size int) {
		var steps, outputs strings.Builder
		for i := range size {
			fmt.Fprintf(&steps, "- {id: s%d, skill: write, with: {run: '${{ run.id }}', n: %[1]d}}\n", i)
			fmt.Fprintf(&outputs, "- ${{ steps.s%d.n }}\n", i)
		}
		w.exec("steps:\n" + steps.String() + "result:\n" + outputs.String()).is(dag.Succeeded)
	})
}
