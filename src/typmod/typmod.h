/*
 * typmod.h
 *		What the hooks call to keep typmods through conditionals.
 */
#ifndef CASEOPT_TYPMOD_TYPMOD_H
#define CASEOPT_TYPMOD_TYPMOD_H

#include "executor/execdesc.h"
#include "nodes/parsenodes.h"
#include "nodes/plannodes.h"

/* A utility statement that is running.  It lives on the hook's stack, and is private to typmod.c.
 */
typedef struct TypmodUtility
{
	Node *statement; /* for EXPLAIN of a utility statement, that statement */
	bool from_client;
	ErrorContextCallback *error_context;
	List *labels; /* for the result of the query that it is about to start */
	struct TypmodUtility *outer;
} TypmodUtility;

extern void typmod_after_analysis(Query *query, const char *source);

/* The first returns what the second needs, once the plan is final. */
extern List *typmod_before_planning(Query *query, const char *source, bool active);
extern void typmod_after_planning(PlannedStmt *stmt, List *labels);

extern void typmod_after_executor_start(QueryDesc *query);

/* Returns the statement to run.  Leave must follow, even after an error. */
extern PlannedStmt *typmod_enter_utility(TypmodUtility *utility, PlannedStmt *stmt,
										 bool from_client);
extern void typmod_leave_utility(const TypmodUtility *utility);

#endif /* CASEOPT_TYPMOD_TYPMOD_H */
