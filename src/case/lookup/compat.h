/*
 * compat.h
 *		The differences between PostgreSQL versions that the lookup meets.
 */
#ifndef CASEOPT_LOOKUP_COMPAT_H
#define CASEOPT_LOOKUP_COMPAT_H

/* The lists of MERGE's expressions in a ModifyTable. */
#if PG_VERSION_NUM >= 150000
#define merge_actions_of(modify) (&(modify)->mergeActionLists)
#else
#define merge_actions_of(modify) NULL
#endif

#if PG_VERSION_NUM >= 170000
#define merge_join_conditions_of(modify) (&(modify)->mergeJoinConditions)
#else
#define merge_join_conditions_of(modify) NULL
#endif

#endif /* CASEOPT_LOOKUP_COMPAT_H */
