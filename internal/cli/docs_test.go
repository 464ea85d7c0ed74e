package cli

import (
	"flag"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

var update = flag.Bool("update", false, "rewrite the tables of docs/reference/commands.md")

// tables returns the rows of the manual's tables, by their headings.
func tables() map[string]string {
	var commands, flags strings.Builder
	root := newCLI().root()
	for _, group := range root.Groups() {
		others := func(cmd *cobra.Command) bool { return cmd.GroupID != group.ID }
		commands.WriteString(cells(strings.TrimSuffix(group.Title, ":"), namesOf(slices.DeleteFunc(slices.Clone(root.Commands()), others))))
	}
	root.PersistentFlags().VisitAll(func(f *pflag.Flag) {
		argument, usage := pflag.UnquoteUsage(f)
		name := "`" + strings.TrimSpace("--"+f.Name+" "+argument) + "`"
		if f.Shorthand != "" {
			name = "`-" + f.Shorthand + "`, " + name
		}
		flags.WriteString(cells(name, strings.ToUpper(usage[:1])+usage[1:]))
	})
	return map[string]string{"| Group | Commands |": commands.String(), "| Flag | Meaning |": flags.String()}
}

// namesOf lists commands, each with its subcommands in brackets.
func namesOf(commands []*cobra.Command) string {
	var names []string
	for _, cmd := range commands {
		name := "`" + cmd.Name() + "`"
		if cmd.HasSubCommands() {
			name += " (" + namesOf(cmd.Commands()) + ")"
		}
		names = append(names, name)
	}
	return strings.Join(names, ", ")
}

func cells(texts ...string) string {
	for i, text := range texts {
		texts[i] = strings.ReplaceAll(text, "|", `\|`)
	}
	return fmt.Sprintf("| %s |\n", strings.Join(texts, " | "))
}

func TestTheManualListsEveryCommandAndGlobalFlag(t *testing.T) {
	const page = "../../docs/reference/commands.md"
	data, err := os.ReadFile(page)
	if err != nil {
		t.Fatal(err)
	}
	text := strings.ReplaceAll(string(data), "\r\n", "\n")
	for heading, rows := range tables() {
		at := regexp.MustCompile(regexp.QuoteMeta(heading) + `\n.*\n((?:\|.*\n)*)`).FindStringSubmatchIndex(text)
		if at == nil {
			t.Fatalf("there is no table %s", heading)
		}
		if text[at[2]:at[3]] != rows && !*update {
			t.Errorf("the table %s differs from the code; `go test ./internal/cli -update` rewrites it", heading)
		}
		text = text[:at[2]] + rows + text[at[3]:]
	}
	if *update {
		if err := os.WriteFile(page, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
}
