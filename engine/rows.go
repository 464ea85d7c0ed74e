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
	// isGiven says that the run or one of its own calls was given the file, and not a step inside a card.
	isGiven bool
}

// noteRows remembers the files whose rows v holds.
func (r *run) noteRows(tables []readTable, v any, isGiven bool) {
	for _, read := range tables {
		if !slices.ContainsFunc(r.fileRows, func(known *fileRows) bool { return known.source == read.Table }) {
			file := &fileRows{File: read.fileName, Path: read.path, Columns: read.Columns, Numbers: read.Numbers, source: read.Table}
			file.isGiven = isGiven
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

// rowIndex finds the rows of a run's files by their cells. It takes in the files only when a batch needs them.
type rowIndex struct {
	layouts []rowLayout
	files   int
}

// rowLayout holds the rows of the files that have the same columns.
type rowLayout struct {
	columns []string
	// places lists, by the digest of some cells, the files that have them, in the order in which they were read.
	places map[string][]equalRows
}

// equalRows are the rows of one file that have the same cells. file is its place in run.fileRows.
type equalRows struct {
	file    int
	numbers []int
}

func (x *rowIndex) extend(files []*fileRows) {
	for ; x.files < len(files); x.files++ {
		file := files[x.files]
		at := slices.IndexFunc(x.layouts, func(l rowLayout) bool { return slices.Equal(l.columns, file.Columns) })
		if at < 0 {
			at, x.layouts = len(x.layouts), append(x.layouts, rowLayout{file.Columns, map[string][]equalRows{}})
		}
		layout := x.layouts[at]
		for i, row := range file.rows {
			cells := layout.cellsOf(row)
			places := layout.places[cells]
			if len(places) == 0 || places[len(places)-1].file != x.files {
				places = append(places, equalRows{file: x.files})
			}
			last := &places[len(places)-1]
			last.numbers, layout.places[cells] = append(last.numbers, file.Numbers[i]), places
		}
	}
}

func (l rowLayout) cellsOf(row any) string {
	fields, _ := row.(map[string]any)
	cells := make([]any, len(l.columns))
	for i, column := range l.columns {
		cells[i] = fields[column]
	}
	return value.Digest(cells...)
}

// numbersFor returns, for each file that has some of the items, their row numbers by index. Equal items take the equal rows in
// order, and get none unless there are as many of each.
func (x *rowIndex) numbersFor(items []any) map[int]map[int]int {
	byFile := map[int]map[int]int{}
	for _, layout := range x.layouts {
		indexesOf := map[string][]int{}
		for i, item := range items {
			if _, isObject := item.(map[string]any); isObject {
				cells := layout.cellsOf(item)
				indexesOf[cells] = append(indexesOf[cells], i)
			}
		}
		for cells, indexes := range indexesOf {
			for _, rows := range layout.places[cells] {
				if len(rows.numbers) != len(indexes) {
					continue
				}
				if byFile[rows.file] == nil {
					byFile[rows.file] = map[int]int{}
				}
				for i, index := range indexes {
					byFile[rows.file][index] = rows.numbers[i]
				}
			}
		}
	}
	return byFile
}

// batchRows is the file that a batch's items came from, with their row numbers by index.
type batchRows struct {
	file    string
	numbers map[int]int
}

// rowsOfBatch chooses the file that has the most of the items, among those that were read before the list was made. If two have
// as many, it cannot tell, and finds no rows.
func (s *state) rowsOfBatch() *batchRows {
	if s.batchRows != nil {
		return s.batchRows
	}
	r, best, most := s.run, batchRows{}, 0
	r.rowIndex.extend(r.fileRows[:s.filesBeforeList])
	for file, numbers := range r.rowIndex.numbersFor(s.items) {
		switch name := r.fileRows[file].File; {
		case file >= s.filesBeforeList:
		case len(numbers) > most:
			best, most = batchRows{name, numbers}, len(numbers)
		case len(numbers) == most && (name != best.file || !maps.Equal(numbers, best.numbers)):
			best = batchRows{}
		}
	}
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
