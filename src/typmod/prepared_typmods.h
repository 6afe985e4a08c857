/*
 * prepared_typmods.h
 *		Letting a prepared statement's inferred typmods follow its tables.
 */
#ifndef CASEOPT_TYPMOD_PREPARED_TYPMODS_H
#define CASEOPT_TYPMOD_PREPARED_TYPMODS_H

#include "parser/parse_node.h"
#include "utils/portal.h"

/*
 * A new list with the server's own CachedPlanSource of each of this
 * connection's named statements.
 */
extern List *prepared_statements(void);

/* A copy of the query of that named statement, with its labels, or NULL if it is no SELECT. */
extern Query *prepared_select(const char *name);

/* Returns a choice about a client's query, or the earlier one if it is the unnamed statement's. */
extern bool prepared_keep_choice(const ParseState *pstate, bool choice);

/* For a client's query that is about to get these Labels.  Edits its cached description. */
extern void prepared_follow_labels(const ParseState *pstate, Query *query, List *labels);

/*
 * The portal of EXECUTE or FETCH is described before it runs.  This gives it
 * the result's typmods.
 */
extern void prepared_update_portal(Portal portal, TupleDesc result);

/* The same with the columns of a named statement, as it describes them now. */
extern void prepared_describe(Portal portal, const char *name, bool with_labels);

/* Takes all typmods from a statement's portal, if any.  Returns its former columns, or NULL. */
extern TupleDesc prepared_blank_portal(Portal portal);

#endif /* CASEOPT_TYPMOD_PREPARED_TYPMODS_H */
