/*
 * rule.h
 *		A rule's support function, and what caseopt knows of it beforehand.
 */
#ifndef CASEOPT_RULE_H
#define CASEOPT_RULE_H

#include "fmgr.h"
#include "nodes/primnodes.h"

#include "common/calendar.h"

/* What caseopt has to know about a call before it can ask the rule. */
typedef enum RuleFlag
{
	RULE_FOLLOWS_SETTINGS = 1 << 0, /* the answer may change with TimeZone or another setting */
	RULE_PLAN_TIME_ONLY = 1 << 1,	/* ask only while planning, about constants */
	RULE_NOT_STRICT = 1 << 2,		/* a NULL argument may give a value; implies plan time only */
	RULE_READS_KNOWN = 1 << 3,		/* worth asking again once the input is limited */
	RULE_GIVES_NULL = 1 << 4,		/* the result may be NULL although no argument is */
	RULE_REGISTERED = 1 << 5,		/* not built in, so even that may depend on settings */
	RULE_UNFIT = 1 << 6,			/* the rule does not hold for this call */
	RULE_ANY_COLLATION = 1 << 7,	/* its text has one order under every collation */

	/* These only choose which ranges and run-time bounds are worth computing. */
	RULE_RISES = 1 << 8, /* with neither of these two, the direction is unknown */
	RULE_FALLS = 1 << 9,
	RULE_PERIODIC = 1 << 10,   /* answers only for an input that is limited on both sides */
	RULE_NO_HULL = 1 << 11,	   /* the answer has no useful hull */
	RULE_SCATTERS = 1 << 12,   /* only the answer for a single output has one */
	RULE_FOLDS_CASE = 1 << 13, /* an output has many spellings, which lie far apart */
	RULE_DROPS_ERA = 1 << 14   /* the answer takes in years BC, and for a range those after 9999 */
} RuleFlag;

#define RULE_ANY_ARGUMENT (-1)

typedef struct PreimageRule
{
	Oid function;
	PGFunction support; /* as preimage.h describes; it is called without an FmgrInfo */
	int argument;		/* the one that may hold the column, from 0, or RULE_ANY_ARGUMENT */
	int flags;

	/* Optional: more flags, from those of the call's arguments that are Consts. */
	int (*call_flags)(List *args, int argument);
} PreimageRule;

/*
 * What a built-in rule may add to a claim of order, under wants_order.  Local
 * time is not ordered although its date mostly is, so each rule learns how
 * finely the call around it can tell times apart.
 */
typedef struct OrderNotes
{
	Grid outer_cells; /* the next call has one result for each cell; a width of 0 if unknown */
	Grid cells;		  /* the same of this call, for the one inside it */

	int input_digits; /* the most that a numeric input has, if its scale is fixed; else 0 */

	/* If these differ, the order fails among the timestamps between them, and only there. */
	Timestamp doubtful_from;
	Timestamp doubtful_to;
} OrderNotes;

/* For call_flags: the argument at this position, if it is a constant other than NULL. */
static inline const Const *
constant_argument(const List *args, int position)
{
	const Const *arg = list_nth(args, position);

	return IsA(arg, Const) && !arg->constisnull ? arg : NULL;
}

#endif /* CASEOPT_RULE_H */
