/*
 * count_calls.h
 *		Timing a statement's execution, and counting it when it has finished.
 */
#ifndef CASEOPT_TRACK_COUNT_CALLS_H
#define CASEOPT_TRACK_COUNT_CALLS_H

#include "access/parallel.h"
#include "executor/execdesc.h"

#include "common/extension.h"
#include "common/settings.h"

/* A parallel worker's share is in its leader's time.  This needs a transaction. */
static inline bool
calls_are_counted(void)
{
	return unlikely(caseopt_track | caseopt_observe) && caseopt_max_statements > 0 &&
		   !IsParallelWorker() && extension_is_updated();
}

/* Call this after the executor has started.  "enclosed" says that another hook is still to act. */
extern void count_call(QueryDesc *query, int eflags, bool enclosed);

#endif /* CASEOPT_TRACK_COUNT_CALLS_H */
