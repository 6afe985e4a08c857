/*
 * login_settings.h
 *		What a new connection to this database would start with.
 */
#ifndef CASEOPT_INSPECT_LOGIN_SETTINGS_H
#define CASEOPT_INSPECT_LOGIN_SETTINGS_H

/* In both, InvalidOid stands for a role with no settings of its own.  Results are palloc'd. */

/*
 * The value that ALTER ROLE or ALTER DATABASE gives a parameter, or NULL.
 * *alter is the start of a command that would override it in this database.
 */
extern char *login_setting(const char *name, Oid role, char **alter);

/* The command that gets the library preloaded, or NULL if it already is. */
extern char *preload_command(Oid role);

/* The command that has the server load it at its next start, beside what it loads now. */
extern char *shared_preload_command(void);

#endif /* CASEOPT_INSPECT_LOGIN_SETTINGS_H */
