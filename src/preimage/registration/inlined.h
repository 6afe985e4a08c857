/*
 * inlined.h
 *		Recognising a registered SQL function after the planner has inlined it.
 */
#ifndef CASEOPT_INLINED_H
#define CASEOPT_INLINED_H

#include "nodes/pathnodes.h"

typedef struct InlinedCalls InlinedCalls;

/* Takes note of a query's calls before it is planned.  NULL if no function can be concerned. */
extern InlinedCalls *inlined_note_calls(Query *parse);

/*
 * A copy of the clause with calls in the place of their bodies, or NULL if it
 * has none.  The copy means the same, but only the original matches an index.
 */
extern Expr *inlined_restore_calls(InlinedCalls *calls, PlannerInfo *root, Expr *clause);

#endif /* CASEOPT_INLINED_H */
