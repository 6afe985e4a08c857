/*
 * relay.c
 *		What IndexSkip and OrderCheck share: each passes on rows of its one child.
 */
#include "postgres.h"

#include "executor/executor.h"
#include "nodes/value.h"
#include "optimizer/tlist.h"

#include "common/compat.h"
#include "common/extension.h"
#include "range/order/relay.h"

int
relay_column(Path *child, Expr *expression)
{
	ListCell *lc;

	foreach(lc, child->pathtarget->exprs)
		if (equal(lfirst(lc), expression))
			return foreach_current_index(lc);

	child->pathtarget = copy_pathtarget(child->pathtarget);
	add_column_to_pathtarget(child->pathtarget, expression, 0);
	return list_length(child->pathtarget->exprs) - 1;
}

CustomPath *
relay_path(Path *child, const CustomPathMethods *methods, List *private)
{
	CustomPath *path = makeNode(CustomPath);

	path->path = *child;
	path->path.type = T_CustomPath;
	path->path.pathtype = T_CustomScan;
	path->path.pathtarget = child->parent->reltarget;
	path->path.parallel_safe = false;
	path->flags = CUSTOMPATH_SUPPORT_PROJECTION;
	path->custom_paths = list_make1(child);
	path->custom_private = private;
	path->methods = methods;
	return path;
}

CustomScan *
relay_plan(const CustomPath *path, List *tlist, Plan *child, const CustomScanMethods *methods)
{
	CustomScan *scan = makeNode(CustomScan);

	/* The planner puts the table's one-time filter above this node too. */
	if (IsA(child, Result))
	{
		outerPlan(child)->targetlist = child->targetlist;
		child = outerPlan(child);
	}

	outerPlan(scan) = child;
	scan->scan.plan.targetlist = tlist;
	scan->flags = path->flags;
	scan->custom_scan_tlist = copyObject(child->targetlist);
	scan->custom_private = path->custom_private;
	scan->methods = methods;
	return scan;
}

void
relay_begin(CustomScanState *node, EState *estate, int eflags)
{
	outerPlanState(node) = ExecInitNode(outerPlan(node->ss.ps.plan), estate, eflags);
}

TupleTableSlot *
relay_row(CustomScanState *node, TupleTableSlot *row)
{
	TupleTableSlot *slot = node->ss.ss_ScanTupleSlot;
	ExprContext *econtext = node->ss.ps.ps_ExprContext;

	ExecClearTuple(slot);
	slot_getallattrs(row);
	for (int i = 0; i < slot->tts_tupleDescriptor->natts; i++)
	{
		slot->tts_values[i] = row->tts_values[i];
		slot->tts_isnull[i] = row->tts_isnull[i];
	}
	ExecStoreVirtualTuple(slot);
	if (node->ss.ps.ps_ProjInfo == NULL)
		return slot;

	ResetExprContext(econtext);
	econtext->ecxt_scantuple = slot;
	return ExecProject(node->ss.ps.ps_ProjInfo);
}

List *
relay_save_ordering(const Ordering *ordering)
{
	return list_make4(ordering->expression, makeInteger((int) ordering->column->varno),
					  makeInteger(ordering->falls), makeInteger(ordering->strictly));
}

Ordering *
relay_restore_ordering(List *saved)
{
	Verdict why_not;
	Ordering *ordering = ordering_of(linitial(saved), intVal(lsecond(saved)), &why_not);

	if (ordering != NULL && ordering->falls == intVal(lthird(saved)) &&
		ordering->strictly >= intVal(lfourth(saved)))
		return ordering;
	extension_invalidate_plans();
	return NULL;
}
