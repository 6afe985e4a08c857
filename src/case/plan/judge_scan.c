/*
 * judge_scan.c
 *		Whether a CaseScan can compute a Seq Scan's target list, and which part of it.
 *
 * The node computes the conditional expressions, and whatever else has
 * kernels.  The rest stays in an ordinary target list:
 *
 *		SELECT id, md5(CASE ... END) FROM t
 *
 * scans t for the columns, computes id and the CASE, and projects md5().
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"

#include "case/compile/compile.h"
#include "case/exec/target_list.h"
#include "case/plan/gains.h"
#include "case/plan/judge_scan.h"

typedef struct Split
{
	Program *program;
	List *outputs;
	double deferred_share; /* of the rows, by any output */
	Flow flow;
	double gain; /* from the outputs */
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
	bool is_conditional;
	Step *step;

	if (node == NULL || IsA(node, List) || IsA(node, TargetEntry))
		return expression_tree_mutator(node, split_expression, context);
	is_conditional = contains_conditional(node);
	if (IsA(node, Var) || (!is_conditional && !contain_var_clause(node)))
		return refer_to_columns(node, context);

	step = compile_expression(split->program, (Expr *) node, FORM_DATUM);
	if (step->deferred_share >= 1 && is_eager(node))
		return expression_tree_mutator(node, split_expression, context);
	if (step->deferred_share > 0 && !is_conditional)
		return refer_to_columns(node, context);

	split->deferred_share += (1 - split->deferred_share) * step->deferred_share;
	split->gain += expression_gain(node, split->flow, step->deferred_share);
	return (Node *) append_entry((Expr *) node, INDEX_VAR, &split->outputs);
}

/* If kernels defer nothing.  Dividing the target list takes time too, so this comes first. */
static bool
could_pay(List *target_list, List *filter, ScanFlows flows)
{
	return gain_is_enough(setup_gain((Node *) list_make2(target_list, filter)) +
						  pages_gain(flows.read) + filter_gain(NULL, filter, flows, 0) +
						  expression_gain((Node *) target_list, flows.kept, 0) +
						  emitting_gain(flows.kept, list_length(target_list)));
}

static Reason
scan_obstacle(const Place *place, const Plan *scan, List *target_list, ScanFlows flows)
{
	if (place->obstacle != REASON_NONE)
		return place->obstacle;
	if (place->reader == READER_SCROLLING)
		return REASON_SCROLLING;
	if (flows.read.rows < caseopt_case_min_rows)
		return REASON_FEW_ROWS;
	if (!could_pay(target_list, scan->qual, flows))
		return REASON_NODE_WOULD_NOT_PAY;
	return page_reading_obstacle(place, scan);
}

Reason
judge_scan(const Place *place, const Plan *scan, List *target_list, ScanDivision *division)
{
	ScanFlows flows = scan_flows(place, scan);
	Reason obstacle = scan_obstacle(place, scan, target_list, flows);
	NodeOptions *options = &division->options;
	Split split = {.flow = flows.kept};
	List *filter;
	int ncolumns;
	double gain;

	if (obstacle != REASON_NONE)
		return obstacle;

	*options =
		(NodeOptions){.use_lookup = caseopt_enable_case_lookup,
					  .immutable_only = place->reader == READER_CURSOR || changes_settings(place),
					  .paged = list_make1_int(scan->plan_node_id)};
	split.program = trial_program(place, options->immutable_only);
	division->columns = NIL;
	division->projection = (List *) split_expression(
		refer_to_target_list((Node *) target_list, &division->columns), &split);
	division->outputs = split.outputs;
	if (list_length(split.outputs) > MaxTupleAttributeNumber)
		return REASON_TOO_MANY_COLUMNS;

	filter = (List *) refer_to_target_list((Node *) scan->qual, &division->columns);
	ncolumns = list_length(division->columns);
	gain = setup_gain((Node *) list_make2(split.outputs, filter)) + pages_gain(flows.read) +
		   filter_gain(split.program, filter, flows, ncolumns) + split.gain +
		   interpreter_gain(flows.kept, split.deferred_share, ncolumns) +
		   emitting_gain(flows.kept, list_length(split.outputs));
	return program_obstacle(split.program, gain);
}
