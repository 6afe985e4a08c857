"""The SQL of the README and of docs/operating.md runs as written, and prints what they say."""

import re

import harness

# An sql block, and the text block straight after it if there is one.
EXAMPLE = re.compile(r"^```sql\n(.*?)^```\n(?:\s*^```text\n(.*?)^```\n)?", re.M | re.S)
SEPARATOR = "end of block"


def words(text):
    return " ".join(text.split())


class Page(harness.TestCase):
    def examples_of(self, page):
        examples = EXAMPLE.findall((harness.SOURCE / page).read_text())
        self.assertTrue(any(shown for _, shown in examples), "no example shows its output")
        self.server.run("createdb", "mydb")
        return examples

    def run_examples(self, examples):
        script = "".join(f"{sql}\\echo {SEPARATOR}\n" for sql, _ in examples)
        psql = self.server.run("psql", "-X", "-v", "ON_ERROR_STOP=1", database="mydb", input=script)

        printed = psql.stdout.split(SEPARATOR)
        self.assertEqual(len(printed), len(examples) + 1)
        for (sql, shown), output in zip(examples, printed):
            for line in shown.splitlines():
                self.assertIn(words(line), words(output), f"in the output of\n{sql}")


class Readme(Page):
    def test_examples(self):
        self.run_examples(self.examples_of("README.md"))


class Operating(Page):
    def test_walk(self):
        preload, *walk = self.examples_of("docs/operating.md")
        self.run_examples([preload])
        self.server.stop()
        self.server.start()
        self.run_examples(walk)

        with self.server.connect("mydb") as db:
            query = "SELECT count(*) FROM sale WHERE date_trunc('hour', sold) = '2024-03-01'"
            self.assertIn("Index Cond", db.plan(query))


if __name__ == "__main__":
    harness.main()
