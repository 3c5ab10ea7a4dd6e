import unittest

from figures import largest, mean, spread


class Figures(unittest.TestCase):
    def test_mean(self) -> None:
        self.assertEqual(mean([2, 4]), 3)

    def test_largest(self) -> None:
        self.assertEqual(largest([2, 9, 4]), 9)

    def test_spread(self) -> None:
        self.assertEqual(spread([2, 9]), 7)


if __name__ == "__main__":
    unittest.main()
