/*
 * cast.c
 *		Putting a real cast on an output column, as the user could have written it.
 *
 * A view is dumped as text.  The tree must therefore be one that the parser
 * makes from that text, with or without caseopt.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"
#include "parser/parse_clause.h"
#include "parser/parse_coerce.h"
#include "parser/parse_collate.h"
#include "parser/parsetree.h"
#include "rewrite/rewriteManip.h"

#include "common/compat.h"
#include "typmod/cast.h"
#include "typmod/group_key.h"
#include "typmod/origin.h"

bool
is_cast_call(const FuncExpr *call)
{
	return call->funcformat == COERCE_IMPLICIT_CAST || call->funcformat == COERCE_EXPLICIT_CAST;
}

/* A value of the expression's type, about which nothing else is known. */
static Node *
stand_in_for(Node *expr)
{
	CaseTestExpr *value = makeNode(CaseTestExpr);

	value->typeId = exprType(expr);
	value->typeMod = exprTypmod(expr);
	value->collation = exprCollation(expr);
	return (Node *) value;
}

typedef struct Substitution
{
	Node *stand_in;
	Node *expr;
} Substitution;

static Node *
substitute(Node *node, void *context)
{
	const Substitution *substitution = context;

	if (node == substitution->stand_in)
		return substitution->expr;
	return expression_tree_mutator(node, substitute, context);
}

/*
 * Collations cannot be assigned to an analyzed expression again: a GROUP BY
 * key in it may have become a Var, and lost its COLLATE.  So the cast is built
 * on a stand-in.
 */
Node *
cast_expression(Node *expr, Oid type, int32 typmod)
{
	Substitution substitution = {stand_in_for(expr), expr};
	Node *cast;

	/* The parser puts a cast beneath COLLATE. */
	if (IsA(expr, CollateExpr))
	{
		CollateExpr *collate = copyObject((CollateExpr *) expr);

		collate->arg = (Expr *) cast_expression((Node *) collate->arg, type, typmod);
		return (Node *) collate;
	}

	cast = coerce_to_target_type(NULL, substitution.stand_in, exprType(expr), type, typmod,
								 COERCION_EXPLICIT, COERCE_EXPLICIT_CAST, -1);
	assign_expr_collations(NULL, cast);
	return substitute(cast, &substitution);
}

Node *
length_cast_argument(Node *node)
{
	if (!exprIsLengthCoercion(node, NULL))
		return NULL;
	return IsA(node, FuncExpr) ? linitial(((FuncExpr *) node)->args)
							   : (Node *) castNode(ArrayCoerceExpr, node)->arg;
}

bool
cast_folds_away(Node *expr, int32 typmod)
{
	Node *cast = cast_expression(expr, exprType(expr), typmod);

	return length_cast_argument(eval_const_expressions(NULL, cast)) == NULL;
}

pg_attribute_hot RelabelType *
relabel_expression(Node *expr, int32 typmod)
{
	return makeRelabelType((Expr *) expr, exprType(expr), typmod, exprCollation(expr),
						   COERCE_IMPLICIT_CAST);
}

static bool
is_key_of(const TargetEntry *column, List *clauses)
{
	return column->ressortgroupref != 0 &&
		   get_sortgroupref_clause_noerr(column->ressortgroupref, clauses) != NULL;
}

/* Whether a second copy of the column's expression would be the same key. */
static bool
can_repeat(Query *query, const TargetEntry *column)
{
	Node *expr = expand_group_keys(query, (Node *) column->expr);

	return !contain_volatile_functions(expr) && !checkExprHasSubLink(expr) &&
		   !expression_returns_set(expr);
}

/* A VALUES list is dumped without its select list, and so without a cast there. */
static bool
is_values_list(const Query *query)
{
	ListCell *lc;

	foreach(lc, query->rtable)
	{
		if (lfirst_node(RangeTblEntry, lc)->rtekind == RTE_VALUES)
			return true;
	}
	return false;
}

/* The parser puts a cast beneath COLLATE, which takes apart a key that ends in one. */
static bool
may_split_group_key(Query *query, const TargetEntry *column)
{
	ListCell *lc;

	if (!IsA(expand_group_keys(query, (Node *) column->expr), CollateExpr))
		return false;

	foreach(lc, query->groupClause)
	{
		Node *key = get_sortgroupclause_expr(lfirst(lc), query->targetList);

		if (IsA(expand_group_keys(query, key), CollateExpr))
			return true;
	}
	return false;
}

static bool
needs_cast(const TargetEntry *column, Oid type, int32 typmod)
{
	return exprType((Node *) column->expr) != type || exprTypmod((Node *) column->expr) != typmod;
}

static bool
can_cast_branch(Query *query, const TargetEntry *column, Oid type, int32 typmod, Fit fit)
{
	if (is_values_list(query) || may_split_group_key(query, column))
		return false;
	/* A key's sort operators belong to its present type. */
	if (column->ressortgroupref != 0 && exprType((Node *) column->expr) != type)
		return false;
	if (!is_key_of(column, query->groupClause))
		return true;
	return query->groupingSets == NIL &&
		   (fit == FIT_EXACT ? can_cast_group_key(query, column, typmod)
							 : can_repeat(query, column));
}

static List *
redirect_clauses(List *clauses, Index from, Index to)
{
	ListCell *lc;

	clauses = copyObject(clauses);
	foreach(lc, clauses)
	{
		SortGroupClause *clause = lfirst(lc);

		if (clause->tleSortGroupRef == from)
			clause->tleSortGroupRef = to;
	}
	return clauses;
}

/* SELECT DISTINCT and its ORDER BY must name output columns, and stay. */
static void
move_key_to_junk(Query *query, TargetEntry *column)
{
	TargetEntry *junk =
		makeTargetEntry(copyObject(column->expr), list_length(query->targetList) + 1, NULL, true);

	junk->ressortgroupref = column->ressortgroupref;
	column->ressortgroupref = 0;
	query->targetList = lappend(query->targetList, junk);

	if (query->distinctClause != NIL && !query->hasDistinctOn)
	{
		Index key = assignSortGroupRef(column, query->targetList);

		query->distinctClause = redirect_clauses(query->distinctClause, junk->ressortgroupref, key);
		query->sortClause = redirect_clauses(query->sortClause, junk->ressortgroupref, key);
	}
}

static void
cast_branch(Query *query, TargetEntry *column, Oid type, int32 typmod, Fit fit)
{
	if (is_key_of(column, query->groupClause) && fit == FIT_EXACT)
	{
		cast_group_key(query, column, typmod);
		return;
	}

	/*
	 * Padding must not reach other uses of a GROUP BY key, nor keep ORDER BY
	 * from an index.  Any other cast becomes the key, so that readers know the
	 * column to be sorted.
	 */
	if (is_key_of(column, query->groupClause) ||
		(fit == FIT_PADDED && is_key_of(column, query->sortClause) &&
		 query->distinctClause == NIL && can_repeat(query, column)))
		move_key_to_junk(query, column);

	column->expr = (Expr *) cast_expression((Node *) column->expr, type, typmod);
}

/* Records what the parser would derive from branches that all have the typmod. */
static void
retype_set_operations(Query *query, Node *tree, AttrNumber column, int32 typmod)
{
	check_stack_depth();

	if (tree == NULL)
		return;
	if (tree == query->setOperations)
		castNode(Var, get_tle_by_resno(query->targetList, column)->expr)->vartypmod = typmod;

	if (IsA(tree, SetOperationStmt))
	{
		SetOperationStmt *operation = (SetOperationStmt *) tree;

		lfirst_int(list_nth_cell(operation->colTypmods, column - 1)) = typmod;
		retype_set_operations(query, operation->larg, column, typmod);
		retype_set_operations(query, operation->rarg, column, typmod);
	}
	else
	{
		Query *branch = rt_fetch(castNode(RangeTblRef, tree)->rtindex, query->rtable)->subquery;

		retype_set_operations(branch, branch->setOperations, column, typmod);
	}
}

bool
cast_column(Query *query, TargetEntry *column, int32 typmod, Fit fit)
{
	Oid type = exprType((Node *) column->expr);
	List *branches = NIL;
	ListCell *lc;

	foreach(lc, column_origins(scope_make(query, NULL), column->resno))
	{
		Query *branch = ((Origin *) lfirst(lc))->scope->query;
		TargetEntry *entry = get_tle_by_resno(branch->targetList, column->resno);

		if (!needs_cast(entry, type, typmod))
			continue;
		if (!can_cast_branch(branch, entry, type, typmod, fit))
			return false;
		branches = lappend(branches, branch);
	}

	foreach(lc, branches)
	{
		Query *branch = lfirst(lc);

		cast_branch(branch, get_tle_by_resno(branch->targetList, column->resno), type, typmod, fit);
	}
	retype_set_operations(query, query->setOperations, column->resno, typmod);
	return true;
}
