/*
 * reason.c
 *		What became of an expression and why, as a code that has a text.
 */
#include "postgres.h"

#include "utils/formatting.h"
#include "utils/regproc.h"

#include "common/reason.h"

typedef enum Outcome
{
	STAYS_STOCK,
	HAS_RANGE,
	HAS_NO_RANGE,
	HAS_ORDER,
	HAS_NO_ORDER,
	IS_SPED_UP,
	IS_NOT_SPED_UP,
	HAS_NO_NODE,
	JOINS_BATCHES,
	JOINS_ROWS,
	HAS_NO_LOOKUP
} Outcome;

static const struct
{
	const char *kind;
	bool applied;
	const char *opening;
} outcomes[] = {
	[STAYS_STOCK] = {"statement", false, ""},
	[HAS_RANGE] = {"predicate", true, ""},
	[HAS_NO_RANGE] = {"predicate", false, ""},
	[HAS_ORDER] = {"order", true, ""},
	[HAS_NO_ORDER] = {"order", false, ""},
	[IS_SPED_UP] = {"case", true, ""},
	[IS_NOT_SPED_UP] = {"case", false, ""},
	[HAS_NO_NODE] = {"case", false, "no CASE node: "},
	[JOINS_BATCHES] = {"join", true, ""},
	[JOINS_ROWS] = {"join", false, "no batch join: "},
	[HAS_NO_LOOKUP] = {"case", false, "no hash lookup: "},
};

static const struct
{
	const char *name;
	Outcome outcome;
	const char *text;
} reasons[] = {
#define REASON(name, outcome, text) [REASON_##name] = {#name, outcome, text},
#include "common/reason_list.h"
#undef REASON
};

const char *
reason_kind(Reason reason)
{
	return outcomes[reasons[reason].outcome].kind;
}

bool
reason_is_applied(Reason reason)
{
	return outcomes[reasons[reason].outcome].applied;
}

char *
reason_name(Reason reason)
{
	return asc_tolower(reasons[reason].name, strlen(reasons[reason].name));
}

char *
verdict_text(const Verdict *verdict)
{
	const char *particulars = verdict->particulars;

	Assert(verdict->reason != REASON_NONE);
	if (particulars == NULL)
		particulars = OidIsValid(verdict->function) ? format_procedure(verdict->function) : "";
	return psprintf("%s%s", outcomes[reasons[verdict->reason].outcome].opening,
					psprintf(reasons[verdict->reason].text, particulars));
}
