/*
 * join.c
 *		Ranges that are computed from the outer row of a nested loop.
 *
 *		FROM calendar c JOIN events e ON e.ts::date = c.day
 *
 * The join clause itself stays as it is, for hash and merge joins and as the
 * recheck.  Its range only adds parameterized index paths to choose from.
 */
#include "postgres.h"

#include "nodes/nodeFuncs.h"
#include "optimizer/restrictinfo.h"
#include "utils/lsyscache.h"

#include "common/decision.h"
#include "range/derive/derive.h"
#include "range/place/expression_use.h"
#include "range/place/filter_range.h"
#include "range/place/index_cost.h"
#include "range/place/join.h"
#include "range/place/join_clauses.h"
#include "range/place/prune.h"
#include "range/place/text_index.h"
#include "range/place/unknown_width.h"
#include "range/runtime_bounds.h"

/* The clauses of the range that need an outer row. */
static List *
hints_of(PlannerInfo *root, const FilterRange *derived)
{
	List *hints = NIL;
	ListCell *lc;

	foreach(lc, filter_range_hints(root, derived))
	{
		RestrictInfo *hint = lfirst(lc);

		if (!bms_equal(hint->clause_relids,
					   linitial_node(RestrictInfo, derived->originals)->clause_relids))
			continue;

		/* The outer row has passed its own policies, and only the operator sees an inner one. */
		if (is_bound_test(hint->clause))
			hint->leakproof = get_func_leakproof(get_opcode(((OpExpr *) hint->clause)->opno));
		hint->eval_cost = (QualCost){0, 0};
		hints = lappend(hints, hint);
	}
	return hints;
}

static List *
costed_hints_of(PlannerInfo *root, RelOptInfo *rel, const FilterRange *derived)
{
	List *hints = hints_of(root, derived);

	if (range_has_unknown_width(derived->range))
		unknown_width_cost_hints(root, rel, derived, hints);
	return hints;
}

List *
join_index_hints(PlannerInfo *root, RelOptInfo *rel)
{
	List *hints = NIL;
	ListCell *lc;

	foreach(lc, filter_ranges_derive(root, rel, movable_join_clauses(root, rel), 0))
	{
		FilterRange *derived = lfirst(lc);

		derived->range = text_range_for_indexes(rel, derived->range);
		if (rel->indexlist == NIL)
			decide_range(root, rel->relid, derived->filter, REASON_JOINED_TABLE_HAS_NO_INDEX,
						 derived->range);
		else if (expression_use(rel, (Node *) derived->filter) == USED_AS_INDEX_KEY)
			decide_predicate(root, rel->relid, derived->filter, VERDICT(REASON_EXPRESSION_INDEX));
		else
		{
			decide_range(root, rel->relid, derived->filter, REASON_RANGE_PER_OUTER_ROW,
						 derived->range);
			hints = list_concat(hints, costed_hints_of(root, rel, derived));
		}
	}

	if (hints == NIL)
		return NIL;

	foreach(lc, rel->indexlist)
		index_cost_intercept(lfirst(lc));
	return hints;
}

void
join_add_pruning(PlannerInfo *root, RelOptInfo *rel)
{
	ListCell *li;
	ListCell *lr;
	ListCell *lh;

	if (rel->ppilist == NIL || !prune_is_sound_below(rel))
		return;

	/* An Append never evaluates these clauses: it reads them only to prune. */
	foreach(li, rel->ppilist)
	{
		ParamPathInfo *info = lfirst(li);
		List *clauses = extract_actual_clauses(
			list_concat_copy(rel->baserestrictinfo, info->ppi_clauses), false);

		foreach(lr,
				filter_ranges_derive(root, rel, info->ppi_clauses, DERIVE_QUIETLY | DERIVE_PRUNING))
			foreach(lh, prune_safe_beside(hints_of(root, lfirst(lr)), clauses))
				if (is_bound_test(lfirst_node(RestrictInfo, lh)->clause))
					info->ppi_clauses = lappend(info->ppi_clauses, lfirst(lh));
	}
}
