/*
 * place_nodes.h
 *		Putting CaseScan and CaseAgg into a finished plan.
 */
#ifndef CASEOPT_PLACE_NODES_H
#define CASEOPT_PLACE_NODES_H

#include "nodes/plannodes.h"

#include "common/steadiness.h"

/* Registers the nodes by name, which is how a parallel worker finds them. */
extern void case_nodes_init(void);

/* Edits the plan in place, and may lower its JIT flags.  "survey" is of its query. */
extern void case_nodes_insert(PlannedStmt *stmt, int cursor_options, StatementSurvey *survey);

#endif /* CASEOPT_PLACE_NODES_H */
