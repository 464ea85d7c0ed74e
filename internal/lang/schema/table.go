package schema

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"skillrun/internal/base/diag"
	"skillrun/internal/base/value"
	"skillrun/internal/lang/charset"
	"skillrun/internal/lang/yamlx"
)

// TableSettings settle what a CSV or Excel file leaves open. A zero field leaves it to the file.
type TableSettings struct {
	Sheet, Encoding string
	Delimiter       rune
	// Decimal is "." or ",", Dates is DMY, MDY or YMD, and HiddenRows and Totals are include or skip.
	Decimal, Dates, HiddenRows, Totals string
	// LaterRows is skip if rows of data may follow LastRow.
	LaterRows string
	// HeaderRow and LastRow count from 1.
	HeaderRow, LastRow int
}

// TableSettingNames returns the keys of x-table.
func TableSettingNames() []string {
	return []string{"sheet", "encoding", "delimiter", "decimal", "dates", "header_row", "last_row", "later_rows", "hidden_rows", "totals"}
}

// With returns the settings with those in given, by name, in their place. A null changes nothing.
func (s TableSettings) With(given map[string]any) (TableSettings, error) {
	for _, name := range slices.Sorted(maps.Keys(given)) {
		if given[name] == nil {
			continue
		}
		if err := s.set(name, value.Text(given[name])); err != nil {
			return s, err
		}
	}
	return s, nil
}

func (s *TableSettings) set(name, text string) (err error) {
	oneOf := func(options ...string) (string, error) {
		for _, option := range options {
			if strings.EqualFold(option, text) {
				return option, nil
			}
		}
		return "", fmt.Errorf("the setting %s must be %s, not %s", name, strings.Join(options, " or "), shown(text))
	}
	rowNumber := func() (int, error) {
		number, err := strconv.Atoi(text)
		if err != nil || number < 1 {
			return 0, fmt.Errorf("the setting %s must be the number of a row, from 1, not %s", name, shown(text))
		}
		return number, nil
	}
	switch name {
	case "sheet":
		s.Sheet = text
	case "encoding":
		s.Encoding = text
		_, err = charset.Decode(nil, text)
	case "delimiter":
		if text == "tab" || text == `\t` {
			text = "\t"
		}
		s.Delimiter, _ = utf8.DecodeRuneInString(text)
		if utf8.RuneCountInString(text) != 1 || strings.ContainsAny(text, "\"\r\n\x00\ufffd") {
			err = fmt.Errorf("the setting delimiter must be one character, or tab, not %s", shown(text))
		}
	case "decimal":
		s.Decimal, err = oneOf(".", ",")
	case "dates":
		s.Dates, err = oneOf("DMY", "MDY", "YMD")
	case "hidden_rows":
		s.HiddenRows, err = oneOf("include", "skip")
	case "totals":
		s.Totals, err = oneOf("include", "skip")
	case "later_rows":
		s.LaterRows, err = oneOf("skip")
	case "header_row":
		s.HeaderRow, err = rowNumber()
	case "last_row":
		s.LastRow, err = rowNumber()
	default:
		err = fmt.Errorf("a table has no setting %s; %s", shown(name), diag.Suggest(name, TableSettingNames()))
	}
	return err
}

// TakesRows reports whether the type is a list of objects, for which a CSV or Excel file may be given.
// Objects that have a ref are themselves files.
func (t *Type) TakesRows() bool {
	if t == nil || t.Kind&List == 0 || t.Kind&Object != 0 || t.Elem == nil || t.Elem.Kind&^Null != Object {
		return false
	}
	return !t.Elem.IsFile() && !t.Elem.describesFile()
}

// describesFile reports whether a schema spells out the fields of a file, in place of format: file.
func (t *Type) describesFile() bool {
	names := t.FieldNames()
	return slices.Contains(names, "ref") && slices.Contains(names, "name") && slices.Contains(names, "type") && slices.Contains(names, "size")
}

// isTableSource reports whether a value of the type is a file, or a file with settings.
func (t *Type) isTableSource() bool {
	file, hasFile := t.Field("file")
	return t.IsFile() || t.describesFile() || hasFile && (file.Type == nil || file.Type.IsFile())
}

// FoldHeading gives one spelling to the headings that differ only in case, width, spaces or punctuation.
func FoldHeading(heading string) string {
	return strings.Map(func(c rune) rune {
		if unicode.IsSpace(c) || unicode.IsPunct(c) && c != '#' && c != '%' {
			return -1
		}
		return unicode.ToLower(c)
	}, norm.NFKC.String(heading))
}

func (c *compiler) readTable(r *rule, w *word) bool {
	if !c.expect(w.Value.Kind == yamlx.Map, w, "a map of settings", "{sheet: Orders, dates: DMY}") {
		return false
	}
	r.typ.Table = &TableSettings{}
	for _, field := range w.Value.Fields {
		if err := r.typ.Table.set(field.Key.Text, field.Value.Text); err != nil {
			c.fail(field.Key, err.Error(), "")
			return false
		}
	}
	return true
}

// checkHeadings checks x-aliases beside properties, where it gives the other headings of a table's columns.
func (c *compiler) checkHeadings(r *rule, w *word) {
	meanings := map[string]string{}
	for _, name := range r.typ.FieldNames() {
		meanings[FoldHeading(name)] = name
	}
	for _, field := range w.Value.Fields {
		name := field.Key.Text
		if _, listed := r.typ.Field(name); !listed {
			message := fmt.Sprintf("x-aliases names %s, which is not among the properties", shown(name))
			c.forbid(field.Key, message, diag.Suggest(name, r.typ.FieldNames()))
			continue
		}
		c.claimAliases(field, meanings, FoldHeading)
	}
}
