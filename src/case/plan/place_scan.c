/*
 * place_scan.c
 *		Putting a CaseScan above a Seq Scan that has a CASE or feeds an aggregation.
 */
#include "postgres.h"

#include "case/exec/target_list.h"
#include "case/plan/edit_plan.h"
#include "case/plan/judge_scan.h"

/* Returns false, having changed nothing, if no node should compute this target list. */
static bool
try_case_scan(const Place *place, Plan **link, List *target_list)
{
	Plan *scan = *link;
	ScanDivision division;
	Reason obstacle = judge_scan(place, scan, target_list, &division);
	Plan *node;

	if (obstacle != REASON_NONE)
	{
		report_declined(place, scan, (Node *) scan->targetlist, VERDICT(obstacle));
		return false;
	}

	report_applied(place, scan, (Node *) list_make2(scan->targetlist, scan->qual), REASON_CASE_SCAN,
				   &division.options);
	if (scan->qual != NIL && !has_something_to_report((Node *) list_make2(target_list, scan->qual)))
		report_without_case(place, scan, linitial(scan->qual), REASON_CASE_SCAN, &division.options);
	node =
		make_case_node(place, &case_scan_methods, scan, scan, division.outputs, &division.options);
	node->targetlist = division.projection;
	scan->targetlist = division.columns;
	plan_adopt_initplans(node, scan);

	place->statement->cost_taken_over += scan->total_cost * place->fraction_read;
	*link = node;
	return true;
}

void
place_case_scan(const Place *place, Plan **link)
{
	Plan *scan = *link;

	if (bms_is_member(scan->plan_node_id, place->paged))
		return;
	if (place->feeds_aggregation ? scan->qual != NIL || computes_anything(scan->targetlist)
								 : contains_conditional((Node *) scan->targetlist))
		try_case_scan(place, link, scan->targetlist);
}

/*
 * Under an aggregation, much of the time goes to producing its input.  A
 * CaseScan reads and filters the outer rows of a hash join faster than the
 * Seq Scan does, even with no CASE to compute.
 */
void
place_join_scan(const Place *place, HashJoin *join)
{
	HashJoin narrowed = *join;
	Plan *scan = outerPlan(join);

	if (!IsA(scan, SeqScan) || computes_anything(scan->targetlist))
		return;

	if (try_case_scan(place, &outerPlan(&narrowed), narrow_join(&narrowed, scan->targetlist)))
		*join = narrowed;
}
