/*
 * group_key.h
 *		Putting a cast on an output column that is a GROUP BY key.
 */
#ifndef CASEOPT_TYPMOD_GROUP_KEY_H
#define CASEOPT_TYPMOD_GROUP_KEY_H

#include "nodes/parsenodes.h"

/* For a cast that changes no value, in a query without grouping sets.  The second edits it. */
extern bool can_cast_group_key(Query *query, const TargetEntry *column, int32 typmod);
extern void cast_group_key(Query *query, TargetEntry *column, int32 typmod);

#endif /* CASEOPT_TYPMOD_GROUP_KEY_H */
