/*
 * settings.h
 *		The caseopt.* configuration parameters.
 */
#ifndef CASEOPT_SETTINGS_H
#define CASEOPT_SETTINGS_H

typedef enum KeptTypmods
{
	KEEP_TYPMOD_OFF,
	KEEP_TYPMOD_EXTENSIONS,
	KEEP_TYPMOD_ON
} KeptTypmods;

typedef enum TypmodConflictAction
{
	TYPMOD_CONFLICT_IGNORE,
	TYPMOD_CONFLICT_WARNING,
	TYPMOD_CONFLICT_ERROR
} TypmodConflictAction;

extern bool caseopt_enabled;
extern bool caseopt_enable_preimage;
extern bool caseopt_enable_range_choice;
extern bool caseopt_enable_order;
extern bool caseopt_enable_skip_scan;
extern bool caseopt_enable_case_node;
extern bool caseopt_enable_case_lookup;
extern bool caseopt_enable_batch_join;
extern int caseopt_case_min_rows;
extern int caseopt_keep_typmod;
extern bool caseopt_describe_typmod;
extern bool caseopt_pad_literals;
extern int caseopt_on_typmod_conflict;
extern bool caseopt_log_rewrites;
extern bool caseopt_track;
extern bool caseopt_observe;
extern int caseopt_max_statements; /* zero if the library has no shared memory */

extern void settings_define(void);

#endif /* CASEOPT_SETTINGS_H */
