/*
 * deform.h
 *		Taking a batch of heap tuples apart, a column at a time.
 */
#ifndef CASEOPT_DEFORM_H
#define CASEOPT_DEFORM_H

#include "access/htup_details.h"

#include "case/vector/column.h"

/* The smallest cache line that matters. */
#define LINE_BYTES 64

typedef struct StoredAttribute
{
	Column *column; /* where it goes, or NULL */
	int16 length;
	int16 alignment;
} StoredAttribute;

typedef struct RowList
{
	int count;
	uint16 rows[BATCH_ROWS];
} RowList;

typedef struct Deformer
{
	TupleDesc desc;
	StoredAttribute *attributes;
	int natts; /* up to the last attribute that goes somewhere */

	/* The caller fills this and calls deform_start(). */
	HeapTupleHeader tuples[BATCH_ROWS];

	/* The live rows, and those of them with a null bitmap or with fewer than natts attributes. */
	Mask listed;
	RowList live;
	RowList irregular;

	/*
	 * In each row, attribute "next" starts at cursors[row] + offset, padding
	 * aside.  Every cursor is a multiple of "alignment".
	 */
	int next;
	int offset;
	int alignment;
	const char *cursors[BATCH_ROWS];

	/* Of the 64 attributes that "next" is among, those that take bytes in the row. */
	uint64 stored[BATCH_ROWS];
	uint64 stored_in_every_row;
	uint64 stored_in_any_row;
} Deformer;

/* Sets up a zeroed Deformer, and then gives it each attribute that is to be loaded. */
extern void deform_init(Deformer *deformer, TupleDesc desc);
extern void deform_into(Deformer *deformer, AttrNumber attno, Column *column);

/* Starts on the first "nrows" tuples, whose pages must stay pinned while columns are in use. */
extern void deform_start(Deformer *deformer, int nrows);

/* Loads the columns up to this one, for rows that have been live at every call. */
extern void deform_through(Deformer *deformer, const Column *column, const Mask *live);

#endif /* CASEOPT_DEFORM_H */
