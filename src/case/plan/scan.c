/*
 * scan.c
 *		Putting a CaseScan above a Seq Scan whose target list has a CASE.
 *
 * The node computes the conditional expressions, and whatever has kernels
 * around them.  The rest stays in an ordinary target list:
 *
 *		SELECT id, md5(CASE ... END) FROM t
 *
 * scans t for the columns, computes id and the CASE, and projects md5().
 */
#include "postgres.h"

#include <math.h>

#include "access/htup_details.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"

#include "case/engine/compile.h"
#include "case/plan/placement.h"
#include "case/target_list.h"

typedef struct Split
{
	Program program;
	List *outputs;
	double deferred_share; /* of the rows, by any output */
} Split;

/* Does it evaluate all its arguments, whatever their values? */
static bool
is_eager(const Node *node)
{
	return IsA(node, List) || IsA(node, TargetEntry) || IsA(node, FuncExpr) || IsA(node, OpExpr) ||
		   IsA(node, RelabelType) || IsA(node, CoerceViaIO) || IsA(node, CoerceToDomain) ||
		   IsA(node, MinMaxExpr) || IsA(node, RowExpr) || IsA(node, ArrayExpr);
}

static Node *
refer_to_columns(Node *node, void *context)
{
	if (node != NULL && IsA(node, Var))
		return (Node *) refer_to_entry((Expr *) node, INDEX_VAR, &((Split *) context)->outputs);
	return expression_tree_mutator(node, refer_to_columns, context);
}

/* Moves what the node computes to its outputs, and returns what is left to project. */
static Node *
split_expression(Node *node, void *context)
{
	Split *split = context;
	Step *step;

	if (!contains_conditional(node))
		return refer_to_columns(node, context);
	if (IsA(node, List) || IsA(node, TargetEntry))
		return expression_tree_mutator(node, split_expression, context);

	step = compile_expression(&split->program, (Expr *) node, FORM_DATUM);
	if (step->deferred_share >= 1 && is_eager(node))
		return expression_tree_mutator(node, split_expression, context);

	split->deferred_share += (1 - split->deferred_share) * step->deferred_share;
	return (Node *) append_entry((Expr *) node, INDEX_VAR, &split->outputs);
}

static const char *
scan_obstacle(const Place *place, Plan *scan)
{
	const char *obstacle = row_count_obstacle(rows_examined(place, scan) * place->fraction_read);

	if (place->statement->obstacle != NULL)
		return place->statement->obstacle;
	if (place->reader == READER_SCROLLING)
		return "a cursor may fetch these rows backward";
	if (place->reader == READER_CURSOR &&
		contain_mutable_functions((Node *) list_make2(scan->targetlist, scan->qual)))
		return "a setting that a function depends on may change between a cursor's fetches";
	return obstacle != NULL ? obstacle : page_reading_obstacle(place, scan);
}

/* Returns false, having changed nothing, if no node should compute this target list. */
static bool
try_case_scan(const Place *place, Plan **link, List *target_list)
{
	Plan *scan = *link;
	Split *split;
	List *columns = NIL;
	List *filter;
	List *projection;
	const char *obstacle;
	CustomScan *node;

	if ((obstacle = scan_obstacle(place, scan)) != NULL)
	{
		report_declined(place, scan, (Node *) scan->targetlist, obstacle);
		return false;
	}

	split = palloc0(sizeof(Split));
	split->program.use_lookup = caseopt_enable_case_lookup;
	projection =
		(List *) split_expression(refer_to_target_list((Node *) target_list, &columns), split);
	filter = (List *) refer_to_target_list((Node *) scan->qual, &columns);

	obstacle =
		program_obstacle(&split->program, fmax(split->deferred_share,
											   filter_deferred_share(&split->program, filter)));
	if (obstacle == NULL && list_length(split->outputs) > MaxTupleAttributeNumber)
		obstacle = "there are too many columns";
	if (obstacle != NULL)
	{
		report_declined(place, scan, (Node *) scan->targetlist, obstacle);
		return false;
	}

	report_applied(place, scan, (Node *) list_make2(scan->targetlist, scan->qual), "CaseScan",
				   INPUT_PAGES);
	node = make_case_node(
		place, &case_scan_methods, scan, scan, split->outputs,
		&(NodeOptions){.input = INPUT_PAGES, .use_lookup = split->program.use_lookup});
	node->scan.plan.targetlist = projection;
	node->scan.plan.extParam = scan->extParam;
	node->scan.plan.initPlan = scan->initPlan;
	scan->initPlan = NIL;
	scan->targetlist = columns;

	place->statement->cost_taken_over += scan->total_cost * place->fraction_read;
	*link = &node->scan.plan;
	return true;
}

void
place_case_scan(const Place *place, Plan **link)
{
	List *target_list = (*link)->targetlist;

	if ((place->needs_case ? contains_case : contains_conditional)((Node *) target_list))
		try_case_scan(place, link, target_list);
}

typedef struct Narrowing
{
	List *all;	/* the scan's target list, which often has every column of the table */
	List *used; /* the entries that the join refers to */
} Narrowing;

static Node *
refer_to_used(Node *node, void *context)
{
	Narrowing *narrowing = context;
	const Var *var = (const Var *) node;

	if (node == NULL || !IsA(node, Var) || (int) var->varno != OUTER_VAR)
		return expression_tree_mutator(node, refer_to_used, context);
	return (Node *) refer_to_entry(
		list_nth_node(TargetEntry, narrowing->all, var->varattno - 1)->expr, OUTER_VAR,
		&narrowing->used);
}

/*
 * Under a CaseAgg, the time that is left goes to producing its input.  A
 * CaseScan reads and filters the rows that probe a hash table faster than the
 * Seq Scan does, even with no CASE to compute.
 */
void
place_probing_scan(const Place *place, HashJoin *join)
{
	Plan *plan = &join->join.plan;
	List **lists[] = {&plan->targetlist, &plan->qual, &join->join.joinqual, &join->hashclauses,
					  &join->hashkeys};
	List *narrowed[lengthof(lists)];
	Narrowing narrowing = {.all = outerPlan(plan)->targetlist};
	ListCell *lc;

	if (!IsA(outerPlan(plan), SeqScan))
		return;
	foreach(lc, narrowing.all)
		if (!IsA(lfirst_node(TargetEntry, lc)->expr, Var))
			return;

	for (size_t i = 0; i < lengthof(lists); i++)
		narrowed[i] = (List *) refer_to_used((Node *) *lists[i], &narrowing);
	if (try_case_scan(place, &outerPlan(plan), narrowing.used))
		for (size_t i = 0; i < lengthof(lists); i++)
			*lists[i] = narrowed[i];
}
