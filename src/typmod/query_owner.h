/*
 * query_owner.h
 *		Whose query a hook has been given: a client's, a utility statement's or a function's.
 */
#ifndef CASEOPT_TYPMOD_QUERY_OWNER_H
#define CASEOPT_TYPMOD_QUERY_OWNER_H

#include "utils/portal.h"

/* A utility statement that is running.  It lives on the hook's stack. */
typedef struct TypmodUtility
{
	Node *statement; /* for EXPLAIN of a utility statement, that statement */
	bool from_client;
	Portal portal;		   /* its own, or NULL */
	TupleDesc description; /* for FETCH, what that portal had said */
	ErrorContextCallback *error_context;
	List *labels; /* for the result of its query */
	struct TypmodUtility *outer;
} TypmodUtility;

/* The innermost one, or NULL. */
extern TypmodUtility *current_utility;

/* Fills in error_context and outer.  Pop must follow, even after an error. */
extern void utility_push(TypmodUtility *utility);
extern void utility_pop(const TypmodUtility *utility);

/* The utility statement that the present query belongs to, or NULL. */
extern TypmodUtility *owning_utility(void);

/* These take the very pointer that the hook was given, not an equal string. */

/* Has the client just sent this statement, as opposed to binding one that it prepared? */
extern bool is_new_from_client(const char *query_string);

/* Is it the client's own query, new or prepared, outside any utility statement? */
extern bool is_from_client(const char *query_string);

#endif /* CASEOPT_TYPMOD_QUERY_OWNER_H */
