"""The warning from CREATE EXTENSION, and caseopt.status()."""

import harness

STATUS = "SELECT preloaded, hint FROM caseopt.status()"


def create_extension(db):
    """The hints of the warnings."""
    db.notices.clear()
    db.run("CREATE EXTENSION caseopt")
    return [notice.hint for notice in db.notices if notice.severity == "WARNING"]


def is_loaded(db):
    return db.value("SELECT count(*) > 0 FROM pg_settings WHERE name = 'caseopt.enabled'") == "t"


class Preload(harness.TestCase):
    def test_hint_fixes_it(self):
        name = 'odd "name"'
        self.database('CREATE DATABASE "odd ""name"""', caseopt=False)
        with self.server.connect(name) as db:
            command = (
                """ALTER DATABASE "odd ""name"\"" SET session_preload_libraries = 'caseopt';"""
            )
            self.assertEqual(create_extension(db), [command])
            self.assertEqual(
                db.rows("SELECT * FROM caseopt.status()"), [("1.1", "t", "f", command)]
            )
            with self.server.connect(name) as new:
                self.assertFalse(is_loaded(new))

            db.run(command)
            self.assertEqual(db.rows(STATUS), [("t", None)])
            with self.server.connect(name) as new:
                self.assertTrue(is_loaded(new))

    def test_database_list(self):
        for libraries, kept in [
            ("plpgsql, '$libdir/plpgsql'", "'plpgsql', '$libdir/plpgsql', "),
            ("''", ""),
            ("not_caseopt", "'not_caseopt', "),
            ("plpgsql, caseopt", None),
            ("'$libdir/caseopt.so'", None),
        ]:
            with self.subTest(libraries):
                database = self.database(caseopt=False)
                db = database.connect()
                alter = f"ALTER DATABASE {database.name} SET session_preload_libraries = "
                db.run(alter + libraries)
                hints = [] if kept is None else [f"{alter}{kept}'caseopt';"]
                self.assertEqual(create_extension(db), hints)

    def test_role_list_overrides_the_database(self):
        database = self.database("CREATE ROLE regress_own LOGIN SUPERUSER")
        database.connect().run("ALTER ROLE regress_own SET session_preload_libraries = plpgsql")
        db = database.connect("regress_own")
        self.assertFalse(is_loaded(db))
        command = (
            f"ALTER ROLE regress_own IN DATABASE {database.name}"
            " SET session_preload_libraries = 'plpgsql', 'caseopt';"
        )
        self.assertEqual(db.rows(STATUS), [("f", command)])
        db.run(command)
        self.assertTrue(is_loaded(database.connect("regress_own")))

    def test_list_is_hidden_from_other_roles(self):
        database = self.database("CREATE ROLE regress_user LOGIN", caseopt=False)
        admin = database.connect()
        admin.run(f"ALTER DATABASE {database.name} SET session_preload_libraries = plpgsql")
        (command,) = create_extension(admin)
        db = database.connect("regress_user")
        advice = "Ask a superuser to add caseopt to session_preload_libraries."
        self.assertEqual(db.rows(STATUS), [("f", advice)])
        admin.run("GRANT pg_read_all_settings TO regress_user")
        self.assertEqual(db.rows(STATUS), [("f", command)])

    def test_switched_off(self):
        database = self.database()
        db = database.connect()
        db.run("SET caseopt.enable_preimage = off")
        self.assertEqual(db.rows(STATUS), [("t", "SET caseopt.enable_preimage = on;")])

        db.run(f"ALTER DATABASE {database.name} SET caseopt.enabled = off")
        db = database.connect()
        ((enabled, hint),) = db.rows("SELECT enabled, hint FROM caseopt.status()")
        self.assertEqual(enabled, "f")
        db.run(hint)
        for connection in (db, database.connect()):
            self.assertEqual(connection.rows(STATUS), [("t", None)])

    def test_server_lists(self):
        for setting in ("shared_preload_libraries", "session_preload_libraries"):
            with self.subTest(setting):
                cluster = self.cluster({setting: "plpgsql, caseopt"})
                db = self.database(caseopt=False, cluster=cluster).connect()
                self.assertEqual(create_extension(db), [])
                self.assertEqual(db.rows(STATUS), [("t", None)])

    def test_server_list_is_kept(self):
        """Even by a connection that began with the database's list, which has been removed."""
        database = self.database(cluster=self.cluster({"session_preload_libraries": "plpgsql"}))
        earlier = database.connect()
        earlier.run(f"ALTER DATABASE {database.name} RESET session_preload_libraries")
        command = (
            f"ALTER DATABASE {database.name} SET session_preload_libraries = 'plpgsql', 'caseopt';"
        )
        for db in (earlier, database.connect()):
            self.assertEqual(db.rows(STATUS), [("f", command)])


if __name__ == "__main__":
    harness.main()
