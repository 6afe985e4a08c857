/*
 * typmod_hooks.h
 *		What the hooks call to keep typmods through conditionals.
 */
#ifndef CASEOPT_TYPMOD_TYPMOD_HOOKS_H
#define CASEOPT_TYPMOD_TYPMOD_HOOKS_H

#include "executor/execdesc.h"
#include "nodes/parsenodes.h"
#include "nodes/plannodes.h"
#include "parser/parse_node.h"

#include "typmod/query_owner.h"

/* May put labels or casts into the query's select list. */
extern void typmod_after_analysis(const ParseState *pstate, Query *query);

/* The first takes the Labels out of the query.  The second puts them on the final plan. */
extern List *typmod_before_planning(Query *query, const char *query_string, bool active);
extern void typmod_after_planning(PlannedStmt *stmt, List *labels);

/* May replace query->tupDesc with a copy in the executor's memory. */
extern void typmod_after_executor_start(QueryDesc *query);

/*
 * Returns the statement to run, which may be a copy.  If that succeeds, the
 * second function gets it.  Leave must follow, even after an error.
 */
extern PlannedStmt *typmod_enter_utility(TypmodUtility *utility, PlannedStmt *stmt,
										 bool from_client);
extern void typmod_after_utility(const TypmodUtility *utility, const PlannedStmt *stmt);
extern void typmod_leave_utility(const TypmodUtility *utility);

/* Enters as a client's EXPLAIN would, for a function that plans a query on its behalf. */
extern void typmod_enter_explain(TypmodUtility *utility);

#endif /* CASEOPT_TYPMOD_TYPMOD_HOOKS_H */
