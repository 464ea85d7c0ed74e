// Package mailcall is the mail handler kind: one message, handed to a connection's SMTP server.
// A value from outside the card fills the place where the card puts it, and can add no header, recipient or markup.
package mailcall

import (
	"slices"
	"sync"

	"skillrun/builtin/internal/leaf"
	"skillrun/engine/skill"
	"skillrun/internal/base/files"
	"skillrun/internal/core/config"
)

// sessionsAtOnce is as many connections as the stricter mail services allow one sender.
const sessionsAtOnce = 3

// Keys returns the keys of a mail block.
func Keys() []string {
	return []string{"connection", "to", "cc", "bcc", "reply_to", "subject", "text", "markdown", "attachments"}
}

// recipientKeys are the keys whose addresses get the message.
func recipientKeys() []string { return []string{"to", "cc", "bcc"} }

func addressKeys() []string { return append(recipientKeys(), "reply_to") }

var receiptSchema = sync.OnceValue(func() *skill.Schema {
	return leaf.Schema(`
required: [message_id, accepted, refused]
properties:
  message_id: {type: string, description: The Message-ID of the mail}
  accepted: {type: array, items: {type: string}, description: The addresses that the server took}
  refused:
    type: array
    description: The addresses that did not get the mail
    items:
      required: [address, code, reason]
      properties: {address: {type: string}, code: {type: integer}, reason: {type: string}}
`)
})

// mailer is a decoded mail block.
type mailer struct {
	cfg        *config.Config
	files      *files.Keeper
	connection string
	// addresses are by their key in the block.
	addresses                            map[string]*skill.Template
	subject, text, markdown, attachments *skill.Template
}

// Kind returns the mail kind for a configuration.
func Kind(keeper *files.Keeper, cfg *config.Config) skill.Kind {
	return func(n *skill.Node, card *skill.Card) (skill.Binding, skill.Diagnostics) {
		const what = `"mail"`
		var r skill.Reader
		m := &mailer{cfg: cfg, files: keeper, addresses: map[string]*skill.Template{}}
		binding := skill.Binding{
			Remote: true, AlwaysWrites: true, Output: receiptSchema(), Build: m.build, Handler: m.handle, Pretend: m.pretend,
			Concurrency: sessionsAtOnce, IgnoresInput: true,
		}
		if !r.Object(n, what, Keys()...) {
			return binding, r.Found
		}
		hasUnknownKey := len(r.Found) > 0
		leaf.Connection(&r, cfg, r.Require(n, what, "connection"), "smtp", &binding)
		m.connection = binding.Connection
		for _, key := range addressKeys() {
			m.addresses[key] = r.Template(n.Get(key))
			checkWrittenAddresses(&r, m.addresses[key])
		}
		m.subject = leaf.Scalar(&r, r.Require(n, what, "subject"))
		m.text, m.markdown = leaf.Scalar(&r, n.Get("text")), leaf.Scalar(&r, n.Get("markdown"))
		m.attachments = r.Template(n.Get("attachments"))
		checkWrittenAttachments(&r, m.attachments)

		if !hasUnknownKey && !slices.ContainsFunc(recipientKeys(), func(key string) bool { return n.Get(key).Value() != nil }) {
			r.Errorf(n, "missing-field", "the mail has no recipient").Hint = `add "to", "cc" or "bcc"`
		}
		if m.text != nil && m.markdown != nil {
			r.Errorf(n.Key("markdown"), "conflicting-fields", `the mail has both "text" and "markdown"`).
				Hint = "keep one; Markdown is sent as plain text too"
		}
		if card.Effect == skill.Read {
			r.Errorf(card.Node.Get("effect"), "wrong-effect", "sending mail is a write, and this card is a read").Hint = "write `effect: write`"
		}
		binding.Templates = r.Templates
		return binding, r.Found
	}
}

// itemsOf returns the elements of a template that is written as a list, or else the template itself.
func itemsOf(t *skill.Template) []*skill.Template {
	items, isList := t.Items()
	if isList || t == nil {
		return items
	}
	return []*skill.Template{t}
}

func checkWrittenAddresses(r *skill.Reader, t *skill.Template) {
	for _, item := range itemsOf(t) {
		_, isFixed := item.Literal()
		if !isFixed {
			continue
		}
		_, err := evalAddresses(item, nil)
		if err != nil {
			r.Errorf(item.Node(), "invalid-value", "this is not a mail address").Hint = "write it as in ada@example.com or Ada <ada@example.com>"
		}
	}
}

func checkWrittenAttachments(r *skill.Reader, t *skill.Template) {
	for _, item := range itemsOf(t) {
		_, isMap := item.Fields()
		if !isMap && !leaf.IsExpression(item) && item.Node().Value() != nil {
			r.Errorf(item.Node(), "invalid-value", "an attachment is a file value, not a path or text").
				Hint = "write an expression that gives a file, such as ${{ input.report }} for an input with `format: file`"
		}
	}
}
