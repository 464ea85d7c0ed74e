package table

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"skillrun/internal/lang/charset"
)

// Below its header a sheet may have totals, notes and hidden rows. No row that could be data is left out unless a setting says so.

// dataRows returns those of the rows below the header that hold data, and refuses the ones that may or may not.
func (r Reading) dataRows(header Row, below []Row) ([]Row, error) {
	settings, end := r.Settings, len(below)
	for settings.LastRow > 0 && end > 0 && below[end-1].Number > settings.LastRow {
		end--
	}
	if err := r.checkLaterRows(header, below, end); err != nil {
		return nil, err
	}
	rows := make([]Row, 0, end)
	for i, row := range below[:end] {
		isLast := i == end-1
		switch {
		case r.isLeftOut(row, header):
			continue
		case row.Hidden && settings.HiddenRows == "":
			return nil, Problemf("row %d is hidden or filtered out; say whether to include or skip such rows", row.Number).
				SettledBy("hidden_rows", "skip")
		case settings.Totals != "include" && hasTotalLabel(row) && (len(row.Cells) < len(header.Cells) || isLast):
			return nil, doubtOfTotal(row)
		case settings.LastRow > 0:
		case row.Width == 1 && len(header.Cells) > 1:
			return nil, Problemf("row %d has one cell, and the header has %d; complete the row, or end the table before it if it is a note",
				row.Number, header.Width).settledHereBy("last_row", strconv.Itoa(row.Number-1))
		case isLast && i > 0 && isFootnote(row, below[i-1], header):
			return nil, Problemf("%s stands alone below the table, like a note; remove it, or say which row is the last of the data",
				place(row.Number, row.Cells[0].Column)).settledHereBy("last_row", strconv.Itoa(below[i-1].Number))
		}
		rows = append(rows, row)
	}
	if len(rows) > r.Limits.Rows {
		return nil, &TooLarge{r.Limits.Rows, "rows"}
	}
	return rows, nil
}

// isLeftOut reports whether a row is skipped wherever it stands.
func (r Reading) isLeftOut(row, header Row) bool {
	return row.Hidden && r.Settings.HiddenRows == "skip" || r.Settings.Totals == "skip" && isPlainTotal(row) || repeatsHeader(row, header)
}

// checkLaterRows refuses a last_row that cuts off data, as one does that was meant for a shorter file. Those rows start at end.
func (r Reading) checkLaterRows(header Row, below []Row, end int) error {
	if r.Settings.LaterRows == "skip" {
		return nil
	}
	above, followsNote := header, false
	if end > 0 {
		above = below[end-1]
	}
	for _, row := range below[end:] {
		isTotal := hasTotalLabel(row) && r.Settings.Totals != "include"
		isAlone := len(row.Cells) == 1 && len(header.Cells) > 1
		isNote := isFootnote(row, above, header) || isAlone && (row.Width == 1 || followsNote || hasTotalLabel(above))
		if !isTotal && !isNote && !r.isLeftOut(row, header) {
			return Problemf("row %d looks like data, but last_row is %d; correct or remove last_row (a total needs only totals: skip), "+
				"or say that you mean to leave out the later rows", row.Number, r.Settings.LastRow).settledHereBy("later_rows", "skip")
		}
		above, followsNote = row, isNote
	}
	return nil
}

func doubtOfTotal(row Row) *Problem {
	at := place(row.Number, row.Cells[0].Column)
	if isPlainTotal(row) {
		return Problemf("%s looks like the start of a total, not of data; say whether to include or skip such rows", at).
			SettledBy("totals", "skip")
	}
	return Problemf("%s looks like the start of a total, but the row has words too; set totals to include if it is data, "+
		"or else say which row is the last of the data", at).settledHereBy("last_row", strconv.Itoa(row.Number-1))
}

// repeatsHeader reports whether a row is the header again, as it is where two exports were joined.
func repeatsHeader(row, header Row) bool {
	return len(row.Cells) > 1 && slices.EqualFunc(row.Cells, header.Cells, func(a, b Cell) bool {
		return a.Column == b.Column && charset.TrimMark(a.Text) == b.Text
	})
}

func hasTotalLabel(row Row) bool {
	label := strings.ToLower(strings.Trim(row.Cells[0].Text, " :："))
	if before, _, hasCount := strings.Cut(label, " ("); hasCount {
		label = before
	}
	switch label {
	case "total", "totals", "grand total", "subtotal", "sum", "summe", "gesamt", "totale", "totaal", "合计", "总计", "小计", "合計", "總計":
		return true
	}
	return false
}

// isPlainTotal reports whether a row has a total's label and then only figures. One with further words may be about a firm called Total.
func isPlainTotal(row Row) bool {
	return hasTotalLabel(row) && !slices.ContainsFunc(row.Cells[1:], func(cell Cell) bool {
		return cell.Kind == Text && strings.ContainsFunc(cell.Text, unicode.IsLetter) && !strings.ContainsFunc(cell.Text, unicode.IsDigit)
	})
}

func isFootnote(row, above, header Row) bool {
	return len(row.Cells) == 1 && len(header.Cells) > 1 && row.Number > above.Number+1
}
