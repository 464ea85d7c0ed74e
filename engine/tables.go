package engine

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"mime"
	"path"
	"slices"
	"strconv"
	"strings"

	"skillrun/engine/skill"
	"skillrun/internal/base/budget"
	"skillrun/internal/base/files"
	"skillrun/internal/base/value"
	"skillrun/internal/lang/schema"
	"skillrun/internal/lang/table"
	"skillrun/internal/lang/table/workbook"
)

// readTable is a file that stood where a schema wants a list of objects, with the rows that took its place.
type readTable struct {
	*table.Table
	fileName string
	// path leads to the list.
	path []string
}

// tableKey tells apart the readings of files, so that a loop reads a file once for all its items.
type tableKey struct {
	source string
	into   *schema.Type
}

// tableSwap replaces the files in one value by their rows. It is the one part of evaluation that does I/O. A ref is the
// hash of a file's content, so a resume finds the same rows.
type tableSwap struct {
	run    *run
	tables []readTable
	err    *skill.Error
}

// withTables returns v with rows in place of each file for which t wants a list of objects.
func (r *run) withTables(t *schema.Type, v any) (any, []readTable, *skill.Error) {
	swap := tableSwap{run: r}
	swapped := swap.within(t, v, nil)
	return swapped, swap.tables, swap.err
}

// within copies only the lists and objects that it changes.
func (s *tableSwap) within(t *schema.Type, v any, at []string) any {
	if !holdsParts(t) || s.err != nil {
		return v
	}
	before := len(s.tables)
	switch whole := v.(type) {
	case map[string]any:
		if t.TakesRows() {
			return s.rows(t, whole, at)
		}
		for _, field := range t.Fields {
			if !holdsParts(field.Type) {
				continue
			}
			seen := len(s.tables)
			part := s.within(field.Type, whole[field.Name], append(at, field.Name))
			if len(s.tables) > seen {
				whole = maps.Clone(whole)
				whole[field.Name] = part
			}
		}
		return whole
	case []any:
		if !mayHoldTable(t.Elem) {
			return v
		}
		items := make([]any, len(whole))
		for i, item := range whole {
			items[i] = s.within(t.Elem, item, append(at, strconv.Itoa(i)))
		}
		if len(s.tables) > before {
			return items
		}
	}
	return v
}

func holdsParts(t *schema.Type) bool { return t != nil && (t.Elem != nil || len(t.Fields) > 0) }

// mayHoldTable is false for a row of plain cells, which saves visiting each row of a long list.
func mayHoldTable(t *schema.Type) bool {
	return t != nil && (t.Elem != nil || slices.ContainsFunc(t.Fields, func(field schema.Field) bool { return holdsParts(field.Type) }))
}

// rows reads a file, which stands alone or under the key file beside its settings. Any other object is left as it is.
func (s *tableSwap) rows(t *schema.Type, given map[string]any, at []string) any {
	file, settings, isTable := files.TableSource(t, given)
	if !isTable {
		return given
	}
	r, key := s.run, tableKey{value.Digest(given), t}
	read := r.tables[key]
	if read == nil {
		var err error
		read, err = r.readFile(file, t, settings)
		if err == nil {
			err = r.countTable(read)
		}
		if err != nil {
			s.err = r.tableFailure(err, file, at)
			return given
		}
		if r.tables == nil {
			r.tables = map[tableKey]*table.Table{}
		}
		r.tables[key] = read
	}
	s.tables = append(s.tables, readTable{read, file.Name, slices.Clone(at)})
	return read.Rows
}

func (r *run) readFile(file files.File, t *schema.Type, given map[string]any) (*table.Table, error) {
	limits := table.Limits{Rows: r.limits.Rows, Bytes: r.limits.TableBytes}
	if r.capped {
		// The cells and the rows that are made of them are in memory at once.
		limits.Bytes = min(limits.Bytes, r.limits.Caller.Memory/2)
	}
	settings := *cmp.Or(t.Table, &schema.TableSettings{})
	media, parameters, _ := mime.ParseMediaType(file.Type)
	// UTF-8 is also what is stated for a file whose type was guessed from its name.
	if stated := parameters["charset"]; stated != "" && !strings.EqualFold(stated, "utf-8") {
		settings.Encoding = stated
	}
	settings, err := settings.With(given)
	if err != nil {
		return nil, err
	}
	data, err := r.fileContent(file, limits)
	if err != nil {
		return nil, err
	}
	var sheet *table.Sheet
	switch {
	case workbook.Is(data):
		sheet, err = workbook.Read(data, settings.Sheet, limits)
	case files.IsTableType(media) || slices.Contains([]string{".csv", ".tsv", ".tab", ".txt", ""}, strings.ToLower(path.Ext(file.Name))):
		sheet, err = table.ParseCSV(data, t.Elem, settings, limits)
	default:
		err = errors.New("it is not a CSV, TSV or Excel file; save it as one of those")
	}
	if err != nil {
		return nil, err
	}
	sensitive := t.Sensitive || t.Elem.Sensitive
	return table.Reading{Row: t.Elem, Sensitive: sensitive, Settings: settings, Zone: r.settings.Location, Limits: limits}.Read(sheet)
}

// countTable counts a file's rows against the caller's budget, as it would if they had been sent as the input.
func (r *run) countTable(read *table.Table) error {
	if !r.capped {
		return nil
	}
	weight, _ := value.Weigh(read.Rows, r.limits.ValueDepth, r.limits.Caller.Memory)
	r.given += weight.Bytes
	if r.machine == nil {
		r.journalled += weight.Bytes
	}
	if refusal := r.reserve(budget.Memory(weight)); refusal != nil {
		return refusal
	}
	return nil
}

func (r *run) fileContent(file files.File, limits table.Limits) ([]byte, error) {
	if r.Files == nil {
		return nil, errors.New("this engine keeps no files")
	}
	content, size, err := r.Files.Open(r.handlersContext, r.Caller, file)
	if err != nil {
		return nil, err
	}
	defer content.Close()
	if size > int64(limits.Bytes) {
		return nil, &table.TooLarge{Limit: limits.Bytes, Unit: "bytes"}
	}
	data := make([]byte, size)
	if _, err := io.ReadFull(content, data); err != nil {
		return nil, skill.Errorf(skill.Unavailable, "the file %s cannot be read: %v; run `skillrun doctor` to check the journal", file.Name, err)
	}
	return data, nil
}

func (r *run) tableFailure(err error, file files.File, at []string) *skill.Error {
	if failure, ok := errors.AsType[*skill.Error](err); ok {
		// A resume may be able to read the file, so the run must not go on to a fallback as if the file were bad.
		if failure.Code != skill.InvalidInput && r.machine != nil {
			return r.stopFor(failure)
		}
		return failure
	}
	message := err.Error()
	if large, ok := errors.AsType[*table.TooLarge](err); ok {
		key := map[string]string{"rows": "max_rows", "bytes": "max_table_bytes"}[large.Unit]
		if large.Unit == "bytes" && large.Limit < r.limits.TableBytes {
			key = "max_caller_memory"
		}
		message = fmt.Sprintf("it expands to more than the limit of %d %s; split it, or %s", large.Limit, large.Unit, skill.RaiseHint(key))
	}
	if problem, ok := errors.AsType[*table.Problem](err); ok && problem.Setting != "" {
		message += ", with the setting " + problem.Setting + ": " + howToSet(problem, at)
	}
	return skill.Errorf(skill.InvalidInput, "%s cannot be read as rows: %s", file.Name, r.config.Masker.Text(message))
}

// howToSet says where to put the setting that settles a problem with the file at a path.
func howToSet(problem *table.Problem, at []string) string {
	inSchema := fmt.Sprintf("write x-table: {%s: %q} in the schema", problem.Setting, problem.Example)
	withFile := fmt.Sprintf("give %s: %q with the file", problem.Setting, problem.Example)
	if len(at) == 1 {
		withFile = fmt.Sprintf("give %s.%s=%q with the file", at[0], problem.Setting, problem.Example)
	}
	switch {
	case problem.IsOfThisFile && len(at) > 0:
		return withFile
	case len(at) == 1:
		return inSchema + ", or " + withFile
	}
	return inSchema
}

// placeProblems adds to each problem with a file's rows where in the file it is.
func placeProblems(problems schema.Problems, tables []readTable) {
	for i, problem := range problems {
		for _, read := range tables {
			if len(problem.Path) <= len(read.path) || !slices.Equal(problem.Path[:len(read.path)], read.path) {
				continue
			}
			rest := append(slices.Clone(problem.Path[len(read.path):]), "")
			if row, err := strconv.Atoi(rest[0]); err == nil && row < len(read.Rows) {
				problems[i].At(read.fileName + ", " + read.Place(row, rest[1]))
			}
		}
	}
}

// asOutputFailure blames the card, and not its caller, for a file in its result that cannot be read as rows.
func asOutputFailure(failure *skill.Error) *skill.Error {
	if failure.Code != skill.InvalidInput {
		return failure
	}
	return skill.Errorf(skill.InvalidOutput, "%s", failure.Message)
}

// headers are the columns of the files that became rows of an input, by argument.
type headers map[string]table.Orders

func headersOf(tables []readTable) headers {
	if tables == nil {
		return nil
	}
	found := headers{}
	for _, read := range tables {
		found[read.path[0]] = found[read.path[0]].Then(table.ReadOrder(read.Columns)...)
	}
	return found
}

func ordersOf(tables []readTable) (orders table.Orders) {
	for _, read := range tables {
		orders = orders.Then(table.ReadOrder(read.Columns)...)
	}
	return orders
}
