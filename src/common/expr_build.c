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
