/*
 * sums.c
 *		count, sum and avg.
 *
 * The states of bigint and numeric are private to the server, so they are
 * built by its own functions: by adding values that have the right sum and,
 * for avg, are the right number.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "utils/array.h"
#include "utils/float.h"
#include "utils/fmgrprotos.h"

#include "case/agg/aggregates.h"
#include "case/vector/decimal_word.h"
#include "case/vector/float_word.h"

static void
advance_count(Accumulator *accumulator, const Addends *addends)
{
	const uint32 *groups = addends->groups;
	Total *totals = accumulator->totals;

	if (groups == NULL)
	{
		totals[0].count += mask_count(&addends->rows);
		return;
	}
	foreach_row(row, addends->rows)
	{
		totals[groups[row]].count++;
	}
}

static bool
count_state(Accumulator *accumulator, const Total *total, Datum *state)
{
	*state = Int64GetDatum(total->count);
	return true;
}

const AggregateKind count_kind = {
	.advance = advance_count, .state = count_state, .form = FORM_DATUM};

/* The server, too, sums smallint and integer in 64 bits without a check. */
static inline void
add_integer(Accumulator *accumulator, Total *total, int64 value)
{
	total->count++;
	total->low += value;
}

DEFINE_ADVANCE(advance_integer, add_integer)

static bool
integer_sum_state(Accumulator *accumulator, const Total *total, Datum *state)
{
	*state = Int64GetDatum((int64) total->low);
	return total->count > 0;
}

static bool
integer_avg_state(Accumulator *accumulator, const Total *total, Datum *state)
{
	Datum items[] = {Int64GetDatum(total->count), Int64GetDatum((int64) total->low)};

	*state = PointerGetDatum(construct_array(items, lengthof(items), INT8OID, sizeof(int64),
											 FLOAT8PASSBYVAL, TYPALIGN_DOUBLE));
	return true;
}

const AggregateKind integer_sum_kind = {.advance = advance_integer,
										.state = integer_sum_state,
										.form = FORM_DATUM,
										.flags = AGG_IGNORES_ZERO};
const AggregateKind integer_avg_kind = {.advance = advance_integer,
										.state = integer_avg_state,
										.form = FORM_DATUM,
										.flags = AGG_AVERAGES};

static inline void
add_wide(Accumulator *accumulator, Total *total, int64 value)
{
	uint64 low = total->low + value;

	total->count++;
	total->high += (value >> 63) + (low < total->low);
	total->low = low;
}

DEFINE_ADVANCE(advance_bigint, add_wide)

static bool
sum_is_narrow(const Total *total)
{
	return total->high == (int64) total->low >> 63;
}

static Datum
sum_to_numeric(const Total *total)
{
	int64 halves[] = {(int64) (total->low >> 32), (int64) (total->low & PG_UINT32_MAX)};
	Datum sum;

	if (sum_is_narrow(total))
		return numeric_from_digits((int64) total->low, total->scale);

	sum = numeric_from_digits(total->high, total->scale);
	for (size_t i = 0; i < lengthof(halves); i++)
	{
		sum = DirectFunctionCall2(numeric_mul, sum, numeric_from_digits(INT64CONST(1) << 32, 0));
		sum = DirectFunctionCall2(numeric_add, sum, numeric_from_digits(halves[i], total->scale));
	}
	return sum;
}

/* Adds a value to the server's state, any number of times, by doubling. */
static void *
add_copies(Accumulator *accumulator, MemoryContext memory, void *state, Datum value, int64 copies)
{
	FmgrInfo *combine = &accumulator->combine;
	MemoryContext scratch = CurrentMemoryContext;
	void *power;

	if (copies == 0)
		return state;
	if (copies == 1)
		return call_with_state(accumulator, &accumulator->transition, memory, state, value);

	power = call_with_state(accumulator, &accumulator->transition, scratch, NULL, value);
	for (;;)
	{
		void *twin;

		if (copies % 2 == 1)
			state = call_with_state(accumulator, combine, memory, state, PointerGetDatum(power));
		if ((copies /= 2) == 0)
			return state;
		twin = call_with_state(accumulator, combine, scratch, NULL, PointerGetDatum(power));
		power = call_with_state(accumulator, combine, scratch, power, PointerGetDatum(twin));
	}
}

/* Adds the sum as one value, and if the count matters, zeros for the others. */
static void *
add_subtotal(Accumulator *accumulator, MemoryContext memory, void *state, const Total *total)
{
	bool is_numeric = accumulator->type == NUMERICOID;

	if (total->count == 0)
		return state;
	state = add_copies(accumulator, memory, state,
					   is_numeric ? sum_to_numeric(total) : Int64GetDatum((int64) total->low), 1);
	if (!(accumulator->kind->flags & AGG_AVERAGES))
		return state;
	return add_copies(accumulator, memory, state,
					  is_numeric ? numeric_from_digits(0, 0) : Int64GetDatum(0), total->count - 1);
}

static bool
return_state(void *internal, Datum *state)
{
	*state = PointerGetDatum(internal);
	return internal != NULL;
}

static bool
wide_sum_value(Accumulator *accumulator, const Total *total, Datum *value)
{
	if (total->count == 0 || total->rest != NULL)
		return false;
	*value = sum_to_numeric(total);
	return true;
}

/* The division is that of numeric_avg() and numeric_poly_avg(). */
static bool
wide_avg_value(Accumulator *accumulator, const Total *total, Datum *value)
{
	if (!wide_sum_value(accumulator, total, value))
		return false;
	*value = DirectFunctionCall2(numeric_div, *value, numeric_from_digits(total->count, 0));
	return true;
}

/* A sum beyond bigint is added as "count" values next to its mean, which is within. */
static bool
bigint_state(Accumulator *accumulator, const Total *total, Datum *state)
{
	MemoryContext memory = CurrentMemoryContext;
	Datum sum;
	Datum count;
	int64 mean;
	int64 excess;
	void *internal;

	if (sum_is_narrow(total))
		return return_state(add_subtotal(accumulator, memory, NULL, total), state);

	sum = sum_to_numeric(total);
	count = numeric_from_digits(total->count, 0);
	mean = DatumGetInt64(
		DirectFunctionCall1(numeric_int8, DirectFunctionCall2(numeric_div_trunc, sum, count)));
	excess = (int64) (total->low - (uint64) mean * total->count);

	internal =
		add_copies(accumulator, memory, NULL, Int64GetDatum(mean), total->count - llabs(excess));
	if (excess != 0)
		internal = add_copies(accumulator, memory, internal,
							  Int64GetDatum(mean + (excess > 0 ? 1 : -1)), llabs(excess));
	return return_state(internal, state);
}

const AggregateKind bigint_sum_kind = {.advance = advance_bigint,
									   .state = bigint_state,
									   .form = FORM_DATUM,
									   .flags = AGG_IGNORES_ZERO,
									   .value = wide_sum_value};
const AggregateKind bigint_avg_kind = {.advance = advance_bigint,
									   .state = bigint_state,
									   .form = FORM_DATUM,
									   .flags = AGG_AVERAGES,
									   .value = wide_avg_value};

/* Returns the total with a value added that is boxed, too large, or of a larger scale. */
static pg_noinline Total
add_unusual_decimal(Accumulator *accumulator, Total total, int64 word)
{
	int scale = decimal_scale(word);
	int64 rescaled;

	discard_garbage();
	if (decimal_is_boxed(word) || scale <= total.scale)
	{
		total.rest = add_copies(accumulator, accumulator->values, total.rest,
								decimal_to_numeric(accumulator->program, word), 1);
		return total;
	}

	if (sum_is_narrow(&total) &&
		!pg_mul_s64_overflow((int64) total.low, powers_of_ten[scale - total.scale], &rescaled))
		total.low = rescaled;
	else
		total = (Total){.rest = add_subtotal(accumulator, accumulator->values, total.rest, &total)};
	total.scale = scale;
	add_wide(accumulator, &total, decimal_digits(word));
	return total;
}

/* The total has the largest scale of its values, which is the scale that the sum prints with. */
static inline void
add_decimal(Accumulator *accumulator, Total *total, int64 word)
{
	int shift = total->scale - decimal_scale(word);
	int64 digits;

	if (likely(shift >= 0 &&
			   !pg_mul_s64_overflow(decimal_digits(word), powers_of_ten[shift], &digits)))
		add_wide(accumulator, total, digits);
	else
		*total = add_unusual_decimal(accumulator, *total, word);
}

DEFINE_ADVANCE(advance_numeric, add_decimal)

static bool
numeric_state(Accumulator *accumulator, const Total *total, Datum *state)
{
	MemoryContext memory = CurrentMemoryContext;
	void *internal = add_subtotal(accumulator, memory, NULL, total);

	if (total->rest != NULL)
		internal = call_with_state(accumulator, &accumulator->combine, memory, internal,
								   PointerGetDatum(total->rest));
	return return_state(internal, state);
}

const AggregateKind numeric_sum_kind = {.advance = advance_numeric,
										.state = numeric_state,
										.form = FORM_DECIMAL,
										.flags = AGG_IGNORES_ZERO,
										.value = wide_sum_value};
const AggregateKind numeric_avg_kind = {.advance = advance_numeric,
										.state = numeric_state,
										.form = FORM_DECIMAL,
										.flags = AGG_AVERAGES,
										.value = wide_avg_value};

/* The first value is the sum, so that a lone -0 stays one.  A sum of float4 is a float4. */
static inline void
add_float(Accumulator *accumulator, Total *total, int64 word)
{
	bool is_float4 = accumulator->type == FLOAT4OID;
	float8 value = word_to_float(word, is_float4);

	if (unlikely(total->count++ == 0))
		total->sum = value;
	else if (is_float4)
		total->sum = float4_pl((float4) total->sum, (float4) value);
	else
		total->sum = float8_pl(total->sum, value);
}

DEFINE_ADVANCE(advance_float_sum, add_float)

static bool
float_sum_state(Accumulator *accumulator, const Total *total, Datum *state)
{
	*state = (Datum) word_from_float(total->sum, accumulator->type == FLOAT4OID);
	return total->count > 0;
}

const AggregateKind float_sum_kind = {.advance = advance_float_sum,
									  .state = float_sum_state,
									  .form = FORM_DATUM,
									  .flags = AGG_IGNORES_ZERO | AGG_ADDS_FLOATS};

/*
 * avg shares its state with the variance, and so fails when the sum of squared
 * deviations overflows.  That is the only reason to keep that sum here.
 */
static inline void
add_float_to_mean(Accumulator *accumulator, Total *total, int64 word)
{
	float8 value = word_to_float(word, accumulator->type == FLOAT4OID);
	float8 before = (float8) total->count++;
	float8 sum = total->sum + value;
	float8 deviation = value * (before + 1) - sum;

	if (likely(before > 0))
		total->squares += deviation * deviation / ((before + 1) * before);
	if (unlikely(!isfinite(sum) || isinf(total->squares)))
	{
		if ((isinf(sum) || isinf(total->squares)) && !isinf(total->sum) && !isinf(value))
			float_overflow_error();
		total->squares = get_float8_nan();
	}
	total->sum = sum;
}

DEFINE_ADVANCE(advance_float_avg, add_float_to_mean)

static bool
float_avg_state(Accumulator *accumulator, const Total *total, Datum *state)
{
	Datum items[] = {Float8GetDatum((float8) total->count), Float8GetDatum(total->sum),
					 Float8GetDatum(total->squares)};

	*state = PointerGetDatum(construct_array(items, lengthof(items), FLOAT8OID, sizeof(float8),
											 FLOAT8PASSBYVAL, TYPALIGN_DOUBLE));
	return true;
}

const AggregateKind float_avg_kind = {.advance = advance_float_avg,
									  .state = float_avg_state,
									  .form = FORM_DATUM,
									  .flags = AGG_AVERAGES | AGG_ADDS_FLOATS};
