/*
 * cast.h
 *		Putting a real cast on an output column, as the user could have written it.
 */
#ifndef CASEOPT_TYPMOD_CAST_H
#define CASEOPT_TYPMOD_CAST_H

#include "nodes/parsenodes.h"

#include "typmod/literal_fit.h"

extern bool is_cast_call(const FuncExpr *call);

/* expr::type(typmod) */
extern Node *cast_expression(Node *expr, Oid type, int32 typmod);

/* What such a cast applies to, or NULL for any other node. */
extern Node *length_cast_argument(Node *node);

/* Whether the planner drops the cast, as it does for most that only widen.  Folding may raise. */
extern bool cast_folds_away(Node *expr, int32 typmod);

/* An invisible node that only asserts the typmod, and costs nothing to run. */
extern RelabelType *relabel_expression(Node *expr, int32 typmod);

/* For a column whose arms fit the typmod.  Returns false, and changes nothing, if it is unsafe. */
extern bool cast_column(Query *query, TargetEntry *column, int32 typmod, Fit fit);

#endif /* CASEOPT_TYPMOD_CAST_H */
