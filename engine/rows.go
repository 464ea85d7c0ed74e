package engine

import (
	"maps"
	"slices"
	"strconv"

	"skillrun/internal/base/value"
	"skillrun/internal/base/wording"
	"skillrun/internal/core/dag"
	"skillrun/internal/lang/table"
)

// A person knows an item of a batch by its row in their spreadsheet, not by its index. Values do not carry where they came from,
// so an item is matched to a row by its cells. That still works after a list has been filtered or sorted.

// fileRows says where the rows of one file stood. For the run's input it is kept in the journal.
type fileRows struct {
	File string `json:"file"`
	// Path leads to the rows in the value that holds them.
	Path    []string `json:"path"`
	Columns []string `json:"columns"`
	Numbers []int    `json:"numbers"`

	source *table.Table
	rows   []any
	// numbersOf holds the numbers of the rows that have the same cells. It is made when first needed.
	numbersOf map[string][]int
}

// noteRows remembers the files whose rows v holds.
func (r *run) noteRows(tables []readTable, v any) {
	for _, read := range tables {
		if !slices.ContainsFunc(r.fileRows, func(known *fileRows) bool { return known.source == read.Table }) {
			file := &fileRows{File: read.fileName, Path: read.path, Columns: read.Columns, Numbers: read.Numbers, source: read.Table}
			r.fileRows = append(r.fileRows, file.in(v))
		}
	}
}

// in returns a copy that has found its rows in v.
func (f fileRows) in(v any) *fileRows {
	for _, part := range f.Path {
		switch whole := v.(type) {
		case map[string]any:
			v = whole[part]
		case []any:
			v = nil
			if i, err := strconv.Atoi(part); err == nil && i >= 0 && i < len(whole) {
				v = whole[i]
			}
		}
	}
	if rows, _ := v.([]any); len(rows) == len(f.Numbers) {
		f.rows = rows
	}
	return &f
}

func (f *fileRows) cellsOf(row any) string {
	fields, _ := row.(map[string]any)
	cells := make([]any, len(f.Columns))
	for i, column := range f.Columns {
		cells[i] = fields[column]
	}
	return value.Digest(cells...)
}

// numbersFor returns the row number of each item that has one, by its index. Equal items take the equal rows in order, and get
// none unless there are as many of each.
func (f *fileRows) numbersFor(items []any) map[int]int {
	if f.numbersOf == nil {
		f.numbersOf = map[string][]int{}
		for i, row := range f.rows {
			cells := f.cellsOf(row)
			f.numbersOf[cells] = append(f.numbersOf[cells], f.Numbers[i])
		}
	}
	indexesOf, numbers := map[string][]int{}, map[int]int{}
	for i, item := range items {
		if _, isObject := item.(map[string]any); isObject {
			cells := f.cellsOf(item)
			indexesOf[cells] = append(indexesOf[cells], i)
		}
	}
	for cells, indexes := range indexesOf {
		if rows := f.numbersOf[cells]; len(rows) == len(indexes) {
			for i, index := range indexes {
				numbers[index] = rows[i]
			}
		}
	}
	return numbers
}

// batchRows is the file that a batch's items came from, with their row numbers by index.
type batchRows struct {
	file    string
	numbers map[int]int
	// among counts the files that the run had read when this one was chosen.
	among int
}

// rowsOfBatch chooses the file that has the most of the items. If two have as many, it cannot tell, and finds no rows.
func (s *state) rowsOfBatch() *batchRows {
	if s.batchRows != nil && s.batchRows.among == len(s.run.fileRows) {
		return s.batchRows
	}
	best, most := batchRows{}, 0
	for _, file := range s.run.fileRows {
		switch numbers := file.numbersFor(s.items); {
		case len(numbers) > most:
			best, most = batchRows{file: file.File, numbers: numbers}, len(numbers)
		case len(numbers) == most && (file.File != best.file || !maps.Equal(numbers, best.numbers)):
			best = batchRows{}
		}
	}
	best.among = len(s.run.fileRows)
	s.batchRows = &best
	return s.batchRows
}

// rowOf names the row of the innermost item that a node is, or is part of. It returns nil if that came from no file.
func (r *run) rowOf(n *dag.Node) *wording.Text {
	for ; r.fileRows != nil && n != nil; n = n.Parent() {
		if n.Item < 0 {
			continue
		}
		batch := r.state(n.Parent()).rowsOfBatch()
		if number, isRow := batch.numbers[n.Item]; isRow {
			return wording.New(wording.RowOfFile, r.maskText(batch.file), number)
		}
	}
	return nil
}

// rowText is rowOf in English, or "".
func (r *run) rowText(n *dag.Node) string {
	if row := r.rowOf(n); row != nil {
		return row.In(wording.English)
	}
	return ""
}

// withRow returns a path of the node's, followed by its row if it has one.
func (r *run) withRow(path string, n *dag.Node) *wording.Text {
	if row := r.rowOf(n); row != nil {
		return wording.New(wording.Aside, path, row)
	}
	return wording.Verbatim(path)
}
