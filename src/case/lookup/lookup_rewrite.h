/*
 * lookup_rewrite.h
 *		Rewriting an expression so that the interpreter looks up its long CASEs.
 */
#ifndef CASEOPT_LOOKUP_REWRITE_H
#define CASEOPT_LOOKUP_REWRITE_H

#include <float.h>

#include "nodes/plannodes.h"

#define LOOKUP_MANY_ROWS DBL_MAX

typedef struct LookupRewrite
{
	/* The node whose Vars the expression uses.  If plan is NULL, no decision is recorded. */
	PlannedStmt *stmt;
	Plan *plan;

	double rows;	/* how often the expression is evaluated, or LOOKUP_MANY_ROWS */
	int64 replaced; /* grows by the comparisons that lookups take over */
} LookupRewrite;

/*
 * Takes an expression of a finished plan, or a list of them, and does not
 * change it.  Returns an equivalent with the same type, typmod and collation,
 * or the argument itself if no lookup pays.
 *
 * The result is for ExecInitExpr() and its kin alone.  A rewritten CASE must
 * be evaluated whole for one row before the next.
 */
extern Node *lookup_rewrite_expression(Node *expr, LookupRewrite *rewrite);

#endif /* CASEOPT_LOOKUP_REWRITE_H */
