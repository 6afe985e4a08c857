/*
 * plan_tree.h
 *		Where a node of a finished plan has its children and its expressions.
 */
#ifndef CASEOPT_PLAN_TREE_H
#define CASEOPT_PLAN_TREE_H

#include "nodes/plannodes.h"

/* Gets the address of the pointer to a node, so that it can replace the node. */
typedef void (*PlanVisitor)(Plan **link, void *context);

/* Visits the top of the main plan and of each subplan. */
extern void plan_visit_roots(PlannedStmt *stmt, PlanVisitor visitor, void *context);

/* Visits the direct children of a node. */
extern void plan_visit_children(Plan *plan, PlanVisitor visitor, void *context);

/* What a node does with the expressions in one of its fields. */
typedef enum FieldUse
{
	FIELD_PROJECTION, /* evaluates them for each row that it returns, aggregates or writes */
	FIELD_TEST,		  /* for each row that it looks at */
	FIELD_ONCE,		  /* once for a scan */
	FIELD_AS_PLANNED  /* not to be rewritten: index and merge conditions, the rows of VALUES */
} FieldUse;

/* The target list and the filter, which come first. */
#define PLAN_COMMON_FIELDS 2

typedef struct PlanExpressions
{
	int count;
	struct
	{
		Node **field; /* an expression, a list of them, or NULL */
		FieldUse use;
	} items[8];
} PlanExpressions;

/*
 * Points to the fields of a node that hold expressions.  That is all of them
 * for a join, a Hash or a Result.  Of an index condition it is one form, and
 * what only prepares a scan, such as a LIMIT or a window's frame, is left out.
 */
extern void plan_expressions(Plan *plan, PlanExpressions *fields);

/*
 * Does an extension execute this node?  It may rely on anything about the nodes
 * below it, such as their being scans, so those may be read but not changed.
 */
static inline bool
plan_is_extension(const Plan *plan)
{
	return IsA(plan, CustomScan) || IsA(plan, ForeignScan);
}

#endif /* CASEOPT_PLAN_TREE_H */
