/*
 * choice_node.h
 *		The plan node that takes an index or leaves it, once it knows the bounds.
 */
#ifndef CASEOPT_CHOICE_NODE_H
#define CASEOPT_CHOICE_NODE_H

#include "nodes/extensible.h"

/* Each scan tests this many values, which costs about as much as one index descent. */
#define CHOICE_SAMPLE_SIZE 32

/*
 * custom_plans holds the index scan and then the other one.  custom_exprs holds
 * the tests, with a CaseTestExpr for the column.  custom_private holds the
 * sample, as a list of Const, and how many of those may pass for the index.
 */
extern const CustomScanMethods choice_methods;

static inline bool
is_range_choice(const Plan *plan)
{
	return IsA(plan, CustomScan) && ((const CustomScan *) plan)->methods == &choice_methods;
}

/* The child to read in this scan, for a parent that does so itself. */
extern PlanState *choice_choose(CustomScanState *css);

#endif /* CASEOPT_CHOICE_NODE_H */
