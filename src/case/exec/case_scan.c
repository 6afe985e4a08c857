/*
 * case_scan.c
 *		Custom Scan (CaseScan): computes a batch, and emits its rows one by one.
 *
 * A deferred row is interpreted only when it is fetched, and then its whole
 * target list is, so that of two errors in one row the first is raised.
 */
#include "postgres.h"

#include "executor/executor.h"
#include "utils/rel.h"

#include "case/compile/compile.h"
#include "case/exec/case_node.h"
#include "case/exec/target_list.h"

typedef struct Output
{
	Step *step;
	Vector values; /* the step's, in this batch */
} Output;

typedef struct CaseScanState
{
	CaseNode node;
	int noutputs;
	Output *outputs; /* for custom_scan_tlist */
	ProjectionInfo *whole_row;

	Mask deferred;	/* by an output */
	Mask irregular; /* those, and the undecided rows */
} CaseScanState;

static void
compile_outputs(CaseNode *node)
{
	CaseScanState *scan = (CaseScanState *) node;
	List *outputs = ((CustomScan *) node->css.ss.ps.plan)->custom_scan_tlist;
	ListCell *lc;

	scan->noutputs = list_length(outputs);
	scan->outputs = palloc(scan->noutputs * sizeof(Output));
	foreach(lc, outputs)
		scan->outputs[foreach_current_index(lc)].step =
			compile_expression(&node->program, lfirst_node(TargetEntry, lc)->expr, FORM_DATUM);
}

/*
 * For WHERE CURRENT OF, search_plan_tree() in execCurrent.c looks for a node
 * that scans the table, and execCurrentOf() for the TID in its scan slot, where
 * next_row() puts it.  t/test_case_cursors.py deletes through such a cursor.
 */
static void
pose_as_table_scan(CustomScanState *css)
{
	css->ss.ss_currentRelation = ((ScanState *) outerPlanState(css))->ss_currentRelation;
	css->ss.ss_ScanTupleSlot->tts_tableOid = RelationGetRelid(css->ss.ss_currentRelation);
}

static void
begin_scan(CustomScanState *css, EState *estate, int eflags)
{
	CaseScanState *scan = (CaseScanState *) css;
	CustomScan *plan = (CustomScan *) css->ss.ps.plan;
	Node *whole_row =
		inline_target_list((Node *) plan->scan.plan.targetlist, INDEX_VAR, plan->custom_scan_tlist);

	scan->node.streams = scan->node.keeps_tids = true;
	scan->node.compile = compile_outputs;
	case_node_begin(&scan->node, eflags);

	scan->whole_row = ExecBuildProjectionInfo(
		(List *) case_node_interpreted(&scan->node, whole_row), css->ss.ps.ps_ExprContext,
		css->ss.ps.ps_ResultTupleSlot, &css->ss.ps, NULL);

	/* The server would project just to give a column a more exact typmod. */
	if (is_pass_through(plan->scan.plan.targetlist, plan->custom_scan_tlist))
		css->ss.ps.ps_ProjInfo = NULL;

	pose_as_table_scan(css);
	case_node_ready(&scan->node);
}

/* Returns the first live row of the next batch that has one, or -1. */
static pg_noinline int
compute_batch(CaseScanState *scan)
{
	CaseNode *node = &scan->node;

	while (case_node_next_batch(node))
	{
		const Mask *live = &node->program.source->live;

		if (mask_is_empty(live))
			continue;

		scan->deferred = node->interprets_all ? ALL_ROWS : NO_ROWS;
		for (int i = 0; i < scan->noutputs && !node->interprets_all; i++)
		{
			Output *output = &scan->outputs[i];

			case_node_run(node, output->step, live);
			output->values = step_vector(output->step);
			scan->deferred |= output->step->deferred;
		}
		scan->irregular = scan->deferred | node->undecided;
		return mask_next(live, 0);
	}
	case_node_release(node);
	return -1;
}

static inline void
store_outputs(const Output *outputs, int count, size_t row, Datum *values, bool *nulls)
{
	for (int i = 0; i < count; i++)
	{
		values[i] = (Datum) vector_at(outputs[i].values, row);
		nulls[i] = mask_has(&outputs[i].step->nulls, row);
	}
}

static TupleTableSlot *
next_row(CustomScanState *css)
{
	CaseScanState *scan = (CaseScanState *) css;
	CaseNode *node = &scan->node;
	TupleTableSlot *slot = css->ss.ss_ScanTupleSlot;
	int row;

	/* A reader that has materialized the slot leaves memory to be freed. */
	if (unlikely(TTS_SHOULDFREE(slot)))
		ExecClearTuple(slot);

	do
	{
		Source *source = node->program.source;

		row = source != NULL ? mask_next(&source->live, node->position) : BATCH_ROWS;
		if (unlikely(row == BATCH_ROWS) && (row = compute_batch(scan)) < 0)
			return ExecClearTuple(slot);
		node->position = row + 1;
	} while (unlikely(mask_has(&scan->irregular, row)) && !case_node_interpret_row(node, row));

	slot->tts_tid = node->program.source->tids[row];
	slot->tts_flags &= ~TTS_FLAG_EMPTY;
	slot->tts_nvalid = (AttrNumber) scan->noutputs;
	if (unlikely(mask_has(&scan->deferred, row)))
		return ExecProject(scan->whole_row);

	store_outputs(scan->outputs, scan->noutputs, row, slot->tts_values, slot->tts_isnull);
	if (css->ss.ps.ps_ProjInfo == NULL)
		return slot;

	ResetExprContext(css->ss.ps.ps_ExprContext);
	css->ss.ps.ps_ExprContext->ecxt_scantuple = slot;
	return ExecProject(css->ss.ps.ps_ProjInfo);
}

static void
rescan(CustomScanState *css)
{
	ExecClearTuple(css->ss.ss_ScanTupleSlot);
	case_node_rescan(css);
}

/*
 * ExecutePlan() in execMain.c calls this at the end of each fetch, unless the
 * cursor can go backward.  t/test_case_cursors.py changes a setting after one.
 */
static void
shut_down(CustomScanState *css)
{
	CaseScanState *scan = (CaseScanState *) css;

	counters_collect(css);
	if (case_node_pause(&scan->node))
		scan->deferred = scan->irregular = ALL_ROWS;
}

static const CustomExecMethods exec_methods = {.CustomName = "CaseScan",
											   .BeginCustomScan = begin_scan,
											   .ExecCustomScan = next_row,
											   .EndCustomScan = case_node_end,
											   .ReScanCustomScan = rescan,
											   .ShutdownCustomScan = shut_down,
											   CASE_NODE_METHODS};

static Node *
create_state(CustomScan *plan)
{
	return case_node_create(sizeof(CaseScanState), &exec_methods);
}

const CustomScanMethods case_scan_methods = {.CustomName = "CaseScan",
											 .CreateCustomScanState = create_state};
