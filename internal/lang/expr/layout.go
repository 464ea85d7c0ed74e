package expr

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"skillrun/internal/base/value/calendar"
)

// layout is a way of writing a time, such as YYYY-MM-DD, in pieces.
type layout []piece

// piece is a field in the spelling of package time, or literal text.
type piece struct {
	text    string
	literal bool
}

// The fields that package time has no spelling of its own for.
const (
	shortHour     = "H"
	quarter       = "Q"
	isoWeek       = "WW"
	weekYear      = "GGGG"
	shortWeekYear = "GG"
	millis        = "SSS"
	// The weekday in Chinese, as 星期三 and as 周三.
	chineseWeekday      = "CCCC"
	shortChineseWeekday = "CCC"
)

// weekdayInChinese returns a day as one of those two fields writes it.
func weekdayInChinese(field string, day time.Weekday) string {
	number := string([]rune("日一二三四五六")[day])
	if field == chineseWeekday {
		return "星期" + number
	}
	return "周" + number
}

func layoutField(letters string) string {
	switch letters {
	case "YYYY", "yyyy":
		return "2006"
	case "YY", "yy":
		return "06"
	case "MMMM":
		return "January"
	case "MMM":
		return "Jan"
	case "MM":
		return "01"
	case "M":
		return "1"
	case "DD", "dd":
		return "02"
	case "D", "d":
		return "2"
	case "dddd":
		return "Monday"
	case "ddd":
		return "Mon"
	case "HH":
		return "15"
	case "hh":
		return "03"
	case "h":
		return "3"
	case "mm":
		return "04"
	case "m":
		return "4"
	case "ss":
		return "05"
	case "s":
		return "5"
	case "A":
		return "PM"
	case "a":
		return "pm"
	case "Z":
		return "-07:00"
	case "ZZ":
		return "-0700"
	case shortHour, quarter, isoWeek, weekYear, shortWeekYear, millis, chineseWeekday, shortChineseWeekday:
		return letters
	}
	return ""
}

func toLayout(f *frame, v any) (any, *problem) {
	const cure = "write one such as YYYY-MM-DD HH:mm:ss, with any other words in [brackets]"
	text := v.(string)
	if strings.Contains(text, "2006") || strings.Contains(text, "15:04") || strings.Contains(text, "%") || !f.spend(len(text)) {
		return nil, &problem{"is not a layout", cure}
	}
	var pieces layout
	fields := map[string]bool{}
	for text != "" {
		if text[0] == '[' {
			inner, rest, _ := strings.Cut(text[1:], "]")
			pieces, text = append(pieces, piece{inner, true}), rest
			continue
		}
		size := 1
		isLetter := text[0]|0x20 >= 'a' && text[0]|0x20 <= 'z' && text[0] != 'T'
		for isLetter && size < len(text) && text[size] == text[0] {
			size++
		}
		if field := layoutField(text[:size]); field != "" {
			pieces, fields[text[:1]] = append(pieces, piece{text: field}), true
		} else if isLetter {
			return nil, &problem{"has letters that mean nothing in a layout", cure}
		} else {
			pieces = append(pieces, piece{text[:1], true})
		}
		text = text[size:]
	}
	if fields["m"] && !fields["H"] && !fields["h"] && !fields["s"] && len(fields) > 1 {
		return nil, &problem{"has minutes but no hour", "write MM for the month; mm is the minute"}
	}
	if fields["W"] && !fields["M"] && !fields["Q"] {
		pieces.useWeekYear()
	}
	return pieces, nil
}

// useWeekYear makes the year that of the ISO week, since 1 January 2027 is in week 53 of 2026.
func (l layout) useWeekYear() {
	for i, p := range l {
		switch p {
		case piece{text: "2006"}:
			l[i].text = weekYear
		case piece{text: "06"}:
			l[i].text = shortWeekYear
		}
	}
}

// zone is UTC if the layout ends in a word that says so, since the text would otherwise name another moment.
func (l layout) zone(otherwise *time.Location) *time.Location {
	if len(l) > 0 && l[len(l)-1].literal {
		switch strings.TrimSpace(l[len(l)-1].text) {
		case "Z", "UTC", "GMT":
			return time.UTC
		}
	}
	return otherwise
}

func (l layout) format(m moment) string {
	var out strings.Builder
	t := m.Time
	if m.dateOnly && t.Day() != m.day.Day() {
		// The zone skipped this whole day.
		t = m.day
	}
	year, week := t.ISOWeek()
	for _, p := range l {
		switch {
		case p.literal:
			out.WriteString(p.text)
		case p.text == shortHour:
			out.WriteString(strconv.Itoa(t.Hour()))
		case p.text == quarter:
			out.WriteString(strconv.Itoa(int(t.Month()+2) / 3))
		case p.text == isoWeek:
			fmt.Fprintf(&out, "%02d", week)
		case p.text == weekYear:
			fmt.Fprintf(&out, "%04d", year)
		case p.text == shortWeekYear:
			fmt.Fprintf(&out, "%02d", year%100)
		case p.text == millis:
			fmt.Fprintf(&out, "%03d", t.Nanosecond()/1e6)
		case p.text == chineseWeekday || p.text == shortChineseWeekday:
			out.WriteString(weekdayInChinese(p.text, t.Weekday()))
		default:
			out.WriteString(t.Format(p.text))
		}
	}
	return out.String()
}

// parse reads text in the layout, which gives a date unless it has an hour.
func (l layout) parse(text string, zone *time.Location) (moment, bool) {
	var spelling strings.Builder
	dateOnly := true
	for _, p := range l {
		switch {
		case p.literal:
		case p.text == millis:
			p.text = "000"
		case p.text == chineseWeekday || p.text == shortChineseWeekday:
			for day := range time.Saturday + 1 {
				text = strings.Replace(text, weekdayInChinese(p.text, day), day.String(), 1)
			}
			p.text = "Monday"
		case p.text == "-07:00" || p.text == "-0700":
			// This spelling also takes Z for UTC.
			p.text = "Z" + p.text[1:]
		case p.text == shortHour:
			p.text, dateOnly = "15", false
		case p.text == "15" || p.text == "03" || p.text == "3":
			dateOnly = false
		}
		spelling.WriteString(p.text)
	}
	if dateOnly {
		t, err := time.Parse(spelling.String(), text)
		return dateAt(calendar.Day(t), zone), err == nil && t.Year() > 0
	}
	t, err := calendar.Parse(spelling.String(), text, zone)
	return moment{Time: t}, err == nil && t.Year() > 0
}
