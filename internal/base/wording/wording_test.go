package wording

import (
	"go/ast"
	"go/parser"
	"go/token"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// constants returns the values of the constants of a type, such as Key or skill.Code, in the files that fit some globs.
func constants(t *testing.T, typeName string, globs ...string) (values []string) {
	for _, glob := range globs {
		names, _ := filepath.Glob(glob)
		for _, name := range names {
			file, err := parser.ParseFile(token.NewFileSet(), name, nil, parser.SkipObjectResolution)
			if err != nil {
				t.Fatal(err)
			}
			for node := range ast.Preorder(file) {
				spec, _ := node.(*ast.ValueSpec)
				if spec == nil || len(spec.Values) != 1 || !isNamed(spec.Type, typeName) {
					continue
				}
				if literal, ok := spec.Values[0].(*ast.BasicLit); ok {
					text, _ := strconv.Unquote(literal.Value)
					values = append(values, text)
				}
			}
		}
	}
	return values
}

func isNamed(typ ast.Expr, name string) bool {
	if qualified, ok := typ.(*ast.SelectorExpr); ok {
		typ = qualified.Sel
	}
	plain, ok := typ.(*ast.Ident)
	return ok && plain.Name == name
}

func TestEveryKeyAndCodeHasChinese(t *testing.T) {
	keys := slices.Concat(constants(t, "Key", "*.go"), constants(t, "Code", "../../../engine/skill/*.go", "../../app/*.go"))
	place, han := regexp.MustCompile(`\{[1-9]\}`), regexp.MustCompile(`\p{Han}`)
	placesIn := func(text string) []string { return slices.Sorted(slices.Values(place.FindAllString(text, -1))) }
	unclaimed := maps.Clone(sentences())
	for _, key := range keys {
		s, known := unclaimed[Key(key)]
		delete(unclaimed, Key(key))
		_, isLink := links()[Key(key)]
		switch {
		case !known:
			t.Errorf("%s has no sentence, or is declared twice", key)
		case !isLink && !han.MatchString(s.chinese):
			t.Errorf("%s has no Chinese", key)
		case strings.Contains(place.ReplaceAllString(s.english+s.chinese, ""), "{"):
			t.Errorf("%s has a brace that is no field", key)
		case Key(key) != eachLanguage && !slices.Equal(placesIn(s.english), placesIn(s.chinese)):
			t.Errorf("%s has other fields in Chinese than in English", key)
		}
	}
	for key := range unclaimed {
		t.Errorf("the sentence %s has no key or code", key)
	}
}

func TestAccepted(t *testing.T) {
	for header, want := range map[string]Language{
		"": "", "*": "", "fr": "", ";;": "", "zh": Chinese, "zh-Hant-TW": Chinese, "en-US,zh;q=0.9": English,
		"fr, en;q=0.2, zh-CN;q=0.5": Chinese, "zh;q=0": "",
	} {
		if got := Accepted(header); got != want {
			t.Errorf("%q: got %q, want %q", header, got, want)
		}
	}
}

func TestAFieldIsNeverReadAsASentence(t *testing.T) {
	if got := New(DeniedBecause, "{2}", "{").In(Chinese); got != "{2} 已拒绝，理由是：{；请勿重试" {
		t.Error(got)
	}
}

func TestAWordingIsDroppedWhenItsMessageIsMaskedWithoutIt(t *testing.T) {
	mask := strings.NewReplacer("hunter22", "***").Replace
	text := New(NoSuchSkill, "hunter22")
	message := mask(text.In(English))
	if got := OfFailure("not_found", message, text).In(Chinese); got != "没有找到：there is no skill ***" {
		t.Error(got)
	}
	if stored := (Slots{"error": {message, &text}}).Store(); stored != nil {
		t.Errorf("%v was stored", stored)
	}
	if got := OfFailure("not_found", message, text.Masked(mask)).In(Chinese); got != "没有技能 ***" {
		t.Error(got)
	}
}

func TestEveryWarningIsRecognizedFromItsEnglish(t *testing.T) {
	for key := range warningSentences() {
		text := New(key, "one", "two", "three")
		for _, want := range []*Text{text, New(Colon, "each[0]/pay", text)} {
			if got := WarningsIn([]string{want.In(English)}, Chinese)[0]; got != want.In(Chinese) {
				t.Errorf("got %q, want %q", got, want.In(Chinese))
			}
		}
	}
}

func TestAWarningKeepsTheWordsThatTheTablesLack(t *testing.T) {
	denial := New(DeniedBecause, "ana", "too dear")
	for english, want := range map[string]string{
		"pay: stock is low": "pay: stock is low",
		"a[3] (my: list.csv, row 5): " + Warning(WentOnWithout, denial):     "a[3]（my: list.csv 第 5 行）：失败了，运行已略过它继续：ana 已拒绝，理由是：too dear；请勿重试",
		"a: " + Warning(AlsoAt, "a[1] (b.csv, row 3), a[2] (b.csv, row 4)"): "a：a[1]（b.csv 第 3 行）, a[2]（b.csv 第 4 行） 也是如此",
		"b: " + Warning(SkippedBecause, New(ReadsFailed, "a")):              "b：已跳过，因为它用到的 a 失败了",
		Warning(WentOnWithout, "HTTP 500: {1} ***"):                         "失败了，运行已略过它继续：HTTP 500: {1} ***",
		Warning(WentOnWithout, denial):                                      "失败了，运行已略过它继续：ana 已拒绝，理由是：too dear；请勿重试",
	} {
		if got := WarningsIn([]string{english}, Chinese, denial)[0]; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
