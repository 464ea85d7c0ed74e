package diff

import (
	"strings"
	"unicode"
)

// maxComment keeps the report within the 65,536 characters of a comment on GitHub.
const maxComment = 60_000

// Markdown writes the report for a pull request. Every text in it passes through hide, and then reads as plain text.
func (r *Report) Markdown(hide func(string) string) string {
	var out strings.Builder
	cut := false
	line := func(lead, text string) {
		text = lead + escape(hide(text)) + "\n"
		cut = cut || out.Len()+len(text) > maxComment
		if !cut {
			out.WriteString(text)
		}
	}
	line("### Skills\n\n", r.Summary())
	// Guards come first, so that a long report never leaves them out.
	if len(r.Guards) > 0 {
		line("\n### ", "Guards to review")
	}
	for _, guard := range r.Guards {
		line("- ", guard.Subject+": "+guard.Change)
		for _, side := range guard.Sides() {
			line("  - ", side)
		}
	}
	if len(r.Reach) > 0 {
		line("\n### ", "New ways to writes")
	}
	for _, reach := range r.Reach {
		line("- ", reach.String())
	}
	if len(r.Lost) > 0 {
		line("\n### ", "Skills that callers lose")
	}
	for _, loss := range r.Lost {
		line("- ", loss.String())
	}
	if len(r.Guards)+len(r.Reach)+len(r.Lost) > 0 && len(r.Skills) > 0 {
		line("\n### ", "Changed skills")
	}
	for _, s := range r.Skills {
		mark := ""
		if !s.OK {
			mark = "❌ "
		}
		line("\n#### "+mark, s.ID+" "+s.Versions()+": "+s.Status)
		for _, change := range s.Changes {
			if change.Bump == Major {
				line("- **Breaking:** ", change.Text)
			} else {
				line("- ", change.Text)
			}
		}
		if s.UsedBy != nil {
			line("- Used by ", strings.Join(s.UsedBy, ", "))
		}
		if verdict := s.Verdict(); verdict != "" {
			line("\n> ", verdict)
		}
	}
	if len(r.Broken) > 0 {
		line("\n### ", "Now broken")
	}
	for _, broken := range r.Broken {
		line("- The "+broken.Kind+" ", broken.Name)
		for _, d := range broken.Diagnostics {
			line("  - At ", d.String())
		}
	}
	if len(r.Routes) > 0 {
		line("\n### ", "Examples that lead elsewhere")
	}
	for _, route := range r.Routes {
		line("- ", route.String())
	}
	for _, warning := range r.Warnings {
		line("\n⚠️ ", warning)
	}
	if cut {
		out.WriteString("\nThe rest is left out; `skillrun diff` prints it all.\n")
	}
	return out.String()
}

// escape keeps text on one line, and from becoming markup, a link, a mention or a reference.
func escape(text string) string {
	const unseen = "&#8203;"
	var out strings.Builder
	text = strings.Join(strings.FieldsFunc(text, func(c rune) bool {
		return unicode.IsSpace(c) || unicode.IsControl(c) || unicode.Is(unicode.Bidi_Control, c)
	}), " ")
	for i, c := range text {
		if strings.ContainsRune("\\`*_{}[]<>#!|~&$%", c) {
			out.WriteByte('\\')
		}
		out.WriteRune(c)
		rest := text[i:]
		if c == '@' || c == '#' || c == '!' || strings.HasPrefix(rest, "://") || len(rest) > 3 && strings.EqualFold(rest[:4], "www.") {
			out.WriteString(unseen)
		}
	}
	return out.String()
}
