/*
 * cursor.h
 *		What a cursor can do, which depends on its plan.
 */
#ifndef CASEOPT_CURSOR_H
#define CASEOPT_CURSOR_H

#include "nodes/parsenodes.h"
#include "nodes/plannodes.h"

static inline bool
options_declare_cursor(int cursor_options)
{
	return (cursor_options & CURSOR_OPT_FAST_PLAN) != 0;
}

/* Could WHERE CURRENT OF refer to it?  That raises an error for a table that it does not scan. */
static inline bool
cursor_may_be_updated(const Query *query, int cursor_options)
{
	return options_declare_cursor(cursor_options) && !query->hasAggs;
}

/* Can a cursor with the first plan do all that it could with the second? */
extern bool cursor_can_do_as_much(PlannedStmt *stmt, PlannedStmt *stock, int cursor_options);

#endif /* CASEOPT_CURSOR_H */
