/*
 * conditional.h
 *		Turning a filter on a CASE or COALESCE into conditions on what is inside.
 */
#ifndef CASEOPT_CONDITIONAL_H
#define CASEOPT_CONDITIONAL_H

#include "nodes/pathnodes.h"

#include "common/reason.h"

/*
 * The CASE, COALESCE or NULLIF over columns of the relation whose value the
 * clause tests, or NULL.
 */
extern Expr *conditional_in(PlannerInfo *root, Index relid, Expr *clause);

/*
 * A condition without the conditional that is true wherever "filter" is, and
 * if *exact, nowhere else.  It has lost the order of evaluation that the
 * conditional had.  Returns NULL, and sets *why_not, if there is none.
 */
extern Expr *conditional_expand(PlannerInfo *root, Index relid, Expr *filter, Expr *conditional,
								bool *exact, Reason *why_not);

#endif /* CASEOPT_CONDITIONAL_H */
