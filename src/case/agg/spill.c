/*
 * spill.c
 *		Setting aside the rows whose groups do not fit in memory.
 *
 * As under a HashAggregate, they are divided by their hashes among temporary
 * files, each of which is later aggregated by itself.  What is written is the
 * computed keys and arguments, so nothing is evaluated twice.
 */
#include "postgres.h"

#include "access/detoast.h"
#include "common/hashfn.h"
#include "lib/stringinfo.h"
#include "storage/buffile.h"
#include "utils/datum.h"

#include "case/agg/spill.h"
#include "case/vector/decimal_word.h"
#include "common/compat.h"

#define MIN_PARTITIONS 4
#define MAX_PARTITIONS 32

/* A batch that is read ends early once its rows take this much. */
#define MAX_BATCH_BYTES 65536

/* A row is its length, one of these for each field, and then the values, each aligned. */
typedef enum Stored
{
	STORED_NULL,
	STORED_ZERO, /* which most of a pivot's values are */
	STORED_WORD,
	STORED_BYTES
} Stored;

typedef struct Partition
{
	BufFile *file;
	uint32 depth; /* how often its rows have been written */
} Partition;

struct Spill
{
	MemoryContext context;
	Program *program;
	Field *fields;
	int nfields;
	uint64 bytes;

	int npartitions;
	BufFile *writing[MAX_PARTITIONS];
	StringInfoData row;
	List *waiting; /* of Partitions */
	Partition reading;
	int64 *values; /* of the batch that has been read, a field after the other */
};

/* While some partitions are written, about as many wait, and each has a buffer. */
Spill *
spill_create(Field *fields, int nfields, Program *program, Size buffer_bytes)
{
	Spill *spill = palloc0(sizeof(Spill));

	spill->context = CurrentMemoryContext;
	spill->program = program;
	spill->fields = fields;
	spill->nfields = nfields;
	spill->npartitions =
		(int) Max(Min(buffer_bytes / (2 * BLCKSZ), MAX_PARTITIONS), MIN_PARTITIONS);
	initStringInfo(&spill->row);
	return spill;
}

static inline char *
extend_row(StringInfo row, Size size)
{
	char *start;

	size = MAXALIGN(size);
	if (unlikely(row->len + size >= (Size) row->maxlen))
		enlargeStringInfo(row, (int) size);
	start = row->data + row->len;
	row->len += (int) size;
	memset(start + size - MAXIMUM_ALIGNOF, 0, MAXIMUM_ALIGNOF);
	return start;
}

static Stored
store_bytes(StringInfo row, Datum value, int typlen)
{
	struct varlena *bytes = (struct varlena *) DatumGetPointer(value);
	Size size;

	if (typlen == -1 && VARATT_IS_EXTERNAL(bytes) && !VARATT_IS_EXTERNAL_ONDISK(bytes))
		bytes = detoast_external_attr(bytes);
	size = datumGetSize(PointerGetDatum(bytes), false, typlen);
	memcpy(extend_row(row, size), bytes, size);
	discard_garbage();
	return STORED_BYTES;
}

static inline Stored
store_field(Spill *spill, const Field *field, size_t row)
{
	int64 word;

	if (mask_has(&field->nulls, row) ||
		(field->filter != NULL && mask_has(&field->filter->nulls, row)))
		return STORED_NULL;
	if (field->form == FORM_MASK || (word = field->values[row]) == 0)
		return STORED_ZERO;
	if (field->form == FORM_DECIMAL && decimal_is_boxed(word))
		return store_bytes(&spill->row, decimal_to_numeric(spill->program, word), -1);
	if (field->form == FORM_DATUM && !field->typbyval)
		return store_bytes(&spill->row, (Datum) word, field->typlen);

	memcpy(extend_row(&spill->row, sizeof(word)), &word, sizeof(word));
	return STORED_WORD;
}

static BufFile *
file_for(Spill *spill, uint32 hash)
{
	uint64 mixed = murmurhash32(hash + murmurhash32(spill->reading.depth));
	BufFile **file = &spill->writing[mixed * spill->npartitions >> 32];

	if (unlikely(*file == NULL))
	{
		MemoryContext caller = MemoryContextSwitchTo(spill->context);

		*file = BufFileCreateTemp(false);
		MemoryContextSwitchTo(caller);
	}
	return *file;
}

void
spill_write(Spill *spill, const Mask *rows, const uint32 *hashes)
{
	StringInfo bytes = &spill->row;

	foreach_row(row, *rows)
	{
		bytes->len = 0;
		extend_row(bytes, sizeof(int) + spill->nfields);
		for (int i = 0; i < spill->nfields; i++)
		{
			Stored stored = store_field(spill, &spill->fields[i], row);

			bytes->data[sizeof(int) + i] = (char) stored;
		}
		memcpy(bytes->data, &bytes->len, sizeof(int));
		BufFileWrite(file_for(spill, hashes[row]), bytes->data, bytes->len);
		spill->bytes += bytes->len;
	}
}

/* Taking the newest first keeps few files open. */
static bool
next_file(Spill *spill)
{
	MemoryContext caller = MemoryContextSwitchTo(spill->context);

	for (int i = 0; i < spill->npartitions; i++)
	{
		Partition *written;

		if (spill->writing[i] == NULL)
			continue;
		written = palloc(sizeof(Partition));
		*written = (Partition){spill->writing[i], spill->reading.depth + 1};
		spill->waiting = lappend(spill->waiting, written);
		spill->writing[i] = NULL;
	}
	MemoryContextSwitchTo(caller);

	if (spill->reading.file != NULL)
		BufFileClose(spill->reading.file);
	spill->reading = (Partition){0};
	if (spill->waiting == NIL)
		return false;

	spill->reading = *(Partition *) llast(spill->waiting);
	pfree(llast(spill->waiting));
	spill->waiting = list_delete_last(spill->waiting);
	return true;
}

bool
spill_next_partition(Spill *spill)
{
	if (!next_file(spill))
		return false;
	if (BufFileSeek(spill->reading.file, 0, 0, SEEK_SET) != 0)
		ereport(ERROR, (errcode_for_file_access(),
						errmsg("could not rewind a temporary file of CaseAgg")));
	if (spill->values == NULL)
		spill->values =
			MemoryContextAllocZero(spill->context, spill->nfields * sizeof(int64[BATCH_ROWS]));
	return true;
}

static void
load_row(Spill *spill, const char *bytes, size_t row)
{
	const char *next = bytes + MAXALIGN(sizeof(int) + spill->nfields);

	for (int i = 0; i < spill->nfields; i++)
	{
		Field *field = &spill->fields[i];
		int64 *word = &spill->values[(Size) i * BATCH_ROWS + row];

		switch ((Stored) bytes[sizeof(int) + i])
		{
			case STORED_NULL:
				mask_add(&field->nulls, row);
				break;
			case STORED_ZERO:
				*word = 0;
				break;
			case STORED_WORD:
				memcpy(word, next, sizeof(*word));
				next += sizeof(*word);
				break;
			case STORED_BYTES:
				*word = field->form == FORM_DECIMAL
							? decimal_from_numeric(spill->program, PointerGetDatum(next))
							: (int64) PointerGetDatum(next);
				next += MAXALIGN(datumGetSize(PointerGetDatum(next), false, field->typlen));
				break;
		}
	}
}

/* Returns false at the end of the file. */
static bool
read_bytes(BufFile *file, void *target, Size size, bool may_end)
{
	Size found = BufFileRead(file, target, size);

	if (found != size && (found > 0 || !may_end))
		ereport(ERROR, (errcode(ERRCODE_DATA_CORRUPTED),
						errmsg("unexpected end of a temporary file of CaseAgg")));
	return found > 0;
}

bool
spill_read(Spill *spill, Mask *rows)
{
	BufFile *file = spill->reading.file;
	Size batch_bytes = 0;
	int nrows = 0;
	int length;

	CHECK_FOR_INTERRUPTS();
	program_start_batch(spill->program);
	for (int i = 0; i < spill->nfields; i++)
	{
		spill->fields[i].values = &spill->values[(Size) i * BATCH_ROWS];
		spill->fields[i].nulls = NO_ROWS;
	}

	while (nrows < BATCH_ROWS && batch_bytes < MAX_BATCH_BYTES &&
		   read_bytes(file, &length, sizeof(length), true))
	{
		char *bytes = MemoryContextAlloc(spill->program->batch_memory, length);

		read_bytes(file, bytes + sizeof(length), length - sizeof(length), false);
		load_row(spill, bytes, nrows++);
		batch_bytes += length;
	}

	*rows = ALL_ROWS;
	mask_keep_range(rows, 0, nrows);
	return nrows > 0;
}

uint64
spill_take_bytes(Spill *spill)
{
	uint64 bytes = spill->bytes;

	spill->bytes = 0;
	return bytes;
}

void
spill_reset(Spill *spill)
{
	while (next_file(spill))
		continue;
}
