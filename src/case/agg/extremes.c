/*
 * extremes.c
 *		min and max, and bool_and and bool_or as those of booleans.
 *
 * Of equal values that print differently, such as 0 and -0 or 1.0 and 1.00,
 * the server keeps the last, and so does this file.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "utils/datum.h"

#include "case/agg/aggregates.h"
#include "case/vector/decimal_word.h"
#include "case/vector/float_word.h"

static inline bool
replaces(const Accumulator *accumulator, const Total *total, int64 candidate, int64 best)
{
	return (total->count == 0) | (accumulator->is_max ? candidate >= best : candidate <= best);
}

static inline void
keep_word(Accumulator *accumulator, Total *total, int64 word)
{
	total->best = replaces(accumulator, total, word, total->best) ? word : total->best;
	total->count++;
}

DEFINE_ADVANCE(advance_word, keep_word)

static inline void
keep_float(Accumulator *accumulator, Total *total, int64 word)
{
	bool is_float4 = accumulator->type == FLOAT4OID;

	if (replaces(accumulator, total, float_rank(word_to_float(word, is_float4)),
				 float_rank(word_to_float(total->best, is_float4))))
		total->best = word;
	total->count++;
}

DEFINE_ADVANCE(advance_float, keep_float)

static bool
word_state(Accumulator *accumulator, const Total *total, Datum *state)
{
	*state = (Datum) total->best;
	return total->count > 0;
}

const AggregateKind word_extreme_kind = {
	.advance = advance_word, .state = word_state, .form = FORM_DATUM, .flags = AGG_CHOOSES};
const AggregateKind float_extreme_kind = {
	.advance = advance_float, .state = word_state, .form = FORM_DATUM, .flags = AGG_CHOOSES};

/* Has the server choose between "kept", which may be NULL, and a value.  Returns a copy. */
static pg_noinline void *
choose(Accumulator *accumulator, void *kept, Datum value)
{
	if (kept != NULL)
		value = FunctionCall2Coll(&accumulator->transition, accumulator->aggref->inputcollid,
								  PointerGetDatum(kept), value);
	if (DatumGetPointer(value) != kept)
	{
		MemoryContext caller = MemoryContextSwitchTo(accumulator->values);
		void *copy = DatumGetPointer(datumCopy(value, false, accumulator->typlen));

		MemoryContextSwitchTo(caller);
		if (kept != NULL)
			pfree(kept);
		kept = copy;
	}
	discard_garbage();
	return kept;
}

static inline void
keep_other(Accumulator *accumulator, Total *total, int64 word)
{
	Size size = datumGetSize((Datum) word, false, accumulator->typlen);

	/* In a column that depends on the group's key, all values are one. */
	if (total->rest == NULL ||
		datumGetSize(PointerGetDatum(total->rest), false, accumulator->typlen) != size ||
		memcmp(total->rest, DatumGetPointer((Datum) word), size) != 0)
		total->rest = choose(accumulator, total->rest, (Datum) word);
}

DEFINE_ADVANCE(advance_other, keep_other)

static bool
other_state(Accumulator *accumulator, const Total *total, Datum *state)
{
	*state = PointerGetDatum(total->rest);
	return total->rest != NULL;
}

const AggregateKind other_extreme_kind = {
	.advance = advance_other, .state = other_state, .form = FORM_DATUM, .flags = AGG_CHOOSES};

/* A group keeps a word until it meets a value that cannot be compared as one, then a numeric. */
static inline void
keep_decimal(Accumulator *accumulator, Total *total, int64 word)
{
	int64 candidate;
	int64 best;

	if (likely(total->rest == NULL && decimal_align(word, total->best, &candidate, &best) >= 0))
	{
		total->best = replaces(accumulator, total, candidate, best) ? word : total->best;
		total->count++;
		return;
	}

	if (total->rest == NULL && total->count > 0)
		total->rest =
			choose(accumulator, NULL, decimal_to_numeric(accumulator->program, total->best));
	total->rest = choose(accumulator, total->rest, decimal_to_numeric(accumulator->program, word));
}

DEFINE_ADVANCE(advance_decimal, keep_decimal)

static bool
decimal_state(Accumulator *accumulator, const Total *total, Datum *state)
{
	if (total->rest != NULL || total->count == 0)
		return other_state(accumulator, total, state);
	*state = decimal_to_numeric(accumulator->program, total->best);
	return true;
}

const AggregateKind numeric_extreme_kind = {
	.advance = advance_decimal, .state = decimal_state, .form = FORM_DECIMAL, .flags = AGG_CHOOSES};
