package table

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"skillrun/internal/base/value"
	"skillrun/internal/lang/schema"
)

// maxShown bounds the characters of one cell in a message.
const maxShown = 60

// Table is the rows of a file.
type Table struct {
	// Rows are objects.
	Rows []any
	// Columns are the names of their fields, in the file's order.
	Columns []string
	// Numbers are those of the rows in the file, as a spreadsheet shows them.
	Numbers []int

	columns []*column
}

// Place says where in the file a row's field stands, or the row itself if it has no such column.
func (t *Table) Place(row int, field string) string {
	at := slices.Index(t.Columns, field)
	if at < 0 {
		return "row " + strconv.Itoa(t.Numbers[row])
	}
	return place(t.Numbers[row], t.columns[at].index)
}

// Reading says how cells become values.
type Reading struct {
	// Row is the type of one row. A column that it does not name keeps its heading, and its cells as the file has them.
	Row *schema.Type
	// Sensitive keeps all cells out of messages, and not only those of sensitive fields.
	Sensitive bool
	Settings  schema.TableSettings
	// Zone is that of the times which give none.
	Zone   *time.Location
	Limits Limits
}

// Read finds the sheet's header, and makes an object of each row below it.
func (r Reading) Read(sheet *Sheet) (*Table, error) {
	if len(sheet.Rows) == 0 {
		return nil, Problemf("it is empty; a table needs at least its header")
	}
	columns, at, err := readHeader(sheet.Rows, r.Row, r.Settings)
	if err != nil {
		return nil, err
	}
	header := sheet.Rows[at]
	rows, err := r.dataRows(header, sheet.Rows[at+1:])
	if err != nil {
		return nil, err
	}
	// Data frames write their index as a first column with no heading.
	hasIndex := slices.ContainsFunc(rows, func(row Row) bool { return row.Cells[0].Column == 0 })
	if len(r.Row.FieldNames()) == 0 && columns[0].index == 1 && hasIndex {
		columns = slices.Insert(columns, 0, &column{field: schema.Field{Type: r.Row.Element()}})
	}
	table := &Table{Rows: make([]any, len(rows)), columns: columns, Numbers: make([]int, len(rows))}
	byIndex, nameBytes := map[int32]*column{}, 0
	for _, c := range columns {
		table.Columns = append(table.Columns, c.field.Name)
		byIndex[c.index] = c
		nameBytes += len(c.field.Name)
	}
	meter := Meter{Limits: r.Limits}
	if err := meter.Add(len(rows)*len(columns), len(rows)*nameBytes); err != nil {
		return nil, err
	}
	r.learnSpellings(rows, byIndex, sheet.Delimiter)
	for i, row := range rows {
		table.Numbers[i] = row.Number
		table.Rows[i], err = r.object(row, header, columns, byIndex)
		if err != nil {
			return nil, err
		}
		// The cells take about as much memory as the object, and are no longer needed.
		rows[i] = Row{}
	}
	return table, nil
}

func (r Reading) object(row, header Row, columns []*column, byIndex map[int32]*column) (map[string]any, error) {
	object := make(map[string]any, len(columns))
	for _, cell := range row.Cells {
		c := byIndex[cell.Column]
		if c == nil {
			if err := r.checkStray(cell, row, header); err != nil {
				return nil, err
			}
			continue
		}
		v, problem := r.cellValue(cell, c)
		if problem != nil {
			problem.Message = r.describe(row, cell, c) + " " + problem.Message
			return nil, problem
		}
		object[c.field.Name] = v
	}
	for _, c := range columns {
		if _, filled := object[c.field.Name]; filled {
			continue
		}
		switch t := c.field.Type; {
		case t == nil:
			object[c.field.Name] = ""
		case t.HasDefault:
		case t.May(schema.Null):
			object[c.field.Name] = nil
		case c.field.Required:
			return nil, Problemf("%s (%s) is empty, and needs a value", place(row.Number, c.index), c.heading)
		}
	}
	return object, nil
}

// checkStray judges a cell that has no heading. Where a schema names the columns it is a note at the side, unless it
// shows that a delimiter inside a cell has shifted the row.
func (r Reading) checkStray(cell Cell, row, header Row) error {
	at := place(row.Number, cell.Column)
	switch {
	case header.Width > 0 && row.Width > header.Width:
		return Problemf("%s lies beyond the %d columns of the header in row %d; put quotes around a cell that holds the delimiter",
			at, header.Width, header.Number)
	case len(r.Row.FieldNames()) == 0:
		return Problemf("%s has a value but no heading in row %d; give it one, or say which row is the header", at, header.Number).
			SettledBy("header_row", strconv.Itoa(row.Number))
	}
	return nil
}

// describe starts a message about a cell, and quotes it unless it is sensitive.
func (r Reading) describe(row Row, cell Cell, c *column) string {
	at := place(row.Number, cell.Column) + " (" + value.Shorten(c.heading, maxShown) + "): "
	if cell.Kind == Broken || r.Sensitive || c.field.Type != nil && c.field.Type.Sensitive {
		return at + "the cell"
	}
	return at + value.Brief(strings.TrimSpace(cell.Text), maxShown)
}
