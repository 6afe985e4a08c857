/*
 * expr_build.h
 *		Building and searching expressions, where the server has no routine for it.
 */
#ifndef CASEOPT_EXPR_BUILD_H
#define CASEOPT_EXPR_BUILD_H

#include "nodes/primnodes.h"

/* These share their argument, and fold nothing. */
extern Expr *make_null_test(Expr *arg, NullTestType type);
extern Expr *make_is_not_true(Expr *arg);

/* What is under a cast that changes no byte, or else the node itself. */
static inline const Node *
under_relabel(const Node *node)
{
	return IsA(node, RelabelType) ? (const Node *) ((const RelabelType *) node)->arg : node;
}

/* Is it a column, a constant or a parameter, with nothing to compute? */
static inline bool
is_bare_value(const Node *node)
{
	node = under_relabel(node);
	return IsA(node, Var) || IsA(node, Const) || IsA(node, Param);
}

extern bool expression_contains(Node *node, Node *wanted);

/* A copy with "to" in the place of everything that equals "from". */
extern Node *expression_substitute(Node *node, Node *from, Node *to);

/* Each THEN, and the ELSE. */
extern List *case_results(const CaseExpr *expr);

/* The WHEN of a simple CASE with the operand written in, or NULL if it has an unusual shape. */
extern Expr *condition_on_operand(Expr *when, Expr *operand);

/* The arguments of an operator, a function or a test; NIL for anything else. */
extern List *expression_operands(Expr *expr);

/* A walker: does it use the value of a subquery, or of an outer query's row? */
extern bool uses_executor_param(Node *node, void *context);

#endif /* CASEOPT_EXPR_BUILD_H */
