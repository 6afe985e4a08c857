/*
 * case_node.h
 *		What CaseScan and CaseAgg have in common at execution.
 */
#ifndef CASEOPT_CASE_NODE_H
#define CASEOPT_CASE_NODE_H

#include "port/atomics.h"

#include "case/exec/append_walk.h"
#include "case/exec/node_plan.h"
#include "case/vector/step.h"

/* What EXPLAIN ANALYZE shows.  After these come the counters of each CASE. */
typedef enum Counter
{
	COUNTER_BATCHES,
	COUNTER_INTERPRETED_ROWS,
	COUNTER_PROBED_ROWS,
	COUNTER_FLUSHES,
	COUNTER_PEAK_BYTES,
	COUNTER_DISK_BYTES,
	FIXED_COUNTERS
} Counter;

typedef struct CaseNode CaseNode;

struct CaseNode
{
	CustomScanState css;
	NodeOptions options;
	Bitmapset *paged;		  /* options.paged */
	bool reads_grandchildren; /* see has_separate_inputs() */
	bool streams;			  /* may its reader stop at any row? */
	bool keeps_tids;		  /* of the rows that it reads from pages */
	int jit_flags;			  /* the query's, while they are switched off */

	/* Of many partitions few may be read, so the steps are compiled when a row is asked for. */
	void (*compile)(CaseNode *node);
	Program program;
	bool compiled;
	bool rescanned;

	/* The filter of the paged inputs. */
	List *filter;
	List *filter_steps;
	Bitmapset *raising_conditions; /* by their positions in it */
	ExprState *filter_state;

	/* For the scan in progress. */
	List *columns;
	AppendWalk *append; /* if it reads the children of an Append */
	PlanState *input;	/* that program.source reads */
	MemoryContext source_memory;
	bool interprets_all; /* see case_node_pause() */
	bool peeking;		 /* see Source */

	/* The batch is program.source, if there is one.  Rows before "position" are done with. */
	int position;
	bool exhausted;
	Mask undecided;		  /* live rows for which the interpreter has yet to run the filter */
	bool deferred_filter; /* have kernels run on rows that a condition had not decided? */

	TupleTableSlot *row; /* for the interpreter, in the shape of the child's rows */

	/* For EXPLAIN ANALYZE; see counters.c. */
	int ncounters;
	uint64 *counters;
	pg_atomic_uint64 *shared_counters;
	int counted_rows;
};

static inline bool
case_node_reads_pages(const CaseNode *node)
{
	return bms_is_member(node->input->plan->plan_node_id, node->paged);
}

/* case_node.c.  The state has "size" bytes, all zero, and starts with a CaseNode. */
extern Node *case_node_create(Size size, const CustomExecMethods *methods);

/* Between these two, the node prepares the interpreter.  It has set "compile" before. */
extern void case_node_begin(CaseNode *node, int eflags);
extern void case_node_ready(CaseNode *node);

/* An expression for the interpreter: itself, or a copy with its long CASEs looked up. */
extern Node *case_node_interpreted(const CaseNode *node, Node *expr);

/* Reads and filters a batch, which may then have no live row.  Returns false at the end. */
extern bool case_node_next_batch(CaseNode *node);

/* After the end, frees the steps and their memory, unless the node is likely to run again. */
extern void case_node_release(CaseNode *node);

/* Runs a step on rows of the batch. */
extern void case_node_run(CaseNode *node, Step *step, const Mask *rows);

/*
 * Makes a live row the one that the interpreter sees, and runs the filter on
 * it if that is undecided.  Returns false if the row is live no more.
 */
extern bool case_node_interpret_row(CaseNode *node, int row);

/* The executor is returning to its caller.  Returns true if all rows are now to be interpreted. */
extern bool case_node_pause(CaseNode *node);

extern void case_node_rescan(CustomScanState *css);
extern void case_node_end(CustomScanState *css);

/* counters.c.  The first needs the steps compiled if arms are counted. */
extern void counters_allocate(CaseNode *node);

/* Counts the rows before "position" that it has not yet, also toward the inputs' instruments. */
extern void counters_count_rows(CaseNode *node);

/* The callbacks of a CustomExecMethods. */
extern Size counters_estimate(CustomScanState *css, ParallelContext *pcxt);
extern void counters_share(CustomScanState *css, ParallelContext *pcxt, void *shared);
extern void counters_attach(CustomScanState *css, shm_toc *toc, void *shared);
extern void counters_collect(CustomScanState *css);
extern void counters_explain(CustomScanState *css, List *ancestors, struct ExplainState *es);

/* For a CustomExecMethods. */
#define CASE_NODE_METHODS \
	.EstimateDSMCustomScan = counters_estimate, .InitializeDSMCustomScan = counters_share, \
	.InitializeWorkerCustomScan = counters_attach, .ExplainCustomScan = counters_explain

#endif /* CASEOPT_CASE_NODE_H */
