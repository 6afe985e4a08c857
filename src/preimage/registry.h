/*
 * registry.h
 *		Which rule answers for which SQL function.
 */
#ifndef CASEOPT_REGISTRY_H
#define CASEOPT_REGISTRY_H

#include "fmgr.h"
#include "nodes/pg_list.h"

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

	/* These only choose which run-time bounds are worth computing. */
	RULE_RISES = 1 << 7, /* with neither of these two, the direction is unknown */
	RULE_FALLS = 1 << 8,
	RULE_PERIODIC = 1 << 9,	 /* answers only for an input that is limited on both sides */
	RULE_NO_HULL = 1 << 10,	 /* the answer has no useful hull */
	RULE_DROPS_ERA = 1 << 11 /* answers only equality, with a second period before Christ */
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

extern bool registry_lookup(Oid function, PreimageRule *rule);

/* The built-in rules, in the order of their functions' OIDs. */
extern const PreimageRule *registry_builtin_rules(int *count);

#endif /* CASEOPT_REGISTRY_H */
