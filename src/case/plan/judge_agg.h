/*
 * judge_agg.h
 *		Whether a CaseAgg can compute an Aggregate, and what it would be.
 *
 * Nothing here changes the plan.  The results are palloc'd, and share its nodes.
 */
#ifndef CASEOPT_JUDGE_AGG_H
#define CASEOPT_JUDGE_AGG_H

#include "case/plan/gains.h"

/* One of the node's inputs; see node_plan.h. */
typedef struct AggInput
{
	Plan *plan;
	bool paged;
	List *columns; /* its new target list, if it is paged or the node takes the old one over */
} AggInput;

/* How a CaseAgg would read its child. */
typedef struct AggReading
{
	List *inputs;
	NodeOptions options;
	bool takes_target_list;
	int ncolumns;  /* that every input then returns */
	List *outputs; /* over what the inputs return */
} AggReading;

/* What is left of the Aggregate; place_agg.c has pictures. */
typedef enum AggRemnant
{
	REMNANT_NONE,
	REMNANT_ORDERS,	  /* it has no aggregates, and returns the groups in the order that it would */
	REMNANT_FINALIZES /* it makes its grouping sets out of the states of the finest groups */
} AggRemnant;

/* An Aggregate, as CaseAgg would compute it. */
typedef struct Aggregation
{
	Plan *child; /* the Aggregate's, or that of the Sort below it */
	Sort *sort;	 /* that Sort, or NULL */
	AggRemnant remnant;
	double groups;

	List *outputs;	 /* as custom_scan_tlist, over the child */
	int ncolumns;	 /* the outputs before the Aggrefs */
	List *columns;	 /* the position of each of those in the child's target list */
	List *operators; /* for the first of them, which are the keys */
	List *collations;
	List *aggrefs; /* as they stand in the Aggregate */

	AggReading reading; /* complete only if judge_aggregation() has no objection */
} Aggregation;

/* Takes an Aggregate that does not combine states.  The verdict has the reason against, if any. */
extern Verdict judge_aggregation(const Place *place, const Agg *agg, Aggregation *aggregation);

/* The reason why CaseAgg cannot compute one of these Aggrefs, planned or not, if there is one. */
extern Verdict judge_aggregates(List *aggrefs);

/* Adds the Aggrefs of an expression to a list. */
extern List *collect_aggrefs(List *aggrefs, Node *expr);

/* A column's position among the outputs, from its position in the child's target list, or 0. */
static inline AttrNumber
output_position(const Aggregation *aggregation, AttrNumber column)
{
	ListCell *lc;

	foreach(lc, aggregation->columns)
		if (lfirst_int(lc) == column)
			return (AttrNumber) (foreach_current_index(lc) + 1);
	return 0;
}

/* The rest is for judge_agg.c.  "gain" is that of all but reading and computing the operands. */
extern Reason judge_reading(const Place *place, const Aggregation *aggregation, double gain,
							AggReading *reading);

/* The rows that the inputs look at, and those that reach the aggregates. */
extern ScanFlows input_flows(const Place *place, Plan *child);

#endif /* CASEOPT_JUDGE_AGG_H */
