// Package spreadsheet is the spreadsheet handler kind: it writes rows to an Excel, CSV or TSV file.
package spreadsheet

import (
	"bytes"
	"context"

	"skillrun/builtin/internal/leaf"
	"skillrun/engine/skill"
	"skillrun/internal/base/files"
	"skillrun/internal/base/value"
	"skillrun/internal/core/config"
	"skillrun/internal/lang/expr"
	"skillrun/internal/lang/table"
	"skillrun/internal/lang/table/tablefile"
)

// Keys returns the keys of a spreadsheet block.
func Keys() []string { return []string{"rows", "name", "columns", "headings", "sheet"} }

const nameCure = "end the name in .xlsx, .csv or .tsv"

// block is a decoded spreadsheet block.
type block struct {
	files  *files.Keeper
	limits skill.Limits
	// templates are by their key.
	templates map[string]*skill.Template
}

// Kind returns the spreadsheet kind for a configuration.
func Kind(keeper *files.Keeper, cfg *config.Config) skill.Kind {
	return func(n *skill.Node, _ *skill.Card) (skill.Binding, skill.Diagnostics) {
		const what = `"spreadsheet"`
		var r skill.Reader
		b := &block{files: keeper, limits: cfg.Limits}
		binding := skill.Binding{Effect: skill.Read, IgnoresInput: true, Build: b.build, Handler: b.handle, Output: leaf.Schema("format: file")}
		if !r.Object(n, what, Keys()...) {
			return binding, r.Found
		}
		b.templates = map[string]*skill.Template{
			"rows": r.Template(r.Require(n, what, "rows")), "name": leaf.Scalar(&r, r.Require(n, what, "name")),
			"columns": r.Template(n.Get("columns")), "headings": r.Template(n.Get("headings")), "sheet": leaf.Scalar(&r, n.Get("sheet")),
		}
		if name, fixed := b.templates["name"].Literal(); fixed && tablefile.MediaType(value.Text(name)) == "" {
			r.Errorf(n.Get("name"), "invalid-value", "the name does not say what kind of file to make").Hint = nameCure
		}
		binding.Templates = r.Templates
		return binding, r.Found
	}
}

// build gives the block's values, with the columns and headings filled in.
func (b *block) build(call *skill.Call) (any, error) {
	request := map[string]any{"sheet": tablefile.DefaultSheet}
	for _, key := range Keys() {
		v, err := b.templates[key].Eval(call.Env)
		if err != nil {
			return nil, err
		}
		if !expr.IsAbsent(v) && v != nil {
			request[key] = v
		}
	}
	rows, isList := request["rows"].([]any)
	if !isList {
		return nil, leaf.Refusal(skill.InvalidInput, `"rows" must give a list of objects, and gave %s`, value.Describe(request["rows"]))
	}
	for i, row := range rows {
		if _, isObject := row.(map[string]any); !isObject {
			return nil, leaf.Refusal(skill.InvalidInput, `"rows" must hold objects, and at index %d it has %s`, i, value.Describe(row))
		}
	}
	if tablefile.MediaType(value.Text(request["name"])) == "" {
		return nil, leaf.Refusal(skill.InvalidInput, "%s does not say what kind of file to make; %s", value.Brief(request["name"], 60), nameCure)
	}
	if request["columns"] == nil {
		columns := []any{}
		for _, name := range b.templates["rows"].Orders(call.Env).Columns(rows) {
			columns = append(columns, name)
		}
		request["columns"] = columns
	}
	if request["headings"] == nil {
		request["headings"] = request["columns"]
	}
	columns, areColumns := request["columns"].([]any)
	headings, areHeadings := request["headings"].([]any)
	if !areColumns || !areHeadings || len(columns) != len(headings) {
		return nil, leaf.Refusal(skill.InvalidInput, `"columns" must be a list of names, and "headings" a list with a heading for each`)
	}
	return request, nil
}

func texts(list any) (texts []string) {
	for _, v := range list.([]any) {
		texts = append(texts, value.Text(v))
	}
	return texts
}

func (b *block) handle(ctx context.Context, call *skill.Call) (skill.Response, error) {
	request := call.Request.(map[string]any)
	layout := table.Layout{Rows: request["rows"].([]any), Columns: texts(request["columns"]), Headings: texts(request["headings"])}
	if layout.Check(table.Limits{Bytes: b.limits.TableBytes}) != nil {
		return skill.Response{}, skill.OverLimit("the table", b.limits.TableBytes, "bytes", "max_table_bytes")
	}
	name := value.Text(request["name"])
	var content bytes.Buffer
	err := tablefile.Write(&content, name, value.Text(request["sheet"]), layout)
	if err != nil {
		return skill.Response{}, leaf.Refusal(skill.InvalidInput, "%s cannot be made: %v", name, err)
	}
	file, err := b.files.Save(ctx, call.Caller(), files.File{Name: name, Type: tablefile.MediaType(name)}, &content, b.limits.FileBytes)
	if err != nil {
		return skill.Response{}, err
	}
	return skill.Response{Body: file.Value()}, nil
}
