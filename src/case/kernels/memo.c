/*
 * memo.c
 *		Remembering a step's results for the inputs that recur during a scan.
 *
 * What reports format, cut and compare in a collation mostly has few values:
 * days, countries, prices.  Inputs count as the same only if their bytes are.
 *
 * Nothing is evicted, since the rows of a batch point to remembered results.
 * A full table is replaced between two batches instead, and only after enough
 * rows to pay for filling it again.  If even the largest misses more often
 * than it hits, the step does without for the rest of the scan.
 */
#include "postgres.h"

#include "case/kernels/memo.h"
#include "case/vector/string_word.h"

#define FIRST_SLOTS 128
#define MAX_SLOTS 8192
#define GROWTH 4
#define ROWS_PER_SLOT 8 /* that a table serves before it is replaced */

/* For long inputs, and for results that are passed by reference. */
#define ARENA_BYTES_PER_SLOT 24
#define MAX_VALUE_BYTES 256

typedef struct Entry
{
	Fingerprint print; /* a word is its head */
	const char *bytes; /* of an input that the fingerprint does not tell apart */
	int64 result;
	bool isnull;
	bool used;
} Entry;

typedef struct Memo
{
	uint64 batch; /* the last in which it was used */
	uint64 rows;
	uint64 misses;
	bool full;

	uint32 nslots; /* 0 if it has given up */
	uint32 nused;
	char *arena; /* the free part */
	char *arena_end;
	Entry slots[FLEXIBLE_ARRAY_MEMBER];
} Memo;

static Size
memo_size(uint32 nslots)
{
	return offsetof(Memo, slots) + nslots * (sizeof(Entry) + ARENA_BYTES_PER_SLOT);
}

static bool
can_afford(const Program *program, uint32 nslots)
{
	return nslots <= MAX_SLOTS &&
		   program->scan_memory->mem_allocated + memo_size(nslots) <= program->batch_limit;
}

static Memo *
make_memo(Program *program, uint32 nslots)
{
	Memo *memo;

	if (!can_afford(program, nslots))
		nslots = 0;
	memo = MemoryContextAllocZero(program->scan_memory, memo_size(nslots));
	memo->nslots = nslots;
	memo->arena = (char *) &memo->slots[nslots];
	memo->arena_end = (char *) memo + memo_size(nslots);
	return memo;
}

static Memo *
memo_for_batch(Step *step)
{
	Memo *memo = step->scan_state;

	if (memo == NULL)
		memo = make_memo(step->program, FIRST_SLOTS);
	else if (memo->full && memo->batch != step->batch &&
			 memo->rows >= (uint64) memo->nslots * ROWS_PER_SLOT)
	{
		uint32 nslots = memo->nslots;

		if (can_afford(step->program, nslots * GROWTH))
			nslots *= GROWTH;
		else if (memo->misses > memo->rows / 2)
			nslots = 0;
		pfree(memo);
		memo = make_memo(step->program, nslots);
	}
	memo->batch = step->batch;
	return step->scan_state = memo;
}

/* The input's entry, or the unused one where it belongs. */
static inline Entry *
find_entry(Memo *memo, Fingerprint print, const char *bytes)
{
	uint32 slot = (uint32) (fingerprint_hash(print) >> 48);

	for (;; slot++)
	{
		Entry *entry = &memo->slots[slot & (memo->nslots - 1)];

		if (!entry->used ||
			(same_fingerprint(entry->print, print) &&
			 (entry->bytes == NULL || memcmp(entry->bytes, bytes, print.length) == 0)))
			return entry;
	}
}

static const char *
keep_bytes(Memo *memo, const char *bytes, Size size)
{
	const char *copy = memcpy(memo->arena, bytes, size);

	memo->arena += MAXALIGN(size);
	return copy;
}

/* Remembers the row's result, if there is room. */
static void
fill_entry(Memo *memo, Entry *entry, Fingerprint print, const char *bytes, const Step *step,
		   size_t row, bool result_is_varlena)
{
	bool isnull = mask_has(&step->nulls, row);
	int64 result = step->key.form == FORM_MASK ? mask_has(&step->truth, row) : step->values[row];
	Size size;

	if (mask_has(&step->deferred, row))
		return;
	size = result_is_varlena && !isnull ? VARSIZE_ANY(DatumGetPointer((Datum) result)) : 0;
	if (size > MAX_VALUE_BYTES)
		return;

	*entry = (Entry){.print = print, .result = result, .isnull = isnull, .used = true};
	if (print.length > FINGERPRINT_EXACT_BYTES)
		entry->bytes = keep_bytes(memo, bytes, print.length);
	if (size > 0)
		entry->result =
			(int64) PointerGetDatum(keep_bytes(memo, DatumGetPointer((Datum) result), size));
	memo->full =
		++memo->nused >= memo->nslots / 2 || memo->arena_end - memo->arena < 2 * MAX_VALUE_BYTES;
}

void
memo_run(Step *step, const Mask *rows, const Memoized *memoized)
{
	Memo *memo = memo_for_batch(step);
	Vector input = step_arg(step, memoized->input);

	memo->rows += mask_count(rows);
	foreach_row(row, *rows)
	{
		Fingerprint print = {.head = vector_at(input, row)};
		Bytes bytes = {"", 0};
		Entry *entry;

		if (memo->nslots == 0 ||
			(memoized->input_is_varlena &&
			 (!bytes_in_place((Datum) print.head, &bytes) || bytes.length > MAX_VALUE_BYTES)))
		{
			memoized->compute(step, row);
			continue;
		}
		if (memoized->input_is_varlena)
			print = string_fingerprint(bytes, WHOLE_STRING);

		entry = find_entry(memo, print, bytes.data);
		if (!entry->used)
		{
			memo->misses++;
			memoized->compute(step, row);
			if (!memo->full)
				fill_entry(memo, entry, print, bytes.data, step, row, memoized->result_is_varlena);
		}
		else if (entry->isnull)
			mask_add(&step->nulls, row);
		else if (step->key.form == FORM_MASK)
			mask_add_if(&step->truth, row, entry->result);
		else
			step->values[row] = entry->result;
	}
}
