/*
 * deform.h
 *		Taking a batch of heap tuples apart, a column at a time.
 */
#ifndef CASEOPT_CASE_DEFORM_H
#define CASEOPT_CASE_DEFORM_H

#include "access/htup_details.h"

#include "case/batch/source.h"

typedef struct Deformer
{
	TupleDesc desc;
	Column **columns; /* for each attribute, where it goes, or NULL */
	int natts;		  /* up to the last attribute that goes somewhere */

	/* The caller fills this and calls deform_start(). */
	HeapTupleHeader tuples[BATCH_ROWS];

	/*
	 * In each row, attribute "next" starts at cursors[row] + offset, padding
	 * aside.  Every cursor is a multiple of "alignment".
	 */
	int next;
	int offset;
	int alignment;
	const char *cursors[BATCH_ROWS];

	Mask irregular;			   /* rows with a null bitmap, or with fewer than natts attributes */
	uint8 stored[BATCH_ROWS];  /* the byte of each row's bitmap that covers "next" */
	uint8 stored_in_every_row; /* the AND of those */
} Deformer;

extern void deform_start(Deformer *deformer, int nrows);

/* Loads the columns up to this one, for rows that have been live at every call. */
extern void deform_through(Deformer *deformer, const Column *column, const Mask *live);

#endif /* CASEOPT_CASE_DEFORM_H */
