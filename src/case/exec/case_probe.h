/*
 * case_probe.h
 *		What a CaseProbe hands to the source that reads its join.
 */
#ifndef CASEOPT_CASE_PROBE_H
#define CASEOPT_CASE_PROBE_H

#include "case/exec/case_node.h"
#include "case/join/join_table.h"

/* Outer rows that have passed their filter.  All of it lasts until the next batch. */
typedef struct ProbeBatch
{
	Source *source;		/* whose live rows they are */
	Column **columns;	/* of that source, for each entry of the node's target list */
	const int64 **keys; /* the words of each */
	Mask keyed;			/* the rows in which no key is NULL */
} ProbeBatch;

/* Starts a scan of the join above the node, by "reader". */
extern void case_probe_attach(CaseNode *node, HashJoinState *join, const Source *reader);

/*
 * Call this whenever the stock join has returned.  If there is a table, the
 * join has not ended but been suspended, and its remaining outer rows are for
 * case_probe_next_batch().  The table lasts until the end of those.
 */
extern JoinTable *case_probe_take_table(CaseNode *node);

/* Returns NULL at the end. */
extern const ProbeBatch *case_probe_next_batch(CaseNode *node);

#endif /* CASEOPT_CASE_PROBE_H */
