"""The example extension and the guide, both built against the installed header."""

import re

import harness

GUIDE = harness.SOURCE / "docs" / "writing-a-rule.md"


class Examples(harness.TestCase):
    def test_time_bucket_passes_its_own_test(self):
        build = self.install("examples/time_bucket", "COPT=-Werror")
        done = self.server.run("make", "installcheck", cwd=build, check=False)
        diffs = build / "regression.diffs"
        self.assertEqual(done.returncode, 0, diffs.read_text() if diffs.exists() else done.stderr)
        self.assertIn("time_bucket", done.stdout)

    def test_the_guide_works_as_written(self):
        """A block of code names its file in its first line, and a text block quotes SQL's output."""
        database = self.database()
        directory = harness.temporary_directory()
        output = ""
        checked = 0
        for language, body in re.findall(r"```(\w+)\n(.*?)```", GUIDE.read_text(), re.DOTALL):
            if language == "sql":
                output = database.run("psql", "-X", "-v", "ON_ERROR_STOP=1", input=body).stdout
            elif language == "text":
                self.assertIn(body.strip(), output)
                checked += 1
            elif language == "sh":
                database.run("sh", "-ec", body, cwd=directory)
            else:
                (directory / body.split()[1]).write_text(body)
        self.assertEqual(checked, 3)

        db = database.connect()
        db.run(
            "SELECT caseopt.register_preimage('distance(int, int)', 'distance_preimage(internal)')"
        )
        self.assertIn("Sort", db.plan("SELECT id FROM sale ORDER BY distance(id, 500) LIMIT 1"))
        for test in ["= 0", "= 7", "BETWEEN 2 AND 4", "> 99490", "< 0", "IN (1, 499, 500)"]:
            with self.subTest(test):
                query = f"SELECT id FROM sale WHERE distance(500, id) {test} ORDER BY id"
                self.assertNotIn("distance", db.plan(query))
                self.assertEqual(
                    db.rows(query), db.rows(query.replace("distance(500, ", "abs(500 - "))
                )


if __name__ == "__main__":
    harness.main()
