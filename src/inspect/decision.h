/*
 * decision.h
 *		The record of what caseopt did with a query, and why.
 *
 * caseopt.explain(), caseopt.log_rewrites and EXPLAIN (CASEOPT) all read it.
 * When none of them is listening, the macros do not evaluate their arguments.
 */
#ifndef CASEOPT_DECISION_H
#define CASEOPT_DECISION_H

#include "nodes/pathnodes.h"
#include "nodes/plannodes.h"

typedef struct Decision
{
	const char *kind; /* "predicate" or "case" */
	char *expression;
	bool applied;
	char *detail; /* the range, the strategy, or why not */
} Decision;

typedef struct DecisionLog
{
	MemoryContext context;
	const char *query_string; /* the planner's argument, to tell logs apart by */
	List *decisions;
} DecisionLog;

/* Keeps the log of every query that is planned, until its memory context is reset. */
typedef struct DecisionListener DecisionListener;

/* Where the query being planned records its decisions, or NULL. */
extern DecisionLog *decision_log;

#define decisions_wanted() unlikely(decision_log != NULL)

/*
 * Records what became of a conditional expression in a finished plan; "plan"
 * is the node whose Vars it uses.  Call it before changing either.  Of the
 * decisions about one expression, those that were applied hide the others.
 */
#define decide_case(stmt, plan, expr, applied, ...) \
	do \
	{ \
		if (decisions_wanted()) \
			decision_add("case", decision_plan_text(stmt, plan, (Node *) (expr)), applied, \
						 psprintf(__VA_ARGS__)); \
	} while (0)

/* The same for a filter, during planning. */
#define decide_predicate(root, clause, applied, ...) \
	do \
	{ \
		if (decisions_wanted()) \
			decision_add("predicate", decision_clause_text(root, (Node *) (clause)), applied, \
						 psprintf(__VA_ARGS__)); \
	} while (0)

extern void decision_add(const char *kind, const char *expression, bool applied,
						 const char *detail);
extern char *decision_plan_text(PlannedStmt *stmt, Plan *plan, Node *expr);
extern char *decision_clause_text(PlannerInfo *root, Node *clause);

/* For the planner hook.  The log is NULL if nobody wants one. */
extern DecisionLog *decision_log_open(const char *query_string);
extern void decision_log_close(DecisionLog *log);

extern DecisionListener *decision_listen(void);

/* Returns the Decisions of the last planning of this very string. */
extern List *decisions_heard(DecisionListener *listener, const char *query_string);

#endif /* CASEOPT_DECISION_H */
