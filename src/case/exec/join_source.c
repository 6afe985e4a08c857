/*
 * join_source.c
 *		Batches from a Hash Join, whose outer child is a CaseProbe.
 *
 * Where an outer row gives at most one row, the batch keeps its places: the
 * join is a mask, and some more columns that are fetched when first used.
 * Otherwise each batch of outer rows becomes as many batches of pairs as it
 * takes.  Either way the rows come in the stock join's order.
 *
 * Until the CaseProbe has a table, which may be never, they are the stock
 * join's own.  So are the inner rows without a match, which come last.
 */
#include "postgres.h"

#include "access/sysattr.h"
#include "executor/executor.h"
#include "miscadmin.h"
#include "optimizer/optimizer.h"
#include "utils/memutils.h"

#include "case/compile/compile.h"
#include "case/exec/case_probe.h"
#include "case/exec/sources.h"
#include "case/exec/target_list.h"
#include "case/join/core_join.h"
#include "case/kernels/leaves.h"

/* Fewer rows than this try their next matches faster in the interpreter. */
#define MIN_ROWS_FOR_KERNELS 8

/* The join's "Join Filter" or its "Filter". */
typedef struct Filter
{
	List *steps;
	ExprState *state;
} Filter;

typedef struct JoinSource
{
	Source source;
	HashJoinState *join;
	CaseNode *probe;
	MemoryContext memory;
	Source *stock;
	JoinTable *table; /* NULL while the stock join is read */
	bool *matched;	  /* for each entry, if the join returns those that are not */

	List *vars;	   /* the join's target list, then what else its filters use */
	List *columns; /* of those, the ones in use */
	List *tested;  /* of these, the filters' */
	Filter join_filter;
	Filter filter;
	Program program;
	TupleTableSlot *row; /* for the interpreter */

	const ProbeBatch *outer;
	bool in_pairs;
	bool searching; /* a row that is not live may yet be so again */
	uint32 entries[BATCH_ROWS];
	Mask unmatched; /* the rows that have no entry */

	/* For pairs.  All but the first are by outer row. */
	uint16 outer_rows[BATCH_ROWS];
	uint32 next_entries[BATCH_ROWS];
	Mask waiting;	/* have pairs to come */
	Mask padded;	/* get one without an entry, after any others */
	Mask satisfied; /* have had one pass the join filter */
} JoinSource;

static const Var *
var_of(const JoinSource *joined, const Column *column)
{
	return castNode(Var, list_nth_node(TargetEntry, joined->vars, column->index)->expr);
}

static const Column *
outer_column(const JoinSource *joined, const Var *var)
{
	Column *column = joined->outer->columns[var->varattno - 1];

	source_load(joined->outer->source, column);
	return column;
}

static void
load_outer(JoinSource *joined, const Var *var, Column *column)
{
	const Mask *live = &joined->source.live;
	const Column *from;

	if (!joined->in_pairs && !joined->searching)
		joined->outer->source->live &= *live;
	from = outer_column(joined, var);
	if (!joined->in_pairs)
	{
		memcpy(column->values, from->values, joined->source.nrows * sizeof(int64));
		column->nulls = from->nulls & *live;
		return;
	}

	foreach_row(row, *live)
	{
		column->values[row] = from->values[joined->outer_rows[row]];
	}
	column->nulls = NO_ROWS;
	if (mask_is_empty(&from->nulls))
		return;
	foreach_row(row, *live)
	{
		mask_add_if(&column->nulls, row, mask_has(&from->nulls, joined->outer_rows[row]));
	}
}

static void
load_column(Source *source, Column *column)
{
	JoinSource *joined = (JoinSource *) source;
	const Var *var = var_of(joined, column);
	Mask matched = source->live & ~joined->unmatched;

	if ((int) var->varno == OUTER_VAR)
		load_outer(joined, var, column);
	else
	{
		join_table_load(joined->table, var->varattno, joined->entries, &matched, column);
		column->nulls |= source->live & joined->unmatched;
	}
	column->loaded = true;
}

/* Ends all that has been loaded and computed. */
static void
start_rows(JoinSource *joined, const Mask *rows)
{
	ListCell *lc;

	joined->source.live = *rows;
	foreach(lc, joined->columns)
		((Column *) lfirst(lc))->loaded = false;
	if (joined->program.steps != NIL)
		program_start_batch(&joined->program);
}

/* Leaves the rows that pass in "rows", and puts those for the interpreter in "undecided". */
static void
run_kernels(JoinSource *joined, const Filter *filter, Mask *rows, Mask *undecided)
{
	MemoryContext caller = MemoryContextSwitchTo(joined->program.batch_memory);
	ListCell *lc;

	*undecided = NO_ROWS;
	foreach(lc, filter->steps)
	{
		Step *condition = lfirst(lc);

		step_run(condition, rows);
		*undecided |= *rows & condition->deferred;
		*rows &= condition->truth;
	}
	MemoryContextSwitchTo(caller);
}

static bool
interpret(JoinSource *joined, const Filter *filter, size_t row)
{
	ExprContext *econtext = joined->join->js.ps.ps_ExprContext;
	size_t outer_row = joined->in_pairs ? joined->outer_rows[row] : row;
	ListCell *lc;

	CHECK_FOR_INTERRUPTS();
	joined->probe->counters[COUNTER_INTERPRETED_ROWS]++;
	foreach(lc, joined->tested)
	{
		const Column *column = lfirst(lc);
		const Var *var = var_of(joined, column);
		Datum *value = &joined->row->tts_values[column->index];
		bool *isnull = &joined->row->tts_isnull[column->index];

		if ((int) var->varno == INNER_VAR)
			*value = join_table_value(joined->table, var->varattno, joined->entries[row], isnull);
		else
		{
			column = outer_column(joined, var);
			*value = (Datum) column->values[outer_row];
			*isnull = mask_has(&column->nulls, outer_row);
		}
	}
	econtext->ecxt_outertuple = joined->row;
	return ExecQualAndReset(filter->state, econtext);
}

/* Removes the rows that do not pass, and returns their number. */
static int
apply_filter(JoinSource *joined, const Filter *filter, Mask *rows)
{
	Mask tested = *rows;
	Mask undecided;

	run_kernels(joined, filter, rows, &undecided);
	foreach_row(row, undecided)
	{
		mask_add_if(rows, row, interpret(joined, filter, row));
	}
	invariants_confirm(&joined->program, &tested);
	return mask_count(&tested) - mask_count(rows);
}

/* Returns false if the row has no further match. */
static bool
reject_entry(JoinSource *joined, size_t row)
{
	InstrCountFiltered1(joined->join, 1);
	joined->entries[row] = join_table_find_next(joined->table, row, joined->entries[row]);
	return joined->entries[row] != 0;
}

/*
 * Moves each row on to the first of its matches that passes the join filter,
 * and removes it from "found" if none does.  Each round tries one more for all
 * rows.  Like the stock join, this looks at no match after that first one.
 */
static void
search_matches(JoinSource *joined, Mask *found)
{
	Mask pending = *found;
	Mask undecided;

	*found = joined->unmatched = NO_ROWS;
	joined->searching = true;
	do
	{
		Mask passed = pending;
		Mask failed;

		start_rows(joined, &pending);
		run_kernels(joined, &joined->join_filter, &passed, &undecided);
		*found |= passed;
		failed = pending & ~passed & ~undecided;
		pending = undecided;
		foreach_row(row, failed)
		{
			mask_add_if(&pending, row, reject_entry(joined, row));
		}
	} while (mask_is_empty(&undecided) && mask_count(&pending) >= MIN_ROWS_FOR_KERNELS);

	foreach_row(row, pending)
	{
		while (!interpret(joined, &joined->join_filter, row) && reject_entry(joined, row))
			continue;
		mask_add_if(found, row, joined->entries[row] != 0);
	}
	invariants_confirm(&joined->program, &undecided);
	joined->searching = false;
}

static void
join_in_place(JoinSource *joined, Mask *found)
{
	Mask rows = joined->outer->source->live;

	joined->source.nrows = joined->outer->source->nrows;
	if (joined->join_filter.steps != NIL)
		search_matches(joined, found);
	joined->unmatched = ~*found;
	if (joined->join->js.jointype == JOIN_ANTI)
		rows &= joined->unmatched;
	else if (!core_join_keeps_outer(joined->join))
		rows &= *found;
	start_rows(joined, &rows);
}

/* Returns false if the batch is full, and the row may have more. */
static inline bool
add_pairs(JoinSource *joined, int row)
{
	uint32 *entry = &joined->next_entries[row];
	int *count = &joined->source.nrows;

	while (*count < BATCH_ROWS && (*entry != 0 || mask_has(&joined->padded, row)))
	{
		joined->outer_rows[*count] = (uint16) row;
		joined->entries[*count] = *entry;
		if (*entry != 0)
			*entry = join_table_find_next(joined->table, row, *entry);
		else
		{
			mask_add(&joined->unmatched, *count);
			mask_remove(&joined->padded, row);
		}
		++*count;
	}
	return *count < BATCH_ROWS;
}

/* A pair without an entry stays only if none of its outer row's others has passed. */
static void
filter_pairs(JoinSource *joined)
{
	Mask passed = joined->source.live & ~joined->unmatched;
	int removed = apply_filter(joined, &joined->join_filter, &passed);

	InstrCountFiltered1(joined->join, removed);
	if (core_join_keeps_outer(joined->join))
	{
		foreach_row(row, passed)
		{
			mask_add(&joined->satisfied, joined->outer_rows[row]);
		}
		foreach_row(row, joined->unmatched)
		{
			mask_add_if(&passed, row, !mask_has(&joined->satisfied, joined->outer_rows[row]));
		}
	}
	joined->source.live = passed;
}

static void
join_in_pairs(JoinSource *joined)
{
	Mask rows = ALL_ROWS;
	int row = mask_next(&joined->waiting, 0);

	joined->source.nrows = 0;
	joined->unmatched = NO_ROWS;
	while (row < BATCH_ROWS && add_pairs(joined, row))
		row = mask_next(&joined->waiting, row + 1);
	mask_keep_range(&joined->waiting, row, BATCH_ROWS);

	mask_keep_range(&rows, 0, joined->source.nrows);
	start_rows(joined, &rows);
	if (joined->join_filter.steps != NIL)
		filter_pairs(joined);
}

/* Looks up the next batch of outer rows.  Returns false at the end. */
static bool
probe_batch(JoinSource *joined, Mask *found)
{
	const ProbeBatch *outer = joined->outer = case_probe_next_batch(joined->probe);
	bool keeps_outer = core_join_keeps_outer(joined->join);

	if (outer == NULL)
		return false;
	if (!mask_is_empty(keeps_outer ? &outer->source->live : &outer->keyed))
		core_join_note_probe(joined->join);
	join_table_find(joined->table, outer->keys, &outer->keyed,
					joined->in_pairs ? joined->next_entries : joined->entries, found);
	if (!keeps_outer)
		outer->source->live = *found;

	if (joined->in_pairs)
	{
		joined->waiting = joined->padded = outer->source->live;
		if (!keeps_outer || joined->join_filter.steps == NIL)
			joined->padded &= ~*found;
		joined->satisfied = NO_ROWS;
	}
	return true;
}

/* Makes a batch that may have no live row.  Returns false at the end. */
static bool
join_batch(JoinSource *joined)
{
	Mask found = NO_ROWS;

	CHECK_FOR_INTERRUPTS();
	if (mask_is_empty(&joined->waiting) && !probe_batch(joined, &found))
		return false;
	if (joined->in_pairs)
		join_in_pairs(joined);
	else
		join_in_place(joined, &found);

	if (joined->matched != NULL)
	{
		foreach_row(row, joined->source.live)
		{
			joined->matched[joined->entries[row]] = true;
		}
	}
	if (join_is_right_anti(joined->join->js.jointype))
		joined->source.live = NO_ROWS;
	else if (joined->filter.steps != NIL)
	{
		Mask passed = joined->source.live;
		int removed = apply_filter(joined, &joined->filter, &passed);

		InstrCountFiltered2(joined->join, removed);
		joined->source.live = passed;
	}
	return true;
}

static void
start_probing(JoinSource *joined)
{
	HashJoinState *join = joined->join;

	joined->in_pairs = join_table_has_duplicates(joined->table) && !join->js.single_match &&
					   join->js.jointype != JOIN_ANTI;
	if (core_join_keeps_inner(join))
		joined->matched =
			MemoryContextAllocExtended(joined->memory, (Size) core_join_count_rows(join) + 1,
									   MCXT_ALLOC_HUGE | MCXT_ALLOC_ZERO);
}

static void
open_stock_join(JoinSource *joined)
{
	MemoryContext caller = MemoryContextSwitchTo(joined->memory);

	joined->stock = row_source_open(&joined->join->js.ps, joined->source.columns, BATCH_ROWS);
	joined->table = NULL;
	MemoryContextSwitchTo(caller);
}

/* Returns false when the stock join has ended, or has been suspended. */
static bool
read_stock_join(JoinSource *joined)
{
	bool found;

	joined->stock->peeking = joined->source.peeking;
	found = joined->stock->next(joined->stock);
	joined->source.nrows = joined->stock->nrows;
	joined->source.live = joined->stock->live;
	if ((joined->table = case_probe_take_table(joined->probe)) != NULL)
		start_probing(joined);
	return found;
}

static bool
next_batch(Source *source)
{
	JoinSource *joined = (JoinSource *) source;
	NodeInstrumentation *instrument = joined->join->js.ps.instrument;
	bool found;

	if (joined->table == NULL && read_stock_join(joined))
		return true;
	if (joined->table == NULL)
		return false;

	if (instrument != NULL)
		InstrStartNode(instrument);
	while ((found = join_batch(joined)) && mask_is_empty(&source->live))
		continue;
	if (instrument != NULL)
		InstrStopNode(instrument, found ? mask_count(&source->live) : 0);
	if (found)
		return true;

	if (joined->matched != NULL)
		core_join_mark_matched(joined->join, joined->matched);
	open_stock_join(joined);
	return read_stock_join(joined);
}

static void
compile_filter(JoinSource *joined, Filter *filter, List *conditions)
{
	ListCell *lc;

	filter->state = ExecInitQual(conditions, NULL);
	foreach(lc, conditions)
		filter->steps =
			lappend(filter->steps, compile_expression(&joined->program, lfirst(lc), FORM_MASK));
}

/* The filters share the reader's columns, and have their own for the rest. */
static void
add_tested_columns(JoinSource *joined, Node *conditions)
{
	Column **columns = palloc0(list_length(joined->vars) * sizeof(Column *));
	Bitmapset *used = NULL;
	int member = -1;
	ListCell *lc;

	foreach(lc, joined->columns)
		columns[((Column *) lfirst(lc))->index] = lfirst(lc);
	pull_varattnos(conditions, OUTER_VAR, &used);
	while ((member = bms_next_member(used, member)) >= 0)
	{
		int index = member + FirstLowInvalidHeapAttributeNumber - 1;

		if (columns[index] == NULL)
		{
			columns[index] = palloc0(sizeof(Column));
			columns[index]->index = index;
			joined->columns = lappend(joined->columns, columns[index]);
		}
		joined->tested = lappend(joined->tested, columns[index]);
	}
	joined->program.columns = columns;
}

static void
prepare_filters(JoinSource *joined, const Join *plan)
{
	List *join_filter = (List *) refer_to_target_list((Node *) plan->joinqual, &joined->vars);
	List *filter = (List *) refer_to_target_list((Node *) plan->plan.qual, &joined->vars);

	joined->program = (Program){.memory = CurrentMemoryContext,
								.scan_memory = CurrentMemoryContext,
								.batch_limit = joined->probe->program.batch_limit,
								.use_lookup = joined->probe->program.use_lookup,
								.parent = &joined->join->js.ps,
								.source = &joined->source};
	joined->program.batch_memory =
		AllocSetContextCreate(CurrentMemoryContext, "caseopt batch", ALLOCSET_START_SMALL_SIZES);
	add_tested_columns(joined, (Node *) list_make2(join_filter, filter));
	compile_filter(joined, &joined->join_filter, join_filter);
	compile_filter(joined, &joined->filter, filter);
	joined->row = MakeSingleTupleTableSlot(ExecTypeFromTL(joined->vars), &TTSOpsVirtual);
	ExecStoreAllNullTuple(joined->row);
}

Source *
join_source_open(HashJoinState *join, List *columns)
{
	JoinSource *joined = palloc0(sizeof(JoinSource));
	const Join *plan = (Join *) join->js.ps.plan;

	joined->source = (Source){.next = next_batch, .load = load_column, .columns = columns};
	joined->join = join;
	joined->probe = (CaseNode *) outerPlanState(join);
	joined->memory = CurrentMemoryContext;
	joined->vars = list_copy(plan->plan.targetlist);
	joined->columns = list_copy(columns);
	if (plan->joinqual != NIL || plan->plan.qual != NIL)
		prepare_filters(joined, plan);
	open_stock_join(joined);
	case_probe_attach(joined->probe, join, &joined->source);
	return &joined->source;
}
