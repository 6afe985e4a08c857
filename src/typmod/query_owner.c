/*
 * query_owner.c
 *		Whose query a hook has been given: a client's, a utility statement's or a function's.
 *
 * The hooks are not told, so this is read from the stack of error contexts.
 * Unlike a nesting counter, that also holds in deferred triggers, and when a
 * function is what loads the library.
 */
#include "postgres.h"

#include "tcop/pquery.h"
#include "tcop/tcopprot.h"

#include "typmod/query_owner.h"

TypmodUtility *current_utility = NULL;

void
utility_push(TypmodUtility *utility)
{
	utility->error_context = error_context_stack;
	utility->outer = current_utility;
	current_utility = utility;
}

void
utility_pop(const TypmodUtility *utility)
{
	current_utility = utility->outer;
}

/*
 * Functions push an error context before they analyze, plan or run a query:
 * _SPI_prepare_plan(), _SPI_execute_plan() and SPI_cursor_open_internal() in
 * executor/spi.c, and fmgr_sql() in executor/functions.c.  A utility statement
 * pushes none around its own query.  sql/typmod_results.sql fails otherwise.
 */
pg_attribute_hot TypmodUtility *
owning_utility(void)
{
	if (current_utility != NULL && current_utility->error_context == error_context_stack)
		return current_utility;
	return NULL;
}

/*
 * In tcop/postgres.c, exec_simple_query() and exec_parse_message() analyze
 * debug_query_string under no error context.  exec_bind_message() pushes one
 * before GetCachedPlan().  t/test_typmod_protocol.py fails otherwise.
 */
pg_attribute_hot bool
is_new_from_client(const char *query_string)
{
	return query_string == debug_query_string && error_context_stack == NULL;
}

pg_attribute_hot bool
is_from_client(const char *query_string)
{
	if (current_utility != NULL)
		return false;
	if (query_string == debug_query_string)
		return true;

	/* Describing a prepared statement, or the result of EXECUTE, can analyze it again. */
	return error_context_stack == NULL &&
		   (ActivePortal == NULL || ActivePortal->strategy == PORTAL_UTIL_SELECT);
}
