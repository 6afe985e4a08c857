/*
 * placement.h
 *		Deciding where the CASE nodes go, and building them.
 *
 * The functions that return a "const char *" give the reason against, in words
 * for caseopt.explain(), or NULL if there is none.
 */
#ifndef CASEOPT_CASE_PLACEMENT_H
#define CASEOPT_CASE_PLACEMENT_H

#include "case/engine/step.h"
#include "case/plan_node.h"
#include "settings.h"

/* What holds for the whole statement. */
typedef struct Statement
{
	PlannedStmt *stmt;
	const char *obstacle; /* to any node */
	int last_node_id;	  /* or -1 until one is needed */
	Cost cost_taken_over; /* by the new nodes */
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
	double fraction_read; /* of the rows that it returns */
	Reader reader;
	bool in_parallel;
	bool needs_case;	 /* is a COALESCE not enough for a node? */
	bool feeds_case_agg; /* directly, or through hash joins */
} Place;

/* With caseopt.case_min_rows at 0, a node is used even where it would not pay. */
#define nodes_are_forced() (caseopt_case_min_rows == 0)

/* scan.c and agg.c: these replace *link if a node goes there. */
extern void place_case_scan(const Place *place, Plan **link);
extern void place_case_agg(const Place *place, Plan **link);

/* scan.c: this may replace the join's outer child, whose place is given. */
extern void place_probing_scan(const Place *place, HashJoin *join);

/* build.c */
extern CustomScan *make_case_node(const Place *place, const CustomScanMethods *methods,
								  const Plan *like, Plan *child, List *outputs,
								  const NodeOptions *options);

/* checks.c */
extern bool contains_case(Node *expr);
extern bool contains_conditional(Node *expr); /* COALESCE too */
extern const char *expression_obstacle(Node *expr);
extern const char *page_reading_obstacle(const Place *place, const Plan *scan);
extern const char *row_count_obstacle(double rows);
extern const char *program_obstacle(const Program *program, double deferred_share);

/* The rows that a Seq Scan looks at, and those that any other node returns. */
extern double rows_examined(const Place *place, const Plan *plan);

/* The part of the rows that kernels would defer in a filter. */
extern double filter_deferred_share(Program *program, List *filter);

/* errors.c */
extern bool expression_may_raise(Node *expr);
extern bool plan_may_raise_late(Plan *plan, List *target_list);

/* report.c: records a decision for each outermost CASE, COALESCE and FILTER. */
extern void report_declined(const Place *place, Plan *plan, Node *expr, const char *reason);
extern void report_applied(const Place *place, Plan *plan, Node *expr, const char *node,
						   InputMode input);

/* For those of a plan node that neither place_case_scan() nor place_case_agg() looks at. */
extern void report_others(const Place *place, Plan *plan);

#endif /* CASEOPT_CASE_PLACEMENT_H */
