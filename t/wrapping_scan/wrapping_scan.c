/*
 * wrapping_scan.c
 *		A custom scan that passes on the rows of each table and subquery of the outermost query.
 *
 * Like many real ones, it expects its child to be the plan that it was given.
 */
#include "postgres.h"

#include "executor/executor.h"
#include "fmgr.h"
#include "nodes/extensible.h"
#include "optimizer/pathnode.h"
#include "optimizer/paths.h"

PG_MODULE_MAGIC;

PGDLLEXPORT void _PG_init(void);

static set_rel_pathlist_hook_type prev_set_rel_pathlist = NULL;

static void
begin(CustomScanState *css, EState *estate, int eflags)
{
	CustomScan *plan = (CustomScan *) css->ss.ps.plan;
	Plan *child = linitial(plan->custom_plans);

	if (IsA(child, CustomScan) && ((CustomScan *) child)->methods != plan->methods)
		elog(ERROR, "the child of a wrapping scan has been replaced");
	css->custom_ps = list_make1(ExecInitNode(child, estate, eflags));
}

static TupleTableSlot *
fetch(ScanState *scan)
{
	TupleTableSlot *row = ExecProcNode(linitial(((CustomScanState *) scan)->custom_ps));

	return TupIsNull(row) ? NULL : ExecCopySlot(scan->ss_ScanTupleSlot, row);
}

static bool
recheck(ScanState *scan, TupleTableSlot *row)
{
	return true;
}

static TupleTableSlot *
next_row(CustomScanState *css)
{
	return ExecScan(&css->ss, fetch, recheck);
}

static void
rescan(CustomScanState *css)
{
	PlanState *child = linitial(css->custom_ps);

	if (css->ss.ps.chgParam != NULL)
		UpdateChangedParamSet(child, css->ss.ps.chgParam);
	ExecReScan(child);
}

static void
end(CustomScanState *css)
{
	ExecEndNode(linitial(css->custom_ps));
}

static const CustomExecMethods exec_methods = {.CustomName = "Wrapping",
											   .BeginCustomScan = begin,
											   .ExecCustomScan = next_row,
											   .ReScanCustomScan = rescan,
											   .EndCustomScan = end};

static Node *
create_state(CustomScan *plan)
{
	CustomScanState *css = makeNode(CustomScanState);

	css->methods = &exec_methods;
	return (Node *) css;
}

static const CustomScanMethods scan_methods = {.CustomName = "Wrapping",
											   .CreateCustomScanState = create_state};

/* The child applies the clauses. */
static Plan *
create_plan(PlannerInfo *root, RelOptInfo *rel, CustomPath *path, List *target_list, List *clauses,
			List *children)
{
	CustomScan *plan = makeNode(CustomScan);

	plan->scan.plan.targetlist = target_list;
	plan->custom_scan_tlist = copyObject(((Plan *) linitial(children))->targetlist);
	plan->custom_plans = children;
	plan->methods = &scan_methods;
	return &plan->scan.plan;
}

static const CustomPathMethods path_methods = {.CustomName = "Wrapping",
											   .PlanCustomPath = create_plan};

static void
wrap_paths(PlannerInfo *root, RelOptInfo *rel, Index relid, RangeTblEntry *rte)
{
	ListCell *lc;

	if (prev_set_rel_pathlist)
		prev_set_rel_pathlist(root, rel, relid, rte);
	if (root->parent_root != NULL || rel->reloptkind != RELOPT_BASEREL || IS_DUMMY_REL(rel) ||
		(rte->rtekind != RTE_RELATION && rte->rtekind != RTE_SUBQUERY))
		return;

	foreach(lc, rel->pathlist)
	{
		CustomPath *wrapper = makeNode(CustomPath);

		wrapper->path = *(Path *) lfirst(lc);
		wrapper->path.type = T_CustomPath;
		wrapper->path.pathtype = T_CustomScan;
		wrapper->custom_paths = list_make1(lfirst(lc));
		wrapper->methods = &path_methods;
		lfirst(lc) = wrapper;
	}
	rel->partial_pathlist = NIL;
}

void
_PG_init(void)
{
	RegisterCustomScanMethods(&scan_methods);
	prev_set_rel_pathlist = set_rel_pathlist_hook;
	set_rel_pathlist_hook = wrap_paths;
}
