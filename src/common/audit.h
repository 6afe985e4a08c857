/*
 * audit.h
 *		Showing auditing and access control extensions the query that was sent.
 */
#ifndef CASEOPT_AUDIT_H
#define CASEOPT_AUDIT_H

#include "executor/executor.h"

/* The filter must come before the hooks of libraries that load later, so statements install it. */
extern void audit_filter_calls(void);

/* Calls start(), hiding the table that extension_is_locked_by() finds.  The plan is not changed. */
extern void audit_start_executor(ExecutorStart_hook_type start, QueryDesc *query, int eflags);

#endif /* CASEOPT_AUDIT_H */
