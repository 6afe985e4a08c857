/*
 * replace_view.h
 *		Keeping typmods that nobody declared from failing CREATE OR REPLACE VIEW.
 */
#ifndef CASEOPT_TYPMOD_REPLACE_VIEW_H
#define CASEOPT_TYPMOD_REPLACE_VIEW_H

#include "nodes/parsenodes.h"

/* The view that the statement replaces, now locked, or InvalidOid. */
extern Oid replaced_view(Query *query, const ViewStmt *stmt);

/* For a column that the old view has too.  May give the query a new target list. */
extern void replace_view_column(Query *query, AttrNumber number, Oid view);

#endif /* CASEOPT_TYPMOD_REPLACE_VIEW_H */
