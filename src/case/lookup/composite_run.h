/*
 * composite_run.h
 *		Runs of arms whose keys have several columns.
 */
#ifndef CASEOPT_COMPOSITE_RUN_H
#define CASEOPT_COMPOSITE_RUN_H

#include "case/lookup/arm_runs.h"

/*
 * The run that starts at arm *next, or NULL.  Either way *next moves past the
 * arms that have such keys on the same columns.
 */
extern LookupRun *composite_run(const CaseExpr *expr, int *next);

/* Is this CASE a part of such a run's operand, and so not one that the query has? */
extern bool case_is_numbering(const CaseExpr *expr);

#endif /* CASEOPT_COMPOSITE_RUN_H */
