/*
 * cast_hides.c
 *		Whether a cast on a view's column would cost its readers a plan.
 *
 * To the planner a length cast is a function like any other.  What it knows
 * about the expression beneath does not carry over: that it has an index, that
 * it equals another table's column, that it is unique.  A view that would lose
 * any of this gets no cast, and keeps the type that stock PostgreSQL gives it.
 */
#include "postgres.h"

#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"
#include "utils/lsyscache.h"

#include "typmod/arms.h"
#include "typmod/cast.h"
#include "typmod/cast_hides.h"
#include "typmod/index_keys.h"

static bool
equates_with_column(Node *node, void *expr)
{
	if (node == NULL)
		return false;
	if (IsA(node, OpExpr) && list_length(((OpExpr *) node)->args) == 2)
	{
		Node *left = strip_implicit_coercions(get_leftop(node));
		Node *right = strip_implicit_coercions(get_rightop(node));

		if (((equal(left, expr) && contain_var_clause(right)) ||
			 (equal(right, expr) && contain_var_clause(left))) &&
			op_mergejoinable(((OpExpr *) node)->opno, exprType(get_leftop(node))))
			return true;
	}
	return expression_tree_walker(node, equates_with_column, expr);
}

/* A reader's "= constant" reaches the other side of a join, and its indexes. */
static bool
is_join_key(const Origin *origin)
{
	return equates_with_column((Node *) origin->scope->query->jointree,
							   strip_implicit_coercions(origin->expr));
}

/* Whether a subquery of the branch removes duplicates by it, so that joins to it can be removed. */
static bool
is_unique_key(const Origin *origin, const Origin *branch)
{
	Query *query = origin->scope->query;
	ListCell *lc;

	if (query == branch->scope->query)
		return false;

	foreach(lc, list_concat_copy(query->groupClause, query->distinctClause))
	{
		if (get_sortgroupclause_expr(lfirst(lc), query->targetList) == origin->expr)
			return true;
	}

	/* The outermost query is the view's own, whose set operation lies above the cast. */
	for (Scope *scope = origin->scope; scope->outer != NULL; scope = scope->outer)
	{
		SetOperationStmt *operation = (SetOperationStmt *) scope->query->setOperations;

		if (operation != NULL && !operation->all)
			return true;
	}
	return false;
}

static bool
hides_conditional(const Origin *branch, const Arms *arms, int32 typmod)
{
	ListCell *lc;

	if (arms->has_plain_branch || is_join_key(branch))
		return true;

	foreach(lc, arms->path)
	{
		if (is_join_key(lfirst(lc)) || is_unique_key(lfirst(lc), branch))
			return true;
	}
	foreach(lc, arms->outermost)
	{
		if (is_in_key(lfirst(lc), typmod))
			return true;
	}
	return false;
}

/* A bare column can get an index any day, so it matters little whether it has one now. */
static bool
hides_plain_branch(const Origin *branch, int32 typmod)
{
	Node *expr = branch->expr;
	Var *column = makeVar(1, 1, exprType(expr), exprTypmod(expr), exprCollation(expr), 0);

	return contain_var_clause(expr) &&
		   (!cast_folds_away((Node *) column, typmod) || is_in_key(branch, typmod));
}

bool
cast_would_hide(Query *query, const TargetEntry *column, int32 typmod)
{
	Oid type = exprType((Node *) column->expr);
	ListCell *lc;

	foreach(lc, column_origins(scope_make(query, NULL), column->resno))
	{
		Origin *branch = lfirst(lc);
		Arms arms;

		/* The planner never looks into a branch of another type. */
		if (exprType(branch->expr) != type || exprTypmod(branch->expr) == typmod)
			continue;
		if (arms_of_expression(&arms, branch->scope, branch->expr)
				? hides_conditional(branch, &arms, typmod)
				: hides_plain_branch(branch, typmod))
			return true;
	}
	return false;
}
