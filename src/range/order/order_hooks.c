/*
 * order_hooks.c
 *		Which tables are offered paths for order and skipping.
 *
 * Paths go to plain tables alone.  The planner builds a parent's paths from
 * those of its partitions, and does so again once it knows the select list.
 */
#include "postgres.h"

#include "optimizer/cost.h"
#include "optimizer/restrictinfo.h"

#include "common/settings.h"
#include "range/order/index_skip.h"
#include "range/order/offers.h"
#include "range/order/order_check.h"
#include "range/order/order_hooks.h"
#include "range/place/local_scan.h"
#include "range/planning.h"

void
order_init(void)
{
	RegisterCustomScanMethods(&index_skip_methods);
	RegisterCustomScanMethods(&order_check_methods);
}

/* Is nothing but the level's own grouping between the table and the result? */
static bool
may_leave_out_rows(PlannerInfo *root, const RelOptInfo *rel)
{
	List *filters;

	if (bms_membership(root->all_baserels) != BMS_SINGLETON)
		return false;
	filters = extract_actual_clauses(rel->baserestrictinfo, false);
	return !may_be_volatile(planning->survey, (Node *) lappend(filters, root->parse->havingQual));
}

void
order_add_paths(PlannerInfo *root, RelOptInfo *rel, const RangeTblEntry *rte)
{
	const Query *query = root->parse;
	bool groups = query->hasAggs || query->groupClause != NIL || query->distinctClause != NIL;

	if ((root->query_pathkeys == NIL && !groups) || rel->indexlist == NIL || rte->inh ||
		rte->tablesample != NULL || !bms_is_empty(rel->lateral_relids) || IS_DUMMY_REL(rel) ||
		table_is_claimed(rel) || !enable_indexscan)
		return;

	if (caseopt_enable_order)
		offer_order(root, rel);
	if (!groups || !may_leave_out_rows(root, rel))
		return;
	if (caseopt_enable_order)
		offer_ends(root, rel);
	if (caseopt_enable_skip_scan)
		offer_skipping(root, rel);
}
