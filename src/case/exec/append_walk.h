/*
 * append_walk.h
 *		Having an Append say which child is next, instead of reading it.
 */
#ifndef CASEOPT_APPEND_WALK_H
#define CASEOPT_APPEND_WALK_H

#include "nodes/execnodes.h"

typedef struct AppendWalk AppendWalk;

/* Takes an Append without asynchronous children, at the start of its scan. */
extern AppendWalk *append_walk_start(AppendState *append);

/* Returns NULL at the end.  The caller must have read all of the previous child. */
extern PlanState *append_walk_next(AppendWalk *walk);

#endif /* CASEOPT_APPEND_WALK_H */
