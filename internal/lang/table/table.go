// Package table turns the cells of a CSV, TSV or Excel file into rows of values, and rows back into CSV.
// A schema decides what each cell means. Where a file could mean two things, the error names the cell and the setting
// that settles it.
package table

import (
	"fmt"
	"strconv"
)

// Kind is what a workbook says that a cell holds. Every cell of a CSV file is Text.
type Kind uint8

// The kinds of cells, each with the form of its text.
const (
	Text   Kind = iota
	Number      // a JSON number
	Bool        // true or false
	Moment      // a date, a time of day, or both with a T between them
	Broken      // why the cell has no value, to follow the words "the cell"
)

// Cell is a cell that is not blank.
type Cell struct {
	Text string
	// Shown is a Number as its format pads it, such as 007. It is "" for other formats.
	Shown string
	// Column counts from 0.
	Column int32
	Kind   Kind
}

// Row is a row that is not blank. Its cells are in the order of their columns.
type Row struct {
	Cells []Cell
	// Number counts from 1. In a text file it is the line on which the row starts.
	Number int
	// Width is how many cells a text file has in this row, blank ones included. It is 0 in a workbook.
	Width  int
	Hidden bool
}

// Sheet is the content of a text file, or of one sheet of a workbook.
type Sheet struct {
	Rows []Row
	// Delimiter is 0 for a workbook.
	Delimiter rune
}

// Limits bound the memory that reading a table takes.
type Limits struct{ Rows, Bytes int }

// TooLarge is the error of a table that passes one of its Limits.
type TooLarge struct {
	Limit int
	// Unit is "rows" or "bytes".
	Unit string
}

func (e *TooLarge) Error() string {
	return fmt.Sprintf("the table has more than %d %s", e.Limit, e.Unit)
}

// cellBytes is about what a cell takes in memory beside its text.
const cellBytes = 32

// Meter counts the rows and cells of one table against its limits.
type Meter struct {
	Limits
	used int
}

// Add counts some cells, which hold textBytes in all.
func (m *Meter) Add(cells, textBytes int) error {
	m.used += cells*cellBytes + textBytes
	if m.used > m.Bytes {
		return &TooLarge{m.Bytes, "bytes"}
	}
	return nil
}

// CheckRows refuses a sheet that has too many rows even if the first ones are only titles.
func (m *Meter) CheckRows(count int) error {
	if count-headerSearchRows > m.Rows {
		return &TooLarge{m.Rows, "rows"}
	}
	return nil
}

// Problem is an error that a setting may settle.
type Problem struct {
	Message string
	// Setting is the name of that setting, or "". Example is a value for it.
	Setting, Example string
	// IsOfThisFile says that the setting would be wrong for other files, so it does not belong in a schema.
	IsOfThisFile bool
}

func (p *Problem) Error() string { return p.Message }

// Problemf returns a Problem that no setting settles.
func Problemf(format string, args ...any) *Problem {
	return &Problem{Message: fmt.Sprintf(format, args...)}
}

// SettledBy names the setting that settles the problem.
func (p *Problem) SettledBy(setting, example string) *Problem {
	p.Setting, p.Example = setting, example
	return p
}

// settledHereBy is SettledBy for a setting that suits only this file.
func (p *Problem) settledHereBy(setting, example string) *Problem {
	p.IsOfThisFile = true
	return p.SettledBy(setting, example)
}

// ColumnName returns the letters by which a spreadsheet calls a column that counts from 0.
func ColumnName(column int32) string {
	name := ""
	for n := column + 1; n > 0; n = (n - 1) / 26 {
		name = string('A'+(n-1)%26) + name
	}
	return name
}

func place(row int, column int32) string {
	return "row " + strconv.Itoa(row) + ", column " + ColumnName(column)
}
