/*
 * row_estimate.h
 *		How many rows pass a table's filters, once it has ranges.
 */
#ifndef CASEOPT_ROW_ESTIMATE_H
#define CASEOPT_ROW_ESTIMATE_H

#include "range/place/filter_range.h"

/* A range and its originals pass the same rows, so only one of them may count. */
typedef struct RowEstimate
{
	List *ignored;		  /* RestrictInfos */
	Selectivity stand_in; /* for ranges whose own estimate is not trusted; starts at 1 */
	double stock_rows;
} RowEstimate;

/* Are the hints of a range a better guide to the rows than its originals? */
extern bool row_estimate_gains(PlannerInfo *root, const RelOptInfo *rel, const FilterRange *derived,
							   List *hints);

/* Both take RestrictInfos that are, or will be, among the table's baserestrictinfo. */
extern void row_estimate_count(PlannerInfo *root, RelOptInfo *rel, RowEstimate *estimate,
							   List *range);
extern void row_estimate_ignore(RowEstimate *estimate, List *clauses);

/* The originals count, although the range has replaced them. */
extern void row_estimate_keep(PlannerInfo *root, const RelOptInfo *rel, RowEstimate *estimate,
							  List *originals, List *range);

/* For one outer row, if there are join clauses. */
extern double row_estimate_rows(PlannerInfo *root, RelOptInfo *rel, const RowEstimate *estimate,
								List *join_clauses);

/* The fewest rows that an index finds for an equality among the table's filters, or infinity. */
extern double rows_through_index(PlannerInfo *root, RelOptInfo *rel);

#endif /* CASEOPT_ROW_ESTIMATE_H */
