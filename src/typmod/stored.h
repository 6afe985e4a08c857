/*
 * stored.h
 *		Typmods for the columns of new views, materialized views and tables.
 */
#ifndef CASEOPT_TYPMOD_STORED_H
#define CASEOPT_TYPMOD_STORED_H

#include "nodes/parsenodes.h"

/* Puts casts on the analyzed query of CREATE VIEW. */
extern void label_view(Query *query, const ViewStmt *stmt);

/* These return the Labels for the rows from which the new relation takes its columns. */
extern List *label_table_as(CreateTableAsStmt *stmt);
extern List *label_table_as_execute(const char *prepared_name);

#endif /* CASEOPT_TYPMOD_STORED_H */
