/*
 * cursor.c
 *		What a cursor can do, which depends on its plan.
 *
 * A cursor that was not declared SCROLL can go backward if its plan happens
 * to, and one without FOR UPDATE serves WHERE CURRENT OF if its plan happens
 * to be a plain scan.  Applications rely on both.
 */
#include "postgres.h"

#include "executor/executor.h"
#include "parser/parsetree.h"

#include "common/plan_tree.h"
#include "range/cursor.h"

typedef struct ScanSearch
{
	List *rtable;
	List *tables;
} ScanSearch;

/* Descends as search_plan_tree() in execCurrent.c does. */
static void
find_updatable_scans(Plan **link, void *context)
{
	ScanSearch *search = context;
	Plan *plan = *link;

	switch (nodeTag(plan))
	{
		case T_SeqScan:
		case T_SampleScan:
		case T_IndexScan:
		case T_IndexOnlyScan:
		case T_BitmapHeapScan:
		case T_TidScan:
		case T_TidRangeScan:
		case T_ForeignScan:
		case T_CustomScan:
			if (((Scan *) plan)->scanrelid != 0)
				search->tables = lappend_oid(
					search->tables, rt_fetch(((Scan *) plan)->scanrelid, search->rtable)->relid);
			break;
		case T_Append:
		case T_Result:
		case T_Limit:
		case T_SubqueryScan:
			plan_visit_children(plan, find_updatable_scans, search);
			break;
		default:
			break;
	}
}

/* The OIDs of the tables whose current row the cursor can name. */
static List *
updatable_tables(PlannedStmt *stmt)
{
	ScanSearch search = {stmt->rtable, NIL};
	ListCell *lc;

	if (stmt->rowMarks == NIL)
		find_updatable_scans(&stmt->planTree, &search);
	foreach(lc, stmt->rowMarks)
		search.tables = lappend_oid(
			search.tables, rt_fetch(lfirst_node(PlanRowMark, lc)->rti, stmt->rtable)->relid);
	return search.tables;
}

/* As PerformCursorOpen() decides it. */
static bool
goes_backward_unasked(PlannedStmt *stmt, int cursor_options)
{
	return !(cursor_options & (CURSOR_OPT_SCROLL | CURSOR_OPT_NO_SCROLL)) &&
		   stmt->rowMarks == NIL && ExecSupportsBackwardScan(stmt->planTree);
}

bool
cursor_can_do_as_much(PlannedStmt *stmt, PlannedStmt *stock, int cursor_options)
{
	return goes_backward_unasked(stmt, cursor_options) >=
			   goes_backward_unasked(stock, cursor_options) &&
		   list_difference_oid(updatable_tables(stock), updatable_tables(stmt)) == NIL;
}
