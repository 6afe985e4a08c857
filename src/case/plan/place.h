/*
 * place.h
 *		A place in a finished plan, and the questions that both CASE nodes ask about it.
 *
 * Nothing here changes the plan.  An "obstacle" is the reason against a node,
 * or REASON_NONE.
 */
#ifndef CASEOPT_PLACE_H
#define CASEOPT_PLACE_H

#include "case/exec/node_plan.h"
#include "case/vector/step.h"
#include "common/reason.h"
#include "common/settings.h"
#include "common/steadiness.h"

/* What holds for the whole statement. */
typedef struct Statement
{
	PlannedStmt *stmt;
	StatementSurvey *survey;
	MemoryContext trials; /* for trial_program(), or NULL */
	int last_node_id;	  /* or -1 until one is needed */
	Cost cost_taken_over; /* by the new nodes */
	bool aggregates_subplan_in_order;
} Statement;

/* Who takes a node's rows as they come. */
typedef enum Reader
{
	READER_EXECUTOR,
	READER_CURSOR,	 /* other commands can run between two rows */
	READER_SCROLLING /* a cursor that can also go backward */
} Reader;

/* What the nodes above mean for one place in the plan. */
typedef struct Place
{
	Statement *statement;
	Reason obstacle;	  /* to any node */
	double fraction_read; /* of the rows that it returns */
	Reader reader;
	bool in_parallel;
	bool is_read_to_end;	  /* by the node just above, before that returns a row */
	bool order_shows;		  /* could the order of its rows decide a value, or which are kept? */
	bool order_is_aggregated; /* could it decide the value of an aggregate? */
	bool feeds_aggregation;	  /* then a scan gets a node even without a CASE */
	Bitmapset *paged;		  /* the scans that a node above reads, by their plan_node_id */
} Place;

/* With caseopt.case_min_rows at 0, a node is used even where it would not pay. */
#define nodes_are_forced() (caseopt_case_min_rows == 0)

#define NODES_ARE_SUPPORTED (SIZEOF_VOID_P >= sizeof(int64))

/* Rechecking a row that another transaction has changed goes through the scan, not its pages. */
static inline bool
writes_or_locks(CmdType command, bool has_modifying_cte, List *row_marks)
{
	return (command != CMD_SELECT && command != CMD_INSERT) || has_modifying_cte ||
		   row_marks != NIL;
}

/* obstacles.c.  A conditional is a CASE or a COALESCE. */
extern bool contains_conditional(Node *expr);

/* Can a node take this expression over?  If so, it may be given to compile_expression(). */
extern Reason expression_obstacle(Node *expr);

/* Can a node read this Seq Scan's pages, and take over its filter and its target list? */
extern Reason page_reading_obstacle(const Place *place, const Plan *scan);

/* For a node that would pay if nothing were deferred, given its gain with what is. */
extern Reason program_obstacle(const Program *program, double gain);

/* Could the statement itself change a setting? */
extern bool changes_settings(const Place *place);

/* An empty program, in which expressions are compiled to be judged.  It lasts until the next. */
extern Program *trial_program(const Place *place, bool immutable_only);

/* late_errors.c: could it raise, apart from the unlikely ways that docs/case-nodes.md lists? */
extern bool expression_may_fail(Node *expr);

/* The same for what is computed for each group, once the aggregates have their values. */
extern bool groups_may_fail(Node *expr);

/* The same for a plan with this target list, once it has returned a row. */
extern bool plan_may_fail_late(Plan *plan, List *target_list);

/* The same, with the unlikely ways too. */
extern bool plan_may_raise_late(Plan *plan);

/*
 * report_case.c: these record a decision for each outermost CASE, COALESCE and
 * FILTER of an expression, whose Vars must still be those of "plan".
 */
extern void report_declined(const Place *place, Plan *plan, Node *expr, Verdict verdict);
extern void report_applied(const Place *place, Plan *plan, Node *expr, Reason reason,
						   const NodeOptions *options);

extern bool has_something_to_report(Node *expr);

/* For a node that has none of those, with an expression that stands for its work. */
extern void report_without_case(const Place *place, Plan *plan, Expr *subject, Reason reason,
								const NodeOptions *options);

/* For those of a plan node that neither place_case_scan() nor place_case_agg() looks at. */
extern void report_others(const Place *place, Plan *plan);

#endif /* CASEOPT_PLACE_H */
