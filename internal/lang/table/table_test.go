package table_test

import (
	"encoding/csv"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"skillrun/internal/base/value"
	"skillrun/internal/lang/schema"
	"skillrun/internal/lang/table"
	"skillrun/internal/lang/yamlx"
)

var roomy = table.Limits{Rows: 100_000, Bytes: 128 << 20}

func rowType(t testing.TB) *schema.Type {
	node, _ := yamlx.Parse("row.yaml", []byte(`
x-aliases: {id: [编号]}
properties:
  id: {type: string}
  amount: {type: number}
  count: {type: integer}
  day: {type: string, format: date}
  at: {type: string, format: date-time}
  paid: {type: boolean}
  pin: {type: integer, x-sensitive: true}
`), yamlx.Limits{})
	compiled, found := schema.Compile(node, nil)
	if len(found) > 0 {
		t.Fatal(found)
	}
	return compiled.Type()
}

func read(text string, row *schema.Type, given map[string]any, limits table.Limits) (*table.Table, error) {
	settings, err := schema.TableSettings{}.With(given)
	if err != nil {
		return nil, err
	}
	sheet, err := table.ParseCSV([]byte(text), row, settings, limits)
	if err != nil {
		return nil, err
	}
	return table.Reading{Row: row, Settings: settings, Zone: time.FixedZone("", 8*3600), Limits: limits}.Read(sheet)
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	row := rowType(t)
	for text, want := range map[string]string{
		"\ufeffID,Amount\r\n007,1.234\r\n":            `[{"amount":1.234,"id":"007"}]`,
		"id;amount\ra;12,5\rb;1.500":                  `[{"amount":12.5,"id":"a"},{"amount":1500,"id":"b"}]`,
		"amount;count\n0,5;1.200":                     `[{"amount":0.5,"count":1200}]`,
		"sep=|\nid|count\na,b|1":                      `[{"count":1,"id":"a,b"}]`,
		"\xff\xfei\x00d\x00\n\x00-N":                  `[{"id":"中"}]`,
		"Orders, March\n\n编号\t amount \n\t\na\t５":     `[{"amount":5,"id":"a"}]`,
		"id,count\n5\" disk,1\n\"two\nlines\",2":      `[{"count":1,"id":"5\" disk"},{"count":2,"id":"two\nlines"}]`,
		"id,count\na,1\nid,count\nb,2":                `[{"count":1,"id":"a"},{"count":2,"id":"b"}]`,
		"id,count\n\"=\"\"007\"\"\",\"1,000\"":        `[{"count":1000,"id":"007"}]`,
		"id\ta\nx\t":                                  `[{"a":"","id":"x"}]`,
		"amount\n(5)\n$1 234.50\n12.5%\n−3\n1.5E-3":   `[{"amount":-5},{"amount":1234.5},{"amount":0.125},{"amount":-3},{"amount":0.0015}]`,
		"day\n03/04/2027\n25/04/2027":                 `[{"day":"2027-04-03"},{"day":"2027-04-25"}]`,
		"day\n03/04/2027\n4/25/2027 0:00":             `[{"day":"2027-03-04"},{"day":"2027-04-25"}]`,
		"day\n2027年1月6日\n6-Jan-2027":                  `[{"day":"2027-01-06"},{"day":"2027-01-06"}]`,
		"at\n2027/1/6 9:30 PM\n2027-01-06 09:30:00Z":  `[{"at":"2027-01-06T21:30:00+08:00"},{"at":"2027-01-06T09:30:00Z"}]`,
		"paid,count\nYes,\n否,12345678901234567890123": `[{"paid":true},{"count":12345678901234567890123,"paid":false}]`,
	} {
		got, err := read(text, row, nil, roomy)
		if err != nil {
			t.Errorf("%q: %v", text, err)
		} else if value.JSON(got.Rows) != want {
			t.Errorf("%q gave %s, want %s", text, value.JSON(got.Rows), want)
		}
	}
}

func TestASettingSettlesWhatIsAmbiguous(t *testing.T) {
	row := rowType(t)
	for _, c := range []struct{ text, place, setting, choice, want string }{
		{"id,day\na,03/04/2027", "row 2, column B", "dates", "DMY", `[{"day":"2027-04-03","id":"a"}]`},
		{"day\n25/04/27", "row 2, column A", "dates", "DMY", `[{"day":"2027-04-25"}]`},
		{"id;amount\na;1,234", "row 2, column B", "decimal", ",", `[{"amount":1.234,"id":"a"}]`},
		{"id;amount\na;1.234", "row 2, column B", "decimal", ",", `[{"amount":1234,"id":"a"}]`},
		{"count,id\n\n1,\xb1\xb1\xbe\xa9", "row 3, column B", "encoding", "gbk", `[{"count":1,"id":"北京"}]`},
		{"id,count\na,1\n合计,1", "row 3, column A", "totals", "skip", `[{"count":1,"id":"a"}]`},
		{"id,count\na,1\nSubtotal,1\nb,2\nTotal,3", "row 5, column A", "totals", "skip", `[{"count":1,"id":"a"},{"count":2,"id":"b"}]`},
		{"id,count\nSum,1", "row 2, column A", "totals", "include", `[{"count":1,"id":"Sum"}]`},
		{"id,count\na,1\n\nFrom the shop,", "row 4, column A", "last_row", "2", `[{"count":1,"id":"a"}]`},
	} {
		_, err := read(c.text, row, nil, roomy)
		problem, ok := errors.AsType[*table.Problem](err)
		if !ok || problem.Setting != c.setting || !strings.Contains(problem.Message, c.place) {
			t.Errorf("%q gave %#v", c.text, err)
		}
		got, err := read(c.text, row, map[string]any{c.setting: c.choice}, roomy)
		if err != nil || value.JSON(got.Rows) != c.want {
			t.Errorf("%q with %s gave %+v, %v", c.text, c.setting, got, err)
		}
	}
}

func TestNoRowOfDataIsLeftOutUnasked(t *testing.T) {
	type settings = map[string]any
	for _, c := range []struct {
		rows  string
		given settings
		want  string
	}{
		{"a,1\nTotal,1\nBy Ada,\n\nPrinted today,", settings{"last_row": "2"}, "[2]"},
		{"a,1\nb,2\nTotal,3", settings{"last_row": "2"}, "row 3 looks like data, but last_row is 2"},
		{"a,1\nTotal,1\n\nb,2", settings{"last_row": "2", "totals": "skip"}, "row 5 looks like data"},
		{"a,1\nb,", settings{"last_row": "2"}, "row 3 looks like data"},
		{"a,1\nb,2\nTotal,3", settings{"last_row": "2", "later_rows": "skip"}, "[2]"},
		{"a,1\nTotal,1", settings{"last_row": "9"}, "row 3, column A looks like the start of a total"},
		{"a,1\nTotal,Paris", settings{"totals": "skip"}, "the row has words too"},
	} {
		table, err := read("id,count\n"+c.rows, rowType(t), c.given, roomy)
		got := fmt.Sprint(err)
		if err == nil {
			got = fmt.Sprint(table.Numbers)
		}
		if !strings.Contains(got, c.want) {
			t.Errorf("%q with %v gave %s, want %s", c.rows, c.given, got, c.want)
		}
	}
}

func TestWhatCannotBeReadIsRefused(t *testing.T) {
	row := rowType(t)
	for text, want := range map[string]string{
		"id,count\n\"open,1\nb,2": "row 2, column A has a quote that is not closed",
		"id,amount\na,12,5":       "row 2, column C lies beyond",
		"id,ID\na,b":              "columns A and B both stand for",
		"id\n1.38001E+10":         "last digits a spreadsheet has dropped",
		"amount\n$5\n€5":          "another currency",
		"id\n#N/A":                "error of a formula",
		"day\n2027-02-30":         "not a whole date",
		"day\n03/04":              "not a whole date",
		"day\n2027-01-06 09:30":   "has a time of day",
		"day\n25/03/2027\n03/25/2027\n03/04/2027": "does not show the order",
		"a,1\nb,2":             "no row is a header",
		"id,Amount (EUR)\na,1": "may mean amount",
		"id,amuont\na,1":       "may mean amount",
		"pin\n12x4":            "(pin): the cell is not a number",
	} {
		if _, err := read(text, row, nil, roomy); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gave %v, want %q", text, err, want)
		}
	}
	for _, text := range []string{"id\n" + strings.Repeat("a\n", 11), "id" + strings.Repeat(",", 1000)} {
		_, err := read(text, row, nil, table.Limits{Rows: 10, Bytes: 5000})
		if _, isTooLarge := errors.AsType[*table.TooLarge](err); !isTooLarge {
			t.Errorf("a table past its limits gave %v", err)
		}
	}
}

func TestWhatIsWrittenReadsBackAndIsNoFormula(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		cell := rapid.StringMatching(`[-=+@'",;|a1北][-=+@'",;|a1北 \n\t]{0,5}`)
		layout := table.Layout{Columns: []string{"z", "a"}, Headings: []string{"z", "a"}}
		for range rapid.IntRange(0, 5).Draw(t, "rows") {
			layout.Rows = append(layout.Rows, map[string]any{"z": cell.Draw(t, "z"), "a": cell.Draw(t, "a")})
		}
		var text strings.Builder
		if err := table.WriteCSV(&text, layout, ','); err != nil {
			t.Fatal(err)
		}
		plain := csv.NewReader(strings.NewReader(text.String()))
		records, _ := plain.ReadAll()
		for _, written := range slices.Concat(records...) {
			if _, err := strconv.Atoi(written); strings.ContainsAny(written[:1], "=+-@") && (err != nil || written[0] != '-') {
				t.Fatalf("%q starts like a formula", written)
			}
		}
		got, err := read(text.String(), nil, nil, roomy)
		if err != nil {
			t.Fatal(err)
		}
		same := func(a, b any) bool { return maps.Equal(a.(map[string]any), b.(map[string]any)) }
		if !slices.EqualFunc(got.Rows, layout.Rows, same) {
			t.Fatalf("%q read back as %v", text.String(), got.Rows)
		}
	})
}

func FuzzRead(f *testing.F) {
	f.Add("Title\nid;amount;day;at\n\"a\"\"\";(1.234,5);3.4.2027;2027-01-06 9:30 PM +08\n5\";;;")
	row := rowType(f)
	f.Fuzz(func(t *testing.T, text string) {
		for _, row := range []*schema.Type{row, nil} {
			if got, err := read(text, row, nil, roomy); err == nil {
				if _, err := value.Marshal(got.Rows); err != nil {
					t.Fatal(err)
				}
			}
		}
	})
}

func BenchmarkReadCSV(b *testing.B) {
	row := rowType(b)
	for _, count := range []int{10_000, 100_000} {
		text := "id;amount;day\n" + strings.Repeat("007;1.234,5;25.03.2027\n", count)
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			for b.Loop() {
				if _, err := read(text, row, nil, roomy); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
