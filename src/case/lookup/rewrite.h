/*
 * rewrite.h
 *		Replacing long CASEs in a finished plan by hash lookups.
 */
#ifndef CASEOPT_LOOKUP_REWRITE_H
#define CASEOPT_LOOKUP_REWRITE_H

#include "nodes/plannodes.h"

extern void lookup_rewrite_plan(PlannedStmt *stmt);

#endif /* CASEOPT_LOOKUP_REWRITE_H */
