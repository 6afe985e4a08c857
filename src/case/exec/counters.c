/*
 * counters.c
 *		Counting what a node does, for EXPLAIN ANALYZE.
 *
 * The counters are one array, which a parallel worker adds to a shared one
 * when it is done.  Each CASE has its early exits there, then the rows of each
 * arm, then those of its ELSE.  Rows are counted when the node is done with
 * them, so neither those read ahead nor those that the filter drops late show.
 */
#include "postgres.h"

#include "access/parallel.h"
#include "executor/instrument.h"
#include "utils/ruleutils.h"

#include "case/exec/case_node.h"
#include "case/kernels/forward_pass.h"
#include "common/compat.h"

static int
counters_of_case(const Conditional *conditional)
{
	return conditional->narms + 2;
}

void
counters_allocate(CaseNode *node)
{
	ListCell *lc;

	node->ncounters = FIXED_COUNTERS;
	if (node->program.counts_arms)
		foreach(lc, node->program.cases)
			node->ncounters += counters_of_case(((Step *) lfirst(lc))->state);
	node->counters = palloc0(node->ncounters * sizeof(uint64));
}

void
counters_count_rows(CaseNode *node)
{
	Source *source = node->program.source;
	NodeInstrumentation *child = outerPlanState(node)->instrument;
	uint64 *counters = node->counters + FIXED_COUNTERS;
	Mask rows;
	ListCell *lc;

	if (!node->program.counts_arms || source == NULL)
		return;

	rows = source->live;
	mask_keep_range(&rows, node->counted_rows, node->position);
	if (node->reads_grandchildren && child != NULL)
		child->tuplecount += mask_count(&rows);
	if (case_node_reads_pages(node) && node->input->instrument != NULL)
	{
		NodeInstrumentation *scan = node->input->instrument;

		scan->tuplecount += mask_count(&rows);
		scan->nfiltered1 += node->position - node->counted_rows - mask_count(&rows);
	}
	node->counted_rows = node->position;

	foreach(lc, node->program.cases)
	{
		Step *step = lfirst(lc);
		Conditional *conditional = step->state;
		Mask claimed = rows & conditional->claimed;

		/* A pass over undecided rows could tell of rows that a policy hides. */
		if (!node->deferred_filter)
			counters[0] += conditional->early_exits;
		conditional->early_exits = 0;
		foreach_row(row, claimed)
		{
			counters[1 + conditional->arm_of_row[row]]++;
		}
		conditional->claimed &= ~claimed;
		if (node->position == source->nrows)
			conditional->claimed = NO_ROWS;
		counters += counters_of_case(conditional);
	}
}

Size
counters_estimate(CustomScanState *css, ParallelContext *pcxt)
{
	return ((CaseNode *) css)->ncounters * sizeof(pg_atomic_uint64);
}

void
counters_share(CustomScanState *css, ParallelContext *pcxt, void *shared)
{
	CaseNode *node = (CaseNode *) css;

	node->shared_counters = shared;
	for (int i = 0; i < node->ncounters; i++)
		pg_atomic_init_u64(&node->shared_counters[i], 0);
}

void
counters_attach(CustomScanState *css, shm_toc *toc, void *shared)
{
	((CaseNode *) css)->shared_counters = shared;
}

static void
raise_to(pg_atomic_uint64 *peak, uint64 value)
{
	uint64 seen = 0;

	while (seen < value && !pg_atomic_compare_exchange_u64(peak, &seen, value))
		continue;
}

/* The leader gets here just before the shared memory goes away. */
void
counters_collect(CustomScanState *css)
{
	CaseNode *node = (CaseNode *) css;
	pg_atomic_uint64 *shared = node->shared_counters;

	counters_count_rows(node);
	if (shared == NULL)
		return;

	for (int i = 0; i < node->ncounters; i++)
	{
		if (i == COUNTER_PEAK_BYTES)
			raise_to(&shared[i], node->counters[i]);
		else
			pg_atomic_fetch_add_u64(&shared[i], (int64) node->counters[i]);
		node->counters[i] = pg_atomic_read_u64(&shared[i]);
	}
	node->shared_counters = NULL;
}

static void
explain_case(const Step *step, int number, const uint64 *counters, ExplainState *es)
{
	const Conditional *conditional = step->state;
	const char *kind = IsA(step->key.origin, CaseExpr) ? "CASE" : "COALESCE";
	List *arms = NIL;

	ExplainOpenGroup("Case", NULL, true, es);
	if (es->format == EXPLAIN_FORMAT_TEXT)
	{
		ExplainPropertyText(psprintf("Case %d", number), kind, es);
		es->indent++;
	}
	else
		ExplainPropertyText("Kind", kind, es);

	if (conditional->narms_looked_up > 0 || es->format != EXPLAIN_FORMAT_TEXT)
		ExplainPropertyInteger("Arms by Lookup", NULL, conditional->narms_looked_up, es);

	for (int arm = 0; arm < conditional->narms; arm++)
		arms = lappend(arms, psprintf(UINT64_FORMAT, counters[1 + arm]));
	ExplainPropertyList("Arm Rows", arms, es);
	ExplainPropertyUInteger("Else Rows", NULL, counters[1 + conditional->narms], es);
	ExplainPropertyUInteger("Early Exits", NULL, counters[0], es);

	if (es->format == EXPLAIN_FORMAT_TEXT)
		es->indent--;
	ExplainCloseGroup("Case", NULL, true, es);
}

static void
explain_keys(const CaseNode *node, List *ancestors, ExplainState *es)
{
	CustomScan *plan = (CustomScan *) node->css.ss.ps.plan;
	List *context = set_deparse_context_plan(es->deparse_cxt, &plan->scan.plan, ancestors);
	bool qualify = explain_relation_count(es) > 1 || es->verbose;
	List *keys = NIL;

	for (int i = 0; i < list_length(node->options.key_operators); i++)
	{
		TargetEntry *key = list_nth(plan->custom_scan_tlist, i);

		keys = lappend(keys, deparse_expression((Node *) key->expr, context, qualify, true));
	}
	if (keys != NIL)
		ExplainPropertyList("Group Key", keys, es);
}

void
counters_explain(CustomScanState *css, List *ancestors, ExplainState *es)
{
	CaseNode *node = (CaseNode *) css;
	const uint64 *counters = node->counters;
	ListCell *lc;

	explain_keys(node, ancestors, es);
	if (!es->analyze || !node->program.counts_arms)
		return;

	ExplainPropertyUInteger("Batches", NULL, counters[COUNTER_BATCHES], es);
	ExplainPropertyUInteger("Interpreted Rows", NULL, counters[COUNTER_INTERPRETED_ROWS], es);
	if (node->options.key_operators != NIL || counters[COUNTER_DISK_BYTES] > 0)
	{
		ExplainPropertyUInteger("Flushes", NULL, counters[COUNTER_FLUSHES], es);
		ExplainPropertyUInteger("Peak Memory Usage", "kB",
								(counters[COUNTER_PEAK_BYTES] + 1023) / 1024, es);
		if (counters[COUNTER_DISK_BYTES] > 0 || es->format != EXPLAIN_FORMAT_TEXT)
			ExplainPropertyUInteger("Disk Usage", "kB",
									(counters[COUNTER_DISK_BYTES] + 1023) / 1024, es);
	}
	if (is_case_probe(css->ss.ps.plan))
	{
		ExplainPropertyUInteger("Rows Joined by Batch", NULL, counters[COUNTER_PROBED_ROWS], es);
		ExplainPropertyUInteger("Peak Memory Usage", "kB",
								(counters[COUNTER_PEAK_BYTES] + 1023) / 1024, es);
	}

	counters += FIXED_COUNTERS;
	ExplainOpenGroup("Cases", "Cases", false, es);
	foreach(lc, node->program.cases)
	{
		Step *step = lfirst(lc);

		explain_case(step, foreach_current_index(lc) + 1, counters, es);
		counters += counters_of_case(step->state);
	}
	ExplainCloseGroup("Cases", "Cases", false, es);
}
