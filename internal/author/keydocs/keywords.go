package keydocs

import "skillrun/internal/lang/schema"

// valueSchema is a JSON Schema as cards write one.
func valueSchema() *Shape {
	s := &Shape{Types: []string{"object", "boolean"}, name: "schema"}
	kind := enum(schema.TypeNames()...).or("null")
	number := of("number")
	s.Keys = []Key{
		{"type", "The kind of value, or a list of kinds. `properties` implies `object`.", oneOrMore(kind)},
		{"description", "What the value is, for a model and for people.", text()},
		{"properties", "An object's fields, each with its schema.", mapOf(s)},
		{"required", "The fields that must be there.", list(text())},
		{"items", "The schema of a list's items.", oneOrMore(s)},
		{"enum", "The only values that are allowed.", list(anything())},
		{"const", "The one value that is allowed.", anything()},
		{"default", "The value of an argument that is left out.", anything()},
		{"examples", "Values that show a model what is meant.", list(anything())},
		{"format", "The form of a text.", text(schema.Formats()...)},
		{"pattern", "A regular expression that a text must match.", text()},
		{"minimum", "The smallest number allowed.", number},
		{"maximum", "The largest number allowed.", number},
		{"exclusiveMinimum", "The number must be above this.", number},
		{"exclusiveMaximum", "The number must be below this.", number},
		{"multipleOf", "The number must be a multiple of this.", number},
		{"minLength", "The fewest characters in a text.", whole()},
		{"maxLength", "The most characters in a text.", whole()},
		{"minItems", "The fewest items in a list.", whole()},
		{"maxItems", "The most items in a list.", whole()},
		{"uniqueItems", "No item of the list may be repeated.", flag()},
		{"contains", "A schema that at least one item must fit.", s},
		{"additionalItems", "The schema of the items beyond those that `items` lists.", s},
		{"minProperties", "The fewest fields in an object.", whole()},
		{"maxProperties", "The most fields in an object.", whole()},
		{"additionalProperties", "The schema of the fields that `properties` does not name, or `false` for none.", s},
		{"patternProperties", "Schemas for the fields whose names match a regular expression.", mapOf(s)},
		{"propertyNames", "A schema that every field's name must fit.", s},
		{"dependencies", "For a field, the further fields or the schema that it calls for.", mapOf(anything())},
		{"allOf", "Schemas that must all fit.", list(s)},
		{"anyOf", "Schemas of which at least one must fit.", list(s)},
		{"oneOf", "Schemas of which exactly one must fit.", list(s)},
		{"not", "A schema that must not fit.", s},
		{"if", "Chooses between `then` and `else`.", s},
		{"then", "The schema for values that fit `if`.", s},
		{"else", "The schema for values that do not fit `if`.", s},
		{"x-kind", "What the value is, such as `order_id`, so that it is never passed as another kind.", text()},
		{"x-verbatim", "A planner must find the value in the user's words, or take it from a skill.", flag()},
		{"x-sensitive", "Masks the value wherever runs are shown, logged or put in a prompt.", flag()},
		{"x-aliases", "Other names for each value of `enum`, or other headings in a file for each of `properties`.", mapOf(texts())},
		{"x-table", "How to read a CSV or Excel file that is given for this list of objects.", object(
			Key{"sheet", "The sheet to read, if a workbook has several.", text()},
			Key{"encoding", "The encoding of a text file that is not Unicode, such as `gbk`.", text()},
			Key{"delimiter", "The character between cells, or `tab`.", text()},
			Key{"decimal", "The mark before decimals.", enum(".", ",")},
			Key{"dates", "The order of day, month and year.", enum("DMY", "MDY", "YMD")},
			Key{"header_row", "The number of the row that has the headings.", whole()},
			Key{"last_row", "The number of the last row of data.", whole()},
			Key{"later_rows", "Allows rows of data after `last_row`, and leaves them out.", enum("skip")},
			Key{"totals", "What to do with rows that start with a word such as `Total`.", enum("include", "skip")},
			Key{"hidden_rows", "What to do with rows that are hidden or filtered out.", enum("include", "skip")},
		).covering(schema.TableSettingNames())},
		{"title", "A heading for people.", text()},
		{"deprecated", "Says that the field should no longer be used.", flag()},
		{"readOnly", "Says that only the service sets the value.", flag()},
		{"writeOnly", "Says that the value is never returned.", flag()},
		{"contentMediaType", "The media type of a text's content.", text()},
		{"contentEncoding", "How a text's content is encoded.", text()},
		{"$ref", "Another schema: `#/$defs/NAME`, or a file in the catalog, relative to this one.", text()},
		{"$defs", "Named schemas for `$ref`.", mapOf(s)},
		{"definitions", "Named schemas for `$ref`.", mapOf(s)},
		{"$comment", "A note for whoever edits the schema.", text()},
		{"$schema", "The draft that the schema follows.", text()},
		{"$id", "The schema's own name.", text()},
	}
	// The list form of items shares the keys, which did not exist when it was made.
	items := s.Key("items").Shape
	items.Keys, items.name = s.Keys, "items"
	return s.covering(schema.Keywords())
}
