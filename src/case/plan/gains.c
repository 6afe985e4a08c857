/*
 * gains.c
 *		What a CASE node would save, less what it would cost.
 *
 * A node saves a little on each row, and pays for each step once in planning,
 * once at its start and once for each batch.  So it loses where there are many
 * steps and few rows, or few rows in a batch.
 *
 * The planner's own costs are no guide to this: they know nothing of set-up,
 * and charge as much for adding integers as for formatting a date.  The figures
 * here are rough timings of one machine.  Only their ratios matter.
 */
#include "postgres.h"

#include <math.h>

#include "access/table.h"
#include "nodes/nodeFuncs.h"
#include "parser/parsetree.h"
#include "utils/rel.h"

#include "case/agg/aggregates.h"
#include "case/compile/compile.h"
#include "case/plan/gains.h"
#include "common/compat.h"

/* Once for a node, and for each column, constant and operator in it. */
#define NODE_SETUP 20000
#define STEP_SETUP 1500

/* Once for each partition or other input after the first. */
#define INPUT_SETUP 4000

/* For each batch, of at most so many pages. */
#define BATCH_OVERHEAD 150
#define STEP_OVERHEAD 25
#define BATCH_PAGES 16

/* Saved for each row. */
#define PAGE_READING 25
#define KERNEL 6
#define HASHING 25
#define HASHING_A_KEY 10
#define ADDING_A_WORD 4
#define ADDING_A_NUMERIC 25
#define SORTING 100
#define PROBING 40

/* Spent for each row. */
#define COLLECTING 5
#define COLLECTING_A_COLUMN 3
#define EMITTING 8
#define EMITTING_A_COLUMN 2
#define INTERPRETING 10
#define INTERPRETING_A_COLUMN 1
#define INTERPRETING_AN_EXPRESSION 10
#define CALLING_A_TRANSITION 4
#define FINDING_A_VALUE 20
#define ADDING_IN_TURN 30

/* Spent for each entry of a join's table. */
#define INDEXING 25

/* Spent for each group. */
#define REGROUPING 100
#define REGROUPING_A_COLUMN 10
#define REGROUPING_A_STATE 800

typedef struct ExpressionSize
{
	int leaves;
	int operators;
} ExpressionSize;

static bool
measure(Node *node, void *context)
{
	ExpressionSize *size = context;

	if (node == NULL)
		return false;
	if (IsA(node, Var) || IsA(node, Const) || IsA(node, Param) || IsA(node, CaseTestExpr))
		size->leaves++;
	else if (!IsA(node, List) && !IsA(node, TargetEntry) && !IsA(node, RelabelType))
		size->operators++;
	return expression_tree_walker(node, measure, context);
}

static ExpressionSize
size_of(Node *expr)
{
	ExpressionSize size = {0};

	measure(expr, &size);
	return size;
}

ScanFlows
scan_flows(const Place *place, const Plan *scan)
{
	Index relid = ((const Scan *) scan)->scanrelid;
	Relation relation = table_open(rt_fetch(relid, place->statement->stmt->rtable)->relid, NoLock);
	double tuples = relation->rd_rel->reltuples;
	double batch_rows = BATCH_ROWS;
	ScanFlows flows;

	if (tuples > 0 && relation->rd_rel->relpages > 0)
		batch_rows = fmin(BATCH_PAGES * tuples / relation->rd_rel->relpages, BATCH_ROWS);
	table_close(relation, NoLock);

	flows.kept.rows = scan->plan_rows * place->fraction_read;
	flows.read.rows =
		scan->qual != NIL ? fmax(tuples * place->fraction_read, flows.kept.rows) : flows.kept.rows;
	flows.read.batches = ceil(flows.read.rows / batch_rows);
	flows.kept.batches = fmin(flows.read.batches, flows.kept.rows);
	return flows;
}

Flow
row_flow(const Plan *plan)
{
	return (Flow){plan->plan_rows, ceil(plan->plan_rows / BATCH_ROWS)};
}

double
setup_gain(Node *expressions)
{
	ExpressionSize size = size_of(expressions);

	return -(NODE_SETUP + STEP_SETUP * (double) (size.leaves + size.operators));
}

double
inputs_gain(Flow flow, int ninputs)
{
	return flow.rows * (PAGE_READING + HASHING) - (ninputs - 1.0) * INPUT_SETUP;
}

double
pages_gain(Flow flow)
{
	return flow.rows * PAGE_READING - flow.batches * BATCH_OVERHEAD;
}

double
rows_gain(Flow flow, int ncolumns)
{
	return -flow.rows * (COLLECTING + ncolumns * COLLECTING_A_COLUMN) -
		   flow.batches * BATCH_OVERHEAD;
}

double
expression_gain(Node *expr, Flow flow, double deferred_share)
{
	ExpressionSize size = size_of(expr);
	double per_row = (1 - deferred_share) * size.operators * KERNEL -
					 deferred_share * INTERPRETING_AN_EXPRESSION;

	return flow.rows * per_row - flow.batches * (size.leaves + size.operators) * STEP_OVERHEAD;
}

double
interpreter_gain(Flow flow, double share, int ncolumns)
{
	return -flow.rows * fmin(share, 1) * (INTERPRETING + ncolumns * INTERPRETING_A_COLUMN);
}

/* Each condition is supposed to drop the same part of the rows that reach it. */
double
filter_gain(Program *program, List *filter, ScanFlows flows, int ncolumns)
{
	double passing =
		pow(flows.kept.rows / fmax(flows.read.rows, 1), 1.0 / Max(list_length(filter), 1));
	Flow flow = flows.read;
	double gain = 0;
	ListCell *lc;

	foreach(lc, filter)
	{
		double share = program != NULL
						   ? compile_expression(program, lfirst(lc), FORM_MASK)->deferred_share
						   : 0;

		gain += expression_gain(lfirst(lc), flow, share) + interpreter_gain(flow, share, ncolumns);
		flow.rows *= passing;
		flow.batches = fmin(flow.batches, flow.rows);
	}
	return gain;
}

double
emitting_gain(Flow flow, int noutputs)
{
	return -flow.rows * (EMITTING + noutputs * EMITTING_A_COLUMN);
}

double
hashing_gain(Flow flow, int nkeys)
{
	return nkeys > 0 ? flow.rows * (HASHING + nkeys * HASHING_A_KEY) : 0;
}

double
aggregate_gain(const Aggref *aggref, Flow flow)
{
	double per_row =
		aggregate_kind(aggref)->form == FORM_DECIMAL ? ADDING_A_NUMERIC : ADDING_A_WORD;

	if (!aggregate_has_kernel(aggref))
		per_row = -CALLING_A_TRANSITION;
	if (aggref->aggdistinct != NIL)
		per_row += (aggregate_is_presorted(aggref) ? 0 : SORTING) - FINDING_A_VALUE;
	return flow.rows * per_row - flow.batches * STEP_OVERHEAD;
}

double
probing_gain(Flow flow, double entries)
{
	return flow.rows * PROBING - flow.batches * BATCH_OVERHEAD - entries * INDEXING;
}

double
sorting_gain(double rows, double groups)
{
	return (rows - groups) * SORTING - groups * REGROUPING;
}

double
regrouping_gain(double groups, int ncolumns, int nstates)
{
	return -groups * (REGROUPING + ncolumns * REGROUPING_A_COLUMN + nstates * REGROUPING_A_STATE);
}

double
in_turn_gain(Flow flow, double share, int naggregates)
{
	return -flow.rows * fmin(share, 1) * (2 + naggregates) * ADDING_IN_TURN;
}
