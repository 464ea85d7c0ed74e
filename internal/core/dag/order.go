package dag

import (
	"container/heap"
	"slices"
	"strconv"
	"strings"

	"github.com/dominikbraun/graph"

	"skillrun/engine/skill"
	"skillrun/internal/lang/expr"
)

// mention is one naming of a step by another.
type mention struct {
	id string
	// reads is false for after; needs is true where a null is not provided for.
	reads, needs bool
	// output says that the step's output is read, and not only its outcome.
	output bool
}

func mentionsIn(templates ...*expr.Template) []mention {
	var all []mention
	for _, template := range templates {
		for _, ref := range template.Refs() {
			if ref.Root == "steps" || ref.Root == "outcomes" {
				output := ref.Root == "steps"
				all = append(all, mention{id: ref.Name(), reads: true, needs: output && !ref.Guarded, output: output})
			}
		}
	}
	return all
}

// mentions lists the steps outside it that a step names. What a group's own steps need skips them, not the group.
func mentions(step *skill.Step) []mention {
	all := mentionsIn(step.If, step.ForEach, step.With, step.Value)
	all = append(all, mentionsIn(step.Wait.Templates()...)...)
	for _, name := range step.After {
		all = append(all, mention{id: name.Text})
	}
	if step.Steps == nil {
		return all
	}
	inner, own := mentionsIn(step.Result), map[string]bool{}
	for _, member := range step.Steps {
		inner, own[member.ID] = append(inner, mentions(member)...), true
	}
	for _, m := range inner {
		if !own[m.id] {
			all = append(all, mention{id: m.id, reads: m.reads, output: m.output})
		}
	}
	return all
}

// order draws the block's edges, reports its cycles, and sorts its steps.
func (c *checker) order(block *Block) {
	sorted := true
	for _, step := range block.Steps {
		for _, m := range mentions(step.Step) {
			other := block.Find(m.id)
			if other == nil {
				continue
			}
			if m.needs {
				step.needs = append(step.needs, other)
			}
			if other.block != block {
				continue
			}
			if m.reads {
				step.sources = append(step.sources, other)
			}
			if n := len(other.next); n == 0 || other.next[n-1] != step {
				other.next, step.Waits = append(other.next, step), append(step.Waits, other)
				sorted = sorted && other.Index < step.Index
			}
		}
	}
	if !sorted && !c.reportCycles(block) {
		sortSteps(block)
	}
}

// reportCycles names one cycle, step by step, in each knot of steps that wait for each other.
func (c *checker) reportCycles(block *Block) bool {
	// The library loses a vertex whose key is the zero value, so keys are text.
	key := func(step *Step) string { return strconv.Itoa(step.Index) }
	edges := graph.New(key, graph.Directed())
	for _, step := range block.Steps {
		_ = edges.AddVertex(step) // Keys are distinct.
	}
	for _, step := range block.Steps {
		for _, other := range step.Waits {
			_ = edges.AddEdge(key(step), key(other)) // Both ends exist, and Waits has no repeats.
		}
	}
	components, _ := graph.StronglyConnectedComponents(edges) // It fails only on undirected graphs.
	found := false
	for _, keys := range components {
		knot := make(map[*Step]bool, len(keys))
		first := len(block.Steps)
		for _, k := range keys {
			index, _ := strconv.Atoi(k)
			knot[block.Steps[index]], first = true, min(first, index)
		}
		if start := block.Steps[first]; len(keys) > 1 || slices.Contains(start.Waits, start) {
			found = true
			c.errorf(start.idPos(), "cycle", "these steps wait for each other: %s", cycleFrom(start, knot)).Hint =
				"remove one of the references, so that one of them can go first"
		}
	}
	return found
}

func cycleFrom(step *Step, knot map[*Step]bool) string {
	var ids []string
	place := map[*Step]int{}
	for place[step] == 0 {
		ids = append(ids, step.ID)
		place[step] = len(ids)
		step = step.Waits[slices.IndexFunc(step.Waits, func(other *Step) bool { return knot[other] })]
	}
	return strings.Join(append(ids[place[step]-1:], step.ID), " → ")
}

// sortSteps orders by counting predecessors, because the library's topological sorts are quadratic.
func sortSteps(block *Block) {
	var free stepHeap
	waits := make([]int, len(block.Steps))
	for i, step := range block.Steps {
		waits[i] = len(step.Waits)
		if waits[i] == 0 {
			free = append(free, step)
		}
	}
	for block.Steps = block.Steps[:0]; len(free) > 0; {
		step := heap.Pop(&free).(*Step)
		block.Steps = append(block.Steps, step)
		for _, next := range step.next {
			waits[next.Index]--
			if waits[next.Index] == 0 {
				heap.Push(&free, next)
			}
		}
	}
	for i, step := range block.Steps {
		step.Index = i
	}
}

// stepHeap is a heap of steps by written order.
type stepHeap []*Step

func (h stepHeap) Len() int           { return len(h) }
func (h stepHeap) Less(i, j int) bool { return h[i].Index < h[j].Index }
func (h stepHeap) Swap(i, j int)      { h[i], h[j] = h[j], h[i] }
func (h *stepHeap) Push(step any)     { *h = append(*h, step.(*Step)) }
func (h *stepHeap) Pop() any {
	last := (*h)[len(*h)-1]
	*h = (*h)[:len(*h)-1]
	return last
}
