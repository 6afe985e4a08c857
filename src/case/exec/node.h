/*
 * node.h
 *		What CaseScan and CaseAgg have in common at execution.
 */
#ifndef CASEOPT_CASE_NODE_H
#define CASEOPT_CASE_NODE_H

#include "port/atomics.h"

#include "case/engine/step.h"
#include "case/plan_node.h"

/* What EXPLAIN ANALYZE shows.  After these come the counters of each CASE. */
typedef enum Counter
{
	COUNTER_BATCHES,
	COUNTER_INTERPRETED_ROWS,
	COUNTER_FLUSHES,
	COUNTER_PEAK_BYTES,
	FIXED_COUNTERS
} Counter;

typedef struct CaseNode
{
	CustomScanState css;
	NodeOptions options;
	bool streams; /* may its reader stop at any row? */
	Program program;
	int jit_flags; /* the query's, while they are switched off */

	/* The Seq Scan's filter, if the node has taken it over. */
	List *filter;
	List *filter_steps;
	ExprState *filter_state;

	/* The batch is program.source, if there is one.  Rows before "position" are done with. */
	int position;
	bool exhausted;
	Mask undecided; /* live rows for which the interpreter has yet to run the filter */

	TupleTableSlot *row; /* for the interpreter, in the shape of the child's rows */

	/* For EXPLAIN ANALYZE; see explain.c. */
	int ncounters;
	uint64 *counters;
	pg_atomic_uint64 *shared_counters;
	int counted_rows;
} CaseNode;

/* node.c */
extern Node *case_node_create(Size size, const CustomExecMethods *methods);

/* Between these two, the node compiles its steps and prepares the interpreter. */
extern void case_node_begin(CaseNode *node, int eflags);
extern void case_node_ready(CaseNode *node);

/* An expression as the interpreter should get it: with its long CASEs looked up. */
extern Node *case_node_interpreted(const CaseNode *node, Node *expr);

/* Reads and filters a batch, which may then have no live row.  Returns false at the end. */
extern bool case_node_next_batch(CaseNode *node);

/* Runs a step on rows of the batch. */
extern void case_node_run(CaseNode *node, Step *step, const Mask *rows);

/*
 * Makes a live row the one that the interpreter sees, and runs the filter on
 * it if that is undecided.  Returns false if the row is live no more.
 */
extern bool case_node_interpret_row(CaseNode *node, int row);

extern void case_node_rescan(CustomScanState *css);
extern void case_node_end(CustomScanState *css);

/* explain.c */
extern void counters_allocate(CaseNode *node);
extern void counters_count_rows(CaseNode *node);
extern Size counters_estimate(CustomScanState *css, ParallelContext *pcxt);
extern void counters_share(CustomScanState *css, ParallelContext *pcxt, void *shared);
extern void counters_attach(CustomScanState *css, shm_toc *toc, void *shared);
extern void counters_collect(CustomScanState *css);
extern void counters_explain(CustomScanState *css, List *ancestors, struct ExplainState *es);

/* For a CustomExecMethods. */
#define CASE_NODE_METHODS \
	.EndCustomScan = case_node_end, .EstimateDSMCustomScan = counters_estimate, \
	.InitializeDSMCustomScan = counters_share, .InitializeWorkerCustomScan = counters_attach, \
	.ShutdownCustomScan = counters_collect, .ExplainCustomScan = counters_explain

#endif /* CASEOPT_CASE_NODE_H */
