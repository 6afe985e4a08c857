/*
 * results.h
 *		What an aggregate returns for a group: its value, or its state if it is partial.
 */
#ifndef CASEOPT_CASE_RESULTS_H
#define CASEOPT_CASE_RESULTS_H

#include "case/agg/aggregates.h"

/* Several can share an accumulator, as sum(x) and avg(x) do. */
typedef struct AggResult
{
	Accumulator *accumulator;
	bool (*shortcut)(Accumulator *accumulator, const Total *total, Datum *value);
	FmgrInfo function;		 /* the final or the serialization function */
	FunctionCallInfo fcinfo; /* NULL if there is neither */
	int16 typlen;
} AggResult;

/* Raises as an Aggregate does when it starts, if a function may not be executed. */
extern void agg_result_check_privileges(const Aggref *aggref);

extern void agg_result_init(AggResult *result, Aggref *aggref, Accumulator *accumulator);

/* The value is palloc'd, or lasts as long as the group. */
extern Datum agg_result_of(AggResult *result, uint32 group, bool *isnull);

#endif /* CASEOPT_CASE_RESULTS_H */
