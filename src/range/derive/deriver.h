/*
 * deriver.h
 *		What derive.c and derive_column.c share.
 */
#ifndef CASEOPT_DERIVER_H
#define CASEOPT_DERIVER_H

#include "nodes/makefuncs.h"

#include "common/decision.h"
#include "preimage/comparison/comparison.h"
#include "range/budget.h"
#include "range/derive/derive.h"

typedef struct Deriver
{
	PlannerInfo *root;
	Index relid;
	int flags;
	bool in_conditional; /* the clauses at hand are not the user's own words */
	bool rephrased;		 /* nor are these, and they are not to be rephrased again */
	bool converts_zones; /* a bare column gets a range too, if it is compared across zones */
	List *enclosing;	 /* Comparisons that are ANDed with the OR whose arm is at hand */
} Deriver;

static inline bool
gives_reasons(const Deriver *deriver)
{
	return decisions_wanted() && !(deriver->flags & DERIVE_QUIETLY) && !deriver->in_conditional &&
		   !deriver->rephrased;
}

static inline void
decline(const Deriver *deriver, Expr *clause, Verdict verdict)
{
	if (gives_reasons(deriver) && verdict.reason != REASON_NONE)
		decide_predicate(deriver->root, deriver->relid, clause, verdict);
}

static inline Derived *
make_derived(List *originals, Expr *range, bool exact)
{
	Derived *derived = palloc(sizeof(Derived));

	*derived = (Derived){.originals = originals, .range = range, .exact = exact};
	return derived;
}

static inline bool
derive_can_afford(const Deriver *deriver, const Derived *derived)
{
	if (budget_spend(BUDGET_PLACING, derived->cost))
		return true;
	decline(deriver, make_ands_explicit(derived->originals), VERDICT(REASON_OVER_BUDGET));
	return false;
}

extern Comparison *derive_parse(const Deriver *deriver, Expr *clause);
extern Comparison *derive_parse_inlined(const Deriver *deriver, Expr *clause);

/* Can its range be written into the plan as constants? */
extern bool comparison_is_known_now(const Comparison *comparison);

/* A list of Derived, for ANDed comparisons on one column. */
extern List *derive_for_column(const Deriver *deriver, List *comparisons);

#endif /* CASEOPT_DERIVER_H */
