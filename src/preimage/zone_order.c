/*
 * zone_order.c
 *		Claims of order for the functions that pass through local time.
 *
 * Local time goes back when clocks do, but in Berlin its date never has.  In
 * St. John's clocks went back at 00:01, and the date with them.  Between
 * transitions a zone only adds a constant, so a look at each of the server's
 * transitions settles the matter for all time.
 */
#include "postgres.h"

#include "preimage/rule.h"
#include "preimage/zone_order.h"

/*
 * Outside these years a zone is constant or repeats itself.  It repeats after
 * 400 years, as the calendar does with its weekdays.
 */
#define FIRST_YEAR 1500
#define LAST_YEAR 2600

#define REMEMBERED_SURVEYS 8

typedef enum Habit
{
	CHANGES = 1 << 0,
	GOES_BACK_A_CELL = 1 << 1,	 /* across a boundary of the grid */
	SKIPS_OVER_A_DAY = 1 << 2,	 /* so that one midnight is read as later than the next */
	TRUNCATES_BACKWARDS = 1 << 3 /* when the result keeps the offset of the input */
} Habit;

#define EVERY_HABIT (~0)

typedef struct Survey
{
	const pg_tz *rules; /* which the server never frees */
	Grid grid;
	int habits;
} Survey;

/* Each time is a cell of its own. */
static const Grid finest_grid = {.width = 1};

static int64
truncate_clock(const Grid *grid, int64 instant, int64 offset)
{
	return grid_ceiling(grid, instant + offset + 1) - grid->width - offset;
}

static int
habits_at(const Transition *change, const Grid *grid)
{
	int64 step = change->offset_after - change->offset_before;
	int habits = CHANGES;

	if (step == 0)
		return 0;
	if (step > USECS_PER_DAY)
		habits |= SKIPS_OVER_A_DAY;
	if (grid_ceiling(grid, change->time + change->offset_after + 1) <
		change->time + change->offset_before)
		habits |= GOES_BACK_A_CELL;
	if (!grid->in_months && truncate_clock(grid, change->time, change->offset_after) <
								truncate_clock(grid, change->time - 1, change->offset_before))
		habits |= TRUNCATES_BACKWARDS;
	return habits;
}

static int
survey_transitions(const pg_tz *rules, const Grid *grid)
{
	int64 end = time_of_day_start(month_start_day((int64) LAST_YEAR * MONTHS_PER_YEAR));
	Transition change = {
		.time = time_of_day_start(month_start_day((int64) FIRST_YEAR * MONTHS_PER_YEAR))};
	int habits = 0;

	while (zone_next_transition(rules, change.time, &change))
	{
		if (change.time > end)
			return habits;
		habits |= habits_at(&change, grid);
	}
	return EVERY_HABIT;
}

/* A grid with these boundaries and maybe more, which repeats along with the zones. */
static Grid
repeating_grid(const Grid *grid)
{
	if (grid->in_months)
		return grid->width > MONTHS_PER_YEAR ? (Grid){MONTHS_PER_YEAR, 0, true} : *grid;
	return grid->width > 0 && 7 * USECS_PER_DAY % grid->width == 0 ? *grid : finest_grid;
}

static int
habits_of(const Zone *zone, const Grid *cells)
{
	static Survey surveys[REMEMBERED_SURVEYS];
	static int oldest = 0;
	Grid grid = repeating_grid(cells);
	Survey *survey;

	if (zone->rules == NULL)
		return 0;
	if (zone->abbreviation != NULL)
		return EVERY_HABIT;

	for (survey = surveys; survey < surveys + REMEMBERED_SURVEYS; survey++)
		if (survey->rules == zone->rules && survey->grid.width == grid.width &&
			survey->grid.origin == grid.origin && survey->grid.in_months == grid.in_months)
			return survey->habits;

	survey = &surveys[oldest];
	*survey = (Survey){zone->rules, grid, survey_transitions(zone->rules, &grid)};
	oldest = (oldest + 1) % REMEMBERED_SURVEYS;
	return survey->habits;
}

static void
claim_unless(PreimageRequest *request, const Zone *zone, const Grid *grid, int habits)
{
	if (!(habits_of(zone, grid) & habits))
		request->order = PREIMAGE_NEVER_DECREASES;
}

bool
zone_is_constant(const PreimageRequest *request, const Zone *zone)
{
	return request->wants_order && !(habits_of(zone, &finest_grid) & CHANGES);
}

void
zone_claim_cells(PreimageRequest *request, const Zone *zone, const Grid *grid)
{
	if (!request->wants_order)
		return;
	if (request->input_type == TIMESTAMPTZOID)
		claim_unless(request, zone, grid, GOES_BACK_A_CELL);
	else
	{
		request->order = PREIMAGE_NEVER_DECREASES;
		request->notes->cells = *grid;
	}
}

void
zone_claim_truncation(PreimageRequest *request, const Zone *zone, const Grid *grid)
{
	if (!request->wants_order || request->input_type == TIMESTAMPOID)
		zone_claim_cells(request, zone, grid);
	else if (!grid->in_months && grid->width < USECS_PER_DAY)
		claim_unless(request, zone, grid, TRUNCATES_BACKWARDS);
	else
		claim_unless(request, zone, grid, GOES_BACK_A_CELL | SKIPS_OVER_A_DAY);
}

void
zone_claim_conversion(PreimageRequest *request, const Zone *zone)
{
	bool zoned = request->input_type == TIMESTAMPTZOID || request->output_type == TIMESTAMPTZOID;

	if (!request->wants_order)
		return;
	if (request->output_type == DATEOID)
		zone_claim_cells(request, zone, &(Grid){.width = USECS_PER_DAY});
	else if (!zoned || zone_is_constant(request, zone))
		request->order = PREIMAGE_INCREASES;
	else if (request->input_type == DATEOID)
		claim_unless(request, zone, &finest_grid, SKIPS_OVER_A_DAY);
	else if (request->input_type == TIMESTAMPTZOID)
		claim_unless(request, zone, &request->notes->outer_cells, GOES_BACK_A_CELL);
}
