/*
 * source.h
 *		Where batches come from: the child plan's rows, held as columns.
 */
#ifndef CASEOPT_CASE_SOURCE_H
#define CASEOPT_CASE_SOURCE_H

#include "nodes/execnodes.h"

#include "case/batch/mask.h"

/*
 * A value is held in a word: its Datum, sign-extended from the type's length.
 * So integers, dates and times of any width compare as int64.
 */
static inline int64
word_from_datum(Datum value, int typlen, bool typbyval)
{
	if (!typbyval || typlen == sizeof(int64))
		return (int64) value;
	if (typlen == sizeof(int32))
		return DatumGetInt32(value);
	return typlen == sizeof(int16) ? DatumGetInt16(value) : (DatumGetUInt8(value) ^ 0x80) - 0x80;
}

/* One entry of the child's target list.  Once loaded, it is valid for the live rows. */
typedef struct Column
{
	int index; /* in that target list, from 0 */
	int16 typlen;
	bool typbyval;
	bool loaded;
	Mask nulls;
	int64 values[BATCH_ROWS];
} Column;

typedef struct Source Source;

struct Source
{
	/* Reads the next batch.  Not called again once it has returned false. */
	bool (*next)(Source *source);

	/* Loads a column that next() left for later. */
	void (*load)(Source *source, Column *column);

	/* Gives up what memory contexts do not.  May be NULL. */
	void (*close)(Source *source);

	List *columns; /* the ones that the node uses */

	int nrows;
	Mask live;			   /* the reader removes the rows that it has no more use for */
	ItemPointerData *tids; /* of each row, from a heap source that streams */
};

/*
 * Drives a Seq Scan's own scan of a heap table, and leaves the filter and the
 * projection undone.  The target list must hold plain columns.  A source that
 * "streams" serves a reader that may stop at any row.
 */
extern Source *heap_source_open(SeqScanState *scan, List *columns, bool streams);

/* Pulls rows from any plan, at most "batch_rows" ahead of the reader. */
extern Source *row_source_open(PlanState *child, List *columns, int batch_rows);

static inline void
source_load(Source *source, Column *column)
{
	if (!column->loaded)
		source->load(source, column);
}

#endif /* CASEOPT_CASE_SOURCE_H */
