/*
 * stored.c
 *		Typmods for the columns of new views, materialized views and tables.
 *
 * A view gets an ordinary cast, (CASE ... END)::numeric(12,2), so it holds no
 * reference to caseopt.  A table keeps no query, and needs only the typmod.
 */
#include "postgres.h"

#include "catalog/namespace.h"
#include "catalog/pg_class.h"
#include "commands/extension.h"
#include "commands/prepare.h"
#include "nodes/nodeFuncs.h"
#include "parser/parse_relation.h"
#include "parser/parsetree.h"
#include "utils/guc.h"
#include "utils/lsyscache.h"

#include "extension.h"
#include "settings.h"
#include "typmod/arms.h"
#include "typmod/cast.h"
#include "typmod/indexed.h"
#include "typmod/label.h"
#include "typmod/stored.h"

/*
 * A dump or an extension's script must give the types that it was written
 * for.  pg_dump's output turns check_function_bodies off.
 */
static bool
is_replaying(void)
{
	return creating_extension || !check_function_bodies;
}

static bool
keeps_typmods(void)
{
	return caseopt_enabled && caseopt_keep_typmod && !is_replaying() && extension_exists();
}

static bool
cast_would_hide_key(const Arms *arms)
{
	ListCell *lc;

	foreach(lc, arms->outermost)
	{
		if (is_in_key(lfirst(lc), arms->typmod))
			return true;
	}
	return false;
}

/* A column of a replaced view cannot change its type, whatever the settings are today. */
static void
cast_like_old_column(Query *query, TargetEntry *column, const Arms *arms, Oid old_view)
{
	Oid type;
	int32 typmod;
	Oid collation;

	get_atttypetypmodcoll(old_view, column->resno, &type, &typmod, &collation);
	if (type == arms->type && arms_fit(arms, typmod) != FIT_NONE)
		cast_column(query, column, typmod);
}

static void
cast_view_columns(Query *query, List *names, Oid old_view)
{
	Scope scope = {query, NULL};
	ListCell *lc;

	foreach(lc, query->targetList)
	{
		TargetEntry *column = lfirst(lc);
		Arms arms;

		if (!arms_of_column(&arms, &scope, column))
			continue;
		if (!is_replaying())
			arms_report_conflict(&arms, column_name(column, names));

		if (OidIsValid(old_view) && get_attname(old_view, column->resno, true) != NULL)
			cast_like_old_column(query, column, &arms, old_view);
		else if (keeps_typmods() && arms_fit(&arms, arms.typmod) != FIT_NONE &&
				 !cast_would_hide_key(&arms))
			cast_column(query, column, arms.typmod);
	}
}

static Oid
replaced_view(Query *query, const ViewStmt *stmt)
{
	RangeVar name = *stmt->view;
	Oid relid;

	if (!stmt->replace)
		return InvalidOid;

	if (isQueryUsingTempRelation(query))
		name.relpersistence = RELPERSISTENCE_TEMP;
	relid = get_relname_relid(name.relname, RangeVarGetCreationNamespace(&name));
	return get_rel_relkind(relid) == RELKIND_VIEW ? relid : InvalidOid;
}

void
label_view(Query *query, const ViewStmt *stmt)
{
	if (extension_exists())
		cast_view_columns(query, stmt->aliases, replaced_view(query, stmt));
}

/* The types that the query declares, which folding may have changed in its plan. */
static List *
as_declared(List *labels, Query *query)
{
	ListCell *lc;

	foreach(lc, labels)
	{
		Label *label = lfirst(lc);

		label->typmod =
			exprTypmod((Node *) get_tle_by_resno(query->targetList, label->column)->expr);
	}
	return labels;
}

List *
label_table_as(CreateTableAsStmt *stmt)
{
	Query *query = castNode(Query, stmt->query);
	IntoClause *into = stmt->into;
	List *labels;

	if (query->commandType != CMD_SELECT || !keeps_typmods())
		return NIL;

	if (into->viewQuery != NULL)
	{
		/* The parser has set aside a copy to store as the view's rule. */
		cast_view_columns(query, into->colNames, InvalidOid);
		into->viewQuery = (void *) copyObject(query);
		return as_declared(labels_infer(query, NIL, false), query);
	}

	/* WITH NO DATA takes the columns from the query, and never plans it. */
	labels = labels_infer(query, into->colNames, true);
	if (into->skipData)
		labels_attach(query, labels);
	return labels;
}

/* The prepared plan follows describe_typmod, but the table must follow keep_typmod. */
List *
label_table_as_execute(const char *prepared_name)
{
	PreparedStatement *prepared = FetchPreparedStatement(prepared_name, false);
	Query *query;
	List *described;

	if (prepared == NULL || list_length(prepared->plansource->query_list) != 1)
		return NIL;

	query = copyObject(linitial_node(Query, prepared->plansource->query_list));
	if (query->commandType != CMD_SELECT)
		return NIL;

	described = labels_detach(query);
	return keeps_typmods() ? labels_infer(query, NIL, false) : as_declared(described, query);
}
