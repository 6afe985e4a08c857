/*
 * unchecked_typmods.c
 *		Finding typmods that a query declares and nothing enforces.
 *
 *		SELECT a FROM unnest(ARRAY[ROW(1.239)]) AS u (a numeric(5,2))
 *
 * returns 1.239, because the executor compares only the types of a column
 * definition list.  A cast to that typmod would round the value, and so would
 * the restore of a table that has it.  The claim travels through every kind of
 * subquery and through views, so it is looked for in the whole query.
 */
#include "postgres.h"

#include "catalog/pg_class.h"
#include "nodes/nodeFuncs.h"
#include "utils/lsyscache.h"

#include "typmod/origin.h"
#include "typmod/unchecked_typmods.h"

typedef struct Search
{
	Oid element;
	List *views; /* already read */
} Search;

/* A typmod passes from an array to its elements, and back. */
static Oid
element_of(Oid type)
{
	Oid element = get_element_type(type);

	return OidIsValid(element) ? element : type;
}

static bool
declares_typmod(const RangeTblFunction *function, Oid element)
{
	ListCell *type;
	ListCell *typmod;

	forboth(type, function->funccoltypes, typmod, function->funccoltypmods)
	{
		if (lfirst_int(typmod) >= 0 && element_of(lfirst_oid(type)) == element)
			return true;
	}
	return false;
}

static bool
find_declaration(Node *node, void *context)
{
	Search *search = context;

	if (node == NULL)
		return false;
	if (IsA(node, Query))
		return query_tree_walker((Query *) node, find_declaration, search, QTW_EXAMINE_RTES_BEFORE);
	if (IsA(node, RangeTblEntry))
	{
		const RangeTblEntry *rte = (RangeTblEntry *) node;

		if ((rte->relkind != RELKIND_VIEW && rte->relkind != RELKIND_MATVIEW) ||
			list_member_oid(search->views, rte->relid))
			return false;
		search->views = lappend_oid(search->views, rte->relid);
		return find_declaration((Node *) view_definition(rte->relid), search);
	}
	if (IsA(node, RangeTblFunction) && declares_typmod((RangeTblFunction *) node, search->element))
		return true;
	return expression_tree_walker(node, find_declaration, search);
}

bool
has_unchecked_typmod(Query *query, Oid type)
{
	Search search = {.element = element_of(type)};

	return find_declaration((Node *) query, &search);
}
