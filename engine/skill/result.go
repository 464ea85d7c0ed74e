package skill

import "skillrun/internal/base/wording"

// StepResult is one call of a run as it is shown, with secrets and x-sensitive values masked.
// A step that is not a call is shown only if it failed or was skipped.
type StepResult struct {
	// ID is the call's path, such as "book[2]/check_seats".
	ID       string `json:"id"`
	Skill    string `json:"skill"`
	Version  string `json:"version"`
	Effect   Effect `json:"effect,omitempty"`
	Status   string `json:"status"`
	Input    any    `json:"input"`
	Output   any    `json:"output"`
	Error    *Error `json:"error"`
	Attempts int    `json:"attempts"`
	Cached   bool   `json:"cached"`
	Degraded bool   `json:"degraded"`
	// Completeness is the share of the declared output fields that are filled.
	Completeness float64 `json:"completeness"`
	// StartedMS counts from the start of the run.
	StartedMS  float64  `json:"started_ms"`
	DurationMS float64  `json:"duration_ms"`
	Warnings   []string `json:"warnings,omitempty"`
	// Row is set for a failed step, or a write under way, of an item that came from a spreadsheet, as in "orders.csv, row 7".
	Row string `json:"row,omitempty"`
	// Reason says why the step was skipped.
	Reason        string        `json:"reason,omitempty"`
	ReasonWording *wording.Text `json:"-"`
	// Wrote says that a write happened in this call, or may have; Undone, that all its writes were reversed.
	Wrote  bool `json:"wrote,omitempty"`
	Undone bool `json:"undone,omitempty"`
	// Outside is nil if the step looks the same to those who cannot read the cards.
	Outside *Outside `json:"-"`
}

// In returns the step with its error and its reason in a language.
func (s StepResult) In(language wording.Language) StepResult {
	s.Warnings = wording.WarningsIn(s.Warnings, language)
	s.Error, s.Reason = s.Error.In(language), s.ReasonWording.Restate(s.Reason, language)
	return s
}

// Outside is how a step or a run looks to someone who cannot read the cards.
type Outside struct {
	// Card is set for a step that they do not see at all. It is the path of the outermost call that the step is inside.
	Card string `json:"card,omitempty"`
	// Error and Warnings stand in for the full ones, and repeat nothing from the steps inside a card.
	Error    *Error   `json:"error,omitempty"`
	Warnings []string `json:"warnings,omitempty"`
}

// NamedResult is what became of a step at the top of a model's plan, whose later plans can read it by its name.
type NamedResult struct {
	Name   string `json:"name"`
	Path   string `json:"path"`
	Status string `json:"status"`
	// Value is the step's output, masked. It is left out for a single call, whose StepResult has it.
	Value any `json:"value,omitempty"`
}

// Observed is what a conversation keeps of one of its runs, beside the run's steps.
type Observed struct {
	Named []NamedResult `json:"named,omitempty"`
	// Sensitive are the x-sensitive values that the run met.
	Sensitive []string `json:"sensitive,omitempty"`
	// Denied says that the run failed because a person said no.
	Denied bool `json:"denied,omitempty"`
}
