/*
 * agg_input.h
 *		What one CaseAgg reads, and how.
 */
#ifndef CASEOPT_CASE_AGG_INPUT_H
#define CASEOPT_CASE_AGG_INPUT_H

#include "case/plan/placement.h"

/* An Aggregate, as CaseAgg would compute it. */
typedef struct Aggregation
{
	Plan *child;		 /* the Aggregate's, or that of the Sort below it */
	Sort *sort;			 /* that Sort, or NULL */
	GatherMerge *gather; /* between the two, or NULL */

	List *outputs; /* as custom_scan_tlist, over the child */
	int ncolumns;  /* the outputs before the Aggrefs */
	List *keys;	   /* each key's position in the child's target list */
	List *operators;
	List *collations;

	List *aggrefs; /* as they stand in the Aggregate */
	Aggref *unsupported;
	bool adds_floats;
	bool calls_grouping; /* which only an Agg node can evaluate */
	double groups;
} Aggregation;

typedef struct AggInput
{
	Plan *child;
	InputMode mode;

	/* If the node computes the child's target list, the child returns these columns instead. */
	bool takes_target_list;
	List *columns;

	List *outputs; /* over what the child returns */
} AggInput;

/* Decides how a CaseAgg would read this child, and changes nothing. */
extern const char *plan_agg_input(const Place *place, const Aggregation *aggregation, Plan *child,
								  AggInput *input);

/* agg_sorted.c */
extern void look_below_sort(const Agg *agg, Aggregation *aggregation);
extern const char *sorted_obstacle(const Agg *agg, const Aggregation *aggregation);
extern Plan *sort_states(const Agg *agg, const Aggregation *aggregation, Plan *states);

/* A key's position among the outputs, from its position in the child's target list, or 0. */
static inline AttrNumber
key_position(const Aggregation *aggregation, AttrNumber column)
{
	ListCell *lc;

	foreach(lc, aggregation->keys)
		if (lfirst_int(lc) == column)
			return (AttrNumber) (foreach_current_index(lc) + 1);
	return 0;
}

/* estimates.c; "keys" are the expressions that "owner" computes for them. */
extern double rows_to_aggregate(const Place *place, const Plan *child);
extern double estimate_groups(const Place *place, const Agg *agg, Plan *owner, List *keys);

#endif /* CASEOPT_CASE_AGG_INPUT_H */
