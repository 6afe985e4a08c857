/*
 * query_ids.h
 *		Query ids, and which statements keep stock's plan.
 */
#ifndef CASEOPT_QUERY_IDS_H
#define CASEOPT_QUERY_IDS_H

#include "common/reason.h"
#include "common/settings.h"

/* The value of caseopt.skip_queries. */
typedef struct SkipList
{
	int count;
	uint64 ids[FLEXIBLE_ARRAY_MEMBER]; /* sorted */
} SkipList;

/* NULL while it is empty. */
extern const SkipList *skip_list;

extern void skip_queries_define(void);
extern bool skip_list_contains(uint64 query_id);

/* Has the server compute query ids from now on, unless compute_query_id is off. */
extern void query_ids_enable(void);

static inline bool
query_is_skipped(uint64 query_id)
{
	return unlikely(skip_list != NULL) && skip_list_contains(query_id);
}

/* Why the settings keep caseopt out of this statement's plan, or REASON_NONE. */
static inline Reason
reason_to_stand_aside(uint64 query_id)
{
	if (!caseopt_enabled)
		return REASON_DISABLED;
	if (query_is_skipped(query_id))
		return REASON_SKIPPED;
	return caseopt_observe ? REASON_OBSERVED : REASON_NONE;
}

#endif /* CASEOPT_QUERY_IDS_H */
