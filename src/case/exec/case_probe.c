/*
 * case_probe.c
 *		Custom Scan (CaseProbe): the outer side of a Hash Join that is read by the batch.
 *
 * The node starts by returning rows, and the stock join builds its table and
 * joins them.  If that table is in memory and worth indexing, the node then
 * tells the join that there are no more, and hands the rest to join_source.c
 * as batches.  If not, nothing has been lost: the stock join goes on, spills
 * as it would have, and has its outer rows filtered by the batch.
 */
#include "postgres.h"

#include "executor/executor.h"
#include "nodes/nodeFuncs.h"
#include "utils/datum.h"
#include "utils/lsyscache.h"

#include "case/compile/compile.h"
#include "case/exec/case_probe.h"
#include "case/join/core_join.h"
#include "case/kernels/leaves.h"
#include "case/vector/simd.h"
#include "common/settings.h"

typedef struct ProbeKey
{
	Expr *expr;
	Step *step;
	ExprState *state;
	int16 typlen;
	bool typbyval;
	int64 *copy; /* the step's values, if the interpreter must add some */
} ProbeKey;

typedef struct CaseProbeState
{
	CaseNode node;
	int ncolumns;
	int nkeys;
	ProbeKey *keys;
	ProbeBatch batch;

	/* For the scan in progress. */
	HashJoinState *join;
	const Source *reader;
	bool suspended_join;
	CoreJoinPause pause;

	/* For as long as the join keeps its own table. */
	JoinTable *table;
	bool has_no_room;
	double rows_returned;
} CaseProbeState;

static List *
outputs_of(const CaseProbeState *probe)
{
	return ((CustomScan *) probe->node.css.ss.ps.plan)->custom_scan_tlist;
}

static void
compile_keys(CaseNode *node)
{
	CaseProbeState *probe = (CaseProbeState *) node;

	for (int i = 0; i < probe->nkeys; i++)
	{
		probe->keys[i].step = compile_expression(&node->program, probe->keys[i].expr, FORM_DATUM);
		probe->keys[i].copy = NULL;
	}
}

static void
begin_probe(CustomScanState *css, EState *estate, int eflags)
{
	CaseProbeState *probe = (CaseProbeState *) css;

	/* A join whose table turns out empty stops after the first row. */
	probe->node.streams = true;
	probe->node.compile = compile_keys;
	case_node_begin(&probe->node, eflags);

	probe->ncolumns = list_length(css->ss.ps.plan->targetlist);
	probe->nkeys = list_length(outputs_of(probe)) - probe->ncolumns;
	probe->keys = palloc0(probe->nkeys * sizeof(ProbeKey));
	probe->batch.columns = palloc(probe->ncolumns * sizeof(Column *));
	probe->batch.keys = palloc(probe->nkeys * sizeof(int64 *));
	for (int i = 0; i < probe->nkeys; i++)
	{
		ProbeKey *key = &probe->keys[i];

		key->expr = list_nth_node(TargetEntry, outputs_of(probe), probe->ncolumns + i)->expr;
		key->state = ExecInitExpr((Expr *) case_node_interpreted(&probe->node, (Node *) key->expr),
								  &css->ss.ps);
		get_typlenbyval(exprType((Node *) key->expr), &key->typlen, &key->typbyval);
	}
	case_node_ready(&probe->node);
}

static void
forget_table(CaseProbeState *probe)
{
	if (probe->table != NULL)
		join_table_free(probe->table);
	probe->table = NULL;
	probe->has_no_room = false;
	probe->rows_returned = 0;
}

void
case_probe_attach(CaseNode *node, HashJoinState *join, const Source *reader)
{
	CaseProbeState *probe = (CaseProbeState *) node;

	probe->join = join;
	probe->reader = reader;
	if (!core_join_is_built(join))
		forget_table(probe);
}

/* A join whose table turns out empty reads no further, and nor do the joins below it. */
static bool
may_be_last_row(const CaseProbeState *probe)
{
	return !core_join_is_built(probe->join) || probe->reader->peeking;
}

/*
 * Indexing an entry costs about what a probe saves.  Where fewer rows were
 * expected than there are entries, the node waits until as many have come.
 */
static bool
find_table(CaseProbeState *probe)
{
	PlanState *ps = &probe->node.css.ss.ps;
	uint64 *peak = &probe->node.counters[COUNTER_PEAK_BYTES];
	double probes = Max(ps->plan->plan_rows, probe->rows_returned);
	MemoryContext caller;

	if (probe->table != NULL)
		return true;
	if (!core_join_is_in_memory(probe->join))
		probe->has_no_room = true;
	if (probe->has_no_room ||
		(probes < core_join_count_rows(probe->join) && caseopt_case_min_rows > 0))
		return false;

	caller = MemoryContextSwitchTo(ps->state->es_query_cxt);
	probe->table = join_table_create(probe->join, probes);
	MemoryContextSwitchTo(caller);
	probe->has_no_room = probe->table == NULL;
	if (probe->table != NULL)
		*peak = Max(*peak, join_table_bytes(probe->table));
	return probe->table != NULL;
}

/* Returns false at the end. */
static bool
read_batch(CaseProbeState *probe)
{
	CaseNode *node = &probe->node;

	node->peeking = node->options.peeks && may_be_last_row(probe);
	do
	{
		if (!case_node_next_batch(node))
		{
			case_node_release(node);
			return false;
		}
	} while (mask_is_empty(&node->program.source->live));

	probe->batch.source = node->program.source;
	for (int i = 0; i < probe->ncolumns; i++)
	{
		Var *var = castNode(Var, list_nth_node(TargetEntry, outputs_of(probe), i)->expr);

		probe->batch.columns[i] = node->program.columns[var->varattno - 1];
	}
	return true;
}

/* The slot must be empty. */
static inline TupleTableSlot *
store_row(CaseProbeState *probe, size_t row, TupleTableSlot *slot)
{
	for (int i = 0; i < probe->ncolumns; i++)
	{
		Column *column = probe->batch.columns[i];

		source_load(probe->node.program.source, column);
		slot->tts_values[i] = (Datum) column->values[row];
		slot->tts_isnull[i] = mask_has(&column->nulls, row);
	}
	return ExecStoreVirtualTuple(slot);
}

static TupleTableSlot *
next_row(CustomScanState *css)
{
	CaseProbeState *probe = (CaseProbeState *) css;
	CaseNode *node = &probe->node;
	TupleTableSlot *slot = css->ss.ps.ps_ResultTupleSlot;
	int row;

	ExecClearTuple(slot);
	if (node->exhausted)
		return slot;
	if (!probe->has_no_room && !may_be_last_row(probe) && find_table(probe))
	{
		probe->pause = core_join_suspend(probe->join);
		probe->suspended_join = true;
		return slot;
	}

	do
	{
		Source *source = node->program.source;

		row = source != NULL ? mask_next(&source->live, node->position) : BATCH_ROWS;
		if (unlikely(row == BATCH_ROWS))
		{
			if (!read_batch(probe))
				return slot;
			row = mask_next(&node->program.source->live, 0);
		}
		node->position = row + 1;
	} while (unlikely(mask_has(&node->undecided, row)) && !case_node_interpret_row(node, row));

	probe->rows_returned++;
	return store_row(probe, row, slot);
}

JoinTable *
case_probe_take_table(CaseNode *node)
{
	CaseProbeState *probe = (CaseProbeState *) node;

	if (!probe->suspended_join)
		return NULL;
	core_join_restore(probe->join, probe->pause);
	probe->suspended_join = false;
	return probe->table;
}

static void
interpret_keys(CaseProbeState *probe, size_t row)
{
	CaseNode *node = &probe->node;
	bool keyed = true;

	case_node_interpret_row(node, (int) row);
	for (int i = 0; i < probe->nkeys && (keyed || core_join_hashes_nulls(probe->join)); i++)
	{
		ProbeKey *key = &probe->keys[i];
		bool isnull;
		Datum value =
			ExecEvalExprSwitchContext(key->state, node->css.ss.ps.ps_ExprContext, &isnull);
		MemoryContext caller;

		keyed &= !isnull;
		if (!keyed)
			continue;
		caller = MemoryContextSwitchTo(node->program.batch_memory);
		key->copy[row] = word_from_datum(datumCopy(value, key->typbyval, key->typlen), key->typlen,
										 key->typbyval);
		MemoryContextSwitchTo(caller);
	}
	mask_add_if(&probe->batch.keyed, row, keyed);
}

static void
compute_keys(CaseProbeState *probe, const Mask *rows)
{
	CaseNode *node = &probe->node;
	ProbeBatch *batch = &probe->batch;
	Mask deferred = NO_ROWS;
	Mask reached = *rows;

	batch->keyed = *rows;
	for (int i = 0; i < probe->nkeys; i++)
	{
		Step *step = probe->keys[i].step;

		case_node_run(node, step, &reached);
		deferred |= reached & step->deferred;
		batch->keyed &= ~(step->deferred | step->nulls);
		reached = core_join_hashes_nulls(probe->join) ? *rows & ~deferred : batch->keyed;
	}

	for (int i = 0; i < probe->nkeys; i++)
	{
		ProbeKey *key = &probe->keys[i];

		batch->keys[i] = key->step->values;
		if (!key->step->scalar && mask_is_empty(&deferred))
			continue;
		if (key->copy == NULL)
			key->copy = MemoryContextAllocZero(node->program.memory, BATCH_ROWS * sizeof(int64));
		if (!mask_is_empty(&batch->keyed))
			simd_copy(key->copy, step_vector(key->step), &batch->keyed);
		batch->keys[i] = key->copy;
	}

	foreach_row(row, deferred)
	{
		interpret_keys(probe, row);
	}
	invariants_confirm(&node->program, rows);
}

/* Leaves those rows live that pass the filter and have not been returned. */
static void
take_remaining_rows(CaseNode *node)
{
	Source *source = node->program.source;
	Mask undecided = node->undecided & source->live;
	int first = node->position;

	mask_keep_range(&undecided, first, BATCH_ROWS);
	foreach_row(row, undecided)
	{
		case_node_interpret_row(node, (int) row);
	}
	node->position = source->nrows;
	counters_count_rows(node);
	node->undecided = NO_ROWS;
	mask_keep_range(&source->live, first, BATCH_ROWS);
}

/* The stock join returns these in its own time, when it runs to its end. */
static void
hand_over_null_keys(CaseProbeState *probe)
{
	TupleTableSlot *slot = probe->node.css.ss.ps.ps_ResultTupleSlot;
	Mask *live = &probe->batch.source->live;
	Mask unkeyed = *live & ~probe->batch.keyed;

	foreach_row(row, unkeyed)
	{
		set_null_keyed_row_aside(probe->join, store_row(probe, row, ExecClearTuple(slot)));
	}
	*live &= ~unkeyed;
}

const ProbeBatch *
case_probe_next_batch(CaseNode *node)
{
	CaseProbeState *probe = (CaseProbeState *) node;
	NodeInstrumentation *instrument = node->css.ss.ps.instrument;
	Source *source = node->program.source;
	bool found;
	int count = 0;

	if (instrument != NULL)
		InstrStartNode(instrument);

	found = (source != NULL && node->position < source->nrows) || read_batch(probe);
	if (found)
	{
		take_remaining_rows(node);
		compute_keys(probe, &probe->batch.source->live);
		count = mask_count(&probe->batch.source->live);
		node->counters[COUNTER_PROBED_ROWS] += count;
		if (JOIN_SETS_NULL_KEYS_ASIDE && core_join_keeps_outer(probe->join))
			hand_over_null_keys(probe);
	}
	else if (!node->rescanned)
		forget_table(probe);

	if (instrument != NULL)
		InstrStopNode(instrument, count);
	return found ? &probe->batch : NULL;
}

static const CustomExecMethods exec_methods = {.CustomName = "CaseProbe",
											   .BeginCustomScan = begin_probe,
											   .ExecCustomScan = next_row,
											   .EndCustomScan = case_node_end,
											   .ReScanCustomScan = case_node_rescan,
											   .ShutdownCustomScan = counters_collect,
											   CASE_NODE_METHODS};

static Node *
create_state(CustomScan *plan)
{
	return case_node_create(sizeof(CaseProbeState), &exec_methods);
}

const CustomScanMethods case_probe_methods = {.CustomName = "CaseProbe",
											  .CreateCustomScanState = create_state};
