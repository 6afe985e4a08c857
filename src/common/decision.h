/*
 * decision.h
 *		The record of what caseopt did with a query, and why.
 *
 * caseopt.explain(), caseopt.log_rewrites, EXPLAIN (CASEOPT) and tracking all
 * read it.  When none of them is listening, the macros do not evaluate their
 * arguments.  When only tracking is, nothing is deparsed.
 */
#ifndef CASEOPT_DECISION_H
#define CASEOPT_DECISION_H

#include "nodes/pathnodes.h"
#include "nodes/plannodes.h"

#include "common/reason.h"

typedef struct Decision
{
	Verdict verdict;
	char *expression;

	/* For a filter on a table: the table that the query names, and the column under the call. */
	Oid relation;
	AttrNumber column;
} Decision;

/* Hears of each range, and returns the list with whatever it wants to keep about that one. */
typedef List *(*RangeTracker)(List *kept, PlannerInfo *root, Index relid, Expr *range);

typedef struct DecisionLog
{
	MemoryContext context;
	const char *query_string; /* the planner's argument, to tell logs apart by */
	bool has_text;			  /* if not, expressions and particulars are empty */
	List *decisions;
	RangeTracker tracker; /* NULL unless the statement is tracked */
	List *tracked_ranges;
} DecisionLog;

/* Keeps the log of every query that is planned, until its memory context is reset. */
typedef struct DecisionListener DecisionListener;

/* Where the query being planned records its decisions, or NULL. */
extern DecisionLog *decision_log;

#define decisions_wanted() unlikely(decision_log != NULL)
#define decision_text_wanted() (decisions_wanted() && decision_log->has_text)

/*
 * Records what became of a conditional expression in a finished plan; "plan"
 * is the node whose Vars it uses.  Call it before changing either.  Of the
 * decisions about one expression, those that were applied hide the others.
 */
#define decide_case(stmt, plan, expr, verdict) \
	(decisions_wanted() ? decision_add_case(stmt, plan, (Node *) (expr), verdict) : (void) 0)

/* The same for a filter on the relation "relid", during planning. */
#define decide_predicate(root, relid, clause, verdict) \
	(decisions_wanted() ? decision_add_predicate(root, relid, (Node *) (clause), verdict) \
						: (void) 0)

/* The same, for a filter that has a range.  The reason's text may show it. */
#define decide_range(root, relid, clause, reason, range) \
	(decisions_wanted() \
		 ? decision_add_range(root, relid, (Node *) (clause), reason, (Expr *) (range)) \
		 : (void) 0)

extern void decision_add_case(PlannedStmt *stmt, Plan *plan, Node *expr, Verdict verdict);
extern void decision_add_predicate(PlannerInfo *root, Index relid, Node *clause, Verdict verdict);
extern void decision_add_range(PlannerInfo *root, Index relid, Node *clause, Reason reason,
							   Expr *range);

/*
 * For a verdict that only the finished plan gives.  Finishing it renumbers the
 * links from partitions to their parents, so the first step comes before.
 */
extern Decision decision_prepare(PlannerInfo *root, Index relid, Node *clause);
extern void decision_add_prepared(Decision decision, Verdict verdict);

/* For when the plan is thrown away: nothing that was recorded so far has been applied. */
extern void decisions_revoke(Reason reason);

/* decision_text.c: SQL for people to read, if the log has text.  These raise no error. */
extern char *decision_plan_text(PlannedStmt *stmt, Plan *plan, Node *expr);
extern char *decision_clause_text(PlannerInfo *root, Node *clause);

/* For the planner hook, with its reason_to_stand_aside().  The log is NULL if nobody wants one. */
extern DecisionLog *decision_log_open(const char *query_string, Reason aside, RangeTracker tracker);
extern void decision_log_close(DecisionLog *log);

extern DecisionListener *decision_listen(void);

/* Returns the Decisions of the last planning of this very string. */
extern List *decisions_heard(DecisionListener *listener, const char *query_string);

#endif /* CASEOPT_DECISION_H */
