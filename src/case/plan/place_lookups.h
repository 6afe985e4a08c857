/*
 * place_lookups.h
 *		Replacing long CASEs in a finished plan by hash lookups.
 */
#ifndef CASEOPT_PLACE_LOOKUPS_H
#define CASEOPT_PLACE_LOOKUPS_H

#include "nodes/plannodes.h"

/* Edits the plan in place, costs and JIT flags too.  The CASE nodes must be in it already. */
extern void lookup_rewrite_plan(PlannedStmt *stmt);

#endif /* CASEOPT_PLACE_LOOKUPS_H */
