/*
 * deform.c
 *		Taking a batch of heap tuples apart, a column at a time.
 *
 * Working by column makes each decision about length, alignment and nulls
 * once for the batch, and leaves loops without branches.  A run of attributes
 * of one fixed length moves all rows on by the same distance, less the nulls
 * that a row has in it, which one instruction counts.  An attribute that is
 * null in the whole batch costs nothing.  Attributes after the filter's are
 * read only for the rows that passed it.
 */
#include "postgres.h"

#include "access/tupmacs.h"
#include "port/pg_bswap.h"

#include "case/exec/deform.h"
#include "case/vector/simd.h"
#include "common/compat.h"

/* The attributes that a word of "stored" covers. */
#define WINDOW 64

#define foreach_listed(row, list) \
	for (size_t i_ = 0, count_ = (list).count, row; \
		 i_ < count_ && ((row) = (list).rows[i_], true); i_++)

void
deform_init(Deformer *deformer, TupleDesc desc)
{
	deformer->desc = desc;
	deformer->attributes = palloc(desc->natts * sizeof(StoredAttribute));
}

void
deform_into(Deformer *deformer, AttrNumber attno, Column *column)
{
	for (; deformer->natts < attno; deformer->natts++)
	{
		Form_pg_attribute attribute = TupleDescAttr(deformer->desc, deformer->natts);

		deformer->attributes[deformer->natts] =
			(StoredAttribute){.length = attribute->attlen,
							  .alignment = (int16) att_align_nominal(1, attribute->attalign)};
	}
	deformer->attributes[attno - 1].column = column;
}

void
deform_start(Deformer *deformer, int nrows)
{
	int natts = deformer->natts;
	int nirregular = 0;

	for (int row = 0; row < nrows && natts > 0; row++)
	{
		HeapTupleHeader tuple = deformer->tuples[row];

		deformer->cursors[row] = (const char *) tuple + tuple->t_hoff;
		deformer->stored[row] = PG_UINT64_MAX;
		deformer->live.rows[row] = deformer->irregular.rows[nirregular] = (uint16) row;
		nirregular +=
			((tuple->t_infomask & HEAP_HASNULL) != 0) | (HeapTupleHeaderGetNatts(tuple) < natts);
	}
	deformer->live.count = nrows;
	deformer->irregular.count = nirregular;
	deformer->listed = ALL_ROWS;
	mask_keep_range(&deformer->listed, 0, nrows);
	deformer->next = 0;
	deformer->offset = 0;
	deformer->alignment = MAXIMUM_ALIGNOF;
}

static void
keep_listed(RowList *list, const Mask *live)
{
	int count = 0;

	foreach_listed(row, *list)
	{
		list->rows[count] = (uint16) row;
		count += mask_has(live, row);
	}
	list->count = count;
}

/* The tuple's bits for the window that starts at "first".  An attribute that it lacks is null. */
static inline uint64
read_bitmap(HeapTupleHeader tuple, int first)
{
	int count = HeapTupleHeaderGetNatts(tuple) - first;
	uint64 stored = PG_UINT64_MAX;

	if (count <= 0)
		return 0;

	/* The header's padding completes a word of the bitmap that has more than its first byte. */
	StaticAssertStmt(SizeofHeapTupleHeader % sizeof(uint64) == 7, "the bitmap's place has changed");
	if ((tuple->t_infomask & HEAP_HASNULL) && count <= BITS_PER_BYTE)
		stored = tuple->t_bits[first / BITS_PER_BYTE];
	else if (tuple->t_infomask & HEAP_HASNULL)
	{
		memcpy(&stored, &tuple->t_bits[first / BITS_PER_BYTE], sizeof(stored));
#ifdef WORDS_BIGENDIAN
		stored = pg_bswap64(stored);
#endif
	}
	return count >= WINDOW ? stored : stored & ((UINT64CONST(1) << count) - 1);
}

/* For a new window, or for fewer rows. */
static void
survey_window(Deformer *deformer)
{
	bool is_new = deformer->next % WINDOW == 0;
	uint64 every = PG_UINT64_MAX;
	uint64 any = deformer->irregular.count < deformer->live.count ? PG_UINT64_MAX : 0;

	foreach_listed(row, deformer->irregular)
	{
		if (is_new)
			deformer->stored[row] = read_bitmap(deformer->tuples[row], deformer->next);
		every &= deformer->stored[row];
		any |= deformer->stored[row];
	}
	deformer->stored_in_every_row = every;
	deformer->stored_in_any_row = any;
}

static inline uint64
attribute_bit(int attribute)
{
	return UINT64CONST(1) << ((unsigned) attribute % WINDOW);
}

/* The alignment of a multiple of "alignment" after it moves by "distance". */
static inline int
alignment_after(int alignment, int distance)
{
	int both = alignment | distance;

	return both & -both;
}

/*
 * Moves "next" over a run of attributes that lie like an array, which ends at
 * one that is wanted.  Returns the bits of those that any row stores.
 */
static inline uint64
take_run(Deformer *deformer)
{
	const StoredAttribute *first = &deformer->attributes[deformer->next];
	uint64 run = attribute_bit(deformer->next);
	int last = deformer->next;

	while (deformer->attributes[last].column == NULL && (last + 1) % WINDOW != 0 &&
		   (first->length & (first->alignment - 1)) == 0)
	{
		const StoredAttribute *attribute = &deformer->attributes[last + 1];
		uint64 bit = attribute_bit(last + 1) & deformer->stored_in_any_row;

		if (bit != 0 &&
			(attribute->length != first->length || attribute->alignment != first->alignment))
			break;
		run |= bit;
		last++;
	}
	deformer->next = last;
	return run;
}

/* Where the padding before a run differs from row to row, it goes into the cursors. */
static inline void
align_cursors(Deformer *deformer, int alignment, uint64 run)
{
	const char **cursors = deformer->cursors;
	int offset = deformer->offset;

	if (run & deformer->stored_in_every_row)
	{
		foreach_listed(row, deformer->live)
		{
			cursors[row] = (const char *) TYPEALIGN(alignment, cursors[row] + offset);
		}
		deformer->alignment = alignment;
	}
	else
	{
		foreach_listed(row, deformer->live)
		{
			const char *cursor = cursors[row] + offset;
			uintptr_t padding = -(uintptr_t) cursor & (alignment - 1);

			cursors[row] = cursor + (padding & -(uintptr_t) ((deformer->stored[row] & run) != 0));
		}
		deformer->alignment = alignment_after(deformer->alignment, offset);
	}
	deformer->offset = 0;
}

static pg_attribute_always_inline void
pass_fixed(Deformer *deformer, const StoredAttribute *attribute, uint64 run)
{
	int length = attribute->length;
	int padding;

	if (attribute->alignment > deformer->alignment)
		align_cursors(deformer, attribute->alignment, run);
	padding = -deformer->offset & (attribute->alignment - 1);
	deformer->offset += padding + length * __builtin_popcountll(run);
	if ((run & ~deformer->stored_in_every_row) == 0)
		return;

	foreach_listed(row, deformer->irregular)
	{
		uint64 absent = run & ~deformer->stored[row];

		deformer->cursors[row] -=
			length * __builtin_popcountll(absent) + (padding & -(int) (absent == run));
	}
	deformer->alignment = alignment_after(deformer->alignment, length | padding);
}

#define GATHER(type) \
	foreach_listed(row, deformer->live) \
	{ \
		type value; \
\
		memcpy(&value, cursors[row] + offset, sizeof(type)); \
		values[row] = word_from_datum((Datum) value, sizeof(type), true); \
	}

/* Loads the attribute just passed.  Where it is null, that reads the tuple's bytes before it. */
static inline void
gather_fixed(const Deformer *deformer, Column *column)
{
	const char *const *cursors = deformer->cursors;
	int64 *values = column->values;
	int offset = deformer->offset - column->typlen;

	switch (column->typbyval ? column->typlen : 0)
	{
		case sizeof(int8):
			GATHER(uint8);
			break;
		case sizeof(int16):
			GATHER(uint16);
			break;
		case sizeof(int32):
			GATHER(uint32);
			break;
		case sizeof(int64):
			GATHER(uint64);
			break;
		default:
			foreach_listed(row, deformer->live)
			{
				values[row] = (int64) PointerGetDatum(cursors[row]) + offset;
			}
			break;
	}
}

/*
 * For any value but one with a short header.  Moves *value past the padding,
 * and returns its size.
 */
static inline Size
measure_long(const StoredAttribute *attribute, const char **value)
{
	if (attribute->length != -1 || !VARATT_NOT_PAD_BYTE(*value))
		*value = (const char *) TYPEALIGN(attribute->alignment, *value);
	return attribute->length == -1 ? VARSIZE_ANY(*value) : strlen(*value) + 1;
}

/* The flags are constants.  Where the attribute is null, the byte before it is read and ignored. */
static pg_attribute_always_inline void
pass_variable(Deformer *deformer, const StoredAttribute *attribute, bool wanted, bool nullable)
{
	const char **cursors = deformer->cursors;
	int64 *values = wanted ? attribute->column->values : NULL;
	bool is_varlena = attribute->length == -1;
	int bit = deformer->next % WINDOW;
	int offset = deformer->offset;

	foreach_listed(row, deformer->live)
	{
		Size present = nullable ? (deformer->stored[row] >> bit) & 1 : 1;
		const char *value = cursors[row] + offset;
		const char *header = value + present - 1;
		Size size = VARSIZE_1B(header) & -present;

		/* An external value's header gives a size of 0. */
		if (unlikely((Size) ((size != 0) & VARATT_IS_1B(header) & is_varlena) < present))
			size = measure_long(attribute, &value);
		if (wanted)
			values[row] = (int64) PointerGetDatum(value);
		cursors[row] = value + size;

		/* By the time that the next pass gets to this row, memory has answered. */
		__builtin_prefetch(value + size);
		__builtin_prefetch(value + size + LINE_BYTES);
	}
	deformer->offset = 0;
	deformer->alignment = 1;
}

/* A row older than the attribute has the default that the attribute was added with. */
static void
fill_missing(const Deformer *deformer, Column *column)
{
	bool isnull;
	Datum value = getmissingattr(deformer->desc, deformer->next + 1, &isnull);
	Mask absent = column->nulls;

	if (isnull)
		return;
	foreach_row(row, absent)
	{
		if (HeapTupleHeaderGetNatts(deformer->tuples[row]) <= deformer->next)
		{
			column->values[row] = word_from_datum(value, column->typlen, column->typbyval);
			mask_remove(&column->nulls, row);
		}
	}
}

static inline void
finish_column(const Deformer *deformer, Column *column)
{
	uint64 bit = attribute_bit(deformer->next);

	column->loaded = true;
	column->nulls = NO_ROWS;
	if (deformer->stored_in_every_row & bit)
		return;

	foreach_listed(row, deformer->irregular)
	{
		mask_add_if(&column->nulls, row, (deformer->stored[row] & bit) == 0);
	}
	if (TupleDescAttr(deformer->desc, deformer->next)->atthasmissing)
		fill_missing(deformer, column);
}

static pg_attribute_always_inline void
pass_attributes(Deformer *deformer, const Column *column)
{
	for (; !column->loaded; deformer->next++)
	{
		const StoredAttribute *attribute = &deformer->attributes[deformer->next];
		uint64 bit = attribute_bit(deformer->next);
		Column *target = attribute->column;

		if (deformer->next % WINDOW == 0)
			survey_window(deformer);

		if ((deformer->stored_in_any_row & bit) && attribute->length > 0)
		{
			pass_fixed(deformer, attribute, take_run(deformer));
			target = deformer->attributes[deformer->next].column;
			if (target != NULL && (deformer->stored_in_any_row & attribute_bit(deformer->next)))
				gather_fixed(deformer, target);
		}
		else if ((deformer->stored_in_every_row & bit) && target == NULL)
			pass_variable(deformer, attribute, false, false);
		else if (deformer->stored_in_every_row & bit)
			pass_variable(deformer, attribute, true, false);
		else if ((deformer->stored_in_any_row & bit) && target == NULL)
			pass_variable(deformer, attribute, false, true);
		else if (deformer->stored_in_any_row & bit)
			pass_variable(deformer, attribute, true, true);

		if (target != NULL)
			finish_column(deformer, target);
	}
}

WIDE_TARGET static void
pass_attributes_wide(Deformer *deformer, const Column *column)
{
	pass_attributes(deformer, column);
}

void
deform_through(Deformer *deformer, const Column *column, const Mask *live)
{
	if (!mask_is_within(&deformer->listed, live))
	{
		deformer->listed = *live;
		keep_listed(&deformer->live, live);
		keep_listed(&deformer->irregular, live);
		if (deformer->next % WINDOW != 0)
			survey_window(deformer);
	}

	if (cpu_is_wide())
		pass_attributes_wide(deformer, column);
	else
		pass_attributes(deformer, column);
}
