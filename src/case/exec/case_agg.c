/*
 * case_agg.c
 *		Custom Scan (CaseAgg): aggregates batches, and emits a row for each group.
 *
 * For each batch, kernels compute the keys, filters and arguments.  Then the
 * interpreter fills in what they deferred, row by row and within a row in the
 * order of a stock Aggregate, so that the first error is the same.  Only the
 * deferred expressions are interpreted: the others cannot raise.
 */
#include "postgres.h"

#include "executor/executor.h"
#include "executor/instrument.h"
#include "nodes/nodeFuncs.h"
#include "utils/datum.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"

#include "case/agg/agg_table.h"
#include "case/agg/results.h"
#include "case/compile/compile.h"
#include "case/exec/case_node.h"
#include "case/vector/decimal_word.h"
#include "case/vector/simd.h"

/* Rows are aggregated as soon as their interpreted values take this much. */
#define MAX_INTERPRETED_BYTES 32768

/* The expression behind a Field: a group's column, or an aggregate's filter or argument. */
typedef struct Operand
{
	Expr *expr; /* NULL for the filter of an aggregate without one */
	Step *step;
	ExprState *state;

	/* For the batch.  The values are the step's, or a copy if the interpreter must add some. */
	Field *field;
	Mask deferred;
	int64 *copy;
} Operand;

typedef struct CaseAggState
{
	CaseNode node;
	AggTableSpec spec;
	Operand *operands; /* for its fields */
	int *aggregate_of_output;

	Mask irregular;		   /* rows that need the interpreter */
	MemoryContext scratch; /* for the interpreted values of the rows being aggregated */
	bool may_overflow;	   /* has a float been large enough to overflow a sum? */

	/* These two are made when a row is first asked for. */
	AggTable *table;
	AggResult *results; /* for the outputs that are Aggrefs */
	bool filled;
	uint32 next_group;
	bool repeats_last_group;
} CaseAggState;

static void
add_operand(CaseAggState *agg, Expr *expr, Form form, const Field *filter)
{
	Operand *operand = &agg->operands[agg->spec.nfields];
	Field *field = &agg->spec.fields[agg->spec.nfields++];

	operand->expr = expr;
	operand->field = field;
	field->form = form;
	field->filter = filter;
	if (expr == NULL)
		return;

	operand->state = ExecInitExpr((Expr *) case_node_interpreted(&agg->node, (Node *) expr),
								  &agg->node.css.ss.ps);
	get_typlenbyval(exprType((Node *) expr), &field->typlen, &field->typbyval);
}

static void
compile_operands(CaseNode *node)
{
	CaseAggState *agg = (CaseAggState *) node;

	for (int i = 0; i < agg->spec.nfields; i++)
	{
		Operand *operand = &agg->operands[i];

		operand->copy = NULL;
		if (operand->expr != NULL)
			operand->step = compile_expression(&node->program, operand->expr, operand->field->form);
	}
}

/*
 * Returns the number of the aggregate that computes this Aggref's state, as
 * sum(x)'s is avg(x)'s.
 */
static int
share_aggregate(CaseAggState *agg, Aggref *aggref)
{
	ListCell *lc;

	foreach(lc, agg->spec.aggrefs)
	{
		Aggref *other = lfirst(lc);

		if (other->aggtransno != aggref->aggtransno ||
			aggregate_has_kernel(other) != aggregate_has_kernel(aggref))
			continue;
		if (aggregate_kind(aggref)->flags & AGG_AVERAGES)
			lfirst(lc) = aggref;
		return foreach_current_index(lc);
	}
	agg->spec.aggrefs = lappend(agg->spec.aggrefs, aggref);
	return list_length(agg->spec.aggrefs) - 1;
}

static List *
outputs_of(const CaseAggState *agg)
{
	return ((CustomScan *) agg->node.css.ss.ps.plan)->custom_scan_tlist;
}

/* Lists the aggregates and counts the columns.  Returns a bound on the number of operands. */
static int
survey_outputs(CaseAggState *agg)
{
	int noperands = 0;
	ListCell *lc;

	agg->aggregate_of_output = palloc(list_length(outputs_of(agg)) * sizeof(int));
	foreach(lc, outputs_of(agg))
	{
		Aggref *aggref = (Aggref *) lfirst_node(TargetEntry, lc)->expr;

		noperands++;
		if (!IsA(aggref, Aggref))
		{
			agg->spec.ncolumns++;
			continue;
		}
		agg_result_check_privileges(aggref);
		agg->aggregate_of_output[foreach_current_index(lc)] = share_aggregate(agg, aggref);
		noperands += list_length(aggref->args);
	}
	return noperands;
}

static void
begin_agg(CustomScanState *css, EState *estate, int eflags)
{
	CaseAggState *agg = (CaseAggState *) css;
	int noperands;
	ListCell *lc;
	ListCell *argument;

	agg->node.compile = compile_operands;
	case_node_begin(&agg->node, eflags);
	agg->scratch =
		AllocSetContextCreate(CurrentMemoryContext, "caseopt scratch", ALLOCSET_START_SMALL_SIZES);

	noperands = survey_outputs(agg);
	agg->operands = palloc0(noperands * sizeof(Operand));
	agg->spec.fields = palloc0(noperands * sizeof(Field));
	agg->spec.program = &agg->node.program;
	agg->spec.operators = agg->node.options.key_operators;
	agg->spec.collations = agg->node.options.key_collations;
	agg->spec.watches_last_row = agg->node.options.hashed_again;

	for (int i = 0; i < agg->spec.ncolumns; i++)
		add_operand(agg, list_nth_node(TargetEntry, outputs_of(agg), i)->expr, FORM_DATUM, NULL);
	foreach(lc, agg->spec.aggrefs)
	{
		Aggref *aggref = lfirst(lc);
		const Field *filter = &agg->spec.fields[agg->spec.nfields];

		add_operand(agg, aggref->aggfilter, FORM_MASK, NULL);
		foreach(argument, aggref->args)
			add_operand(agg, lfirst_node(TargetEntry, argument)->expr, aggregate_form(aggref),
						filter);
	}
	case_node_ready(&agg->node);
}

/* An aggregate's filter, which its arguments follow. */
static inline Operand *
filter_of(const CaseAggState *agg, const Aggregate *aggregate)
{
	return &agg->operands[aggregate->filter - agg->spec.fields];
}

static inline int
count_arguments(const Aggregate *aggregate)
{
	return list_length(aggregate->accumulator.aggref->args);
}

/* Computes an operand for "rows".  It is deferred in "also_deferred" too. */
static void
compute_operand(CaseAggState *agg, Operand *operand, const Mask *rows, const Mask *also_deferred)
{
	Step *step = operand->step;
	Field *field = operand->field;

	case_node_run(&agg->node, step, rows);
	operand->deferred = (*rows & step->deferred) | *also_deferred;
	agg->irregular |= operand->deferred;
	field->nulls = *rows & (field->form == FORM_MASK ? ~step->truth : step->nulls);
	field->values = step->values;

	if (field->form == FORM_MASK || (!step->scalar && mask_is_empty(&operand->deferred)))
		return;
	if (operand->copy == NULL)
		operand->copy =
			MemoryContextAllocZero(agg->node.program.memory, BATCH_ROWS * sizeof(int64));
	simd_copy(operand->copy, step_vector(step), rows);
	field->values = operand->copy;
}

static void
watch_for_overflow(CaseAggState *agg, const Aggregate *aggregate, const Mask *rows)
{
	const Field *argument = aggregate->filter + 1;
	Mask valued;

	if (!(aggregate->accumulator.kind->flags & AGG_ADDS_FLOATS) || agg->may_overflow)
		return;
	valued = *rows & ~argument->nulls & ~filter_of(agg, aggregate)[1].deferred;
	agg->may_overflow =
		accumulator_nears_overflow(&aggregate->accumulator, argument->values, &valued);
}

static void
compute_batch(CaseAggState *agg)
{
	const Mask *live = &agg->node.program.source->live;
	Mask none = NO_ROWS;

	agg->irregular = agg->node.undecided;
	for (int i = 0; i < agg->spec.ncolumns; i++)
		compute_operand(agg, &agg->operands[i], live, &none);

	for (int i = 0; i < agg->table->naggregates; i++)
	{
		const Aggregate *aggregate = &agg->table->aggregates[i];
		Operand *filter = filter_of(agg, aggregate);
		Mask passing;

		if (filter->expr != NULL)
			compute_operand(agg, filter, live, &none);
		passing = *live & ~filter->field->nulls;
		for (int argument = 1; argument <= count_arguments(aggregate); argument++)
			compute_operand(agg, &filter[argument], &passing, &filter->deferred);
		watch_for_overflow(agg, aggregate, &passing);
	}
}

/* Returns false if the operand is not deferred in this row. */
static bool
interpret_operand(CaseAggState *agg, Operand *operand, int row)
{
	Field *field = operand->field;
	MemoryContext caller;
	Datum value;
	bool isnull;

	if (!mask_has(&operand->deferred, row))
		return false;
	mask_remove(&operand->deferred, row);

	value = ExecEvalExprSwitchContext(operand->state, agg->node.css.ss.ps.ps_ExprContext, &isnull);
	if (field->form == FORM_MASK)
	{
		if (!isnull && DatumGetBool(value))
			mask_remove(&field->nulls, row);
		return true;
	}
	if (isnull)
	{
		mask_add(&field->nulls, row);
		return true;
	}

	caller = MemoryContextSwitchTo(agg->scratch);
	value = datumCopy(value, field->typbyval, field->typlen);
	MemoryContextSwitchTo(caller);
	operand->copy[row] = field->form == FORM_DECIMAL
							 ? decimal_from_numeric(&agg->node.program, value)
							 : word_from_datum(value, field->typlen, field->typbyval);
	return true;
}

/* Returns false if the filter drops the row. */
static bool
interpret_columns(CaseAggState *agg, int row)
{
	if (!case_node_interpret_row(&agg->node, row))
		return false;
	for (int i = 0; i < agg->spec.ncolumns; i++)
		interpret_operand(agg, &agg->operands[i], row);
	return true;
}

static void
interpret_aggregate(CaseAggState *agg, const Aggregate *aggregate, int row)
{
	Operand *filter = filter_of(agg, aggregate);
	bool interpreted = false;

	if (interpret_operand(agg, filter, row) && mask_has(&filter->field->nulls, row))
		return;
	for (int argument = 1; argument <= count_arguments(aggregate); argument++)
		interpreted |= interpret_operand(agg, &filter[argument], row);
	if (interpreted && (aggregate->accumulator.kind->flags & AGG_ADDS_FLOATS))
	{
		Mask only = NO_ROWS;

		mask_add(&only, row);
		watch_for_overflow(agg, aggregate, &only);
	}
}

/*
 * Interprets the irregular rows from "first" on, and returns the end of the
 * rows that can now be aggregated together.  If adding might raise, no
 * irregular row is among them, and if it might do so in two ways, no row at all.
 */
static int
interpret_rows(CaseAggState *agg, int first, int end)
{
	const AggTable *table = agg->table;

	if (agg->may_overflow && table->has_transitions)
		return first;
	for (int row = mask_next(&agg->irregular, first); row < end;
		 row = mask_next(&agg->irregular, row + 1))
	{
		if (agg->may_overflow || table->has_transitions ||
			agg->scratch->mem_allocated > MAX_INTERPRETED_BYTES)
			return row;
		if (!interpret_columns(agg, row))
			continue;
		for (int i = 0; i < table->naggregates; i++)
		{
			interpret_aggregate(agg, &table->aggregates[i], row);
			if (agg->may_overflow)
				return row;
		}
	}
	return end;
}

/* Each aggregate advances before the next one's arguments are interpreted. */
static void
aggregate_in_turn(CaseAggState *agg, int row)
{
	AggTable *table = agg->table;
	Mask found = NO_ROWS;
	Mask missed;

	if (!mask_has(&agg->node.program.source->live, row) || !interpret_columns(agg, row))
		return;

	mask_add(&found, row);
	agg_table_find_groups(table, &found, &missed);
	for (int i = 0; i < table->naggregates; i++)
	{
		interpret_aggregate(agg, &table->aggregates[i], row);
		agg_table_advance(table, i, &found);
	}
	agg_table_set_aside(table, &missed);
}

static void
aggregate_batch(CaseAggState *agg)
{
	const Source *source = agg->node.program.source;
	MemoryContext caller;
	int end;

	compute_batch(agg);
	caller = MemoryContextSwitchTo(agg->node.css.ss.ps.ps_ExprContext->ecxt_per_tuple_memory);
	for (int first = 0; first < source->nrows; first = end)
	{
		end = interpret_rows(agg, first, source->nrows);
		if (end > first)
		{
			Mask rows = source->live;

			mask_keep_range(&rows, first, end);
			agg_table_add_rows(agg->table, &rows);
		}
		else
			aggregate_in_turn(agg, end++);
		MemoryContextReset(agg->scratch);
	}
	MemoryContextSwitchTo(caller);
}

static void
create_table(CaseAggState *agg)
{
	MemoryContext caller = MemoryContextSwitchTo(agg->node.css.ss.ps.state->es_query_cxt);
	ListCell *lc;

	agg->table = agg_table_create(&agg->spec);
	agg->results = palloc(list_length(outputs_of(agg)) * sizeof(AggResult));
	for_each_from(lc, outputs_of(agg), agg->spec.ncolumns)
	{
		int i = foreach_current_index(lc);

		agg_result_init(&agg->results[i], (Aggref *) lfirst_node(TargetEntry, lc)->expr,
						&agg->table->aggregates[agg->aggregate_of_output[i]].accumulator);
	}
	MemoryContextSwitchTo(caller);
}

static void
read_input(CaseAggState *agg)
{
	CaseNode *node = &agg->node;

	if (agg->table == NULL)
		create_table(agg);
	while (case_node_next_batch(node))
		if (!mask_is_empty(&node->program.source->live))
			aggregate_batch(agg);
}

/* Gets the first groups, or the next of those that did not fit.  Returns false at the end. */
static bool
fill_table(CaseAggState *agg)
{
	uint64 *counters = agg->node.counters;
	MemoryContext caller;
	bool found = true;

	if (!agg->filled)
		read_input(agg);

	caller = MemoryContextSwitchTo(agg->node.css.ss.ps.ps_ExprContext->ecxt_per_tuple_memory);
	if (!agg->filled)
		agg_table_finish(agg->table);
	else if ((found = agg_table_flush(agg->table)))
		counters[COUNTER_FLUSHES]++;
	MemoryContextSwitchTo(caller);

	agg->filled = true;
	if (found)
		agg->next_group = 0;
	if (!agg->table->has_spilled)
		case_node_release(&agg->node);
	if (agg->node.program.counts_arms)
	{
		counters[COUNTER_PEAK_BYTES] =
			Max(counters[COUNTER_PEAK_BYTES], MemoryContextMemAllocated(agg->table->context, true));
		counters[COUNTER_DISK_BYTES] += agg_table_take_disk_bytes(agg->table);
	}
	return found;
}

static void
store_group(CaseAggState *agg, uint32 group, TupleTableSlot *slot)
{
	ExprContext *econtext = agg->node.css.ss.ps.ps_ExprContext;
	MemoryContext caller;

	ResetExprContext(econtext);
	ExecClearTuple(slot);
	if (agg->table->groups != NULL)
		groups_fetch(agg->table->groups, group, slot->tts_values, slot->tts_isnull);

	caller = MemoryContextSwitchTo(econtext->ecxt_per_tuple_memory);
	for (int i = agg->spec.ncolumns; i < slot->tts_tupleDescriptor->natts; i++)
		slot->tts_values[i] = agg_result_of(&agg->results[i], group, &slot->tts_isnull[i]);
	MemoryContextSwitchTo(caller);
	econtext->ecxt_scantuple = ExecStoreVirtualTuple(slot);
}

/*
 * A full table of lib/simplehash.h grows at the next lookup, even of a key that
 * it has, and that changes its order.  So if any row came after the first of the
 * last group, a HashAggregate above gets that group again, with nothing to combine.
 */
static bool
store_next_group(CaseAggState *agg, TupleTableSlot *slot)
{
	if (agg->repeats_last_group)
	{
		for (int i = agg->spec.ncolumns; i < slot->tts_tupleDescriptor->natts; i++)
			slot->tts_isnull[i] = true;
		agg->repeats_last_group = false;
		return true;
	}

	while (!agg->filled || agg->next_group == agg->table->ngroups)
		if (!fill_table(agg))
			return false;

	store_group(agg, agg->next_group++, slot);
	agg->repeats_last_group = agg->node.options.hashed_again &&
							  agg->next_group == agg->table->ngroups &&
							  !agg->table->ends_in_new_group && !agg->table->has_spilled;
	return true;
}

static TupleTableSlot *
next_group(CustomScanState *css)
{
	CaseAggState *agg = (CaseAggState *) css;
	PlanState *ps = &css->ss.ps;
	TupleTableSlot *slot = css->ss.ss_ScanTupleSlot;

	for (;;)
	{
		CHECK_FOR_INTERRUPTS();
		if (!store_next_group(agg, slot))
			return ExecClearTuple(slot);

		if (ExecQual(ps->qual, ps->ps_ExprContext))
			return ps->ps_ProjInfo != NULL ? ExecProject(ps->ps_ProjInfo) : slot;
		InstrCountFiltered1(ps, 1);
	}
}

/* Like a HashAggregate, the node returns the same groups again if they are all still there. */
static bool
can_repeat_groups(const CaseAggState *agg)
{
	const PlanState *ps = &agg->node.css.ss.ps;
	ListCell *lc;

	if (!agg->filled || !agg->node.options.repeats_groups || outerPlanState(ps)->chgParam != NULL ||
		agg->table->has_spilled)
		return false;
	foreach(lc, agg->node.options.aggregated_params)
		if (bms_is_member(lfirst_int(lc), ps->chgParam))
			return false;
	return true;
}

static void
rescan(CustomScanState *css)
{
	CaseAggState *agg = (CaseAggState *) css;

	agg->next_group = 0;
	agg->repeats_last_group = false;
	if (can_repeat_groups(agg))
		return;
	if (agg->table != NULL)
		agg_table_reset(agg->table);
	agg->filled = false;
	case_node_rescan(css);
}

static void
end_agg(CustomScanState *css)
{
	CaseAggState *agg = (CaseAggState *) css;

	if (agg->table != NULL)
		agg_table_reset(agg->table);
	case_node_end(css);
}

static const CustomExecMethods exec_methods = {.CustomName = "CaseAgg",
											   .BeginCustomScan = begin_agg,
											   .ExecCustomScan = next_group,
											   .EndCustomScan = end_agg,
											   .ReScanCustomScan = rescan,
											   .ShutdownCustomScan = counters_collect,
											   CASE_NODE_METHODS};

static Node *
create_state(CustomScan *plan)
{
	return case_node_create(sizeof(CaseAggState), &exec_methods);
}

const CustomScanMethods case_agg_methods = {.CustomName = "CaseAgg",
											.CreateCustomScanState = create_state};
