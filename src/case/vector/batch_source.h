/*
 * batch_source.h
 *		Where batches come from: the child plan's rows, held as columns.
 */
#ifndef CASEOPT_BATCH_SOURCE_H
#define CASEOPT_BATCH_SOURCE_H

#include "nodes/execnodes.h"

#include "case/vector/column.h"

typedef struct Source Source;

struct Source
{
	/* Reads the next batch, which ends the last one's values.  Not called again after false. */
	bool (*next)(Source *source);

	/* Makes all rows of the batch live again.  Only a heap source can. */
	void (*restart)(Source *source);

	/* Loads a column that next() left for later. */
	void (*load)(Source *source, Column *column);

	/* Gives up what memory contexts do not.  May be NULL. */
	void (*close)(Source *source);

	List *columns; /* the ones that the node uses */

	/* Set by a reader that may want only one more row: no other may raise an error. */
	bool peeking;

	int nrows;
	Mask live;			   /* the reader removes the rows that it has no more use for */
	ItemPointerData *tids; /* of each row, if a heap source was asked for them */
};

static inline void
source_load(Source *source, Column *column)
{
	if (!column->loaded)
		source->load(source, column);
}

#endif /* CASEOPT_BATCH_SOURCE_H */
