/*
 * node.c
 *		What CaseScan and CaseAgg have in common: batches, the filter, and the interpreter.
 *
 * Every expression is prepared twice, as steps and for the interpreter.  The
 * latter takes the rows that kernels defer, and checks the EXECUTE privilege
 * of every function just as the replaced plan node would have.
 */
#include "postgres.h"

#include "access/sysattr.h"
#include "executor/executor.h"
#include "jit/jit.h"
#include "miscadmin.h"
#include "optimizer/optimizer.h"
#include "utils/memutils.h"

#include "case/engine/compile.h"
#include "case/engine/leaves.h"
#include "case/exec/node.h"
#include "case/lookup/expression.h"
#include "case/target_list.h"

Node *
case_node_create(Size size, const CustomExecMethods *methods)
{
	CustomScanState *css = palloc0(size);

	NodeSetTag(css, T_CustomScanState);
	css->methods = methods;
	return (Node *) css;
}

Node *
case_node_interpreted(const CaseNode *node, Node *expr)
{
	if (!node->options.use_lookup)
		return expr;
	return lookup_rewrite_expression(expr, &(LookupRewrite){.rows = LOOKUP_MANY_ROWS});
}

/* The planner has put the filter's columns into the scan's target list. */
static void
take_over_filter(CaseNode *node, Plan *scan)
{
	List *target_list = scan->targetlist;
	ListCell *lc;

	node->filter = (List *) refer_to_target_list((Node *) scan->qual, &target_list);
	node->filter_state =
		ExecInitQual((List *) case_node_interpreted(node, (Node *) node->filter), &node->css.ss.ps);
	foreach(lc, node->filter)
		node->filter_steps =
			lappend(node->filter_steps, compile_expression(&node->program, lfirst(lc), FORM_MASK));
}

void
case_node_begin(CaseNode *node, int eflags)
{
	PlanState *ps = &node->css.ss.ps;
	EState *estate = ps->state;
	Plan *child = outerPlan(ps->plan);

	node->options = node_options_unpack((CustomScan *) ps->plan);
	node->program.use_lookup = node->options.use_lookup;
	node->program.parent = ps;
	node->program.counts_arms = estate->es_instrument != 0;
	node->program.scan_memory =
		AllocSetContextCreate(CurrentMemoryContext, "caseopt scan", ALLOCSET_SMALL_SIZES);
	node->program.batch_memory =
		AllocSetContextCreate(CurrentMemoryContext, "caseopt batch", ALLOCSET_START_SMALL_SIZES);

	/* Expressions that run seldom or never are not worth compiling to machine code. */
	if (node->options.input != INPUT_PAGES)
		outerPlanState(ps) = ExecInitNode(child, estate, eflags & ~EXEC_FLAG_REWIND);
	node->jit_flags = estate->es_jit_flags;
	estate->es_jit_flags = PGJIT_NONE;
	if (node->options.input == INPUT_PAGES)
		outerPlanState(ps) = ExecInitNode(child, estate, eflags);

	node->row =
		ExecInitExtraTupleSlot(estate, ExecGetResultType(outerPlanState(ps)), &TTSOpsVirtual);
	ExecStoreAllNullTuple(node->row);
	ps->outerops = &TTSOpsVirtual;
	ps->outeropsset = ps->outeropsfixed = true;

	if (node->options.input == INPUT_PAGES)
		take_over_filter(node, child);
}

void
case_node_ready(CaseNode *node)
{
	node->css.ss.ps.state->es_jit_flags = node->jit_flags;
	counters_allocate(node);
}

static List *
make_columns(CaseNode *node)
{
	CustomScan *plan = (CustomScan *) node->css.ss.ps.plan;
	Bitmapset *used = NULL;
	List *columns = NIL;
	int member = -1;

	node->program.columns = palloc0(node->row->tts_tupleDescriptor->natts * sizeof(Column *));
	pull_varattnos((Node *) plan->custom_scan_tlist, OUTER_VAR, &used);
	pull_varattnos((Node *) node->filter, OUTER_VAR, &used);
	while ((member = bms_next_member(used, member)) >= 0)
	{
		Column *column = palloc0(sizeof(Column));
		Form_pg_attribute attribute;

		column->index = member + FirstLowInvalidHeapAttributeNumber - 1;
		attribute = TupleDescAttr(node->row->tts_tupleDescriptor, column->index);
		column->typlen = attribute->attlen;
		column->typbyval = attribute->attbyval;
		node->program.columns[column->index] = column;
		columns = lappend(columns, column);
	}
	return columns;
}

static Source *
open_source(CaseNode *node)
{
	MemoryContext caller = MemoryContextSwitchTo(node->program.scan_memory);
	PlanState *child = outerPlanState(node);
	List *columns = make_columns(node);
	Source *source;

	if (node->options.input == INPUT_PAGES)
		source = heap_source_open(castNode(SeqScanState, child), columns, node->streams);
	else
		source =
			row_source_open(child, columns, node->options.input == INPUT_ROWS ? BATCH_ROWS : 1);
	MemoryContextSwitchTo(caller);
	return source;
}

static void
close_source(CaseNode *node)
{
	Source *source = node->program.source;

	if (source == NULL)
		return;
	counters_count_rows(node);
	if (source->close != NULL)
		source->close(source);
	invariants_forget(&node->program);
	program_end_scan(&node->program);
	node->position = node->counted_rows = 0;
}

void
case_node_run(CaseNode *node, Step *step, const Mask *rows)
{
	MemoryContext caller = MemoryContextSwitchTo(node->program.batch_memory);

	step_run(step, rows);
	MemoryContextSwitchTo(caller);
}

/* A row that a condition defers stays live: kernels can do no harm on a row that is then dropped.
 */
static void
run_filter(CaseNode *node)
{
	Source *source = node->program.source;
	Mask passing = source->live;
	Mask every_row = ALL_ROWS;
	ListCell *lc;

	node->undecided = NO_ROWS;
	foreach(lc, node->filter_steps)
	{
		Step *condition = lfirst(lc);

		case_node_run(node, condition, &passing);
		node->undecided |= passing & condition->deferred;
		passing &= condition->truth;
		source->live = passing | node->undecided;
	}
	invariants_confirm(&node->program, &every_row);
}

bool
case_node_next_batch(CaseNode *node)
{
	Program *program = &node->program;

	CHECK_FOR_INTERRUPTS();
	if (node->exhausted)
		return false;

	if (program->source == NULL)
		program->source = open_source(node);
	else
	{
		node->position = program->source->nrows;
		counters_count_rows(node);
		invariants_confirm(program, &program->source->live);
	}

	node->position = node->counted_rows = 0;
	program_start_batch(program);
	if (!program->source->next(program->source))
	{
		close_source(node);
		node->exhausted = true;
		return false;
	}

	node->counters[COUNTER_BATCHES]++;
	run_filter(node);
	return true;
}

bool
case_node_interpret_row(CaseNode *node, int row)
{
	Source *source = node->program.source;
	ExprContext *econtext = node->css.ss.ps.ps_ExprContext;
	ListCell *lc;

	CHECK_FOR_INTERRUPTS();
	node->counters[COUNTER_INTERPRETED_ROWS]++;

	foreach(lc, source->columns)
	{
		Column *column = lfirst(lc);

		source_load(source, column);
		node->row->tts_values[column->index] = (Datum) column->values[row];
		node->row->tts_isnull[column->index] = mask_has(&column->nulls, row);
	}
	ResetExprContext(econtext);
	econtext->ecxt_outertuple = node->row;

	if (mask_has(&node->undecided, row) && !ExecQual(node->filter_state, econtext))
	{
		mask_remove(&source->live, row);
		return false;
	}
	return true;
}

void
case_node_rescan(CustomScanState *css)
{
	CaseNode *node = (CaseNode *) css;
	PlanState *child = outerPlanState(css);

	close_source(node);
	node->exhausted = false;

	/* A child with changed parameters rescans itself, but only if it is asked for a row. */
	if (child->chgParam == NULL || node->options.input == INPUT_PAGES)
		ExecReScan(child);
}

void
case_node_end(CustomScanState *css)
{
	close_source((CaseNode *) css);
	ExecEndNode(outerPlanState(css));
}
