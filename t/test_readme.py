"""The README's SQL runs as written, and prints what the README says it prints."""

import re

import harness

# An sql block, and the text block straight after it if there is one.
EXAMPLE = re.compile(r"^```sql\n(.*?)^```\n(?:\s*^```text\n(.*?)^```\n)?", re.M | re.S)
SEPARATOR = "end of block"


def words(text):
    return " ".join(text.split())


class Readme(harness.TestCase):
    def test_examples(self):
        examples = EXAMPLE.findall((harness.SOURCE / "README.md").read_text())
        self.assertTrue(any(shown for _, shown in examples), "no example shows its output")

        self.server.run("createdb", "mydb")
        script = "".join(f"{sql}\\echo {SEPARATOR}\n" for sql, _ in examples)
        psql = self.server.run("psql", "-X", "-v", "ON_ERROR_STOP=1", database="mydb", input=script)

        printed = psql.stdout.split(SEPARATOR)
        self.assertEqual(len(printed), len(examples) + 1)
        for (sql, shown), output in zip(examples, printed):
            for line in shown.splitlines():
                self.assertIn(words(line), words(output), f"in the output of\n{sql}")


if __name__ == "__main__":
    harness.main()
