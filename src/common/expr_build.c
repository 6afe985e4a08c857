/*
 * expr_build.c
 *		Building and searching expressions, where the server has no routine for it.
 */
#include "postgres.h"

#include "nodes/nodeFuncs.h"

#include "common/expr_build.h"

bool
expression_contains(Node *node, Node *wanted)
{
	if (node == NULL)
		return false;
	return equal(node, wanted) || expression_tree_walker(node, expression_contains, wanted);
}

typedef struct Substitution
{
	Node *from;
	Node *to;
} Substitution;

static Node *
substitute_mutator(Node *node, Substitution *substitution)
{
	if (node == NULL)
		return NULL;
	if (equal(node, substitution->from))
		return substitution->to;
	return expression_tree_mutator(node, substitute_mutator, substitution);
}

Node *
expression_substitute(Node *node, Node *from, Node *to)
{
	Substitution substitution = {from, to};

	return substitute_mutator(node, &substitution);
}

Expr *
make_null_test(Expr *arg, NullTestType type)
{
	NullTest *test = makeNode(NullTest);

	test->arg = arg;
	test->nulltesttype = type;
	test->location = -1;
	return (Expr *) test;
}

Expr *
make_is_not_true(Expr *arg)
{
	BooleanTest *test = makeNode(BooleanTest);

	test->arg = arg;
	test->booltesttype = IS_NOT_TRUE;
	test->location = -1;
	return (Expr *) test;
}

List *
case_results(const CaseExpr *expr)
{
	List *results = NIL;
	ListCell *lc;

	foreach(lc, expr->args)
		results = lappend(results, lfirst_node(CaseWhen, lc)->result);
	return lappend(results, expr->defresult);
}

static bool
has_case_test(Node *node, void *context)
{
	if (node == NULL)
		return false;
	return IsA(node, CaseTestExpr) || expression_tree_walker(node, has_case_test, context);
}

Expr *
condition_on_operand(Expr *when, Expr *operand)
{
	OpExpr *condition;
	Expr **link;

	if (!IsA(when, OpExpr) || list_length(((OpExpr *) when)->args) != 2)
		return NULL;

	condition = copyObject((OpExpr *) when);
	link = (Expr **) &linitial(condition->args);
	while (!IsA(*link, CaseTestExpr))
	{
		if (IsA(*link, RelabelType))
			link = &((RelabelType *) *link)->arg;
		else if (IsA(*link, FuncExpr) && list_length(((FuncExpr *) *link)->args) == 1)
			link = (Expr **) &linitial(((FuncExpr *) *link)->args);
		else
			return NULL;
	}
	*link = operand;
	return has_case_test(lsecond(condition->args), NULL) ? NULL : (Expr *) condition;
}

List *
expression_operands(Expr *expr)
{
	switch (nodeTag(expr))
	{
		case T_OpExpr:
		case T_DistinctExpr:
			return ((OpExpr *) expr)->args;
		case T_ScalarArrayOpExpr:
			return ((ScalarArrayOpExpr *) expr)->args;
		case T_FuncExpr:
			return ((FuncExpr *) expr)->args;
		case T_RelabelType:
			return list_make1(((RelabelType *) expr)->arg);
		case T_NullTest:
			return list_make1(((NullTest *) expr)->arg);
		case T_BooleanTest:
			return list_make1(((BooleanTest *) expr)->arg);
		default:
			return is_notclause(expr) ? ((BoolExpr *) expr)->args : NIL;
	}
}

bool
uses_executor_param(Node *node, void *context)
{
	if (node == NULL)
		return false;
	if (IsA(node, Param))
		return ((Param *) node)->paramkind == PARAM_EXEC;
	return expression_tree_walker(node, uses_executor_param, context);
}
