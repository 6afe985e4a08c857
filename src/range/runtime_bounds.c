/*
 * runtime_bounds.c
 *		Ranges whose bounds are computed when the scan starts.
 *
 *		ts::date = $1
 *
 * gets the index condition
 *
 *		ts >= caseopt.lower_bound('date(ts) = ?', $1) AND
 *		ts <= caseopt.upper_bound('date(ts) = ?', $1)
 *
 * The first argument carries the comparisons, with a Param in place of each of
 * the other arguments.  A list of values gets an OR of several such pairs, each
 * for one piece of its range.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/paramassign.h"

#include "common/extension.h"
#include "common/opaque.h"
#include "preimage/comparison/comparison.h"
#include "range/bound_functions.h"
#include "range/bound_text.h"
#include "range/condition.h"
#include "range/runtime_bounds.h"

typedef struct TemplateMaker
{
	const Comparison *comparison;
	List *arguments;
} TemplateMaker;

static Node *
make_template(Node *node, TemplateMaker *maker)
{
	const Comparison *comparison = maker->comparison;

	if (node == NULL)
		return NULL;

	/*
	 * A constant comparand is an argument too, so that EXPLAIN shows it as one.
	 * A sum of fields repeats its time, and with it any input that is in there.
	 */
	if (IsA(node, Const) ? node == linitial(comparison->inputs)
						 : list_member(comparison->inputs, node))
	{
		Param *param = makeNode(Param);

		maker->arguments = lappend(maker->arguments, node);
		param->paramkind = PARAM_EXTERN;
		param->paramid = list_length(maker->arguments);
		param->paramtype = exprType(node);
		param->paramtypmod = exprTypmod(node);
		param->paramcollid = exprCollation(node);
		param->location = -1;
		return (Node *) param;
	}

	/* Every partition then has the same template. */
	if (IsA(node, Var))
	{
		const Var *column = (Var *) node;

		return (Node *) makeVar(TEMPLATE_RELID, 1, column->vartype, column->vartypmod,
								column->varcollid, 0);
	}
	return expression_tree_mutator(node, make_template, maker);
}

static Expr *
test_of_bound(Var *column, bool upper, List *arguments)
{
	FuncExpr *call = makeFuncExpr(extension_function(upper ? "upper_bound" : "lower_bound"),
								  comparison_bound_type(column), copyObject(arguments),
								  column->varcollid, InvalidOid, COERCE_EXPLICIT_CALL);

	return comparison_bound_test(column, upper, (Expr *) call);
}

static Const *
make_bound_data(const char *text, const char *clauses, int piece, int npieces)
{
	Size size = offsetof(BoundData, clauses) + strlen(clauses) + 1;
	BoundData *data = palloc(size);

	data->piece = piece;
	data->npieces = npieces;
	memcpy(data->clauses, clauses, strlen(clauses) + 1);
	return opaque_make(npieces > 1 ? psprintf("%s, part %d", text, piece + 1) : text, data, size);
}

Expr *
bounds_test(List *comparisons, const char *column_name, bool lower, bool upper)
{
	Var *column = ((Comparison *) linitial(comparisons))->column;
	int npieces = lower && upper ? comparison_piece_count(comparisons) : 1;
	Expr *outside = comparison_outside_hull(comparisons);
	List *arms = outside != NULL ? list_make1(outside) : NIL;
	TemplateMaker maker = {NULL, NIL};
	List *templates = NIL;
	const char *clauses;
	const char *text;
	ListCell *lc;

	foreach(lc, comparisons)
	{
		maker.comparison = lfirst(lc);
		templates = lappend(templates, make_template((Node *) maker.comparison->clause, &maker));
	}

	/* The template is an argument too, and bounds_deferred() may add one. */
	if (list_length(maker.arguments) + 2 > FUNC_MAX_ARGS || !extension_hold())
		return NULL;

	clauses = nodeToString(templates);
	text = bound_text(templates, column_name);
	for (int piece = 0; piece < npieces; piece++)
	{
		List *arguments = list_concat(list_make1(make_bound_data(text, clauses, piece, npieces)),
									  maker.arguments);
		List *tests = NIL;

		if (lower)
			tests = lappend(tests, test_of_bound(column, false, arguments));
		if (upper)
			tests = lappend(tests, test_of_bound(column, true, arguments));
		arms = lappend(arms, condition_and(tests));
	}
	return condition_or(arms);
}

bool
is_bound_call(const Node *node)
{
	const FuncExpr *call = (const FuncExpr *) node;

	return IsA(node, FuncExpr) && call->args != NIL && IsA(linitial(call->args), Const) &&
		   linitial_node(Const, call->args)->consttype == extension_type("opaque");
}

bool
is_bound_test(const Expr *clause)
{
	return is_opclause(clause) && is_bound_call(llast(((const OpExpr *) clause)->args));
}

static bool
find_bound_call(Node *node, void *context)
{
	if (node == NULL)
		return false;
	return is_bound_call(node) || expression_tree_walker(node, find_bound_call, context);
}

bool
contains_bound_call(Node *node)
{
	return find_bound_call(node, NULL);
}

static Node *
add_argument(Node *node, Param *param)
{
	FuncExpr *call;

	if (node == NULL || !is_bound_call(node))
		return expression_tree_mutator(node, add_argument, param);

	call = (FuncExpr *) copyObject(node);
	call->args = lappend(call->args, param);
	return (Node *) call;
}

/* gen_partprune_steps() leaves a clause with an executor parameter out of the first pruning. */
Expr *
bounds_deferred(PlannerInfo *root, Expr *range)
{
	return (Expr *) add_argument((Node *) range,
								 generate_new_exec_param(root, VOIDOID, -1, InvalidOid));
}
