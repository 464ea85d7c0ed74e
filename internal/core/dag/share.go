package dag

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"skillrun/internal/base/diag"
	"skillrun/internal/base/value"
	"skillrun/internal/lang/expr"
)

// Share stands for the calls that the checker found to be one and the same.
// When the run reaches the first of them it makes the call, and the others take its result.
type Share struct {
	// Path names the first of the calls, and Users counts them.
	Path  string
	Users int
	// Inner is by step of the callee's dependencies, or of the group.
	Inner []*Share

	// name stands for the output in the arguments of other calls.
	name    string
	written bool
}

// sharing is one pass that draws dependencies into a block.
type sharing struct {
	*checker
	byKey map[string]*Share
	count int
	// written and implied are the writes that the steps make themselves and through dependencies.
	written map[string]map[string]bool
	implied []impliedWrite
}

type impliedWrite struct {
	id, arguments, path string
	at                  diag.Pos
}

// site is a place where steps stand, once each card's input is replaced by what was passed.
type site struct {
	path string
	// input is nil outside dependencies.
	input map[string]string
	names map[*Step]string
	// item identifies the lists being looped over, and epoch the writes that came before.
	item, epoch string
	sequential  bool
	// at is the written step that these dependencies serve.
	at diag.Pos
}

func (c *checker) share(block *Block) {
	hasDeps := false
	block.Walk(func(step *Step) { hasDeps = hasDeps || step.Callee != nil && step.Callee.Deps != nil })
	if !hasDeps {
		return
	}
	s := &sharing{checker: c, byKey: map[string]*Share{}, written: map[string]map[string]bool{}}
	block.Shares = s.block(block, site{names: map[*Step]string{}, sequential: block.Sequential})
	for _, write := range s.implied {
		if calls := s.written[write.id]; calls != nil && !calls[write.arguments] {
			c.errorf(
				write.at, "double-write",
				"%s would be written twice: this step calls it as its dependency %s, and another step calls it with other arguments", write.id,
				write.path,
			).
				Hint = "remove the other step, or give both the same arguments"
		}
	}
}

func (s *sharing) block(block *Block, in site) []*Share {
	shares := make([]*Share, len(block.Steps))
	after := make([]string, len(block.Steps))
	for i, step := range block.Steps {
		epochs := []string{in.epoch}
		for _, other := range step.Waits {
			epochs = append(epochs, after[other.Index])
		}
		if in.sequential && i > 0 {
			epochs = []string{after[i-1]}
		} else if len(epochs) > 1 {
			epochs = epochs[1:]
		}
		here := in
		here.epoch = joinEpochs(epochs)
		shares[i] = s.step(step, here)
		in.names[step], after[i] = shares[i].name, here.epoch
		if step.Writes {
			after[i] = shares[i].name
		}
	}
	return shares
}

// joinEpochs returns a text that is the same for two steps only if the same writes come before both.
func joinEpochs(epochs []string) string {
	slices.Sort(epochs)
	return bounded(strings.TrimPrefix(strings.Join(slices.Compact(epochs), "+"), "+"))
}

// bounded keeps texts that are built from each other from growing without end.
func bounded(text string) string {
	if len(text) > 256 {
		return "h" + value.Digest(text)
	}
	return text
}

func (s *sharing) step(step *Step, in site) *Share {
	s.count++
	isDependency := in.input != nil
	in.path = JoinPath(in.path, step.ID)
	if !isDependency {
		in.at = step.Node.Pos
	}
	share := &Share{Path: in.path, Users: 1, name: "call" + strconv.Itoa(s.count), written: !isDependency}
	if step.ForEach != nil {
		in.item = "item" + value.Digest(in.item, in.canonical(step, step.ForEach))
	}
	if step.Group != nil {
		share.Inner = s.block(step.Group, in)
	}
	// Past the limit on calls the run will be refused anyway.
	if step.Callee == nil || s.count > s.limits.Calls {
		return share
	}

	arguments := in.arguments(step)
	text := value.JSON(arguments)
	key := step.Callee.Ref() + text + in.item
	switch id := step.Callee.ID; {
	case !step.Writes:
		key += in.epoch
	case isDependency:
		s.implied = append(s.implied, impliedWrite{id, text, in.path, in.at})
	case s.written[id] == nil:
		s.written[id] = map[string]bool{text: true}
	default:
		s.written[id][text] = true
	}
	if same := s.byKey[key]; same == nil {
		s.byKey[key] = share
	} else if isDependency || !same.written {
		same.Users++
		same.written = same.written || !isDependency
		return same
	}
	if step.Callee.Deps != nil {
		in.input, in.names = arguments, map[*Step]string{}
		share.Inner = s.block(step.Callee.Deps, in)
	}
	return share
}

// arguments returns the canonical text of each argument that the callee will get, with its defaults.
func (in site) arguments(step *Step) map[string]string {
	callee, arguments := step.Callee, map[string]string{}
	takes := callee.Input.Type()
	written, isMap := step.With.Fields()
	for _, argument := range written {
		if ref, plain := argument.Value.Reference(); plain && ref.Root == "input" && len(ref.Path) == 1 && in.input != nil &&
			in.input[ref.Name()] == "" {
			continue
		}
		arguments[argument.Key.Text] = in.canonical(step, argument.Value)
	}
	switch {
	case step.InheritsInput && in.input != nil:
		maps.Copy(arguments, in.input)
	case step.With != nil && !isMap, step.InheritsInput:
		whole := "input"
		if step.With != nil {
			whole = in.canonical(step, step.With)
		}
		for _, name := range takes.FieldNames() {
			arguments[name] = whole + "." + name
		}
	}
	for name, text := range arguments {
		literal, err := value.Decode([]byte(text))
		if !callee.Input.Takes(name) || text == "null" {
			delete(arguments, name)
		} else if prepared, problems := callee.Input.PrepareField(name, literal); err == nil && problems == nil {
			arguments[name] = value.JSON(prepared)
		}
	}
	for _, name := range takes.FieldNames() {
		if field, _ := takes.Field(name); arguments[name] == "" && field.Type != nil && field.Type.HasDefault {
			arguments[name] = value.JSON(field.Type.Default)
		}
	}
	return arguments
}

func (in site) canonical(step *Step, template *expr.Template) string {
	return bounded(template.Canonical(func(ref expr.Ref) (string, int) {
		switch root := ref.Root; {
		case root == "input" && in.input != nil && ref.Name() == "":
			return value.JSON(in.input), 0
		case root == "input" && in.input != nil && in.input[ref.Name()] == "":
			return "null", 1
		case root == "input" && in.input != nil:
			return in.input[ref.Name()], 1
		case root == "item" || root == "index":
			return root + in.item, 0
		case root == "steps" || root == "outcomes":
			if name := in.names[step.block.Find(ref.Name())]; name != "" {
				return root + name, 1
			}
		}
		return "", -1
	}))
}

// JoinPath extends the path of a call; either part may be empty.
func JoinPath(path, name string) string {
	if path == "" || name == "" {
		return path + name
	}
	return path + "/" + name
}
