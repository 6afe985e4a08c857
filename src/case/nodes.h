/*
 * nodes.h
 *		Putting CaseScan and CaseAgg into a finished plan.
 */
#ifndef CASEOPT_CASE_NODES_H
#define CASEOPT_CASE_NODES_H

#include "nodes/plannodes.h"

extern void case_nodes_init(void);
extern void case_nodes_insert(PlannedStmt *stmt, int cursor_options);

#endif /* CASEOPT_CASE_NODES_H */
