/*
 * case_node.c
 *		What CaseScan and CaseAgg have in common: batches, the filter, and the interpreter.
 *
 * Every expression is prepared twice, as steps and for the interpreter.  The
 * latter takes the rows that kernels defer, and checks the EXECUTE privilege
 * of every function just as the replaced plan node would have.
 */
#include "postgres.h"

#include "access/sysattr.h"
#include "executor/executor.h"
#include "executor/instrument.h"
#include "jit/jit.h"
#include "miscadmin.h"
#include "optimizer/optimizer.h"
#include "utils/memutils.h"

#include "case/compile/compile.h"
#include "case/exec/case_node.h"
#include "case/exec/sources.h"
#include "case/exec/target_list.h"
#include "case/kernels/leaves.h"
#include "case/lookup/lookup_rewrite.h"
#include "common/compat.h"
#include "common/may_raise.h"

/* Kernels get this much for a batch even if work_mem is less. */
#define MIN_BATCH_KILOBYTES 1024

Node *
case_node_create(Size size, const CustomExecMethods *methods)
{
	CustomScanState *css = palloc0(size);

	NodeSetTag(css, T_CustomScanState);
	css->methods = methods;
	return (Node *) css;
}

/* Looking for lookups leaves much garbage, and there may be a node for each of many partitions. */
Node *
case_node_interpreted(const CaseNode *node, Node *expr)
{
	ExprContext *econtext = node->css.ss.ps.ps_ExprContext;
	MemoryContext caller;
	Node *rewritten;

	if (!node->options.use_lookup)
		return expr;

	caller = MemoryContextSwitchTo(econtext->ecxt_per_tuple_memory);
	rewritten = lookup_rewrite_expression(expr, &(LookupRewrite){.rows = LOOKUP_MANY_ROWS});
	MemoryContextSwitchTo(caller);
	if (rewritten != expr)
		expr = copyObject(rewritten);
	ResetExprContext(econtext);
	return expr;
}

/* Any one serves, even if it has been pruned.  Returns NULL if there is none. */
static Plan *
find_paged_input(const CaseNode *node)
{
	ListCell *lc;

	foreach(lc, inputs_of(outerPlan(node->css.ss.ps.plan)))
		if (bms_is_member(((Plan *) lfirst(lc))->plan_node_id, node->paged))
			return lfirst(lc);
	return NULL;
}

/* The planner has put the filter's columns into the scan's target list. */
static void
take_over_filter(CaseNode *node, Plan *scan)
{
	List *target_list = scan->targetlist;

	node->filter = (List *) refer_to_target_list((Node *) scan->qual, &target_list);
	node->filter_state =
		ExecInitQual((List *) case_node_interpreted(node, (Node *) node->filter), &node->css.ss.ps);
}

void
case_node_begin(CaseNode *node, int eflags)
{
	PlanState *ps = &node->css.ss.ps;
	EState *estate = ps->state;
	Plan *child = outerPlan(ps->plan);
	Plan *paged;

	node->options = node_options_unpack((CustomScan *) ps->plan);
	node->paged = add_paged_inputs(NULL, (CustomScan *) ps->plan);
	node->reads_grandchildren = has_separate_inputs(child);
	node->program.use_lookup = node->options.use_lookup;
	node->program.immutable_only = node->options.immutable_only;
	node->program.parent = ps;
	node->program.counts_arms = estate->es_instrument != 0;
	node->program.batch_limit = (Size) Max(work_mem, MIN_BATCH_KILOBYTES) * 1024;
	paged = find_paged_input(node);

	/* Expressions that run seldom or never are not worth compiling to machine code. */
	if (paged == NULL)
		outerPlanState(ps) = ExecInitNode(child, estate, eflags & ~EXEC_FLAG_REWIND);
	node->jit_flags = estate->es_jit_flags;
	estate->es_jit_flags = PGJIT_NONE;
	if (paged != NULL)
		outerPlanState(ps) = ExecInitNode(child, estate, eflags & ~EXEC_FLAG_REWIND);

	node->row = ExecInitExtraTupleSlot(
		estate, ExecTypeFromTL((paged != NULL ? paged : child)->targetlist), &TTSOpsVirtual);
	ExecStoreAllNullTuple(node->row);
	ps->outerops = &TTSOpsVirtual;
	ps->outeropsset = ps->outeropsfixed = true;

	if (paged != NULL)
		take_over_filter(node, paged);
}

static bool
trust_nothing(Node *expr)
{
	return false;
}

/* The contexts made here are under program.memory, and go when that is reset. */
static void
compile_steps(CaseNode *node)
{
	Program *program = &node->program;
	MemoryContext caller;
	ListCell *lc;

	if (program->memory == NULL)
		program->memory = AllocSetContextCreate(node->css.ss.ps.state->es_query_cxt,
												"caseopt steps", ALLOCSET_START_SMALL_SIZES);
	program->scan_memory =
		AllocSetContextCreate(program->memory, "caseopt scan", ALLOCSET_SMALL_SIZES);
	program->batch_memory =
		AllocSetContextCreate(program->memory, "caseopt batch", ALLOCSET_START_SMALL_SIZES);
	node->source_memory =
		AllocSetContextCreate(program->memory, "caseopt source", ALLOCSET_SMALL_SIZES);

	caller = MemoryContextSwitchTo(program->memory);
	node->filter_steps = NIL;
	node->raising_conditions = NULL;
	foreach(lc, node->filter)
	{
		node->filter_steps =
			lappend(node->filter_steps, compile_expression(program, lfirst(lc), FORM_MASK));
		if (expression_may_raise(lfirst(lc), trust_nothing))
			node->raising_conditions =
				bms_add_member(node->raising_conditions, foreach_current_index(lc));
	}
	node->compile(node);
	node->compiled = true;
	MemoryContextSwitchTo(caller);
}

void
case_node_ready(CaseNode *node)
{
	node->css.ss.ps.state->es_jit_flags = node->jit_flags;
	if (node->program.counts_arms)
		compile_steps(node);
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

static void
start_scan(CaseNode *node)
{
	PlanState *child = outerPlanState(node);
	MemoryContext caller;

	if (!node->compiled)
		compile_steps(node);

	/* A node that runs again and again keeps its columns. */
	caller =
		MemoryContextSwitchTo(node->rescanned ? node->program.memory : node->program.scan_memory);
	if (node->columns == NIL)
		node->columns = make_columns(node);

	MemoryContextSwitchTo(node->program.scan_memory);
	if (node->reads_grandchildren && IsA(child, AppendState))
		node->append = append_walk_start(castNode(AppendState, child));
	MemoryContextSwitchTo(caller);
}

static void
open_source(CaseNode *node, PlanState *input)
{
	MemoryContext caller = MemoryContextSwitchTo(node->source_memory);
	List *columns = NIL;
	ListCell *lc;

	/* An input that runs its own filter does not return the filter's columns. */
	foreach(lc, node->columns)
		if (((Column *) lfirst(lc))->index < list_length(input->plan->targetlist))
			columns = lappend(columns, lfirst(lc));

	node->input = input;
	if (case_node_reads_pages(node))
		node->program.source = heap_source_open(castNode(SeqScanState, input), columns,
												node->streams, node->keeps_tids);
	else if (is_batch_join(input->plan))
		node->program.source = join_source_open(castNode(HashJoinState, input), columns);
	else
		node->program.source =
			row_source_open(input, columns, node->options.single_rows ? 1 : BATCH_ROWS);
	MemoryContextSwitchTo(caller);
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
	node->program.source = NULL;
	MemoryContextReset(node->source_memory);
}

static void
end_scan(CaseNode *node)
{
	if (!node->compiled)
		return;
	close_source(node);
	invariants_forget(&node->program);
	program_end_scan(&node->program);
	if (!node->rescanned)
		node->columns = NIL;
	node->append = NULL;
	node->input = NULL;
	node->interprets_all = false;
	node->position = node->counted_rows = 0;
}

static PlanState *
next_input(CaseNode *node)
{
	if (node->append != NULL)
		return append_walk_next(node->append);
	if (node->input != NULL)
		return NULL;
	return node->reads_grandchildren ? choice_choose((CustomScanState *) outerPlanState(node))
									 : outerPlanState(node);
}

static bool
read_source(CaseNode *node)
{
	Source *source = node->program.source;

	if (source == NULL)
		return false;
	source->peeking = node->peeking;
	return source->next(source);
}

/* A batch has the rows of one input.  Returns false after the last. */
static bool
read_batch(CaseNode *node)
{
	NodeInstrumentation *bypassed =
		node->reads_grandchildren ? outerPlanState(node)->instrument : NULL;
	Program *program = &node->program;

	if (bypassed != NULL)
		InstrStartNode(bypassed);
	while (!read_source(node))
	{
		PlanState *input;

		close_source(node);
		if ((input = next_input(node)) == NULL)
			break;

		/* A paged input does not get to ExecProcNode(), which would do this. */
		if (input->chgParam != NULL)
			ExecReScan(input);
		open_source(node, input);
	}
	if (bypassed != NULL)
		InstrStopNode(bypassed, 0);
	return program->source != NULL;
}

void
case_node_run(CaseNode *node, Step *step, const Mask *rows)
{
	MemoryContext caller = MemoryContextSwitchTo(node->program.batch_memory);

	step_run(step, rows);
	MemoryContextSwitchTo(caller);
}

/*
 * A row that a condition defers stays live: kernels do no harm on a row that
 * is then dropped.  If the condition cannot raise, a later one can drop it.
 */
static void
run_filter(CaseNode *node)
{
	Source *source = node->program.source;
	Mask passing = source->live;
	Mask doubtful = NO_ROWS;
	Mask certain;
	ListCell *lc;

	node->undecided = node->interprets_all ? ALL_ROWS : NO_ROWS;
	node->deferred_filter = node->interprets_all;
	if (node->interprets_all || !case_node_reads_pages(node))
		return;

	foreach(lc, node->filter_steps)
	{
		Step *condition = lfirst(lc);

		case_node_run(node, condition, &passing);
		if (bms_is_member(foreach_current_index(lc), node->raising_conditions))
		{
			node->undecided |= passing & condition->deferred;
			passing &= condition->truth;
		}
		else
		{
			doubtful |= passing & condition->deferred;
			passing &= condition->truth | condition->deferred;
		}
		source->live = passing | node->undecided;
	}
	node->deferred_filter = !mask_is_empty(&node->undecided) || !mask_is_empty(&doubtful);
	node->undecided |= passing & doubtful;
	certain = ~doubtful;
	invariants_confirm(&node->program, &certain);
}

bool
case_node_next_batch(CaseNode *node)
{
	Program *program = &node->program;

	CHECK_FOR_INTERRUPTS();
	if (node->exhausted)
		return false;

	if (program->source == NULL)
		start_scan(node);
	else
	{
		node->position = program->source->nrows;
		counters_count_rows(node);
		invariants_confirm(program, &program->source->live);
	}

	node->position = node->counted_rows = 0;
	program_start_batch(program);
	if (!read_batch(node))
	{
		end_scan(node);
		node->exhausted = true;
		return false;
	}

	node->counters[COUNTER_BATCHES]++;
	run_filter(node);
	return true;
}

/* With a node for each of many partitions, only the one that is being read holds memory. */
void
case_node_release(CaseNode *node)
{
	if (!node->compiled || node->rescanned || node->program.counts_arms)
		return;
	program_clear(&node->program);
	node->compiled = false;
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

/*
 * A portal that is read in pieces has the plan of any other query, and a SET
 * may come before the next piece.  What kernels made of the settings, and the
 * rows that they filtered out, would then be wrong.  Such a reader is likely
 * to pause again, so the interpreter also gets the later batches.
 */
bool
case_node_pause(CaseNode *node)
{
	Source *source = node->program.source;

	if (source == NULL || !node->program.reads_settings || node->interprets_all)
		return false;

	source->restart(source);
	node->interprets_all = true;
	run_filter(node);
	return true;
}

void
case_node_rescan(CustomScanState *css)
{
	CaseNode *node = (CaseNode *) css;
	PlanState *child = outerPlanState(css);

	end_scan(node);
	node->rescanned |= node->exhausted;
	node->exhausted = false;

	/* A child with changed parameters rescans itself, but only if it is asked for a row. */
	if (child->chgParam == NULL || node->reads_grandchildren)
		ExecReScan(child);
}

void
case_node_end(CustomScanState *css)
{
	close_source((CaseNode *) css);
	ExecEndNode(outerPlanState(css));
}
