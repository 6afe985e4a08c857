/*
 * deriver.h
 *		What derive.c and derive_column.c share.
 */
#ifndef CASEOPT_DERIVER_H
#define CASEOPT_DERIVER_H

#include "inspect/decision.h"
#include "planner/derive.h"
#include "preimage/comparison.h"

typedef struct Deriver
{
	PlannerInfo *root;
	Index relid;
	int flags;
	int expansions;
	bool in_conditional; /* the clauses at hand are not the user's own words */
	bool rephrased;		 /* nor are these, and they are not to be rephrased again */
} Deriver;

static inline bool
gives_reasons(const Deriver *deriver)
{
	return decisions_wanted() && !(deriver->flags & DERIVE_QUIETLY) && !deriver->in_conditional &&
		   !deriver->rephrased;
}

static inline void
decline(const Deriver *deriver, Expr *clause, const char *reason)
{
	if (gives_reasons(deriver) && reason != NULL)
		decide_predicate(deriver->root, clause, false, "%s", reason);
}

static inline Derived *
make_derived(List *sources, Expr *range, bool exact)
{
	Derived *derived = palloc(sizeof(Derived));

	*derived = (Derived){sources, range, exact};
	return derived;
}

extern Comparison *derive_parse(const Deriver *deriver, Expr *clause);
extern Comparison *derive_parse_inlined(const Deriver *deriver, Expr *clause);

/* Can its range be written into the plan as constants? */
extern bool comparison_is_known_now(const Deriver *deriver, const Comparison *comparison);

/* A list of Derived, for ANDed comparisons on one column. */
extern List *derive_for_column(const Deriver *deriver, List *comparisons);

#endif /* CASEOPT_DERIVER_H */
