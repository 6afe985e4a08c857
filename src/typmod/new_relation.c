/*
 * new_relation.c
 *		Typmods for the columns of new views, materialized views and tables.
 *
 * A view gets an ordinary cast, (CASE ... END)::numeric(12,2), so it holds no
 * reference to caseopt.  A table keeps no query, and needs only the typmod.
 *
 * A stored typmod acts on later values, though nobody declared it.  Those of
 * built-in types round and pad, so they are kept only on request.
 */
#include "postgres.h"

#include "access/transam.h"
#include "catalog/dependency.h"
#include "catalog/pg_type.h"
#include "commands/extension.h"
#include "executor/executor.h"
#include "nodes/nodeFuncs.h"
#include "parser/parsetree.h"
#include "utils/guc.h"
#include "utils/lsyscache.h"

#include "common/extension.h"
#include "common/settings.h"
#include "typmod/arms.h"
#include "typmod/cast.h"
#include "typmod/cast_hides.h"
#include "typmod/label.h"
#include "typmod/replace_view.h"
#include "typmod/new_relation.h"
#include "typmod/prepared_typmods.h"
#include "typmod/unchecked_typmods.h"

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
	return caseopt_enabled && !caseopt_observe && caseopt_keep_typmod != KEEP_TYPMOD_OFF &&
		   !is_replaying() && extension_exists();
}

static bool
belongs_to_extension(Oid type)
{
	Oid element = get_element_type(type);

	return type >= FirstNormalObjectId &&
		   OidIsValid(getExtensionOfObject(TypeRelationId, OidIsValid(element) ? element : type));
}

bool
keeps_typmod_of(Oid type)
{
	return keeps_typmods() && (caseopt_keep_typmod == KEEP_TYPMOD_ON || belongs_to_extension(type));
}

static bool
may_store_typmod(Query *query, Oid type)
{
	return keeps_typmod_of(type) && !has_unchecked_typmod(query, type);
}

void
cast_view_column(Query *query, TargetEntry *column)
{
	Scope scope = {query, NULL};
	Arms arms;
	Fit fit;

	if (!arms_of_column(&arms, &scope, column) || !may_store_typmod(query, arms.type))
		return;

	fit = arms_fit(&arms, arms.typmod);
	if (fit != FIT_NONE && !cast_would_hide(query, column, arms.typmod))
		cast_column(query, column, arms.typmod, fit);
}

static void
cast_view_columns(Query *query, List *names, Oid old_view)
{
	Scope scope = {query, NULL};
	AttrNumber columns = (AttrNumber) ExecCleanTargetListLength(query->targetList);
	AttrNumber old_columns = 0;

	for (int number = 1; number <= columns; number++)
	{
		TargetEntry *column = get_tle_by_resno(query->targetList, number);
		Arms arms;

		if (!is_replaying() && !caseopt_observe && arms_of_column(&arms, &scope, column))
			arms_report_conflict(&arms, column_name(column, names));

		if (OidIsValid(old_view) && get_attname(old_view, number, true) != NULL)
			old_columns++;
		else
			cast_view_column(query, column);
	}

	/* These come last, because a cast on a GROUP BY key reaches the columns that repeat it. */
	for (int number = 1; number <= old_columns; number++)
		replace_view_column(query, number, old_view);
}

void
cast_view(Query *query, const ViewStmt *stmt)
{
	if (extension_exists())
		cast_view_columns(query, stmt->aliases, replaced_view(query, stmt));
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
		return labels_as_declared(labels_infer(query, NIL, false, may_store_typmod), query);
	}

	/* WITH NO DATA takes the columns from the query, and never plans it. */
	labels = labels_infer(query, into->colNames, true, may_store_typmod);
	if (into->skipData)
		labels_attach(query, labels);
	return labels;
}

/* The prepared plan follows describe_typmod, but the table must follow keep_typmod. */
List *
label_table_as_execute(const char *prepared_name)
{
	Query *query = prepared_select(prepared_name);
	List *described;

	if (query == NULL)
		return NIL;

	/* Of two labels for a column, the later one counts. */
	described = labels_as_declared(labels_detach(query), query);
	return list_concat(described, labels_infer(query, NIL, false, may_store_typmod));
}
