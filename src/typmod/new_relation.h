/*
 * new_relation.h
 *		Typmods for the columns of new views, materialized views and tables.
 */
#ifndef CASEOPT_TYPMOD_NEW_RELATION_H
#define CASEOPT_TYPMOD_NEW_RELATION_H

#include "nodes/parsenodes.h"

/* Whether a new column of this type gets its typmod, under the present settings. */
extern bool keeps_typmod_of(Oid type);

/* Puts casts on the analyzed query of CREATE VIEW. */
extern void cast_view(Query *query, const ViewStmt *stmt);
extern void cast_view_column(Query *query, TargetEntry *column);

/*
 * These return the Labels for the rows from which the new relation takes its
 * columns.  The first may edit the statement.
 */
extern List *label_table_as(CreateTableAsStmt *stmt);
extern List *label_table_as_execute(const char *prepared_name);

#endif /* CASEOPT_TYPMOD_NEW_RELATION_H */
