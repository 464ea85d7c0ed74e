package lint_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"skillrun/internal/author/lint"
	"skillrun/internal/lang/yamlx"
)

const baseFile = "shop/get_order.yaml"

func manual(t testing.TB) string {
	data, err := os.ReadFile("../../../docs/reference/lint.md")
	if err != nil {
		t.Fatal(err)
	}
	return yamlx.WithLF(string(data))
}

func blocksOf(text string) (blocks []string) {
	for _, match := range regexp.MustCompile("(?s)```yaml\n(.*?)```").FindAllStringSubmatch(text, -1) {
		blocks = append(blocks, match[1])
	}
	return blocks
}

// baseCard is the manual's card that has no finding.
func baseCard(t testing.TB) string {
	_, warnings, _ := strings.Cut(manual(t), "## Warnings")
	return strings.TrimPrefix(blocksOf(warnings)[0], "# "+baseFile+"\n")
}

// filesOf reads an example. A line such as "# shop/x.yaml" starts a file. What comes before it, or a file that holds
// only a name, is written in place of the base card's keys, and "# without KEY" removes one.
func filesOf(base, example string) texts {
	files, name := texts{baseFile: ""}, baseFile
	for line := range strings.Lines(example) {
		if header := regexp.MustCompile(`^# (\S+\.\w+)\n`).FindStringSubmatch(line); header != nil {
			name = header[1]
		} else {
			files[name] += line
		}
	}
	target := baseFile
	if strings.HasPrefix(files[name], "name: ") && strings.Count(files[name], "\n") == 1 && name != baseFile {
		target = name
		delete(files, baseFile)
	}
	files[target] = completed(files[target], base)
	return files
}

// completed adds the keys of base that a card neither has nor removes.
func completed(card, base string) string {
	for _, entry := range regexp.MustCompile(`(?m)^(\w+):.*\n(?: .*\n)*`).FindAllStringSubmatch(base, -1) {
		if !strings.Contains("\n"+card, "\n"+entry[1]+":") && !strings.Contains(card, "# without "+entry[1]) {
			card += entry[0]
		}
	}
	return card
}

// sideOf reads the bad ('-') or the good ('+') side of a diff. A further card gets the keys that the manual leaves out.
func sideOf(base, diff string, side byte) texts {
	const leftOut = `version: 1.0.0
owner: shop-team
description: Use when someone asks about one order by its number. Returns a sentence. Not for refunds.
output: {type: string}
handler: {value: done}
`
	var example strings.Builder
	for line := range strings.Lines(diff) {
		if line[0] == ' ' || line[0] == side {
			example.WriteString(line[1:])
		}
	}
	files := filesOf(base, example.String())
	for name, text := range files {
		if name != baseFile && strings.HasPrefix(text, "name: ") {
			files[name] = completed(text, leftOut)
		}
	}
	return files
}

func TestTheManualsExamples(t *testing.T) {
	text, base := manual(t), baseCard(t)
	intro, _, _ := strings.Cut(text, "## Warnings")
	for _, example := range append(blocksOf(intro), "") {
		if found := check(t, filesOf(base, example)); len(found) > 0 {
			t.Errorf("%s gives %v", example, found)
		}
	}
	for _, rule := range lint.Rules() {
		_, section, has := strings.Cut(text, "\n### "+rule.ID+"\n")
		if !has {
			// Only errors may share a row, since a warning's severity is set by its id.
			sharesRow := rule.Stops && (strings.Contains(text, "`"+rule.ID+"`, `") || strings.Contains(text, "`, `"+rule.ID+"` |"))
			if !sharesRow && !strings.Contains(text, "\n| `"+rule.ID+"` | "+rule.Summary+" |\n") {
				t.Errorf("%s has no section, no row with its summary and no shared row", rule.ID)
			}
			continue
		}
		t.Run(rule.ID, func(t *testing.T) {
			diff := regexp.MustCompile("(?s)```diff\n(.*?)```").FindStringSubmatch(section)[1]
			bad := check(t, sideOf(base, diff, '-'))
			if len(bad) == 0 {
				t.Error("the bad example gives nothing")
			}
			for _, d := range bad {
				if d.Rule != rule.ID || d.Hint == "" || d.Line == 0 {
					t.Errorf("the bad example gives %s: %v", d.Rule, d)
				}
			}
			if good := check(t, sideOf(base, diff, '+')); len(good) > 0 {
				t.Errorf("the good example gives %s: %v", brief(good), good[0])
			}
		})
	}
}

// idsIn finds the rule ids in a Go file: what follows the position in a call such as Errorf, and whatever is stored
// under a name that holds "rule".
func idsIn(file *ast.File) (ids []string) {
	isRule := func(e ast.Expr) bool {
		if selector, is := e.(*ast.SelectorExpr); is {
			e = selector.Sel
		}
		name, is := e.(*ast.Ident)
		return is && strings.Contains(strings.ToLower(name.Name), "rule")
	}
	add := func(e ast.Expr) {
		if literal, is := e.(*ast.BasicLit); is {
			if id, _ := strconv.Unquote(literal.Value); regexp.MustCompile(`^[a-z]+(-[a-z]+)*$`).MatchString(id) {
				ids = append(ids, id)
			}
		}
	}
	ast.Inspect(file, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.CallExpr:
			makers := []string{"Errorf", "errorf", "Warnf", "errorAt", "needsQuotes"}
			if called, is := n.Fun.(*ast.SelectorExpr); is && len(n.Args) > 2 && slices.Contains(makers, called.Sel.Name) {
				if _, isFormat := n.Args[0].(*ast.BasicLit); !isFormat {
					add(n.Args[1])
				}
			}
		case *ast.KeyValueExpr:
			if isRule(n.Key) {
				add(n.Value)
			}
		case *ast.AssignStmt:
			if isRule(n.Lhs[0]) {
				add(n.Rhs[0])
			}
		case *ast.ValueSpec:
			if isRule(n.Names[0]) && len(n.Values) > 0 {
				add(n.Values[0])
			}
		}
		return true
	})
	return ids
}

func TestEveryIDInTheSourceIsARule(t *testing.T) {
	// idsIn cannot see these, and forModels is for a model's answer, which is no file.
	emitted := map[string]string{"unknown-connection": "", "unknown-model": "", "test-failed": ""}
	const forModels = "answer-syntax"
	err := filepath.WalkDir("../../..", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() && slices.Contains([]string{".git", "bench", "testdata"}, entry.Name()) {
			return fs.SkipDir
		}
		if !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") {
			return nil
		}
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.SkipObjectResolution)
		for _, id := range idsIn(file) {
			emitted[id] = path
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	text := manual(t)
	for _, rule := range lint.Rules() {
		if _, is := emitted[rule.ID]; !is && !strings.Contains(text, "### "+rule.ID+"\n") {
			t.Errorf("nothing reports %s", rule.ID)
		}
		delete(emitted, rule.ID)
	}
	delete(emitted, forModels)
	for id, path := range emitted {
		t.Errorf("%s reports %s: add it to checkerRules and docs/reference/lint.md, or use an id that is there", path, id)
	}
}
