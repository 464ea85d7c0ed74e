package store

import (
	"context"
	"strings"
	"unicode"
)

// SearchTerms are what Filter.Match finds a run by, beside the fields of its Run. Each must be UTF-8.
type SearchTerms struct {
	// Values are those of the run's input, and Keys those of the events that it has waited for. Whoever can list the run can learn them.
	Values, Keys []string
	// InnerKeys are those that steps inside cards have waited for. A search that is OuterOnly passes over them.
	InnerKeys []string
}

// text returns the terms as they are stored: a line for each field, with tabs between its terms. It is empty if there are none.
func (t SearchTerms) text() string {
	if len(t.Values)+len(t.Keys)+len(t.InnerKeys) == 0 {
		return ""
	}
	return lineOfTerms(t.Values) + "\n" + lineOfTerms(t.Keys) + "\n" + lineOfTerms(t.InnerKeys)
}

func lineOfTerms(terms []string) string {
	plain := make([]string, len(terms))
	for i, term := range terms {
		plain[i] = strings.Map(spaceForControl, term)
	}
	return strings.Join(plain, "\t")
}

func spaceForControl(c rune) rune {
	if unicode.IsControl(c) {
		return ' '
	}
	return c
}

// InputValues returns the Values that Log.SetSearchTerms was last given for a run.
func (s *Store) InputValues(ctx context.Context, id string) ([]string, error) {
	var text string
	err := s.read(ctx, func(c *conn) error {
		_, err := c.one("SELECT words FROM run_inputs WHERE run = ?", []any{id}, &text)
		return err
	})
	values, _, _ := strings.Cut(text, "\n")
	return strings.FieldsFunc(values, func(c rune) bool { return c == '\t' }), err
}

// searchedText always has a line break, and its last line holds the run's InnerKeys and nothing else.
const searchedText = `lower(title || ' ' || caller || ' ' || end_user || ' ' || session || ' ' || id || ' ' ||
	coalesce((SELECT words FROM run_inputs WHERE run_inputs.run = runs.id), '` + "\n" + `'))`

// searchPattern returns the LIKE pattern for the searchedTexts that hold a word, with ! as its escape character.
func searchPattern(word string, isOuterOnly bool) string {
	// Both databases fold only ASCII letters here, PostgreSQL because its columns have the collation C.
	folded := strings.Map(func(c rune) rune {
		if c > unicode.MaxASCII {
			return c
		}
		return unicode.ToLower(c)
	}, word)
	pattern := "%" + strings.NewReplacer("!", "!!", "%", "!%", "_", "!_").Replace(folded) + "%"
	if isOuterOnly {
		// The word must come before the last line.
		return pattern + "\n%"
	}
	return pattern
}
