/*
 * source.c
 *		Following a column back to the expressions that compute it.
 */
#include "postgres.h"

#include "access/table.h"
#include "miscadmin.h"
#include "nodes/nodeFuncs.h"
#include "parser/parsetree.h"
#include "rewrite/rewriteHandler.h"

#include "compat.h"
#include "typmod/source.h"

Scope *
scope_make(Query *query, Scope *outer)
{
	Scope *scope = palloc(sizeof(Scope));

	*scope = (Scope){query, outer};
	return scope;
}

pg_attribute_hot Source *
source_make(Node *expr, Scope *scope)
{
	Source *source = palloc(sizeof(Source));

	*source = (Source){expr, scope};
	return source;
}

static Scope *
scope_up(Scope *scope, Index levels)
{
	while (levels-- > 0)
		scope = scope->outer;
	return scope;
}

pg_attribute_hot RangeTblEntry *
scope_entry(Scope *scope, const Var *var)
{
	return rt_fetch(var->varno, scope_up(scope, var->varlevelsup)->query->rtable);
}

/* Fails if an inner set operation has another type, since its values are converted afterwards. */
static bool
append_branches(List **sources, Scope *scope, Node *tree, AttrNumber column, Oid type)
{
	Query *query = scope->query;

	check_stack_depth();

	if (tree == NULL)
	{
		Node *expr = (Node *) get_tle_by_resno(query->targetList, column)->expr;

		*sources = lappend(*sources, source_make(expr, scope));
		return true;
	}
	if (IsA(tree, SetOperationStmt))
	{
		SetOperationStmt *operation = (SetOperationStmt *) tree;

		return list_nth_oid(operation->colTypes, column - 1) == type &&
			   append_branches(sources, scope, operation->larg, column, type) &&
			   append_branches(sources, scope, operation->rarg, column, type);
	}

	query = rt_fetch(castNode(RangeTblRef, tree)->rtindex, query->rtable)->subquery;
	return append_branches(sources, scope_make(query, scope), query->setOperations, column, type);
}

List *
column_sources(Scope *scope, AttrNumber column)
{
	Query *query = scope->query;
	TargetEntry *entry = get_tle_by_resno(query->targetList, column);
	List *sources = NIL;

	if (query->commandType != CMD_SELECT || entry == NULL ||
		!append_branches(&sources, scope, query->setOperations, column,
						 exprType((Node *) entry->expr)))
		return NIL;
	return sources;
}

static List *
cte_sources(Scope *scope, const char *name, AttrNumber column)
{
	ListCell *lc;

	foreach(lc, scope->query->cteList)
	{
		CommonTableExpr *cte = lfirst(lc);

		if (strcmp(cte->ctename, name) == 0 && !cte->cterecursive)
			return column_sources(scope_make(castNode(Query, cte->ctequery), scope), column);
	}
	return NIL;
}

static List *
view_sources(Oid relid, AttrNumber column)
{
	Relation view = table_open(relid, AccessShareLock);
	Query *query = copyObject(get_view_query(view));

	table_close(view, NoLock);
	return column_sources(scope_make(query, NULL), column);
}

/* The COALESCE behind FULL JOIN USING is not the user's, so it counts as two branches. */
static List *
join_sources(Scope *scope, Node *alias)
{
	List *sources = NIL;
	ListCell *lc;

	if (alias == NULL)
		return NIL;
	if (!IsA(alias, CoalesceExpr))
		return list_make1(source_make(alias, scope));

	foreach(lc, ((CoalesceExpr *) alias)->args)
		sources = lappend(sources, source_make(lfirst(lc), scope));
	return sources;
}

pg_attribute_hot List *
var_sources(Scope *scope, const Var *var, bool enter_views)
{
	RangeTblEntry *rte = scope_entry(scope, var);
	AttrNumber column = var->varattno;

	if (column <= 0)
		return NIL;

	scope = scope_up(scope, var->varlevelsup);
	if (rte_group_keys(rte) != NIL)
		return list_make1(source_make(list_nth(rte_group_keys(rte), column - 1), scope));

	switch (rte->rtekind)
	{
		case RTE_RELATION:
			if (rte->relkind != RELKIND_VIEW || !enter_views)
				return NIL;
			return view_sources(rte->relid, column);
		case RTE_SUBQUERY:
			if (subquery_is_view(rte) && !enter_views)
				return NIL;
			return column_sources(scope_make(rte->subquery, scope), column);
		case RTE_CTE:
			return cte_sources(scope_up(scope, rte->ctelevelsup), rte->ctename, column);
		case RTE_JOIN:
			return join_sources(scope, list_nth(rte->joinaliasvars, column - 1));
		default:
			return NIL;
	}
}
