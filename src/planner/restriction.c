/*
 * restriction.c
 *		Ranges as RestrictInfos, and the filters that they come from.
 */
#include "postgres.h"

#include <float.h>

#include "nodes/makefuncs.h"
#include "optimizer/cost.h"
#include "optimizer/optimizer.h"
#include "optimizer/restrictinfo.h"

#include "compat.h"
#include "inspect/decision.h"
#include "planner/derive.h"
#include "planner/restriction.h"

static Restriction *
make_restriction(const Derived *derived, List *restrictinfos)
{
	Restriction *restriction = palloc(sizeof(Restriction));
	ListCell *lc;

	*restriction =
		(Restriction){NIL, make_ands_explicit(derived->sources), derived->range, derived->exact};
	foreach(lc, restrictinfos)
		if (list_member_ptr(derived->sources, lfirst_node(RestrictInfo, lc)->clause))
			restriction->sources = lappend(restriction->sources, lfirst(lc));
	return restriction;
}

/*
 * Only clauses that the planner treats alike may merge: a range made of a
 * policy's clause and a user's would belong at neither security level.
 */
static bool
may_merge(const RestrictInfo *a, const RestrictInfo *b)
{
	return a->security_level == b->security_level &&
		   bms_equal(a->required_relids, b->required_relids) &&
		   bms_equal(a->clause_relids, b->clause_relids) && a->is_pushed_down == b->is_pushed_down;
}

List *
restrictions_derive(PlannerInfo *root, RelOptInfo *rel, List *restrictinfos, int flags)
{
	List *result = NIL;

	while (derive_has_candidate(restrictinfos))
	{
		const RestrictInfo *first = linitial(restrictinfos);
		List *alike = NIL;
		List *clauses = NIL;
		List *others = NIL;
		ListCell *lc;

		foreach(lc, restrictinfos)
		{
			RestrictInfo *rinfo = lfirst(lc);

			if (!may_merge(first, rinfo))
				others = lappend(others, rinfo);
			else if (!rinfo->pseudoconstant)
			{
				alike = lappend(alike, rinfo);
				clauses = lappend(clauses, rinfo->clause);
			}
		}

		foreach(lc, derive_ranges(root, rel->relid, clauses, flags))
			result = lappend(result, make_restriction(lfirst(lc), alike));
		restrictinfos = others;
	}
	return result;
}

List *
restrictinfos_like(PlannerInfo *root, Expr *condition, const RestrictInfo *model)
{
	List *result = NIL;
	ListCell *lc;

	foreach(lc, make_ands_implicit(condition))
		result = lappend(result, make_restrictinfo_like(root, lfirst(lc), model));
	return result;
}

List *
restrictinfos_at_level(PlannerInfo *root, RelOptInfo *rel, Expr *condition, Index security_level)
{
	RestrictInfo model = {
		.is_pushed_down = true, .security_level = security_level, .required_relids = rel->relids};

	return restrictinfos_like(root, condition, &model);
}

void
restriction_replace(PlannerInfo *root, RelOptInfo *rel, const Restriction *restriction)
{
	Cost cheapest = DBL_MAX;
	List *filters = NIL;
	List *ranges;
	QualCost cost;
	ListCell *lc;

	decide_predicate(root, restriction->filter, true, "replaced by %s",
					 decision_clause_text(root, (Node *) restriction->range));

	convert_saop_to_hashed_saop((Node *) restriction->range);
	ranges = restrictinfos_like(root, restriction->range, linitial(restriction->sources));

	/*
	 * Filters run cheapest first.  A range that sorted later than its source
	 * would let rows through to a filter that the source kept from raising.
	 */
	foreach(lc, restriction->sources)
	{
		cost_qual_eval_node(&cost, lfirst(lc), root);
		cheapest = Min(cheapest, cost.per_tuple);
	}
	foreach(lc, ranges)
	{
		cost_qual_eval_node(&cost, lfirst(lc), root);
		lfirst_node(RestrictInfo, lc)->eval_cost.per_tuple = Min(cheapest, cost.per_tuple);
	}

	foreach(lc, rel->baserestrictinfo)
	{
		if (!list_member_ptr(restriction->sources, lfirst(lc)))
			filters = lappend(filters, lfirst(lc));
		else if (lfirst(lc) == linitial(restriction->sources))
			filters = list_concat(filters, ranges);
	}
	rel->baserestrictinfo = filters;
}
