/*
 * replace_view.c
 *		Keeping typmods that nobody declared from failing CREATE OR REPLACE VIEW.
 *
 * The server refuses a replacement in which a column has another typmod.  In
 * stock PostgreSQL both the old and the new column might have had none.  The
 * new column is therefore cast to the old one's type where that changes no
 * value.  Where a cast will not do, the old column takes the new typmod.
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "access/table.h"
#include "access/xact.h"
#include "catalog/dependency.h"
#include "catalog/indexing.h"
#include "catalog/namespace.h"
#include "catalog/pg_rewrite.h"
#include "catalog/pg_type.h"
#include "miscadmin.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "parser/parse_relation.h"
#include "parser/parsetree.h"
#include "rewrite/rewriteHandler.h"
#include "rewrite/rewriteSupport.h"
#include "utils/lsyscache.h"
#include "utils/syscache.h"

#include "common/dependents.h"
#include "common/compat.h"
#include "typmod/arms.h"
#include "typmod/cast.h"
#include "typmod/replace_view.h"
#include "typmod/new_relation.h"
#include "typmod/unchecked_typmods.h"

Oid
replaced_view(Query *query, const ViewStmt *stmt)
{
	RangeVar name = *stmt->view;
	Oid relid;

	if (!stmt->replace)
		return InvalidOid;

	/* The checks and the lock are those that the statement is about to ask for. */
	if (query_is_temporary(query))
		name.relpersistence = RELPERSISTENCE_TEMP;
	RangeVarGetAndCheckCreationNamespace(&name, AccessExclusiveLock, &relid);
	return get_rel_relkind(relid) == RELKIND_VIEW ? relid : InvalidOid;
}

typedef struct UseSearch
{
	AttrNumber column;
	Oid own_rule;
} UseSearch;

static bool
is_use(const FormData_pg_depend *entry, void *context)
{
	const UseSearch *search = context;

	return entry->deptype == DEPENDENCY_NORMAL &&
		   (entry->refobjsubid == search->column || entry->refobjsubid == 0) &&
		   (entry->classid != RewriteRelationId || entry->objid != search->own_rule);
}

/* Whether anything uses this column or the object as a whole, but for the view's own rule. */
static bool
is_used(Oid catalog, Oid object, AttrNumber column, Oid own_rule)
{
	return visit_dependents(catalog, object, is_use, &(UseSearch){column, own_rule});
}

/* Values of the row type may be stored, and would not follow a change. */
static bool
row_type_is_used(Oid view)
{
	Oid row_type = get_rel_type_id(view);

	return is_used(TypeRelationId, row_type, 0, InvalidOid) ||
		   is_used(TypeRelationId, get_array_type(row_type), 0, InvalidOid);
}

static void
set_column_typmod(Oid view, AttrNumber column, int32 typmod)
{
	Relation attributes = table_open(AttributeRelationId, RowExclusiveLock);
	HeapTuple tuple = SearchSysCacheCopyAttNum(view, column);

	if (!HeapTupleIsValid(tuple))
		elog(ERROR, "cache lookup failed for attribute %d of relation %u", column, view);
	((Form_pg_attribute) GETSTRUCT(tuple))->atttypmod = typmod;
	CatalogTupleUpdate(attributes, &tuple->t_self, tuple);
	table_close(attributes, RowExclusiveLock);
	CommandCounterIncrement();
}

/* Makes it SELECT * FROM (query) AS definition, whose columns can all be cast. */
static void
wrap_in_subquery(Query *query)
{
	Query *inner = copyObject(query);
	ParseState *pstate = make_parsestate(NULL);
	ParseNamespaceItem *item =
		addRangeTableEntryForSubquery(pstate, inner, makeAlias("definition", NIL), false, true);
	ListCell *lc;

	addNSItemToQuery(pstate, item, true, false, false);
	*query = (Query){.type = T_Query,
					 .commandType = CMD_SELECT,
					 .canSetTag = true,
					 .hasModifyingCTE = inner->hasModifyingCTE,
					 .rtable = pstate->p_rtable,
					 .jointree = makeFromExpr(pstate->p_joinlist, NULL)};

	foreach(lc, inner->targetList)
	{
		TargetEntry *column = lfirst(lc);
		Expr *var = (Expr *) makeVarFromTargetEntry(item->p_rtindex, column);

		if (!column->resjunk)
			query->targetList = lappend(
				query->targetList, makeTargetEntry(var, column->resno, column->resname, false));
	}
	free_parsestate(pstate);
}

static void
force_cast(Query *query, AttrNumber column, int32 typmod, Fit fit)
{
	if (cast_column(query, get_tle_by_resno(query->targetList, column), typmod, fit))
		return;
	wrap_in_subquery(query);
	cast_column(query, get_tle_by_resno(query->targetList, column), typmod, fit);
}

static bool has_redundant_cast(List *origins);

/* An expression such as ARRAY[c] or (SELECT c FROM v) passes on the typmod of its parts. */
static bool
reads_redundant_cast(Node *node, void *context)
{
	Scope *scope = context;

	if (node == NULL)
		return false;
	if (IsA(node, Var))
		return has_redundant_cast(var_origins(scope, (Var *) node, true));
	if (IsA(node, Query))
		return has_redundant_cast(column_origins(scope_make((Query *) node, scope), 1));
	return (IsA(node, List) || exprTypmod(node) >= 0) && length_cast_argument(node) == NULL &&
		   expression_tree_walker(node, reads_redundant_cast, scope);
}

/* Whether an origin, or a view behind it, has a cast that changes nothing, as caseopt's do. */
static bool
has_redundant_cast(List *origins)
{
	ListCell *lc;

	check_stack_depth();
	CHECK_FOR_INTERRUPTS();

	foreach(lc, origins)
	{
		Origin *origin = lfirst(lc);
		Node *argument = length_cast_argument(origin->expr);
		Arms arms;

		if (reads_redundant_cast(origin->expr, origin->scope))
			return true;
		if (argument != NULL && arms_of_expression(&arms, origin->scope, argument) &&
			arms_fit(&arms, exprTypmod(origin->expr)) != FIT_NONE)
			return true;
	}
	return false;
}

/* The new column has a typmod, which it may owe to a table or a view that caseopt made. */
static void
replace_bare_column(Query *query, const TargetEntry *column, Oid view)
{
	Node *expr = expand_group_keys(query, (Node *) column->expr);

	/* Nobody can write through a cast. */
	if (IsA(expr, Var) && view_query_is_auto_updatable(query, false) == NULL &&
		!row_type_is_used(view))
		set_column_typmod(view, column->resno, exprTypmod(expr));
	else if (!IsA(expr, Const) && length_cast_argument(expr) == NULL)
		force_cast(query, column->resno, -1, FIT_EXACT);
}

/* The new arms do not fit.  What uses the old column relies on its typmod, so nothing may. */
static void
replace_tighter_column(Query *query, TargetEntry *column, Oid view)
{
	Oid rule = get_rewrite_oid(view, ViewSelectRuleName, false);
	List *old = column_origins(scope_make(view_definition(view), NULL), column->resno);

	if (!has_redundant_cast(old) || row_type_is_used(view) ||
		is_used(RelationRelationId, view, column->resno, rule))
		return;

	cast_view_column(query, column);
	set_column_typmod(view, column->resno, exprTypmod((Node *) column->expr));
}

void
replace_view_column(Query *query, AttrNumber number, Oid view)
{
	TargetEntry *column = get_tle_by_resno(query->targetList, number);
	Scope scope = {query, NULL};
	Fit fit = FIT_NONE;
	Arms arms;
	Oid type;
	int32 typmod;
	Oid collation;

	get_atttypetypmodcoll(view, number, &type, &typmod, &collation);
	if (exprType((Node *) column->expr) != type || exprTypmod((Node *) column->expr) == typmod)
		return;

	/* A view that has been casting unchecked values may go on doing so. */
	if (arms_of_column(&arms, &scope, column) &&
		(!has_unchecked_typmod(query, type) || has_unchecked_typmod(view_definition(view), type)))
		fit = arms_fit(&arms, typmod);

	/* The old type stays if it can, whatever the settings are today. */
	if (fit != FIT_NONE)
		force_cast(query, number, typmod, fit);
	else if (!keeps_typmod_of(type))
		return;
	else if (typmod < 0)
		replace_bare_column(query, column, view);
	else
		replace_tighter_column(query, column, view);
}
