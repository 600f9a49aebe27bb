# Makes the sample project, unless it is there. Home runs this.
set -e
[ -e ~/sample ] && exit
draft=$(mktemp -d ~/.sample-XXXXXX)
trap 'rm -rf "$draft"' EXIT
cd "$draft"

cat > README.md <<'END'
# Split the bill

A small library with one failing test. Run the tests with

    python -m unittest

Find the fault in `bill.py` yourself, or ask the agent to make the tests pass.
`git diff` shows what has changed, and `git restore .` brings the fault back.
END

cat > bill.py <<'END'
"""Splits a restaurant bill. Every amount is in cents."""


def with_tip(total: int, percent: int) -> int:
    """The total with its tip, which is rounded up to a whole cent."""
    return total + (total * percent + 99) // 100


def split(total: int, people: int) -> list[int]:
    """What each person pays. The shares differ by a cent at most, the larger ones first."""
    if people < 1:
        raise ValueError("somebody has to pay")
    return [total // people] * people
END

cat > test_bill.py <<'END'
import unittest

from bill import split, with_tip


class BillTest(unittest.TestCase):
    def test_the_tip_is_rounded_up(self):
        self.assertEqual(with_tip(1001, 10), 1102)

    def test_an_even_split(self):
        self.assertEqual(split(900, 3), [300, 300, 300])

    def test_no_cent_is_lost(self):
        self.assertEqual(split(1000, 3), [334, 333, 333])

    def test_somebody_has_to_pay(self):
        with self.assertRaises(ValueError):
            split(1000, 0)
END

echo __pycache__ > .gitignore
git init -q -b main
git add .
git -c user.name=Pinion -c user.email=pinion@localhost commit -q -m 'Split a bill'
chmod 755 .
cd
mv -T "$draft" ~/sample
