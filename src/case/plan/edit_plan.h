/*
 * edit_plan.h
 *		Putting the CASE nodes into a finished plan.
 *
 * These edit the plan in place, and allocate in the current memory context,
 * which must be the plan's.  Whether a node may go somewhere is for
 * judge_scan.h and judge_agg.h to say.
 */
#ifndef CASEOPT_EDIT_PLAN_H
#define CASEOPT_EDIT_PLAN_H

#include "case/plan/place.h"

/* These take the link to a Seq Scan and to an Aggregate, may replace it, and record a decision. */
extern void place_case_scan(const Place *place, Plan **link);
extern void place_case_agg(const Place *place, Plan **link);

/* May replace the join's outer child, whose place is given, and renumber the Vars for it. */
extern void place_join_scan(const Place *place, HashJoin *join);

/* Gives a CaseProbe to those inputs of a CaseAgg or a CaseProbe that are suitable Hash Joins. */
extern void place_batch_joins(const Place *place, CustomScan *reader);

/* Renumbers a join's outer Vars, and returns the entries of "outer_list" that they stand for. */
extern List *narrow_join(HashJoin *join, List *outer_list);

/*
 * Returns a node above "child", for the caller to link into the plan.  It has
 * the estimates and parameters of "like", and returns its outputs as they are.
 */
extern Plan *make_case_node(const Place *place, const CustomScanMethods *methods, const Plan *like,
							Plan *child, List *outputs, const NodeOptions *options);

/* For a node that has got "from" as its child, or has taken over some of its work. */
extern void plan_adopt_params(Plan *plan, const Plan *from);

/* Moves the InitPlans of "from" to a node above it, or to the one that replaces it. */
extern void plan_adopt_initplans(Plan *plan, Plan *from);

#ifdef USE_ASSERT_CHECKING
extern bool case_node_ids_are_unique(PlannedStmt *stmt);
#endif

#endif /* CASEOPT_EDIT_PLAN_H */
