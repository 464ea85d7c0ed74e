package lint

// Rule describes one id that a finding can have.
type Rule struct {
	ID, Summary string
	// Stops says that its findings are always errors, which keep a file from being used.
	Stops bool

	on    scope
	check func(*subject)
}

// Rules returns every rule: lint's own, then those of the parser and the checker.
func Rules() []Rule { return append(ownRules(), checkerRules()...) }

// ownRules run in this order. Those with no check look at a file's text or at the configuration.
func ownRules() []Rule {
	rule := func(id string, on scope, check func(*subject), summary string) Rule {
		return Rule{ID: id, Summary: summary, on: on, check: check}
	}
	return []Rule{
		rule("short-description", onOffered, shortDescription, "A description is too short to choose by"),
		rule("long-description", onOffered, longDescription, "A description is too long"),
		rule("no-when-to-use", onOffered, noWhenToUse, "A description does not say when to use the skill"),
		rule("no-when-not", onOffered, noWhenNot, "A description does not say when not to use the skill"),
		rule("filler-description", onOffered, fillerDescription, "A description has words that say nothing"),
		rule("addresses-model", onOffered, addressesModel, `A description says "you"`),
		rule("name-not-verb", onOffered, nameNotVerb, "A name does not start with a verb"),
		rule("file-name", onCards, fileName, "A card's file has another name than the card"),
		rule("vague-parameter", onOffered, vagueParameter, "A parameter's name says nothing"),
		rule("undescribed-parameter", onOffered, undescribedParameter, "A parameter has no description"),
		rule("no-parameter-example", onOffered, noParameterExample, "A code, id or date has no example"),
		rule("enum-in-prose", onOffered, enumInProse, "A description lists values that should be an enum"),
		rule("too-many-parameters", onOffered, tooManyParameters, "A card has too many parameters"),
		rule("no-output", onCards, noOutput, "A card has no output schema"),
		rule("no-version", onCards, noVersion, "A card has no version"),
		rule("no-owner", onCards, noOwner, "A card has no owner"),
		rule("no-freshness-check", onCards, noFreshnessCheck, "Outside data has a timestamp that no check reads"),
		rule("cache-never-hits", onCards, cacheNeverHits, "A cached card reads something that changes in every run"),
		rule("missing-script", onCards, missingScript, "A command's script is not there"),
		rule("unused-call-key", onCards, unusedCallKey, "An idempotent write never sends call.key"),
		rule("quota-per-clock", onCards, quotaPerClock, "A quota keeps its totals by the date of the run"),
		rule("skippable-after", onSteps, skippableAfter, "A write is only ordered after a step that may not happen"),
		rule("deprecated-skill", onSteps, deprecatedSkill, "A step calls a deprecated skill"),
		rule("unpinned-version", onSteps, unpinnedVersion, "A bare id has several major versions"),
		rule("unmatched-skills", onCards, unmatchedSkills, "An entry of an agent's skills gives it nothing to use"),
		rule("caller-lacks-skill", onCards, callerLacksSkill, "A caller may use an agent, but not a skill that the agent names"),
		rule("unmatched-approver", onCards, unmatchedApprover, "An approval names nobody who can approve"),
		rule("unportable-name", onOffered, unportableName, "A model provider would refuse a name"),
		rule("unportable-schema", onOffered, unportableSchema, "A model provider cannot be given an input schema"),
		rule("similar-skills", onOffered, similarSkills, "Two cards are so alike that they will be confused"),
		rule("misrouted-example", onOffered, misroutedExample, "An example ranks another card first"),
		rule("misrouted-counter-example", onOffered, misroutedCounterExample, "A counter-example ranks its own card first"),
		rule("phrase-collision", onCards, phraseCollision, "Two cards' phrases read the same request"),
		rule("pasted-credential", 0, nil, "A file holds what looks like a real credential"),
		rule("unmatched-route", 0, nil, "A route prefers skills that do not exist"),
		rule("unknown-rule", 0, nil, "A comment or the configuration names a rule that does not exist"),
	}
}
