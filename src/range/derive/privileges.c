/*
 * privileges.c
 *		Keeping the EXECUTE checks of the functions that a range stands in for.
 */
#include "postgres.h"

#include "catalog/pg_proc.h"
#include "miscadmin.h"
#include "nodes/nodeFuncs.h"
#include "nodes/plannodes.h"
#include "utils/acl.h"
#include "utils/syscache.h"

#include "common/compat.h"
#include "range/derive/privileges.h"

static bool
note_function(Oid function, void *context)
{
	List **functions = context;

	*functions = list_append_unique_oid(*functions, function);
	return false;
}

static bool
find_functions(Node *node, void *context)
{
	if (node == NULL)
		return false;
	check_functions_in_node(node, note_function, context);
	return expression_tree_walker(node, find_functions, context);
}

/* record_plan_function_dependency() passes over built-in functions, but REVOKE does not. */
static void
depend_on_function(PlannerGlobal *glob, Oid function)
{
	uint32 hash = GetSysCacheHashValue1(PROCOID, ObjectIdGetDatum(function));
	PlanInvalItem *item;
	ListCell *lc;

	foreach(lc, glob->invalItems)
	{
		item = lfirst(lc);
		if (item->cacheId == PROCOID && item->hashValue == hash)
			return;
	}

	item = makeNode(PlanInvalItem);
	item->cacheId = PROCOID;
	item->hashValue = hash;
	glob->invalItems = lappend(glob->invalItems, item);
}

Callers
callers_of(PlannerInfo *root, List *clauses)
{
	Callers callers = CALLABLE_BY_EVERYONE;
	List *functions = NIL;
	ListCell *lc;

	find_functions((Node *) clauses, &functions);
	foreach(lc, functions)
	{
		depend_on_function(root->glob, lfirst_oid(lc));
		if (function_aclcheck(lfirst_oid(lc), ACL_ID_PUBLIC) == ACLCHECK_OK)
			continue;

		root->glob->dependsOnRole = true;
		if (function_aclcheck(lfirst_oid(lc), GetUserId()) != ACLCHECK_OK)
			return CALLABLE_BY_OTHERS;
		callers = CALLABLE_BY_USER;
	}
	return callers;
}
