/*
 * deform.c
 *		Taking a batch of heap tuples apart, a column at a time.
 *
 * Working by column makes each decision about length, alignment and nulls
 * once for the batch, and leaves loops without branches.  An attribute of
 * fixed length moves all rows on by the same distance, so stepping over one
 * touches only the rows where it is null.  Attributes after the filter's are
 * read only for the rows that passed it.
 */
#include "postgres.h"

#include "access/tupmacs.h"
#include "port/pg_bswap.h"

#include "case/batch/deform.h"
#include "compat.h"

void
deform_start(Deformer *deformer, int nrows)
{
	int natts = deformer->natts;

	deformer->irregular = NO_ROWS;
	for (int first = 0; first < nrows; first += WORD_ROWS)
	{
		uint64 irregular = 0;

		for (int row = Min(first + WORD_ROWS, nrows) - 1; row >= first; row--)
		{
			HeapTupleHeader tuple = deformer->tuples[row];

			irregular = irregular << 1 | ((tuple->t_infomask & HEAP_HASNULL) != 0) |
						(HeapTupleHeaderGetNatts(tuple) < natts);
			deformer->cursors[row] = (const char *) tuple + tuple->t_hoff;
		}
		deformer->irregular[first / WORD_ROWS] = irregular;
	}
	deformer->next = 0;
	deformer->offset = 0;
	deformer->alignment = MAXIMUM_ALIGNOF;
}

/* Collects the bitmap byte for the next eight attributes.  One that a row lacks counts as null. */
static void
read_bitmaps(Deformer *deformer, const Mask *live)
{
	Mask rows = *live & deformer->irregular;
	int first = deformer->next;
	uint8 every_row = 0xFF;

	memset(deformer->stored, 0xFF, BATCH_ROWS);
	foreach_row(row, rows)
	{
		HeapTupleHeader tuple = deformer->tuples[row];
		int count = HeapTupleHeaderGetNatts(tuple) - first;
		uint8 stored = count >= 8 ? 0xFF : (1 << Max(count, 0)) - 1;

		if (count > 0 && (tuple->t_infomask & HEAP_HASNULL))
			stored &= tuple->t_bits[first / 8];
		deformer->stored[row] = stored;
		every_row &= stored;
	}
	deformer->stored_in_every_row = every_row;
}

/* The rows that hold no bytes for the next attribute. */
static void
find_absent(const Deformer *deformer, Mask *absent)
{
	int bit = deformer->next % 8;

	*absent = NO_ROWS;
	if (deformer->stored_in_every_row & (1 << bit))
		return;

	for (int word = 0; word < MASK_WORDS; word++)
	{
		uint64 stored = 0;

		for (int row = 0; row < WORD_ROWS; row += 8)
		{
			uint64 bytes;

			memcpy(&bytes, &deformer->stored[word * WORD_ROWS + row], sizeof(bytes));
#ifdef WORDS_BIGENDIAN
			bytes = pg_bswap64(bytes);
#endif
			/* The product gathers the lowest bit of each byte in its top byte. */
			bytes = (bytes >> bit) & UINT64CONST(0x0101010101010101);
			stored |= (bytes * UINT64CONST(0x0102040810204080)) >> 56 << row;
		}
		(*absent)[word] = ~stored;
	}
}

/* The alignment of a multiple of "alignment" after it moves by "distance". */
static inline int
alignment_after(int alignment, int distance)
{
	int both = alignment | distance;

	return both & -both;
}

#define GATHER(expression) \
	foreach_row(row, *rows) \
	{ \
		const char *value = cursors[row] + offset; \
\
		values[row] = (expression); \
	}

static void
gather_fixed(const Deformer *deformer, Column *column, const Mask *rows)
{
	const char *const *cursors = deformer->cursors;
	int64 *values = column->values;
	int offset = deformer->offset;

	switch (column->typbyval ? column->typlen : 0)
	{
		case sizeof(int8):
			GATHER(word_from_datum(CharGetDatum(*value), sizeof(int8), true));
			break;
		case sizeof(int16):
			GATHER(*(const int16 *) value);
			break;
		case sizeof(int32):
			GATHER(*(const int32 *) value);
			break;
		case sizeof(int64):
			GATHER(*(const int64 *) value);
			break;
		default:
			GATHER((int64) PointerGetDatum(value));
			break;
	}
}

static void
step_fixed(Deformer *deformer, Form_pg_attribute attribute, Column *column, const Mask *present,
		   const Mask *absent)
{
	const char **cursors = deformer->cursors;
	int alignment = (int) att_align_nominal(1, attribute->attalign);
	bool any_absent = !mask_is_empty(absent);
	int start = deformer->offset;

	/* Where the padding differs from row to row, it goes into the cursors. */
	if (alignment > deformer->alignment)
	{
		foreach_row(row, *present)
		{
			cursors[row] = (const char *) TYPEALIGN(alignment, cursors[row] + start);
		}
		foreach_row(row, *absent)
		{
			cursors[row] += start;
		}
		deformer->alignment = any_absent ? alignment_after(deformer->alignment, start) : alignment;
		start = 0;
	}

	deformer->offset = (int) TYPEALIGN(alignment, start);
	if (column != NULL)
		gather_fixed(deformer, column, present);
	deformer->offset += attribute->attlen;

	if (any_absent)
	{
		int distance = deformer->offset - start;

		foreach_row(row, *absent)
		{
			cursors[row] -= distance;
		}
		deformer->alignment = alignment_after(deformer->alignment, distance);
	}
}

static void
step_variable(Deformer *deformer, Form_pg_attribute attribute, Column *column, const Mask *present)
{
	const char **cursors = deformer->cursors;
	int64 *values = column != NULL ? column->values : NULL;
	int alignment = (int) att_align_nominal(1, attribute->attalign);
	int length = attribute->attlen;
	int offset = deformer->offset;

	foreach_row(row, *present)
	{
		const char *value = cursors[row] + offset;
		Size size;

		if (likely(length == -1 && VARATT_IS_1B(value) && !VARATT_IS_1B_E(value)))
			size = VARSIZE_1B(value);
		else
		{
			if (length != -1 || !VARATT_NOT_PAD_BYTE(value))
				value = (const char *) TYPEALIGN(alignment, value);
			size = length == -1 ? VARSIZE_ANY(value) : strlen(value) + 1;
		}
		if (values != NULL)
			values[row] = (int64) PointerGetDatum(value);
		cursors[row] = value + size - offset;
	}
	deformer->alignment = 1;
}

/* A row older than the attribute has the default that the attribute was added with. */
static void
fill_missing(const Deformer *deformer, Column *column, const Mask *absent)
{
	bool isnull;
	Datum value = getmissingattr(deformer->desc, deformer->next + 1, &isnull);

	if (isnull)
		return;
	foreach_row(row, *absent)
	{
		if (HeapTupleHeaderGetNatts(deformer->tuples[row]) <= deformer->next)
		{
			column->values[row] = word_from_datum(value, column->typlen, column->typbyval);
			mask_remove(&column->nulls, row);
		}
	}
}

void
deform_through(Deformer *deformer, const Column *column, const Mask *live)
{
	for (; !column->loaded; deformer->next++)
	{
		Form_pg_attribute attribute = TupleDescAttr(deformer->desc, deformer->next);
		Column *target = deformer->columns[deformer->next];
		Mask absent;
		Mask present;

		if (deformer->next % 8 == 0)
			read_bitmaps(deformer, live);
		find_absent(deformer, &absent);
		absent &= *live;
		present = *live & ~absent;

		if (attribute->attlen > 0)
			step_fixed(deformer, attribute, target, &present, &absent);
		else
			step_variable(deformer, attribute, target, &present);

		if (target != NULL)
		{
			target->nulls = absent;
			target->loaded = true;
			if (attribute->atthasmissing)
				fill_missing(deformer, target, &absent);
		}
	}
}
