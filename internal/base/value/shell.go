package value

import "strings"

// ShellQuote returns text as one word of a POSIX shell's command.
func ShellQuote(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }
