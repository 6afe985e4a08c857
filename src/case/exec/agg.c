/*
 * agg.c
 *		Custom Scan (CaseAgg): aggregates batches, and emits partial states.
 *
 * For each batch, kernels compute the keys, filters and arguments.  Then the
 * interpreter fills in what they deferred, row by row and within a row in the
 * order of a stock Aggregate, so that the first error is the same.  Only the
 * deferred expressions are interpreted: the others cannot raise.
 */
#include "postgres.h"

#include "executor/executor.h"
#include "nodes/nodeFuncs.h"
#include "utils/datum.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"

#include "case/agg/table.h"
#include "case/engine/compile.h"
#include "case/exec/node.h"
#include "case/kernels/decimal.h"
#include "case/kernels/simd.h"

/* Rows are aggregated as soon as their interpreted values take this much. */
#define MAX_INTERPRETED_BYTES 32768

/* A group's column, or an aggregate's filter or argument. */
typedef struct Operand
{
	Step *step; /* NULL if there is no such expression */
	ExprState *state;
	int16 typlen;
	bool typbyval;

	/* For the batch.  The values are the step's, or a copy if the interpreter must add some. */
	Input *input;
	Mask deferred;
	int64 *copy;
} Operand;

typedef struct Aggregate
{
	Operand filter;
	Operand argument;
	Mask rows; /* that pass the filter */
} Aggregate;

typedef struct CaseAggState
{
	CaseNode node;
	int ncolumns;
	Operand *columns;
	Input *column_inputs;

	/* Aggrefs that share a state, like sum(x) and avg(x), share an aggregate. */
	List *aggrefs;
	Aggregate *aggregates;
	int *aggregate_of_output;

	Mask irregular;		   /* rows that need the interpreter */
	MemoryContext scratch; /* for the interpreted values of the rows being aggregated */
	bool may_overflow;	   /* has a float been large enough to overflow a sum? */

	AggTable *table;
	uint32 next_group;
} CaseAggState;

static void
init_operand(CaseAggState *agg, Operand *operand, Expr *expr, Form form, Input *input)
{
	operand->input = input != NULL ? input : palloc0(sizeof(Input));
	if (expr == NULL)
		return;

	operand->step = compile_expression(&agg->node.program, expr, form);
	operand->state = ExecInitExpr((Expr *) case_node_interpreted(&agg->node, (Node *) expr),
								  &agg->node.css.ss.ps);
	get_typlenbyval(exprType((Node *) expr), &operand->typlen, &operand->typbyval);
}

/* Returns the number of the aggregate that computes this Aggref's state. */
static int
share_aggregate(CaseAggState *agg, Aggref *aggref)
{
	ListCell *lc;

	foreach(lc, agg->aggrefs)
	{
		if (lfirst_node(Aggref, lc)->aggtransno != aggref->aggtransno)
			continue;
		if (aggregate_kind(aggref)->flags & AGG_AVERAGES)
			lfirst(lc) = aggref;
		return foreach_current_index(lc);
	}
	agg->aggrefs = lappend(agg->aggrefs, aggref);
	return list_length(agg->aggrefs) - 1;
}

static void
begin_agg(CustomScanState *css, EState *estate, int eflags)
{
	CaseAggState *agg = (CaseAggState *) css;
	List *outputs = ((CustomScan *) css->ss.ps.plan)->custom_scan_tlist;
	ListCell *lc;

	case_node_begin(&agg->node, eflags);
	agg->scratch =
		AllocSetContextCreate(CurrentMemoryContext, "caseopt scratch", ALLOCSET_START_SMALL_SIZES);
	agg->columns = palloc0(list_length(outputs) * sizeof(Operand));
	agg->column_inputs = palloc0(list_length(outputs) * sizeof(Input));
	agg->aggregate_of_output = palloc(list_length(outputs) * sizeof(int));
	foreach(lc, outputs)
	{
		Expr *expr = lfirst_node(TargetEntry, lc)->expr;
		int i = foreach_current_index(lc);

		if (IsA(expr, Aggref))
			agg->aggregate_of_output[i] = share_aggregate(agg, (Aggref *) expr);
		else
			init_operand(agg, &agg->columns[agg->ncolumns++], expr, FORM_DATUM,
						 &agg->column_inputs[i]);
	}

	agg->aggregates = palloc0(list_length(agg->aggrefs) * sizeof(Aggregate));
	foreach(lc, agg->aggrefs)
	{
		Aggref *aggref = lfirst(lc);
		Aggregate *aggregate = &agg->aggregates[foreach_current_index(lc)];

		init_operand(agg, &aggregate->filter, aggref->aggfilter, FORM_MASK, NULL);
		init_operand(agg, &aggregate->argument, aggregate_argument(aggref),
					 aggregate_kind(aggref)->form, NULL);
	}
	case_node_ready(&agg->node);
}

/* Computes an operand for "rows".  It is deferred in "also_deferred" too. */
static void
compute_operand(CaseAggState *agg, Operand *operand, const Mask *rows, const Mask *also_deferred)
{
	Step *step = operand->step;

	if (step == NULL)
		return;

	case_node_run(&agg->node, step, rows);
	operand->deferred = (*rows & step->deferred) | *also_deferred;
	operand->input->nulls = *rows & step->nulls;
	operand->input->values = step->values;
	agg->irregular |= operand->deferred;

	if (step->key.form == FORM_MASK || (!step->scalar && mask_is_empty(&operand->deferred)))
		return;
	if (operand->copy == NULL)
		operand->copy = MemoryContextAllocZero(agg->table->context, BATCH_ROWS * sizeof(int64));
	simd_copy(operand->copy, step_vector(step), rows);
	operand->input->values = operand->copy;
}

static void
watch_for_overflow(CaseAggState *agg, int number, const Mask *rows)
{
	const Accumulator *accumulator = &agg->table->accumulators[number];
	const Input *input = agg->aggregates[number].argument.input;
	Mask valued = *rows & ~input->nulls;

	if ((accumulator->kind->flags & AGG_ADDS_FLOATS) && !agg->may_overflow)
		agg->may_overflow = accumulator_nears_overflow(accumulator, input->values, &valued);
}

static void
compute_batch(CaseAggState *agg)
{
	const Mask *live = &agg->node.program.source->live;
	Mask none = NO_ROWS;

	agg->irregular = agg->node.undecided;
	for (int i = 0; i < agg->ncolumns; i++)
		compute_operand(agg, &agg->columns[i], live, &none);

	for (int i = 0; i < list_length(agg->aggrefs); i++)
	{
		Aggregate *aggregate = &agg->aggregates[i];
		Mask computed;

		aggregate->rows = *live;
		compute_operand(agg, &aggregate->filter, live, &none);
		if (aggregate->filter.step != NULL)
			aggregate->rows &= aggregate->filter.step->truth;
		compute_operand(agg, &aggregate->argument, &aggregate->rows, &aggregate->filter.deferred);

		computed = aggregate->rows & ~aggregate->argument.deferred;
		watch_for_overflow(agg, i, &computed);
	}
}

/* Returns false if the operand is not deferred in this row. */
static bool
interpret_operand(CaseAggState *agg, Operand *operand, int row)
{
	MemoryContext caller;
	Datum value;
	bool isnull;

	if (!mask_has(&operand->deferred, row))
		return false;

	value = ExecEvalExprSwitchContext(operand->state, agg->node.css.ss.ps.ps_ExprContext, &isnull);
	if (isnull)
	{
		mask_add(&operand->input->nulls, row);
		return true;
	}

	caller = MemoryContextSwitchTo(agg->scratch);
	value = datumCopy(value, operand->typbyval, operand->typlen);
	MemoryContextSwitchTo(caller);
	operand->copy[row] = operand->step->key.form == FORM_DECIMAL
							 ? decimal_from_numeric(&agg->node.program, value)
							 : word_from_datum(value, operand->typlen, operand->typbyval);
	return true;
}

/* Returns false if the filter drops the row. */
static bool
interpret_columns(CaseAggState *agg, int row)
{
	if (!case_node_interpret_row(&agg->node, row))
		return false;
	for (int i = 0; i < agg->ncolumns; i++)
		interpret_operand(agg, &agg->columns[i], row);
	return true;
}

static void
interpret_aggregate(CaseAggState *agg, int number, int row)
{
	Aggregate *aggregate = &agg->aggregates[number];

	if (mask_has(&aggregate->filter.deferred, row))
	{
		bool isnull;
		Datum passes = ExecEvalExprSwitchContext(aggregate->filter.state,
												 agg->node.css.ss.ps.ps_ExprContext, &isnull);

		if (isnull || !DatumGetBool(passes))
			return;
		mask_add(&aggregate->rows, row);
	}
	if (interpret_operand(agg, &aggregate->argument, row))
	{
		Mask only = NO_ROWS;

		mask_add(&only, row);
		watch_for_overflow(agg, number, &only);
	}
}

/*
 * Interprets the irregular rows from "first" on, and returns the end of the
 * rows that can now be aggregated together.  Once adding might raise, no
 * irregular row is among them.
 */
static int
interpret_rows(CaseAggState *agg, int first, int end)
{
	for (int row = mask_next(&agg->irregular, first); row < end;
		 row = mask_next(&agg->irregular, row + 1))
	{
		if (agg->may_overflow || agg->scratch->mem_allocated > MAX_INTERPRETED_BYTES)
			return row;
		if (!interpret_columns(agg, row))
			continue;
		for (int i = 0; i < agg->table->naccumulators; i++)
		{
			interpret_aggregate(agg, i, row);
			if (agg->may_overflow)
				return row;
		}
	}
	return end;
}

/*
 * Aggregates the live rows of a range.  "in_turn" is for a single irregular
 * row: each aggregate advances before the next one's argument is interpreted.
 */
static void
aggregate_rows(CaseAggState *agg, int first, int end, bool in_turn)
{
	AggTable *table = agg->table;
	Mask rows = agg->node.program.source->live;
	const uint32 *groups;
	MemoryContext caller;

	mask_keep_range(&rows, first, end);
	if (mask_is_empty(&rows) || (in_turn && !interpret_columns(agg, first)))
		return;

	caller = MemoryContextSwitchTo(agg->node.css.ss.ps.ps_ExprContext->ecxt_per_tuple_memory);
	groups = table_add_rows(table, agg->column_inputs, &rows);
	for (int i = 0; i < table->naccumulators; i++)
	{
		const Aggregate *aggregate = &agg->aggregates[i];
		const Input *input = aggregate->argument.input;

		if (in_turn)
			interpret_aggregate(agg, i, first);
		accumulator_advance(
			&table->accumulators[i],
			&(Addends){rows & aggregate->rows & ~input->nulls, input->values, groups},
			table->ngroups);
	}
	MemoryContextSwitchTo(caller);
}

/* Aggregates until the table is full or the input ends. */
static void
fill_table(CaseAggState *agg)
{
	CaseNode *node = &agg->node;

	while (!table_is_full(agg->table))
	{
		Source *source = node->program.source;
		int first;

		if (source == NULL || node->position == source->nrows)
		{
			if (!case_node_next_batch(node))
				break;
			source = node->program.source;
			if (mask_is_empty(&source->live))
			{
				node->position = source->nrows;
				continue;
			}
			compute_batch(agg);
		}

		first = node->position;
		node->position =
			interpret_rows(agg, first, Min(first + agg->table->max_rows, source->nrows));
		if (node->position > first)
			aggregate_rows(agg, first, node->position, false);
		else
			aggregate_rows(agg, first, ++node->position, true);
		MemoryContextReset(agg->scratch);
	}

	node->counters[COUNTER_PEAK_BYTES] = Max(node->counters[COUNTER_PEAK_BYTES],
											 MemoryContextMemAllocated(agg->table->context, true));
}

static TupleTableSlot *
emit_group(CaseAggState *agg, uint32 group)
{
	PlanState *ps = &agg->node.css.ss.ps;
	TupleTableSlot *slot = agg->node.css.ss.ss_ScanTupleSlot;
	MemoryContext caller;

	ResetExprContext(ps->ps_ExprContext);
	ExecClearTuple(slot);
	if (agg->table->groups != NULL)
		groups_fetch(agg->table->groups, group, slot->tts_values, slot->tts_isnull);

	caller = MemoryContextSwitchTo(ps->ps_ExprContext->ecxt_per_tuple_memory);
	for (int i = agg->ncolumns; i < slot->tts_tupleDescriptor->natts; i++)
	{
		Accumulator *accumulator = &agg->table->accumulators[agg->aggregate_of_output[i]];

		slot->tts_isnull[i] = !accumulator->kind->state(accumulator, &accumulator->totals[group],
														&slot->tts_values[i]);
	}
	MemoryContextSwitchTo(caller);

	ExecStoreVirtualTuple(slot);
	if (ps->ps_ProjInfo == NULL)
		return slot;
	ps->ps_ExprContext->ecxt_scantuple = slot;
	return ExecProject(ps->ps_ProjInfo);
}

static void
drop_table(CaseAggState *agg)
{
	if (agg->table == NULL)
		return;

	MemoryContextDelete(agg->table->context);
	agg->table = NULL;
	for (int i = 0; i < agg->ncolumns; i++)
		agg->columns[i].copy = NULL;
	for (int i = 0; i < list_length(agg->aggrefs); i++)
		agg->aggregates[i].argument.copy = NULL;
}

static TupleTableSlot *
next_group(CustomScanState *css)
{
	CaseAggState *agg = (CaseAggState *) css;
	CaseNode *node = &agg->node;

	while (agg->table == NULL || agg->next_group == agg->table->ngroups)
	{
		if (node->exhausted)
		{
			drop_table(agg);
			return ExecClearTuple(css->ss.ss_ScanTupleSlot);
		}

		if (agg->table == NULL)
		{
			MemoryContext caller = MemoryContextSwitchTo(css->ss.ps.state->es_query_cxt);

			agg->table = table_create(&node->program, css->ss.ss_ScanTupleSlot->tts_tupleDescriptor,
									  agg->ncolumns, node->options.key_operators,
									  node->options.key_collations, agg->aggrefs);
			MemoryContextSwitchTo(caller);
		}
		else
		{
			node->counters[COUNTER_FLUSHES]++;
			table_flush(agg->table);
		}
		fill_table(agg);
		agg->next_group = 0;
	}
	return emit_group(agg, agg->next_group++);
}

static void
rescan(CustomScanState *css)
{
	drop_table((CaseAggState *) css);
	case_node_rescan(css);
}

static const CustomExecMethods exec_methods = {.CustomName = "CaseAgg",
											   .BeginCustomScan = begin_agg,
											   .ExecCustomScan = next_group,
											   .ReScanCustomScan = rescan,
											   CASE_NODE_METHODS};

static Node *
create_state(CustomScan *plan)
{
	return case_node_create(sizeof(CaseAggState), &exec_methods);
}

const CustomScanMethods case_agg_methods = {.CustomName = "CaseAgg",
											.CreateCustomScanState = create_state};
