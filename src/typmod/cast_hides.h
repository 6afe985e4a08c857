/*
 * cast_hides.h
 *		Whether a cast on a view's column would cost its readers a plan.
 */
#ifndef CASEOPT_TYPMOD_CAST_HIDES_H
#define CASEOPT_TYPMOD_CAST_HIDES_H

#include "nodes/parsenodes.h"

/* Changes nothing.  Reads the catalogs for every table and partition behind the column. */
extern bool cast_would_hide(Query *query, const TargetEntry *column, int32 typmod);

#endif /* CASEOPT_TYPMOD_CAST_HIDES_H */
