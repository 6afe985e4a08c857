/*
 * field_share.c
 *		Row estimates for filters on a field that repeats, such as the month.
 *
 * Statistics on the expression know better, and are left to the planner.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/restrictinfo.h"

#include "preimage/comparison/comparison.h"
#include "range/budget.h"
#include "range/derive/derive.h"
#include "range/place/expression_use.h"
#include "range/place/field_share.h"

/* What trying each value of a field costs, in the budget's units. */
#define NODES_PER_SHARE 50

/* In norm_selec, this has the planner estimate an OR again. */
#define NOT_ESTIMATED (-1)

typedef struct FieldShare
{
	RestrictInfo *filter;
	Selectivity share;
} FieldShare;

static bool
has_share(const RelOptInfo *rel, Expr *clause, Selectivity *share)
{
	const Comparison *comparison =
		derive_is_candidate(clause) ? comparison_parse(clause, rel->relid, NULL) : NULL;

	return comparison != NULL && comparison->repeats &&
		   budget_spend(BUDGET_DERIVING, NODES_PER_SHARE) && comparison_share(comparison, share) &&
		   *share > 0 && expression_use(rel, (Node *) clause) == NOT_USED;
}

/* The planner has made a RestrictInfo of each test within an OR. */
static List *
shares_within(const RelOptInfo *rel, List *filters)
{
	List *shares = NIL;
	ListCell *lc;

	check_stack_depth();

	foreach(lc, filters)
	{
		FieldShare found = {.filter = lfirst(lc), .share = NOT_ESTIMATED};
		List *inner = NIL;

		if (is_andclause(lfirst(lc)))
		{
			shares = list_concat(shares, shares_within(rel, lfirst_node(BoolExpr, lc)->args));
			continue;
		}
		if (restriction_is_or_clause(found.filter))
			inner = shares_within(rel, ((BoolExpr *) found.filter->orclause)->args);
		if (inner != NIL || has_share(rel, found.filter->clause, &found.share))
			shares = lappend(list_concat(shares, inner),
							 memcpy(palloc(sizeof(found)), &found, sizeof(found)));
	}
	return shares;
}

List *
field_shares_find(const RelOptInfo *rel)
{
	return shares_within(rel, rel->baserestrictinfo);
}

void
field_shares_apply(List *shares)
{
	ListCell *lc;

	foreach(lc, shares)
		((FieldShare *) lfirst(lc))->filter->norm_selec = ((FieldShare *) lfirst(lc))->share;
}
