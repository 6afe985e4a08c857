/*
 * spill.h
 *		Setting aside the rows whose groups do not fit in memory.
 */
#ifndef CASEOPT_CASE_SPILL_H
#define CASEOPT_CASE_SPILL_H

#include "case/agg/field.h"

/* A table leaves this part of its memory, one in so many, for the buffers of a spill. */
#define SPILL_SHARE 8

typedef struct Spill Spill;

/*
 * Rows are taken from these fields, and read back into them.  The spill lives
 * in the current memory context, and its buffers take about "buffer_bytes".
 */
extern Spill *spill_create(Field *fields, int nfields, Program *program, Size buffer_bytes);

/* Rows with one hash end up in one partition, in their order. */
extern void spill_write(Spill *spill, const Mask *rows, const uint32 *hashes);

/*
 * Goes on to a partition that has not been read, or returns false if there is
 * none.  Rows that are written while it is read make new partitions.
 */
extern bool spill_next_partition(Spill *spill);

/* Starts a batch of the program with the partition's next rows.  Returns false at its end. */
extern bool spill_read(Spill *spill, Mask *rows);

/* How much has been written since the last call. */
extern uint64 spill_take_bytes(Spill *spill);

/* Drops the rows that are left.  That must be done in the end, unless there is an error. */
extern void spill_reset(Spill *spill);

#endif /* CASEOPT_CASE_SPILL_H */
