"""The check of the source's shape that `make lint` runs."""

import unittest

import harness
from scripts.includes import faults


def faults_of(tree):
    root = harness.temporary_directory()
    for name, headers in tree.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text("".join(f'#include "{h}"\n' for h in headers.split()))
    return faults(root)


class Includes(unittest.TestCase):
    def test_one_way(self):
        tree = {
            "main.c": "case/c.h range/r.h",
            "case/c.h": "common/s.h",
            "range/r.h": "preimage/p.h common/s.h",
            "preimage/p.h": "",
            "common/s.h": "",
        }
        self.assertEqual(faults_of(tree), [])

    def test_cycle_through_other_files_and_the_top_folder(self):
        tree = {"top.c": "a/a.h", "top.h": "", "a/a.h": "", "a/a.c": "b/b.h", "a/b/b.h": "top.h"}
        heading, *steps = faults_of(tree)
        self.assertIn("src/a/ -> src/a/b/", heading)
        self.assertCountEqual(
            [step.strip() for step in steps],
            [
                "src/top.c includes a/a.h",
                "src/a/a.c includes a/b/b.h",
                "src/a/b/b.h includes top.h",
            ],
        )

    def test_header_of_the_server(self):
        self.assertEqual(faults_of({"common/s.c": "a/a.h", "a/a.h": "common/int.h"}), [])

    def test_part_includes_part(self):
        self.assertEqual(
            faults_of({"case/plan/c.c": "preimage/p.h", "preimage/p.h": ""}),
            ["part case includes part range: src/case/plan/c.c includes preimage/p.h"],
        )

    def test_part_includes_part_through_common(self):
        tree = {"case/c.c": "common/s.h", "common/s.h": "typmod/t.h", "typmod/t.h": ""}
        self.assertEqual(
            faults_of(tree), ["part case includes part typmod: src/common/s.h includes typmod/t.h"]
        )

    def test_one_name_twice(self):
        self.assertEqual(
            faults_of({"a/table.c": "", "a/table.h": "", "b/table.c": ""}),
            ["files have one name: src/a/table.c, src/b/table.c"],
        )


if __name__ == "__main__":
    harness.main()
