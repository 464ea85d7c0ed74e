package engine

import (
	"context"
	"strings"
	"testing"

	"skillrun/engine/skill"
	"skillrun/internal/base/wording"
	"skillrun/internal/core/dag"
)

const mayBeRefused = " (This is checked after the earlier changes, and may be refused then. Those changes stay even if it is refused.)"

func wouldBeRefused(reason string) string {
	return " (As things stand, this would be refused: “" + reason + "” It is checked again after the earlier changes." +
		" Those changes stay even if it is refused.)"
}

const riskyCards = `
-- seat --
input: {properties: {seat: {type: string}}}
-- take --
title: Take a seat
effect: write
input: {properties: {seat: {type: string}}}
depends_on: seat
checks:
  - {if: steps.seat.owner != caller.id, fail: It is not yours}
  - {if: steps.seat.taken, fail: '${{ steps.seat.name }} is taken'}
confirm: Take ${{ steps.seat.name }}?
-- settle_in --
input: {properties: {seat: {type: string}}}
handler: {workflow: {steps: [{skill: take, with: {seat: '${{ input.seat }}'}}]}}
-- move --
input: {properties: {id: {type: string}, seat: {type: string}}}
confirm: Move?
handler: {workflow: {mode: sequential, steps: [{skill: upgrade, with: {id: '${{ input.id }}'}}, {skill: take, with: {seat: '${{ input.seat }}'}}]}}
`

// newRiskyDesk has the seats free, taken and theirs, the last of which is the caller's once a trip is upgraded.
func newRiskyDesk(t *testing.T) *desk {
	d := deskIn(journalledWorld(t, deskCards+riskyCards))
	d.on("seat", func(_ context.Context, call *skill.Call) (skill.Response, error) {
		d.mu.Lock()
		defer d.mu.Unlock()
		name, owner := call.Input["seat"], call.Caller().ID
		if name == "none" {
			return skill.Response{}, skill.Errorf(skill.NotFound, "no row in the table seats")
		}
		if name == "theirs" && !d.upgraded {
			owner = "Ann"
		}
		return skill.Response{Body: map[string]any{"name": name, "owner": owner, "taken": name == "taken"}}, nil
	})
	return d
}

const (
	upgradeFirst = "mode: sequential\nsteps:\n  - {skill: upgrade, with: {id: A}}\n  - "
	upgradeText  = `Upgrade: id = "A"`
)

func TestTheQuestionSaysWhatMayYetBeRefused(t *testing.T) {
	notFound := wouldBeRefused("something that this request refers to could not be found")
	for steps, want := range map[string]string{
		"{skill: take, with: {seat: free}}":       "Take free? (checked again after the earlier changes)",
		"{skill: take, with: {seat: taken}}":      "Take taken?" + wouldBeRefused("taken is taken"),
		"{skill: take, with: {seat: none}}":       `Take a seat: seat = "none"` + notFound,
		"{skill: settle_in, with: {seat: taken}}": `settle_in: seat = "taken"` + wouldBeRefused("taken is taken"),
		"{skill: seat, with: {seat: none}}\n  - {skill: mail, with: {to: '${{ steps.seat.owner }}'}}": "Send mail: " +
			"to = (known only after an earlier change), urgent = false" + notFound,
	} {
		d := newRiskyDesk(t)
		d.propose(upgradeFirst+steps).asks(upgradeText, want)
		job := d.job(upgradeFirst + steps)
		job.Preview = true
		expect(t, "the preview of "+steps, d.do(job).Preview.Writes[1].Text, want)
	}
}

func TestAWorkflowWarnsOnlyOfWhatItsEarlierStepsAreNotAbout(t *testing.T) {
	partway := func(reason string) string {
		return "Move? (As things stand, this would be refused partway: “" + reason + "” Changes made before then may stay.)"
	}
	for arguments, want := range map[string]string{
		"{id: A, seat: free}":        "Move?",
		"{id: A, seat: taken}":       partway("taken is taken"),
		"{id: A, seat: none}":        partway("something that this request refers to could not be found"),
		"{id: theirs, seat: theirs}": "Move?",
		"{id: none, seat: none}":     "Move?",
	} {
		newRiskyDesk(t).propose("steps: [{skill: move, with: " + arguments + "}]").asks(want)
	}
	d := newRiskyDesk(t)
	d.edit(strings.Replace(riskyCards, "}}, {skill: take,", "}}, {skill: take, on_error: continue,", 1))
	d.propose("steps: [{skill: move, with: {id: A, seat: taken}}]").asks("Move?")
}

func TestTheWarningFitsTheLanguageAndThePlan(t *testing.T) {
	d := newRiskyDesk(t)
	write := d.propose("on_failure: undo\n" + upgradeFirst + "{skill: take, with: {seat: taken}}").Waiting[0].Writes[1]
	expect(t, "in Chinese", write.Wording.In(wording.Chinese),
		"Take taken?（按目前的情况，此项会被拒绝：“taken is taken”前面的操作完成后会再次检查。如果被拒绝，前面无法撤销的操作仍会保留。）")
}

func TestTheWarningTellsNoMoreThanTheCallerMaySee(t *testing.T) {
	d := newRiskyDesk(t)
	o := d.propose(upgradeFirst+"{skill: take, with: {seat: theirs}}").
		asks(upgradeText, `Take a seat: seat = "theirs"`+wouldBeRefused("It is not yours"))
	o.yes().asks("Take theirs?").yes().is(dag.Succeeded)

	d.edit(strings.Replace(riskyCards, "title: Take a seat", "allowed_callers: ['skill:settle_in', 'skill:move']", 1))
	d.propose(upgradeFirst+"{skill: settle_in, with: {seat: taken}}").
		asks(upgradeText, `settle_in: seat = "taken"`+wouldBeRefused("this is not possible in this case"))
}
