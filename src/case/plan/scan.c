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

void
place_case_scan(const Place *place, Plan **link)
{
	Plan *scan = *link;
	Split *split;
	List *columns = NIL;
	List *filter;
	List *projection;
	const char *obstacle;
	CustomScan *node;

	if (!(place->needs_case ? contains_case : contains_conditional)((Node *) scan->targetlist))
		return;
	if ((obstacle = scan_obstacle(place, scan)) != NULL)
	{
		report_declined(place, scan, (Node *) scan->targetlist, obstacle);
		return;
	}

	split = palloc0(sizeof(Split));
	split->program.use_lookup = caseopt_enable_case_lookup;
	projection =
		(List *) split_expression(refer_to_target_list((Node *) scan->targetlist, &columns), split);
	filter = (List *) refer_to_target_list((Node *) scan->qual, &columns);

	obstacle =
		program_obstacle(&split->program, fmax(split->deferred_share,
											   filter_deferred_share(&split->program, filter)));
	if (obstacle == NULL && list_length(split->outputs) > MaxTupleAttributeNumber)
		obstacle = "there are too many columns";
	if (obstacle != NULL)
	{
		report_declined(place, scan, (Node *) scan->targetlist, obstacle);
		return;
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
}
