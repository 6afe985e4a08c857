/*
 * filter_range.c
 *		Ranges as RestrictInfos, and the filters that they come from.
 */
#include "postgres.h"

#include <float.h>

#include "nodes/makefuncs.h"
#include "optimizer/cost.h"
#include "optimizer/optimizer.h"
#include "optimizer/restrictinfo.h"

#include "common/compat.h"
#include "common/decision.h"
#include "common/expr_build.h"
#include "range/condition.h"
#include "range/derive/derive.h"
#include "range/place/filter_range.h"
#include "range/planning.h"

static FilterRange *
make_filter_range(const Derived *derived, List *restrictinfos)
{
	FilterRange *result = palloc(sizeof(FilterRange));
	ListCell *lc;

	*result = (FilterRange){NIL, make_ands_explicit(derived->originals), derived->range,
							derived->exact, derived->fit};

	/*
	 * An Append may prune by a parameter in an arm that the range has dropped.  It
	 * is given, and its workers are sent, only those that its scans still use.
	 */
	result->exact = result->exact && !uses_executor_param((Node *) result->filter, NULL);

	foreach(lc, restrictinfos)
		if (list_member_ptr(derived->originals, lfirst_node(RestrictInfo, lc)->clause))
			result->originals = lappend(result->originals, lfirst(lc));
	return result;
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
filter_ranges_derive(PlannerInfo *root, RelOptInfo *rel, List *restrictinfos, int flags)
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
			result = lappend(result, make_filter_range(lfirst(lc), alike));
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

List *
filter_range_hints(PlannerInfo *root, const FilterRange *derived)
{
	/* A path that another extension builds may well apply them as filters. */
	Expr *range =
		planning->has_neighbour ? condition_harmless_part(derived->range) : derived->range;

	return restrictinfos_like(root, range, linitial(derived->originals));
}

List *
filter_range_replace(PlannerInfo *root, RelOptInfo *rel, const FilterRange *derived)
{
	Cost cheapest = DBL_MAX;
	List *filters = NIL;
	List *ranges;
	QualCost cost;
	ListCell *lc;

	decide_range(root, rel->relid, derived->filter, REASON_RANGE_REPLACES, derived->range);

	convert_saop_to_hashed_saop((Node *) derived->range);
	ranges = restrictinfos_like(root, derived->range, linitial(derived->originals));

	/*
	 * Filters run cheapest first.  A range that sorted later than its original
	 * would let rows through to a filter that the original kept from raising.
	 */
	foreach(lc, derived->originals)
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
		if (!list_member_ptr(derived->originals, lfirst(lc)))
			filters = lappend(filters, lfirst(lc));
		else if (lfirst(lc) == linitial(derived->originals))
			filters = list_concat(filters, ranges);
	}
	rel->baserestrictinfo = filters;
	return ranges;
}
