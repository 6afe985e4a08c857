/*
 * sources.h
 *		The sources that a node can read an input through.
 *
 * A source lives in the current memory context, and fills the caller's Columns.
 * It has to be closed before that context is reset, unless by an error.
 */
#ifndef CASEOPT_SOURCES_H
#define CASEOPT_SOURCES_H

#include "case/vector/batch_source.h"

/*
 * Drives a Seq Scan's own scan of a heap table, and leaves the filter and the
 * projection undone.  The target list must hold plain columns.  A source that
 * "streams" serves a reader that may stop at any row.
 */
extern Source *heap_source_open(SeqScanState *scan, List *columns, bool streams, bool keeps_tids);

/* Pulls rows from any plan, at most "batch_rows" ahead of the reader. */
extern Source *row_source_open(PlanState *child, List *columns, int batch_rows);

/* Reads a Hash Join whose outer child is a CaseProbe.  Its target list must hold plain columns. */
extern Source *join_source_open(HashJoinState *join, List *columns);

#endif /* CASEOPT_SOURCES_H */
