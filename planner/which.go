package planner

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"skillrun/engine/dag"
	"skillrun/internal/expr"
	"skillrun/internal/wire"
	"skillrun/internal/yamlx"
)

type choicePatterns struct{ words, firstOf *regexp.Regexp }

var choices = sync.OnceValue(func() choicePatterns {
	const list = `(steps\.(\w+)(?:\.[\pL\w]+)*)`
	return choicePatterns{
		words: regexp.MustCompile(`(?i)\b(?:first|1st|last|next|top|any|anyone|whichever|random|most|least|best|worst|recent|` +
			`(?:earli|lat|soon|cheap|low|high|near|clos|fast|quick|slow|short|long|new|old|young|bigg|larg|small|great|few|heavi|light|busi)est)\b|` +
			`最|第一|第1|首[个班趟条]|头一|末班|下一[个班趟]|上一[个笔单条]|随便|任[意一何]`),
		firstOf: regexp.MustCompile(`\bfirst\(` + list + `\)|\b` + list + `\[0\]`),
	}
})

// saysWhich reports whether a request says which of several things to take.
func saysWhich(request string) bool { return choices().words.MatchString(request) }

// askWhich reads with one(…) each look-up whose first element a write would get for no stated reason.
func (d *draft) askWhich() {
	if saysWhich(d.userWords() + "\n" + d.Instructions) {
		return
	}
	flow := flowOf(d.graph)
	for _, step := range flow.steps {
		if !flow.reachesWrite(step) {
			continue
		}
		edit := func(n *yamlx.Node) {
			n.Text = wire.EditCode(n.Text, func(code string) string {
				return choices().firstOf.ReplaceAllStringFunc(code, func(pick string) string {
					match := choices().firstOf.FindStringSubmatch(pick)
					// A list that the plan sorted or filtered itself was chosen from with care.
					if source := flow.byID[match[2]+match[4]]; source == nil || source.Callee == nil || source.Writes {
						return pick
					}
					return "one(" + match[1] + match[3] + ")"
				})
			}, nil)
		}
		wire.EachText(step.Node.Get("with"), edit)
		wire.EachText(step.Node.Get("value"), edit)
	}
}

// flow is how values pass between the steps of a plan, at any depth.
type flow struct {
	steps []*dag.Step
	byID  map[string]*dag.Step
}

func flowOf(graph *dag.Graph) flow {
	f := flow{byID: map[string]*dag.Step{}}
	graph.Root.Group.Walk(func(step *dag.Step) { f.steps, f.byID[step.ID] = append(f.steps, step), step })
	return f
}

// sources returns the steps whose outputs the templates read.
func (f flow) sources(templates ...*expr.Template) []*dag.Step {
	var steps []*dag.Step
	for _, template := range templates {
		for _, ref := range template.Refs() {
			if step := f.byID[ref.Name()]; step != nil && strings.Contains("steps outcomes", ref.Root) && !slices.Contains(steps, step) {
				steps = append(steps, step)
			}
		}
	}
	return steps
}

// reachesWrite reports whether a step is a write, or hands a value on to one.
func (f flow) reachesWrite(step *dag.Step) bool {
	reached := []*dag.Step{step}
	for i := 0; i < len(reached); i++ {
		if reached[i].Writes {
			return true
		}
		for _, other := range f.steps {
			if !slices.Contains(reached, other) && slices.Contains(f.sources(other.With, other.Value, other.ForEach), reached[i]) {
				reached = append(reached, other)
			}
		}
	}
	return false
}
