/*
 * judge_join.h
 *		Whether a Hash Join can be probed by the batch.
 */
#ifndef CASEOPT_JUDGE_JOIN_H
#define CASEOPT_JUDGE_JOIN_H

#include "case/plan/place.h"

/*
 * Takes an input of a CaseAgg or a CaseProbe, and changes neither.  Returns the
 * reason against a CaseProbe below it, or else sets the options of that node.
 */
extern Reason judge_join(const Place *place, const CustomScan *reader, HashJoin *join,
						 NodeOptions *options);

/*
 * For weighing a CaseAgg above any plan: what probing its joins by the batch
 * would gain at best, and the most rows that would be read for that.
 */
extern double batch_join_gain(const Place *place, Plan *plan);
extern double rows_probing(const Place *place, Plan *plan);

#endif /* CASEOPT_JUDGE_JOIN_H */
