// Package sqlcall is the sql handler kind. Values reach the database only as bound parameters, a read cannot change it,
// and a write is one transaction.
package sqlcall

import (
	"slices"
	"strings"

	"skillrun/builtin/internal/leaf"
	"skillrun/engine/skill"
	"skillrun/internal/base/diag"
	"skillrun/internal/core/config"
	"skillrun/internal/lang/schema"
	"skillrun/internal/lang/yamlx"
)

// Keys returns the keys of a sql block.
func Keys() []string { return []string{"connection", "query", "params", "rows"} }

// script is a decoded sql block.
type script struct {
	databases  *Databases
	cfg        *config.Config
	connection string
	dialect    dialect
	text       string
	queries    []query
	params     *skill.Template
	one        bool
}

// Kind returns the sql kind for a configuration.
func Kind(d *Databases, cfg *config.Config) skill.Kind {
	return func(n *skill.Node, card *skill.Card) (skill.Binding, skill.Diagnostics) {
		const what = `"sql"`
		r := reader{card: card, params: n.Get("params")}
		s := &script{databases: d, cfg: cfg}
		binding := skill.Binding{
			Remote: true, Build: s.build, Handler: s.handle, Pretend: s.pretend,
			Response: []schema.Field{{Name: "rows_affected", Type: schema.Of(schema.Integer), Required: true}},
		}
		if !r.Object(n, what, Keys()...) {
			return binding, r.Found
		}
		r.unsure = len(r.Found) > 0 || card.Input == nil && card.Node.Get("input").Value() != nil
		if found := leaf.Connection(&r.Reader, cfg, r.Require(n, what, "connection"), "sql", &binding); found != nil {
			r.dialect = dialect(found.SQL.Driver)
		}
		s.dialect = r.dialect
		s.connection, s.one = binding.Connection, r.OneOf(n.Get("rows"), "many", "one") == "one"
		if r.Entries(r.params) != nil {
			s.params = r.Template(r.params)
		}
		r.text = r.Require(n, what, "query")
		if r.text != nil {
			s.text, s.queries = r.text.Text, r.queries()
		}
		// A query that could not be read takes the effect that draws no further finding.
		if !slices.ContainsFunc(s.queries, func(q query) bool { return !reads(q.verb) }) && (s.queries != nil || card.Node.Get("cache") != nil) {
			binding.Effect = skill.Read
		}
		binding.Templates = r.Templates
		isInput := func(name string) bool { return r.params.Key(name) == nil }
		binding.IgnoresInput = !slices.ContainsFunc(s.queries, func(q query) bool { return slices.ContainsFunc(q.names, isInput) })
		return binding, r.Found
	}
}

// reader checks a query against its card.
type reader struct {
	skill.Reader
	card         *skill.Card
	text, params *skill.Node
	dialect      dialect
	// unsure says that another mistake hides which names there are.
	unsure bool
}

func (r *reader) errorAt(offset int, rule, format string, args ...any) *diag.Diagnostic {
	found := r.Errorf(r.text, rule, format, args...)
	found.Pos = r.text.PosAt(offset)
	return found
}

func (r *reader) queries() (queries []query) {
	before := len(r.Found)
	text := r.String(r.text)
	if at := strings.Index(text, "${{"); at >= 0 {
		r.errorAt(at, "sql-injection", "the value of this expression would be run as SQL").
			Hint = `write :name in its place, without quotes, for an input of that name or for an expression under "params"`
		return nil
	}
	tokens := scan(text, r.dialect)
	if last := len(tokens) - 1; last >= 0 && tokens[last].kind == unclosed {
		r.errorAt(tokens[last].at, "invalid-value", "this quote or comment is never closed").Hint = "close it; inside quotes, write a quote twice"
		return nil
	}
	var used []string
	for _, s := range split(tokens) {
		r.verb(s)
		r.lists(s)
		queries = append(queries, s.query())
		used = append(used, queries[len(queries)-1].names...)
	}
	r.parameters(slices.DeleteFunc(tokens, func(t token) bool { return t.kind == blank }), used)
	if len(r.Found) > before {
		return queries
	}
	if queries == nil {
		r.Errorf(r.text, "missing-field", "the query is empty").Hint = "write one, such as SELECT name FROM products WHERE id = :id"
	} else if r.params != nil && r.params.Kind == yamlx.Map {
		for _, field := range r.params.Fields {
			if name := field.Key.Text; !slices.Contains(used, name) {
				r.Errorf(field.Key, "unused-parameter", "the query has no :%s", name).Hint = "use it there, or remove it here"
			}
		}
	}
	return queries
}

func (r *reader) verb(s statement) {
	verbs := r.dialect.verbs()
	switch verb := s.verb(); {
	case slices.Contains([]string{"BEGIN", "START", "COMMIT", "END", "ROLLBACK", "SAVEPOINT", "RELEASE"}, verb):
		if !slices.ContainsFunc(r.Found, func(d diag.Diagnostic) bool { return d.Rule == "sql-transaction" }) {
			r.errorAt(s[0].at, "sql-transaction", "the query is already one transaction").Hint = "remove BEGIN, COMMIT and the like"
		}
	case !r.dialect.isServer() && slices.Contains([]string{"PRAGMA", "ATTACH", "DETACH", "VACUUM", "EXPLAIN"}, verb):
		r.errorAt(s[0].at, "invalid-value", "a card cannot run %s", verb).Hint =
			"remove it; to read a pragma, select from it, as in SELECT * FROM pragma_table_info('orders')"
	case s[0].kind == runComment:
	case !slices.Contains(verbs, verb) && verb != selectInto:
		r.errorAt(s[0].at, "invalid-value", "a statement cannot start with %q", s[0].text).Hint = diag.Suggest(verb, verbs)
	case r.card.Effect == skill.Read && !reads(verb):
		r.errorAt(s[0].at, "wrong-effect", "%s changes the database, and this card is a read", verb).Hint = "write `effect: write`"
	}
}

// lists checks the inputs that are declared as lists. Any other list is checked when the card is called.
func (r *reader) lists(s statement) {
	buried, found := newDraft(s).buriedList(func(name string) bool {
		field, _ := r.card.Input.Type().Field(name)
		return r.params.Key(name) == nil && leaf.IsOnly(field.Type, schema.List)
	})
	if found {
		r.errorAt(buried.at, "invalid-value", buriedListFault, buried.text).Hint = buriedListCure
	}
}

// parameters checks the names that the query binds, and those that it only seems to.
func (r *reader) parameters(tokens []token, used []string) {
	input := r.card.Input.Type()
	known := input.FieldNames()
	if r.params != nil {
		for _, field := range r.params.Fields {
			known = append(known, field.Key.Text)
		}
	}
	anyName := r.unsure || input != nil && input.Open || r.params != nil && r.params.Kind != yamlx.Map
	var reported []string
	for _, t := range tokens {
		name := strings.TrimLeft(t.text, ":?@$#：")
		switch {
		case t.kind == runComment:
			r.errorAt(t.at, "invalid-value", "MySQL runs what this comment holds, which hides what the query does").Hint = "write it without the comment's marks"
		case t.kind == foreign:
			r.errorAt(t.at, "invalid-value", "%s is not how a parameter is written here", t.text).Hint = "write an English colon and a name, as in :city"
		case t.kind == quoted:
			for _, inner := range scan(t.text[1:len(t.text)-1], "") {
				if inner.kind == parameter && slices.Contains(known, inner.text[1:]) && !slices.Contains(used, inner.text[1:]) {
					r.Found.Add(
						diag.Warnf(r.text.PosAt(t.at+1+inner.at), "quoted-parameter", "inside quotes, %s is plain text and not the input's value", inner.text).
							WithHint("take it out of the quotes, as in '%%' || %s || '%%'", inner.text),
					)
				}
			}
		case t.kind != parameter || slices.Contains(reported, name):
		case !anyName && !slices.Contains(known, name):
			hint := `add it to the card's input, or under "params"`
			if diag.Nearest(name, known) != "" {
				hint = diag.Suggest(name, known)
			}
			r.errorAt(t.at, "unknown-parameter", "nothing gives a value for %s", t.text).Hint = hint
			reported = append(reported, name)
		}
	}
}
