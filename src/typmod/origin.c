/*
 * origin.c
 *		Following a column back to the expressions that compute it.
 */
#include "postgres.h"

#include "catalog/pg_rewrite.h"
#include "miscadmin.h"
#include "nodes/nodeFuncs.h"
#include "parser/parsetree.h"
#include "rewrite/rewriteSupport.h"
#include "utils/builtins.h"
#include "utils/syscache.h"

#include "common/compat.h"
#include "typmod/origin.h"

Scope *
scope_make(Query *query, Scope *outer)
{
	Scope *scope = palloc(sizeof(Scope));

	*scope = (Scope){query, outer};
	return scope;
}

pg_attribute_hot Origin *
origin_make(Node *expr, Scope *scope)
{
	Origin *origin = palloc(sizeof(Origin));

	*origin = (Origin){expr, scope};
	return origin;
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
append_branches(List **origins, Scope *scope, Node *tree, AttrNumber column, Oid type)
{
	Query *query = scope->query;

	check_stack_depth();

	if (tree == NULL)
	{
		Node *expr = (Node *) get_tle_by_resno(query->targetList, column)->expr;

		*origins = lappend(*origins, origin_make(expr, scope));
		return true;
	}
	if (IsA(tree, SetOperationStmt))
	{
		SetOperationStmt *operation = (SetOperationStmt *) tree;

		return list_nth_oid(operation->colTypes, column - 1) == type &&
			   append_branches(origins, scope, operation->larg, column, type) &&
			   append_branches(origins, scope, operation->rarg, column, type);
	}

	query = rt_fetch(castNode(RangeTblRef, tree)->rtindex, query->rtable)->subquery;
	return append_branches(origins, scope_make(query, scope), query->setOperations, column, type);
}

List *
column_origins(Scope *scope, AttrNumber column)
{
	Query *query = scope->query;
	TargetEntry *entry = get_tle_by_resno(query->targetList, column);
	List *origins = NIL;

	if (query->commandType != CMD_SELECT || entry == NULL ||
		!append_branches(&origins, scope, query->setOperations, column,
						 exprType((Node *) entry->expr)))
		return NIL;
	return origins;
}

static List *
cte_origins(Scope *scope, const char *name, AttrNumber column)
{
	ListCell *lc;

	foreach(lc, scope->query->cteList)
	{
		CommonTableExpr *cte = lfirst(lc);

		if (strcmp(cte->ctename, name) == 0 && !cte->cterecursive)
			return column_origins(scope_make(castNode(Query, cte->ctequery), scope), column);
	}
	return NIL;
}

Query *
view_definition(Oid view)
{
	HeapTuple rule =
		SearchSysCache2(RULERELNAME, ObjectIdGetDatum(view), CStringGetDatum(ViewSelectRuleName));
	bool isnull;
	List *actions;

	if (!HeapTupleIsValid(rule))
		return NULL;
	actions = stringToNode(TextDatumGetCString(
		SysCacheGetAttr(RULERELNAME, rule, Anum_pg_rewrite_ev_action, &isnull)));
	ReleaseSysCache(rule);
	return linitial_node(Query, actions);
}

static List *
view_origins(Oid view, AttrNumber column)
{
	Query *query = view_definition(view);

	return query != NULL ? column_origins(scope_make(query, NULL), column) : NIL;
}

/* The COALESCE behind FULL JOIN USING is not the user's, so it counts as two branches. */
static List *
join_origins(Scope *scope, Node *alias)
{
	List *origins = NIL;
	ListCell *lc;

	if (alias == NULL)
		return NIL;
	if (!IsA(alias, CoalesceExpr))
		return list_make1(origin_make(alias, scope));

	foreach(lc, ((CoalesceExpr *) alias)->args)
		origins = lappend(origins, origin_make(lfirst(lc), scope));
	return origins;
}

pg_attribute_hot List *
var_origins(Scope *scope, const Var *var, bool enter_views)
{
	RangeTblEntry *rte = scope_entry(scope, var);
	AttrNumber column = var->varattno;

	if (column <= 0)
		return NIL;

	scope = scope_up(scope, var->varlevelsup);
	if (rte_group_keys(rte) != NIL)
		return list_make1(origin_make(list_nth(rte_group_keys(rte), column - 1), scope));

	switch (rte->rtekind)
	{
		case RTE_RELATION:
			if (rte->relkind != RELKIND_VIEW || !enter_views)
				return NIL;
			return view_origins(rte->relid, column);
		case RTE_SUBQUERY:
			if (subquery_is_view(rte) && !enter_views)
				return NIL;
			return column_origins(scope_make(rte->subquery, scope), column);
		case RTE_CTE:
			return cte_origins(scope_up(scope, rte->ctelevelsup), rte->ctename, column);
		case RTE_JOIN:
			return join_origins(scope, list_nth(rte->joinaliasvars, column - 1));
		default:
			return NIL;
	}
}
