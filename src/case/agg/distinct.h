/*
 * distinct.h
 *		Giving an aggregate with DISTINCT each value of a group once.
 */
#ifndef CASEOPT_CASE_DISTINCT_H
#define CASEOPT_CASE_DISTINCT_H

#include "case/agg/aggregates.h"

typedef struct Distinct Distinct;

/* It lives in the current memory context, and takes about "limit" bytes at most. */
extern Distinct *distinct_create(Accumulator *accumulator, bool has_groups, Size limit);

/* Like accumulator_advance(), but for values in FORM_DATUM.  Some may be left for later. */
extern void distinct_advance(Distinct *distinct, const Addends *addends, uint32 ngroups);

/* Adds those, once the groups have had all their rows. */
extern void distinct_finish(Distinct *distinct, uint32 ngroups);

/* How much has been written to disk since the last call. */
extern uint64 distinct_take_disk_bytes(Distinct *distinct);

/* Forgets the values.  That must be done in the end, unless there is an error. */
extern void distinct_reset(Distinct *distinct);

#endif /* CASEOPT_CASE_DISTINCT_H */
